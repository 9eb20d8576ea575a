"""Find where a file patches classes, objects and modules, or borrows methods. See `patches`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Operation
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.languages.python.forms import is_test

from ..infer import containers, frames, hierarchy, outside, patches, widening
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
    Value,
    known,
    marks,
)
from ..model.world import World
from . import borrowing

_OWN_MODULE = ABSENT
_CALLS = frozenset(("setattr", "__setattr__", "delattr", "update", "type"))
_LITERALS = (nodes.Constant, nodes.Text, nodes.Template)


class Assignment(NamedTuple):
    target: Ref
    name: str
    value: Ref  # ABSENT where the attribute is deleted.
    is_to_bases: bool = False  # `type(name, bases, members)`, whose bases are the target.


@remembered
def _assignments(world: World, path: str) -> list[Assignment]:
    """Only that file asks."""
    facts = world.facts(path)
    operations = () if is_test(path) else facts.operations
    return [one for operation in operations for one in _written(facts.nodes, operation)]


def _written(table: nodes.NodeTable, operation: Operation) -> Iterator[Assignment]:
    action, name, node = operation.action, operation.name, table[operation.ref]
    if action == "write" or action == "erase":
        assert type(node) is nodes.Attribute
        target = table[node.target]
        # What a method assigns to `self` is among its class's Facts.
        if type(target) is not nodes.Receiver or target.is_class or name == patches.CLASS:
            yield Assignment(node.target, name, operation.other)
    elif action == "operator" and name == "__setitem__":
        given = table[operation.other]
        assert type(given) is nodes.Display
        for target_ref in _namespace_owner(table, node):
            yield from _under(table, target_ref, [(given.items[0], given.items[1])])
    elif action == "call" and name in _CALLS:
        assert type(node) is nodes.Call
        yield from _called(table, name, node)


def _called(table: nodes.NodeTable, name: str, call: nodes.Call) -> Iterator[Assignment]:
    given, callee = call.arguments, table[call.callee]
    if name == "update" and type(callee) is nodes.Attribute:
        for target in _namespace_owner(table, table[callee.target]):
            yield from (Assignment(target, key, value) for key, value in call.keywords if key)
            yield from _under(table, target, _entries(table, given[0]) if given else [])
    elif name == "type" and len(given) == 3:
        for one in _under(
            table, given[1], [(patches.SUBCLASSED, OPAQUE), *_entries(table, given[2])]
        ):
            yield one._replace(is_to_bases=True)
    elif name == "delattr" and len(given) == 2:
        yield from _under(table, given[0], [(given[1], ABSENT)])
    elif name.strip("_") == "setattr" and len(given) == 3:
        yield from _under(table, given[0], [(given[1], given[2])])


def _namespace_owner(table: nodes.NodeTable, node: nodes.Node) -> tuple[Ref, ...]:
    """The `x` of `x.__dict__` or `vars(x)`, or the module of `globals()`."""
    if type(node) is nodes.Attribute and node.name == "__dict__":
        return (node.target,)
    if type(node) is nodes.Call and table[node.callee] == nodes.Variable(MODULE, "vars"):
        return node.arguments[:1]
    if type(node) is nodes.Call and table[node.callee] == nodes.Variable(MODULE, "globals"):
        return (_OWN_MODULE,)
    return ()


def _entries(table: nodes.NodeTable, ref: Ref) -> list[tuple[Ref | str, Ref]]:
    node = table[ref]
    if type(node) is nodes.Collection:
        return [*_entries(table, node.value), *node.added]
    if type(node) is nodes.Call:
        return list(node.keywords)
    return list(zip(node.keys, node.items, strict=False)) if type(node) is nodes.Display else []


def _under(
    table: nodes.NodeTable, target: Ref, entries: list[tuple[Ref | str, Ref]]
) -> Iterator[Assignment]:
    """An assignment for each entry whose key is written out."""
    for key, value in entries:
        node = table[max(key, OPAQUE)] if isinstance(key, int) else nodes.Text(key)
        if type(node) is nodes.Text and isinstance(node.value, str) and node.value:
            yield Assignment(target, node.value, value)


def contribute_notes(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """In the round of definitions."""
    for one in _assignments(world, path):
        if type(facts.nodes[max(one.value, OPAQUE)]) not in _LITERALS:
            yield channels.NOTES.at("", one.name).put("patched")
    for key, scope in facts.scopes.items() if not is_test(path) else ():
        if scope.bases and hierarchy.UNKNOWN_BASE in hierarchy.bases(world, id_of(path, key)):
            yield from (channels.NOTES.at("", name).put("overridden") for name in scope.names)


def contribute_classes(world: World, path: str) -> Iterator[Contribution]:
    """Where `__class__` is set. Every method's lookup asks, so this comes before the flow."""
    frame = frames.Frame(world, path)
    for one in _assignments(world, path):
        if one.name == patches.CLASS:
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
    for one in _assignments(world, path):
        if one.name == patches.CLASS or type(frame.nodes[max(one.value, OPAQUE)]) in _LITERALS:
            continue
        target = (Module(path),) if one.target == _OWN_MODULE else frame.value(one.target)
        if one.is_to_bases:
            target = known(containers.elements(world, target))
        value = widening.limit(world, widening.generalise(world, frame.value(one.value)))
        if _is_own_data(frame, one, value):
            continue
        code = [atom for atom in known(value) if type(atom) is not Builtin or atom.holds_code]
        for receiver in _receivers(target):
            key = channels.PATCHES.at(_project(frame, receiver), one.name)
            if receiver is None:
                if any(map(_may_run_code, value)):
                    on_any.add(key.put(Patch(None, BY_INFERENCE[0])))
            elif type(receiver) is not Instance:
                found.update(key.put(Patch(receiver, atom)) for atom in code or BY_INFERENCE)
                if type(receiver) is Class:
                    found.update(borrowing.lent_to(world, receiver.id, value))
            elif one.value != ABSENT:
                # What is done to one object that was passed in says little of the class's others.
                telling = () if marks(target) else code
                found.update(key.put(Patch(receiver, atom)) for atom in telling or BY_INFERENCE)
    return found, on_any


def _is_own_data(frame: frames.Frame, one: Assignment, value: Value) -> bool:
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
        elif outside.is_unknown(atom):
            found.append(None)
    return found


def _project(frame: frames.Frame, receiver: Class | Instance | Module | None) -> str:
    place = receiver.source if type(receiver) is Module else getattr(receiver, "id", frame.path)
    return frame.world.projects.of(place)
