"""What Django hands to views, forms, serializers and admins: the request, and a model's objects."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts

from ...infer import attributes, calls, modules, outside, typings
from ...model import channels
from ...model.arguments import Arguments
from ...model.channels import Keyed
from ...model.ids import Id, id_of, path_of
from ...model.values import Class, Instance, Outside, Property, Value, known, union
from ...model.world import World
from .. import objects
from ..calls import Call, indirect_sites
from ..interface import Framework
from . import admin, models, querysets

_PACKAGES = ("django.", "rest_framework.")
# A migration's `apps` gives models as they were then, which have none of their methods.
_PAST_APPS = (Outside("django.db.migrations.state.StateApps()"),)
_OBJECTS = ("object", "instance", "obj")
_QUERYSETS = ("object_list", "queryset")
_GIVE_OBJECT = ("get_object", "save", "create", "update")
_GIVE_QUERYSET = ("get_queryset", "filter_queryset")
# The attributes whose strings may name a method or property, of the class or of its model.
_NAMING = ("list_display", "readonly_fields", "actions", "fields", "fieldsets", "search_fields")


class Generic(Framework):
    packages = ("django", "rest_framework")
    followed = frozenset(("as_view",))

    def argument(self, world: World, function: Id, name: str) -> Value:
        path = path_of(function)
        if name == "apps" and "/migrations/" in f"/{path}":
            return _PAST_APPS
        if name == "request":
            return (
                objects.DJANGO_REQUEST
                if _is_installed(world, "") and not world.is_test(path)
                else ()
            )
        if name not in _OBJECTS + _QUERYSETS or world.header(function).kind != "method":
            return ()
        owner = Instance(id_of(path, world.header(function).parent), True)
        return _of_model(world, owner, name) if _base(world, owner) else ()

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        if name not in ("request", *_OBJECTS, *_QUERYSETS, *_GIVE_OBJECT, *_GIVE_QUERYSET):
            return ()
        base = _base(world, receiver)
        if not base or querysets.role_of(world, receiver) or type(receiver) is Class:
            return ()
        if name == "request":
            return objects.DJANGO_REQUEST
        if name in _GIVE_OBJECT + _GIVE_QUERYSET:
            wanted = "queryset" if name in _GIVE_QUERYSET else "object"
            return objects.giving(f"{base}.{name}", _of_model(world, receiver, wanted))
        return _of_model(world, receiver, name) if name != "queryset" else ()

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        if name != "user" or outside.maker(receiver) != "django":
            return ()
        is_request = "request" in receiver.name.rpartition(".")[2].lower()
        return objects.likely(models.user(world)) if is_request else ()

    def follow(self, call: Call) -> Iterator[Contribution]:
        """The keywords of `as_view` become the view's attributes."""
        for view in objects.definitions(call.receiver):
            for name, argument in call.arguments.keywords:
                key = channels.WRITES.at(call.world.projects.of(view.id), name)
                for atom in call.arguments.value(argument):
                    if type(atom) is Class or type(atom) is Instance:
                        yield key.put(Keyed(view.id, atom))

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
        for key, scope in facts.scopes.items():
            owner = Instance(id_of(path, key))
            if scope.bases and (base := _base(world, owner)) and "form" not in base.lower():
                names = list(_named(facts, key))
                holders = (owner, *_of_model(world, owner, "object")) if names else ()
                found = union(attributes.lookup(world, (a,), n) for a in holders for n in names)
                run = union(a.getter if type(a) is Property else (a,) for a in found)
                functions = tuple(a for a in objects.definitions(run) if type(a) is not Class)
                yield from ((key, one) for one in indirect_sites(world, functions))


FRAMEWORK = Generic()


@remembered
def _is_installed(world: World, root: str) -> bool:
    """Whether Django is a dependency, and not the workspace itself."""
    return all(type(atom) is Outside for atom in modules.find(world, root, "django", 0))


def _base(world: World, receiver: Instance | Class) -> str:
    bases = objects.host_bases(world, receiver.id, receiver.is_open)
    return next((base for base in bases if base.startswith(_PACKAGES)), "")


def _of_model(world: World, receiver: Instance | Class, name: str) -> Value:
    """An object or a QuerySet of the model that a class is about."""
    own = (Class(receiver.id, receiver.is_open),)
    meta = tuple(objects.definitions(attributes.attribute(world, own, "Meta")))
    given = [attributes.attribute(world, own + meta, one) for one in ("model", "queryset")]
    found = querysets.model_of(world, known(union(given)))
    found = tuple(a for a in found if type(a) is Instance) or admin.models_of(world, receiver.id)
    if found and name in _QUERYSETS:
        managers = attributes.attribute(world, typings.classes_of(found), "objects")
        found = calls.result(world, attributes.attribute(world, managers, "all"), Arguments())
    return objects.likely(found)


def _named(facts: Facts, key: str) -> Iterator[str]:
    """The names that a class gives in strings: in its lists, and as its fields' `source`."""
    own, meta = facts.scopes[key].names, facts.scopes.get(f"{key}.Meta")
    for names in (own, meta.names if meta else {}):
        for name in filter(names.__contains__, _NAMING):
            yield from objects.written_strings(facts.nodes, names[name])
    for node in map(facts.nodes.__getitem__, own.values()):
        for keyword, ref in node.keywords if type(node) is nodes.Call else ():
            if keyword in ("source", "method_name"):
                yield from objects.written_strings(facts.nodes, ref)
