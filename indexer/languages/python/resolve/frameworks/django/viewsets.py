"""Django REST framework's routers, which make the routes of a view set."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts

from ...infer import attributes, containers, hierarchy
from ...infer.frames import Frame
from ...model.arguments import Arguments
from ...model.ids import Id, name_of, path_of
from ...model.values import Atom, Class, Function, Instance, Outside, Value
from ...model.world import World
from .. import objects, routes, views
from ..calls import Call, trigger
from ..interface import Framework, imported_name
from ..routes import ROUTES, Route
from . import querysets, urls

_PACKAGES = ("rest_framework.", "rest_framework_")
# Each action's method, whether it is of one object, and the mixin that brings it.
_ACTIONS = {
    "list": ("GET", False, "ListModelMixin"),
    "create": ("POST", False, "CreateModelMixin"),
    "retrieve": ("GET", True, "RetrieveModelMixin"),
    "update": ("PUT", True, "UpdateModelMixin"),
    "partial_update": ("PATCH", True, "UpdateModelMixin"),
    "destroy": ("DELETE", True, "DestroyModelMixin"),
}
_NO_SLASH = "|no slash"  # Ends the identity of a router made with `trailing_slash=False`.
_BARE = ("ViewSet", "GenericViewSet")


class ViewSets(Framework):
    packages = ("rest_framework",)
    registering = frozenset(("register",))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not _is_router(callee.name):
            return ()
        written = arguments.written(0, "trailing_slash")
        is_bare = written != nodes.ABSENT and not objects.is_true(arguments, 0, "trailing_slash")
        identity = objects.identity(arguments) + _NO_SLASH * is_bare
        return (Outside(f"{callee.name}()", identity=identity),)

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, dotted in _settings(facts):
            yield views.REST_SETTINGS.at("", key).put((path, dotted))

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, dotted in _settings(facts):
            for named in objects.definitions(objects.named(world, path, dotted)):
                yield trigger(path, named.id, "hook", key)

    def register(self, call: Call) -> Iterator[Contribution]:
        world, arguments = call.world, call.arguments
        if not any("Router" in one.name for one in call.outside(*_PACKAGES)):
            return
        prefix = routes.path_of_value(arguments.given(0, "prefix"))
        for router in urls.routers_of(call.receiver):
            for view in arguments.given(1, "viewset"):
                if type(view) is Class:
                    name = objects.string(arguments.given(2, "basename")) or _basename(world, view)
                    found = _routes(world, router, prefix, name, view.id)
                    yield from map(ROUTES.at(call.path).put, found)


FRAMEWORK = ViewSets()


def _settings(facts: Facts) -> Iterator[tuple[str, str]]:
    """The strings that a file writes in `REST_FRAMEWORK`, each with its key."""
    names, table = facts.scopes[MODULE].names if facts.scopes else {}, facts.nodes
    if "REST_FRAMEWORK" not in names:
        return
    node = table[max(names["REST_FRAMEWORK"], nodes.OPAQUE)]
    node = table[node.value] if type(node) is nodes.Collection else node
    if type(node) is nodes.Display:
        for key, ref in zip(node.keys, node.items, strict=False):
            yield from product(
                objects.written_strings(table, key), objects.written_strings(table, ref)
            )


def _is_router(name: str) -> bool:
    return name.startswith(_PACKAGES) and name.endswith("Router")


def _basename(world: World, view: Class) -> str:
    models = querysets.model_of(world, attributes.attribute(world, (view,), "queryset"))
    return next((name_of(one.id).lower() for one in models if type(one) is Instance), "")


def _routes(world: World, router: str, prefix: str, basename: str, view: Id) -> Iterator[Route]:
    own = (Instance(view),)
    lookups = (
        attributes.attribute(world, own, one) for one in ("lookup_url_kwarg", "lookup_field")
    )
    lookup = next(filter(None, map(objects.string, lookups)), "pk")
    paths = {False: f"{prefix}/", True: f"{prefix}/{{{lookup}}}/"}

    def route(path: str, method: str, name: str, *actions: str) -> Route:
        handlers, steps = views.serving(world, view, actions)
        path = path.removesuffix("/") if router.endswith(_NO_SLASH) else path
        return Route(router, path, (method,), handlers, (f"{basename}-{name}",), steps)

    bases = [base.rpartition(".")[2] for base in objects.outside_bases(world, view)]
    for action, (method, is_detail, mixin) in _ACTIONS.items():
        if objects.methods(world, own, action) or any(_brings(one, method, mixin) for one in bases):
            name = "detail" if is_detail else "list"
            yield route(paths[is_detail], method, name, action, action.removeprefix("partial_"))
    for action, options in _extra_actions(world, view):
        is_detail = objects.is_true(options, 1, "detail")
        path = paths[is_detail] + (objects.string(options.named("url_path")) or action) + "/"
        name = objects.string(options.named("url_name")) or action.replace("_", "-")
        listed = objects.strings(containers.elements(world, options.given(0, "methods")))
        yield from (route(path, method.upper(), name, action) for method in listed or ["get"])


def _brings(base: str, method: str, mixin: str) -> bool:
    if base == "ReadOnlyModelViewSet":
        return method == "GET"
    return base == mixin or (base.endswith("ViewSet") and base not in _BARE)


def _extra_actions(world: World, view: Id) -> Iterator[tuple[str, Arguments]]:
    """The methods under `@action(...)`, each with those options."""
    owners = hierarchy.inside(hierarchy.mro_of(world, view))
    names = sorted({name for owner in owners for name in world.bound_names(owner, "", "")})
    for method in objects.methods(world, (Instance(view),), *names):
        assert type(method) is Function
        frame = Frame(world, path_of(method.id))
        for ref in world.header(method.id).decorators:
            node = frame.nodes[ref]
            is_action = imported_name(world, frame.path, ref) == "rest_framework.decorators.action"
            if is_action and type(node) is nodes.Call:
                yield name_of(method.id), frame.arguments(node)
