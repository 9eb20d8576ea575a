"""A `.pyi` file beside a module lends it annotations. The module keeps the definitions."""

from __future__ import annotations

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT
from indexer.languages.python.resolve.infer import frames
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.values import Id, Value, key_of, known, path_of
from indexer.languages.python.resolve.model.world import World


def _counterpart(world: World, definition: Id, suffix: str) -> Id | None:
    stem = path_of(definition).rpartition(".")[0]
    place = read.location(world, stem)
    if not (place and place.has_stub):
        return None
    other = f"{stem}{suffix}:{key_of(definition).partition('#')[0]}"
    return other if read.exists(world, other) else None


def stub_of(world: World, definition: Id) -> Id | None:
    return None if ".pyi:" in definition else _counterpart(world, definition, ".pyi")


def implementation_of(world: World, definition: Id) -> Id:
    return (".pyi:" in definition and _counterpart(world, definition, ".py")) or definition


def declared(world: World, scope: Id, name: str) -> Value:
    """The type that a stub declares for a module's or class's variable."""
    stub = stub_of(world, scope)
    ref = read.binding(world, stub, name)[0] if stub else ABSENT
    if not stub or ref == ABSENT or type(world.nodes(path_of(stub))[ref]) is not nodes.Declared:
        return ()
    return known(frames.Frame(world, path_of(stub)).value(ref))
