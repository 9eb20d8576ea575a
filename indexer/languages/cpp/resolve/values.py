"""Names that are not called, lambdas, and the other nodes that only give a value."""

from __future__ import annotations

from functools import partial

from indexer.graph.rows import Outcome
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref
from indexer.languages.cpp.resolve import flows, grading, library
from indexer.languages.cpp.resolve.body import Body, effect_of, type_of
from indexer.languages.cpp.resolve.channels import Source
from indexer.languages.cpp.resolve.functions import function_of, is_function, signature
from indexer.languages.cpp.resolve.invoking import Site
from indexer.languages.cpp.resolve.macro_calls import aliased, call_macro, value_of
from indexer.languages.cpp.resolve.objects import field_type
from indexer.languages.cpp.resolve.overloads import overload_set
from indexer.languages.cpp.resolve.types import (
    STRING_LITERAL,
    UNKNOWN,
    Entity,
    Type,
    applied,
    plain,
)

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
    lookup = body.lookup
    if node.is_type:
        lookup.local_types[node.name] = lookup.type_of(node.target)
    elif node.name:
        lookup.local_usings[node.name] = node.target.name
    elif (target := lookup.type_of(node.target)).sort == "namespace":
        lookup.local_directives.append(target.name)
    lookup.forget()


@type_of(nodes.Cast)
def _cast(body: Body, ref: Ref, node: nodes.Cast) -> Type:
    return body.lookup.type_of(node.type)


@type_of(nodes.Either)
def _either(body: Body, ref: Ref, node: nodes.Either) -> Type:
    first, second = body.type(node.first), body.type(node.second)
    if first.sort in ("null", "arithmetic") and second.sort not in ("null", "arithmetic"):
        first, second = second, first
    is_same = first.name == second.name or second.sort in ("null", "arithmetic")
    found = first if first.category == second.category else plain(first)
    # Of two classes, the result is their common base, or either object at run time.
    return found if is_same or first.sort != "class" else UNKNOWN


@type_of(nodes.Braces)
def _braces(body: Body, ref: Ref, node: nodes.Braces) -> Type:
    found = applied(Type("braces"), body.argument_types(node.items[:_MAX_BRACED_TYPES]))
    return found if found.sort == "braces" else Type("braces")


@type_of(nodes.Text)
def _text(body: Body, ref: Ref, node: nodes.Text) -> Type:
    return STRING_LITERAL
