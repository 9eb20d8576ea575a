"""Objects with named fields but no class body: named tuples made by a call, and namespaces."""

from __future__ import annotations

from ..model.arguments import Arguments
from ..model.values import BY_INFERENCE, TUPLE, UNKNOWN, Builtin, Value, container, union
from ..model.world import World

RECORD_CLASS = "collections.namedtuple"  # Its entries are the fields, with their declared types.
_NAMESPACE = "types.SimpleNamespace"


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
