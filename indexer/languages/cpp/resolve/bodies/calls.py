"""Written calls: of a name, of a member, and of a value."""

from __future__ import annotations

from functools import partial

from msgspec.structs import replace

from indexer.graph.rows import Outcome
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref, plain_name
from indexer.languages.cpp.facts.written import Name
from indexer.languages.cpp.paths import is_header
from indexer.vocabulary import CallKind, Cause

from ..model import library
from ..model.types import BUILT_IN, UNKNOWN, Entity, Type, core
from ..model.world import MISSING
from ..names import classes, grading
from ..names.functions import is_function, outside_overriders
from ..names.guesses import STANDARD_MEMBERS
from ..names.lookup import TYPE_SPECS, Found, anywhere, associated
from ..names.overloads import MAX_OVERLOADS, choose, overload_set, takes
from . import flows
from .body import Body, effect_of
from .invoking import Site, add_outside, chosen, guess, invoke
from .lifetimes import construct, destroy
from .macro_calls import aliased, call_macro
from .objects import behind_arrow, field_type


def _site(body: Body, ref: Ref, node: nodes.Call | nodes.MethodCall) -> Site:
    last = node.name[-1]
    explicit = None if last.arguments is None else body.lookup.arguments_of(last)
    return Site(ref, last.name, node.arguments, node.start, node.end, "call", explicit)


@effect_of(nodes.Call)
def _call(body: Body, ref: Ref, node: nodes.Call) -> None:
    site, name, lookup = _site(body, ref, node), node.name, body.lookup
    if len(name) == 1:
        if node.takes_macros and body.macros.has(site.name):
            name = aliased(body, name, node.start)
            target = replace(site, name=name[-1].name)
            if len(name) == 1 and call_macro(body, target):
                return
        if site.name in body.parameters:
            body.types[ref] = body.parameters[site.name]
            _call_value(body, site, ref)
            return
    last = name[-1].name
    is_type = last in BUILT_IN or last in lookup.local_types or last in lookup.parameters
    found = Found() if is_type else lookup.find(name)
    entities = found.entities
    if len(entities) > 2 * MAX_OVERLOADS:  # Each may have a prototype too.
        _give_up(body, site, "simple_function")
        return
    functions = tuple([one for one in entities if is_function(one)])
    if len(name) == 1 and not (
        body.is_c or is_type or (entities and (entities[0].owner or not functions))
    ):
        found, functions = _with_associated(body, site, last, found, functions)
    if functions and (overloads := overload_set(body.world, functions)):
        _call_functions(body, site, name, overloads, found.is_visible)
    elif entities and isinstance(entities[0].declaration.spec, specs.Variable):
        body.variables[ref] = entities[0]
        body.types[ref] = field_type(body, body.this, entities[0])
        _call_value(body, site, ref)
    elif (
        is_type
        or library.is_type_name(last)
        or any(isinstance(one.declaration.spec, TYPE_SPECS) for one in entities)
    ):
        _convert(body, site, lookup.named_type(name))
    else:
        _call_undeclared(body, site, name)


def _give_up(body: Body, site: Site, kind: CallKind) -> None:
    outcome = Outcome(site.name, "call", kind, (), None, "unknown_callee")
    body.add_site(site.ref, outcome, site.start, site.end)


def _with_associated(
    body: Body, site: Site, name: str, found: Found, functions: tuple[Entity, ...]
) -> tuple[Found, tuple[Entity, ...]]:
    """Add what argument-dependent lookup finds."""
    world = body.world
    given = [one for one in body.argument_types(site.arguments) if one.sort != "arithmetic"]
    scopes = dict.fromkeys(scope for one in given for scope in associated(world, core(one)))
    if not (more := body.lookup.in_namespaces(scopes, name)):
        return found, functions
    functions = tuple(dict.fromkeys((*(functions if found.is_visible else ()), *more)))
    return Found(functions), functions


def _convert(body: Body, site: Site, type_: Type) -> None:
    construct(body, site, type_)
    body.types[site.ref] = type_


def _call_functions(
    body: Body, site: Site, name: Name, overloads: tuple[Entity, ...], is_visible: bool
) -> None:
    world, owner, this = body.world, overloads[0].owner, body.this
    if owner:
        choice = chosen(body, site, overloads, this)
        is_inherited = this and any(
            a.name == owner.name for a in classes.ancestors(world, core(this))
        )
        dispatch = this if is_inherited and len(name) == 1 and not body.has_exact_this else None
        holder = body.lookup.named_type(name[:-1]) if len(name) > 1 else None
        is_unsure = holder is not None and not classes.is_settled(world, holder)
        choice = replace(choice, is_sure=False) if is_unsure else choice
        invoke(body, site, choice, "member_method", "scope" if holder else "self", dispatch)
        return
    kind: CallKind = "namespaced_function" if len(name) > 1 else "simple_function"
    if is_visible and len(name) == 1:
        _call_visible(body, site, overloads)
        return
    if is_visible:
        invoke(body, site, chosen(body, site, overloads, None), kind, "scope")
        return
    # A header may count on what its includer has included, and a missing one may include more.
    is_open = (
        is_header(body.path) or world.sees(body.path, MISSING) or overloads[0].declaration.scope
    )
    choice = chosen(body, site, overloads, None)
    if choice.fits and is_open and any(is_header(one.declaration.path) for one in overloads):
        owners = {one.declaration: one for one in choice.functions}
        nearest = tuple(owners[one] for one in world.preferred(body.path, list(owners)))
        invoke(body, site, replace(choice, functions=nearest, is_sure=False), kind, "name")
    else:
        guess(body, site, kind, "missing_name", site.name)


def _call_visible(body: Body, site: Site, overloads: tuple[Entity, ...]) -> None:
    """Call a free function by its bare name, which may mean one that lookup cannot see as well."""
    world, lookup, line = body.world, body.lookup, body.line(site.start)
    is_template = bool(lookup.parameters or (body.this and body.this.is_dependent))
    lines = body.unit.first_lines if line and not (is_template or body.is_c) else {}
    above = tuple([one for one in overloads if lines.get(one.declaration, 0) <= line])
    choice = chosen(body, site, above or overloads, None)
    given = () if body.is_c else body.argument_types(site.arguments)
    if given and not choose(world, choice.functions, None, site.explicit, given, False).is_viable:
        _call_undeclared(body, site, plain_name(site.name))
        return
    base = body.this and classes.outside_base(world, body.this)
    may_be_member = (
        base
        and base.sort == "outside"
        and (site.name in STANDARD_MEMBERS or not base.name.startswith("std::"))
    )
    # In a template or a macro, the name is looked up again where that is used.
    is_late = (body.macro and not body.nesting) or any(one.is_dependent for one in given)
    is_sure = choice.is_sure and bool(above) and not (may_be_member or is_late)
    invoke(body, site, replace(choice, is_sure=is_sure), "simple_function", "scope")


def _call_undeclared(body: Body, site: Site, name: Name) -> None:
    lookup, last = body.lookup, name[-1].name
    holder = lookup.named_type(name[:-1]) if len(name) > 1 else None
    if holder is None and (type_ := lookup.named_type(name)).sort != "outside":
        _convert(body, site, type_)
        return
    if holder and holder.sort == "class":
        if holder.declaration and holder.declaration.spec.name == last:
            _convert(body, site, holder)
            return
        holder = classes.outside_base(body.world, holder) or UNKNOWN
    if holder and holder.is_open:
        guess(body, site, "member_method", "unknown_receiver")
        return
    outside_name = f"{holder.name}::{last}" if holder and holder.name else last
    if last.isupper() and not holder:
        add_outside(body, site, "macro", outside_name)
        return
    kind: CallKind = "simple_function" if holder is None else "namespaced_function"
    if outside_name.startswith("std::"):
        add_outside(body, site, kind, outside_name)
    else:
        # A macro's body is looked up wherever it is used.
        guess(body, site, kind, "missing_name", outside_name, trusts_name=bool(body.macro))
    if body.types[site.ref] is None:
        body.types[site.ref] = lambda: library.function_result(
            last, site.explicit or (), body.argument_types(site.arguments)
        )
    if last in library.MAKERS and site.explicit:
        _construct_inside(body, site, site.explicit[0])


def _construct_inside(body: Body, site: Site, made: Type) -> None:
    """Outside code makes an object of the call's arguments."""
    if made.declaration:
        construct(body, replace(site, name=made.declaration.spec.name), made, is_written=False)


@effect_of(nodes.MethodCall)
def _call_method(body: Body, ref: Ref, node: nodes.MethodCall) -> None:
    site, world = _site(body, ref, node), body.world
    holder = body.type(node.receiver)
    holder = behind_arrow(body, holder) if node.is_arrow else holder
    dispatches = holder.may_be_derived and not (body.has_exact_this and node.receiver == nodes.THIS)
    if site.name.startswith("~"):
        destroy(body, site, holder, dispatches=dispatches)
        return
    scope = holder
    if len(node.name) > 1 and holder.sort == "class":
        named = {
            one.name.rpartition("::")[2]: one for one in classes.ancestors(world, core(holder))
        }
        scope, dispatches = (
            named.get(node.name[-2].name) or body.lookup.named_type(node.name[:-1]),
            False,
        )
    is_conversion = site.name.startswith("operator ") and site.name[9:] not in ("new", "delete")
    name = specs.CONVERSIONS if is_conversion else site.name
    found = classes.members(world, scope, name) if scope.sort == "class" else ()
    if found and isinstance(found[0].declaration.spec, specs.Variable):
        body.variables[ref] = found[0]
        body.types[ref] = field_type(body, holder, found[0])
        _call_value(body, site, ref)
    elif len(found) > MAX_OVERLOADS:
        _give_up(body, site, "member_method")
    elif overloads := overload_set(world, found):
        choice = chosen(body, site, overloads, holder)
        choice = choice if classes.is_settled(world, holder) else replace(choice, is_sure=False)
        evidence = "self" if node.receiver == nodes.THIS else "annotation"
        invoke(body, site, choice, "member_method", evidence, holder if dispatches else None)  # type: ignore[arg-type]
    else:
        base = classes.outside_base(world, scope) if scope.sort == "class" else scope
        _call_outside_method(body, site, node, base)


def _call_outside_method(
    body: Body, site: Site, node: nodes.MethodCall, holder: Type | None
) -> None:
    if (
        holder
        and holder.is_open
        and (body.is_c or body.macro)
        and not anywhere(body.world, site.name)
    ):
        body.add_pointer_call(site.name, site.ref, site.argument_count, site.start, site.end)
        return
    if holder is None or holder.sort != "outside":
        # In a template, any class that has the method will do.
        is_one_class = not (holder and holder.is_dependent)
        cause: Cause = "unknown_receiver" if holder else "missing_attribute"
        guess(body, site, "member_method", cause, trusts_name=is_one_class)
        return
    outside_name = f"{holder.name or '?'}::{site.name}"
    below = outside_overriders(body.world, holder.name, site.name) if holder.may_be_derived else ()
    if below := tuple(one for one in below if takes(one, site.argument_count)):
        reach = grading.reach_of(body.world, body.path, below, None, False)
        reach = grading.with_reason(reach, "interface_implementation")
        candidates = grading.graded(reach, False, "annotation")
        outcome = Outcome(site.name, "call", "member_method", candidates, outside_name)
        body.add_site(site.ref, outcome, site.start, site.end)
    elif holder.name.startswith("std::") or library.is_known(holder):
        add_outside(body, site, "member_method", outside_name)
    else:
        guess(body, site, "member_method", "unknown_receiver", outside_name)
    body.types[site.ref] = partial(library.method_result, holder, site.name)
    if holder.arguments and site.arguments:
        if flows.can_hold_function(holder):
            flows.assigns(body, node.receiver, site.arguments[-1])
        elif site.name in library.EMPLACEMENTS:
            _construct_inside(
                body,
                site,
                core(library.element(holder)) if not holder.arguments[0].pointers else UNKNOWN,
            )


@effect_of(nodes.ValueCall)
def _call_expression(body: Body, ref: Ref, node: nodes.ValueCall) -> None:
    _call_value(body, Site(ref, node.name, node.arguments, node.start, node.end), node.callee)


def _call_value(body: Body, site: Site, callee: Ref) -> None:
    """`callee` may be the call's own node, whose type is then the callee's until this returns."""
    world, value = body.world, body.type(callee)
    is_wrapper = bool(value.arguments) and value.arguments[0].sort == "function"
    is_object = value.sort == "class" and not value.pointers
    if is_object and (
        overloads := overload_set(world, classes.members(world, value, "operator()"))
    ):
        site = replace(site, name=site.name or "operator()")
        choice = chosen(body, site, overloads, value)
        choice = choice if classes.is_settled(world, value) else replace(choice, is_sure=False)
        dispatch = value if value.may_be_derived else None
        invoke(body, site, choice, "call_operator", "annotation", dispatch)
        if is_wrapper:  # It goes on to run what it holds.
            body.add_pointer_call("", callee, site.argument_count, site.start, site.end)
        return
    function = value.arguments[0] if is_wrapper and value.sort != "function" else value
    result = (
        function.arguments[0] if function.sort == "function" and function.arguments else UNKNOWN
    )
    held = list(flows.sources(body, callee)) if value.name == "lambda" else []
    if len(held) == 1 and held[0].function:
        candidates = grading.graded(
            grading.Reach((grading.Target(held[0].function),)), True, "assignment"
        )
        body.add_site(
            site.ref, Outcome(site.name, "call", "call_operator", candidates), site.start, site.end
        )
    elif value.sort == "outside" and value.name.startswith("std::") and not is_wrapper:
        add_outside(
            body,
            replace(site, name=site.name or "operator()"),
            "call_operator",
            f"{value.name}::operator()",
        )
    else:
        body.add_pointer_call(site.name, callee, site.argument_count, site.start, site.end)
    body.types[site.ref] = result
