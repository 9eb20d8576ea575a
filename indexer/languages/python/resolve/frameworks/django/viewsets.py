"""Django REST framework's routers, which make the routes of a view set."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes

from ...infer import attributes, containers, hierarchy
from ...infer.frames import Frame
from ...model.arguments import Arguments
from ...model.ids import Id, name_of, path_of
from ...model.values import Atom, Class, Function, Instance, Outside, Value
from ...model.world import World
from .. import objects, routes, views
from ..calls import Call
from ..interface import Framework, imported_name
from ..routes import ROUTES, Route
from . import querysets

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
_BARE = ("ViewSet", "GenericViewSet")


class ViewSets(Framework):
    packages = ("rest_framework",)
    registering = frozenset(("register",))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        is_router = type(callee) is Outside and _is_router(callee.name)
        return objects.made(getattr(callee, "name", ""), arguments) if is_router else ()

    def register(self, call: Call) -> Iterator[Contribution]:
        world, arguments = call.world, call.arguments
        prefix = routes.path_of_value(arguments.given(0, "prefix"))
        for router in call.outside(*_PACKAGES):
            for view in arguments.given(1, "viewset") if "Router" in router.name else ():
                if type(view) is Class:
                    name = objects.string(arguments.given(2, "basename")) or _basename(world, view)
                    found = _routes(world, router.identity, prefix, name, view.id)
                    yield from map(ROUTES.at(call.path).put, found)


FRAMEWORK = ViewSets()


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
