"""Django's models: their fields, managers and relations, and the models that strings name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import inferred, pure
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import OPAQUE, Ref

from ...infer import attributes, frames, hierarchy, imports, typings
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, is_workspace, name_of, path_of
from ...model.rounds import DEFINITIONS_ROUND
from ...model.values import (
    BY_INFERENCE,
    STR,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Instance,
    Outside,
    Text,
    Value,
    known,
    union,
)
from ...model.world import World
from .. import objects
from ..interface import Framework, imported_name
from . import querysets, settings
from .querysets import RELATED_MANAGERS, role_of

# Django's own user model, where the settings name no other.
USER = Outside("django.contrib.auth.models.User()", is_handed_back=True)

_OPTIONS = "django.db.models.options.Options()"
_DEFAULT_MANAGERS = ("objects", "_default_manager", "_base_manager")
_TO_ONE, _TO_MANY = ("ForeignKey", "OneToOneField"), ("ManyToManyField", "GenericRelation")
_TEXTS = ("CharField", "EmailField", "SlugField", "TextField", "URLField")


class Field(NamedTuple):
    kind: str  # Such as "ForeignKey".
    call: nodes.Call


class _Relation(NamedTuple):
    field: str
    model: Id


# Both are at the root, as one project's models may point to another's.
_MODELS = FolderChannel[Class]("django models")  # By class name, in lower case.
_RELATIONS = FolderChannel[_Relation]("django relations")  # By reverse accessor.


class Models(Framework):
    packages = ("django",)

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, scope in facts.scopes.items():
            if not scope.bases:
                continue
            model = Class(id_of(path, key))
            fields = {name: field_at(world, path, ref) for name, ref in scope.names.items()}
            if any(fields.values()):
                yield querysets.HAS_FIELDS.at(model.id).put(True)
            if any(fields.values()) or role_of(world, model) == "model":
                yield _MODELS.at("", name_of(model.id).lower()).put(model)
                yield from _managed(world, model.id, [n for n in fields if not fields[n]])
            for name, field in fields.items():
                if field and field.kind in (*_TO_ONE, "ManyToManyField"):
                    accessor = _accessor(facts, field, name_of(model.id).lower())
                    yield _RELATIONS.at("", accessor).put(_Relation(name, model.id))

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        if type(receiver) is Builtin or role_of(world, receiver) != "model":
            return ()
        return _on_model(world, receiver, name)

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        if receiver.name == USER.name:
            return _reverse(world, USER, name)
        if receiver.name == _OPTIONS and name in ("model", "concrete_model"):
            return known(typings.classes_of(union(receiver.arguments)))
        return ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith("django."):
            return ()
        return objects.likely(_reflected(world, callee, arguments))


FRAMEWORK = Models()


def _reflected(world: World, callee: Outside, arguments: Arguments) -> Value:
    """A model or a field that is asked for by name."""
    if callee.name == "django.contrib.auth.get_user_model":
        return tuple(atom for atom in typings.classes_of(user(world)) if type(atom) is Class)
    if callee.name.endswith(".apps.get_model"):
        given = (arguments.at(at, exact=True) for at in range(len(arguments.positional[:2])))
        return _labelled(world, ".".join(map(objects.string, given)))
    if callee.name != f"{_OPTIONS}.get_field":
        return ()
    names = objects.strings(arguments.at(0, exact=True))
    models = [atom for atom in union(callee.arguments) if type(atom) is Instance]
    found = (attributes.on_object(world, Class(one.id), name) for one in models for name in names)
    return tuple(atom for atom in union(found) if type(atom) is Instance)


def user(world: World) -> Value:
    labels = objects.strings(settings.value(world, "AUTH_USER_MODEL"))
    return objects.instances(union(_labelled(world, label) for label in labels)) or (USER,)


def _labelled(world: World, label: str) -> Value:
    """The models that `app.Model` may name. An app's label is, as a rule, its folder's name."""
    app, _, name = label.lower().rpartition(".")
    is_known = world.round > DEFINITIONS_ROUND
    anywhere = _MODELS.at("", name).read(world) if is_known else ()
    in_app = tuple(one for one in anywhere if f"/{app}/" in f"/{one.id}")
    return in_app or (() if app in ("auth", "contenttypes", "sites") else anywhere)


def _accessor(facts: Facts, field: Field, model_name: str) -> str:
    given = facts.nodes[dict(field.call.keywords).get("related_name", OPAQUE)]
    if type(given) is nodes.Text:
        return str(given.value).replace("%(class)s", model_name)
    return model_name if field.kind == "OneToOneField" else f"{model_name}_set"


def _managed(world: World, model: Id, names: list[str]) -> Iterator[Contribution]:
    """Tell a model's managers and their QuerySets what their `self` holds."""
    for name in names:
        for manager in _managers(world, Class(model), model, name):
            held = [manager, *union(manager.arguments[1:])]
            if type(manager) is Instance:
                held += querysets.chosen_queryset(world, manager.id)
            for atom in held:
                mro = hierarchy.mro_of(world, atom.id) if type(atom) is Instance else ()
                for owner in hierarchy.inside(mro):
                    if querysets.SOURCE not in owner:
                        yield querysets.MANAGED.at(owner).put(Instance(model, True))


def field_at(world: World, path: str, ref: Ref) -> Field | None:
    node = world.nodes(path)[ref]
    if type(node) is nodes.Declared:
        node = world.nodes(path)[max(node.value, OPAQUE)]
    if type(node) is not nodes.Call:
        return None
    kind = _kind(imported_name(world, path, node.callee))
    return Field(kind, node) if kind else None


@pure
def _kind(dotted: str) -> str:
    last = dotted.rpartition(".")[2]
    if last == "GenericForeignKey":
        return last
    # Other packages derive their own relations from Django's, and keep the ends of the names.
    relation = next((one for one in _TO_ONE + _TO_MANY if last.endswith(one)), "")
    if dotted.startswith("django."):
        return relation or (last if ".models." in dotted and last.endswith("Field") else "")
    if ".fields." in dotted or ".models." in dotted:
        return relation or "ForeignKey" * last.endswith("Key")
    return ""


def _on_model(world: World, receiver: Instance | Class, name: str) -> Value:
    path, model = path_of(receiver.id), (Instance(receiver.id, receiver.is_open),)
    owner = hierarchy.first_owner(world, hierarchy.mro_of(world, receiver.id), name)
    if owner is None:
        if name in _DEFAULT_MANAGERS:
            own = _on_model(world, receiver, "objects") if name == "_default_manager" else ()
            return own or (querysets.of(querysets.plain_manager(world, path), model), *BY_INFERENCE)
        if name == "_meta":
            options = querysets.own_class(world, path, "options", "Options")
            return (options or Outside(_OPTIONS, arguments=(model,)),)
        return _reverse(world, receiver, name) if type(receiver) is Instance else ()
    if not is_workspace(owner):
        return ()
    if field := field_at(world, path_of(owner), world.binding(owner, name).member):
        if type(receiver) is Class:
            return UNKNOWN
        if field.kind not in _TO_ONE + _TO_MANY:
            return STR if field.kind in _TEXTS else UNKNOWN
        found = target(world, owner, name)
        return found if field.kind in _TO_ONE else _related(world, path, field.kind, found)
    managers = _managers(world, Class(receiver.id), owner, name)
    return tuple(querysets.of(one, model, *one.arguments[1:2]) for one in managers)


def _managers(world: World, model: Class, owner: Id, name: str) -> list[Instance | Builtin]:
    if not isinstance(world.bound_node(owner, name), nodes.Call | nodes.Declared):
        return []
    return [
        atom
        for atom in attributes.on_object(world, model, name)
        if (type(atom) is Instance or type(atom) is Builtin) and role_of(world, atom) == "manager"
    ]


@inferred(on_exhaustion=UNKNOWN)
def target(world: World, model: Id, name: str) -> Value:
    """An instance of the model that a relation points to."""
    path = path_of(model)
    field = field_at(world, path, world.binding(model, name).member)
    arguments = frames.Frame(world, path).arguments(field.call) if field else Arguments()
    found: list[Value] = []
    for atom in arguments.given(0, "to"):
        if type(atom) is Text and atom.value == "self":
            found.append((Instance(model),))
        elif type(atom) is Text and atom.value != "auth.User":
            label = str(atom.value)
            nearby = () if "." in label else known(imports.global_value(world, path, label))
            found.append(objects.instances(nearby) or objects.instances(_labelled(world, label)))
        elif type(atom) is Text or (type(atom) is Outside and "user" in atom.name.lower()):
            found.append(user(world))
        else:
            found.append(objects.instances((atom,)))
    return union(found) or UNKNOWN


@inferred(on_exhaustion=UNKNOWN)
def _related(world: World, path: str, kind: str, model: Value) -> Value:
    made = RELATED_MANAGERS.get(kind)
    if own := made and querysets.own_class(world, path, "fields.related_descriptors", made):
        return (querysets.of(own, known(model)), *BY_INFERENCE)
    classes = tuple(atom for atom in typings.classes_of(model) if type(atom) is Class)
    managers = known(attributes.attribute(world, classes, "objects"))
    return (*(managers or (Builtin(querysets.MANAGER),)), *BY_INFERENCE)


def _reverse(world: World, model: Instance | Outside, name: str) -> Value:
    """What the relations that point to a model add to it."""
    mro = hierarchy.mro_of(world, model.id) if type(model) is Instance else ()
    found = []
    for entry in _RELATIONS.at("", name).read(world) if world.round > DEFINITIONS_ROUND else ():
        source, path = entry.model, path_of(entry.model)
        field = field_at(world, path, world.binding(source, entry.field).member)
        targets = target(world, source, entry.field)
        if field and any(a == model or getattr(a, "id", "") in mro for a in targets):
            other = (Instance(source),)
            is_many = field.kind in RELATED_MANAGERS
            found.append(_related(world, path, field.kind, other) if is_many else other)
    return union(found)
