"""Routers and groups of commands hang in one another. Follow one up to its application.

A router is known by an identity: that of the object, or the id of what holds its routes.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import remembered
from indexer.languages.python.forms import is_test

from ..model.limits import MAX_MOUNTS
from ..model.values import Atom, Value
from ..model.world import World


class Router(Struct, frozen=True, array_like=True):
    """What a router says of itself."""

    prefix: str = ""
    namespace: str = ""
    framework: str = ""  # For an application, which needs no mount: its `any_application`.


class Mount(Struct, frozen=True, array_like=True):
    parent: str
    prefix: str = ""
    namespace: str = ""  # In place of the router's own.
    steps: Value = ()
    replaces_prefix: bool = False
    is_in_test: bool = False


class Chain(NamedTuple):
    """One way from an application down to a router."""

    application: str | None = None  # None if the way up ends before one.
    prefixes: tuple[str, ...] = ()
    namespaces: tuple[str, ...] = ()
    steps: Value = ()  # What runs on the way: middleware, hooks and dependencies.
    is_in_test: bool = False
    top: str = ""  # The router at which the way up ends.


NO_NAMESPACE = ":"  # As a mount's, it only takes the router's own away.
_ANY = "*"

# All are at the root, by a router's identity.
_ROUTERS = FolderChannel[Router]("routers")
_MOUNTS = FolderChannel[Mount]("mounts")
_STEPS = FolderChannel[Atom]("router steps")


def any_application(framework: str) -> str:
    """Stands for an application that is not told from others. Its steps are those of them all."""
    return f"{_ANY}{framework}"


def describe(identity: str, router: Router) -> Contribution:
    return _ROUTERS.at("", identity).put(router)


def mount(path: str, identity: str, place: Mount) -> Contribution:
    fields = place.parent, place.prefix, place.namespace, place.steps, place.replaces_prefix
    return _MOUNTS.at("", identity).put(Mount(*fields, is_in_test=is_test(path)))


def add_steps(identity: str, steps: Value) -> Iterator[Contribution]:
    return map(_STEPS.at("", identity).put, steps)


def router(world: World, identity: str) -> Router:
    return next(iter(_ROUTERS.at("", identity).read(world)), Router())


def steps_of(world: World, identity: str) -> Value:
    return _STEPS.at("", identity).read(world)


@remembered
def chains(world: World, identity: str) -> list[Chain]:
    found: list[Chain] = []
    # Each entry is a router, the chain below it, and the routers that this has passed.
    pending: list[tuple[str, Chain, tuple[str, ...]]] = [(identity, Chain(), ())]
    while pending:
        if len(found) + len(pending) > MAX_MOUNTS or len(pending[-1][2]) > MAX_MOUNTS:
            return [Chain(steps=steps_of(world, identity))]
        current, below, passed = pending.pop()
        passed += (current,)
        own = router(world, current)
        places = [one for one in _MOUNTS.at("", current).read(world) if one.parent not in passed]
        below = below._replace(steps=steps_of(world, current) + below.steps)
        if all(place.is_in_test for place in places):
            shared = steps_of(world, own.framework) if own.framework else ()
            whole = _through(below, own, Mount("", steps=shared))
            is_application = own.framework or current.startswith(_ANY)
            found.append(
                whole._replace(application=current if is_application else None, top=current)
            )
        pending += [(place.parent, _through(below, own, place), passed) for place in places]
    return found


def _through(below: Chain, router: Router, place: Mount) -> Chain:
    prefixes = place.prefix, "" if place.replaces_prefix else router.prefix, *below.prefixes
    namespaces = place.namespace or router.namespace, *below.namespaces
    return Chain(
        None,
        tuple(filter(None, prefixes)),
        tuple(one for one in namespaces if one not in ("", NO_NAMESPACE)),
        place.steps + below.steps,
        below.is_in_test or place.is_in_test,
    )
