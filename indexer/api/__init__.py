"""The public Python API. The command line and the MCP server are thin over it.

Each method imports its own query, so that a command pays only for the question that it asks.
For the same reason, answers are named through `indexer`, which imports each at its first use.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, TypeVarTuple, get_args

import indexer
from indexer.api.access import Access, Filters
from indexer.progress import Progress
from indexer.query.answers import Answer, Category, Direction, MemberKind
from indexer.query.completeness import conclude, note_stale_source, rely_on_all_files, why_unknown
from indexer.query.errors import QueryError, UnknownSymbolError
from indexer.query.paging import DEFAULT_LIMIT, Page
from indexer.query.places import note_places
from indexer.query.snapshot import Snapshot
from indexer.vocabulary import Confidence, Runner

A = TypeVar("A", bound=Answer)
Arguments = TypeVarTuple("Arguments")


class Index:
    """A workspace's call graph.

    `workspace` defaults to the one that `database` was built from, else the enclosing indexed one,
    else the current folder, and `database` to its `.indexer/index.db`. With `auto_update`, a query
    first includes every save made so far, and builds the index of a named workspace that has none.
    `progress` is told the stage, the work done and the total while indexing.

    An Index holds nothing open, and threads can share it. Queries take these arguments:

    - `symbol`: a name, a dotted name, `path:name`, `path:line`, a chunk id or an outside name.
      One that is unknown or ambiguous raises `UnknownSymbolError` or `AmbiguousSymbolError`.
    - `min_confidence`: leave out candidates that are less sure.
    - `tests`: False leaves out test files.
    - `language`: where a name is sought, or what a search or a report covers. It is a value of
      `files.language`, or several with commas between.
    - `limit` and `offset`: the page of each list in the answer. A limit of None gives all.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        database: str | os.PathLike[str] | None = None,
        auto_update: bool = True,
        progress: Progress | None = None,
    ) -> None:
        self._access = Access(workspace, database, auto_update, progress)

    @property
    def root(self) -> Path:
        return self._access.root

    @property
    def database(self) -> Path:
        return self._access.database

    def rebuild(self) -> indexer.Update:
        """Index the workspace from nothing."""
        return self._access.refresh(rebuild=True)

    def update(self) -> indexer.Update:
        """Index what changed since the last run."""
        return self._access.refresh(rebuild=False)

    def status(self) -> indexer.Status:
        """What the index holds and lacks. This never updates it."""
        from indexer.api.status import status_of

        return status_of(self._access)

    def callers(
        self,
        symbol: str,
        *,
        depth: int = 1,
        references: bool = False,
        unresolved: bool = False,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Calls:
        """The calls of a symbol, and to `depth` those of its callers.

        `references` adds its uses as a value. `unresolved` lists instead the unresolved calls
        that bear its name.
        """
        from indexer.query.calls import callers

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, callers, symbol, depth, references, unresolved, page)

    def callees(
        self,
        symbol: str,
        *,
        depth: int = 1,
        references: bool = False,
        unresolved: bool = False,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Calls:
        """The calls that a symbol makes, those of outside code last.

        `references` adds what it uses as a value. `unresolved` lists instead its unresolved calls.
        """
        from indexer.query.calls import callees

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, callees, symbol, depth, references, unresolved, page)

    def references(
        self,
        symbol: str,
        *,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.References:
        """The reads, writes and calls of a constant, setting, field, function or class."""
        from indexer.query.references import references

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, references, symbol, page)

    def connections(
        self,
        symbol: str,
        *,
        depth: int = 3,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Connections:
        """A symbol's callers to `depth`, their files and its own, and its direct callees."""
        from indexer.query.calls import connections

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, connections, symbol, depth, page)

    def path(
        self,
        start: str,
        end: str,
        *,
        references: bool = False,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        language: str | None = None,
    ) -> indexer.Chain:
        """The shortest chain of calls between two symbols; of several, the surest."""
        from indexer.query.chains import shortest_chain

        return self._ask(
            Filters(min_confidence, tests, language), shortest_chain, start, end, references
        )

    def graph(
        self,
        symbol: str,
        *,
        depth: int = 1,
        direction: Direction = "both",
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        language: str | None = None,
    ) -> indexer.Graph:
        """The nearest `limit` definitions within `depth` calls, and the calls that lead there.

        A folder or a package also has its largest `limit` parts and their dependencies.
        """
        from indexer.query.neighbourhood import neighbourhood

        filters, page = Filters(min_confidence, tests, language), Page(limit, 0)
        return self._ask(filters, neighbourhood, symbol, depth, direction, page)

    def overview(
        self,
        path: str | None = None,
        *,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Overview:
        """The parts of a folder or package, their dependencies and cycles, and its ways in.

        With no `path`, it is of the workspace, and a folder that holds most of the code is
        replaced by its own parts. "" is the workspace as it is.
        """
        from indexer.query.overview import overview

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, overview, path, page)

    def hierarchy(
        self,
        symbol: str,
        *,
        depth: int | None = None,
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Relatives:
        """A class's bases and subclasses, or what a method overrides and what overrides it."""
        from indexer.query.relatives import relatives

        filters, page = Filters(tests=tests, language=language), Page(limit, offset)
        return self._ask(filters, relatives, symbol, depth, page)

    def definition(
        self,
        location: str | None = None,
        *,
        call: str | None = None,
        caller: str | None = None,
        depth: int = 0,
        budget: int = 10_000,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = 10,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Definitions:
        """The complete source of what a call runs.

        Give its `location` as `path:line` or `path:line:col`, or the `call` as written and its
        `caller`. `depth` adds what those definitions call, up to `budget` characters in all.
        """
        from indexer.query.definitions import definitions

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, definitions, location, call, caller, depth, budget, page)

    def show(
        self,
        symbol: str,
        *,
        limit: int | None = 200,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Source:
        """A definition's source, decorators included. The page is one of lines."""
        from indexer.query.show import show

        filters, page = Filters(language=language), Page(limit, offset)
        return self._ask(filters, show, symbol, page)

    def members(
        self,
        symbol: str,
        *,
        kind: MemberKind | None = None,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Matches:
        """A class's own and inherited members, or the definitions in a module or a function."""
        from indexer.query.show import members

        filters, page = Filters(language=language), Page(limit, offset)
        return self._ask(filters, members, symbol, kind, page)

    def search(
        self,
        words: str,
        *,
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Matches:
        """The definitions whose names, signatures and docstrings best match the words."""
        from indexer.query.search import search

        filters, page = Filters(tests=tests, language=language), Page(limit, offset)
        return self._ask(filters, search, words, page)

    def impact(
        self,
        symbol: str,
        *,
        depth: int | None = None,
        runner: Runner = "pytest",
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        language: str | None = None,
    ) -> indexer.Impact:
        """The triggers, callers, files and tests that a change to a symbol or variable affects."""
        from indexer.query.impact import impact_of_symbol

        filters, page = Filters(min_confidence, tests, language), Page(limit, offset)
        return self._ask(filters, impact_of_symbol, symbol, depth, page, runner=runner)

    def diff_impact(
        self,
        revision: str = "HEAD",
        *,
        depth: int | None = None,
        runner: Runner = "pytest",
        min_confidence: Confidence = "probable",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
    ) -> indexer.Impact:
        """The impact of all that differs between a git revision and the working tree."""
        from indexer.query.impact.diff import impact_of_diff

        page = Page(limit, offset)
        return self._ask(
            Filters(min_confidence, tests), impact_of_diff, revision, depth, page, runner=runner
        )

    def coverage(self, data: str | os.PathLike[str] | None = None) -> indexer.Coverage:
        """Import which tests ran what from coverage.py's data, for `impact` to select by.

        `data` defaults to `.coverage`. It replaces any earlier record, unless it is refused.
        """
        from indexer.api.coverage import import_coverage

        return import_coverage(self._access, None if data is None else Path(data))

    def forget_coverage(self) -> bool:
        """Drop what `coverage` imported. False if there was nothing."""
        from indexer.api.coverage import forget_coverage

        return forget_coverage(self._access)

    def entry_points(
        self,
        *,
        category: Category | None = None,
        min_confidence: Confidence = "possible",
        tests: bool = True,
        limit: int | None = DEFAULT_LIMIT,
        offset: int = 0,
        baseline: str | os.PathLike[str] | None = None,
        language: str | None = None,
    ) -> indexer.EntryPoints:
        """What has a trigger or no caller, largest call tree first. `unused` is the dead code.

        `baseline` is a baseline file, whose findings are left out.
        """
        from indexer.query.entry_points import entry_points

        page, path = Page(limit, offset), None if baseline is None else Path(baseline)
        return self._ask(
            Filters(min_confidence, tests, language), entry_points, category, page, path
        )

    def stats(
        self,
        *,
        min_confidence: Confidence = "probable",
        tests: bool = True,
        language: str | None = None,
    ) -> indexer.Stats:
        """How many calls are resolved, and how."""
        from indexer.query.stats import stats

        return self._ask(Filters(min_confidence, tests, language), stats)

    def sql(
        self,
        query: str,
        parameters: Sequence[object] = (),
        *,
        timeout: float = 10.0,
        limit: int | None = None,
        offset: int = 0,
    ) -> indexer.Rows:
        """Run one read-only SQL statement, for at most `timeout` seconds."""
        from indexer.query.user_sql import run_sql

        return self._ask(Filters(), run_sql, query, parameters, timeout, Page(limit, offset))

    def migrate(self, old: str | os.PathLike[str] | None = None) -> indexer.Migration:
        """Upgrade the index, or bring in an old bare-name index, which is never changed."""
        from indexer.daemon import writer_lock
        from indexer.legacy import migrate

        source = None if old is None else Path(old)
        return migrate(self.database, source, refresh=self.update, writer_lock=writer_lock)

    def compare(self, symbol: str, old: str | os.PathLike[str] | None = None) -> indexer.Comparison:
        """The callers that an old index gets right, invents and misses.

        Without `old`, this compares with the imported data, or else with matching by name.
        """
        from indexer.legacy import compare

        source = None if old is None else Path(old)

        def question(now: Snapshot) -> indexer.Comparison:
            rely_on_all_files(now)
            return compare(now.connection, symbol, source, root=now.root)

        return self._ask(Filters(), question)

    def compare_all(self, old: str | os.PathLike[str] | None = None) -> indexer.ComparisonSummary:
        """As `compare`, summed over the workspace."""
        from indexer.legacy import summarise

        source = None if old is None else Path(old)

        def question(now: Snapshot) -> indexer.ComparisonSummary:
            rely_on_all_files(now)
            return summarise(now.connection, source)

        return self._ask(Filters(), question)

    def _ask(
        self,
        filters: Filters,
        question: Callable[[Snapshot, *Arguments], A],
        *arguments: *Arguments,
        runner: Runner = "pytest",
    ) -> A:
        if runner not in get_args(Runner):
            raise QueryError(f"The runner must be one of {', '.join(get_args(Runner))}.")
        with self._access.read(filters.min_confidence, filters.tests) as snapshot:
            snapshot.runner = runner
            if filters.language is not None:
                snapshot.families.ask_for(filters.language)
            try:
                answer = question(snapshot, *arguments)
            except UnknownSymbolError as error:
                reasons = why_unknown(snapshot, self._access.unindexed(snapshot))
                raise UnknownSymbolError("\n".join([str(error), *reasons]), error.choices) from None
            if snapshot.sources_read:
                from indexer.sync.changes import content_hash_of

                note_stale_source(snapshot, content_hash_of)
            note_places(snapshot, answer)
            return conclude(snapshot, answer)
