"""The tools. Their docstrings are what an agent reads, and their answers are the API's."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from mcp.server.mcpserver.exceptions import ToolError

from indexer.api import Index
from indexer.mcp_server.replies import Replies
from indexer.query.answers import Answer, Category, MemberKind
from indexer.query.paging import DEFAULT_LIMIT
from indexer.vocabulary import Confidence

_MOST_SQL_SECONDS = 45  # A reply is not awaited much longer.


class Tools:
    def __init__(self, index: Index, replies: Replies) -> None:
        self._index = index
        self._reply = replies.to

    def all(self) -> list[Callable[..., Awaitable[str]]]:
        return [
            self.find_connections,
            self.list_calls,
            self.find_references,
            self.find_definition,
            self.show_symbol,
            self.search_symbols,
            self.find_path,
            self.find_impact,
            self.find_entry_points,
            self.show_overview,
            self.show_hierarchy,
            self.show_status,
            self.run_sql,
        ]

    async def find_connections(
        self,
        symbol: str,
        depth: int = 3,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """Who calls a symbol and what it calls: direct_callers, indirect_callers (to `depth`),
        direct_callees and affected_files. Start here before changing a function or a class.
        `tests` false leaves test files out."""
        return await self._reply(
            lambda limit: self._index.connections(
                symbol,
                depth=depth,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def list_calls(
        self,
        symbol: str,
        direction: Literal["callers", "callees"] = "callers",
        depth: int = 1,
        references: bool = False,
        unresolved: bool = False,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """One side of a symbol's calls, as a tree to `depth`. `references` adds uses as a value,
        base class or annotation. `unresolved` lists instead the calls that could not be resolved
        but bear its name or may request its route (callers), or are written in it (callees)."""
        question = self._index.callers if direction == "callers" else self._index.callees
        return await self._reply(
            lambda limit: question(
                symbol,
                depth=depth,
                references=references,
                unresolved=unresolved,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def find_references(
        self,
        symbol: str,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """Every read, write and call of a constant, setting, field (`Cart.items`), function or
        class. Constructor keywords and ORM lookups count. Ask before renaming or removing one.
        `min_confidence` "possible" adds the uses of that name on objects of unknown class."""
        return await self._reply(
            lambda limit: self._index.references(
                symbol,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def find_definition(
        self,
        location: str | None = None,
        call: str | None = None,
        caller: str | None = None,
        depth: int = 0,
        budget: int = 10_000,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = 10,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """The complete source of what a call runs. Give `location` (path:line or path:line:col),
        or the `call` as written (`self.store.save(row)`) and its `caller` (a symbol). `depth` adds
        what those definitions call, up to `budget` characters. If `guess` is true, the call is not
        resolved and the definitions were found by name."""
        return await self._reply(
            lambda limit: self._index.definition(
                location,
                call=call,
                caller=caller,
                depth=depth,
                budget=budget,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def show_symbol(
        self,
        symbol: str,
        members: bool = False,
        kind: MemberKind | None = None,
        limit: int = 200,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """A definition's source, paged by lines. With `members` or `kind`, a class's own and
        inherited members with their signatures instead."""
        if members or kind:
            return await self._reply(
                lambda limit: self._index.members(
                    symbol, kind=kind, limit=limit, offset=offset, language=language
                ),
                limit,
            )
        return await self._reply(
            lambda limit: self._index.show(symbol, limit=limit, offset=offset, language=language),
            limit,
        )

    async def search_symbols(
        self,
        words: str,
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """Find definitions by keywords in their names, signatures and docstrings."""
        return await self._reply(
            lambda limit: self._index.search(
                words, tests=tests, limit=limit, offset=offset, language=language
            ),
            limit,
        )

    async def find_path(
        self,
        start: str,
        end: str,
        references: bool = False,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        language: str | None = None,
    ) -> str:
        """The shortest chain of calls from the symbol `start` to the symbol `end`."""
        return await self._reply(
            lambda _: self._index.path(
                start,
                end,
                references=references,
                min_confidence=min_confidence,
                tests=tests,
                language=language,
            )
        )

    async def find_impact(
        self,
        symbol: str | None = None,
        revision: str | None = None,
        depth: int | None = None,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """The triggers (routes, commands, tasks, signals), callers, files and tests (as pytest node
        ids) that a change can affect, and the calls that it leaves broken. Without `symbol`, the
        change is all that differs between the git `revision` (default HEAD; `main...` for this
        branch) and the working tree. `observed_tests` were seen to run it; others are inferred."""
        if symbol is not None and revision is not None:
            raise ToolError("Give either `symbol` or `revision`.")
        if symbol is None and language is not None:
            raise ToolError("`language` needs a `symbol`. A diff is of every language.")
        of_symbol = partial(self._index.impact, language=language)
        question = self._index.diff_impact if symbol is None else of_symbol
        subject = (revision or "HEAD") if symbol is None else symbol
        return await self._reply(
            lambda limit: question(
                subject,
                depth=depth,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
            ),
            limit,
        )

    async def find_entry_points(
        self,
        category: Category | None = None,
        min_confidence: Confidence = "possible",
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """The definitions that nothing calls or that have `triggers` (routes, commands, tasks,
        signals), largest call tree first, each with why it exists. The category `unused` is
        the dead code: the functions, whole classes and `constants` that no way in leads to.
        `used_by` names the dead code to delete along with one, and `projects` says whether a
        public API was assumed. With `tests` false, what only tests use is dead too."""
        return await self._reply(
            lambda limit: self._index.entry_points(
                category=category,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def show_overview(
        self,
        path: str | None = None,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int = 12,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """Start here in an unfamiliar workspace: its parts (folders and files) by size, their
        dependencies, import cycles with the lines that close them, the most depended-on
        definitions and the ways in. Give a part's `path`, or a package's name, to descend."""
        return await self._reply(
            lambda limit: self._index.overview(
                path,
                min_confidence=min_confidence,
                tests=tests,
                limit=limit,
                offset=offset,
                language=language,
            ),
            limit,
        )

    async def show_hierarchy(
        self,
        symbol: str,
        depth: int | None = None,
        tests: bool = True,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> str:
        """A class's bases (`ancestors`) and subclasses (`descendants`), as trees to `depth`. For a
        method, those that it overrides and those that override it. Ask before changing one."""
        return await self._reply(
            lambda limit: self._index.hierarchy(
                symbol, depth=depth, tests=tests, limit=limit, offset=offset, language=language
            ),
            limit,
        )

    async def show_status(self) -> str:
        """The index's state: its environment, the imports that are not installed there, and the
        files not read in full."""

        def status(limit: int) -> Answer:
            state = self._index.status()
            return replace(state, pending=state.pending[:limit], problems=state.problems[:limit])

        return await self._reply(status, DEFAULT_LIMIT)

    async def run_sql(
        self, query: str, limit: int = 100, offset: int = 0, timeout: float = 10
    ) -> str:
        """Run one read-only SQLite statement. The view call_edges has a row for each candidate of
        a call: path, line, col, name, syntax, kind, caller, callee_path, callee, confidence,
        reason, evidence. `SELECT sql FROM sqlite_master` describes the tables files, chunks,
        call_sites, resolutions, bases, exports, triggers, variables, variable_uses, imports and
        declarations. `timeout` is in seconds, 45 at most."""
        if timeout > _MOST_SQL_SECONDS:
            raise ToolError(f"`timeout` is {_MOST_SQL_SECONDS} at most. Narrow the query instead.")
        return await self._reply(
            lambda limit: self._index.sql(query, timeout=timeout, limit=limit, offset=offset), limit
        )
