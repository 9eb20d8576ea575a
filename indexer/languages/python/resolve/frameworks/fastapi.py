"""FastAPI and Starlette: routers, dependencies, middleware, lifespans and background tasks."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Channel, Contribution
from indexer.incremental.memo import inferred
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..infer import calls, containers, parameters, typings
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, name_of, path_of
from ..model.values import Atom, Class, Function, Instance, Outside, TypeForm, Value, union
from ..model.world import World
from . import mounts, objects, routes, views
from .calls import Call, indirect_sites, trigger
from .interface import Framework
from .mounts import Mount, Router
from .routes import ROUTES, Route

_PACKAGES = ("fastapi.", "starlette.")
_APPLICATIONS = ("FastAPI", "Starlette")
_ROUTERS = (*_APPLICATIONS, "APIRouter", "Router")
_ANY_APPLICATION = mounts.any_application("starlette")
_DEPENDS = "fastapi.Depends()"

_DECORATORS = (*routes.VERBS, "api_route", "route", "websocket", "websocket_route")
_ADDERS = ("add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
_MOUNTING = ("include_router", "mount")
# By the position of the hook, where it is not decorated.
_HOOKS = {"middleware": 9, "exception_handler": 9, "add_middleware": 0, "add_exception_handler": 1}
_EVENTS = ("on_event", "add_event_handler")
_BACKGROUND = ("add_task", "BackgroundTask")
_OVERRIDES = "dependency_overrides"

_LIFESPANS = mounts.any_application("starlette lifespan")
_DEPENDENCIES = Channel[Atom]("router dependencies")  # At a route's function.


class FastAPI(Framework):
    packages = ("fastapi", "starlette")
    followed = frozenset(_BACKGROUND)
    registering = frozenset((*_ROUTERS, *_DECORATORS, *_ADDERS, *_MOUNTING, *_HOOKS, *_EVENTS))
    dispatching = frozenset((*_BACKGROUND, "TestClient"))

    def argument(self, world: World, function: Id, name: str) -> Value:
        parameter = parameters.find(world, function, name)
        is_plain = parameter.annotation == ABSENT and parameter.default == ABSENT
        return () if is_plain else _provided(world, function, name)

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside:
            return ()
        package, name = callee.name.partition(".")[0], callee.name.rpartition(".")[2]
        if package == "httpx" and name in ("ASGITransport", "AsyncClient", "Client"):
            given = arguments.at(0) or arguments.named("app") or arguments.named("transport")
            return _client(given) if any(getattr(atom, "identity", "") for atom in given) else ()
        if not callee.name.startswith(_PACKAGES):
            return ()
        if name in ("Depends", "Security"):
            needed = tuple(filter(_is_callable, arguments.given(0, "dependency")))
            return (Outside(_DEPENDS, identity=name, arguments=(needed,)),)
        if name == "TestClient":
            return _client(arguments.given(0, "app"))
        return objects.made(callee.name, arguments) if name in _ROUTERS else ()

    def register(self, call: Call) -> Iterator[Contribution]:
        if call.name in _ROUTERS:
            yield from _constructed(call) if call.is_of(*_PACKAGES) else ()
            return
        for router in _routers(call.world, call.receiver):
            if call.name in _MOUNTING:
                yield from _mounted(call, router)
            elif call.name in _HOOKS:
                yield from _hooks(call, router, call.handed(_HOOKS[call.name]))
            elif call.name in _EVENTS:
                yield from _lifespans(call, call.handed(1), objects.string(call.arguments.at(0)))
            else:
                yield from _route(call, router, "", call.name, call.arguments, call.subject)

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        """An override runs in place of a dependency, for routes that are not worked out."""
        for ref in () if world.is_test(path) else _overrides(facts):
            for one in objects.definitions(Frame(world, path).value(ref)):
                yield trigger(path, one.id, "hook", _OVERRIDES)

    def publish(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for route in ROUTES.at(path).read(world):
            steps = union([route.steps, *(one.steps for one in mounts.chains(world, route.router))])
            for handler in objects.definitions(route.handlers):
                needed = (atom for atom in steps if type(atom) is Outside)
                yield from map(_DEPENDENCIES.at(handler.id).put, needed)

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
        for key, scope in facts.scopes.items():
            function = id_of(path, key)
            needed = [_needed(world, function, one.name) for one in scope.parameters]
            if scope.decorators:
                needed.append(_depended_on(_DEPENDENCIES.at(function).read(world)))
            if scope.kind != "lambda":
                yield from ((key, one) for one in indirect_sites(world, union(needed)))

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        yield self.indirect(call), call.arguments.shifted(-1)

    def indirect(self, call: Call) -> Value:
        if not call.is_of(*_PACKAGES):
            return ()
        if call.name == "TestClient":
            return mounts.steps_of(call.world, _LIFESPANS)
        return call.arguments.given(0, "func")


FRAMEWORK = FastAPI()


def _is_callable(atom: Atom) -> bool:
    return type(atom) is Function or type(atom) is Class or type(atom) is Instance


def _client(application: Value) -> Value:
    identities = dict.fromkeys(getattr(atom, "identity", "") for atom in application) or [""]
    return tuple(Outside("starlette.testclient.TestClient()", identity=one) for one in identities)


def _routers(world: World, value: Value) -> list[str]:
    found = []
    for atom in value:
        names: tuple[str, ...] = (atom.name,) if type(atom) is Outside else ()
        if type(atom) is Instance:
            names = objects.outside_bases(world, atom.id)
        for name in (one for one in names if one.startswith(_PACKAGES)):
            if (kind := name.removesuffix("()").rpartition(".")[2]) in _ROUTERS:
                anonymous = _ANY_APPLICATION if kind in _APPLICATIONS else ""
                found.append(getattr(atom, "identity", "") or anonymous)
    return found


def _listed(call: Call, arguments: Arguments) -> Value:
    """What `dependencies=[Depends(f)]` holds: each `Depends`, then what they run."""
    listed = containers.elements(call.world, arguments.named("dependencies"))
    needed = tuple(atom for atom in listed if type(atom) is Outside and atom.name == _DEPENDS)
    return needed + _depended_on(needed)


def _depended_on(value: Value) -> Value:
    return union(a.arguments[0] for a in value if type(a) is Outside and a.name == _DEPENDS)


def _constructed(call: Call) -> Iterator[Contribution]:
    arguments, identity = call.arguments, objects.identity(call.arguments)
    framework = _ANY_APPLICATION if call.name in _APPLICATIONS else ""
    prefix = routes.path_of_value(arguments.named("prefix"))
    yield mounts.describe(identity, Router(prefix, framework=framework))
    yield from mounts.add_steps(identity, _listed(call, arguments))
    yield from _lifespans(call, arguments.named("lifespan"), "lifespan")
    for event in "startup", "shutdown":
        listed = containers.elements(call.world, arguments.named(f"on_{event}"))
        yield from _lifespans(call, listed, event)
    for _, inner in _written_calls(call.frame, arguments.written(-1, "middleware")):
        yield from _hooks(call, identity, inner.at(0))
    position = 0 if call.name == "Router" else -1
    yield from _listed_routes(call, identity, "", arguments.written(position, "routes"))


def _written_calls(frame: Frame, ref: Ref) -> Iterator[tuple[str, Arguments]]:
    """The calls in a list, each with its callee's last name."""
    for home, item in objects.followed_items(frame, ref):
        if type(node := home.nodes[item]) is nodes.Call:
            yield getattr(home.nodes[node.callee], "name", ""), home.arguments(node)


def _listed_routes(call: Call, router: str, prefix: str, ref: Ref) -> Iterator[Contribution]:
    """Starlette's `[Route(...), Mount(...)]`."""
    pending, seen = [(call.frame, prefix, ref)], set()
    for frame, prefix, ref in pending:
        if (frame.path, ref) in seen:
            continue
        seen.add((frame.path, ref))
        for name, arguments in _written_calls(frame, ref):
            if name != "Mount":
                yield from _route(call, router, prefix, name, arguments, ())
                continue
            below = prefix + routes.path_of_value(arguments.given(0, "path"))
            assert isinstance(arguments.frame, Frame)
            pending.append((arguments.frame, below, arguments.written(2, "routes")))
            for child in filter(None, _routers(call.world, arguments.given(1, "app"))):
                yield mounts.mount(call.path, child, Mount(router, below))


def _mounted(call: Call, parent: str) -> Iterator[Contribution]:
    arguments = call.arguments
    if call.name == "mount":
        prefix, children = arguments.given(0, "path"), arguments.given(1, "app")
    else:
        prefix, children = arguments.named("prefix"), arguments.given(0, "router")
    place = Mount(parent, routes.path_of_value(prefix), steps=_listed(call, arguments))
    for child in _routers(call.world, children):
        if child not in ("", _ANY_APPLICATION):
            yield mounts.mount(call.path, child, place)


def _route(
    call: Call, router: str, prefix: str, how: str, arguments: Arguments, subject: Value
) -> Iterator[Contribution]:
    assert isinstance(arguments.frame, Frame)
    path = prefix + routes.path_of_value(arguments.given(0, "path"))
    listed = objects.strings(containers.elements(call.world, arguments.named("methods")))
    if "websocket" in how.lower():
        listed = ["websocket"]
    elif how in routes.VERBS or not arguments.named("methods"):
        listed = [how if how in routes.VERBS else "get"]
    methods, steps = tuple(sorted(one.upper() for one in listed)), _listed(call, arguments)
    name, put = objects.string(arguments.named("name")), ROUTES.at(call.path).put
    for view in subject or views.behind(arguments.frame, arguments.written(1, "endpoint")):
        if type(view) is Function:
            yield put(Route(router, path, methods, (view,), (name or name_of(view.id),), steps))
        elif type(view) is Class:
            for one in views.handled(call.world, view):
                names = (name or name_of(view.id),)
                yield put(Route(router, path, one.methods, one.handlers, names, one.steps))


def _hooks(call: Call, router: str, hooks: Value) -> Iterator[Contribution]:
    name = "exception_handler" if "exception" in call.name else "middleware"
    for hook in objects.definitions(hooks):
        run = objects.methods(call.world, objects.instances((hook,)), "dispatch", "__call__")
        yield from mounts.add_steps(router, (hook, *run))
        yield from (
            call.trigger(one.id, "hook", name) for one in objects.definitions(run) or [hook]
        )


def _lifespans(call: Call, hooks: Value, name: str) -> Iterator[Contribution]:
    for hook in objects.definitions(hooks):
        yield from mounts.add_steps(_LIFESPANS, (hook,))
        yield call.trigger(hook.id, "hook", name)


def _overrides(facts: Facts) -> Iterator[Ref]:
    """The `b` of `app.dependency_overrides[a] = b`."""
    for operation in facts.operations:
        if operation.action == "operator" and operation.name == "__setitem__":
            mapping, given = facts.nodes[operation.ref], facts.nodes[operation.other]
            if getattr(mapping, "name", "") == _OVERRIDES and type(given) is nodes.Display:
                yield given.items[-1]


def _needed(world: World, function: Id, name: str) -> Value:
    """What a parameter depends on: by its default, or by an `Annotated` under any alias."""
    parameter = parameters.find(world, function, name)
    if parameter.annotation == ABSENT and parameter.default == ABSENT:
        return ()
    frame = Frame(world, path_of(function))
    annotation = frame.value(parameter.annotation)
    marks = [
        frame.value(parameter.default),
        *(a.metadata for a in annotation if type(a) is TypeForm),
    ]
    if not any(type(atom) is Outside and atom.name == _DEPENDS for atom in union(marks)):
        return ()
    # With no argument, `Depends()` calls the parameter's class.
    classes = typings.classes_of(typings.instances(annotation))
    return _depended_on(union(marks)) or tuple(Class(a.id) for a in classes if type(a) is Class)


@inferred(on_exhaustion=())
def _provided(world: World, function: Id, name: str) -> Value:
    found = [
        objects.provided(world, atom)
        if type(atom) is Function
        else calls.result(world, (atom,), Arguments())
        for atom in _needed(world, function, name)
    ]
    return objects.likely(union(found))  # A test may override the dependency.
