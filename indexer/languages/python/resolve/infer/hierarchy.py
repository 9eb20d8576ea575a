"""Bases, method resolution order, and who defines a name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import c3
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT
from indexer.languages.python.resolve.infer import frames, subclasses, typings
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.limits import (
    DEFINITIONS_ROUND,
    MAX_RECORDED_CHAIN,
    MAX_UNION,
)
from indexer.languages.python.resolve.model.values import (
    BY_INFERENCE,
    Atom,
    Builtin,
    Class,
    Entry,
    Id,
    Instance,
    Outside,
    Text,
    Value,
    is_workspace,
    path_of,
)
from indexer.languages.python.resolve.model.world import World
from indexer.paths import join

UNKNOWN_BASE = "?"
OBJECT = "builtins.object"

_LONG_ORDER = 32
_ORDERS = 1 << 12

Lineage = tuple[str, ...]  # Workspace ids and outside names.


def _bases_key(class_id: Id) -> str:
    return f"{class_id}|bases"


def _made_key(meta: Id) -> str:
    return f"{meta}|made"


def _definers_key(project: str, name: str) -> str:
    return join(project, f"|definers|{name}")


def _kin_key(root: Id, name: str) -> str:
    return f"{root}|definers|{name}"


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


@remembered
def _roots(world: World, class_id: Id) -> list[Id]:
    """The workspace classes that a class descends from or is, and that descend from none."""
    order = inside(mro(world, class_id))
    return [one for one in order if not inside(bases(world, one))] or list(order)


def contribute_definitions(world: World, path: str, facts: Facts) -> Iterator[tuple[str, Atom]]:
    definers_of = _definers_key(world.projects.of(path), "")
    for key, scope in facts.scopes.items():
        if scope.kind == "class":
            class_id = f"{path}:{key}"
            if scope.bases and (names := bases(world, class_id)):
                yield _bases_key(class_id), Text("\0".join(names))
                child = Entry(len(names), Class(class_id))
                yield from [(subclasses.children_key(one), child) for one in names if ":" in one]
            if scope.metaclass != ABSENT and (meta := _own_metaclass(world, class_id)):
                for ancestor in inside(mro(world, meta)):
                    yield _made_key(ancestor), Class(class_id, True)
            # With its order in it, the entry also changes when the class's ancestors do.
            order = "\0".join(mro(world, class_id)).encode()
            definer = Entry(int.from_bytes(blake2b(order, digest_size=7).digest()), Class(class_id))
            for name in scope.names | scope.attributes:
                yield definers_of + name, definer
                if name[0] == "_" and is_special(name):
                    yield from [(_kin_key(root, name), definer) for root in _roots(world, class_id)]


@remembered
def bases(world: World, class_id: Id) -> Lineage:
    if world.round == DEFINITIONS_ROUND:
        return _evaluated_bases(world, class_id)
    found = read.published(world, _bases_key(class_id))
    return tuple(str(found[0].value).split("\0")) if found and type(found[0]) is Text else ()


@inferred(on_exhaustion=(UNKNOWN_BASE,))
def _evaluated_bases(world: World, class_id: Id) -> Lineage:
    frame = frames.Frame(world, path_of(class_id))
    found: list[str] = []
    for ref in read.header(world, class_id).bases:
        value = frame.value(ref)
        options = typings.instances(world, value, keep_special=True)
        own = [atom.id for atom in options if type(atom) is Instance and atom.id != class_id]
        outside = [
            a.name.removesuffix("()") for a in options if type(a) is Builtin or type(a) is Outside
        ]
        # Of several possible bases none is sure, which an unknown base ahead of them expresses.
        if len(own) > 1 or not (own or outside):
            found.append(UNKNOWN_BASE)
        found += own[:1] or outside[:1]
    return tuple(name for name in dict.fromkeys(found) if name != OBJECT)


@remembered
def mro(world: World, class_id: Id) -> Lineage:
    """The C3 order. An outside class stands for its own ancestors too."""
    order = _order(world, class_id)
    if len(order) > MAX_RECORDED_CHAIN:
        read.anything(world)
    return order


def _order(world: World, class_id: Id) -> Lineage:
    chain = {class_id: None}
    direct = bases(world, class_id)
    while len(direct) == 1 and (base := direct[0]) not in chain:
        if world.knows(mro, base) and chain.keys().isdisjoint(rest := mro(world, base)):
            return (*chain, *rest)
        chain[base] = None
        direct = bases(world, base) if ":" in base else ()
    if len(direct) < 2:
        return tuple(chain)
    return tuple(chain | dict.fromkeys(_joined_order(world, next(reversed(chain)))))


@remembered
def _joined_order(world: World, class_id: Id) -> Lineage:
    orders: dict[str, Lineage] = {}
    pending = [class_id]
    entered = set()
    while pending:
        current = pending[-1]
        direct = bases(world, current) if is_workspace(current) else ()
        if current not in entered:
            entered.add(current)
            pending += [base for base in direct if base not in entered]
            continue
        pending.pop()
        # A base that has no order yet closes a cycle, which only broken code has.
        inherited = [orders[base] for base in direct if base in orders]
        orders.setdefault(current, (current, *_merge(inherited)))
    return orders[class_id]


def _merge(orders: list[Lineage]) -> Lineage:
    if len(orders) == 1:
        return orders[0]
    return tuple(c3.merge([*orders, [order[0] for order in orders]]))


@lru_cache(_ORDERS)
def inside(order: Lineage) -> tuple[Id, ...]:
    """An order's workspace classes."""
    return tuple([name for name in order if ":" in name])


@lru_cache(_ORDERS)
def _outside_ancestors(order: Lineage) -> tuple[str, ...]:
    return (OBJECT, *[one for name in order if ":" not in name for one in stdlib.ancestors(name)])


def inherits(world: World, class_id: Id, ancestor: str) -> bool:
    order = mro(world, class_id)
    return ancestor in order or (":" not in ancestor and ancestor in _outside_ancestors(order))


@remembered
def definers(world: World, project: str, name: str) -> dict[Id, None]:
    """The project's classes that bind a name, or assign it to `self`."""
    return _classes(read.published(world, _definers_key(project, name)))


def kindred_definers(world: World, class_id: Id, special: str) -> dict[Id, None]:
    """A special method's definers that share a root with a class, its descendants among them.

    Nearly every class has an `__init__`, so the project's list changes with every new class.
    """
    return _kindred(world, _roots(world, class_id)[0], special)


@remembered
def _kindred(world: World, root: Id, special: str) -> dict[Id, None]:
    return _classes(read.published(world, _kin_key(root, special)))


def _classes(entries: Value) -> dict[Id, None]:
    return {e.atom.id: None for e in entries if type(e) is Entry and type(e.atom) is Class}


def first_owner(world: World, order: Lineage, name: str) -> str | None:
    """The first class in an order that is known to have the name as a member."""
    for owner in order if len(order) < _LONG_ORDER else _worth_reading(world, order, name):
        if ":" in owner:
            if read.binding(world, owner, name)[0] != ABSENT:
                return owner
        elif _has_member(owner, name):
            return owner
    return None


def _has_member(outside: str, name: str) -> bool:
    entry = outside not in ("typing.Generic", "typing.Protocol") and stdlib.member(outside, name)
    return bool(entry and not entry.name.startswith(OBJECT))


def _worth_reading(world: World, order: Lineage, name: str) -> Lineage:
    """A long order without the classes that lack a name, found in one read for each project."""
    if len(order) < _LONG_ORDER or world.round == DEFINITIONS_ROUND:
        return order
    projects, outside = _homes(world, order)
    having = outside.union(*[definers(world, project, name) for project in projects])
    return tuple(filter(having.__contains__, order))


@remembered
def _homes(world: World, order: Lineage) -> tuple[list[str], frozenset[str]]:
    """The projects of an order's classes, and its outside classes."""
    return world.projects.of_all(inside(order)), frozenset(order).difference(inside(order))


def places(world: World, order: Lineage, name: str) -> tuple[str | None, tuple[Id, ...]]:
    """The first owner of a name in an order, and the classes whose methods assign it to `self`."""
    member, assigned = read.binding(world, order[0], name)
    # Sibling classes share the answer for the rest.
    owner, assigners = _inherited_places(world, order[1:], name) if len(order) > 1 else (None, ())
    if assigned != ABSENT:
        assigners = (order[0], *assigners)
    return owner if member == ABSENT else order[0], assigners


@remembered
def _inherited_places(world: World, order: Lineage, name: str) -> tuple[str | None, tuple[Id, ...]]:
    owner, assigners = None, []
    for one in _worth_reading(world, order, name):
        if ":" in one:
            member, assigned = read.binding(world, one, name)
            if assigned != ABSENT:
                assigners.append(one)
            if not owner and member != ABSENT:
                owner = one
        elif not owner and _has_member(one, name):
            owner = one
    return owner, tuple(assigners)


@lru_cache(_ORDERS)
def opaque_base(order: Lineage) -> str | None:
    """The first base whose members cannot be listed."""
    for name in order:
        if ":" not in name and not stdlib.ancestors(name):
            return name
    return None


def may_be_hidden(order: Lineage, owner: str | None) -> bool:
    """Whether a base whose members cannot be listed comes before the owner of a name."""
    opaque = opaque_base(order)
    return opaque is not None and owner not in order[: order.index(opaque)]


def is_protocol(world: World, class_id: Id) -> bool:
    return "typing.Protocol" in bases(world, class_id)


@remembered
def protocol_members(world: World, protocol: Id) -> tuple[str, ...]:
    """Empty for a class that is no Protocol."""
    if not is_protocol(world, protocol):
        return ()
    owners = inside(mro(world, protocol))
    names = (name for owner in owners for name in read.bound_names(world, owner, "", ""))
    return tuple(name for name in dict.fromkeys(names) if name != "__slots__")


@remembered
def has_attribute(world: World, class_id: Id, name: str) -> bool:
    for owner in mro(world, class_id):
        if (
            read.binding(world, owner, name) != read.UNBOUND
            if ":" in owner
            else stdlib.member(owner, name)
        ):
            return True
    return False


def metaclass(world: World, class_id: Id) -> Id | None:
    return _metaclass(world, mro(world, class_id))


@remembered
def _metaclass(world: World, order: Lineage) -> Id | None:
    if ":" in order[0] and read.header(world, order[0]).metaclass != ABSENT:
        return _own_metaclass(world, order[0])
    return _metaclass(world, order[1:]) if len(order) > 1 else None


@inferred(on_exhaustion=None, on_recursion=None)
def _own_metaclass(world: World, class_id: Id) -> Id | None:
    value = frames.Frame(world, path_of(class_id)).value(read.header(world, class_id).metaclass)
    return next((atom.id for atom in value if type(atom) is Class), None)


@remembered
def made_by(world: World, meta: Id) -> Value:
    """The classes that are a metaclass's instances. Empty for any other class."""
    if world.round == DEFINITIONS_ROUND or "builtins.type" not in mro(world, meta):
        return ()
    made = read.published(world, _made_key(meta))
    return made + BY_INFERENCE if 0 < len(made) <= MAX_UNION else ()
