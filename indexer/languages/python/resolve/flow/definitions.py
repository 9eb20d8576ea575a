"""Tell other files which classes a file defines, with their bases and their names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from hashlib import blake2b

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT

from ..infer import class_statements, hierarchy
from ..model import channels
from ..model.ids import Id, id_of
from ..model.values import Class
from ..model.world import World


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    for key, scope in facts.scopes.items():
        if scope.kind == "class":
            class_id = id_of(path, key)
            if scope.bases:
                yield from _bases(world, class_id)
            if scope.metaclass != ABSENT:
                yield from _metaclass(world, class_id)
            yield from _names(world, class_id, scope.names | scope.attributes)


def _bases(world: World, class_id: Id) -> Iterator[Contribution]:
    if bases := hierarchy.bases(world, class_id):
        yield channels.BASES.at(class_id).put(bases)
        for base in hierarchy.inside(bases):
            yield channels.CHILDREN.at(base).put(channels.Child(len(bases), class_id))


def _metaclass(world: World, class_id: Id) -> Iterator[Contribution]:
    if meta := class_statements.own_metaclass(world, class_id):
        for ancestor in hierarchy.inside(hierarchy.mro_of(world, meta)):
            yield channels.METACLASS_INSTANCES.at(ancestor).put(Class(class_id, True))


def _names(world: World, class_id: Id, names: Iterable[str]) -> Iterator[Contribution]:
    digest = blake2b("\0".join(hierarchy.mro_of(world, class_id)).encode(), digest_size=7).digest()
    definer = channels.Definer(int.from_bytes(digest), class_id)
    project = world.projects.of(class_id)
    for name in names:
        yield channels.DEFINERS.at(project, name).put(definer)
        for root in hierarchy.roots(world, class_id) if hierarchy.is_special(name) else ():
            yield channels.SPECIAL_DEFINERS.at(root, name).put(definer)
