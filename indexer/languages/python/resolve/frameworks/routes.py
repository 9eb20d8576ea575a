"""What all web frameworks share: give each route its whole path, and find one by URL or by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from indexer.incremental.channels import Channel, Contribution, FolderChannel
from indexer.incremental.memo import remembered
from indexer.languages.python.facts.model import Facts

from ..model.values import HOLE, Text, Url, Value
from ..model.world import World
from . import mounts, url_patterns
from .calls import trigger
from .interface import Framework
from .objects import definitions

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
PACKAGES = ("django", "rest_framework", "flask", "quart", "fastapi", "starlette")


class Route(Struct, frozen=True, array_like=True):
    """As it is declared, below its router."""

    router: str  # Empty if that is not known.
    path: str
    methods: tuple[str, ...]  # In capitals. None at all means any.
    handlers: Value  # The functions and classes that it is a way in to.
    names: tuple[str, ...] = ()
    steps: Value = ()


class Endpoint(Struct, frozen=True, array_like=True, cache_hash=True):
    """A route in one of the places where its router hangs."""

    application: str | None
    segments: url_patterns.Segments
    methods: tuple[str, ...]
    namespaces: tuple[str, ...]
    runs: Value
    test_file: str  # The test that declares it, if one does.


ROUTES = Channel[Route]("routes")  # At the file that declares them.
ENDPOINTS = FolderChannel[Endpoint]("endpoints")  # At the root: all, and those of each name.


class Routes(Framework):
    packages = PACKAGES

    def publish(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for route in ROUTES.at(path).read(world):
            for chain in mounts.chains(world, route.router):
                yield from _published(world, path, route, chain)


FRAMEWORK = Routes()


def _published(
    world: World, path: str, route: Route, chain: mounts.Chain
) -> Iterator[Contribution]:
    whole = re.sub("//+", "/", "".join(("/", *chain.prefixes, route.path)))
    segments = url_patterns.of_route(whole if chain.application else f"{HOLE}{whole}")
    runs = chain.steps + route.steps + route.handlers
    home = path if world.is_test(path) else ""
    for name in ("", *route.names):
        *outer, last = _words(name)
        namespaces = (*_words(":".join(chain.namespaces)), *outer)
        fields = segments, route.methods, tuple(filter(None, namespaces)), runs, home
        yield ENDPOINTS.at("", last).put(Endpoint(chain.application, *fields))
    if not chain.is_in_test or home:
        shown = whole if chain.application else f"{whole} (prefix unknown)"
        for handler in definitions(route.handlers):
            for method in route.methods or ("ANY",):
                yield trigger(path, handler.id, "route", f"{method} {shown}")


def _words(name: str) -> list[str]:
    """Django writes `shop:detail`, and Flask `shop.detail` or, within `shop`, `.detail`."""
    return re.split("[:.]", name)


def path_of_value(value: Value) -> str:
    """A route's path or prefix. It is empty if none is given, and a HOLE if it is not known."""
    texts = {a.text if type(a) is Url else str(a.value) for a in value if isinstance(a, Text | Url)}
    return texts.pop() if len(texts) == 1 else HOLE if value else ""


@remembered
def endpoints(world: World, name: str) -> tuple[Endpoint, ...]:
    """Those that bear a name or, for an empty one, all."""
    return ENDPOINTS.at("", name).read(world)


@remembered
def at_url(world: World, url: Url) -> list[Endpoint]:
    return matching(partial(endpoints, world), url)


def matching(by_name: Callable[[str], Sequence[Endpoint]], url: Url) -> list[Endpoint]:
    """`by_name` gives what `endpoints` does."""
    if url.is_route_name:
        return _named(by_name, url.text.removesuffix("?"))
    segments = url_patterns.of_url(url.text)
    if not url_patterns.is_telling(segments):
        return []
    # A route that is all wildcards for want of its prefix would fit every URL.
    placed = list(filter(_is_placed, by_name("")))
    found = [one for one in placed if url_patterns.match(one.segments, segments)]
    if HOLE in url.text and not any(url_patterns.has_wildcard(one.segments) for one in found):
        # No route has a parameter for the unknown part, so it is a piece of path, of any length.
        segments = url_patterns.of_url(url.text, url_patterns.MANY)
        return [one for one in placed if url_patterns.match(one.segments, segments)]
    return found


def _is_placed(endpoint: Endpoint) -> bool:
    return bool(endpoint.application) or url_patterns.is_telling(endpoint.segments)


def _named(by_name: Callable[[str], Sequence[Endpoint]], written: str) -> list[Endpoint]:
    *outer, name = _words(written)
    found = by_name(name) if name else ()
    namespaces = tuple(outer)
    exact = [one for one in found if one.namespaces == namespaces]
    # The outer namespaces of a route with an unknown prefix are not known either.
    loose = (one for one in found if not one.application)
    inner = [
        one for one in loose if namespaces[::-1][: len(one.namespaces)] == one.namespaces[::-1]
    ]
    return exact or inner or list(found)
