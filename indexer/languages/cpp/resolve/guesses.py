"""What a call may run, by its name alone, when a lookup has found nothing."""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.resolve import channels, classes
from indexer.languages.cpp.resolve.lookup import anywhere, class_of
from indexer.languages.cpp.resolve.overloads import overload_set, takes
from indexer.languages.cpp.resolve.types import Entity
from indexer.languages.cpp.resolve.world import World

_MAX_SCOPES = 24  # A name that more scopes declare says nothing.
# The standard library has these too, so one class of the workspace is no better a guess.
_STANDARD_MEMBERS = frozenset(
    [
        "append",
        "assign",
        "at",
        "back",
        "begin",
        "c_str",
        "capacity",
        "clear",
        "close",
        "compare",
        "contains",
        "count",
        "data",
        "emplace",
        "emplace_back",
        "empty",
        "end",
        "erase",
        "find",
        "first",
        "flush",
        "front",
        "get",
        "has_value",
        "insert",
        "join",
        "length",
        "load",
        "lock",
        "name",
        "ok",
        "open",
        "pop",
        "pop_back",
        "push",
        "push_back",
        "read",
        "release",
        "reserve",
        "reset",
        "resize",
        "second",
        "size",
        "store",
        "str",
        "substr",
        "swap",
        "top",
        "unlock",
        "value",
        "wait",
        "what",
        "write",
    ]
)


@remembered
def _namesakes(world: World, name: str) -> tuple[Entity, ...]:
    if len(channels.DECLARERS.at("", name).read(world)) > _MAX_SCOPES:
        return ()
    functions = [one for one in anywhere(world, name) if isinstance(one.spec, specs.Function)]
    return tuple([Entity(one, class_of(world, one)) for one in functions])


def guesses(
    world: World, path: str, name: str, count: int | None, *, is_method: bool
) -> tuple[tuple[Entity, ...], bool]:
    """Functions that take `count` arguments, and whether they are all that the file could mean."""
    fitting = [one for one in _namesakes(world, name) if takes(one, count)]
    fitting = [one for one in fitting if bool(one.owner) == is_method]
    seen = [one for one in fitting if world.sees(path, one.declaration.path)]
    found = seen or [one for one in fitting if not one.declaration.is_internal]
    # An override is reached through the method that it overrides.
    owners = {one.owner.name for one in found if one.owner}
    roots = tuple(
        one
        for one in found
        if not one.owner
        or not any(d and a.name in owners for a, d in classes.ancestors(world, one.owner).items())
    )
    is_sole = len({one.declaration.scope for one in roots}) == 1 and name not in _STANDARD_MEMBERS
    return overload_set(world, roots), is_sole and (bool(seen) or not is_method)
