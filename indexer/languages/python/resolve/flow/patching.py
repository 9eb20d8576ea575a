"""Tell other files what a file assigns to classes, objects and modules. `patches` reads it."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE

from ..infer import attributes, containers, frames, hierarchy, outside, patches, widening
from ..model import channels
from ..model.channels import Patch
from ..model.ids import id_of
from ..model.rounds import LAST_FLOW_ROUND
from ..model.values import (
    BY_INFERENCE,
    NONE,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Module,
    Property,
    Super,
    Value,
    known,
    marks,
)
from ..model.world import World
from . import assignments, borrowing

_LITERALS = (nodes.Constant, nodes.Text, nodes.Template)
_ANY_MODULE = Builtin("types.ModuleType")


def contribute_notes(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """In the round of definitions."""
    for one in assignments.of_file(world, path):
        if type(facts.nodes[max(one.value, OPAQUE)]) not in _LITERALS:
            yield channels.NOTES.at("", one.name).put("patched")
    for key, scope in facts.scopes.items() if not world.is_test(path) else ():
        if scope.bases and hierarchy.UNKNOWN_BASE in hierarchy.bases(world, id_of(path, key)):
            yield from (channels.NOTES.at("", name).put("overridden") for name in scope.names)


def contribute_classes(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """Where `__class__` is set. Every method's lookup asks, so this comes before the flow."""
    frame = frames.Frame(world, path)
    for one in assignments.of_file(world, path):
        if one.name == "__bases__":
            for changed in (atom for atom in frame.value(one.target) if type(atom) is Class):
                key = channels.RECLASSED.at(_project(frame, changed))
                yield key.put(Patch(Instance(changed.id, True), BY_INFERENCE[0]))
        elif one.name == patches.CLASS:
            value = frame.value(one.value)
            classes: list[Atom] = [Class(atom.id) for atom in value if type(atom) is Class]
            is_open = any(type(atom) is not Class or atom.is_open for atom in value)
            receivers = _receivers(frame.value(one.target))
            # What is unknown of a partly known object is taken to be like the rest.
            for receiver in list(filter(None, receivers)) or receivers:
                key = channels.RECLASSED.at(_project(frame, receiver))
                others = BY_INFERENCE if is_open and receiver else ()
                yield from (key.put(Patch(receiver, atom)) for atom in (*classes, *others))


def contribute(world: World, path: str) -> set[Contribution]:
    """In each flow round. Only the last one can tell that a receiver stays unknown."""
    found, on_any = _evaluated(world, path)
    return found | on_any if world.round == LAST_FLOW_ROUND else found


@remembered
def _evaluated(world: World, path: str) -> tuple[set[Contribution], set[Contribution]]:
    frame = frames.Frame(world, path)
    found: set[Contribution] = set()
    on_any: set[Contribution] = set()
    assigned = assignments.of_file(world, path)
    if assigned and (borrowers := borrowing.borrowers(world, path)):
        facts = world.facts(path)
        receivers = borrowing.receivers(facts)
        for method in sorted(borrowers.keys() & facts.scopes.keys()):
            borrowing.widen(frame, receivers, facts.scopes[method].parent, borrowers[method])
    for one in assigned:
        if one.name == patches.CLASS or type(frame.nodes[max(one.value, OPAQUE)]) in _LITERALS:
            continue
        target = (
            (Module(path),) if one.target == assignments.OWN_MODULE else frame.value(one.target)
        )
        if one.is_to_bases:
            target = known(containers.elements(world, target))
        value = widening.limit(world, widening.generalise(frame.value(one.value)))
        if _is_own_data(frame, one, value):
            continue
        code = [atom for atom in known(value) if type(atom) is not Builtin or atom.holds_code]
        for receiver in _receivers(target):
            key = channels.PATCHES.at(_project(frame, receiver), one.name)
            if receiver is None:
                if any(map(_may_run_code, value)):
                    on_any.add(key.put(Patch(None, BY_INFERENCE[0])))
            elif type(receiver) is Class and one.value == ABSENT:
                uncovered = attributes.lookup(world, (Super(receiver.id, receiver),), one.name)
                found.update(key.put(Patch(receiver, a)) for a in known(uncovered) or BY_INFERENCE)
            elif type(receiver) is not Instance:
                found.update(key.put(Patch(receiver, atom)) for atom in code or BY_INFERENCE)
                if type(receiver) is Class:
                    found.update(borrowing.lent_to(world, receiver.id, value))
            elif one.value != ABSENT:
                # What is done to one object that was passed in says little of the class's others.
                telling = () if marks(target) else code
                found.update(key.put(Patch(receiver, atom)) for atom in telling or BY_INFERENCE)
    return found, on_any


def _is_own_data(frame: frames.Frame, one: assignments.Assignment, value: Value) -> bool:
    """Whether this is a `cls.name = ...` that replaces no member and needs no binding."""
    target = frame.nodes[max(one.target, OPAQUE)]
    if type(target) is not nodes.Receiver or not {Function, Property}.isdisjoint(map(type, value)):
        return False
    mro = hierarchy.mro_of(frame.world, id_of(frame.path, target.owner))
    return not hierarchy.first_owner(frame.world, mro, one.name)


def _may_run_code(atom: Atom) -> bool:
    return atom.holds_code if type(atom) is Builtin else atom != NONE[0]


def _receivers(value: Value) -> list[Class | Instance | Module | None]:
    found: list[Class | Instance | Module | None] = []
    for atom in value:
        if type(atom) is Instance or type(atom) is Class:
            found.append(type(atom)(atom.id, atom.is_open))
        elif type(atom) is Module:
            found.append(Module(atom.source))
        elif outside.is_unknown(atom) or atom == _ANY_MODULE:
            found.append(None)
    return found


def _project(frame: frames.Frame, receiver: Class | Instance | Module | None) -> str:
    place = receiver.source if type(receiver) is Module else getattr(receiver, "id", frame.path)
    return frame.world.projects.of(place)
