"""A function's types, its definitions, and the functions that override it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from indexer.incremental.memo import remembered
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.written import joined
from indexer.languages.cpp.paths import is_header

from ..model import channels, library
from ..model.channels import Class, Function, member_name, qualified_name
from ..model.types import UNKNOWN, VOID, Entity, Type, core, plain
from ..model.world import World, declared
from . import classes
from .lookup import Lookup, context_of

_MANY = 64  # Among more functions of one name, only an equal signature is looked for.


class Signature(NamedTuple):
    result: Type
    parameters: tuple[Type, ...]


def function_of(entity: Entity) -> Function:
    return cast(Function, entity.declaration)


def is_function(entity: Entity) -> bool:
    return isinstance(entity.declaration.spec, specs.Function)


def has_chunk(function: Function) -> bool:
    return "defined" in function.spec.traits or "pure" in function.spec.traits


def placed(world: World, function: Function, written_in: str) -> Function:
    """A definition of `A::f`, in the scope that a lookup of `A` finds."""
    if not function.spec.qualifier:
        return function
    lookup = Lookup(world, function.path, written_in, function.spec.template)
    holder = lookup.named_type(function.spec.qualifier)
    if holder.sort == "class":
        scope = qualified_name(classes.instance(world, holder)[0])
    else:
        scope = (
            holder.name
            if holder.sort == "namespace" and declared(world, *holder.name.rpartition("::")[::2])
            else function.scope
        )
    label = qualified_name(function)
    return function if scope == function.scope else replace(function, scope=scope, label=label)


@remembered
def signature(world: World, function: Function) -> Signature:
    """In terms of its own and its class's template parameters."""
    context, spec = context_of(world, function), function.spec
    result = context.type_of(spec.result) if spec.result else VOID
    return Signature(result, tuple([context.type_of(one) for one in spec.parameters]))


def _outline(spec: specs.Function) -> tuple[object, ...]:
    traits = spec.traits
    is_conversion = "conversion" in traits
    return len(spec.parameters), "const" in traits, "rvalue" in traits, is_conversion and spec.name


def _shape(type_: Type) -> tuple[object, ...]:
    """Equal for two spellings of a type, even where templates name their parameters otherwise."""
    name = "" if type_.is_open else type_.name
    return name, type_.pointers, type_.is_const, type_.category, *map(_shape, type_.arguments)


@remembered
def shapes(world: World, function: Function) -> tuple[object, ...]:
    """Equal for the declarations of one function, and different for its overloads."""
    parameters = signature(world, function).parameters
    own = [_shape(one if one.category else plain(one)) for one in parameters]
    return _outline(function.spec), *own


def are_same(world: World, one: Function, other: Function) -> bool:
    """Whether two declarations of a name in one scope surely declare one function."""
    if _outline(one.spec) != _outline(other.spec):
        return False
    # A member that is defined outside its class also has that class's template parameters.
    is_comparable = one.scope == other.scope and not (one.spec.qualifier or other.spec.qualifier)
    if is_comparable and bool(one.spec.template) != bool(other.spec.template):
        return False
    return one.spec.parameters == other.spec.parameters or shapes(world, one) == shapes(
        world, other
    )


def counterparts(
    world: World, function: Function, pool: Sequence[Function], overloads: Sequence[Function]
) -> list[Function]:
    """Those in `pool` that define or override it. `overloads` are the functions beside it.

    One that fits none of them exactly may spell a type in a way that is not understood.
    """
    fitting = [one for one in pool if _outline(one.spec) == _outline(function.spec)]
    rivals = [one for one in overloads if _outline(one.spec) == _outline(function.spec)]
    if len(fitting) == 1 and len(rivals) <= 1 and fitting[0].spec.qualifier:
        return fitting
    same = [one for one in fitting if are_same(world, function, one)]
    return same or [
        one
        for one in fitting
        if _could_be_same(world, function, one)
        and not any(are_same(world, rival, one) for rival in rivals)
    ]


def _could_be_same(world: World, one: Function, other: Function) -> bool:
    pairs = zip(signature(world, one).parameters, signature(world, other).parameters, strict=True)
    return all(
        a.name == b.name or a.is_open or b.is_open or any(map(library.may_be_alias, (a, b)))
        for a, b in pairs
    )


@remembered
def definitions(world: World, function: Function) -> tuple[Function, ...]:
    """Every definition that a declaration can be linked to."""
    if "defined" in function.spec.traits:
        return (function,)
    name = member_name(function.spec)
    beside = _functions_named(world, function.scope, name)
    if len(beside) > _MANY:
        beside = _by_shapes(world, function.scope, name).get(shapes(world, function), ())
    is_special = function.spec.template == ()
    pool = [
        one
        for one in beside
        if "defined" in one.spec.traits and (one.spec.template == ()) == is_special
        if _can_link(world, function, one)
    ]
    overloads = [one for one in beside if one.path == function.path and not has_chunk(one)]
    in_cpp = [one for one in pool if not one.path.endswith(".c")]
    # C has no overloads, and its empty list of parameters leaves them open.
    in_c = [
        one
        for one in pool
        if one.path.endswith(".c")
        if not function.spec.parameters or _outline(one.spec) == _outline(function.spec)
    ]
    found = counterparts(world, function, in_cpp, overloads)
    return (*found, *(one for one in in_c if not found or are_same(world, function, one)))


@remembered
def _functions_named(world: World, scope: str, name: str) -> Sequence[Function]:
    """Their declarations and their definitions."""
    found = *declared(world, scope, name), *channels.DEFINED.at("", joined(scope, name)).read(world)
    return [cast(Function, one) for one in found if isinstance(one.spec, specs.Function)]


@remembered
def _by_shapes(world: World, scope: str, name: str) -> dict[object, list[Function]]:
    found: dict[object, list[Function]] = {}
    for one in _functions_named(world, scope, name):
        found.setdefault(shapes(world, one), []).append(one)
    return found


def _can_link(world: World, declaration: Function, definition: Function) -> bool:
    here, there = declaration.path, definition.path
    if here == there:
        return True
    if definition.spec.qualifier:  # It needs to see its declaration, by whatever way.
        return is_header(here) or world.sees(there, here)
    if declaration.is_internal or definition.is_internal:
        return world.sees(here, there) or (declaration.is_internal and world.sees(there, here))
    return True


@remembered
def specialisations(world: World, template: Function) -> tuple[Function, ...]:
    """The explicit ones of a function template, or of a member of a class template."""
    found = _functions_named(world, template.scope, member_name(template.spec))
    outline = _outline(template.spec)
    return tuple(one for one in found if one.spec.template == () and _outline(one.spec) == outline)


def specialised(world: World, entity: Entity, bindings: classes.Bindings) -> Function:
    """The explicit specialisation for these arguments, or else the template itself."""
    template = function_of(entity)
    for one in specialisations(world, template):
        context, spec = context_of(world, one), one.spec
        if spec.pattern:
            wanted = [context.type_of(written) for written in spec.pattern]
            given = [bindings.get(own.name, UNKNOWN) for own in template.spec.template or ()]
        elif spec.qualifier and spec.qualifier[-1].arguments and entity.owner:
            wanted = list(context.arguments_of(spec.qualifier[-1]))
            given = list(entity.owner.arguments)
        else:
            special, generic = signature(world, one), signature(world, template)
            wanted = [special.result, *special.parameters]
            own_types = generic.result, *generic.parameters
            given = [classes.substituted(world, own, bindings) for own in own_types]
        if all(_shape(a) == _shape(b) for a, b in zip(wanted, given, strict=False)):
            return one
    return template


@remembered
def is_virtual(world: World, owner: Type, method: Function) -> bool:
    """A method that overrides a virtual one is virtual, whether or not it says so."""
    if "virtual" in method.spec.traits:
        return True
    for ancestor, distance in classes.ancestors(world, owner).items():
        if distance and ancestor.sort == "class":
            pool = _own_functions(world, classes.instance(world, ancestor)[0], method)
            if any("virtual" in one.spec.traits for one in counterparts(world, method, pool, ())):
                return True
    return False


@remembered
def descendants(world: World, path: str, name: str) -> tuple[Class, ...]:
    """An outside class has no path."""
    found: dict[Class, None] = {}
    pending = [(path, name)]
    for one in pending:
        for derived in channels.DERIVED.at(*one).read(world):
            if derived not in found:
                found[derived] = None
                pending.append((derived.path, qualified_name(derived)))
    return tuple(found)


@remembered
def outside_overriders(world: World, base: str, name: str) -> tuple[Entity, ...]:
    """The virtual methods of a name in the classes that derive from an outside one."""
    return tuple(
        Entity(one)
        for cls in descendants(world, "", base)
        for one in classes.own_members(world, cls, name)
        if isinstance(one.spec, specs.Function) and "virtual" in one.spec.traits
    )


@remembered
def overriders(world: World, cls: Class, method: Function) -> tuple[Function, ...]:
    """Those in the classes that derive from `cls`, which has or inherits the method."""
    beside = _functions_named(world, method.scope, member_name(method.spec))
    overloads = [one for one in beside if one.path == method.path and not one.spec.qualifier]
    below = descendants(world, cls.path, qualified_name(cls))
    pools = [_own_functions(world, derived, method) for derived in below]
    pools += ([one] for one in channels.MIXED_IN.at("", member_name(method.spec)).read(world))
    found = (one for pool in pools for one in counterparts(world, method, pool, overloads))
    return tuple(dict.fromkeys(one for one in found if one != method))


def _own_functions(world: World, cls: Class, like: Function) -> list[Function]:
    own = classes.own_members(world, cls, member_name(like.spec))
    return [cast(Function, one) for one in own if isinstance(one.spec, specs.Function)]


def destructors(world: World, cls: Type) -> list[Entity]:
    """Its own or, since an implicit one runs those of its bases, the nearest of theirs."""
    for ancestor in classes.ancestors(world, core(cls)):
        if ancestor.sort == "class" and (own := classes.members(world, ancestor, specs.DESTRUCTOR)):
            return list(own[:1])
    return []
