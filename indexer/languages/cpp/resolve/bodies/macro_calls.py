"""A macro's use in code, which is a call of the macro."""

from __future__ import annotations

from functools import partial
from itertools import chain, repeat

from indexer.graph.rows import Outcome, SymbolId
from indexer.incremental.memo import pure
from indexer.languages.cpp.facts.nodes import Node, Ref
from indexer.languages.cpp.facts.written import Name, Part

from ..model.channels import LIKELY, NEVER, MacroHeader
from ..model.types import UNKNOWN, Type, guessed
from ..names.grading import Reach, Target, graded
from ..preprocessor.conditions import body_of
from .body import Body
from .invoking import Site

_MAX_ALIASES = 4
_MAX_NESTING = 6  # Of macros whose values are those of other macros.


def _in_force(body: Body, name: str, offset: int) -> list[tuple[int, MacroHeader]]:
    """Inside its own body, a macro's name means something else."""
    found = body.macros.at(name, body.line(offset)) if name != body.macro else []
    return [] if found and found[0][0] == NEVER and not body.is_foreign(offset) else found


def call_macro(body: Body, site: Site) -> bool:
    """Add the site if the name is a macro's. One without parameters needs no parentheses."""
    ranked = _in_force(body, site.name, site.start)
    if not ranked:
        return False
    best, first = ranked[0]
    if first.ordinal < 0 or (first.is_function and site.syntax == "reference"):
        return False
    if best < LIKELY and body.lookup.find((Part(site.name),)).entities:
        return False  # A function is the default, and the macro replaces it on request.
    here = body.likelihood(site.start)
    # Where it is not defined, a name such as `assert` is the system's.
    is_stand_in = best < min(here, LIKELY) and not site.name.isupper()
    least = LIKELY if is_stand_in else NEVER if here == NEVER else min(best, LIKELY)
    targets = [
        (chance >= least, Target(SymbolId(one.path, site.name, one.ordinal)))
        for chance, one in ranked
        if one.ordinal >= 0
    ]
    reach = Reach(
        *(tuple(t for is_kept, t in targets if is_kept == kept) for kept in (True, False))
    )
    is_sure = len(ranked) == 1 and best >= LIKELY and body.world.sees(body.path, first.path)
    outcome = Outcome(
        site.name,
        "call",
        "macro",
        graded(reach, is_sure, "scope"),
        site.name if is_stand_in else None,
    )
    body.add_site(site.ref, outcome, site.start, site.end)
    body.types[site.ref] = partial(value_of, body, site)
    return True


def value_of(body: Body, site: Site) -> Type:
    """The type of a macro's use, if its body is one expression."""
    ranked = _in_force(body, site.name, site.start)
    if not ranked or body.nesting >= _MAX_NESTING:
        return UNKNOWN
    macro = body_of(body.world, site.name, ranked[0][1])
    if (macro.parameters is None) != (site.syntax == "reference"):
        return UNKNOWN
    given = body.argument_types(site.arguments)
    key = site.name, macro, given, body.lookup, body.this, body.nesting
    if (known := body.sites.macro_types.get(key)) is None:
        nodes, value = _expression(macro.text, body.is_c)
        inner = body.silent(nodes, site.name)
        padded = chain(given, repeat(UNKNOWN))
        inner.parameters = dict(zip(macro.parameters or (), padded, strict=False))
        inner.run()
        known = body.sites.macro_types[key] = inner.type(value)
        inner.close()
    return guessed(known, len(ranked) > 1)


@pure
def _expression(text: str, is_c: bool) -> tuple[list[Node], Ref]:
    # A file that is only resolved again often needs no parser.
    from indexer.languages.cpp.extract import expression_nodes

    return expression_nodes(text, is_c)


def aliased(body: Body, name: Name, offset: int) -> Name:
    """What a name is replaced by, as after `#define release free`."""
    for _ in range(_MAX_ALIASES):
        last = name[-1]
        ranked = _in_force(body, last.name, offset) if len(name) == 1 else []
        if not ranked or not ranked[0][1].alias or ranked[0][1].alias == last.name:
            break
        if ranked[0][0] < LIKELY and body.lookup.find(name).entities:
            break
        *outer, inner = ranked[0][1].alias.split("::")
        name = (*map(Part, outer), Part(inner, last.arguments))
    return name
