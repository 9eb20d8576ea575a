"""Take files through the rounds, and hand over what they contribute and what they resolve to."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from indexer import stdlib
from indexer.errors import IndexerError
from indexer.facts.model import MODULE
from indexer.facts.recursion import deep_stack
from indexer.facts.rows import CandidateRow, Contributions, Resolved, SiteRow
from indexer.resolve import frames  # noqa: F401  It loads first, since the others form a cycle.

# isort: split
from indexer.resolve import exports, frameworks, hierarchy, keys, sites
from indexer.resolve import world as read
from indexer.resolve.candidates import Candidate, CollectionMember
from indexer.resolve.layout import Layout
from indexer.resolve.limits import DEFINITIONS_ROUND, FIRST_FLOW_ROUND, LAST_ROUND
from indexer.resolve.memo import Cell, Question, reads_of
from indexer.resolve.values import Atom, encode_atom, is_workspace
from indexer.resolve.world import Sources, World


class _File:
    def __init__(self) -> None:
        self.roots: dict[Cell, None] = {}
        self.results: dict[str, sites.ScopeResult | None] = {}
        self.given: set[tuple[str, Atom]] = set()
        self.failure: str | None = None


class Resolver:
    def __init__(self, layout: Layout, sources: Sources) -> None:
        self._world = World(layout, sources)
        self._files: dict[str, _File] = {}
        self._hashes: dict[str, tuple[str, int]] = {}
        self._rows: dict[int, tuple[CandidateRow, ...]] = {}

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributions]]:
        """What each file contributes in a round, beyond what it did in this run's earlier ones."""
        world = self._world
        if world.round < FIRST_FLOW_ROUND:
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
            yield from self._guarded(state, (_structure, path), MODULE) or ()
            return
        for key in world.sources.facts(path).scopes:
            result = self._guarded(state, (sites.resolve_scope, path, key), key)
            is_new = result is not state.results.get(key)
            state.results[key] = result
            if result and is_new:
                yield from result.contributions

    def _guarded(self, state: _File, question: Question, key: str) -> Any:
        """A fault of ours in one scope costs that scope, not the run."""
        try:
            cell = self._world.cell(question)
        except (IndexerError, MemoryError):
            raise
        except Exception as error:
            state.failure = state.failure or (
                f"a fault in indexer left `{key}` unresolved ({error!r:.100}); please report it"
            )
            return None
        state.roots[cell] = None
        return cell.value

    def finish(self, paths: Iterable[str]) -> Iterator[Resolved]:
        """The rows of files that have been through the last round."""
        with deep_stack():
            for path in paths:
                state = self._files[path]
                bases, offered = self._guarded(state, (_relations, path), MODULE) or ([], [])
                rows = list(self._site_rows(path, state))
                yield Resolved(path, rows, bases, offered, self._reads(state), state.failure)

    def _site_rows(self, path: str, state: _File) -> Iterator[SiteRow]:
        for key, result in state.results.items():
            scope = self._world.sources.facts(path).scopes[key]
            for site, outcome in result.outcomes if result else sites.unresolved(scope):
                yield (
                    key,
                    site.line,
                    site.col,
                    site.end_line,
                    site.end_col,
                    outcome.name,
                    outcome.syntax,
                    outcome.kind,
                    outcome.outside_name,
                    outcome.unresolved,
                    self._candidate_rows(outcome.candidates),
                )

    def _candidate_rows(self, candidates: tuple[Candidate, ...]) -> tuple[CandidateRow, ...]:
        # Many sites share one tuple, which `_files` keeps alive.
        rows = self._rows.get(id(candidates))
        if rows is None:
            rows = self._rows[id(candidates)] = tuple(map(_candidate_row, candidates))
        return rows

    def _reads(self, state: _File) -> dict[str, bytes]:
        read_keys = reads_of(state.roots)
        if state.failure:
            read_keys.add(keys.ANYTHING)  # What the failed question read is lost.
        by_project: dict[str, list[int]] = {}
        for key in read_keys:
            known = self._hashes.get(key)
            if known is None:
                known = self._hashes[key] = self._world.layout.project_of(key), keys.hashed(key)
            by_project.setdefault(known[0], []).append(known[1])
        return {name: array("I", sorted(found)).tobytes() for name, found in by_project.items()}


def _candidate_row(one: Candidate) -> CandidateRow:
    reason = one.reason
    source = (reason.collection, reason.access) if isinstance(reason, CollectionMember) else (None, None)
    return one.target, one.confidence, reason.name, one.evidence, one.score, one.via, *source


def _structure(world: World, path: str) -> list[tuple[str, Atom]]:
    facts = world.sources.facts(path)
    if world.round == DEFINITIONS_ROUND:
        found = hierarchy.contribute_definitions(world, path, facts)
        return [*found, *frameworks.contribute(world, path, facts)]
    return list(hierarchy.contribute_ancestry(world, path, facts))


def _relations(
    world: World, path: str
) -> tuple[list[tuple[str, int, str, str | None]], list[tuple[str, str]]]:
    """A file's rows of `bases` and of `exports`."""
    scopes = world.sources.facts(path).scopes
    rows: list[tuple[str, int, str, str | None]] = []
    for key in (key for key, scope in scopes.items() if scope.bases):
        for position, base in enumerate(hierarchy.bases(world, f"{path}:{key}")):
            if not is_workspace(base):
                is_named = base != hierarchy.UNKNOWN_BASE
                rows.append((key, position, "", stdlib.public_name(base) if is_named else None))
            elif read.exists(world, base):
                rows.append((key, position, base, None))
    return rows, exports.exported(world, path) if scopes else []
