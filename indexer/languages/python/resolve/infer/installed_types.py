"""Turn the types that installed modules write into values, and solve their type variables.

An object of an installed class is an `Outside` with a `Declared`. Its name here is a stand-in,
which `dependencies` replaces. The value of a variadic variable, as `*Ts`, is one tuple.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import IntEnum

from msgspec.structs import replace

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import declarations, terms
from indexer.languages.python.facts.terms import Term

from ..model.arguments import Arguments
from ..model.ids import is_workspace
from ..model.limits import MAX_ALIASES, MAX_NESTED_ALIASES
from ..model.values import (
    CALLABLE,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Declared,
    Function,
    Instance,
    Mark,
    Outside,
    Text,
    TypeVariable,
    Value,
    by_position,
    container,
    known,
    union,
)
from ..model.world import World
from . import calls, containers, generics, hierarchy, installed, typings, widening

Solved = Mapping[str, Value]

TYPE = "builtins.type"

_TRANSPARENT = {f"typing.{name}" for name in ("Annotated", "ClassVar", "Final", "Required")}
_VAGUE = ("typing.Any", "builtins.object", "typing.Hashable")
_VARIABLES = {"typing.TypeVar": "", "typing.ParamSpec": "", "typing.TypeVarTuple": "*"}
_NUMBERS = {"builtins.float", "builtins.complex"}  # An `int` will do for either.


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def object_of(class_id: str, arguments: tuple[Value, ...] = ()) -> Outside:
    name = f"{class_id.replace(':', '.')}()"
    return Outside(name, arguments=arguments, declared=Declared(class_id))


def class_of(world: World, atom: Outside) -> str:
    """The class of an outside object: the one declared for it, or that its name tells."""
    if atom.declared:
        return "" if atom.declared.receiver else atom.declared.id
    # What comes out of an object has that one's name. Only a type, as `Box[int]`, has arguments.
    if not atom.name.endswith("()") or (atom.is_handed_back and not atom.arguments):
        return ""
    return installed.class_named(world, atom.name[:-2])


@remembered
def evaluated(world: World, scope: str, written: str, variables: tuple[str, ...]) -> Value:
    """What a variable of a type holds. `variables` are the type parameters listed around it."""
    if not written:
        return UNKNOWN
    return _value(world, scope, terms.parse(written), variables, MAX_NESTED_ALIASES)


@remembered
def _value(world: World, scope: str, term: Term, variables: tuple[str, ...], levels: int) -> Value:
    name = term.name
    if name in variables or f"*{name}" in variables:
        return (TypeVariable(name if name in variables else f"*{name}"),)
    if name == terms.NONE:
        return NONE
    if name == terms.LITERAL:
        return union([_literal(one.name) for one in term.arguments])
    is_operator = name in (terms.UNION, terms.STAR)
    found = name if is_operator else installed.written(world, scope, name, MAX_ALIASES)
    found = installed.followed(world, found)
    if not found or found in _VAGUE:
        return UNKNOWN
    inner = term.arguments[:1] if found in _TRANSPARENT else term.arguments
    inner = inner[-1:] if found == CALLABLE else inner
    given = tuple([_value(world, scope, one, variables, levels) for one in inner])
    member = installed.entry(world, found)
    if type(member) is declarations.Class:
        return (object_of(found, given),)
    if type(member) is declarations.Variable:
        return _variable(world, found, member, given, levels)
    if found in _TRANSPARENT or found in (terms.UNION, "typing.Union", "typing.Optional"):
        return union([*given, NONE if found == "typing.Optional" else ()]) or UNKNOWN
    if found in (terms.STAR, "typing.Unpack"):
        return given[0] if given and _variadic(given[0]) else UNKNOWN
    if found in (TYPE, "typing.TypeForm") and given:
        return union([_class_type(atom) for atom in given[0]])
    if found == TUPLE and given:
        is_open = inner[-1].name == terms.ELLIPSIS
        return (container(TUPLE, given[:1]) if is_open else by_position(TUPLE, given),)
    return _standard(found, given)


def _standard(name: str, given: tuple[Value, ...]) -> Value:
    if name == "typing.Self":
        return (TypeVariable(typings.SELF),)
    if name in ("typing.NoReturn", "typing.Never"):
        return ()
    if name == "typing.LiteralString":
        return STR
    entry = None if installed.is_installed(name) else stdlib.lookup(name)
    if name in ("typing.Generic", "typing.Protocol") or (entry and entry.kind == "class"):
        return (container(name, given) if given else Builtin(name),)
    return UNKNOWN


def _literal(written: str) -> Value:
    if written[:1] == "'" or written.isdecimal():
        return (Text(written[1:-1] if written[0] == "'" else int(written)),)
    return (
        NONE
        if written == "None"
        else (Builtin("builtins.bool"),)
        if written in ("True", "False")
        else UNKNOWN
    )


def _class_type(atom: Atom) -> Value:
    if type(atom) is TypeVariable:
        return (TypeVariable(atom.name, is_class=True),)
    return (container(TYPE, ((atom,),)),)


def _variable(
    world: World, found: str, member: declarations.Variable, given: tuple[Value, ...], levels: int
) -> Value:
    scope = installed.scope_of(found)
    if member.callee:
        maker = installed.written(world, scope, member.callee, MAX_ALIASES)
        name = found.replace(":", ".").rpartition(".")[2]
        return (TypeVariable(_VARIABLES[maker] + name),) if maker in _VARIABLES else UNKNOWN
    if not member.alias or not levels:
        return UNKNOWN
    value = _value(world, scope, terms.parse(member.alias), member.type_parameters, levels - 1)
    return substitute(value, bound(member.type_parameters or _names_in(value), given))


def _names_in(value: Value) -> tuple[str, ...]:
    names = (variable.name for variable in typings.variables(value))
    return tuple(dict.fromkeys(name for name in names if name != typings.SELF))


def _variadic(value: Value) -> str:
    atom = value[0] if len(value) == 1 else None
    return atom.name if type(atom) is TypeVariable and atom.name[0] == "*" else ""


def bound(names: tuple[str, ...], given: tuple[Value, ...]) -> dict[str, Value]:
    """Type parameters with their arguments."""
    at = next((at for at, name in enumerate(names) if name[0] == "*"), None)
    if at is None or len(given) < len(names):
        return dict(zip(names[:at], given, strict=False))
    end = len(given) - (len(names) - at - 1)
    packed = (*given[:at], (by_position(TUPLE, given[at:end]),), *given[end:])
    return dict(zip(names, packed, strict=True))


def substitute(value: Value, solved: Solved) -> Value:
    """A variable without a solution is unknown: its bound would say too little."""
    found: list[Value] = []
    for atom in value:
        if type(atom) is TypeVariable:
            given = solved.get(atom.name) or UNKNOWN
            found.append(union(map(_classes, given)) if atom.is_class else given)
        elif type(atom) is Builtin and atom.items:
            found.append((by_position(atom.name, _each(atom.items, solved)),))
        elif type(atom) is Builtin and atom.arguments:
            found.append((container(atom.name, _each(atom.arguments, solved)),))
        elif type(atom) is Outside and atom.arguments:
            arguments = tuple(map(typings.shallow, _each(atom.arguments, solved)))
            found.append((replace(atom, arguments=arguments),))
        else:
            found.append((atom,))
    return union(found)


def _classes(atom: Atom) -> Value:
    return typings.classes_of((atom,)) if type(atom) is Instance else _class_type(atom)


def _each(values: tuple[Value, ...], solved: Solved) -> tuple[Value, ...]:
    found: list[Value] = []
    for value in values:
        packed = solved.get(_variadic(value), ())
        if len(packed) == 1 and type(packed[0]) is Builtin and packed[0].items:
            found += packed[0].items
        else:
            found.append(substitute(value, solved))
    return tuple(found)


@remembered
def _generic_bases(world: World, class_id: str) -> tuple[Value, ...]:
    member = installed.entry(world, class_id)
    assert type(member) is declarations.Class
    scope = installed.scope_of(class_id)
    return tuple([evaluated(world, scope, text, member.type_parameters) for text in member.bases])


@remembered
def parameters_of(world: World, class_id: str) -> tuple[str, ...]:
    member = installed.entry(world, class_id)
    if type(member) is not declarations.Class or member.type_parameters:
        return member.type_parameters if type(member) is declarations.Class else ()
    pairs = list(
        zip(installed.bases(world, class_id), _generic_bases(world, class_id), strict=True)
    )
    explicit = union(
        value for base, value in pairs if base in ("typing.Generic", "typing.Protocol")
    )
    return _names_in(explicit) or _names_in(union(value for _, value in pairs))


@remembered
def arguments_as(
    world: World, class_id: str, arguments: tuple[Value, ...], ancestor: str
) -> tuple[Value, ...]:
    """An object's type arguments, seen as one of its ancestors."""
    for _ in installed.mro_of(world, class_id):
        if class_id == ancestor or not installed.is_installed(class_id):
            break
        pairs = zip(installed.bases(world, class_id), _generic_bases(world, class_id), strict=True)
        solved = bound(parameters_of(world, class_id), arguments)
        leading = [pair for pair in pairs if ancestor in installed.mro_of(world, pair[0])]
        # Of two ways up, one may leave the arguments out.
        class_id, base = max(leading, key=lambda p: typings.has_variables(p[1]), default=("", ()))
        arguments = next((getattr(atom, "arguments", ()) for atom in substitute(base, solved)), ())
    return arguments if class_id == ancestor else ()


@remembered
def seen_as(world: World, atom: Atom, ancestor: str) -> tuple[Value, ...] | None:
    """The same for any object. None if its class is not known to have that ancestor."""
    for class_id, arguments in installed_classes(world, atom):
        if ancestor in installed.mro_of(world, class_id):
            return arguments_as(world, class_id, arguments, ancestor)
    return None


def installed_classes(world: World, atom: Atom) -> Iterator[tuple[str, tuple[Value, ...]]]:
    """An outside object's class, or a workspace class's third-party bases, with their arguments."""
    if type(atom) is Outside:
        yield class_of(world, atom) or installed.UNREAD, atom.arguments
    elif type(atom) is Instance or type(atom) is Class:
        for base in hierarchy.mro_of(world, atom.id):
            if not is_workspace(base) and not stdlib.lookup(base):
                found = installed.class_named(world, base)
                instance = Instance(atom.id, False, atom.arguments)
                given = generics.arguments_as(world, instance, base) if found else ()
                yield found or installed.UNREAD, given


def solve(world: World, pattern: Value, actual: Value, solved: dict[str, Value]) -> None:
    """Add what the variables in a declared type are, given a value of that type."""
    # In `T | list[T]`, the bare variable takes only what the others have no use for.
    for atom in sorted(pattern, key=lambda one: type(one) is TypeVariable and not one.is_class):
        if not typings.has_variables((atom,)):
            continue
        if type(atom) is TypeVariable:
            found = _instances(world, actual) if atom.is_class else widening.generalise(actual)
            if known(found) and (atom.is_class or len(pattern) == 1 or atom.name not in solved):
                solved[atom.name] = union((solved.get(atom.name, ()), typings.shallow(found)))
        elif type(atom) is Builtin:
            for inner, value in _parts(world, atom, actual):
                solve(world, inner, value, solved)
        elif type(atom) is Outside and atom.declared:
            for one in actual:
                given = () if type(one) is Class else seen_as(world, one, atom.declared.id) or ()
                names = tuple(
                    [_variadic(inner) or str(at) for at, inner in enumerate(atom.arguments)]
                )
                for inner, value in zip(atom.arguments, bound(names, given).values(), strict=False):
                    solve(world, inner, value, solved)


def _instances(world: World, classes: Value) -> Value:
    found = []
    for atom in classes:
        if type(atom) is not Outside or stdlib.lookup(atom.name):
            found.append(typings.instances((atom,)))
        else:
            class_id = "" if atom.declared else installed.class_named(world, atom.name)
            found.append((object_of(class_id, atom.arguments),) if class_id else UNKNOWN)
    return union(found)


def _parts(world: World, pattern: Builtin, actual: Value) -> Iterator[tuple[Value, Value]]:
    if pattern.name == CALLABLE:
        callees = tuple([atom for atom in actual if type(atom) in (Function, Class)])
        yield pattern.arguments[0], calls.result(world, callees, Arguments())
        return
    actual = tuple([atom for atom in actual if type(atom) is Builtin and atom.depth])
    if pattern.items:
        for position, item in enumerate(pattern.items):
            if not _variadic(item):
                yield item, containers.unpacked(world, actual, position)
    elif pattern.name in ("typing.Awaitable", "typing.Coroutine"):
        yield pattern.arguments[-1], containers.derived(world, "await", actual)
    elif pattern.name != TYPE:
        yield pattern.arguments[0], containers.elements(world, actual)
        if len(pattern.arguments) == 2:
            yield pattern.arguments[1], containers.mapping_values(world, actual)


def fit(world: World, pattern: Value, actual: Value) -> Fit:
    """Whether a parameter of a type accepts an argument."""
    fits = {
        max((_fit(world, wanted, atom) for wanted in pattern), default=Fit.MAYBE)
        for atom in actual
        if type(atom) is not Mark
    }
    return fits.pop() if len(fits) == 1 else Fit.MAYBE


def _fit(world: World, wanted: Atom, atom: Atom) -> Fit:
    wants_class = getattr(wanted, "is_class", False) or getattr(wanted, "name", "") == TYPE
    if type(wanted) is TypeVariable and not wants_class:
        return Fit.MAYBE  # Its bound is not read.
    if type(wanted) is Text:
        is_constant = type(atom) is Text or atom == NONE[0]
        return Fit.YES if atom == wanted else Fit.NO if is_constant else Fit.MAYBE
    atom = widening.generalise((atom,))[0]
    if type(atom) not in (Builtin, Instance, Class, Outside):
        return Fit.MAYBE
    if wants_class:
        if type(atom) is Class:
            return Fit.YES if type(wanted) is TypeVariable else Fit.MAYBE
        is_object = type(atom) is not Outside or class_of(world, atom)
        return Fit.NO if is_object and getattr(atom, "name", "") != TYPE else Fit.MAYBE
    if type(wanted) is Outside and wanted.declared:
        return _fit_installed(world, wanted, wanted.declared.id, atom)
    if type(wanted) is not Builtin or (type(atom) is Outside and not class_of(world, atom)):
        return Fit.MAYBE
    if wanted == NONE[0] or atom == NONE[0]:
        return Fit.YES if wanted == atom else Fit.NO
    if type(atom) is Builtin and wanted.name in stdlib.ancestors(atom.name):
        # `Literal[True]` and `Literal[False]` are not told apart.
        return Fit.MAYBE if wanted.depth or wanted.name == "builtins.bool" else Fit.YES
    if stdlib.is_abstract(wanted.name) or wanted.name in (*_NUMBERS, CALLABLE):
        return Fit.MAYBE
    return Fit.NO if type(atom) is Builtin or type(atom) is Class else Fit.MAYBE


def _fit_installed(world: World, wanted: Outside, class_id: str, atom: Atom) -> Fit:
    if type(atom) is not Class and (given := seen_as(world, atom, class_id)) is not None:
        is_alike = len(given) == len(wanted.arguments) or not wanted.arguments
        is_free = all(type(a) is TypeVariable for inner in wanted.arguments for a in inner)
        return Fit.YES if is_alike and is_free else Fit.MAYBE
    mro = installed.mro_of(world, class_id)
    if installed.is_protocol(world, class_id) or "typing.TypedDict" in mro:
        return Fit.MAYBE
    ancestors = (installed.mro_of(world, one) for one, _ in installed_classes(world, atom))
    is_unread = type(atom) is not Class and any(installed.UNREAD in mro for mro in ancestors)
    return Fit.MAYBE if is_unread else Fit.NO
