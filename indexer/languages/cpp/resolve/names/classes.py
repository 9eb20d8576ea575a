"""Classes: their bases and members, and what a template's arguments make of those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from indexer.incremental.memo import inferred, remembered
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.written import Written

from ..model import library
from ..model.channels import Class, Declaration, qualified_name
from ..model.types import UNKNOWN, Entity, Type, applied, core, guessed, qualified
from ..model.world import World, declared
from . import lookup

Bindings = dict[str, Type]  # By the name of a template's parameter.

_MAX_ANCESTORS = 64


def own_type(cls: Class, around: Type | None = None) -> Type:
    """The type that a class has inside itself. `around` is that of the class that holds it."""
    arguments = [Type("parameter", one.name, is_dependent=True) for one in cls.spec.template or ()]
    outer = around if around and (around.arguments or around.outer) else None
    return applied(Type("class", qualified_name(cls), declaration=cls), tuple(arguments), outer)


def members(world: World, cls: Type, name: str) -> tuple[Entity, ...]:
    """Its own members of a name or, if it has none, those of its nearest bases."""
    return _members(world, core(cls), name)


@inferred(on_exhaustion=())
def _members(world: World, cls: Type, name: str) -> tuple[Entity, ...]:
    definition = instance(world, cls)[0]
    found: list[Entity] = []
    for one in own_members(world, definition, name):
        if not isinstance(one.spec, specs.Using):
            found.append(Entity(one, cls))
        elif (base := _resolved(world, cls, one, Written(one.spec.target[:-1]))).sort == "class":
            found += members(world, base, name)
    if not found and name not in (specs.CONSTRUCTORS, specs.DESTRUCTOR, specs.FIELDS):
        for base in bases(world, cls):
            if base.declaration and base.declaration.spec.name == name:
                alias = specs.Alias(name, definition.spec.bases[bases(world, cls).index(base)])
                found.append(Entity(_in_head_of(definition, alias), cls))
            elif base.sort == "class":
                found += members(world, base, name)
    return tuple(dict.fromkeys(found))


def _in_head_of(cls: Class, spec: specs.Alias) -> Declaration:
    """A declaration whose type is looked up as a base's name is: outside the class."""
    return replace(cast(Declaration, cls), spec=replace(spec, template=cls.spec.template))


def own_members(world: World, cls: Class, name: str) -> list[Declaration]:
    """Another file may have a class of the same name. Only a nested class is defined apart."""
    return [
        one
        for one in declared(world, qualified_name(cls), name)
        if one.path == cls.path or getattr(one.spec, "qualifier", None)
    ]


def member_type(world: World, holder: Type, name: str, arguments: tuple[Type, ...]) -> Type:
    """`holder::name<arguments>`."""
    if holder.sort == "outside":
        return library.member_type(holder, name)
    if holder.sort == "class" and holder.declaration:
        if holder.declaration.spec.name == name:
            return holder
        found = members(world, holder, name)
        found = tuple([one for one in found if isinstance(one.declaration.spec, lookup.TYPE_SPECS)])
        if found and not (holder.is_dependent and is_specialised(world, holder)):
            found_type = lookup.entity_type(world, holder.declaration.path, found, arguments)
            return guessed(found_type, holder.is_guess)
        if not found and (base := outside_base(world, holder)) and base.sort == "outside":
            return library.member_type(base, name)
    return applied(Type("member", name), arguments, holder) if holder.is_dependent else UNKNOWN


def field_named(world: World, cls: Type, name: str) -> Entity | None:
    found = members(world, cls, name)
    return next((one for one in found if isinstance(one.declaration.spec, specs.Variable)), None)


def type_of_variable(world: World, variable: Entity) -> Type:
    found = _declared_type(world, variable.declaration)
    if found.is_dependent and variable.owner:
        found = substituted(world, found, bindings_of(world, variable.owner))
    return replace(found, category="&" if found.category else "object")


@inferred(on_exhaustion=UNKNOWN, on_recursion=UNKNOWN)
def _declared_type(world: World, variable: Declaration) -> Type:
    assert isinstance(variable.spec, specs.Variable)
    return lookup.context_of(world, variable).type_of(variable.spec.type)


@inferred(on_exhaustion=())
def bases(world: World, cls: Type) -> tuple[Type, ...]:
    definition, bindings = instance(world, cls)
    if not definition.spec.bases:
        return ()
    context = lookup.context_of(world, definition)
    return tuple(
        [core(substituted(world, context.type_of(one), bindings)) for one in definition.spec.bases]
    )


@remembered
def ancestors(world: World, cls: Type) -> dict[Type, int]:
    """The class and all its bases, each with its distance, the nearest first."""
    found, pending = {cls: 0}, [cls]
    for one in pending:
        for base in bases(world, one) if one.sort == "class" else ():
            if base not in found and len(found) < _MAX_ANCESTORS:
                found[base] = found[one] + 1
                pending.append(base)
    return found


def outside_base(world: World, cls: Type) -> Type | None:
    """An ancestor whose members are not known."""
    return next((one for one in ancestors(world, core(cls)) if one.sort != "class"), None)


def _resolved(world: World, cls: Type, member: Declaration, written: Written) -> Type:
    found = lookup.context_of(world, member).type_of(written) if written.name else UNKNOWN
    return substituted(world, found, bindings_of(world, cls))


def bindings_of(world: World, cls: Type) -> Bindings:
    return instance(world, core(cls))[1]


def instance(world: World, cls: Type) -> tuple[Class, Bindings]:
    """The definition that a class's arguments select, and what its parameters then stand for."""
    assert cls.declaration
    if cls.declaration.spec.template is None and cls.outer is None:
        return cls.declaration, {}
    return _instance(world, cls) or (cls.declaration, {})


@inferred(on_exhaustion=None, on_recursion=None)
def _instance(world: World, cls: Type) -> tuple[Class, Bindings] | None:
    primary = cls.declaration
    assert primary
    around = bindings_of(world, cls.outer) if cls.outer else {}
    own = bound(world, primary, cls.arguments)
    best, best_weight = (primary, around | own), -1
    is_inside = cls.arguments == own_type(primary).arguments
    if primary.spec.pattern is None and not is_inside:
        given = (*own.values(), *cls.arguments[len(own) :])
        for special in _specialisations(world, primary):
            patterns = [
                lookup.context_of(world, special).type_of(p) for p in special.spec.pattern or ()
            ]
            deduced: Bindings = {}
            fits = all(matches(a, b, deduced) for a, b in zip(patterns, given, strict=False))
            weight = sum(one.size + one.pointers + (not one.is_dependent) for one in patterns)
            if (
                fits
                and weight > best_weight
                and len(cls.arguments) <= len(patterns) <= len(given) + 1
            ):
                best, best_weight = (special, around | deduced), weight
    return best


@remembered
def _specialisations(world: World, primary: Class) -> tuple[Class, ...]:
    return tuple(
        cast(Class, one)
        for one in declared(world, primary.scope, primary.spec.name)
        if isinstance(one.spec, specs.Class) and one.spec.pattern is not None
    )


def is_specialised(world: World, cls: Type) -> bool:
    """Whether other arguments could select another definition."""
    primary = cls.declaration
    return bool(primary and primary.spec.pattern is None and _specialisations(world, primary))


def is_settled(world: World, cls: Type) -> bool:
    """Whether source decides which of a class's definitions its arguments select."""
    if cls.is_guess or not (cls.declaration and is_specialised(world, cls)):
        return not cls.is_guess
    patterns = [
        p for one in _specialisations(world, cls.declaration) for p in one.spec.pattern or ()
    ]
    is_unread = any(
        one.is_dependent or one.is_open or library.may_be_alias(one) for one in cls.arguments
    )
    return not (is_unread or any(map(_is_computed, patterns)))


def _is_computed(pattern: Written) -> bool:
    """Whether it takes a compiler to tell what fits it."""
    return any(
        part.name == "?"
        or part.name.endswith(("enable_if", "_if_t", "void_t"))
        or any(map(_is_computed, part.arguments or ()))
        for part in pattern.name
    )


def bound(world: World, template: Declaration, arguments: Sequence[Type]) -> Bindings:
    """Pair a template's parameters with arguments, and the rest with their defaults."""
    found: Bindings = {}
    for at, parameter in enumerate(getattr(template.spec, "template", None) or ()):
        if parameter.is_pack:
            break
        if at < len(arguments):
            value = arguments[at]
        else:
            value = substituted(world, _default(world, template, at), found)
        found[parameter.name or str(at)] = value
    return found


@inferred(on_exhaustion=UNKNOWN, on_recursion=UNKNOWN)
def _default(world: World, template: Declaration, position: int) -> Type:
    """Any of a class template's declarations may be the one that gives it."""
    is_class = isinstance(template.spec, specs.Class)
    others = declared(world, template.scope, getattr(template.spec, "name", "")) if is_class else ()
    for one in (template, *others):
        parameters = getattr(one.spec, "template", None) or ()
        if position < len(parameters) and (default := parameters[position].default):
            return lookup.context_of(world, one).type_of(default)
    return UNKNOWN


def substituted(world: World, type_: Type, bindings: Bindings) -> Type:
    if not (type_.is_dependent and bindings):
        return type_
    arguments = tuple([substituted(world, one, bindings) for one in type_.arguments])
    outer = type_.outer and substituted(world, type_.outer, bindings)
    if type_.sort == "parameter":
        value = bindings.get(type_.name)
    elif type_.sort == "member" and outer:
        value = _member_type(world, outer, type_.name, arguments)
    else:
        return applied(type_, arguments, outer if outer and outer.sort == "class" else None)
    return qualified(value, type_.pointers, type_.is_const, type_.category) if value else type_


@inferred(on_exhaustion=UNKNOWN, on_recursion=UNKNOWN)
def _member_type(world: World, holder: Type, name: str, arguments: tuple[Type, ...]) -> Type:
    return member_type(world, holder, name, arguments)


def matches(pattern: Type, given: Type, deduced: Bindings) -> bool:
    """Whether a type surely has a pattern's shape. Its parameters are added to `deduced`."""
    if pattern.sort == "parameter":
        if given.pointers < pattern.pointers or (pattern.is_const and not given.is_const):
            return False
        if pattern.category and pattern.category != given.category:
            return False
        is_const = given.is_const and not pattern.is_const
        value = replace(given, pointers=given.pointers - pattern.pointers, is_const=is_const)
        return deduced.setdefault(pattern.name, value) == value
    return (
        not pattern.is_open
        and (pattern.sort, pattern.name) == (given.sort, given.name)
        and (pattern.pointers, pattern.is_const) == (given.pointers, given.is_const)
        and all(
            matches(a, b, deduced) for a, b in zip(pattern.arguments, given.arguments, strict=False)
        )
    )
