"""Django: managers, the QuerySets that they stand for, and relations between models.

A manager or QuerySet carries its model as its first type argument, and a manager its QuerySet
as the second. Django's own classes are Instances if it lies in the workspace, else Builtins.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

from ...infer import attributes, calls, frames, hierarchy, imports, modules, typings
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, is_workspace, key_of, name_of, path_of
from ...model.values import (
    BY_INFERENCE,
    LIST,
    STR,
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
    Text,
    TypeForm,
    Value,
    container,
    known,
    union,
)
from ...model.world import World
from ..interface import Framework, imported_name

_MANAGER, _QUERYSET = "django.db.models.Manager", "django.db.models.QuerySet"
_SOURCE = "django/db/"
_ROLES = {_MANAGER: "manager", _QUERYSET: "queryset"}
_ROLE = re.compile(
    r"(?:^|/)django[./](?:[\w./]*[./])?(?:models|auth)\b[\w./]*[.:]"
    r"(?:(?P<manager>[\w.]*Manager)|(?P<queryset>QuerySet)|(?P<model>Model|Abstract\w*User))$"
)
_DEFAULT_MANAGERS = ("objects", "_default_manager", "_base_manager")
_TO_ONE, _TO_MANY = ("ForeignKey", "OneToOneField"), ("ManyToManyField",)
_RELATED = {
    "ForeignKey": "create_reverse_many_to_one_manager.RelatedManager",
    "ManyToManyField": "create_forward_many_to_many_manager.ManyRelatedManager",
}
_CHAINED = frozenset((
    "alias", "all", "annotate", "complex_filter", "defer", "difference", "distinct", "exclude",
    "extra", "filter", "get_queryset", "intersection", "none", "only", "order_by",
    "prefetch_related", "reverse", "select_for_update", "select_related", "union", "using",
))  # fmt: skip
_PLAIN_ROWS = frozenset(("dates", "datetimes", "values", "values_list"))
_ONE = frozenset(("create", "earliest", "first", "get", "last", "latest"))
_PAIR = frozenset(("get_or_create", "update_or_create"))
_MANY = frozenset(("bulk_create", "iterator"))
_MAKERS = frozenset(("as_manager", "db_manager", "from_queryset"))
_AWAITED = frozenset(f"a{name}" for name in _ONE | _PAIR)
_KNOWN = _CHAINED | _PLAIN_ROWS | _ONE | _PAIR | _MANY | _MAKERS | _AWAITED
_TEXTS = ("CharField", "EmailField", "SlugField", "TextField", "URLField")


class _Field(NamedTuple):
    kind: str  # Such as "ForeignKey".
    call: nodes.Call


class _Relation(NamedTuple):
    field: str
    model: Id


_MODELS = FolderChannel[Class]("django models")  # At a project, by class name.
_RELATIONS = FolderChannel[_Relation]("django relations")  # At a project, by reverse accessor.


class Django(Framework):
    packages = ("django",)
    folders = (_SOURCE,)

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        project = world.projects.of(path)
        for key, scope in facts.scopes.items():
            fields = (
                {name: _field(world, path, ref) for name, ref in scope.names.items()}
                if scope.bases
                else {}
            )
            model = Class(id_of(path, key))
            if any(fields.values()):
                yield _MODELS.at(project, name_of(model.id)).put(model)
            for name, field in fields.items():
                if field and field.kind in _TO_ONE + _TO_MANY:
                    given = facts.nodes[dict(field.call.keywords).get("related_name", OPAQUE)]
                    usual = name_of(model.id).lower() + "_set" * (field.kind != "OneToOneField")
                    accessor = str(given.value) if type(given) is nodes.Text else usual
                    yield _RELATIONS.at(project, accessor).put(_Relation(name, model.id))

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        role = _role(world, receiver)
        if not role:
            return ()
        if role == "model":
            assert type(receiver) is not Builtin
            return _on_model(world, receiver, name)
        if name == "model" and type(receiver) is not Class and receiver.arguments:
            return known(typings.classes_of(receiver.arguments[0]))
        if type(receiver) is not Builtin:
            mro = hierarchy.mro_of(world, receiver.id)
            if hierarchy.has_attribute(world, receiver.id, name):
                return ()
            # Django makes a related manager from whichever manager the model has.
            if type(receiver) is Instance and key_of(receiver.id) in _RELATED.values():
                plain = _with(
                    _manager(world, path_of(receiver.id)), *receiver.arguments[:1] or ((),)
                )
                return attributes.lookup(world, (plain,), name)
            if (
                hierarchy.opaque_base(mro)
                and name in _KNOWN
                and (role == "queryset" or name in _MAKERS)
            ):
                return (Method(receiver, _QUERYSET if role == "queryset" else _MANAGER, name),)
        if role == "manager" and type(receiver) is not Class and name not in _MAKERS:
            return known(attributes.lookup(world, _queryset(world, receiver), name))
        return (Method(receiver, receiver.name, name),) if type(receiver) is Builtin else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is Outside and callee.name.startswith("django."):
            owner, _, name = callee.name.rpartition(".")
            if name in ("get_object_or_404", "Manager"):
                return _model_of(world, arguments.at(0)) if name[0] == "g" else (Builtin(_MANAGER),)
            is_maker = name == "from_queryset" and owner.endswith("Manager")
            return _result(world, Builtin(_MANAGER), name, arguments) if is_maker else ()
        if type(callee) is Method and callee.owner in (_MANAGER, _QUERYSET):
            return _result(world, callee.receiver, callee.name, arguments) or UNKNOWN
        if type(callee) is Function and callee.receiver and _SOURCE in callee.id:
            name = name_of(callee.id)
            if name in _KNOWN and _role(world, callee.receiver) in ("manager", "queryset"):
                return _result(world, callee.receiver, name, arguments)
        return ()

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        if type(receiver) is Outside:
            return ()
        return _model_of(world, (receiver,)) if _role(world, receiver) == "queryset" else ()


FRAMEWORK = Django()


def _role(world: World, atom: Instance | Class | Builtin) -> str | None:
    if type(atom) is Builtin:
        return _ROLES.get(atom.name)
    return _role_of_class(world, atom.id)


@remembered
def _role_of_class(world: World, class_id: Id) -> str | None:
    for name in reversed(hierarchy.mro_of(world, class_id)):
        if "django" in name and (role := _role_by_name(name)):
            return role
    return None


@lru_cache(1 << 12)
def _role_by_name(name: str) -> str | None:
    match = _ROLE.search(name)
    return match.lastgroup if match else None


def _own(world: World, path: str, module: str, key: str) -> Instance | None:
    """One of Django's own classes, if Django lies in the workspace."""
    for atom in modules.find(world, path, f"django.db.models.{module}", 0):
        if type(atom) is Module and world.exists(id_of(atom.source, key)):
            return Instance(id_of(atom.source, key))
    return None


def _manager(world: World, path: str) -> Instance | Builtin:
    return _own(world, path, "manager", "Manager") or Builtin(_MANAGER)


def _with(atom: Instance | Builtin, model: Value, queryset: Value = ()) -> Instance | Builtin:
    arguments = (model, queryset) if queryset else (model,) if model else ()
    if type(atom) is Builtin:
        return container(atom.name, arguments)
    return Instance(atom.id, atom.is_open, arguments)


def _model_of(world: World, value: Value) -> Value:
    found = [
        (Instance(atom.id, atom.is_open),) if type(atom) is Class else atom.arguments[0]
        for atom in value
        if type(atom) is Class
        or ((type(atom) is Instance or type(atom) is Builtin) and atom.arguments)
    ]
    return union(found) or UNKNOWN


def _queryset(world: World, manager: Instance | Builtin) -> Value:
    model, chosen = (*manager.arguments, (), ())[:2]
    if type(manager) is Instance:
        chosen = chosen or _chosen_queryset(world, manager.id)
        own = _own(world, path_of(manager.id), "query", "QuerySet")
        chosen = chosen or ((own,) if own else ())
    found = tuple(_with(atom, model) for atom in chosen if type(atom) is Instance)
    return found or (_with(Builtin(_QUERYSET), model),)


@inferred(on_exhaustion=())
def _chosen_queryset(world: World, manager: Id) -> Value:
    """The QuerySet that a manager's class asks for, by `get_queryset` or `from_queryset`."""
    for owner in hierarchy.inside(hierarchy.mro_of(world, manager)):
        if _SOURCE in owner:
            continue
        frame = frames.Frame(world, path_of(owner))
        if world.binding(owner, "get_queryset").member != ABSENT:
            method = attributes.lookup(world, (Instance(owner),), "get_queryset")
            made = calls.result(world, method, Arguments())
            if found := tuple(
                a for a in made if type(a) is Instance and _role(world, a) == "queryset"
            ):
                return found
        for node in (frame.nodes[ref] for ref in world.header(owner).bases):
            if type(node) is nodes.Call and node.arguments:
                return known(_model_of(world, frame.value(node.arguments[0])))
    return ()


def _result(
    world: World, receiver: Instance | Class | Builtin, name: str, given: Arguments
) -> Value:
    if name == "from_queryset":
        arguments = (), known(_model_of(world, given.at(0)))
        if type(receiver) is Builtin:
            return (TypeForm((container(_MANAGER, arguments),)),)
        return (Class(receiver.id, False, arguments),)
    if type(receiver) is Class:
        manager = _manager(world, path_of(receiver.id))
        return (_with(manager, (), (Instance(receiver.id),)),) if name == "as_manager" else ()
    model = _model_of(world, (receiver,))
    if name in _AWAITED:
        return (container("typing.Awaitable", (_result(world, receiver, name[1:], given),)),)
    if name in _ONE:
        return model
    if name in _PAIR:
        return (container(TUPLE, ((),), (0, 1), (model, (Builtin("builtins.bool"),))),)
    if name in _MANY:
        return (container(LIST, (model,)),)
    if name in _PLAIN_ROWS:
        return (_with(receiver, ()),)
    if name in _CHAINED and _role(world, receiver) == "manager":
        return _queryset(world, receiver)
    return (receiver,) if name in _KNOWN else ()


def _field(world: World, path: str, ref: Ref) -> _Field | None:
    node = world.nodes(path)[ref]
    if type(node) is nodes.Declared:
        node = world.nodes(path)[max(node.value, OPAQUE)]
    if type(node) is not nodes.Call:
        return None
    name = imported_name(world, path, node.callee)
    is_field = name.startswith("django.") and ".models." in name and name.endswith(("Field", "Key"))
    return _Field(name.rpartition(".")[2], node) if is_field else None


def _on_model(world: World, receiver: Instance | Class, name: str) -> Value:
    path, model = path_of(receiver.id), (Instance(receiver.id, receiver.is_open),)
    owner = hierarchy.first_owner(world, hierarchy.mro_of(world, receiver.id), name)
    if owner is None:
        if name in _DEFAULT_MANAGERS:
            return (_with(_manager(world, path), model), *BY_INFERENCE)
        if name == "_meta":
            return (options,) if (options := _own(world, path, "options", "Options")) else ()
        return _reverse(world, receiver.id, name) if type(receiver) is Instance else ()
    if not is_workspace(owner):
        return ()
    ref = world.binding(owner, name).member
    if field := _field(world, path_of(owner), ref):
        if type(receiver) is Class:
            return UNKNOWN
        if field.kind not in _TO_ONE + _TO_MANY:
            return STR if field.kind in _TEXTS else UNKNOWN
        target = _target(world, owner, name)
        return target if field.kind in _TO_ONE else _related(world, path, field.kind, target)
    if not isinstance(world.nodes(path_of(owner))[ref], (nodes.Call, nodes.Declared)):
        return ()
    return tuple(
        _with(atom, model, *atom.arguments[1:2])
        for atom in attributes.on_object(world, Class(receiver.id), name)
        if (type(atom) is Instance or type(atom) is Builtin) and _role(world, atom) == "manager"
    )


@inferred(on_exhaustion=UNKNOWN)
def _target(world: World, model: Id, name: str) -> Value:
    """An instance of the model that a relation points to."""
    path = path_of(model)
    field = _field(world, path, world.binding(model, name).member)
    arguments = frames.Frame(world, path).arguments(field.call) if field else Arguments()
    found: list[Value] = []
    for atom in arguments.at(0) or arguments.named("to"):
        if type(atom) is Text:
            label, _, wanted = str(atom.value).rpartition(".")
            nearby = (
                (Class(model),) if wanted == "self" else imports.global_value(world, path, wanted)
            )
            anywhere = _MODELS.at(world.projects.of(path), wanted).read(world)
            in_app = tuple(a for a in anywhere if f"/{label}/" in f"/{a.id}")
            found.append(in_app or known(nearby) or anywhere)
        else:
            found.append((atom,))
    return _model_of(world, union(found))


@inferred(on_exhaustion=UNKNOWN)
def _related(world: World, path: str, kind: str, model: Value) -> Value:
    own = _own(world, path, "fields.related_descriptors", _RELATED[kind])
    if own:
        return (_with(own, known(model)), *BY_INFERENCE)
    managers = attributes.attribute(world, typings.classes_of(known(model)), "objects")
    return (*(known(managers) or (Builtin(_MANAGER),)), *BY_INFERENCE)


def _reverse(world: World, model: Id, name: str) -> Value:
    """What the relations that point to a model add to it."""
    mro, found = hierarchy.mro_of(world, model), []
    for entry in _RELATIONS.at(world.projects.of(model), name).read(world):
        source, field_name = entry.model, entry.field
        field = _field(world, path_of(source), world.binding(source, field_name).member)
        if field and any(getattr(a, "id", "") in mro for a in _target(world, source, field_name)):
            other = (Instance(source),)
            is_many = field.kind in _RELATED
            found.append(_related(world, path_of(model), field.kind, other) if is_many else other)
    return union(found)
