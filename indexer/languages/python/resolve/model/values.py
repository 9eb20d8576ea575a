"""What an expression may hold. A value is a union of atoms, in a repeatable order."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import Literal, final

from msgspec import Struct
from msgspec.structs import replace

from indexer.incremental.memo import pure

from .ids import NO_ID, Id
from .limits import MAX_CONTAINER_DEPTH, MAX_CONTAINER_SIZE

ItemKey = str | int  # Of a container.


class _Atom(Struct, frozen=True, array_like=True, gc=False, cache_hash=True, tag_field="tag"):
    pass


@final
class Unknown(_Atom, frozen=True, tag=0):
    is_missing: bool = False  # The name was looked for in a known place, and is not there.


@final
class Mark(_Atom, frozen=True, tag=1):
    """No object, but a note on how the value's other atoms were learnt."""

    source: Literal["argument", "fixture", "collection", "inference", "framework"]
    collection: str = ""
    access: str = ""


@final
class Module(_Atom, frozen=True, tag=2):
    source: str  # Empty for a namespace package.
    folders: tuple[str, ...] = ()


@final
class Class(_Atom, frozen=True, tag=3):
    id: Id
    is_open: bool = False  # It may be any subclass.
    arguments: tuple[Value, ...] = ()


@final
class Instance(_Atom, frozen=True, tag=4):
    id: Id
    is_open: bool = False
    arguments: tuple[Value, ...] = ()


@final
class Function(_Atom, frozen=True, tag=5):
    id: Id
    receiver: Class | Instance | None = None
    wrapper: Value = ()  # The objects that its decorators make of it.
    via: Id = NO_ID  # The declared method through which it is reached.


@final
class Declared(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """What an installed module says an outside thing is."""

    id: str  # Of an object's class, or of a method.
    is_foreign: bool = False  # The object surely has no method of the workspace.
    receiver: Value = ()  # What the method is bound to.


@final
class Outside(_Atom, frozen=True, tag=6):
    """Something from the standard library or a third party, known by its name."""

    name: str
    is_handed_back: bool = False  # It came out of that thing, and may be any object.
    identity: str = ""  # Lets a framework tell its objects apart, as two signals. No row shows it.
    arguments: tuple[Value, ...] = ()  # Its type arguments: the `Boat` of a `Query[Boat]`.
    declared: Declared | None = None


@final
class Builtin(_Atom, frozen=True, tag=7):
    """An instance of a standard-library class. `keys` and `items` are the entries written out."""

    name: str
    arguments: tuple[Value, ...] = ()
    keys: tuple[ItemKey, ...] = ()
    items: tuple[Value, ...] = ()
    origin: Id = NO_ID  # Where it is stored, so that what other code adds to it can be found.
    depth: int = 0  # Of containers within containers. Zero if nothing is known of its contents.
    size: int = 0  # How many containers with contents it holds, at any depth.
    holds_code: bool = False  # It holds something that the workspace defines.


@final
class Method(_Atom, frozen=True, tag=8):
    """A standard-library method with its receiver."""

    receiver: Builtin | Instance | Class
    owner: str
    name: str


@final
class Text(_Atom, frozen=True, tag=9):
    value: ItemKey


@final
class Template(_Atom, frozen=True, tag=10):
    prefix: str
    suffix: str


@final
class Partial(_Atom, frozen=True, tag=11):
    callee: Value
    count: int  # Of positional arguments already given.
    is_method: bool = False  # Made by `partialmethod`.


@final
class Property(_Atom, frozen=True, tag=12):
    getter: Value
    setter: Value = ()
    deleter: Value = ()
    descriptor: Value = ()  # The workspace object that calls the getter, if there is one.
    arguments: tuple[Value, ...] = ()  # What the getter is called with.


@final
class Super(_Atom, frozen=True, tag=13):
    after: Id
    receiver: Class | Instance


@final
class TypeForm(_Atom, frozen=True, tag=14):
    """A type such as `list[Job]`, as an object. It stands for its instances."""

    instances: Value
    metadata: Value = ()  # The third parties' objects that `Annotated` adds to it.


@final
class TypeVariable(_Atom, frozen=True, tag=15):
    name: str
    bound: Value = ()
    is_class: bool = False  # `type[T]`.


@final
class Url(_Atom, frozen=True, tag=18):
    """A string that may be a URL, with a HOLE for each part that is not known."""

    text: str
    is_route_name: bool = False  # It is the URL of the route so named. A final `?` is any query.


Atom = (
    Unknown
    | Mark
    | Module
    | Class
    | Instance
    | Function
    | Outside
    | Builtin
    | Method
    | Text
    | Template
    | Partial
    | Property
    | Super
    | TypeForm
    | TypeVariable
    | Url
)
Value = tuple[Atom, ...]

WORKSPACE_ATOMS = frozenset((Instance, Class, Function, Module, Partial))

UNKNOWN: Value = (Unknown(),)
MISSING: Value = (Unknown(is_missing=True),)
NONE: Value = (Builtin("types.NoneType"),)
STR: Value = (Builtin("builtins.str"),)
INT: Value = (Builtin("builtins.int"),)
BY_ARGUMENT: Value = (Mark("argument"),)
BY_INFERENCE: Value = (Mark("inference"),)
BY_FRAMEWORK: Value = (Mark("framework"),)

HOLE = "…"
TUPLE = "builtins.tuple"
LIST = "builtins.list"
DICT = "builtins.dict"
CALLABLE = "typing.Callable"


def union(values: Iterable[Value]) -> Value:
    found: Value = ()
    rest = iter(values)
    for value in rest:
        if not found:
            found = value
        elif value:
            return tuple(dict.fromkeys(chain(found, value, *rest)))
    return found if len(found) < 2 else tuple(dict.fromkeys(found))


def is_object(atom: Atom) -> bool:
    """Whether an atom has attributes worth looking for."""
    if type(atom) is Builtin:
        return atom != NONE[0]
    return type(atom) is not Unknown and type(atom) is not Mark


def known(value: Value) -> Value:
    if len(value) == 1:
        return value if is_object(value[0]) else ()
    return tuple(filter(is_object, value))


def marks(value: Value) -> Value:
    return tuple([atom for atom in value if type(atom) is Mark][:1])


@pure
def container(
    name: str,
    arguments: tuple[Value, ...],
    keys: tuple[ItemKey, ...] = (),
    items: tuple[Value, ...] = (),
    origin: Id = NO_ID,
) -> Builtin:
    """Make a Builtin whose nesting is bounded, so that cycles cannot grow it for ever."""
    depth, size, holds_code = 0, 0, False
    for value in arguments + items:
        for atom in value:
            if type(atom) is Builtin:
                if atom.depth:
                    depth = max(depth, atom.depth)
                    size += atom.size + 1
                    holds_code = holds_code or atom.holds_code
            elif type(atom) in WORKSPACE_ATOMS or (type(atom) is Outside and atom.arguments):
                holds_code = True
    if depth >= MAX_CONTAINER_DEPTH or size > MAX_CONTAINER_SIZE:
        thinned = [tuple(map(_thinned, values)) for values in (arguments, items)]
        if thinned != [arguments, items]:
            return container(name, thinned[0], keys, thinned[1], origin)
    return Builtin(name, arguments, keys, items, origin, depth + 1, size, holds_code)


def _thinned(value: Value) -> Value:
    """Empty the containers that are too deep or too large, and those of plain data."""
    found = (
        Builtin(a.name)
        if type(a) is Builtin
        and (a.depth >= MAX_CONTAINER_DEPTH or a.size > MAX_CONTAINER_SIZE or not a.holds_code)
        else a
        for a in value
    )
    return tuple(dict.fromkeys(found))


def by_position(name: str, items: tuple[Value, ...]) -> Builtin:
    """A tuple or list that holds exactly these entries, each under its position."""
    return container(name, ((),), tuple(range(len(items))), items)


def stored_as(atom: Builtin, origin: Id) -> Builtin:
    return replace(atom, origin=origin, depth=atom.depth or 1)
