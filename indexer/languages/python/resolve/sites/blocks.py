"""Resolve a file's operations a few functions at a time, so that a change repeats only those."""

from __future__ import annotations

from typing import NamedTuple

from indexer.graph import sites
from indexer.incremental.memo import pure
from indexer.languages import border
from indexer.languages.faults import Faults
from indexer.languages.python.facts.model import Facts, Operation
from indexer.languages.python.forms import is_template

from ..infer.frames import Frame
from ..model.world import World
from . import native, operations, templates, uses

# Each block evaluates anew what it shares with others, so small ones slow a rebuild down.
_LEAST_OPERATIONS = 64


class Block(NamedTuple):
    outcomes: list[operations.Outcomes]  # Both are by operation.
    uses: list[uses.Uses]
    fault: str | None


def bounds(facts: Facts) -> list[tuple[int, int]]:
    """Each block's operations. They are numbered as they first occur, and cut between functions."""
    cuts, total = [0], len(facts.operations)
    for scope in facts.scopes.values() if total > _LEAST_OPERATIONS else ():
        if scope.sites and scope.kind in ("function", "method"):
            end = max(sites.operations_of(scope.sites)) + 1
            is_outermost = facts.scopes[scope.parent].kind in ("module", "class")
            if is_outermost and cuts[-1] + _LEAST_OPERATIONS <= end < total:
                cuts.append(end)
    return list(zip(cuts, [*cuts[1:], total], strict=True))


def resolve(world: World, path: str, start: int, stop: int) -> Block:
    frame, faults = Frame(world, path), Faults()
    own = world.facts(path).operations[start:stop]
    found = outcomes(frame, own, faults)
    used = faults.guarded(own[0].name, uses.of_operations, frame, own) if own else []
    if faults.last:
        world.read_anything()
    return Block(found, used or [()] * len(own), faults.last)


def outcomes(frame: Frame, own: list[Operation], faults: Faults) -> list[operations.Outcomes]:
    kind = native.NativeSites if border.has_extensions(frame.world) else operations.SiteResolver
    kind = templates.TemplateSites if is_template(frame.path) else kind
    resolver, found = kind(frame), []
    for operation in own:
        try:
            one = resolver.outcomes(operation)
        except Exception as error:
            faults.note(operation.name, error)
            one = operations.unresolved(operation)
        found.append(one and _shared(one))
    return found


@pure
def _shared(outcomes: operations.Outcomes) -> operations.Outcomes:
    return outcomes
