"""Containers: what is put into them, and what comes out."""

from __future__ import annotations

from itertools import chain

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref, Step

from ..model import channels
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, key_of, path_of
from ..model.limits import MAX_UNION
from ..model.values import (
    BY_ARGUMENT,
    BY_INFERENCE,
    DICT,
    INT,
    LIST,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    ItemKey,
    Mark,
    Method,
    Module,
    Outside,
    Text,
    TypeForm,
    Url,
    Value,
    by_position,
    container,
    known,
    stored_as,
    union,
)
from ..model.world import World
from . import (
    attributes,
    calls,
    dependencies,
    frames,
    hierarchy,
    library,
    members,
    modules,
    narrowing,
    outside,
    typings,
    widening,
)

CONSTANT_KEY = "constant key"
AS_KEY = "\0key"  # Files a contribution as one of a mapping's keys.

GLOBALS = "<globals>"  # Stands for a module's variables, as the name of a container.

_CLASSES = {"list": LIST, "set": "builtins.set", "tuple": TUPLE, "generator": "typing.Generator"}
_CODE = frozenset((Function, Class))
_MODULES = Outside("sys.modules")
_SLICE = nodes.Constant("slice")
_SPECIAL_METHODS = {"enter": "__enter__", "async_enter": "__aenter__"}


def display(frame: frames.Frame, node: nodes.Display) -> Value:
    if node.type == "dict":
        pairs = tuple(zip(node.keys, node.items, strict=True))
        return (_with_entries(frame, Builtin(DICT, ((), ())), pairs),)
    items = tuple([frame.value(ref) for ref in node.items])
    if _keeps_positions(frame, node, items):
        return (by_position(_CLASSES[node.type], items),)
    return (container(_CLASSES[node.type], (_compact(frame.world, union(items)),)),)


def _keeps_positions(frame: frames.Frame, node: nodes.Display, items: tuple[Value, ...]) -> bool:
    """Whether a display is a short tuple, or a table of functions and classes."""
    if node.type != "tuple" or len(items) > MAX_UNION:
        if node.type not in ("list", "tuple") or len(items) < 2:
            return False
        if not _CODE.issuperset(map(type, chain.from_iterable(items))):
            return False
    return not Arguments(node.items, (), frame).has_stars()


def _compact(world: World, value: Value) -> Value:
    """Thin out plain data. A table of functions or classes stays whole, however long it is."""
    if len(value) <= MAX_UNION:
        return value
    code = tuple([atom for atom in value if type(atom) in _CODE])
    return code + widening.limit(world, tuple([atom for atom in value if type(atom) not in _CODE]))


def _with_entries(
    frame: frames.Frame, base: Builtin, pairs: tuple[tuple[Ref, Ref], ...]
) -> Builtin:
    world = frame.world
    entries: dict[ItemKey, Value] = dict(zip(base.keys, base.items, strict=True))
    given = (*base.arguments, (), ())
    keys, rest = [given[0]], [given[1]]
    for key_ref, item_ref in pairs:
        item = frame.value(item_ref)
        if key_ref == ABSENT:
            keys.append(elements(world, item))
            rest.append(mapping_values(world, item))
            continue
        key = frame.value(key_ref)
        if len(key) == 1 and type(key[0]) is Text and widening.reaches_workspace(item):
            entries[key[0].value] = union((entries.get(key[0].value, ()), item))
        else:
            keys.append(key)
            rest.append(item)
    arguments = _compact(world, union(keys)), _compact(world, union(rest))
    return container(base.name, arguments, tuple(entries), tuple(entries.values()), base.origin)


def collection(frame: frames.Frame, node: nodes.Collection, ref: Ref) -> Value:
    origin = id_of(frame.path, node.origin)
    value = frame.value(node.value)
    first = tuple([stored_as(a, origin) if type(a) is Builtin else a for a in value])
    if not node.added:
        return first

    def grown(atom: Atom) -> Atom:
        if type(atom) is not Builtin:
            return atom
        if library.is_mapping(atom.name):
            return _with_entries(frame, atom, node.added)
        items = union(
            [*atom.arguments, *atom.items, *(frame.value(item) for _, item in node.added)]
        )
        return container(atom.name, (_compact(frame.world, items),), origin=origin)

    return frame.through_cycle(ref, first, lambda: tuple(map(grown, first)))


@remembered
def _contributed(world: World, origin: Id) -> dict[ItemKey | None, Value]:
    found: dict[ItemKey | None, list[Atom]] = {}
    for entry in channels.CONTENTS.at(origin).read(world):
        found.setdefault(entry.key, []).append(entry.atom)
    return {key: _compact(world, tuple(atoms)) for key, atoms in found.items()}


def contributed_keys(world: World, atom: Builtin) -> list[ItemKey | None]:
    """The keys under which other code stores something in a container."""
    return list(_contributed(world, atom.origin)) if atom.origin else []


@remembered
def type_argument(world: World, atom: Builtin, position: int) -> Value:
    """All that a container holds as its elements, or as a mapping's keys (0) or values (1)."""
    is_mapping = library.is_mapping(atom.name)
    if position < len(atom.arguments):
        found = [atom.arguments[position]]
    else:
        found = [] if atom.origin else [UNKNOWN]
    if is_mapping and position == 0:
        found += [STR if isinstance(key, str) else INT for key in atom.keys[:1]]
        if atom.origin:
            found.append(_contributed(world, atom.origin).get(AS_KEY, ()))
    elif position == is_mapping:
        found += atom.items
        if atom.origin:
            found += [v for key, v in _contributed(world, atom.origin).items() if key != AS_KEY]
    return _taken(
        atom, _compact(world, union(found)), "any key" if is_mapping and position else "iteration"
    )


def held_by(outer: Builtin, value: Value) -> Value:
    """An inner container is filled under its outer one's name."""
    if not outer.origin or Builtin not in map(type, value):
        return value
    inner = outer.origin if outer.origin.endswith("[][]") else Id(f"{outer.origin}[]")
    return tuple(
        stored_as(a, inner)
        if type(a) is Builtin and not a.origin and library.is_mutable(a.name)
        else a
        for a in value
    )


def _taken(source: Builtin, value: Value, access: str) -> Value:
    """Note where a value came from."""
    if not source.origin:
        # It is stored under no name, so what other code adds to it is not followed.
        is_exact = any(type(a) in _CODE or (type(a) is Instance and not a.is_open) for a in value)
        may_grow = is_exact and library.is_mutable(source.name)
        return union((value, BY_INFERENCE)) if may_grow else value or UNKNOWN
    found = held_by(source, tuple([a for a in value if type(a) is not Mark or not a.collection]))
    if not known(found):
        return UNKNOWN
    return (*found, Mark("collection", key_of(source.origin), access))


@remembered
def entry(world: World, atom: Builtin, index: Value) -> Value:
    """`atom[index]`."""
    position = int(library.is_mapping(atom.name))
    if atom.origin.endswith(GLOBALS):
        return attributes.named_by(world, (Module(path_of(atom.origin)),), index) or UNKNOWN
    if len(index) != 1 or type(index[0]) is not Text:
        return type_argument(world, atom, position)
    key = index[0].value
    if not position and isinstance(key, int) and key < 0 and atom.arguments == ((),):
        key += sum(isinstance(one, int) for one in atom.keys)
    contributed = _contributed(world, atom.origin) if atom.origin else {}
    own = atom.items[atom.keys.index(key)] if key in atom.keys else ()
    added = contributed.get(key, ()) if position else ()
    if not position and contributed:  # What is put into a list may shift its entries.
        return type_argument(world, atom, position)
    if own or added:
        # Code that is not seen may replace an entry of anything but a tuple.
        doubt = UNKNOWN if library.is_mutable(atom.name) else ()
        return _taken(atom, union((own, added and added + BY_ARGUMENT, doubt)), CONSTANT_KEY)
    if not position and not atom.keys:
        return type_argument(world, atom, position)
    rest = atom.arguments[position] if position < len(atom.arguments) else UNKNOWN
    return _taken(atom, union((rest, contributed.get(None, ()))), "any key")


def subscript(frame: frames.Frame, node: nodes.Subscript) -> Value:
    world = frame.world
    found: list[Value] = []
    for atom in frame.value(node.target):
        if type(atom) is Outside and atom != _MODULES and not library.may_be_class(atom):
            atom = library.outside_value(world, atom)[0]
        if type(atom) is Class and hierarchy.inherits(world, atom.id, "enum.Enum"):
            found.append((Instance(atom.id),))
        elif atom == _MODULES:
            found.append(modules.named(world, frame, node.index))
        elif type(atom) is Outside and atom.name.endswith(")"):
            inside = world.frameworks.contents(world, atom)
            is_slice = inside and frame.nodes[node.index] == _SLICE
            inside = inside or _declared_item(frame, atom, node.index)
            found.append((atom,) if is_slice else inside or (outside.handed_back(atom),))
        elif type(atom) is Outside and (inside := _declared_item(frame, atom, node.index)):
            found.append(inside)
        elif type(atom) is Class or type(atom) is Outside:
            found.append(typings.subscripted(frame, atom, node.index))
        elif type(atom) is TypeForm:
            found.append(typings.specialised(frame, atom, node.index))
        elif type(atom) is Mark:
            found.append((atom,))
        elif type(atom) is Text or type(atom) is Url:
            found.append(STR)
        elif type(atom) is Builtin and atom != NONE[0]:
            if frame.nodes[node.index] == _SLICE:
                found.append(combined(world, atom, ()) if atom.depth else (atom,))
            elif atom.keys or atom.origin:
                found.append(entry(world, atom, frame.exact(node.index)))
            else:
                found.append(library.item(world, atom))
        elif type(atom) is Instance:
            found.append(_instance_item(frame, atom, node.index))
        elif atom != NONE[0]:
            found.append(UNKNOWN)
    return union(found)


def _declared_item(frame: frames.Frame, atom: Outside | Instance, index: Ref) -> Value:
    is_slice = frame.nodes[index] == _SLICE
    return dependencies.item(frame.world, atom, Arguments((index,), (), frame), is_slice=is_slice)


def _instance_item(frame: frames.Frame, atom: Instance, index: Ref) -> Value:
    world = frame.world
    is_slice = frame.nodes[index] == _SLICE
    if found := world.frameworks.contents(world, atom):
        return (atom,) if is_slice else found
    if is_typed_dict(world, atom):
        return typed_entry(world, atom, frame.exact(index))
    if methods := members.special(world, atom, "__getitem__"):
        return calls.result(world, methods, Arguments((index,), (), frame))
    if found := _declared_item(frame, atom, index):
        return found
    key = frame.nodes[index]
    if type(key) is nodes.Text and isinstance(key.value, int):
        return unpacked(world, (atom,), key.value)
    base = library.as_builtin(world, atom)
    return (
        UNKNOWN if base is None else (base,) if is_slice else entry(world, base, frame.exact(index))
    )


def is_typed_dict(world: World, atom: Instance) -> bool:
    return "typing.TypedDict" in hierarchy.mro_of(world, atom.id)


def typed_entry(world: World, atom: Instance, index: Value) -> Value:
    """What a TypedDict declares for a key."""
    mro = hierarchy.mro_of(world, atom.id)
    names = [str(key.value) if type(key) is Text else "" for key in index]
    owners = [(hierarchy.first_owner(world, mro, name), name) for name in names]
    found = [
        members.member(world, owner, name, atom) if owner else UNKNOWN for owner, name in owners
    ]
    return union(found) or UNKNOWN


@remembered
def combined(world: World, atom: Builtin, other: Value) -> Value:
    """A container joined with another, as by `+` or `|`."""
    added = tuple(one for one in other if type(one) is not Text and one != INT[0])
    arguments = [union((type_argument(world, atom, 0), elements(world, added)))]
    if library.is_mapping(atom.name):
        arguments.append(union((type_argument(world, atom, 1), mapping_values(world, added))))
    return (container(atom.name, tuple(_compact(world, value) for value in arguments)),)


def elements(world: World, value: Value, *, is_async: bool = False) -> Value:
    """What iterating over a value gives."""
    if len(value) == 1 and type(value[0]) is Builtin:
        return _contents(world, value[0])
    return _all_elements(world, value, is_async)


@remembered
def _all_elements(world: World, value: Value, is_async: bool) -> Value:
    return union([_elements(world, atom, is_async) for atom in value])


@remembered
def _contents(world: World, atom: Builtin) -> Value:
    if atom == NONE[0]:
        return ()
    return union([world.frameworks.contents(world, atom) or library.elements(world, atom)])


def _elements(world: World, atom: Atom, is_async: bool) -> Value:
    if type(atom) is Outside:
        atom = library.outside_value(world, atom)[0]
    if type(atom) is Builtin:
        return _contents(world, atom)
    if isinstance(atom, Instance | Outside) and (found := world.frameworks.contents(world, atom)):
        return found
    step: Step = "async_element" if is_async else "element"
    if type(atom) is Mark or type(atom) is Outside:
        return _out_of(world, step, atom)
    if type(atom) is Text or type(atom) is Url:
        return STR
    if type(atom) is Class and hierarchy.inherits(world, atom.id, "enum.Enum"):
        return (Instance(atom.id),)
    if type(atom) is not Instance and type(atom) is not Class:
        return UNKNOWN
    first, then = ("__aiter__", "__anext__") if is_async else ("__iter__", "__next__")
    parts = []
    for iterator in calls.method_result(world, atom, first) or (atom,):
        if type(iterator) is Instance:
            item = calls.method_result(world, iterator, then)
            item = item or calls.method_result(world, iterator, "__getitem__", INT)
            parts.append(derived(world, "await", item) if is_async else item)
        elif type(iterator) is Builtin:
            parts.append(_elements(world, iterator, is_async))
    return union(parts) or _out_of(world, step, atom)


@remembered
def mapping_values(world: World, value: Value) -> Value:
    found = []
    for atom in value:
        base = library.as_builtin(world, atom) if type(atom) is Instance else atom
        if type(base) is Builtin and library.is_mapping(base.name):
            found.append(type_argument(world, base, 1))
        elif type(base) is Builtin:  # Pairs, as `dict()` takes them.
            found.append(unpacked(world, elements(world, (base,)), 1))
        else:
            found.append((atom,) if type(atom) is Mark else UNKNOWN)
    return union(found)


@remembered
def unpacked(world: World, value: Value, index: int) -> Value:
    found = []
    for atom in value:
        if type(atom) is Builtin and atom.name in (TUPLE, LIST) and atom.keys:
            found.append(entry(world, atom, (Text(index),)))
        elif type(atom) is Instance and hierarchy.inherits(world, atom.id, "typing.NamedTuple"):
            fields = world.header(atom.id).fields
            if -len(fields) <= index < len(fields):
                found.append(attributes.attribute(world, (atom,), fields[index]))
        else:
            found.append(_elements(world, atom, False))
    return union(found)


def derived(world: World, step: Step, value: Value) -> Value:
    if step == "caught":
        return narrowing.tested_instances(world, value) or UNKNOWN
    if step in ("element", "star", "async_element"):
        return elements(world, value, is_async=step == "async_element")
    if step == "await":
        return union([_awaited(world, atom) for atom in value])
    found = []
    for atom in value:
        if type(atom) is Instance:
            found.append(
                calls.method_result(world, atom, _SPECIAL_METHODS[step])
                or _out_of(world, step, atom)
            )
        elif type(atom) is Builtin:
            method = Method(atom, atom.name, _SPECIAL_METHODS[step])
            found.append(library.method_result(world, method, Arguments()))
        else:
            found.append(_out_of(world, step, atom))
    return derived(world, "await", union(found)) if step == "async_enter" else union(found)


def _awaited(world: World, atom: Atom) -> Value:
    if type(atom) is Builtin and atom.arguments:
        return atom.arguments[-1]
    # A framework's rule gives what a call gives, whether or not that has to be awaited.
    if type(atom) is Instance and not hierarchy.has_attribute(world, atom.id, "__await__"):
        return dependencies.derived(world, "await", atom) or (atom, *BY_INFERENCE)
    if type(atom) is Outside and atom.arguments:
        return dependencies.derived(world, "await", atom) or (atom,)
    return _out_of(world, "await", atom)


def _out_of(world: World, step: Step, atom: Atom) -> Value:
    """What comes out of an object where no class of the workspace says so."""
    if isinstance(atom, Outside | Instance) and (found := dependencies.derived(world, step, atom)):
        return found
    if type(atom) is Outside:
        return (outside.handed_back(atom),)
    return (atom,) if type(atom) is Mark else UNKNOWN


def may_swallow(world: World, manager: Atom) -> bool:
    """Whether `with` may end an error that its body raises."""
    if type(manager) is Instance:
        given = calls.method_result(world, manager, "__exit__")
    elif type(manager) is Builtin:
        given = library.method_result(world, Method(manager, manager.name, "__exit__"), Arguments())
    else:
        return type(manager) is not Mark
    return given != NONE
