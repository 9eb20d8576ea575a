"""What lies below a class.

Much code depends on a central class, and subclasses come and go. So the list of descendants is
read only where it is needed whole; other questions read keys that change less often.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from typing import NamedTuple

from indexer.incremental.memo import remembered
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT
from indexer.languages.python.resolve.infer import hierarchy
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.limits import FIRST_FLOW_ROUND, MAX_RELATIVES, MAX_UNION
from indexer.languages.python.resolve.model.values import (
    Atom,
    Class,
    Entry,
    Id,
    Text,
    Value,
    is_workspace,
)
from indexer.languages.python.resolve.model.world import World

Orders = dict[Id, "hierarchy.Lineage"]  # Classes, each with its order if it has several bases.


class _Outline(NamedTuple):
    most: int  # The first of our limits that the descendants fit in. Zero for none, -1 for more.
    projects: tuple[str, ...]  # Those of the descendants and of what they mix in.


def children_key(class_id: Id) -> str:
    return f"{class_id}|children"


def contribute(world: World, path: str, facts: Facts) -> Iterator[tuple[str, Atom]]:
    """Gather what is below each class once, so that others read one key and not thousands."""
    for key, scope in facts.scopes.items():
        if scope.kind == "class" and _children(world, class_id := f"{path}:{key}"):
            if not (below := _gathered(world, class_id)):
                continue
            yield f"{class_id}|descendants", Text("\0".join(below))
            if joins := ["\0".join(order) for order in filter(None, below.values())]:
                yield f"{class_id}|joins", Text("\0\0".join(joins))
            most, projects = _outlined(world, below)
            yield f"{class_id}|outline", Entry(most, Text("\0".join(projects)))


def _split(value: Value, separator: str = "\0") -> list[str]:
    return str(value[0].value).split(separator) if value and type(value[0]) is Text else []


@remembered
def _children(world: World, class_id: Id) -> Orders:
    found: Orders = {}
    for entry in read.published(world, children_key(class_id)):
        assert type(entry) is Entry and type(entry.atom) is Class
        # With one base a class adds nothing that its ancestors' own orders do not tell.
        found[entry.atom.id] = () if entry.key == 1 else hierarchy.mro(world, entry.atom.id)
    return found


@remembered
def _gathered(world: World, class_id: Id) -> Orders:
    found: Orders = {}
    pending = [class_id]
    for current in pending:
        for child, order in _children(world, current).items():
            if child not in found and child != class_id:
                found[child] = order
                pending.append(child)
    return found


def _outlined(world: World, below: Orders) -> _Outline:
    most = next((limit for limit in (0, MAX_UNION, MAX_RELATIVES) if len(below) <= limit), -1)
    classes = set(below).union(*map(hierarchy.inside, filter(None, below.values())))
    return _Outline(most, tuple(world.projects.of_all(classes)))


@remembered
def _outline(world: World, class_id: Id) -> _Outline:
    if world.round < FIRST_FLOW_ROUND:
        return _outlined(world, _gathered(world, class_id))
    for entry in read.published(world, f"{class_id}|outline"):
        assert type(entry) is Entry and type(entry.atom) is Text and type(entry.key) is int
        return _Outline(entry.key, tuple(str(entry.atom.value).split("\0")))
    return _Outline(0, ())


@remembered
def descendants(world: World, class_id: Id) -> Collection[Id]:
    if world.round < FIRST_FLOW_ROUND:
        return _gathered(world, class_id)
    return _split(read.published(world, f"{class_id}|descendants"))


def few_descendants(world: World, class_id: Id, limit: int) -> Collection[Id] | None:
    """None if there are more than the limit, which is MAX_UNION or MAX_RELATIVES."""
    return descendants(world, class_id) if 0 <= _outline(world, class_id).most <= limit else None


@remembered
def _unrecorded_descendants(world: World, class_id: Id) -> Collection[Id]:
    """Only to test a name's definers against: their entries change when their ancestors do."""
    if world.round < FIRST_FLOW_ROUND:
        return _gathered(world, class_id)
    return set(_split(read.unrecorded(world, f"{class_id}|descendants")))


@remembered
def joined_orders(world: World, class_id: Id) -> list[hierarchy.Lineage]:
    """The orders of the descendants that have several bases."""
    if world.round < FIRST_FLOW_ROUND:
        return [order for order in _gathered(world, class_id).values() if order]
    lines = _split(read.published(world, f"{class_id}|joins"), "\0\0")
    return [tuple(map(sys.intern, line.split("\0"))) for line in lines]


@remembered
def _joined(world: World, class_id: Id) -> dict[Id, list[hierarchy.Lineage]]:
    """The classes in those orders, apart from this one's own, each with the orders it is in."""
    own = set(hierarchy.mro(world, class_id))
    found: dict[Id, list[hierarchy.Lineage]] = {}
    for order in joined_orders(world, class_id):
        for name in order:
            if name not in own and is_workspace(name):
                found.setdefault(name, []).append(order)
    return found


def redefiners(world: World, class_id: Id, name: str) -> tuple[tuple[Id, Id], ...]:
    """Where an instance of a subclass may find a name instead: the owner, and that subclass."""
    if not _outline(world, class_id).most or (name.startswith("__") and not name.endswith("__")):
        return ()
    return _redefiners(world, class_id, name)


@remembered
def _redefiners(world: World, class_id: Id, name: str) -> tuple[tuple[Id, Id], ...]:
    below, mixins = _unrecorded_descendants(world, class_id), _joined(world, class_id)
    if hierarchy.is_special(name):
        owners = [one for one in hierarchy.kindred_definers(world, class_id, name) if one in below]
        # Of the classes in those orders, the descendants are already among the kindred.
        mixed = (one for one in mixins if one not in below)
        owners += [one for one in mixed if read.binding(world, one, name) != read.UNBOUND]
    else:
        projects = _outline(world, class_id).projects
        owners = [one for project in projects for one in hierarchy.definers(world, project, name)]
    found = []
    for owner in owners:
        if owner in below:
            found.append((owner, owner))
        elif owner in mixins:
            is_member = read.binding(world, owner, name)[0] != ABSENT
            hosts = [
                order[0]
                for order in mixins[owner]
                if not is_member or hierarchy.first_owner(world, order, name) == owner
            ]
            if hosts:
                found.append((owner, hosts[0] if len(hosts) == 1 else owner))
    return tuple(found)


def relatives(world: World, class_id: Id) -> list[Id]:
    """The descendants and the classes that they mix in, unless there are too many."""
    below = few_descendants(world, class_id, MAX_RELATIVES)
    return [*below, *_joined(world, class_id)] if below else []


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
