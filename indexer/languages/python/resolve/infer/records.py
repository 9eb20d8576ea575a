"""Objects with named fields but no class body: named tuples made by a call, and namespaces."""

from __future__ import annotations

from indexer.languages.python.resolve.infer import containers, typings
from indexer.languages.python.resolve.infer.arguments import Arguments
from indexer.languages.python.resolve.model.values import (
    BY_INFERENCE,
    TUPLE,
    UNKNOWN,
    Builtin,
    Key,
    Text,
    Value,
    container,
    known,
    union,
)
from indexer.languages.python.resolve.model.world import World

RECORD_CLASS = "collections.namedtuple"  # Its entries are the fields, with their declared types.
_NAMESPACE = "types.SimpleNamespace"


def record_class(world: World, arguments: Arguments) -> Value:
    """`namedtuple(name, fields)` or `NamedTuple(name, pairs)`."""
    listed = arguments.at(1) or arguments.named("field_names")
    fields: dict[Key, Value] = {}
    for atom in (
        listed if all(type(a) is Text for a in listed) else containers.elements(world, listed)
    ):
        if type(atom) is Text:
            fields |= dict.fromkeys(str(atom.value).replace(",", " ").split(), ())
        elif type(atom) is Builtin and len(atom.items) == 2:
            for name in (one.value for one in atom.items[0] if type(one) is Text):
                fields[name] = known(typings.instances(world, atom.items[1]))
    return (container(RECORD_CLASS, (), tuple(fields), tuple(fields.values())),)


def record(made: Builtin, arguments: Arguments | None = None) -> Value:
    """An instance of a record class. Each field stands under its name and its position."""
    given = arguments or Arguments()
    values = tuple(
        declared or given.at(position) or given.named(str(name)) or UNKNOWN
        for position, (name, declared) in enumerate(zip(made.keys, made.items, strict=True))
    )
    keys = (*range(len(values)), *made.keys)
    return (container(TUPLE, (() if values else UNKNOWN,), keys, values * 2),)


def namespace(_world: World, arguments: Arguments) -> Value:
    fields = {name: arguments.value(one) for name, one in arguments.keywords if name}
    return (container(_NAMESPACE, (), tuple(fields), tuple(fields.values())),)


def field(atom: Builtin, name: str) -> Value:
    is_field = atom.name in (TUPLE, _NAMESPACE) and name in atom.keys
    found = atom.items[atom.keys.index(name)] if is_field else ()
    return found and (union((found, BY_INFERENCE)) if atom.name == _NAMESPACE else found)
