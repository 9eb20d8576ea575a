"""Tell a registry's members apart by the names that they were registered under.

Flow puts all that `register(name, function)` is ever given into one pool. But if `register` and
`lookup(name)` both use their parameter as the key of one dictionary, then `lookup("a")` does not
give what was registered only under "b".
"""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Parameter
from indexer.languages.python.facts.nodes import Ref

from ..model import channels
from ..model.arguments import Arguments
from ..model.channels import Label, RegistryKey
from ..model.ids import NO_ID, Id, id_of
from ..model.rounds import FIRST_FLOW_ROUND
from ..model.values import Atom, Builtin, Class, Function, Text, Value, container
from ..model.world import World

_BY_KEY = ("get", "setdefault")


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    for target, key in _keyed(facts):
        if (given := _parameter(world, path, key)) and (registry := _registry(facts, path, target)):
            at = channels.REGISTRY_KEYS.at(id_of(path, given.scope))
            yield at.put(RegistryKey(given.name, registry))


def _keyed(facts: Facts) -> Iterator[tuple[Ref, Ref]]:
    """Each object that is read or written by a key, and that key."""
    table = facts.nodes
    for node in table:
        if type(node) is nodes.Subscript:
            yield node.target, node.index
        elif type(node) is nodes.Call and node.arguments:
            method = table[node.callee]
            if type(method) is nodes.Attribute and method.name in _BY_KEY:
                yield method.target, node.arguments[0]
    for operation in facts.operations:
        if operation.name == "__setitem__" and operation.action == "operator":
            given = table[operation.other]
            assert type(given) is nodes.Display
            yield operation.ref, given.items[0]


def _parameter(world: World, path: str, ref: Ref) -> nodes.Argument | None:
    node: nodes.Node | None = world.nodes(path)[ref]
    if type(node) is nodes.Variable and node.scope != MODULE:  # A decorator closes over it.
        node = world.bound_node(id_of(path, node.scope), node.name)
    return node if type(node) is nodes.Argument else None


def _registry(facts: Facts, path: str, ref: Ref) -> Id:
    node = facts.nodes[ref]
    if type(node) is nodes.Variable and node.scope == MODULE:
        return id_of(path, node.name)
    if type(node) is nodes.Attribute and type(own := facts.nodes[node.target]) is nodes.Receiver:
        return id_of(path, f"{own.owner}.{node.name}")
    return NO_ID


@remembered
def keys_of(world: World, function: Id) -> tuple[RegistryKey, ...]:
    is_known = world.round >= FIRST_FLOW_ROUND
    return channels.REGISTRY_KEYS.at(function).read(world) if is_known else ()


def labels(
    world: World, function: Id, listed: tuple[Parameter, ...], given: Arguments, subject: Value
) -> Iterator[Contribution]:
    """What a call registers. `subject` is what its result decorates."""
    matched = {match.parameter: match.argument for match in given.match(listed)}
    for key in keys_of(world, function):
        if (name := matched.get(key.parameter)) is None or _is_handed_on(world, given, name):
            continue
        others = (given.value(one) for one in matched.values() if one is not name)
        members = [a for one in (subject, *others) for a in one if isinstance(a, Function | Class)]
        for member in members:
            for text in given.value(name):
                label = Label(str(text.value) if type(text) is Text else None, member.id)
                yield channels.LABELS.at(key.registry).put(label)


def _is_handed_on(world: World, given: Arguments, name: Ref | Value) -> bool:
    """Whether the caller's own callers chose the name, and so have told it already."""
    if not given.frame or not isinstance(name, int):
        return False
    own = _parameter(world, given.frame.path, name)
    keys = keys_of(world, id_of(given.frame.path, own.scope)) if own else ()
    return any(own and key.parameter == own.name for key in keys)


def selected(world: World, registry: Id, names: Value, value: Value) -> Value:
    """A lookup's result, without what was registered only under other names."""
    wanted = {None, *(str(name.value) for name in names if type(name) is Text)}
    keys = _keys_by_member(world, registry)

    def kept(value: Value) -> Value:
        found: list[Atom] = []
        for atom in value:
            if type(atom) is Builtin and atom.holds_code:
                inner, items = tuple(map(kept, atom.arguments)), tuple(map(kept, atom.items))
                found.append(container(atom.name, inner, atom.keys, items, atom.origin))
            elif not isinstance(atom, Function | Class) or wanted & keys.get(atom.id, wanted):
                found.append(atom)
        return tuple(found)

    return kept(value) if keys else value


@remembered
def _keys_by_member(world: World, registry: Id) -> dict[Id, set[str | None]]:
    found: dict[Id, set[str | None]] = {}
    for label in channels.LABELS.at(registry).read(world):
        found.setdefault(label.definition, set()).add(label.key)
    return found
