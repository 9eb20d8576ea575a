"""Django's managers, and the QuerySets that they stand for.

A manager or QuerySet carries its model as its first type argument, and a manager its QuerySet
as the second. Django's own classes are Instances if it lies in the workspace, else Builtins.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, cast

from indexer.incremental.channels import Channel
from indexer.incremental.memo import inferred, remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT

from ...infer import attributes, calls, frames, hierarchy, modules, typings
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, key_of, name_of, path_of
from ...model.limits import MAX_UNION
from ...model.rounds import DEFINITIONS_ROUND
from ...model.values import (
    BY_INFERENCE,
    DICT,
    LIST,
    TUPLE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Method,
    Module,
    Outside,
    TypeForm,
    Value,
    container,
    known,
    union,
)
from ...model.world import World
from .. import objects
from ..interface import Framework

Role = Literal["model", "manager", "queryset"]

MANAGER, QUERYSET = "django.db.models.Manager", "django.db.models.QuerySet"
SOURCE = "django/db/"
RELATED_MANAGERS = {
    "ForeignKey": "create_reverse_many_to_one_manager.RelatedManager",
    "ManyToManyField": "create_forward_many_to_many_manager.ManyRelatedManager",
}
_ROLES: dict[str, Role] = {MANAGER: "manager", QUERYSET: "queryset"}
_ROLE = re.compile(
    r"(?:^|/)django[./](?:[\w./]*[./])?(?:models|auth)\b[\w./]*[.:]"
    r"(?:(?P<manager>[\w.]*Manager)|(?P<queryset>QuerySet)|(?P<model>Model|Abstract\w*User))$"
)
_CHAINED = frozenset((
    "alias", "all", "annotate", "complex_filter", "defer", "difference", "distinct", "exclude",
    "extra", "filter", "get_queryset", "intersection", "none", "only", "order_by",
    "prefetch_related", "reverse", "select_for_update", "select_related", "union", "using",
    "_chain", "_clone",
))  # fmt: skip
_PLAIN_ROWS = frozenset(("dates", "datetimes", "values", "values_list"))
_ONE = frozenset(("create", "earliest", "first", "get", "last", "latest"))
_PAIR = frozenset(("get_or_create", "update_or_create"))
_MANY = frozenset(("bulk_create", "iterator", "raw"))
_MAKERS = frozenset(("as_manager", "db_manager", "from_queryset"))
_AWAITED = frozenset(f"a{name}" for name in _ONE | _PAIR | _MANY - {"raw"})
_KNOWN = _CHAINED | _PLAIN_ROWS | _ONE | _PAIR | _MANY | _MAKERS | _AWAITED | {"in_bulk"}
# The method that gives the same.
_SHORTCUTS = {
    "get_object_or_404": "get",
    "aget_object_or_404": "aget",
    "get_list_or_404": "bulk_create",
    "aget_list_or_404": "abulk_create",
}

HAS_FIELDS = Channel[bool]("django has fields")  # At a class.
MANAGED = Channel[Instance]("django managed")  # At a manager or QuerySet: the models that use it.


class QuerySets(Framework):
    packages = ("django",)
    folders = (SOURCE,)

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        role = role_of(world, receiver)
        if not role or role == "model":
            return ()
        if name == "model" and type(receiver) is not Class:
            return known(typings.classes_of(model_of(world, (receiver,))))
        if type(receiver) is not Builtin:
            if hierarchy.has_attribute(world, receiver.id, name):
                return ()
            # Django makes a related manager from whichever manager the model has.
            if type(receiver) is Instance and key_of(receiver.id) in RELATED_MANAGERS.values():
                plain = plain_manager(world, path_of(receiver.id))
                return attributes.lookup(
                    world, (of(plain, *receiver.arguments[:1] or ((),)),), name
                )
            is_outside = hierarchy.opaque_base(hierarchy.mro_of(world, receiver.id))
            if is_outside and name in _KNOWN and (role == "queryset" or name in _MAKERS):
                return (Method(receiver, QUERYSET if role == "queryset" else MANAGER, name),)
        if role == "manager" and type(receiver) is not Class and name not in _MAKERS:
            querysets = _queryset(world, receiver)
            if name == "_queryset_class":
                return known(typings.classes_of(querysets))
            return known(attributes.lookup(world, querysets, name))
        return (Method(receiver, receiver.name, name),) if type(receiver) is Builtin else ()

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        """What `super()` finds in an override."""
        role = role_of(world, receiver) if name in _KNOWN else None
        owner = {"manager": MANAGER, "queryset": QUERYSET}.get(role or "")
        return (Method(receiver, owner, name),) if owner else ()

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        annotated = _annotated(receiver)
        return attributes.lookup(world, (annotated,), name) if annotated else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is Outside and callee.name.startswith(("django.", "rest_framework.")):
            owner, _, name = callee.name.rpartition(".")
            if shortcut := _SHORTCUTS.get(name):
                queryset = of(Builtin(QUERYSET), model_of(world, arguments.at(0)))
                return _result(world, queryset, shortcut, arguments)
            if name == "Manager":
                return (Builtin(MANAGER),)
            is_maker = name == "from_queryset" and owner.endswith("Manager")
            return _result(world, Builtin(MANAGER), name, arguments) if is_maker else ()
        if type(callee) is Method and callee.owner in (MANAGER, QUERYSET):
            return _result(world, callee.receiver, callee.name, arguments) or UNKNOWN
        if type(callee) is Function and callee.receiver and SOURCE in callee.id:
            name = name_of(callee.id)
            if name in _KNOWN and role_of(world, callee.receiver) in ("manager", "queryset"):
                return _result(world, callee.receiver, name, arguments)
        return ()

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        queryset = _annotated(receiver) if type(receiver) is Outside else receiver
        is_queryset = queryset and role_of(world, queryset) == "queryset"
        return model_of(world, (receiver,)) if is_queryset else ()


FRAMEWORK = QuerySets()


def _annotated(atom: Outside) -> Instance | Builtin | None:
    """What a `QuerySet[Lamp]` or a `Manager[Lamp]` stands for."""
    if atom.arguments and atom.name.startswith("django.") and atom.name.endswith("()"):
        for name in (MANAGER, QUERYSET):
            if atom.name.endswith(f"{name.rpartition('.')[2]}()"):
                return of(Builtin(name), atom.arguments[0])
    return None


def role_of(world: World, atom: Instance | Class | Builtin) -> Role | None:
    if type(atom) is Builtin:
        return _ROLES.get(atom.name)
    return _role_of_class(world, atom.id)


@remembered
def _role_of_class(world: World, class_id: Id) -> Role | None:
    mro = hierarchy.mro_of(world, class_id)
    for name in reversed(mro):
        if "django" in name and (role := _role_by_name(name)):
            return role
    # Another package's base, such as a tree's node, is told by its name or by its heir's fields.
    bases = [one for one in objects.outside_bases(world, class_id) if not stdlib.ancestors(one)]
    for name, role in _ROLES.items():
        if any(base.endswith(name.rpartition(".")[2]) for base in bases):
            return role
    owners = hierarchy.inside(mro) if bases and world.round > DEFINITIONS_ROUND else ()
    return "model" if any(HAS_FIELDS.at(owner).read(world) for owner in owners) else None


@lru_cache(1 << 12)
def _role_by_name(name: str) -> Role | None:
    match = _ROLE.search(name)
    return cast(Role, match.lastgroup) if match else None


def own_class(world: World, path: str, module: str, key: str) -> Instance | None:
    """One of Django's own classes, if Django lies in the workspace."""
    for atom in modules.find(world, path, f"django.db.models.{module}", 0):
        if type(atom) is Module and world.exists(id_of(atom.source, key)):
            return Instance(id_of(atom.source, key))
    return None


def plain_manager(world: World, path: str) -> Instance | Builtin:
    return own_class(world, path, "manager", "Manager") or Builtin(MANAGER)


def of(atom: Instance | Builtin, model: Value, queryset: Value = ()) -> Instance | Builtin:
    """A manager or QuerySet of a certain model."""
    arguments = (model, queryset) if queryset else (model,) if model else ()
    if type(atom) is Builtin:
        return container(atom.name, arguments)
    return Instance(atom.id, atom.is_open, arguments)


def model_of(world: World, value: Value) -> Value:
    """An object of each model that is given as a class, a manager or a QuerySet."""
    found: list[Value] = []
    for atom in value:
        if type(atom) is Class:
            found.append((Instance(atom.id, atom.is_open),))
        elif isinstance(atom, Instance | Builtin | Outside) and any(atom.arguments[:1]):
            found.append(atom.arguments[0])
        elif type(atom) is Instance and world.round > DEFINITIONS_ROUND:
            users = MANAGED.at(atom.id).read(world)
            found.append(users + BY_INFERENCE if 0 < len(users) <= MAX_UNION else ())
    return union(found) or UNKNOWN


def _queryset(world: World, manager: Instance | Builtin) -> Value:
    model, chosen = (*manager.arguments, (), ())[:2]
    if type(manager) is Instance:
        chosen = chosen or chosen_queryset(world, manager.id)
        model = model or known(model_of(world, (manager,)))
        own = own_class(world, path_of(manager.id), "query", "QuerySet")
        chosen = chosen or ((own,) if own else ())
    found = tuple(of(atom, model) for atom in chosen if type(atom) is Instance)
    return found or (of(Builtin(QUERYSET), model),)


@inferred(on_exhaustion=())
def chosen_queryset(world: World, manager: Id) -> Value:
    """The QuerySet that a manager's class asks for, by `get_queryset` or `from_queryset`."""
    for owner in hierarchy.inside(hierarchy.mro_of(world, manager)):
        if SOURCE in owner:
            continue
        frame = frames.Frame(world, path_of(owner))
        if world.binding(owner, "get_queryset").member != ABSENT:
            method = attributes.lookup(world, (Instance(owner),), "get_queryset")
            made = calls.result(world, method, Arguments())
            if found := tuple(
                a for a in made if type(a) is Instance and role_of(world, a) == "queryset"
            ):
                return found
        for node in (frame.nodes[ref] for ref in world.header(owner).bases):
            if type(node) is nodes.Call and node.arguments:
                return objects.instances(frame.value(node.arguments[0]))
    return ()


def _result(
    world: World, receiver: Instance | Class | Builtin, name: str, given: Arguments
) -> Value:
    if name == "from_queryset":
        arguments = (), objects.instances(given.at(0))
        if type(receiver) is Builtin:
            return (TypeForm((container(MANAGER, arguments),)),)
        return (Class(receiver.id, False, arguments),)
    if type(receiver) is Class:
        manager = plain_manager(world, path_of(receiver.id))
        return (of(manager, (), (Instance(receiver.id),)),) if name == "as_manager" else ()
    model = model_of(world, (receiver,))
    if name == "aiterator":
        return (container("typing.AsyncIterator", (model,)),)
    if name in _AWAITED:
        return (container("typing.Awaitable", (_result(world, receiver, name[1:], given),)),)
    if name in _ONE:
        return model
    if name in _PAIR:
        return (container(TUPLE, ((),), (0, 1), (model, (Builtin("builtins.bool"),))),)
    if name in _MANY:
        return (container(LIST, (model,)),)
    if name == "in_bulk":
        return (container(DICT, (UNKNOWN, model)),)
    if name in _PLAIN_ROWS:
        return (of(receiver, UNKNOWN),)
    if name in _CHAINED and role_of(world, receiver) == "manager":
        return _queryset(world, receiver)
    return (receiver,) if name in _KNOWN else ()
