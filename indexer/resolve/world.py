"""The only way to read another file.

Invariant: each function here records the key that it reads, whether or not it finds anything.
`keys.changed_keys` must cover all that a caller may learn from the answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from indexer.facts.model import Facts, Scope
from indexer.facts.nodes import ABSENT, Node, Ref
from indexer.resolve import keys
from indexer.resolve.layout import Layout, Location
from indexer.resolve.memo import Memo, remembered
from indexer.resolve.values import Atom, Id, Value, decode_atom

_NO_SCOPE = Scope("module")


class Sources(Protocol):
    def facts(self, path: str) -> Facts:
        """A file's Facts, which are empty if there is no such file."""

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        """The encoded atoms that any file put under a key, sorted and each once."""


class World(Memo):
    def __init__(self, layout: Layout, sources: Sources) -> None:
        super().__init__()
        self.layout = layout
        self.sources = sources
        self.atoms: dict[bytes, Atom] = {}
        self.generalised: dict[Atom, Value] = {}

    def nodes(self, path: str) -> list[Node]:
        """Unrecorded: a key covers the nodes below the refs that it hands out."""
        return self.sources.facts(path).nodes


def _scope(world: World, definition: Id) -> Scope:
    path, _, key = definition.rpartition(":")
    return world.sources.facts(path).scopes.get(key, _NO_SCOPE)


@remembered
def header(world: World, definition: Id) -> Scope:
    """A definition, of which only the header may be used: not its names, body or sites."""
    world.note_read(keys.header(definition))
    return _scope(world, definition)


def exists(world: World, definition: Id) -> bool:
    return header(world, definition) is not _NO_SCOPE


@remembered
def body(world: World, function: Id) -> tuple[Ref, Ref]:
    """What a function returns and what it yields."""
    world.note_read(keys.body(function))
    scope = _scope(world, function)
    return scope.returns, scope.yields


@remembered
def binding(world: World, definition: Id, name: str) -> tuple[Ref, Ref]:
    """What a scope binds to a name, and what a class's methods assign to `self.name`."""
    world.note_read(keys.name(definition, name))
    scope = _scope(world, definition)
    return scope.names.get(name, ABSENT), scope.attributes.get(name, ABSENT)


@remembered
def bound_names(world: World, definition: Id) -> tuple[str, ...]:
    world.note_read(keys.names(definition))
    return tuple(_scope(world, definition).names)


@remembered
def exports(world: World, path: str) -> tuple[list[Ref], frozenset[str] | None, bool]:
    """A module's star imports, its `__all__`, and whether that holds more."""
    world.note_read(keys.exports(path))
    facts = world.sources.facts(path)
    listed = None if facts.exported is None else frozenset(facts.exported)
    return facts.star_imports, listed, facts.exports_more


@remembered
def location(world: World, stem: str) -> Location | None:
    world.note_read(keys.location(stem))
    return world.layout.locations.get(stem)


@remembered
def providers(world: World, name: str) -> list[str]:
    world.note_read(keys.providers(name))
    return world.layout.providers.get(name, [])


@remembered
def published(world: World, key: str) -> Value:
    """What the rounds on definitions and ancestry put under a key."""
    world.note_read(key)
    return _contributed(world, key)


@remembered
def flowed(world: World, key: str) -> Value:
    """What the flow rounds so far put under a key."""
    world.note_read(key, may_grow=True)
    return _contributed(world, key)


def _contributed(world: World, key: str) -> Value:
    atoms = world.atoms
    return tuple(
        [
            atoms.get(encoded) or atoms.setdefault(encoded, decode_atom(encoded))
            for encoded in world.sources.contributed(key, world.round)
        ]
    )
