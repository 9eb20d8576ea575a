"""A `.pyi` file beside a module lends it annotations. The module keeps the definitions."""

from __future__ import annotations

from ..model.ids import Id, id_of, key_of, path_of
from ..model.world import World


def _counterpart(world: World, definition: Id, suffix: str) -> Id | None:
    stem = path_of(definition).rpartition(".")[0]
    place = world.location(stem)
    if not (place and place.has_stub):
        return None
    other = id_of(stem + suffix, key_of(definition).partition("#")[0])
    return other if world.exists(other) else None


def _is_stub(definition: Id) -> bool:
    return path_of(definition).endswith(".pyi")


def stub_of(world: World, definition: Id) -> Id | None:
    return None if _is_stub(definition) else _counterpart(world, definition, ".pyi")


def implementation_of(world: World, definition: Id) -> Id:
    return (_is_stub(definition) and _counterpart(world, definition, ".py")) or definition
