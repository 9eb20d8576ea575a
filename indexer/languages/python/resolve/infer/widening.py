"""Keep values small: drop the detail that others cannot use, and collapse wide unions."""

from __future__ import annotations

from indexer.incremental.memo import pure, remembered

from ..model.ids import Id, is_workspace
from ..model.limits import MAX_CALLBACKS, MAX_CONTEXT_WEIGHT, MAX_FAMILIES, MAX_UNION
from ..model.values import (
    BY_INFERENCE,
    CALLABLE,
    DICT,
    INT,
    STR,
    UNKNOWN,
    WORKSPACE_ATOMS,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Method,
    Outside,
    Partial,
    Property,
    Template,
    Text,
    Url,
    Value,
    container,
    known,
    union,
)
from ..model.world import World
from . import hierarchy

_DETAILED = frozenset((Text, Template, Url, Mark, Method, Builtin))


def reaches_workspace(value: Value) -> bool:
    """Whether a value is, or holds, something that the workspace defines."""
    for atom in value:
        if type(atom) in WORKSPACE_ATOMS or (type(atom) is Builtin and atom.holds_code):
            return True
        if type(atom) is Outside and (atom.identity or any(map(reaches_workspace, atom.arguments))):
            return True
    return False


def may_run_workspace_code(value: Value) -> bool:
    return reaches_workspace(value) or Property in map(type, value)


@pure
def generalise(value: Value) -> Value:
    """A value without its constants, so that equal kinds of argument share one answer."""
    return union([_general(atom) if type(atom) in _DETAILED else (atom,) for atom in value])


def _general(atom: Atom) -> Value:
    if type(atom) is Text:
        return STR if isinstance(atom.value, str) else INT
    if type(atom) is Template or type(atom) is Url:
        return STR
    if type(atom) is Mark:
        return BY_INFERENCE
    if type(atom) is Method and type(atom.receiver) is Builtin and not atom.receiver.origin:
        return (Method(Builtin(atom.receiver.name), atom.owner, atom.name),)
    if type(atom) is not Builtin or not (atom.arguments or atom.items):
        return (atom,)
    if not atom.origin and not atom.holds_code:
        return (Builtin(atom.name),)
    arguments = tuple([generalise(value) for value in atom.arguments])
    items = tuple([generalise(value) for value in atom.items])
    return (container(atom.name, arguments, atom.keys, items, atom.origin),)


@pure
def as_context(value: Value) -> Value:
    """An argument to specialise a result for. Empty if what every caller passes will do as well."""
    value = generalise(value)
    if not reaches_workspace(value):
        return tuple([a for a in value if type(a) is Outside][:1]) or UNKNOWN
    # Functions weigh nothing: they are mostly handed back, or wrapped, and never looked into.
    objects = [
        a for a in known(value) if type(a) is not Function and getattr(a, "name", "") != CALLABLE
    ]
    weight = sum([1 + a.size + len(a.items) if type(a) is Builtin else 1 for a in objects])
    return value if weight <= MAX_CONTEXT_WEIGHT else ()


def limit(world: World, value: Value) -> Value:
    """Collapse a union that is too wide. The outcome does not depend on the order of its atoms."""
    return value if len(value) <= MAX_UNION else _collapsed(world, value)


@remembered
def _collapsed(world: World, value: Value) -> Value:
    objects: list[Instance | Class] = []
    functions: list[Atom] = []
    builtins: dict[str, list[Builtin]] = {}
    rest: list[Atom] = []
    for atom in generalise(value):
        if type(atom) is Instance or type(atom) is Class:
            objects.append(atom)
        elif type(atom) is Function or type(atom) is Partial:
            functions.append(atom)
        elif type(atom) is Builtin:
            builtins.setdefault(atom.name, []).append(atom)
        else:
            rest.append(atom)
    return union(
        (
            tuple(objects) if len(objects) <= MAX_UNION else _common_bases(world, objects),
            tuple(functions) if len(functions) <= MAX_CALLBACKS else UNKNOWN,
            tuple(_merged(world, group) for group in builtins.values()),
            tuple(rest) if len(rest) <= MAX_UNION else UNKNOWN,
        )
    )


def _common_bases(world: World, objects: list[Instance | Class]) -> Value:
    families: dict[tuple[bool, Id], list[Instance | Class]] = {}
    for atom in objects:
        families.setdefault((type(atom) is Class, _root(world, atom.id)), []).append(atom)
    if len(families) > MAX_FAMILIES:
        return UNKNOWN
    found: list[Atom] = []
    for (is_class, _), members in families.items():
        if len(members) == 1:
            found += members
            continue
        mros = [hierarchy.mro_of(world, member.id) for member in members]
        shared = set(mros[0]).intersection(*mros)
        base = next(name for name in min(mros) if name in shared and is_workspace(name))
        found.append(Class(base, True) if is_class else Instance(base, True))
    return (*found, *BY_INFERENCE)


def _root(world: World, class_id: Id) -> Id:
    return hierarchy.inside(hierarchy.mro_of(world, class_id))[-1]


def _merged(world: World, group: list[Builtin]) -> Builtin:
    if len(group) == 1:
        return group[0]
    arguments: dict[int, list[Value]] = {}
    entries: dict[str | int, list[Value]] = {}
    for atom in group:
        for position, value in enumerate(atom.arguments):
            arguments.setdefault(position, []).append(value)
        for key, value in zip(atom.keys, atom.items, strict=True):
            entries.setdefault(key, []).append(value)
    if len(entries) > MAX_CALLBACKS:
        arguments.setdefault(int(group[0].name == DICT), []).append(UNKNOWN)
        entries = {}
    return container(
        group[0].name,
        tuple(limit(world, union(arguments.get(at, ()))) for at in range(len(arguments))),
        tuple(entries),
        tuple(limit(world, union(values)) for values in entries.values()),
    )
