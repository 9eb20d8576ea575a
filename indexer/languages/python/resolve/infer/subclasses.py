"""What lies below a class.

Much code depends on a central class, and subclasses come and go. So the list of descendants is
read only where it is needed whole; other questions read keys that change less often.

A class is *tall* if the shortest way to some descendant has more than MAX_LISTED_LEVELS steps.
It has no such list.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, filterfalse
from typing import NamedTuple

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT

from ..model import channels
from ..model.channels import Extent
from ..model.ids import Id, Mro, id_of, is_workspace
from ..model.limits import MAX_LISTED_LEVELS, MAX_RELATIVES, MAX_UNION
from ..model.rounds import FIRST_FLOW_ROUND
from ..model.views import UNBOUND
from ..model.world import World
from . import hierarchy

Below = dict[Id, Mro]  # Descendants, each with its MRO if it has several bases.


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """Gather what is below each class once, so that others read one key and not thousands."""
    for key, scope in facts.scopes.items():
        if scope.kind != "class":
            continue
        class_id = id_of(path, key)
        if scope.bases and len(hierarchy.bases(world, class_id)) > 1:
            yield channels.ALL_JOINED_MROS.at("").put(hierarchy.mro_of(world, class_id))
        if _is_tall(world, class_id):
            projects = tuple(sorted(world.projects.folders))
            yield channels.EXTENT.at(class_id).put(Extent(-1, projects, is_listed=False))
        elif _children(world, class_id) and (below := _gathered(world, class_id)):
            yield channels.DESCENDANTS.at(class_id).put(tuple(below))
            if mros := tuple(filter(None, below.values())):
                yield channels.JOINED_MROS.at(class_id).put(mros)
            yield channels.EXTENT.at(class_id).put(_measured(world, below))


def _is_tall(world: World, class_id: Id) -> bool:
    level, seen = {class_id}, {class_id}
    for _ in range(MAX_LISTED_LEVELS + 1):
        if not (level := {child for one in level for child in _children(world, one)} - seen):
            return False
        seen |= level
    return True


@remembered
def _children(world: World, class_id: Id) -> Below:
    # With one base, a class's MRO tells nothing that its base's does not.
    return {
        child.id: () if child.base_count == 1 else hierarchy.mro_of(world, child.id)
        for child in channels.CHILDREN.at(class_id).read(world)
    }


@remembered
def _gathered(world: World, class_id: Id) -> Below:
    found: Below = {}
    pending = [class_id]
    for current in pending:
        # Down a chain of only children, the rest has often been gathered already.
        if current is pending[-1] and found and world.knows(_gathered, current):
            rest = _gathered(world, current)
            if class_id not in rest and found.keys().isdisjoint(rest):
                return found | rest
        for child, mro in _children(world, current).items():
            if child not in found and child != class_id:
                found[child] = mro
                pending.append(child)
    return found


def _measured(world: World, below: Below) -> Extent:
    most = next((limit for limit in (0, MAX_UNION, MAX_RELATIVES) if len(below) <= limit), -1)
    classes = [*below, *chain(*map(hierarchy.inside, filter(None, below.values())))]
    return Extent(most, tuple(world.projects.of_all(classes)))


@remembered
def _extent(world: World, class_id: Id) -> Extent:
    if world.round < FIRST_FLOW_ROUND:
        return _measured(world, _gathered(world, class_id))
    return next(iter(channels.EXTENT.at(class_id).read(world)), Extent(0, ()))


@remembered
def descendants(world: World, class_id: Id) -> Collection[Id]:
    if world.round < FIRST_FLOW_ROUND or not _extent(world, class_id).is_listed:
        return _gathered(world, class_id)
    return next(iter(channels.DESCENDANTS.at(class_id).read(world)), ())


def few_descendants(world: World, class_id: Id, limit: int) -> Collection[Id] | None:
    """None if there are more than the limit, which is MAX_UNION or MAX_RELATIVES."""
    extent = _extent(world, class_id)
    # A tall class has a descendant on each level, which is too many for a lower limit.
    if not extent.is_listed and limit > MAX_LISTED_LEVELS:
        extent = _measured(world, _gathered(world, class_id))
    return descendants(world, class_id) if 0 <= extent.limit <= limit else None


def _descendant_test(world: World, class_id: Id) -> Callable[[Id], bool]:
    """What tells a class's descendants from other classes."""
    if _extent(world, class_id).is_listed:
        return _unrecorded_descendants(world, class_id).__contains__
    return lambda one: one != class_id and class_id in hierarchy.mro_of(world, one)


@remembered
def _unrecorded_descendants(world: World, class_id: Id) -> Collection[Id]:
    """Only to test a name's definers against, whose key changes when their ancestors do.

    Recording this read would resolve every user of a class again for each new subclass.
    """
    if world.round < FIRST_FLOW_ROUND:
        return _gathered(world, class_id)
    key = channels.DESCENDANTS.at(class_id)
    return set().union(*key.channel.peek(world, key.text))


@remembered
def joined_mros(world: World, class_id: Id) -> list[Mro]:
    """The MROs of the descendants that have several bases, by how early this class comes.

    Callers take the first that fits, so the order must not depend on where they were read.
    """
    mros: Iterable[Mro]
    if world.round < FIRST_FLOW_ROUND:
        mros = _gathered(world, class_id).values()
    elif _extent(world, class_id).is_listed:
        mros = chain(*channels.JOINED_MROS.at(class_id).read(world))
    else:
        mros = channels.ALL_JOINED_MROS.at("").read(world)
    below = [mro for mro in mros if class_id in mro[1:]]
    return sorted(below, key=lambda mro: (mro.index(class_id), mro))


@remembered
def joined(world: World, class_id: Id) -> dict[Id, list[Mro]]:
    """The classes in those MROs, apart from this one's own, each with the MROs it is in."""
    mros = joined_mros(world, class_id)
    own = set(hierarchy.mro_of(world, class_id) if mros else ())
    found: dict[Id, list[Mro]] = {}
    for mro in mros:
        for name in mro:
            if name not in own and is_workspace(name):
                found.setdefault(name, []).append(mro)
    return found


class Redefiner(NamedTuple):
    owner: Id  # The class that has the name.
    host: Id  # The descendant that gets it from there, or the owner if there are several.


def redefiners(world: World, class_id: Id, name: str) -> tuple[Redefiner, ...]:
    """Where an instance of a subclass may find a name instead."""
    if not _extent(world, class_id).limit or (name.startswith("__") and not name.endswith("__")):
        return ()
    return _redefiners(world, class_id, name)


@remembered
def _redefiners(world: World, class_id: Id, name: str) -> tuple[Redefiner, ...]:
    is_below, mixins = _descendant_test(world, class_id), joined(world, class_id)
    if hierarchy.is_special(name):
        owners = list(filter(is_below, hierarchy.special_definers(world, class_id, name)))
        # A class that a descendant mixes in may have another root, and so not be listed.
        mixed = filterfalse(is_below, mixins)
        owners += [one for one in mixed if world.binding(one, name) != UNBOUND]
    else:
        projects = _extent(world, class_id).projects
        owners = [one for project in projects for one in hierarchy.definers(world, project, name)]
    found = []
    for owner in owners:
        if is_below(owner):
            found.append(Redefiner(owner, owner))
        elif owner in mixins:
            is_member = world.binding(owner, name).member != ABSENT
            hosts = [
                Id(mro[0])
                for mro in mixins[owner]
                if not is_member or hierarchy.first_owner(world, mro, name) == owner
            ]
            if hosts:
                found.append(Redefiner(owner, hosts[0] if len(hosts) == 1 else owner))
    return tuple(found)


def relatives(world: World, class_id: Id) -> list[Id]:
    """The descendants and the classes that they mix in, unless there are too many."""
    below = few_descendants(world, class_id, MAX_RELATIVES)
    return [*below, *joined(world, class_id)] if below else []


@remembered
def implementers(world: World, protocol: Id, name: str) -> tuple[Id, ...]:
    """The classes that define a name for some class with all of a Protocol's members."""
    members = hierarchy.protocol_members(world, protocol)
    return tuple(
        owner
        for project in sorted(world.projects.folders)
        for owner in hierarchy.definers(world, project, name)
        if not hierarchy.is_protocol(world, owner)
        and any(
            all(hierarchy.has_attribute(world, one, member) for member in members)
            for one in (owner, *descendants(world, owner))
        )
    )
