"""The fixtures and hooks that run for a test.

The index has edges from a function to the fixtures that it names. But what a name means depends on
where the test is collected, which for an inherited or imported one is not where it is written.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from indexer.languages.conventions import Chunk
from indexer.languages.python.conventions.collection.namespaces import (
    Definition,
    Expression,
    Namespaces,
    Source,
    Thing,
)
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT

ANY = "*"  # Among the names of fixtures, it stands for one that is computed.

# What plugins ask for on behalf of any test. Workspaces override these, and may also name them.
_ASKED_BY_PLUGINS = (
    *("django_db_", "django_test_environment", "event_loop", "anyio_backend", "celery_"),
    *("base_url", "vcr_", "browser_context_args", "browser_type_launch_args"),
)
# The plugins' fixtures that need one of the workspace: pytest-flask's, and pytest-aiohttp's.
_NEEDS = {
    **dict.fromkeys(("client", "client_class", "live_server", "config"), "app"),
    **dict.fromkeys(("aiohttp_client", "aiohttp_server"), "loop"),
}
_LAZY = frozenset(("lazy_fixture", "lf", "lfc", "fixture_ref"))  # They name one in `parametrize`.
_FETCHING = frozenset(("getfixturevalue", "getfixture"))

Chain = tuple[Definition, ...]  # The classes and modules that a test sees, nearest first.


class _Table(NamedTuple):
    fixtures: dict[str, list[Definition]]
    autouse: list[str]
    hooks: list[Chunk]


class Fixtures:
    def __init__(self, names: Namespaces) -> None:
        self._names = names
        self._table = cache(self._read_table)
        self._serving = cache(self._read_serving)
        self._fetched = cache(self._read_fetched)
        self.wanted_by = cache(self._wanted_by)
        self.marked_on = cache(self._marked_on)
        self.running = cache(self._running)
        self._requested: set[str] = set()

    def note(self, chains: Iterable[Chain], wanted: Iterable[str]) -> None:
        """Learn what the workspace requests. This must come before `running`."""
        self._requested.update(wanted)
        for holder in {holder for chain in chains for holder in chain}:
            for name, fixtures in self._table(holder).fixtures.items():
                self._requested.update(n for f in fixtures for n in self.wanted_by(f) if n != name)

    def _running(self, chain: Chain, wanted: frozenset[str]) -> tuple[Chunk, ...]:
        tables = [self._table(holder) for holder in chain]
        pending = list(wanted)
        for holder, table in zip(chain, tables, strict=True):
            # A plugin of the workspace's own offers fixtures for others to use.
            is_private = holder.source.module.is_test
            pending += table.autouse
            pending += (
                name
                for name in table.fixtures
                if name.startswith(_ASKED_BY_PLUGINS)
                or (is_private and name not in self._requested)  # So only a plugin can want it.
            )
        found, seen = [hook for table in tables for hook in table.hooks], set()
        for name in pending:
            if name in seen:
                continue
            seen.add(name)
            if name == ANY:
                pending += (one for table in tables for one in table.fixtures)
            for fixtures in filter(None, (table.fixtures.get(name) for table in tables)):
                found += (one.chunk for one in fixtures)
                asked = [one for fixture in fixtures for one in self.wanted_by(fixture)]
                pending += asked
                if name not in asked and ANY not in asked:  # Else it extends the one that it hides.
                    break
            else:
                pending += [_NEEDS[name]] if name in _NEEDS else []
        return tuple(found)

    def _read_table(self, holder: Definition) -> _Table:
        table = _Table(defaultdict(list), [], [])
        for name in self._names.names_among(holder, self._serving):
            for one in self._functions(holder, name):
                if self._is_fixture(one.chunk):
                    options = dict(self._options(one))
                    offered = self._names.texts(options.get("name", ()))
                    table.fixtures[own := next(filter(None, offered), name)].append(one)
                    if not all(map(_is_false, options.get("autouse", ()))):
                        table.autouse.append(own)
                elif not name.startswith("load_tests") and self._is_hook(one.chunk, name):
                    table.hooks.append(one.chunk)
        return table

    def _read_serving(self, holder: Definition) -> list[str]:
        """Those of its own names that may hold a fixture or a hook."""
        return [name for name in self._names.own_names(holder) if self._may_serve(holder, name)]

    def _may_serve(self, holder: Definition, name: str) -> bool:
        chunks = (one.chunk for one in self._functions(holder, name))
        return any(self._is_fixture(chunk) or self._is_hook(chunk, name) for chunk in chunks)

    def _functions(self, holder: Definition, name: str) -> list[Definition]:
        return [one for one in self._names.member(holder, name).definitions() if one.is_function]

    def _is_fixture(self, chunk: Chunk) -> bool:
        conventions = self._names.index.conventions(chunk)
        return bool(chunk.decorator_lines) and conventions.is_fixture(chunk)

    def _is_hook(self, chunk: Chunk, name: str) -> bool:
        """Whether a runner calls it around tests, when it is bound to that name."""
        conventions = self._names.index.conventions(chunk)
        return not name.startswith("test") and conventions.is_test_hook(chunk._replace(name=name))

    def _options(self, fixture: Definition) -> Iterator[tuple[str, tuple[Thing, ...]]]:
        for ref in fixture.scope.decorators:
            for one in self._names.resolve(fixture.source, ref).things:
                if isinstance(one, Expression) and type(node := one.node) is nodes.Call:
                    for keyword, value in node.keywords:
                        yield keyword, self._names.resolve(one.source, value).things

    def _wanted_by(self, function: Definition) -> frozenset[str]:
        scope = function.scope
        named = [one for one in scope.parameters if one.kind in ("positional", "keyword")]
        is_bound = scope.kind == "method" and "staticmethod" not in scope.traits
        wanted = {one.name for one in named[is_bound:] if one.default == ABSENT}
        marks = self._marks(function)
        wanted -= {name for mark in marks for name in self._filled_by(mark)}
        fetched = self._fetched(function.source)
        if "request" in wanted:
            wanted |= fetched[function.key] | self._fetched_by_helpers(function)
        return frozenset((*wanted, *self._used_by(marks), *fetched[MODULE]))

    def _fetched_by_helpers(self, function: Definition) -> set[str]:
        source, found = function.source, set(self._fetched(function.source)[""])
        for call in (one for one in function.operations() if one.action == "call"):
            for callee in self._names.callees(source, call.ref):
                if isinstance(callee, Definition) and callee.source.module.is_test:
                    found |= self._fetched(callee.source)[""]
        return found

    def _read_fetched(self, source: Source) -> dict[str, set[str]]:
        """The names that calls give, by the key of the test or fixture whose `request` is used.

        Those of a helper are under "", and those that parameters stand for under the module's key.
        """
        found, table = defaultdict[str, set[str]](set), source.facts.nodes
        for operation in source.facts.operations:
            if operation.name not in _FETCHING and operation.name not in _LAZY:
                continue
            if operation.action != "call" or type(call := table[operation.ref]) is not nodes.Call:
                continue
            given = (*call.arguments, *(ref for _, ref in call.keywords), ABSENT)[0]
            texts = self._names.texts(self._names.resolve(source, given).things)
            key = MODULE if operation.name in _LAZY else self._owner_of_request(source, call)
            found[key].update(text or ANY for text in texts)
        return found

    def _owner_of_request(self, source: Source, call: nodes.Call) -> str:
        table = source.facts.nodes
        callee = table[call.callee]
        request = table[callee.target] if type(callee) is nodes.Attribute else None
        if type(request) is nodes.Declared and request.value != ABSENT:
            request = table[request.value]
        if type(request) is not nodes.Argument and type(request) is not nodes.Variable:
            return ""
        chunk = Definition(source, request.scope).chunk
        return request.scope if source.index.conventions(chunk).is_run_by_tests(chunk) else ""

    def _marked_on(self, holder: Definition) -> frozenset[str]:
        """What the marks of a module, or of a class and its ancestors, ask for."""
        holders = self._names.lineage(holder) if holder.is_class else [holder]
        return frozenset(name for one in holders for name in self._used_by(self._marks(one)))

    def _marks(self, holder: Definition) -> list[Thing]:
        source, scope = holder.source, holder.scope
        refs = (*scope.decorators, scope.names.get("pytestmark", ABSENT))
        things = [one for ref in refs for one in self._names.resolve(source, ref).things]
        if holder.key == MODULE:
            things += self._names.member(holder, "pytestmark").things
        return self._names.leaves(things)

    def _call_of(self, mark: Thing, kind: str) -> nodes.Call | None:
        if isinstance(mark, Expression) and type(node := mark.node) is nodes.Call:
            callees = self._names.resolve(mark.source, node.callee).things
            return node if f"pytest.mark.{kind}" in callees else None
        return None

    def _used_by(self, marks: list[Thing]) -> Iterator[str]:
        for mark in marks:
            if isinstance(mark, Expression) and (call := self._call_of(mark, "usefixtures")):
                given = (self._names.resolve(mark.source, ref).things for ref in call.arguments)
                yield from (text or ANY for one in given for text in self._names.texts(one))

    def _filled_by(self, mark: Thing) -> list[str]:
        """The parameters that get their values from the mark, and so from no fixture."""
        call = self._call_of(mark, "parametrize")
        if not call or not isinstance(mark, Expression) or len(call.arguments) not in (1, 2):
            return []
        if "indirect" in dict(call.keywords):
            return []
        texts = self._names.texts(self._names.resolve(mark.source, call.arguments[0]).things)
        return [name.strip() for text in texts for name in (text or "").split(",")]


def _is_false(thing: Thing) -> bool:
    return isinstance(thing, Expression) and thing.node == nodes.Constant("False")
