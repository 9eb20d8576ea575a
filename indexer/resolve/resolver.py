"""Take files through the rounds, and hand over what they contribute and what they resolve to."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Iterable, Iterator

from indexer import stdlib
from indexer.facts.model import MODULE, Facts
from indexer.facts.recursion import deep_stack
from indexer.facts.rows import Contributions, Resolved, SiteRow
from indexer.resolve import frames  # isort: skip  (it must load first: the others form a cycle)
from indexer.resolve import frameworks, hierarchy, imports, sites
from indexer.resolve import world as read
from indexer.resolve.candidates import CollectionMember, Outcome
from indexer.resolve.layout import Layout
from indexer.resolve.limits import ANCESTRY_ROUND, DEFINITIONS_ROUND, FIRST_FLOW_ROUND, LAST_ROUND
from indexer.resolve.memo import Cell, reads_of
from indexer.resolve.values import (
    Atom,
    Class,
    Function,
    Id,
    encode_atom,
    is_workspace,
)
from indexer.resolve.world import Sources, World


def hash_key(key: str) -> int:
    """A collision only costs a file that is resolved again for nothing."""
    return zlib.crc32(key.encode())


class _File:
    def __init__(self) -> None:
        self.roots: list[Cell] = []
        self.results: dict[str, sites.ScopeResult] = {}
        self.given: set[tuple[str, Atom]] = set()
        self.failure: str | None = None


class Resolver:
    def __init__(self, layout: Layout, sources: Sources) -> None:
        self._world = World(layout, sources)
        self._files: dict[str, _File] = {}
        self._hashes: dict[str, tuple[str, int]] = {}

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributions]]:
        """What each file contributes in a round, beyond what it did in this run's earlier ones."""
        world = self._world
        if number != world.round and world.round < FIRST_FLOW_ROUND:
            world.forget()  # The hierarchy was still incomplete.
        world.round = number
        with deep_stack():
            for path in paths:
                state = self._files.get(path) or self._files.setdefault(path, _File())
                found: Contributions = {}
                for pair in self._evaluate(path, state):
                    if number < LAST_ROUND and pair not in state.given:
                        state.given.add(pair)
                        found.setdefault(pair[0], []).append(encode_atom(pair[1]))
                yield path, found

    def _evaluate(self, path: str, state: _File) -> Iterator[tuple[str, Atom]]:
        world = self._world
        if world.round < FIRST_FLOW_ROUND:
            yield from self._guarded(state, (_structure, path)) or ()
            return
        for key in world.sources.facts(path).scopes:
            result = self._guarded(state, (sites.resolve_scope, path, key))
            if result is None:
                state.results.pop(key, None)
            elif result is not state.results.get(key):
                state.results[key] = result
                yield from result.contributions

    def _guarded(self, state: _File, question: tuple[object, ...]) -> Any:
        """A fault of ours in one scope costs that scope, not the run."""
        try:
            cell = self._world.cell(question)
        except (sqlite_errors):
            raise
        state.roots.append(cell)
        return cell.value
