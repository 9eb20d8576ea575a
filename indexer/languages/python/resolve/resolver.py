"""Take files through the rounds, and hand over what they contribute and what they resolve to."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

from indexer.errors import IndexerError
from indexer.graph.rows import BaseRow, ExportRow, Resolved, SymbolId
from indexer.graph.sites import Sites, pack, unpack
from indexer.incremental.keys import Contributed
from indexer.languages.interface import Inputs
from indexer.languages.python import stdlib
from indexer.languages.python.facts.model import MODULE, Facts, Operation
from indexer.languages.python.resolve import frameworks
from indexer.languages.python.resolve.flow import borrowing, patching
from indexer.languages.python.resolve.flow import passing as flow
from indexer.languages.python.resolve.infer import (
    decorators,
    frames,
    hierarchy,
    imports,
    subclasses,
)
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.candidates import symbol_of
from indexer.languages.python.resolve.model.layout import PythonLayout
from indexer.languages.python.resolve.model.limits import DEFINITIONS_ROUND, FIRST_FLOW_ROUND
from indexer.languages.python.resolve.model.values import Atom, encode_atom, is_workspace, name_of
from indexer.languages.python.resolve.model.world import World
from indexer.languages.python.resolve.sites import exports
from indexer.languages.python.resolve.sites import operations as sites
from indexer.languages.recursion import deep_stack

T = TypeVar("T")


class _File:
    def __init__(self) -> None:
        self.reads = array("q")
        self.flows: dict[str, flow.Found | None] | None = None  # By scope, as of the last round.
        self.given: flow.Found = set()
        self.failure: str | None = None


class PythonResolver:
    def __init__(self, layout: PythonLayout, inputs: Inputs[Facts]) -> None:
        self._world = World(layout, inputs)
        self._files: dict[str, _File] = {}

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributed]]:
        """What each file contributes in a round, beyond what it did in this run's earlier ones."""
        self._enter(number)
        encode = cache(encode_atom)  # Equal atoms share their bytes.
        with deep_stack():
            for path in paths:
                state = self._open(path)
                found: Contributed = {}
                for key, atom in self._contributions(path, state):
                    if key in found:
                        found[key].append(encode(atom))
                    else:
                        found[key] = [encode(atom)]
                state.reads.extend(self._world.take())
                yield path, found

    def finish(self, number: int, paths: Iterable[str]) -> Iterator[Resolved]:
        """Resolve each file's sites, with all that the rounds before this one contributed."""
        self._enter(number)
        world = self._world
        world.drop(flow.contributions)
        for state in self._files.values():
            state.flows, state.given = None, set()
        with deep_stack():
            for path in paths:
                state = self._open(path)
                places, outcomes = _sites(world, path, state)
                bases, offered = _guarded(state, MODULE, _relations, world, path) or ([], [])
                if state.failure:
                    read.anything(world)  # The fault may have come before some of its reads.
                packed = world.reads.packed(world.take().union(self._files.pop(path).reads))
                yield Resolved(path, places, outcomes, packed, bases, offered, state.failure)

    def _enter(self, number: int) -> None:
        if self._world.round < FIRST_FLOW_ROUND:
            self._world.forget()  # The hierarchy was still incomplete.
        self._world.advance(number)

    def _open(self, path: str) -> _File:
        return self._files.get(path) or self._files.setdefault(path, _File())

    def _contributions(self, path: str, state: _File) -> Iterable[tuple[str, Atom]]:
        world = self._world
        if world.round < FIRST_FLOW_ROUND:
            return _guarded(state, MODULE, _structure, world, path) or ()
        if state.flows is None:
            state.flows = dict.fromkeys(flow.passing_operations(world, path))
        fresh: flow.Found = set()
        for key, before in state.flows.items():
            found = state.flows[key] = _guarded(state, key, flow.contributions, world, path, key)
            if found and found is not before:
                fresh |= found
        fresh |= _guarded(state, MODULE, patching.contribute, world, path) or set()
        fresh -= state.given
        state.given |= fresh
        return fresh


def _guarded(state: _File, key: str, work: Callable[..., T], *arguments: Any) -> T | None:
    try:
        return work(*arguments)
    except Exception as error:
        _note_fault(state, key, error)
        return None


def _note_fault(state: _File, key: str, error: Exception) -> None:
    """A fault of ours in one operation or scope costs that one, not the run."""
    if isinstance(error, IndexerError | MemoryError):
        raise error
    state.failure = f"`{key}` unresolved ({error!r:.100})"


def _structure(world: World, path: str) -> list[tuple[str, Atom]]:
    facts = world.facts(path)
    if world.round == DEFINITIONS_ROUND:
        return [
            *hierarchy.contribute_definitions(world, path, facts),
            *imports.contribute(world, path, facts),
            *patching.contribute_notes(world, path, facts),
            *frameworks.contribute(world, path, facts),
        ]
    return [
        *subclasses.contribute(world, path, facts),
        *decorators.contribute_wrappers(world, path, facts),
        *patching.contribute_classes(world, path),
        *borrowing.contribute(world, path, facts),
    ]


def _sites(
    world: World, path: str, state: _File
) -> tuple[dict[SymbolId, Sites], list[sites.Outcomes]]:
    facts = world.facts(path)
    outcomes = _outcomes(frames.Frame(world, path), facts.operations, state)
    places = {}
    implied = _guarded(state, MODULE, frameworks.outcomes, world, path, facts) or {}
    borrowed = borrowing.borrowers(world, path)
    for key, scope in facts.scopes.items():
        packed = scope.sites
        if borrowed and (method := _borrowed_method(facts, key, borrowed)):
            # Sites share operations with other methods, whose `self` is only their class's.
            frame = frames.Frame(world, path)
            frame.widen_receiver(facts.scopes[method].parent, borrowed[method])
            own = list(unpack(packed))
            packed = pack(
                [n for at, site in enumerate(own, len(outcomes)) for n in (at, *site[1:])]
            )
            outcomes += _outcomes(frame, [facts.operations[site[0]] for site in own], state)
        if key in implied:
            line, col = scope.place
            packed += pack((len(outcomes), line, col, line, col + len(name_of(key).encode())))
            outcomes.append(tuple(implied[key]))
        if packed:
            places[symbol_of(f"{path}:{key}")] = packed
    return places, outcomes


def _borrowed_method(facts: Facts, key: str, borrowed: Collection[str]) -> str:
    """The borrowed method that a scope is, or lies in."""
    while key and key not in borrowed:
        key = facts.scopes[key].parent
    return key


def _outcomes(
    frame: frames.Frame, operations: list[Operation], state: _File
) -> list[sites.Outcomes]:
    resolver, outcomes = sites.SiteResolver(frame), []
    for operation in operations:
        try:
            outcomes.append(resolver.outcomes(operation))
        except Exception as error:
            _note_fault(state, operation.name, error)
            outcomes.append(sites.unresolved(operation))
    return outcomes


def _relations(world: World, path: str) -> tuple[list[BaseRow], list[ExportRow]]:
    """A file's rows of `bases` and of `exports`."""
    scopes = world.facts(path).scopes
    rows: list[BaseRow] = []
    for class_id in (f"{path}:{key}" for key, scope in scopes.items() if scope.bases):
        for position, base in enumerate(hierarchy.bases(world, class_id)):
            if not is_workspace(base):
                name = stdlib.public_name(base) if base != hierarchy.UNKNOWN_BASE else None
                rows.append(BaseRow(symbol_of(class_id), position, outside_name=name))
            elif read.exists(world, base):
                rows.append(BaseRow(symbol_of(class_id), position, symbol_of(base)))
    offered = exports.exported(world, path) if scopes else []
    return rows, [ExportRow(name, symbol_of(definition)) for name, definition in offered]
