"""Gather a file's rows: its sites with their outcomes, its bases and its triggers."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from indexer.graph import sites
from indexer.graph.rows import BaseRow, Outcome, SymbolId, TriggerRow
from indexer.languages import border
from indexer.languages.faults import Faults
from indexer.languages.python import stdlib
from indexer.languages.python.facts.model import MODULE, Facts, Operation
from indexer.languages.python.forms import is_template

from .. import frameworks
from ..flow import borrowing
from ..infer import frames, hierarchy
from ..model import channels
from ..model.ids import Id, id_of, is_workspace, name_of, symbol_of
from ..model.world import World
from . import native, operations, templates, uses


class FileSites:
    def __init__(self, world: World, path: str, faults: Faults) -> None:
        self._world, self._path, self._faults = world, path, faults
        self._facts = facts = world.facts(path)
        frame = frames.Frame(world, path)
        self.outcomes = self._resolved(frame, facts.operations)
        self.uses = faults.guarded(MODULE, uses.of_file, frame) or []
        self.by_caller = {key: scope.sites for key, scope in facts.scopes.items()}
        faults.guarded(MODULE, self._resolve_borrowed)
        faults.guarded(MODULE, self._add_implied)

    def packed(self) -> dict[SymbolId, sites.Sites]:
        callers = self.by_caller.items()
        return {symbol_of(id_of(self._path, key)): packed for key, packed in callers if packed}

    def _resolved(self, frame: frames.Frame, own: list[Operation]) -> list[operations.Outcomes]:
        kind = native.NativeSites if border.has_extensions(self._world) else operations.SiteResolver
        kind = templates.TemplateSites if is_template(self._path) else kind
        resolver, outcomes = kind(frame), []
        for operation in own:
            try:
                outcomes.append(resolver.outcomes(operation))
            except Exception as error:
                self._faults.note(operation.name, error)
                outcomes.append(operations.unresolved(operation))
        return outcomes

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
                outcomes = self._resolved(frame, own)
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
