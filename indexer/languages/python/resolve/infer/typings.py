"""From types to the values that they describe."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import Ref

from ..model.arguments import Evaluator
from ..model.values import (
    CALLABLE,
    NONE,
    STR,
    TUPLE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Instance,
    Mark,
    Outside,
    TypeForm,
    TypeVariable,
    Unknown,
    Value,
    by_position,
    container,
    known,
    union,
)
from ..model.world import World
from . import hierarchy, outside, records

SELF = "Self"

_VAGUE = ("typing.Any", "builtins.object", "builtins.type", "typing.Hashable")
_TRANSPARENT = {
    f"typing.{name}" for name in ("Annotated", "ClassVar", "Final", "Required", "NotRequired")
} | {"dataclasses.InitVar"}
_NEVER = ("typing.NoReturn", "typing.Never")

Solution = Callable[[TypeVariable], Value]


def declared(frame: Evaluator, annotation: Ref) -> Value:
    return instances(frame.value(annotation))


def instances(types: Value, *, keep_special: bool = False) -> Value:
    """What a variable of one of these types holds."""
    return union([_instances(atom, keep_special) for atom in types])


def _instances(atom: Atom, keep_special: bool) -> Value:
    if type(atom) is Class:
        return (Instance(atom.id, True, atom.arguments),)
    if type(atom) is TypeForm:
        return atom.instances
    if type(atom) is TypeVariable or type(atom) is Mark or atom == NONE[0]:
        return (atom,)
    if type(atom) is Builtin and atom.name == records.RECORD_CLASS:
        return records.record(atom)
    if type(atom) is not Outside:
        return UNKNOWN
    entry = stdlib.lookup(atom.name)
    if entry is None:
        return (Outside(f"{atom.name}()", atom.is_handed_back, "", atom.arguments),)
    if entry.name == "typing.Self":
        return (TypeVariable(SELF),)
    if entry.name in _NEVER:
        return ()
    if entry.name in ("typing.AnyStr", "typing.LiteralString"):
        return STR
    if keep_special or (entry.kind == "class" and entry.name not in _VAGUE):
        return (Builtin(entry.name),)
    return UNKNOWN


def classes_of(value: Value) -> Value:
    """The classes of these instances."""
    return union([_class_of(atom) for atom in value])


def _class_of(atom: Atom) -> Value:
    if type(atom) is Instance:
        return (Class(atom.id, atom.is_open, atom.arguments),)
    if type(atom) is TypeVariable:
        return (TypeVariable(atom.name, atom.bound, True),)
    if type(atom) is Builtin or type(atom) is Outside:
        return (Outside(atom.name.removesuffix("()")),)
    return (atom,) if type(atom) is Mark else UNKNOWN


def subscripted(frame: Evaluator, generic: Class | Outside, index: Ref) -> Value:
    """`generic[index]`, as a type."""
    node = frame.nodes[index]
    refs = node.items if type(node) is nodes.Display and node.type == "tuple" else (index,)
    entry = stdlib.lookup(generic.name) if type(generic) is Outside else None
    name = entry.name if entry else ""
    if name in _TRANSPARENT:
        added = union([_metadata(frame.value(ref)) for ref in refs])
        return (TypeForm(declared(frame, refs[0]) if refs else UNKNOWN, added),)
    if name == "typing.Literal":
        return (TypeForm(union([frame.value(ref) for ref in refs])),)
    is_variadic = bool(refs) and frame.nodes[refs[-1]] == nodes.Constant("...")
    given = tuple(declared(frame, ref) for ref in refs)
    if type(generic) is Class:
        return (Class(generic.id, generic.is_open, given),)
    if entry is None:
        # `Mapped[User]` may stand for its argument, and `bag["x"]` is no type at all.
        made = outside.handed_back(generic)
        return (
            replace(made, arguments=tuple(map(shallow, given))) if any(map(known, given)) else made,
        )
    found: Value
    if name in ("typing.Optional", "typing.Union"):
        found = union(given)
    elif name == "builtins.type":
        found = classes_of(union(given))
    elif name == CALLABLE:
        found = (container(name, given[-1:]),)
    elif name == TUPLE and not is_variadic:
        found = (by_position(name, given),)
    elif entry.kind == "class" or name in ("typing.Generic", "typing.Protocol"):
        found = (container(name, given[:1] if is_variadic else given),)
    else:
        found = UNKNOWN
    return (TypeForm(found),)


def _metadata(value: Value) -> Value:
    inner = [atom.metadata for atom in value if type(atom) is TypeForm]
    return union([tuple([a for a in value if type(a) is Outside and a.identity]), *inner])


def specialised(frame: Evaluator, alias: TypeForm, index: Ref) -> Value:
    """A generic alias with arguments, which fill its type variables in the order of first use."""
    node = frame.nodes[index]
    refs = node.items if type(node) is nodes.Display and node.type == "tuple" else (index,)
    names = dict.fromkeys(variable.name for variable in variables(alias.instances))
    given = {name: declared(frame, ref) for name, ref in zip(names, refs, strict=False)}
    return (TypeForm(substitute(alias.instances, solver(given))),)


def has_hole(world: World, value: Value) -> bool:
    """Whether a declared type leaves open something that inference may know."""
    for atom in value:
        if type(atom) is Unknown or type(atom) is TypeVariable:
            return True
        if type(atom) is Builtin:
            if atom.name == CALLABLE or (not atom.arguments and _is_generic(atom.name)):
                return True
            if any(has_hole(world, inner) for inner in atom.arguments + atom.items):
                return True
        elif (
            type(atom) is Instance and "__call__" in hierarchy.protocol_members(world, atom.id)
        ) or (type(atom) is Outside and atom.name in world.frameworks.vague_types):
            return True
    return False


def _is_generic(class_name: str) -> bool:
    entry = stdlib.lookup(class_name)
    return entry is not None and (entry.arity > 0 or stdlib.is_abstract(class_name))


def fill(declared: Value, found: Value) -> Value:
    """A declared type with holes, completed by what inference found."""
    if not known(found):
        return declared
    has_container = any(type(atom) is Builtin and atom.depth for atom in found)
    kept = tuple(
        atom
        for atom in declared
        if type(atom) is not Unknown
        and not (has_container and type(atom) is Builtin and _is_blank(atom))
    )
    return union((found, kept))


def _is_blank(atom: Builtin) -> bool:
    """Whether a declared container says nothing of the workspace's objects."""
    inner = union(atom.arguments + atom.items)
    return all(type(a) is Unknown or (type(a) is Builtin and _is_blank(a)) for a in inner)


def variables(value: Value) -> Iterator[TypeVariable]:
    for atom in value:
        if type(atom) is TypeVariable:
            yield atom
        elif isinstance(atom, (Builtin, Instance, Class, Outside)):
            for inner in atom.arguments + (atom.items if type(atom) is Builtin else ()):
                yield from variables(inner)


def has_variables(value: Value) -> bool:
    return next(variables(value), None) is not None


def substitute(value: Value, solve: Solution) -> Value:
    """Replace each type variable by its solution, else by its bound."""
    found: list[Value] = []
    for atom in value:
        if type(atom) is TypeVariable:
            solved = solve(atom)
            if not known(solved):
                solved = tuple(a for a in atom.bound if not has_variables((a,))) or UNKNOWN
            found.append(classes_of(solved) if atom.is_class else solved)
        elif type(atom) is Builtin and atom.depth:
            arguments = tuple(substitute(inner, solve) for inner in atom.arguments)
            items = tuple(substitute(inner, solve) for inner in atom.items)
            found.append((container(atom.name, arguments, atom.keys, items),))
        elif isinstance(atom, (Instance, Class, Outside)) and atom.arguments:
            arguments = tuple(shallow(substitute(inner, solve)) for inner in atom.arguments)
            found.append((replace(atom, arguments=arguments),))
        else:
            found.append((atom,))
    return union(found)


def shallow(value: Value, levels: int = 2) -> Value:
    """Cut type arguments off below a few levels, so that `Box[Box[...]]` cannot grow for ever."""
    found: list[Atom] = []
    for atom in value:
        if isinstance(atom, (Instance, Class, Outside)) and atom.arguments:
            inner = tuple(shallow(one, levels - 1) for one in atom.arguments) if levels else ()
            atom = replace(atom, arguments=inner)
        elif type(atom) is Builtin and atom.depth > levels:
            atom = Builtin(atom.name)
        if type(atom) is not Mark:
            found.append(atom)
    return union([tuple(found)])


def solver(given: dict[str, Value]) -> Solution:
    return lambda variable: given.get(variable.name, ())
