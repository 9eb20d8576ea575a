"""What lies behind `->`, `.name` and a loop's range."""

from __future__ import annotations

from msgspec.structs import replace

from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..model import library
from ..model.types import UNKNOWN, Entity, Type, guessed, pointee
from ..names import classes
from ..names.overloads import overload_set
from . import flows
from .body import Body, type_of
from .invoking import result_among

_MAX_ARROWS = 4


def behind_arrow(body: Body, type_: Type) -> Type:
    for _ in range(_MAX_ARROWS):
        if type_.pointers:
            return pointee(type_)
        if type_.sort == "outside":
            return library.element(type_)
        if type_.sort != "class":
            return type_ if type_.is_open else UNKNOWN
        if (inner := _member_result(body, type_, "operator->")) is None:
            return _held_by_base(body, type_)
        type_ = inner
    return UNKNOWN


def element_of(body: Body, whole: Type) -> Type:
    """What `for (auto& x : whole)` gives."""
    if whole.sort == "braces":
        return whole.arguments[0] if whole.arguments else UNKNOWN
    if whole.sort == "class" and not whole.pointers:
        if (first := _member_result(body, whole, "begin")) is None:
            return _held_by_base(body, whole)
        whole = first
        if whole.sort == "class" and not whole.pointers:
            return _member_result(body, whole, "operator*") or UNKNOWN
    if whole.pointers:
        return pointee(whole)
    return library.element(whole) if whole.sort == "outside" else UNKNOWN


def _member_result(body: Body, cls: Type, name: str) -> Type | None:
    found = overload_set(body.world, classes.members(body.world, cls, name))
    return guessed(result_among(body, found, cls), cls.is_guess) if found else None


def _held_by_base(body: Body, cls: Type) -> Type:
    base = classes.outside_base(body.world, cls)
    return library.element(base) if base and base.sort == "outside" else UNKNOWN


def field_type(body: Body, holder: Type | None, field: Entity) -> Type:
    """A field of a const object is const."""
    found = classes.type_of_variable(body.world, field)
    spec = field.declaration.spec
    is_own = isinstance(spec, specs.Variable) and not (spec.is_static or spec.is_mutable)
    if holder and holder.is_const and is_own and not found.pointers and found.category == "object":
        found = replace(found, is_const=True)
    return guessed(found, bool(holder and holder.is_guess))


@type_of(nodes.Member)
def _member(body: Body, ref: Ref, node: nodes.Member) -> Type:
    holder = body.type(node.receiver)
    holder = behind_arrow(body, holder) if node.is_arrow else holder
    if holder.sort == "outside":
        return library.field(holder, node.name)
    if holder.sort == "class" and (field := classes.field_named(body.world, holder, node.name)):
        body.variables[ref] = field
        return field_type(body, holder, field)
    base = classes.outside_base(body.world, holder) if holder.sort == "class" else None
    return library.field(base, node.name) if base and library.is_known(base) else UNKNOWN


@type_of(nodes.Binding)
def _binding(body: Body, ref: Ref, node: nodes.Binding) -> Type:
    whole = body.type(node.whole)
    if whole.pointers:
        return pointee(whole)
    if whole.sort == "outside":
        return library.binding(whole, node.position)
    names = flows.fields_of(body.world, whole) if whole.sort == "class" else ()
    is_named = node.position < len(names)
    field = classes.field_named(body.world, whole, names[node.position]) if is_named else None
    return field_type(body, whole, field) if field else UNKNOWN
