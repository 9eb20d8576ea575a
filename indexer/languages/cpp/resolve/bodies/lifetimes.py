"""Where objects are made and destroyed: locals, `new`, `delete` and initializer lists."""

from __future__ import annotations

from msgspec.structs import replace

from indexer.graph.rows import Outcome
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref
from indexer.languages.cpp.facts.written import AUTO

from ..model import library
from ..model.channels import symbol_of
from ..model.types import Entity, Type, core, plain, pointer_to
from ..names import classes, grading
from ..names.functions import destructors, function_of, signature
from ..names.overloads import Choice, choose, is_constrained, overload_set, takes
from . import flows
from .body import Body, effect_of, type_of
from .invoking import Site, add_outside, chosen, invoke
from .objects import element_of


def construct(body: Body, site: Site, type_: Type, *, is_written: bool = True) -> None:
    """Unless the call `is_written`, it gets a site only if it runs a declared constructor."""
    if type_.sort != "class" or type_.pointers:
        if is_written and type_.sort == "outside" and not type_.pointers:
            add_outside(body, site, "constructor", type_.name or site.name)
        elif is_written and type_.is_open:
            unknown = Outcome(site.name, "call", "constructor", (), None, "unknown_callee")
            body.add_site(site.ref, unknown, site.start, site.end)
        return
    world = body.world
    overloads = overload_set(world, classes.members(world, type_, specs.CONSTRUCTORS))
    site = replace(site, arguments=_unbraced(body, site.arguments, overloads), explicit=None)
    choice = _constructors(body, site, type_, overloads)
    if not (choice.functions or is_written):
        return
    cls = symbol_of(classes.instance(world, core(type_))[0])
    is_sure = (choice.is_sure or not choice.functions) and not type_.is_guess
    is_foreign = body.is_foreign(site.start)
    key = site.name, cls, choice.functions, is_sure, is_foreign
    if (outcome := body.sites.known.get(key)) is None:
        reach = grading.Reach((grading.Target(cls),))
        if choice.functions:
            reach = grading.reach_of(world, body.path, choice.functions, None, is_foreign)
        elif type_.declaration and not classes.instance(world, core(type_))[0].spec.is_defined:
            reach = grading.Reach()
        candidates = grading.graded(grading.constructed(reach, cls), is_sure, "scope")
        outcome = Outcome(
            site.name, "call", "constructor", candidates, None if candidates else type_.name
        )
        body.sites.known[key] = outcome
    body.add_site(site.ref, outcome, site.start, site.end)
    if choice.functions:
        flows.passes(body, choice.functions, outcome, site.arguments)


def _unbraced(
    body: Body, arguments: nodes.Arguments, overloads: tuple[Entity, ...]
) -> nodes.Arguments:
    """Braces hold a constructor's arguments, unless one takes them as a list."""
    braces = (
        body.nodes[arguments[0]]
        if arguments and len(arguments) == 1 and arguments[0] >= 0
        else None
    )
    if type(braces) is not nodes.Braces:
        return arguments
    firsts = [
        p for one in overloads for p in signature(body.world, function_of(one)).parameters[:1]
    ]
    takes_list = braces.items and any(library.last(one) == "initializer_list" for one in firsts)
    return arguments if takes_list else braces.items


def _constructors(body: Body, site: Site, cls: Type, overloads: tuple[Entity, ...]) -> Choice:
    """None are chosen if the compiler writes the one that runs."""
    if site.argument_count == 1 and site.arguments and overloads:
        given = body.type(site.arguments[0])
        if given.sort == "class" and not given.pointers and given.name == cls.name:
            copying = tuple(one for one in overloads if _copies(body, one, cls))
            choice = choose(body.world, copying, None, None, (given,), False)
            return choice if choice.fits else Choice()
        if not any(_copies(body, one, cls) for one in overloads):
            choice = choose(body.world, overloads, None, None, (given,), False)
            is_copy = given.sort == "class" and cls.name in {
                one.name for one in classes.ancestors(body.world, core(given))
            }
            if (
                is_copy
                and not given.pointers
                and (not choice.fits or all(map(is_constrained, choice.functions)))
            ):
                return Choice()
            return replace(choice, is_sure=choice.is_sure and not given.is_open)
    if not any(takes(one, site.argument_count) for one in overloads):
        return Choice()
    return chosen(body, site, overloads, None)


def _copies(body: Body, constructor: Entity, cls: Type) -> bool:
    first = signature(body.world, function_of(constructor)).parameters[:1]
    return takes(constructor, 1) and any(one.name == cls.name and not one.pointers for one in first)


def destroy(body: Body, site: Site, type_: Type, *, dispatches: bool) -> None:
    found = destructors(body.world, type_) if type_.sort == "class" and not type_.pointers else []
    if found:
        is_exact = found[0].owner == core(type_) and not type_.is_guess
        choice = Choice(tuple(found), is_exact, True)
        invoke(body, site, choice, "destructor", "annotation", type_ if dispatches else None)


@effect_of(nodes.Local)
def _declare(body: Body, ref: Ref, node: nodes.Local) -> None:
    how, arguments = node.initialization, node.arguments
    if how == "element":
        _iterate(body, ref, node)
    if how in ("parameter", "element"):
        return
    if len(arguments) == 1:
        flows.assigns(body, ref, arguments[0])
    if body.is_c or node.type.pointers or node.type.reference:
        return
    type_ = body.type(ref)
    if type_.sort == "arithmetic" or type_.pointers or type_.category != "object":
        return
    name = node.type.name[-1].name
    name = type_.declaration.spec.name if name == AUTO and type_.declaration else name
    site = Site(ref, name, arguments, node.start, node.end)
    given = body.type(arguments[0]) if how == "copy" and type_.sort == "class" else None
    is_made_in_place = given and (given.is_open or (given.name, given.category) == (type_.name, ""))
    if name != AUTO and not is_made_in_place:
        construct(body, site, type_, is_written=how in ("parentheses", "braces"))
    if type_.declaration:
        ending = replace(
            site, name=f"~{type_.declaration.spec.name}", arguments=[], syntax="delete"
        )
        destroy(body, ending, type_, dispatches=False)
    body.types[ref] = type_


def _iterate(body: Body, ref: Ref, node: nodes.Local) -> None:
    whole = body.type(node.arguments[0])
    for name in ("begin", "end") if whole.sort == "class" and not whole.pointers else ():
        if found := overload_set(body.world, classes.members(body.world, whole, name)):
            site = Site(ref, name, [], node.start, node.end, "iteration")
            dispatch = whole if whole.may_be_derived else None
            invoke(
                body,
                site,
                chosen(body, site, found, whole),
                "member_method",
                "annotation",
                dispatch,
            )
    body.types[ref] = None  # It is the element's, not that of these calls.


@type_of(nodes.Local)
def _local_type(body: Body, ref: Ref, node: nodes.Local) -> Type:
    written = node.type
    if written.name[0].name != AUTO or not node.arguments:
        found = body.lookup.type_of(written)
    else:
        value = node.arguments[0]
        if value >= 0 and type(braces := body.nodes[value]) is nodes.Braces and braces.items:
            value = braces.items[0] if node.initialization == "braces" else value
        found = body.type(value)
        found = element_of(body, found) if node.initialization == "element" else found
        found = replace(found, category="&") if written.reference else plain(found)
        if written.is_const and (written.pointers or not found.pointers):
            found = replace(found, is_const=True)
    return replace(found, category="&" if found.category else "object", is_literal=False)


@effect_of(nodes.Construct)
def _construct(body: Body, ref: Ref, node: nodes.Construct) -> None:
    type_ = body.lookup.type_of(node.type)
    if node.is_braced and body.held:
        body.stores += [one for one in flows.fills(body, "", type_, node.arguments[0]) if one.slot]
    if not body.is_c:
        construct(
            body, Site(ref, node.type.name[-1].name, node.arguments, node.start, node.end), type_
        )
    body.types[ref] = pointer_to(type_) if node.is_new else type_


@effect_of(nodes.Initializer)
def _initialize(body: Body, ref: Ref, node: nodes.Initializer) -> None:
    site = Site(ref, node.name[-1].name, node.arguments, node.start, node.end)
    found = body.lookup.find(node.name).entities
    if found and isinstance(found[0].declaration.spec, specs.Variable):
        type_ = body.types[ref] = classes.type_of_variable(body.world, found[0])
        body.variables[ref] = found[0]
        if len(node.arguments) == 1:
            flows.assigns(body, ref, node.arguments[0])
        if type_.category == "object":
            construct(body, site, type_, is_written=False)
    else:
        construct(body, site, body.lookup.named_type(node.name))


@effect_of(nodes.Delete)
def _delete(body: Body, ref: Ref, node: nodes.Delete) -> None:
    pointer = body.type(node.operand)
    site = Site(ref, "delete", [], node.start, node.end, "delete")
    if pointer.pointers == 1 and pointer.sort == "class":
        destroy(body, site, replace(pointer, pointers=0), dispatches=True)
    elif pointer.is_open:
        outcome = Outcome("delete", "delete", "destructor", (), None, "unknown_receiver")
        body.add_site(ref, outcome, node.start, node.end)
