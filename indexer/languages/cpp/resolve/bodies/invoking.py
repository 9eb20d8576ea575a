"""Call one of a set of overloads: choose it, add the site, and pass the arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from indexer.graph.rows import Outcome
from indexer.languages.cpp.facts.nodes import Arguments, Ref
from indexer.vocabulary import CallKind, Cause, Evidence, Syntax

from ..model.channels import NEVER
from ..model.types import UNKNOWN, Entity, Type, core, guessed
from ..names import grading
from ..names.functions import function_of, specialisations, specialised
from ..names.guesses import guesses
from ..names.overloads import Choice, bindings_for, choose, is_constrained, result_of, takes
from . import flows
from .body import Body


class Site(Struct, frozen=True, gc=False):
    ref: Ref
    name: str
    arguments: Arguments
    start: int
    end: int
    syntax: Syntax = "call"
    explicit: tuple[Type, ...] | None = None  # The arguments in angle brackets.

    @property
    def argument_count(self) -> int | None:
        return None if self.arguments is None else len(self.arguments)


def chosen(body: Body, site: Site, overloads: tuple[Entity, ...], receiver: Type | None) -> Choice:
    """Types are looked at only if the number of arguments leaves a choice."""
    count = site.argument_count
    near = overloads if body.is_c else tuple([one for one in overloads if takes(one, count)])
    if len(near) < 2 or body.is_c or count is None:
        return Choice(near or overloads, len(near) == 1, bool(near))
    given = body.argument_types(site.arguments)
    choice = choose(body.world, near, receiver, site.explicit, given, False)
    return choice if choice.functions else Choice(near)


def invoke(
    body: Body,
    site: Site,
    choice: Choice,
    kind: CallKind,
    evidence: Evidence,
    dispatch: Type | None = None,
) -> None:
    """`dispatch` is the receiver, if it may be of a subclass."""
    functions, first = choice.functions, function_of(choice.functions[0])
    if first.spec.template and kind.endswith(("function", "method")):
        kind = "template_function"
    elif kind == "member_method" and "static" in first.spec.traits:
        kind = "static_method"
    is_sure, owner = choice.is_sure, functions[0].owner
    is_generic = first.spec.template or (owner and owner.arguments)
    if is_generic and len(functions) == 1 and specialisations(body.world, first):
        given = body.argument_types(site.arguments)
        bindings = bindings_for(body.world, functions[0], site.explicit or (), given)
        functions = (Entity(specialised(body.world, functions[0], bindings), owner),)
        is_sure = is_sure and not any(one.is_open or one.is_dependent for one in bindings.values())
    is_foreign = body.is_foreign(site.start)
    dispatch = dispatch and core(dispatch)
    key = site.name, site.syntax, kind, functions, is_sure, dispatch, evidence, is_foreign
    if (outcome := body.sites.known.get(key)) is None:
        reach = grading.reach_of(body.world, body.path, functions, dispatch, is_foreign)
        outside_name = None
        if not is_foreign and all(one.declaration.likelihood == NEVER for one in functions):
            # On another platform, it stands in for the system's function.
            reach, outside_name = grading.as_rivals(reach), site.name
        if evidence == "name":
            reach = grading.with_reason(reach, "heuristic_match")
        candidates = grading.graded(reach, is_sure, evidence)
        cause: Cause | None = None if candidates or outside_name else "missing_name"
        outcome = Outcome(site.name, site.syntax, kind, candidates, outside_name, cause)
        body.sites.known[key] = outcome
    body.add_site(site.ref, outcome, site.start, site.end)
    body.types[site.ref] = partial(_result, body, site, choice)
    flows.passes(body, functions, outcome, site.arguments)


def _result(body: Body, site: Site, choice: Choice) -> Type:
    """Overloads that source does not decide between may still agree on their result."""
    is_generic = any(function_of(one).spec.template for one in choice.functions)
    given = body.argument_types(site.arguments) if is_generic else ()
    results = [result_of(body.world, one, site.explicit or (), given) for one in choice.functions]
    if any(core(one) != core(results[0]) or one.pointers != results[0].pointers for one in results):
        plain = [
            r for r, one in zip(results, choice.functions, strict=True) if not is_constrained(one)
        ]
        return guessed(plain[0]) if len(plain) == 1 else UNKNOWN
    is_guess = not choice.is_sure and (len(results) == 1 or len(set(results)) > 1)
    return guessed(min(results, key=lambda one: one.is_const), is_guess)


def guess(
    body: Body,
    site: Site,
    kind: CallKind,
    cause: Cause | None,
    outside_name: str | None = None,
    *,
    trusts_name: bool = False,
) -> None:
    """Add a site for which lookup found nothing, with what its name suggests.

    With `trusts_name`, the only function of that name that the file could mean is `probable`.
    """
    world, is_method = body.world, kind == "member_method"
    is_generic = is_method and not (trusts_name or outside_name)
    found, sole = guesses(
        world, body.path, site.name, site.argument_count, is_method=is_method, is_generic=is_generic
    )
    if sole and trusts_name:
        choice = chosen(body, site, sole, None)
        if choice.fits:
            invoke(body, site, replace(choice, is_sure=False), kind, "name", sole[0].owner)
            return
    key = site.name, kind, found, cause, outside_name
    if (outcome := body.sites.known.get(key)) is None:
        reach = grading.reach_of(world, body.path, found, None, False) if found else grading.Reach()
        reach = grading.with_reason(grading.as_rivals(reach), "heuristic_match")
        cause = cause if found or not outside_name else None
        outcome = Outcome(
            site.name, "call", kind, grading.graded(reach, False, "name"), outside_name, cause
        )
        body.sites.known[key] = outcome
    body.add_site(site.ref, outcome, site.start, site.end)


def add_outside(body: Body, site: Site, kind: CallKind, outside_name: str) -> None:
    body.add_site(
        site.ref, Outcome(site.name, site.syntax, kind, (), outside_name), site.start, site.end
    )


def result_among(body: Body, overloads: Sequence[Entity], receiver: Type) -> Type:
    """What a member with no parameters gives, where its call is not written."""
    choice = choose(body.world, tuple(overloads), receiver, None, (), False)
    return _result(body, Site(-1, "", [], 0, 0), choice) if choice.functions else UNKNOWN
