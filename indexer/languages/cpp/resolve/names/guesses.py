"""What a call may run, by its name alone, when a lookup has found nothing."""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.cpp.facts import entries as specs

from ..model import channels
from ..model.types import Entity
from ..model.world import World
from . import classes
from .lookup import anywhere, class_of
from .overloads import overload_set, takes

_MAX_SCOPES = 24  # A name that more scopes declare says nothing.
# The standard library has these too, so one class of the workspace is no better a guess.
STANDARD_MEMBERS = frozenset({
    "append", "assign", "at", "back", "begin", "c_str", "capacity", "clear", "close", "compare",
    "contains", "count", "data", "emplace", "emplace_back", "empty", "end", "erase", "find",
    "first", "flush", "front", "get", "has_value", "insert", "join", "length", "load", "lock",
    "name", "ok", "open", "pop", "pop_back", "push", "push_back", "read", "release", "reserve",
    "reset", "resize", "second", "size", "store", "str", "substr", "swap", "top", "unlock", "value",
    "wait", "what", "write",
})  # fmt: skip


@remembered
def _namesakes(world: World, name: str) -> tuple[Entity, ...]:
    if len(channels.DECLARERS.at("", name).read(world)) > _MAX_SCOPES:
        return ()
    functions = [one for one in anywhere(world, name) if isinstance(one.spec, specs.Function)]
    return tuple([Entity(one, class_of(world, one)) for one in functions])


def guesses(
    world: World, path: str, name: str, count: int | None, *, is_method: bool, is_generic: bool
) -> tuple[tuple[Entity, ...], tuple[Entity, ...]]:
    """Functions that take `count` arguments, and those of the only scope that can be meant."""
    fitting = [one for one in _namesakes(world, name) if takes(one, count)]
    fitting = [one for one in fitting if bool(one.owner) == is_method]
    seen = [one for one in fitting if world.sees(path, one.declaration.path)]
    # A template is used with classes that its own file does not include.
    found = (not is_generic and seen) or [
        one for one in fitting if one in seen or not one.declaration.is_internal
    ]
    # An override is reached through the method that it overrides.
    owners = {one.owner.name for one in found if one.owner}
    roots = tuple(
        one
        for one in found
        if not one.owner
        or not any(d and a.name in owners for a, d in classes.ancestors(world, one.owner).items())
    )
    is_sole = len({one.declaration.scope for one in roots}) == 1 and name not in STANDARD_MEMBERS
    sole = roots if is_sole and (seen or not is_method) else ()
    return overload_set(world, tuple(found)), overload_set(world, sole)
