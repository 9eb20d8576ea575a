"""Gather a file's rows: its sites with their outcomes, its bases and its triggers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne

from indexer.graph import sites
from indexer.graph.rows import BaseRow, Outcome, SymbolId, TriggerRow
from indexer.languages.faults import Faults
from indexer.languages.python import stdlib
from indexer.languages.python.facts.model import MODULE, Facts

from .. import frameworks
from ..flow import borrowing
from ..infer import frames, hierarchy
from ..model import channels
from ..model.ids import Id, id_of, is_workspace, name_of, symbol_of
from ..model.world import World
from . import blocks, operations, uses

BlockResolver = Callable[[World, str, int, int], blocks.Block]


class FileSites:
    """What each of a file's operations and mentions comes to."""

    def __init__(self, world: World, path: str, faults: Faults, resolve: BlockResolver) -> None:
        self._world, self._path, self._faults = world, path, faults
        facts = world.facts(path)
        self.outcomes: list[operations.Outcomes] = []
        self._uses: list[uses.Uses] = []
        for start, stop in blocks.bounds(facts):
            block = resolve(world, path, start, stop)
            self.outcomes += block.outcomes
            self._uses += block.uses
            faults.last = block.fault or faults.last
        mentioned = faults.guarded(MODULE, uses.of_mentions, world, path)
        self._mentioned = mentioned or [()] * len(facts.mentions)
        self.by_caller = {key: scope.sites for key, scope in facts.scopes.items()}
        faults.guarded(MODULE, self._resolve_borrowed)
        faults.guarded(MODULE, self._add_implied)

    @property
    def _facts(self) -> Facts:
        return self._world.facts(self._path)  # A warm resolver keeps this object, but not these.

    def packed(self, keys: Iterable[str]) -> dict[SymbolId, sites.Sites]:
        return {symbol_of(id_of(self._path, key)): self.by_caller[key] for key in keys}

    @property
    def uses(self) -> list[uses.Uses]:
        return self._uses + self._mentioned

    def users(self, keys: Iterable[str]) -> dict[SymbolId, sites.Sites]:
        """The places at which each scope uses variables, with an index into `uses`."""
        found, scopes = {}, self._facts.scopes
        used, mentioned = self._uses, self._mentioned
        for key in keys:
            places: list[int] = []
            for number, line, col, _, _ in sites.unpack(scopes[key].sites):
                if used[number]:
                    places += number, line, col, line, 0
            for number, line, col, end_line, _ in sites.unpack(scopes[key].mentions):
                if mentioned[number]:
                    places += len(used) + number, line, col, end_line, 0
            if places:
                found[symbol_of(id_of(self._path, key))] = sites.pack(places)
        return found

    def scopes_unlike(self, old: FileSites) -> list[str]:
        """The scopes whose rows may differ from those of an earlier run on the same Facts."""
        outcomes, used = _unlike(self.outcomes, old.outcomes), _unlike(self._uses, old._uses)
        mentioned = _unlike(self._mentioned, old._mentioned)
        return [
            key
            for key, scope in self._facts.scopes.items()
            if self.by_caller[key] != old.by_caller[key]
            or (outcomes and not outcomes.isdisjoint(sites.operations_of(self.by_caller[key])))
            or (used and not used.isdisjoint(sites.operations_of(scope.sites)))
            or (mentioned and not mentioned.isdisjoint(sites.operations_of(scope.mentions)))
        ]

    def _resolve_borrowed(self) -> None:
        """Resolve a borrowed method's sites again, apart from the methods that share them."""
        facts, borrowers = self._facts, borrowing.borrowers(self._world, self._path)
        if not borrowers:
            return
        receivers = borrowing.receivers(facts)
        for key, scope in facts.scopes.items():
            if method := _borrowed_method(facts, key, borrowers):
                frame = frames.Frame(self._world, self._path)
                borrowing.widen(frame, receivers, facts.scopes[method].parent, borrowers[method])
                own = [facts.operations[number] for number in sites.operations_of(scope.sites)]
                outcomes = blocks.outcomes(frame, own, self._faults)
                self.by_caller[key] = sites.renumbered(scope.sites, len(self.outcomes))
                self.outcomes += outcomes

    def _add_implied(self) -> None:
        """What a framework runs on behalf of a function stands at the function's name."""
        implied: dict[str, list[Outcome]] = {}
        for framework in frameworks.used(self._world).all:
            for key, outcome in framework.outcomes(self._world, self._path, self._facts):
                implied.setdefault(key, []).append(outcome)
        for key, outcomes in implied.items():
            line, col = self._facts.scopes[key].place
            end = col + len(name_of(key).encode())
            self.by_caller[key] += sites.pack((len(self.outcomes), line, col, line, end))
            self.outcomes.append(tuple(outcomes))


def _unlike(new: Sequence[object], old: Sequence[object]) -> set[int]:
    return set(compress(count(), map(ne, new, old)))


def _borrowed_method(facts: Facts, key: str, borrowed: Collection[str]) -> str:
    """The borrowed method that a scope is, or lies in."""
    while key and key not in borrowed:
        key = facts.scopes[key].parent
    return key


def bases(world: World, path: str) -> list[BaseRow]:
    scopes = world.facts(path).scopes
    return [row for key in scopes if scopes[key].bases for row in _bases(world, id_of(path, key))]


def _bases(world: World, class_id: Id) -> Iterator[BaseRow]:
    for position, base in enumerate(hierarchy.bases(world, class_id)):
        if not is_workspace(base):
            name = stdlib.public_name(base) if base != hierarchy.UNKNOWN_BASE else None
            yield BaseRow(symbol_of(class_id), position, outside_name=name)
        elif world.exists(base):
            yield BaseRow(symbol_of(class_id), position, symbol_of(base))


def triggers(world: World, path: str) -> list[TriggerRow]:
    declared = channels.TRIGGERS.at(path).read(world)
    return [
        TriggerRow(symbol_of(one.definition), one.kind, one.name)
        for one in declared
        if world.exists(one.definition)
    ]
