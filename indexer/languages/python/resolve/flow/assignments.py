"""Find, by how they are written, the assignments to another object's attributes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Operation
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

from ..infer import hierarchy, patches
from ..model.ids import id_of
from ..model.world import World

OWN_MODULE = ABSENT  # As a target.

_CALLS = frozenset(("setattr", "__setattr__", "delattr", "update", "setdefault", "type"))
_OPERATORS = ("__setitem__", "__ior__")
_NAMES = _CALLS.union(_OPERATORS)

Entries = list[tuple[Ref | str, Ref]]  # A mapping's keys and values.


class Assignment(NamedTuple):
    target: Ref  # OPAQUE for any object.
    name: str
    value: Ref  # ABSENT where the attribute is deleted.
    is_to_bases: bool = False  # `type(name, bases, members)`, whose bases are the target.


@remembered
def of_file(world: World, path: str) -> list[Assignment]:
    facts, reader = world.facts(path), _Reader(world, path)
    operations = () if world.is_test(path) else facts.operations
    wanted = [op for op in operations if op.name in _NAMES or op.action in ("write", "erase")]
    return [one for operation in wanted for one in reader.read(operation)]


class _Reader:
    def __init__(self, world: World, path: str) -> None:
        self._world, self._path, self._nodes = world, path, world.nodes(path)

    def read(self, operation: Operation) -> Iterator[Assignment]:
        action, name, node = operation.action, operation.name, self._nodes[operation.ref]
        if action == "write" or action == "erase":
            assert type(node) is nodes.Attribute
            yield from self._attribute(node, operation.other)
        elif action == "operator" and name in _OPERATORS:
            given = self._nodes[operation.other]
            assert type(given) is nodes.Display
            first, last = given.items[0], given.items[-1]
            for target in self._owners(node):
                added: Entries = self._entries(first) if name == "__ior__" else [(first, last)]
                yield from self._under(target, added)
        elif action == "call" and name in _CALLS:
            assert type(node) is nodes.Call
            yield from self._call(name, node)

    def _attribute(self, node: nodes.Attribute, value: Ref) -> Iterator[Assignment]:
        target = self._nodes[node.target]
        is_self = type(target) is nodes.Receiver and not target.is_class
        if node.name == "__dict__" and value != ABSENT:
            yield from self._under(node.target, self._entries(value))
        elif not is_self or node.name == patches.CLASS:  # `self.x` is among its class's Facts.
            yield Assignment(node.target, node.name, value)
        elif type(target) is nodes.Receiver and self._is_metaclass(target.owner):
            # A metaclass's `self` is a class. Inference lists those only if they are few.
            yield from (Assignment(one, node.name, value) for one in (node.target, OPAQUE))

    def _call(self, name: str, call: nodes.Call) -> Iterator[Assignment]:
        given, callee = call.arguments, self._nodes[call.callee]
        receiver = self._nodes[callee.target] if type(callee) is nodes.Attribute else None
        if name == "update" and receiver:
            entries = [*call.keywords, *(self._entries(given[0]) if given else ())]
            for target in self._owners(receiver):
                yield from self._under(target, entries)
        elif name == "setdefault" and receiver and len(given) == 2:
            for target in self._owners(receiver):
                yield from self._under(target, [(given[0], given[1])])
        elif name == "type" and len(given) == 3:
            entries = [(patches.SUBCLASSED, OPAQUE), *self._entries(given[2])]
            yield from (one._replace(is_to_bases=True) for one in self._under(given[1], entries))
        elif name == "delattr" and len(given) == 2:
            yield from self._under(given[0], [(given[1], ABSENT)])
        elif name.strip("_") == "setattr" and len(given) == 3:
            yield from self._under(given[0], [(given[1], given[2])])
        elif name == "__setattr__" and type(callee) is nodes.Attribute and len(given) == 2:
            target = callee.target
            if type(receiver) is nodes.Call and self._is_builtin(receiver.callee, "super"):
                # Extraction writes `super()` out as `super(Job, self)`.
                target = receiver.arguments[-1] if receiver.arguments else OPAQUE
            yield from self._under(target, [(given[0], given[1])])

    def _owners(self, namespace: nodes.Node) -> tuple[Ref, ...]:
        """The object whose attributes a mapping holds, as for `x.__dict__` or `globals()`."""
        match namespace:
            case nodes.Attribute(target, "__dict__"):
                return (target,)
            case nodes.Collection(_, value) | nodes.Stored(value, _):
                return self._owners(self._nodes[value])
            case nodes.Call(callee, arguments) if self._is_builtin(callee, "vars"):
                return arguments[:1]
            case nodes.Call(callee) if self._is_builtin(callee, "globals"):
                return (OWN_MODULE,)
            case nodes.Argument(scope) if scope.endswith(".__new__"):
                owner = self._world.header(id_of(self._path, scope)).parent
                return (OPAQUE,) if self._is_metaclass(owner) else ()
        return ()

    def _is_builtin(self, ref: Ref, name: str) -> bool:
        return self._nodes[ref] == nodes.Variable(MODULE, name)

    def _is_metaclass(self, key: str) -> bool:
        return hierarchy.inherits(self._world, id_of(self._path, key), "builtins.type")

    def _entries(self, ref: Ref) -> Entries:
        node = self._nodes[ref]
        if type(node) is nodes.Collection:
            return [*self._entries(node.value), *node.added]
        if type(node) is nodes.Call:
            return list(node.keywords)
        return list(zip(node.keys, node.items, strict=False)) if type(node) is nodes.Display else []

    def _under(self, target: Ref, entries: Entries) -> Iterator[Assignment]:
        """An assignment for each entry whose key is written out."""
        for key, value in entries:
            node = self._nodes[max(key, OPAQUE)] if isinstance(key, int) else nodes.Text(key)
            if type(node) is nodes.Text and isinstance(node.value, str) and node.value:
                yield Assignment(target, node.value, value)
