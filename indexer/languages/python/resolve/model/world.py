"""The only way to read another file.

Invariant: a read records its key, whether or not it finds anything. Two exceptions say why not.
`keys.changed_keys` must cover all that a caller may learn from the answer.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple
from zlib import crc32

from indexer.incremental.keys import ANYTHING, HASH_SHIFT
from indexer.incremental.memo import Memo, growing, recorded
from indexer.incremental.reads import Reads
from indexer.languages.interface import Inputs
from indexer.languages.python.facts.model import Facts, Scope
from indexer.languages.python.facts.nodes import ABSENT, Node, Ref
from indexer.languages.python.resolve.model import keys
from indexer.languages.python.resolve.model.layout import Location, PythonLayout
from indexer.languages.python.resolve.model.limits import MAX_DEPTH
from indexer.languages.python.resolve.model.values import Atom, Id, Value, decode_atom

_NO_SCOPE = Scope("module")
UNBOUND = ABSENT, ABSENT


class Exports(NamedTuple):
    stars: list[Ref]
    listed: frozenset[str] | None  # `__all__`.
    has_more: bool  # `__all__` also holds names that are computed.
    has_conditional_star: bool


class World(Memo):
    def __init__(self, layout: PythonLayout, inputs: Inputs[Facts]) -> None:
        super().__init__(Reads(layout.projects.of), MAX_DEPTH)
        self.projects = layout.projects
        self.facts = cache(lambda path: inputs.facts(path) or Facts())
        self.layout = layout
        self.inputs = inputs
        self.atoms: dict[bytes, Atom] = {}
        self.generalised: dict[Value, Value] = {}
        self.contexts: dict[Value, Value] = {}
        # Unrecorded: a key covers the nodes below the refs that it hands out.
        self.nodes = cache(lambda path: self.facts(path).nodes)
        self.namespaces: dict[Id, _Namespace] = {}


# A scope's names and attributes, and what the numbers of their keys start from.
_Namespace = tuple[dict[str, Ref], dict[str, Ref], int, int]


def _scope(world: World, definition: Id) -> Scope:
    path, _, key = definition.rpartition(":")
    return world.facts(path).scopes.get(key, _NO_SCOPE)


@recorded
def header(world: World, definition: Id) -> tuple[str, Scope]:
    """A definition, of which only the header may be used: not its names, body or sites."""
    return keys.header(definition), _scope(world, definition)


def exists(world: World, definition: Id) -> bool:
    return header(world, definition) is not _NO_SCOPE


@recorded
def body(world: World, function: Id) -> tuple[str, tuple[Ref, Ref]]:
    """What a function returns and what it yields."""
    scope = _scope(world, function)
    return keys.body(function), (scope.returns, scope.yields)


def binding(world: World, definition: Id, name: str) -> tuple[Ref, Ref]:
    """What a scope binds to a name, and what a class's methods assign to `self.name`.

    These reads are too many to remember, so only the start of their keys' hash is.
    """
    names, attributes, base, start = world.namespaces.get(definition) or _opened(world, definition)
    world.read.append(base | crc32(name.encode(), start) >> HASH_SHIFT)
    return names.get(name, ABSENT), attributes.get(name, ABSENT)


def _opened(world: World, definition: Id) -> _Namespace:
    scope, prefix = _scope(world, definition), keys.name(definition, "")
    opened = scope.names, scope.attributes, world.reads.base_of(prefix), crc32(prefix.encode())
    world.namespaces[definition] = opened
    return opened


def bound_node(world: World, definition: Id, name: str) -> Node | None:
    """The expression that a scope binds to a name."""
    ref = binding(world, definition, name)[0]
    return None if ref == ABSENT else world.nodes(definition.rpartition(":")[0])[ref]


@recorded
def bound_names(world: World, definition: Id, prefix: str, suffix: str) -> tuple[str, list[str]]:
    bound = _scope(world, definition).names
    found = [name for name in bound if name.startswith(prefix) and name.endswith(suffix)]
    return keys.names(definition, prefix, suffix), sorted(found)


@recorded
def exports(world: World, path: str) -> tuple[str, Exports]:
    facts = world.facts(path)
    listed = None if facts.exported is None else frozenset(facts.exported)
    found = Exports(facts.star_imports, listed, facts.exports_more, facts.has_conditional_star)
    return keys.exports(path), found


@recorded
def location(world: World, stem: str) -> tuple[str, Location | None]:
    return keys.location(stem), world.layout.locations.get(stem)


@recorded
def providers(world: World, name: str) -> tuple[str, list[str]]:
    return keys.providers(name), world.layout.providers.get(name, [])


def anything(world: World) -> None:
    """Have the file that is being resolved go through the rounds again after every edit."""
    world.read.append(world.reads.of(ANYTHING))


def published(world: World, key: str) -> Value:
    """What the rounds on definitions and ancestry put under a key."""
    world.read.append(world.reads.of(key))
    return _contributed(world, key)


@growing
def flowed(world: World, key: str) -> Value:
    """What the flow rounds so far put under a key."""
    return _contributed(world, key)


def unrecorded(world: World, key: str) -> Value:
    """Like `published`, for a caller that has another key to tell it of each change that counts."""
    return _contributed(world, key)


def _contributed(world: World, key: str) -> Value:
    given, atoms = world.inputs.contributed(key, world.round), world.atoms
    if not given:
        return ()
    return tuple([atoms.get(one) or atoms.setdefault(one, decode_atom(one)) for one in given])
