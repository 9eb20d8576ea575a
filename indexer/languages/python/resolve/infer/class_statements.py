"""Evaluate what a `class` statement names as its bases and its metaclass."""

from __future__ import annotations

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts.nodes import ABSENT

from ..model.ids import Id, Mro, is_workspace, path_of
from ..model.values import BY_ARGUMENT, UNKNOWN, Builtin, Class, Instance, Outside
from ..model.world import World
from . import frames, hierarchy, typings


@inferred(on_exhaustion=(hierarchy.UNKNOWN_BASE,))
def written_bases(world: World, class_id: Id) -> tuple[str, ...]:
    frame = frames.Frame(world, path_of(class_id))
    found: list[str] = []
    for ref in world.header(class_id).bases:
        value = frame.value(ref)
        options = typings.instances(value, keep_special=True)
        own = [atom.id for atom in options if type(atom) is Instance and atom.id != class_id]
        outside = [
            a.name.removesuffix("()") for a in options if type(a) is Builtin or type(a) is Outside
        ]
        # Of several possible bases none is sure, which an unknown base ahead of them expresses.
        may_be_other = own and (BY_ARGUMENT[0] in value or UNKNOWN[0] in value)
        if len(own) > 1 or may_be_other or not (own or outside):
            found.append(hierarchy.UNKNOWN_BASE)
        found += own[:1] or outside[:1]
    return tuple(name for name in dict.fromkeys(found) if name != hierarchy.OBJECT)


def metaclass(world: World, class_id: Id) -> Id | None:
    return _metaclass(world, hierarchy.mro_of(world, class_id))


@remembered
def _metaclass(world: World, mro: Mro) -> Id | None:
    if is_workspace(mro[0]) and world.header(mro[0]).metaclass != ABSENT:
        return own_metaclass(world, mro[0])
    return _metaclass(world, mro[1:]) if len(mro) > 1 else None


@inferred(on_exhaustion=None, on_recursion=None)
def own_metaclass(world: World, class_id: Id) -> Id | None:
    value = frames.Frame(world, path_of(class_id)).value(world.header(class_id).metaclass)
    return next((atom.id for atom in value if type(atom) is Class), None)
