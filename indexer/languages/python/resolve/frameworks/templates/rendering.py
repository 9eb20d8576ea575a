"""Tie templates to the code that renders them and to each other, and evaluate their names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import Ref
from indexer.languages.python.forms import is_template

from ...infer import attributes, calls, containers, frames, hierarchy, library, widening
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, path_of
from ...model.values import (
    BY_ARGUMENT,
    UNKNOWN,
    Atom,
    Builtin,
    Function,
    Instance,
    Method,
    Outside,
    Text,
    Value,
    known,
    union,
)
from ...model.world import World
from .. import objects
from ..calls import Call
from ..interface import Framework
from . import context, engines, libraries, names

NAMING_TAGS = ("include", "extends", "macro")  # Their calls' first argument names a template.
_LOADERS = ("get_template", "select_template", "get_or_select_template")
_LOADED = "template:"  # Starts the identity of what those give. Its name follows.
_OF_LOADED = frozenset(("render", "render_async", "generate", "stream"))
_RENDERERS = _OF_LOADED | {
    "render_to_string", "render_to_response", "render_template", "stream_template",
    "TemplateResponse", "SimpleTemplateResponse",
}  # fmt: skip
_NAME_KEYWORDS = ("template_name", "template", "name", "template_name_or_list")
_CONTEXT_KEYWORDS = ("context", "extra_context", "dictionary")
_CLASS_ATTRIBUTES = ("template_name", "template")
_CONTEXT_METHODS = ("get_context_data", "get_context")
# What the frameworks give every template: Flask's, by the module that has each, and Django's.
_OF_FLASK = {"g": Outside("flask"), "current_user": Outside("flask_login")}


class Templates(Framework):
    packages = (*engines.DJANGO_PACKAGES, *engines.JINJA_PACKAGES)
    dispatching = _RENDERERS

    def contribute(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        return names.declare(path) if is_template(path) else ()

    def supply(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        return _included(world, path) if is_template(path) else _rendered(world, path)

    def indirect(self, call: Call) -> Value:
        return names.as_callees(_templates(call.frame, call.arguments, call.receiver_ref))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.endswith(_LOADERS):
            return ()
        written = names.written(arguments.at(0))
        return tuple([Outside(f"{callee.name}()", identity=_LOADED + name) for name in written])

    def in_template(self, frame: frames.Frame, node: nodes.Provided | nodes.Dotted) -> Value:
        if type(node) is nodes.Dotted:
            return _dotted(frame, node)
        assert type(node) is nodes.Provided
        if node.kind == "variable":
            return _variable(frame.world, frame.path, node) or UNKNOWN
        return (libraries.find(frame.world, frame.path, node) if node.names else ()) or UNKNOWN


FRAMEWORK = Templates()


def _variable(world: World, path: str, node: nodes.Provided) -> Value:
    given = union([context.value(world, path, name) for name in node.names])
    given = given or _implied(world, path, node.names[0])
    # Code that is not seen may render the template too, so these are never all.
    return union((given and given + BY_ARGUMENT, libraries.find(world, path, node)))


def _implied(world: World, path: str, name: str) -> Value:
    if not engines.is_django(world, path):
        return attributes.lookup(world, (_OF_FLASK[name],), name) if name in _OF_FLASK else ()
    if name == "user" and widening.reaches_workspace(
        user := attributes.lookup(world, objects.DJANGO_REQUEST, name)
    ):
        return user
    return objects.DJANGO_REQUEST if name == "request" else ()


def _dotted(frame: frames.Frame, node: nodes.Dotted) -> Value:
    world, attribute = frame.world, frame.nodes[node.attribute]
    assert type(attribute) is nodes.Attribute
    name, receiver = attribute.name, frame.value(attribute.target)
    entries = [
        containers.entry(world, atom, (Text(name),))
        for atom in receiver
        if type(atom) is Builtin and library.is_mapping(atom.name) and not hasattr(dict, name)
    ]
    found = union(entries) or frame.value(node.attribute)
    if engines.is_django(world, frame.path):
        found = union(
            [calls.result(world, (a,), Arguments()) if _is_called(a) else (a,) for a in found]
        )
    return found if known(found) else UNKNOWN


def _is_called(atom: Atom) -> bool:
    if type(atom) is Outside:  # A method of an object that holds the workspace's, as `all`.
        return bool(atom.arguments) and not atom.name.endswith(")")
    return type(atom) is Function or type(atom) is Method


def included_by(frame: frames.Frame, call: nodes.Call) -> list[str]:
    """The templates of an `include`, `extends` or `import`, or that which holds a macro."""
    # A template may include itself. One that extends its own name overrides another.
    may_be_own = frame.nodes[call.callee] == nodes.Provided("include")
    return names.named_by(frame.world, frame.path, frame.value(call.arguments[0]), may_be_own)


@remembered
def _included(world: World, path: str) -> list[Contribution]:
    frame = frames.Frame(world, path)
    found: list[Contribution] = []
    for node in world.facts(path).nodes:
        if (
            type(node) is not nodes.Call
            or type(tag := frame.nodes[node.callee]) is not nodes.Provided
        ):
            continue
        if tag.kind in NAMING_TAGS:
            is_own = frame.nodes[node.arguments[0]] == nodes.Constant("None")
            templates = [path] if is_own else included_by(frame, node)
            if templates and node.keywords:
                given = [(name, frame.value(ref)) for name, ref in node.keywords]
                found += context.give(world, templates, context.Context(given, []))
            if tag.kind != "macro" and len(node.arguments) == 1:
                found += [context.feed(one, path) for one in templates]
    return found


def _templates(frame: frames.Frame, arguments: Arguments, receiver: Ref) -> list[str]:
    """Those that a call names among its arguments, or that its receiver was loaded as."""
    given = [arguments.at(0), arguments.at(1), *map(arguments.named, _NAME_KEYWORDS)]
    loading = frame.nodes[max(receiver, 0)]
    if type(loading) is nodes.Call and getattr(frame.nodes[loading.callee], "name", "") in _LOADERS:
        given.append(frame.arguments(loading).at(0))
    for atom in frame.value(receiver):
        if type(atom) is Outside and atom.identity.startswith(_LOADED):
            given.append((Text(atom.identity.removeprefix(_LOADED)),))
    return names.named_by(frame.world, frame.path, union(given))


@remembered
def _rendering_calls(world: World, path: str) -> list[nodes.Call]:
    """The engines' own, and any that is handed a template's name, as a project's shortcut is."""
    facts = world.facts(path)
    strings = {one.ref for one in facts.operations if one.action == "string"}
    found = []
    for operation in facts.operations:
        if operation.action == "call" and (strings or operation.name in _RENDERERS):
            call = facts.nodes[operation.ref]
            assert type(call) is nodes.Call
            given = (*call.arguments, *(ref for _, ref in call.keywords))
            if operation.name in _RENDERERS or not strings.isdisjoint(given):
                found.append(call)
    return found


@remembered
def _rendered(world: World, path: str) -> list[Contribution]:
    facts, frame = world.facts(path), frames.Frame(world, path)
    found = list(context.of_builders(world, path, facts))
    for call in _rendering_calls(world, path):
        receiver = getattr(frame.nodes[call.callee], "target", nodes.ABSENT)
        if templates := _templates(frame, frame.arguments(call), receiver):
            keywords = [
                ("" if key in _CONTEXT_KEYWORDS else key, ref) for key, ref in call.keywords
            ]
            found += context.give(
                world, templates, context.written(frame, call.arguments, keywords)
            )
    for key, scope in facts.scopes.items():
        if scope.kind == "class":
            own = [name for name in scope.names if "template" in name]
            found += _of_class(world, id_of(path, key), own)
    return found


def templates_of(world: World, class_id: Id, own: Iterable[str] = ()) -> list[str]:
    """Those that a class's attributes name, or that its methods choose."""
    mro, found = hierarchy.mro_of(world, class_id), []
    for name in dict.fromkeys((*own, *_CLASS_ATTRIBUTES, "get_template_names")):
        if hierarchy.first_owner(world, mro, name):
            value = attributes.attribute(world, (Instance(class_id),), name)
            methods = tuple([atom for atom in value if type(atom) is Function])
            found += [value, calls.result(world, methods, Arguments())]
    return names.named_by(world, path_of(class_id), union(found))


def _of_class(world: World, class_id: Id, own: list[str]) -> Iterator[Contribution]:
    if templates := templates_of(world, class_id, own):
        yield from context.give(world, templates, context_of(world, class_id))


def context_of(world: World, class_id: Id) -> context.Context:
    """What a view, a widget or the like gives its templates."""
    view: Value = (Instance(class_id),)
    found = context.of_value(world, attributes.attribute(world, view, "extra_context"))
    found.variables.append(("view", view))
    for owner in hierarchy.inside(hierarchy.mro_of(world, class_id)):
        methods = objects.methods(world, (Instance(owner),), *_CONTEXT_METHODS)
        found.builders.extend(one.id for one in methods if type(one) is Function)
    return found
