"""A test client's request runs the routes that its method and URL fit, and what is on the way.

A test's helper may build the URL from its parameters. The request then belongs to each call of
the helper, so that a test reaches only the routes that it asks for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from msgspec import Struct

from indexer.graph.sites import operations_of
from indexer.incremental.channels import Channel, Contribution, FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts

from ..infer import parameters, returns, targets
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import NO_ID, Id, id_of, name_of
from ..model.values import HOLE, Atom, Function, Outside, Url, Value, known, union
from ..model.world import World
from . import objects, request_urls, routes, url_patterns
from .calls import ANY_REDIRECT, ANY_ROUTE, Call
from .interface import Framework

# These take the method as an argument.
_GENERIC = ("request", "generic", "stream", "open")
_REDIRECT_CHECK = "assertRedirects"  # Django's requests the URL that it expects.
_REQUESTS = frozenset((*routes.VERBS, *_GENERIC, "websocket_connect", _REDIRECT_CHECK))
_TEST_CLIENT = re.compile(
    r"(django|rest_framework)\.test\..*[cC]lient|.*(Test|Flask)Client|webtest"
)
_FOLLOWS = ("follow", "follow_redirects", "allow_redirects")


class Request(Struct, frozen=True, array_like=True):
    methods: tuple[str, ...]  # None at all if they are not known.
    urls: tuple[Url, ...]
    applications: tuple[str, ...]  # Those that the client was made for.
    is_sure: bool  # An HTTP library's client may as well be talking to some other server.
    follows: str  # Redirects: "asked", "by default", or empty if it does not.


_HELPERS = FolderChannel[str]("request helpers")  # At the root: their names.
_REQUESTS_OF = Channel[Request]("helper's requests")  # At a helper.
_IS_HANDED_ON = Channel[bool]("helper is handed on")  # At one whose calls are not all seen.
_REDIRECTS = Channel[Url]("redirects")  # At a function that makes a `RedirectResponse`.


class Clients(Framework):
    packages = routes.PACKAGES
    dispatching = _REQUESTS

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if not request_urls.is_reverser(callee):
            return ()
        return request_urls.named(arguments.at(0, exact=True) or arguments.named("viewname"))

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for function, call in _calls(world, path, facts, {"RedirectResponse"}):
            urls = request_urls.urls_in(call.arguments.given(0, "url"))
            yield from map(_REDIRECTS.at(function).put, urls)
        for function, call in _calls(world, path, facts, _REQUESTS) if world.is_test(path) else ():
            request = _request(call, function) if _is_helper(world, function) else None
            if request and any(map(request_urls.has_parameter, request.urls)):
                yield _HELPERS.at("").put(name_of(function))
                yield _REQUESTS_OF.at(function).put(request)

    def publish(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        names, frame = self.dispatching_in(world, path), Frame(world, path)
        for operation in facts.operations if names else ():
            if operation.name in names and operation.action != "call":
                for one in objects.definitions(frame.value(operation.ref)):
                    yield _IS_HANDED_ON.at(one.id).put(True)

    def dispatching_in(self, world: World, path: str) -> Set[str]:
        return frozenset(_HELPERS.at("").read(world) if world.is_test(path) else ())

    def indirect(self, call: Call) -> Value:
        world, found = call.world, list(_helpers_requests(call))
        if call.name in _REQUESTS and (request := _request(call, NO_ID)):
            found += [] if _is_left_to_callers(call) else [request]
        if not found or not routes.endpoints(world, ""):
            return ()
        return union(_runs(world, call.path, request) for request in found)


FRAMEWORK = Clients()


def _calls(world: World, path: str, facts: Facts, names: Set[str]) -> Iterator[tuple[Id, Call]]:
    """The calls of some names, each with the definition that makes it."""
    wanted = {n for n, one in enumerate(facts.operations) if one.name in names}
    frame = Frame(world, path)
    for key, scope in facts.scopes.items() if wanted else ():
        for number in sorted(wanted.intersection(operations_of(scope.sites))):
            operation = facts.operations[number]
            if (
                operation.action == "call"
                and type(node := facts.nodes[operation.ref]) is nodes.Call
            ):
                yield id_of(path, key), Call(frame, node, operation.name)


def _is_helper(world: World, function: Id) -> bool:
    """Whether only the tests' own calls fill its parameters."""
    header = world.header(function)
    is_plain = header.kind in ("function", "method") and header.parameters
    if not is_plain or name_of(function).startswith(("test", "__")):
        return False
    return not header.decorators or not {"staticmethod", "classmethod"}.isdisjoint(header.traits)


def _is_left_to_callers(call: Call) -> bool:
    for key in request_urls.owners(call.frame, _url_ref(call)):
        function = id_of(call.path, key)
        if _request(call, function) in _REQUESTS_OF.at(function).read(call.world):
            return not _IS_HANDED_ON.at(function).read(call.world)
    return False


def _helpers_requests(call: Call) -> Iterator[Request]:
    world = call.world
    if call.name not in FRAMEWORK.dispatching_in(world, call.path):
        return
    for target in targets.reach(world, call.callee).targets or call.guessed():
        for one in _REQUESTS_OF.at(target.id).read(world):
            function = target.function or Function(target.id)
            listed = returns.unbound_parameters(world.header(target.id), function)
            given = {p.name: parameters.default(world, target.id, p.name) for p in listed}
            if call.arguments.has_stars():
                given = {}
            for match in call.arguments.match(listed) if given else ():
                given[match.parameter] = call.arguments.value(match.argument, exact=True)
            urls = tuple(url for form in one.urls for url in request_urls.filled(form, given))
            yield Request(one.methods, urls, one.applications, one.is_sure, one.follows)


def _looks_like_request(call: Call) -> bool:
    """Whether a test calls a client, to go by names, with nothing of the workspace's behind it."""
    if not call.world.is_test(call.path) or call.receiver_ref == nodes.ABSENT:
        return False
    if any(type(atom) is not Outside for atom in known(call.callee)):
        return False
    if call.name == _REDIRECT_CHECK:
        return not _is_false(call, "fetch_redirect_response")
    urls = () if known(call.receiver) else request_urls.written(call.frame, _url_ref(call), NO_ID)
    if any(url.is_route_name or url.text.startswith("/") for url in urls):
        return True
    written = call.frame.nodes[call.receiver_ref]
    written = call.frame.nodes[written.attribute] if type(written) is nodes.Stored else written
    return "client" in getattr(written, "name", "").lower() or call.is_of("httpx.")


def _is_false(call: Call, keyword: str) -> bool:
    ref = call.arguments.written(-1, keyword)
    return ref != nodes.ABSENT and call.frame.nodes[ref] == nodes.Constant("False")


def _url_ref(call: Call) -> nodes.Ref:
    if call.name == _REDIRECT_CHECK:
        return call.arguments.written(1, "expected_url")
    position = int(call.name in _GENERIC and call.name != "open")
    return max(call.arguments.written(position, keyword) for keyword in ("path", "url"))


def _request(call: Call, helper: Id) -> Request | None:
    """Within a helper, its parameters stand in the URLs by their names."""
    clients = [one.name for one in call.outside("") if _TEST_CLIENT.match(one.name)]
    if not (clients or _looks_like_request(call)):
        return None
    arguments = call.arguments
    methods = [{"websocket_connect": "WEBSOCKET", _REDIRECT_CHECK: "GET"}.get(call.name, call.name)]
    if call.name in _GENERIC:
        given = arguments.named("method") if call.name == "open" else arguments.given(0, "method")
        methods = objects.strings(given) if given else ["GET"]
        methods = methods if len(methods) >= len(given) else []
    follows = "by default" * any(name.startswith(("starlette.", "fastapi.")) for name in clients)
    if not follows and arguments.written(-1, "") != nodes.ABSENT:
        follows = "asked"  # By `**options`, for all that is known.
    for keyword in _FOLLOWS:
        if arguments.written(-1, keyword) != nodes.ABSENT:
            follows = "asked" * (not _is_false(call, keyword))
    return Request(
        tuple(method.upper() for method in methods),
        request_urls.written(call.frame, _url_ref(call), helper),
        tuple(sorted({getattr(atom, "identity", "") for atom in call.receiver})),
        bool(clients) or call.name == _REDIRECT_CHECK or not known(call.receiver),
        follows,
    )


def _runs(world: World, path: str, request: Request) -> Value:
    found: list[Value] = []
    pending = [(url, request.methods) for url in request.urls]
    for url, methods in pending:
        reached = _reached(world, path, request, url, methods)
        found += [one.runs for one in reached]
        # Any code that a view calls may redirect, so only what it plainly does can be followed.
        if request.follows == "asked" if reached else request.is_sure:
            found.append((ANY_REDIRECT if reached else ANY_ROUTE,))
        elif request.follows:
            for one in objects.definitions(union(one.runs for one in reached)):
                # The status decides whether the method is kept.
                later = (*request.methods, "GET") if request.methods else ()
                onward = [(to, later) for to in _REDIRECTS.at(one.id).read(world)]
                pending += [step for step in onward if step not in pending]
    return union(found)


def _reached(
    world: World, path: str, request: Request, url: Url, methods: tuple[str, ...]
) -> list[routes.Endpoint]:
    found = routes.at_url(world, url)
    # Of several applications, the client's own is meant. Nor does one test see another's routes.
    own = [one for one in found if one.application in request.applications]
    found = own or [one for one in found if one.test_file in ("", path)]
    found = [one for one in found if one.test_file == path] or found
    wanted = {*methods, "GET"} if "HEAD" in methods else set(methods)
    fitting = [one for one in found if not (one.methods and wanted) or wanted & set(one.methods)]
    # A route that refuses the method still decides the answer, and would change it if it took it.
    found = fitting or found
    if url.is_route_name or HOLE in url.text:
        return found
    return [one for one in found if one.segments == url_patterns.of_url(url.text)] or found
