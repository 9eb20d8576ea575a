"""Bases, method resolution order, and who defines a name."""

from __future__ import annotations

from functools import lru_cache
from itertools import filterfalse
from typing import cast

from msgspec import Struct

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import c3
from indexer.languages.python.facts.nodes import ABSENT

from ..model import channels
from ..model.ids import Id, Mro, is_workspace
from ..model.limits import MAX_RECORDED_CHAIN, MAX_UNION
from ..model.rounds import DEFINITIONS_ROUND
from ..model.values import BY_INFERENCE, Value
from ..model.views import UNBOUND
from ..model.world import World

UNKNOWN_BASE = "?"
OBJECT = "builtins.object"

_LONG_MRO = 32
_CACHED_MROS = 1 << 12


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


@remembered
def roots(world: World, class_id: Id) -> list[Id]:
    """The workspace classes that a class descends from or is, and that descend from none."""
    mro = inside(mro_of(world, class_id))
    # With one base, a class has that base's roots. Only a long chain is worth the shortcut.
    is_link = len(mro) >= _LONG_MRO and bases(world, class_id) == mro[1:2]
    if is_link and world.knows(roots, mro[1]) and class_id not in mro_of(world, mro[1]):
        above = roots(world, mro[1])
        if not inside(bases(world, above[0])):  # Else the chain ends in a cycle.
            return above
    return [one for one in mro if not inside(bases(world, one))] or list(mro)


@remembered
def bases(world: World, class_id: Id) -> tuple[str, ...]:
    if world.round == DEFINITIONS_ROUND:
        return world.written_bases(world, class_id)
    return next(iter(channels.BASES.at(class_id).read(world)), ())


@remembered
def mro_of(world: World, class_id: Id) -> Mro:
    """The C3 linearisation. An outside class stands for its own ancestors too."""
    mro = _linearised(world, class_id)
    if len(mro) > MAX_RECORDED_CHAIN:
        world.read_anything()
    return mro


def _linearised(world: World, class_id: Id) -> Mro:
    chain: dict[str, None] = {class_id: None}
    last, direct = class_id, bases(world, class_id)
    while len(direct) == 1 and (base := direct[0]) not in chain:
        if not is_workspace(base):
            return (*chain, base)
        # Without this shortcut, a chain of single bases costs the square of its length in reads.
        if world.knows(mro_of, base) and chain.keys().isdisjoint(rest := mro_of(world, base)):
            return (*chain, *rest)
        chain[base] = None
        last, direct = base, bases(world, base)
    if len(direct) < 2:
        return tuple(chain)
    return tuple(chain | dict.fromkeys(_joined_mro(world, last)))


@remembered
def _joined_mro(world: World, class_id: Id) -> Mro:
    mros: dict[str, Mro] = {}
    pending: list[str] = [class_id]
    entered = set()
    while pending:
        current = pending[-1]
        direct = bases(world, current) if is_workspace(current) else ()
        if current not in entered:
            entered.add(current)
            pending += [base for base in direct if base not in entered]
            continue
        pending.pop()
        # A base that has no MRO yet closes a cycle, which only broken code has.
        inherited = [mros[base] for base in direct if base in mros]
        mros.setdefault(current, (current, *_merge(inherited)))
    return mros[class_id]


def _merge(mros: list[Mro]) -> Mro:
    if len(mros) == 1:
        return mros[0]
    return tuple(c3.merge([*mros, [mro[0] for mro in mros]]))


@lru_cache(_CACHED_MROS)
def inside(mro: Mro) -> tuple[Id, ...]:
    """An MRO's workspace classes."""
    others = outside(mro)
    return cast(tuple[Id, ...], tuple(filterfalse(others.__contains__, mro)) if others else mro)


@lru_cache(_CACHED_MROS)
def outside(mro: Mro) -> Mro:
    """The others. Whatever needs only these few should not go through a long MRO again."""
    return tuple(filterfalse(is_workspace, mro))


@lru_cache(_CACHED_MROS)
def _outside_ancestors(mro: Mro) -> tuple[str, ...]:
    return (
        OBJECT,
        *[one for name in outside(mro) for one in stdlib.ancestors(name)],
    )


def inherits(world: World, class_id: Id, ancestor: str) -> bool:
    mro = mro_of(world, class_id)
    return ancestor in mro or (not is_workspace(ancestor) and ancestor in _outside_ancestors(mro))


@remembered
def definers(world: World, project: str, name: str) -> dict[Id, None]:
    """The project's classes that bind a name, or assign it to `self`."""
    return {one.id: None for one in channels.DEFINERS.at(project, name).read(world)}


def special_definers(world: World, class_id: Id, name: str) -> dict[Id, None]:
    """A special method's definers that share a root with a class, its descendants among them.

    Nearly every class has an `__init__`, so the project's list would change with every new class.
    """
    return _special_definers(world, roots(world, class_id)[0], name)


@remembered
def _special_definers(world: World, root: Id, name: str) -> dict[Id, None]:
    return {one.id: None for one in channels.SPECIAL_DEFINERS.at(root, name).read(world)}


def first_owner(world: World, mro: Mro, name: str) -> str | None:
    """The first class in an MRO that is known to have the name as a member."""
    for owner in mro if len(mro) < _LONG_MRO else _worth_reading(world, mro, name):
        if is_workspace(owner):
            if world.binding(owner, name).member != ABSENT:
                return owner
        elif _has_member(owner, name):
            return owner
    return None


def _has_member(owner: str, name: str) -> bool:
    entry = owner not in ("typing.Generic", "typing.Protocol") and stdlib.member(owner, name)
    return bool(entry and not entry.name.startswith(OBJECT))


def _worth_reading(world: World, mro: Mro, name: str) -> Mro:
    """A long MRO without the classes that lack a name, found in one read for each project."""
    if len(mro) < _LONG_MRO or world.round == DEFINITIONS_ROUND:
        return mro
    projects, others = _homes(world, mro)
    having = others.union(*[definers(world, project, name) for project in projects])
    return tuple(filter(having.__contains__, mro))


@remembered
def _homes(world: World, mro: Mro) -> tuple[list[str], frozenset[str]]:
    """The projects of an MRO's classes, and its outside classes."""
    return world.projects.of_all(inside(mro)), frozenset(outside(mro))


class Owners(Struct, frozen=True, gc=False):
    """Where an MRO has a name."""

    first: str | None = None  # The first class that has it as a member.
    assigners: tuple[Id, ...] = ()  # The classes whose methods assign it to `self`.


def owners(world: World, mro: Mro, name: str) -> Owners:
    class_id = Id(mro[0])
    own = world.binding(class_id, name)
    # Sibling classes share the answer for the rest.
    rest = _inherited_owners(world, mro[1:], name) if len(mro) > 1 else Owners()
    assigners = rest.assigners if own.assigned == ABSENT else (class_id, *rest.assigners)
    return Owners(rest.first if own.member == ABSENT else class_id, assigners)


@remembered
def _inherited_owners(world: World, mro: Mro, name: str) -> Owners:
    first: str | None = None
    assigners = []
    for one in _worth_reading(world, mro, name):
        if is_workspace(one):
            binding = world.binding(one, name)
            if binding.assigned != ABSENT:
                assigners.append(one)
            if not first and binding.member != ABSENT:
                first = one
        elif not first and _has_member(one, name):
            first = one
    return Owners(first, tuple(assigners))


@lru_cache(_CACHED_MROS)
def opaque_base(mro: Mro) -> str | None:
    """The first base whose members cannot be listed."""
    for name in outside(mro):
        if not stdlib.ancestors(name):
            return name
    return None


def may_be_hidden(mro: Mro, owner: str | None) -> bool:
    """Whether a base whose members cannot be listed comes before the owner of a name."""
    opaque = opaque_base(mro)
    return opaque is not None and owner not in mro[: mro.index(opaque)]


def is_protocol(world: World, class_id: Id) -> bool:
    return "typing.Protocol" in bases(world, class_id)


@remembered
def protocol_members(world: World, protocol: Id) -> tuple[str, ...]:
    """Empty for a class that is no Protocol."""
    if not is_protocol(world, protocol):
        return ()
    owners = inside(mro_of(world, protocol))
    names = (name for owner in owners for name in world.bound_names(owner, "", ""))
    return tuple(name for name in dict.fromkeys(names) if name != "__slots__")


@remembered
def has_attribute(world: World, class_id: Id, name: str) -> bool:
    for owner in mro_of(world, class_id):
        if (
            world.binding(owner, name) != UNBOUND
            if is_workspace(owner)
            else stdlib.member(owner, name)
        ):
            return True
    return False


@remembered
def made_by(world: World, meta: Id) -> Value:
    """The classes that are a metaclass's instances. Empty for any other class."""
    if world.round == DEFINITIONS_ROUND or "builtins.type" not in mro_of(world, meta):
        return ()
    made = channels.METACLASS_INSTANCES.at(meta).read(world)
    return made + BY_INFERENCE if 0 < len(made) <= MAX_UNION else ()
