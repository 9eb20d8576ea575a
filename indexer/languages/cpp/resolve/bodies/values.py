"""Names that are not called, lambdas, and the other nodes that only give a value."""

from __future__ import annotations

from functools import partial

from msgspec.structs import replace

from indexer.graph.rows import Outcome
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..model import library
from ..model.channels import Source
from ..model.types import RANKS, STRING_LITERAL, UNKNOWN, Entity, Type, applied, guessed, plain
from ..names import grading
from ..names.functions import function_of, is_function, signature
from ..names.overloads import overload_set
from . import flows
from .body import Body, effect_of, type_of
from .invoking import Site
from .macro_calls import aliased, call_macro, value_of
from .objects import field_type

_MAX_BRACED_TYPES = 8  # Only the first few items decide an overload.


@effect_of(nodes.Named)
def _name(body: Body, ref: Ref, node: nodes.Named) -> None:
    name, last = node.name, node.name[-1].name
    if len(name) == 1:
        if last in body.parameters:
            body.types[ref] = body.parameters[last]
            return
        if body.macros.has(last):
            site = Site(ref, last, None, node.start, node.end, "reference")
            if call_macro(body, site):
                return
            name = aliased(body, name, node.start)
            if not body.lookup.find(name).entities:
                body.types[ref] = partial(value_of, body, site)
                return
    found = body.lookup.find(name)
    if not found.entities:
        body.types[ref] = library.variable(last)
    elif isinstance(found.entities[0].declaration.spec, specs.Variable):
        variable = body.variables[ref] = found.entities[0]
        holder = body.this if len(name) == 1 and variable.owner else None
        body.types[ref] = lambda: field_type(body, holder, variable)
    elif is_function(found.entities[0]) and (found.is_visible or body.macro or len(name) > 1):
        _refer(body, ref, node, overload_set(body.world, found.entities))


def _refer(body: Body, ref: Ref, node: nodes.Named, functions: tuple[Entity, ...]) -> None:
    if not functions:
        return
    held, reach = [], grading.Reach()
    for one in functions:
        own = grading.reach_of(body.world, body.path, [one], one.owner, body.is_foreign(node.start))
        spec = function_of(one).spec
        is_fixed = spec.required == len(spec.parameters) and "variadic" not in spec.traits
        # A C function's empty list leaves its parameters open, and a method's object may be bound.
        arity = len(spec.parameters) if is_fixed and spec.parameters and not one.owner else -1
        held += [Source(target.callee, "", arity) for target in own.likely]
        reach = grading.Reach(reach.likely + own.likely, reach.rivals + own.rivals)
    body.held[ref] = held
    candidates = grading.graded(grading.with_reason(reach, "function_reference"), True, "scope")
    outcome = Outcome(node.name[-1].name, "reference", "function_pointer", candidates)
    body.add_site(ref, outcome, node.start, node.end)
    result, parameters = signature(body.world, function_of(functions[0]))
    known = applied(Type("function"), (result, *parameters)) if len(functions) == 1 else UNKNOWN
    body.types[ref] = known if known.sort == "function" else Type("function")


@effect_of(nodes.LambdaStart)
def _enter_lambda(body: Body, ref: Ref, node: nodes.LambdaStart) -> None:
    body.callers.append(body.lambdas[node.number])


@effect_of(nodes.LambdaEnd)
def _leave_lambda(body: Body, ref: Ref, node: nodes.LambdaEnd) -> None:
    symbol = body.unit.symbol(body.callers.pop())
    body.held[ref] = [Source(symbol)]
    reach = grading.Reach((grading.Target(symbol, "function_reference"),))
    outcome = Outcome(
        "<lambda>", "reference", "function_pointer", grading.graded(reach, True, "scope")
    )
    body.add_site(ref, outcome, node.start, node.end)


@type_of(nodes.LambdaEnd)
def _lambda_type(body: Body, ref: Ref, node: nodes.LambdaEnd) -> Type:
    """Its name tells it from a pointer, which could hold another function."""
    parts = plain(body.type(node.result)), *body.argument_types(node.parameters)
    found = applied(Type("function", "lambda"), parts)
    return found if found.sort == "function" else Type("function", "lambda")


@effect_of(nodes.Return)
def _return(body: Body, ref: Ref, node: nodes.Return) -> None:
    if body.returns_function:
        flows.returns(body, node.value)


@effect_of(nodes.LocalAlias)
def _alias(body: Body, ref: Ref, node: nodes.LocalAlias) -> None:
    body.settle_types(ref)
    body.lookup.add_alias(node.name, node.target, is_type=node.is_type)


@effect_of(nodes.EndOfAliases)
def _end_aliases(body: Body, ref: Ref, node: nodes.EndOfAliases) -> None:
    body.settle_types(ref)
    body.lookup.drop_aliases(node.count)


@type_of(nodes.Cast)
def _cast(body: Body, ref: Ref, node: nodes.Cast) -> Type:
    return body.lookup.type_of(node.type)


@type_of(nodes.Either)
def _either(body: Body, ref: Ref, node: nodes.Either) -> Type:
    first, second = body.type(node.first), body.type(node.second)
    if node.are_rivals:
        places = [getattr(body.nodes[one], "start", 0) for one in (node.first, node.second)]
        likelier = first if body.likelihood(places[0]) > body.likelihood(places[1]) else second
        return guessed(likelier, first != second)
    if first.sort == second.sort == "arithmetic" and not (first.pointers or second.pointers):
        return plain(max(first, second, key=lambda one: RANKS.get(one.name, 0)))
    if first.sort in ("null", "arithmetic") and second.sort not in ("null", "arithmetic"):
        first, second = second, first
    if first.name != second.name and second.sort not in ("null", "arithmetic"):
        return UNKNOWN if first.sort == "class" else guessed(plain(first))  # Perhaps their base.
    if first.category == second.category:
        return first
    return replace(first, category="&") if first.is_lvalue and second.is_lvalue else plain(first)


@type_of(nodes.Braces)
def _braces(body: Body, ref: Ref, node: nodes.Braces) -> Type:
    found = applied(Type("braces"), body.argument_types(node.items[:_MAX_BRACED_TYPES]))
    return found if found.sort == "braces" else Type("braces")


@type_of(nodes.Text)
def _text(body: Body, ref: Ref, node: nodes.Text) -> Type:
    return STRING_LITERAL
