"""Flask, Quart and Flask-RESTful: applications, blueprints, routes, hooks and `g`."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts.nodes import ABSENT

from ..infer import attributes, containers
from ..model.arguments import Arguments
from ..model.ids import Id, name_of
from ..model.values import NONE, Atom, Class, Function, Instance, Outside, Value, union
from ..model.world import World
from . import mounts, objects, routes, views
from .calls import Call
from .interface import Framework
from .mounts import Mount, Router
from .routes import ROUTES, Route

_PACKAGES = ("flask", "quart", "apiflask")  # With the extensions, whose names start so too.
_APPLICATIONS = ("Flask", "Quart", "APIFlask")
_BLUEPRINTS = ("Blueprint", "APIBlueprint")
_APIS = ("Api", "Namespace")
_ROUTERS = (*_APPLICATIONS, *_BLUEPRINTS, *_APIS)
_ANY_APPLICATION = mounts.any_application("flask")
_CLIENT = "flask.testing.FlaskClient()"

_DECLARING = ("route", "add_url_rule", "add_resource", *routes.VERBS)
_HOOKS = (
    *("before_request", "after_request", "teardown_request", "errorhandler", "context_processor"),
    *("url_value_preprocessor", "register_error_handler", "teardown_appcontext"),
)
# A blueprint's, which apply to the whole application. So do the extensions' loaders.
_GLOBAL_HOOKS = (
    *("before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler"),
    *("app_context_processor", "app_url_value_preprocessor", "app_url_defaults"),
    "url_defaults",  # It runs wherever one of the blueprint's URLs is built.
    *("user_loader", "request_loader", "unauthorized_handler"),
    *("verify_password", "verify_token", "get_user_roles", "error_handler"),
    *("user_lookup_loader", "token_in_blocklist_loader"),
)
_MOUNTING = ("register_blueprint", "add_namespace", "init_app")


class Flask(Framework):
    packages = ("flask", "quart", "apiflask", "flask_restful", "flask_restx")
    followed = frozenset(("add_resource", "as_view"))
    registering = frozenset((*_ROUTERS, *_DECLARING, *_HOOKS, *_GLOBAL_HOOKS, *_MOUNTING))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith(_PACKAGES):
            return ()
        owner, _, name = callee.name.rpartition(".")
        if name in _ROUTERS:
            return objects.made(callee.name, arguments)
        if name == "test_client":
            return (Outside(_CLIENT, identity=callee.identity),)
        if name == "test_cli_runner":
            return (Outside("flask.testing.FlaskCliRunner()"),)
        if owner == "flask.g" and name in ("get", "pop"):
            stored = attributes.named_by(world, (Outside(owner),), arguments.at(0, exact=True))
            return union((stored, arguments.at(1)))
        return ()

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        """A view's class lists the decorators that wrap its handlers."""
        world = call.world
        classes = call.receiver if call.name == "as_view" else call.arguments.at(0)
        for view in objects.instances(classes):
            listed = attributes.attribute(world, (view,), "method_decorators")
            for handler in objects.methods(world, (view,), *routes.VERBS):
                yield containers.elements(world, listed), Arguments(((handler,),))

    def register(self, call: Call) -> Iterator[Contribution]:
        if call.name in _ROUTERS:
            yield from _constructed(call)
        elif call.name in _DECLARING:
            for router in _routers(call, call.receiver) or _unknown_router(call):
                yield from map(ROUTES.at(call.path).put, _routes(call, router))
        elif call.name in _MOUNTING:
            yield from _mounted(call)
        elif call.is_of(*_PACKAGES):
            yield from _hook(call)


FRAMEWORK = Flask()


def _routers(call: Call, value: Value) -> list[str]:
    """The identities of the applications, blueprints and APIs in a value."""
    found = []
    for atom in value:
        if type(atom) is Instance and _is_application(call.world, atom.id):
            found.append(_ANY_APPLICATION)
        elif type(atom) is Outside and atom.name.startswith(_PACKAGES):
            kind = atom.name.removesuffix("()").rpartition(".")[2]
            if kind in _ROUTERS:
                found.append(atom.identity or (_ANY_APPLICATION if kind in _APPLICATIONS else ""))
    return found


def _is_application(world: World, class_id: Id) -> bool:
    return any(base.endswith(_APPLICATIONS) for base in objects.outside_bases(world, class_id))


def _unknown_router(call: Call) -> list[str]:
    """`@x.route("/")` is a route whatever `x` is, unless the workspace defines `route` itself."""
    is_written_so = call.name == "route" and call.subject and not objects.definitions(call.callee)
    return [""] if is_written_so and not call.is_of("fastapi", "starlette") else []


def _constructed(call: Call) -> Iterator[Contribution]:
    if not call.is_of(*_PACKAGES):
        return
    arguments, identity = call.arguments, objects.identity(call.arguments)
    if call.name in _APPLICATIONS:
        yield mounts.describe(identity, Router(framework=_ANY_APPLICATION))
    elif call.name in _BLUEPRINTS:
        name = objects.string(arguments.given(0, "name"))
        yield mounts.describe(identity, Router(_path(arguments.named("url_prefix")), name))
    elif call.name == "Namespace":
        path = _path(arguments.named("path")) or _path(arguments.given(0, "name"))
        yield mounts.describe(identity, Router(path))
    else:
        yield mounts.describe(identity, Router(_path(arguments.named("prefix"))))
        for parent in _routers(call, arguments.given(0, "app")):
            yield mounts.mount(call.path, identity, Mount(parent))


def _path(value: Value) -> str:
    path = "" if value == NONE else routes.path_of_value(value)
    return path and f"/{path}"  # Flask joins the parts with a slash. A second one is dropped later.


def _mounted(call: Call) -> Iterator[Contribution]:
    arguments = call.arguments
    parents, children = _routers(call, call.receiver), _routers(call, arguments.at(0))
    if call.name == "init_app":
        parents, children = children, parents
    elif not parents and not objects.definitions(call.callee):
        parents = [_ANY_APPLICATION]
    prefix = arguments.named("url_prefix") or arguments.given(1, "path")
    name = objects.string(arguments.named("name"))
    for parent in parents:
        place = Mount(parent, _path(prefix), name, replaces_prefix=prefix not in ((), NONE))
        yield from (mounts.mount(call.path, child, place) for child in children if child)


def _routes(call: Call, router: str) -> Iterator[Route]:
    world, arguments = call.world, call.arguments
    if call.name == "add_resource":
        view, given = arguments.at(0), map(arguments.value, arguments.positional[1:])
    else:
        view = call.subject or views.behind(call.frame, arguments.written(2, "view_func"))
        given = map(arguments.given, [0], ["rule"])
    listed = containers.elements(world, arguments.named("methods"))
    methods = tuple(sorted(method.upper() for method in objects.strings(listed)))
    if call.name in routes.VERBS:
        methods = (call.name.upper(),)
    endpoint = objects.string(arguments.named("endpoint"))
    if call.name == "add_url_rule" and arguments.written(1, "") != ABSENT:
        endpoint = objects.string(arguments.at(1))
    for path in map(_path, given):
        for atom in view:
            if type(atom) is Function:
                names = (endpoint or name_of(atom.id),)
                yield Route(
                    router, path, methods if listed or methods else ("GET",), (atom,), names
                )
            elif type(atom) is Class or (type(atom) is Outside and atom.arguments):
                for handled in views.handled(world, atom):
                    names = (endpoint or handled.name,)
                    if not (methods and handled.methods) or handled.methods[0] in methods:
                        taken = handled.methods or methods
                        yield Route(router, path, taken, handled.handlers, names, handled.steps)


def _hook(call: Call) -> Iterator[Contribution]:
    hooks = objects.definitions(call.handed(int(call.name == "register_error_handler")))
    if call.name.endswith("errorhandler") and not call.subject:
        return  # Its argument is the error.
    routers = [] if call.name in _GLOBAL_HOOKS else _routers(call, call.receiver)
    for hook in hooks:
        yield call.trigger(hook.id, "hook", call.name)
        for router in routers or [_ANY_APPLICATION]:
            yield from mounts.add_steps(router or _ANY_APPLICATION, (hook,))
