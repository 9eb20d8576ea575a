"""A test client's request runs the routes that its method and URL fit, and what is on the way."""

from __future__ import annotations

import re

from indexer.languages.python.facts import nodes
from indexer.languages.python.forms import is_test

from ..model.arguments import Arguments
from ..model.values import HOLE, NONE, Atom, Mark, Outside, Text, Url, Value, known, union
from ..model.world import World
from . import objects, routes
from .calls import ANY_ROUTE, Call
from .interface import Framework

# These take the method as an argument.
_GENERIC = ("request", "generic", "stream", "open")
_TEST_CLIENT = re.compile(
    r"(django|rest_framework)\.test\..*[cC]lient|.*(Test|Flask)Client|webtest"
)
_FOLLOWS = ("follow", "follow_redirects", "allow_redirects")
_URL_KEYWORDS = ("path", "url")
# By their last names. `resolve_url` and `redirect` take a URL as well, and so are not among them.
_REVERSERS = frozenset(("reverse", "reverse_lazy", "url_for", "url_path_for"))


class Clients(Framework):
    packages = routes.PACKAGES
    dispatching = frozenset((*routes.VERBS, *_GENERIC, "websocket_connect"))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or callee.name.rpartition(".")[2] not in _REVERSERS:
            return ()
        if not callee.name.startswith(routes.PACKAGES):
            return ()
        names = arguments.at(0, exact=True) or arguments.named("viewname")
        found = (_url(atom) for atom in names if type(atom) is not Mark)
        return tuple(Url(one.text, is_route_name=one.text != HOLE) for one in found)

    def indirect(self, call: Call) -> Value:
        is_sure = any(_TEST_CLIENT.match(one.name) for one in call.outside(""))
        if not (is_sure or _looks_like_request(call)) or not routes.endpoints(call.world, ""):
            return ()
        methods, urls = _request(call)
        found = [_runs(call, methods, _url(atom)) for atom in urls if _is_url(atom)]
        is_followed = any(keyword in _FOLLOWS for keyword, _ in call.arguments.keywords)
        # An HTTP library's client may as well be talking to some other server.
        is_lost = not (found and all(found)) and (is_sure or not known(call.receiver))
        return union([*found, (ANY_ROUTE,) if is_lost or (is_followed and any(found)) else ()])


FRAMEWORK = Clients()


def _is_url(atom: Atom) -> bool:
    return type(atom) is not Mark and atom != NONE[0]


def _url(atom: Atom) -> Url:
    return atom if type(atom) is Url else Url(str(atom.value) if type(atom) is Text else HOLE)


def _looks_like_request(call: Call) -> bool:
    """Whether a test calls what it names a client, with nothing of the workspace's behind it."""
    if not is_test(call.path) or call.receiver_ref == nodes.ABSENT:
        return False
    if any(type(atom) is not Outside for atom in known(call.callee)):
        return False
    written = call.frame.nodes[call.receiver_ref]
    written = call.frame.nodes[written.attribute] if type(written) is nodes.Stored else written
    return "client" in getattr(written, "name", "").lower() or call.is_of("httpx.")


def _request(call: Call) -> tuple[list[str], Value]:
    """Its methods, which are none if they are not known, and its URL."""
    arguments, position = call.arguments, 0
    methods = ["WEBSOCKET" if call.name == "websocket_connect" else call.name.upper()]
    if call.name == "open":
        given = arguments.named("method")
        methods = objects.strings(given) if given else ["GET"]
    elif call.name in _GENERIC:
        methods, position = objects.strings(arguments.given(0, "method")), 1
    url = arguments.at(position) or union(map(arguments.named, _URL_KEYWORDS))
    return [method.upper() for method in methods], url


def _runs(call: Call, methods: list[str], url: Url) -> Value:
    found = routes.at_url(call.world, url)
    applications = {getattr(atom, "identity", "") for atom in call.receiver}
    # Of several applications, the client's own is meant. Nor does one test see another's routes.
    own = [one for one in found if one.application in applications]
    found = [one for one in own or found if own or one.test_file in ("", call.path)]
    found = [one for one in found if one.test_file == call.path] or found
    wanted = {*methods, "GET"} if "HEAD" in methods else set(methods)
    fitting = [one for one in found if not (one.methods and wanted) or wanted & set(one.methods)]
    # A route that refuses the method still decides the answer, and would change it if it took it.
    return union(one.runs for one in fitting or found)
