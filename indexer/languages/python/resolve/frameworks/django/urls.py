"""Django's URL confs, Django REST framework's routers, and the middleware before them.

A router here is a module's list, such as `urlpatterns`, or a function that returns one. The lists
are read as they are written, since a value could not hold so many entries apart.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ...infer import calls, containers
from ...infer.frames import Frame
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, path_of
from ...model.limits import MAX_MOUNTS, MAX_NESTING
from ...model.values import Class, Function, Instance, Module, Outside, Value, union
from ...model.world import World
from .. import mounts, objects, routes, views
from ..calls import trigger
from ..interface import Framework, imported_name
from ..mounts import Mount, Router
from ..routes import ROUTES, Route

APPLICATION = mounts.any_application("django")

_PATTERNS = "urlpatterns"
_PATHS = ("path", "re_path", "url")
_ERROR_HANDLERS = ("handler400", "handler403", "handler404", "handler500")
_MIDDLEWARE_METHODS = (
    *("__call__", "__acall__", "process_request", "process_view", "process_response"),
    *("process_exception", "process_template_response"),
)
# The decorators that say which methods a function takes. An empty tuple leaves it to an argument.
_TAKES = {
    "require_GET": ("GET",),
    "require_POST": ("POST",),
    "require_safe": ("GET", "HEAD"),
    "require_http_methods": (),
    "api_view": (),
}


class Urls(Framework):
    packages = ("django",)

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        names = facts.scopes[MODULE].names if facts.scopes else {}
        if "ROOT_URLCONF" in names:
            for module in _named(world, path, names["ROOT_URLCONF"]):
                if type(module) is Module:
                    yield mounts.mount("", id_of(module.source, _PATTERNS), Mount(APPLICATION))
        if "MIDDLEWARE" in names:
            yield from _middleware(world, path, _named(world, path, names["MIDDLEWARE"]))
        if _PATTERNS in names or any(one.name in _PATHS for one in facts.operations):
            yield from _Conf(Frame(world, path), facts).read()


FRAMEWORK = Urls()


def routers_of(value: Value) -> list[str]:
    """The identities of objects that have `urls`: admin sites, and the routers of view sets."""
    own = [atom.id for atom in value if type(atom) is Instance]
    return own + [atom.identity or atom.name for atom in value if type(atom) is Outside]


def _error_handlers(frame: Frame, names: dict[str, Ref]) -> Iterator[Contribution]:
    for name in filter(names.__contains__, _ERROR_HANDLERS):
        view = views.behind(frame, names[name]) + _named(frame.world, frame.path, names[name])
        classes = union(
            atom.arguments[0] for atom in view if type(atom) is Outside and atom.arguments
        )
        for handler in objects.definitions(view + classes):
            yield from mounts.add_steps(id_of(frame.path, _PATTERNS), (handler,))
            yield trigger(frame.path, handler.id, "hook", name)


def _named(world: World, path: str, ref: Ref) -> Value:
    listed = objects.written_strings(world.nodes(path), ref)
    return tuple(atom for dotted in listed for atom in objects.named(world, path, dotted))


def _middleware(world: World, path: str, listed: Value) -> Iterator[Contribution]:
    for one in objects.definitions(listed):
        made = calls.result(world, (one,), Arguments())
        run = objects.methods(world, made, *_MIDDLEWARE_METHODS)
        yield from mounts.add_steps(APPLICATION, (one, *run))
        for definition in objects.definitions(run) or [one]:
            yield trigger(path, definition.id, "hook", "middleware")


class _Place(NamedTuple):
    """Where in a router an entry stands."""

    router: str
    prefix: str = ""
    is_named: bool = False  # `include` gave a namespace, in place of that of what it includes.


class _Conf:
    def __init__(self, frame: Frame, facts: Facts) -> None:
        self._frame, self._world, self._path, self._facts = frame, frame.world, frame.path, facts
        self._met: set[Ref] = set()  # The calls of `path` that some list holds.
        self._within: set[Ref] = set()
        self._places: dict[Ref, set[_Place]] = defaultdict(set)

    def read(self) -> Iterator[Contribution]:
        frame, scopes = self._frame, self._facts.scopes
        names = scopes[MODULE].names
        own = id_of(self._path, _PATTERNS)
        if _PATTERNS in names:
            app_name = objects.string(frame.value(names.get("app_name", ABSENT)))
            yield mounts.describe(own, Router(namespace=app_name))
            yield from self._entries(names[_PATTERNS], _Place(own))
            yield from _error_handlers(frame, names)
        others = [*names.items(), *((key, scope.returns) for key, scope in scopes.items())]
        for key, ref in others:
            if any(map(self._is_new, objects.items(frame.nodes, ref))):
                yield from self._entries(ref, _Place(id_of(self._path, key)))
        # A call within another's `include` comes earlier in the file's table.
        for ref in sorted({one.ref for one in self._facts.operations}, reverse=True):
            if self._is_new(ref):
                yield from self._entries(ref, _Place(""))

    def _is_new(self, ref: Ref) -> bool:
        return ref not in self._met and self._called(ref) in _PATHS

    def _called(self, ref: Ref) -> str:
        """The name of the function of Django's that a node calls."""
        node = self._frame.nodes[ref]
        if type(node) is not nodes.Call:
            return ""
        dotted = imported_name(self._world, self._path, node.callee)
        is_own = dotted.startswith(("django.urls.", "django.conf.urls."))
        return dotted.rpartition(".")[2] if is_own else ""

    def _entries(self, ref: Ref, given: _Place) -> Iterator[Contribution]:
        frame = self._frame
        for item in objects.items(frame.nodes, ref):
            node = frame.nodes[item]
            # A list that is included twice in each of many others would double each time.
            place = given if len(self._places[item]) < MAX_MOUNTS else _Place("")
            if item in self._within or place in self._places[item]:  # A loop may lead back to it.
                continue
            if len(self._within) > MAX_NESTING:  # `read` takes it up again, with no prefix.
                continue
            self._places[item].add(place)
            self._within.add(item)
            if type(node) is nodes.Call and self._called(item) in _PATHS:
                self._met.add(item)
                yield from self._pattern(self._called(item), frame.arguments(node), place)
            elif type(node) is nodes.Call and self._called(item) == "include":
                yield from self._include(frame.arguments(node), place)
            else:
                yield from (self._mount(router, place) for router in self._routers(item))
                # As `i18n_patterns(...)`, a function most likely hands on the patterns it is given.
                for argument in node.arguments if type(node) is nodes.Call else ():
                    yield from self._entries(argument, place)
            self._within.discard(item)

    def _routers(self, ref: Ref) -> list[str]:
        """The routers that an expression stands for, other than a list that is written there."""
        frame, node = self._frame, self._frame.nodes[ref]
        if type(node) is nodes.Call:
            return [one.id for one in frame.value(node.callee) if type(one) is Function]
        holder = node.target if type(node) is nodes.Attribute and node.name == "urls" else ABSENT
        if owners := routers_of(frame.value(holder)):
            return owners
        value = frame.value(ref)
        for dotted in objects.strings(value):
            value += objects.named(self._world, self._path, dotted)
        if modules := [atom for atom in value if type(atom) is Module]:
            return [id_of(module.source, _PATTERNS) for module in modules]
        return [id_of(*variable) for variable in objects.variables_behind(frame, ref)]

    def _mount(self, router: str, place: _Place) -> Contribution:
        namespace = mounts.NO_NAMESPACE if place.is_named else ""
        return mounts.mount(self._path, router, Mount(place.router, place.prefix, namespace))

    def _include(self, arguments: Arguments, place: _Place) -> Iterator[Contribution]:
        included = arguments.written(0, "arg")
        namespace = objects.string(arguments.given(1, "namespace"))
        pair = self._frame.nodes[max(included, 0)]
        items = pair.items if type(pair) is nodes.Display and pair.type == "tuple" else ()
        if len(items) == 2 and (app_name := objects.string(self._frame.value(items[1]))):
            included, namespace = items[0], namespace or app_name
        if namespace:  # A router of its own bears it, whatever is included.
            inner = f"{place.router}|{place.prefix}|{namespace}"
            yield mounts.mount(self._path, inner, Mount(place.router, place.prefix, namespace))
            place = _Place(inner, is_named=True)
        yield from self._entries(included, place)

    def _pattern(self, how: str, arguments: Arguments, place: _Place) -> Iterator[Contribution]:
        path = routes.path_of_value(arguments.given(0, "route"))
        if how != "path":
            path = path.removeprefix("^").removesuffix("$")
        place, target = _Place(place.router, place.prefix + path), arguments.written(1, "view")
        found = [] if self._called(max(target, 0)) else views.behind(self._frame, target)
        names = tuple(objects.strings(arguments.given(3, "name")))
        put = ROUTES.at(self._path).put
        if not found:
            yield from self._entries(target, place)
            if self._is_outside_view(target):  # A request for it runs the middleware all the same.
                yield put(Route(place.router, place.prefix, (), (), names))
        for view in found:
            if type(view) is Function:
                methods = _methods_taken(self._world, view.id)
                yield put(Route(place.router, place.prefix, methods, (view,), names))
            elif type(view) is Class or type(view) is Outside:
                for one in views.handled(self._world, view):
                    served = one.methods, one.handlers, names, one.steps
                    yield put(Route(place.router, place.prefix, *served))

    def _is_outside_view(self, ref: Ref) -> bool:
        """Whether it is a third party's, and is handed nothing that it might go on to call."""
        node, value = self._frame.nodes[max(ref, 0)], self._frame.value(ref)
        if self._called(max(ref, 0)) or getattr(node, "name", "") == "urls":
            return False
        if type(node) is nodes.Call and node.arguments:
            return self._is_outside_view(node.arguments[0])
        return bool(value) and all(type(a) is Outside and "Redirect" not in a.name for a in value)


def _methods_taken(world: World, view: Id) -> tuple[str, ...]:
    frame = Frame(world, path_of(view))
    for ref in world.header(view).decorators:
        name, node = imported_name(world, frame.path, ref).rpartition(".")[2], frame.nodes[ref]
        if name in _TAKES:
            given = frame.arguments(node).at(0) if type(node) is nodes.Call else ()
            listed = objects.strings(containers.elements(world, given))
            if not given and name == "api_view":
                listed = ["GET"]
            return _TAKES[name] or tuple(sorted(method.upper() for method in listed))
    return ()
