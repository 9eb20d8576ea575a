"""Views that are classes: which of their methods serve which requests.

`View.as_view()` gives an Outside whose type argument is the class. Its identity is the name that
Flask's takes, and its second argument the table of actions that a view set's takes.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from indexer.incremental.channels import FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..infer import attributes, containers, hierarchy
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, name_of
from ..model.values import (
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Outside,
    Text,
    Value,
    known,
    union,
)
from ..model.world import World
from . import objects, routes
from .calls import Call
from .interface import Framework

_DISPATCHERS = ("setup", "dispatch", "dispatch_request", "initial")
_PLAIN_BASES = ("View", "MethodView", "APIView", "GenericAPIView", "Resource", "HTTPEndpoint")
# What a generic view takes, by a word in its name. One with none of them may take anything.
_METHODS = {
    "Template|Detail|List|Archive|Retrieve": ("GET",),
    "(Form|Create|Update|Delete|Login|Password\\w+)View": ("GET", "POST"),
    "CreateAPI": ("POST",),
    "Update(Destroy)?API": ("PUT", "PATCH"),
    "DestroyAPI": ("DELETE",),
}
# The methods that Django REST framework's generic views hand a request on to.
ACTIONS = {
    "GET": ("list", "retrieve"),
    "POST": ("create",),
    "PUT": ("update",),
    "PATCH": ("partial_update", "update"),
    "DELETE": ("destroy",),
}
# What Django REST framework asks of the classes that a view lists, before any handler runs.
_POLICIES = {
    "authentication_classes": ("authenticate",),
    "permission_classes": ("has_permission", "has_object_permission"),
    "throttle_classes": ("allow_request",),
}
_HANDLERS = frozenset(routes.VERBS).union(*ACTIONS.values())

# At the root, by a key of `REST_FRAMEWORK`: the settings' file, and a dotted name.
REST_SETTINGS = FolderChannel[tuple[str, str]]("rest framework settings")


class Views(Framework):
    packages = routes.PACKAGES
    dispatching = frozenset(("as_view", "dispatch", "dispatch_request"))

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        base = hierarchy.opaque_base(hierarchy.mro_of(world, receiver.id))
        if name != "as_view" or not base or base == hierarchy.UNKNOWN_BASE:
            return ()
        return (Outside(f"{base}.as_view", arguments=((Class(receiver.id, receiver.is_open),),)),)

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.endswith(".as_view"):
            return ()
        held = callee.arguments and (*callee.arguments, _actions(arguments))
        return (Outside(f"{callee.name}()", False, objects.string(arguments.at(0)), held),)

    def indirect(self, call: Call) -> Value:
        """A test may run a view with a request of its own making, and no route."""
        if not call.world.is_test(call.path) or not call.is_of(*routes.PACKAGES):
            return ()
        own = tuple(atom for atom in call.receiver if type(atom) is Instance)
        views = own + objects.instances(call.receiver)
        return objects.methods(call.world, views, *sorted(_HANDLERS), *_actions_of(call))


FRAMEWORK = Views()


def _actions_of(call: Call) -> list[str]:
    return [pair.split()[-1] for pair in objects.strings(_actions(call.arguments))]


def _actions(arguments: Arguments) -> Value:
    """A view set's `{"get": "list"}`, as `get list`."""
    table = arguments.frame.nodes if arguments.frame else None
    written = table[max(arguments.written(0, "actions"), 0)] if table else None
    if not table or type(written) is not nodes.Display or not written.keys:
        return ()
    pairs = zip(written.keys, written.items, strict=True)
    texts = (objects.strings(union(map(arguments.value, pair))) for pair in pairs)
    return tuple(Text(" ".join(pair)) for pair in texts if len(pair) == 2)


def behind(frame: Frame, ref: Ref) -> Value:
    """The views that an expression stands for, also within `login_required(view)`."""
    if ref == ABSENT:
        return ()
    node = frame.nodes[ref]
    inner = behind(frame, node.arguments[0]) if type(node) is nodes.Call and node.arguments else ()
    value = frame.value(ref)
    # An object that is called with the request, as a feed is, counts as its class.
    called = tuple(Class(atom.id) for atom in value if type(atom) is Instance)
    return union((tuple(filter(_is_view, value)), inner or called))


def _is_view(atom: Atom) -> bool:
    if type(atom) is Outside:
        return bool(atom.arguments) and atom.name.endswith(".as_view()")
    return type(atom) is Function or type(atom) is Class


class Handled(NamedTuple):
    methods: tuple[str, ...]  # One, or none for any.
    handlers: Value
    steps: Value
    name: str  # Flask's name for the route.


def handled(world: World, view: Class | Outside) -> list[Handled]:
    classes, actions = (*view.arguments, ())[:2] if type(view) is Outside else ((view,), ())
    found = []
    for atom in classes:
        assert type(atom) is Class
        name = getattr(view, "identity", "") or name_of(atom.id).lower()
        table = dict(text.partition(" ")[::2] for text in objects.strings(actions))
        for method, names in _served(world, atom.id, table).items():
            handlers, steps = serving(world, atom.id, names)
            found.append(Handled((method,) if method else (), handlers, steps, name))
    return found


def _served(world: World, view: Id, actions: dict[str, str]) -> dict[str, tuple[str, ...]]:
    """The names of the handlers, by method. An empty method stands for any."""
    if actions:
        return {verb.upper(): (action,) for verb, action in actions.items()}
    own = [verb for verb in routes.VERBS if objects.methods(world, (Instance(view),), verb)]
    methods = dict.fromkeys(verb.upper() for verb in own)
    for base in objects.outside_bases(world, view):
        last = base.rpartition(".")[2]
        if last in ("object", "Generic", "ABC"):
            continue
        taken = [one for words, some in _METHODS.items() if re.search(words, last) for one in some]
        if not last.endswith("Mixin"):
            methods |= dict.fromkeys(taken or [""] * (last not in _PLAIN_BASES))
    if not methods or "" in methods:
        return {"": (*sorted(_HANDLERS), "__call__")}
    return {method: (method.lower(), *ACTIONS.get(method, ())) for method in methods}


def serving(world: World, view: Id, names: tuple[str, ...]) -> tuple[Value, Value]:
    """A route's handlers and steps. The class stands for the other methods that its bases call."""
    instance, own = (Instance(view),), (Class(view),)
    handlers = objects.methods(world, instance, *names)
    dispatchers = objects.methods(world, instance, *_DISPATCHERS)
    if objects.inherits(world, view, "rest_framework"):
        for attribute, asked in _POLICIES.items():
            listed = known(attributes.attribute(world, instance, attribute))
            classes = containers.elements(world, listed)
            if not any(type(atom) is Builtin for atom in listed):
                classes = rest_settings(world, f"DEFAULT_{attribute.upper()}")
            dispatchers += objects.methods(world, objects.instances(classes), *asked)
        dispatchers += tuple(objects.definitions(rest_settings(world, "EXCEPTION_HANDLER")))
    # A query goes from a class to the routes of its own handlers, but not of inherited ones.
    if any(one.id.startswith(f"{view}.") for one in objects.definitions(handlers)):
        return handlers, own + dispatchers
    return handlers + own, dispatchers


def rest_settings(world: World, key: str) -> Value:
    """What a key of the `REST_FRAMEWORK` setting names in the workspace."""
    return union(objects.named(world, *one) for one in REST_SETTINGS.at("", key).read(world))
