"""Turn the functions that a call may mean into candidates.

Invariant: `certain` means that the lookup, the overload, the linkage and the dispatch each had
one answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from indexer.graph.rows import Candidate, SymbolId
from indexer.vocabulary import Evidence, ReasonName

from ..model.channels import LIKELY, Function, symbol_of
from ..model.types import Entity, Type, core
from ..model.world import World
from . import classes
from .functions import definitions, function_of, has_chunk, is_virtual, overriders

_PROBABLE_SCORE = 0.95  # Shared among the probable candidates of a call.
_POSSIBLE_SCORE = 0.1
_MAX_POSSIBLE = 8  # More rivals than this say nothing.


class Target(NamedTuple):
    callee: SymbolId
    reason: ReasonName = "direct"
    via: SymbolId | None = None
    collection: str | None = None


class Reach(NamedTuple):
    likely: tuple[Target, ...] = ()
    rivals: tuple[Target, ...] = ()  # For another platform, option or program.


def graded(reach: Reach, is_sure: bool, evidence: Evidence) -> tuple[Candidate, ...]:
    likely = list({one.callee: one for one in reach.likely}.values())
    chosen = {one.callee for one in likely}
    rivals = {one.callee: one for one in reach.rivals if one.callee not in chosen}
    is_certain = is_sure and len(likely) == 1 and not rivals
    score = 1.0 if is_certain else round(_PROBABLE_SCORE / max(len(likely), 1), 3)
    found = [
        Candidate(
            one.callee,
            "certain" if is_certain else "probable",
            one.reason,
            evidence,
            score,
            one.via,
            one.collection,
        )
        for one in likely
    ]
    for one in rivals.values() if len(rivals) <= _MAX_POSSIBLE else ():
        found.append(
            Candidate(
                one.callee, "possible", one.reason, evidence, min(score, _POSSIBLE_SCORE), one.via
            )
        )
    return tuple(found)


def reach_of(
    world: World, path: str, chosen: Sequence[Entity], receiver: Type | None, is_foreign: bool
) -> Reach:
    """`receiver` is given if the call dispatches. `is_foreign` code is for another platform."""
    likely: list[Target] = []
    rivals: list[Target] = []
    best = min(LIKELY, max(one.declaration.likelihood for one in chosen))
    for entity in chosen:
        function = function_of(entity)
        own, others = _linked(world, path, function, is_foreign)
        targets = [Target(symbol_of(one)) for one in own]
        if receiver and entity.owner and is_virtual(world, entity.owner, function):
            targets = _dispatched(world, path, function, receiver, targets)
        (likely if is_foreign or function.likelihood >= best else rivals).extend(targets)
        rivals += [Target(symbol_of(one)) for one in others]
    return Reach(tuple(likely), tuple(rivals))


def _linked(
    world: World, path: str, function: Function, is_foreign: bool
) -> tuple[Sequence[Function], Sequence[Function]]:
    """The definitions that a file most likely links to, and the others."""
    found = definitions(world, function)
    if not found:
        return [function] if "deleted" not in function.spec.traits else [], []
    if len(found) == 1 or is_foreign:
        return found, []
    kept = world.preferred(path, found)
    if kept[0].path == path:  # Another file's is then another program's.
        found = tuple(one for one in found if one.path == path)
    return kept, [one for one in found if one not in kept]


def _dispatched(
    world: World, path: str, method: Function, receiver: Type, own: list[Target]
) -> list[Target]:
    below = overriders(world, classes.instance(world, core(receiver))[0], method)
    via = symbol_of(method) if has_chunk(method) else own[0].callee if own else None
    overriding = [
        Target(symbol_of(definition), "interface_implementation", via)
        for one in below
        if "pure" not in one.spec.traits
        for definition in _linked(world, path, one, False)[0]
    ]
    is_pure = "pure" in method.spec.traits and "destructor" not in method.spec.traits
    return overriding if is_pure and overriding else own + overriding


def constructed(reach: Reach, cls: SymbolId) -> Reach:
    return Reach(*(tuple(one._replace(via=cls) for one in part) for part in reach))


def as_rivals(reach: Reach) -> Reach:
    return Reach((), (*reach.likely, *reach.rivals))


def with_reason(reach: Reach, reason: ReasonName) -> Reach:
    def changed(targets: Iterable[Target]) -> tuple[Target, ...]:
        return tuple(one._replace(reason=reason) for one in targets)

    return Reach(*map(changed, cast(Iterable[Iterable[Target]], reach)))
