"""Click and Typer: commands, their groups, the context's object, and a test's runner."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from indexer.incremental.channels import Channel, Contribution, FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..infer import containers, patches
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, name_of, path_of
from ..model.values import NONE, Atom, Class, Function, Instance, Outside, Value, union
from ..model.world import World
from . import mounts, objects
from .calls import Call, trigger
from .interface import Framework, imported_name
from .mounts import Mount, Router

_PACKAGES = ("click.", "rich_click.", "asyncclick.", "cloup.", "typer.", "flask.")
_GROUPS = ("Typer", "Group", "AppGroup", "RichGroup")
_DECORATORS = ("command", "group", "callback", "result_callback")
_FLASK = "flask cli"  # The identity of every application's `cli`.
_CONTEXT = Outside("click.Context()")
_MADE = re.compile(r"(\w*click|cloup|flask|typer)\b.*\.(command|group)\(")
_DROPPED_SUFFIX = re.compile(r"-(command|cmd|group|grp)$")


class _Child(Struct, frozen=True, array_like=True):
    identity: str  # Its function's id, or the identity of a group that is made by a call.
    name: str  # Empty if it goes by its own.


class _Choice(Struct, frozen=True, array_like=True):
    """How a group chooses among its commands."""

    is_chained: bool = False  # Several may follow one another.
    default: str = ""  # What runs if none is named, as with click-default-group.


_CHILDREN = FolderChannel[_Child]("click subcommands")  # At the root, by a group's identity.
_CHOICES = FolderChannel[_Choice]("click choices")  # The same.
_COMMANDS = Channel[tuple[str, Function]]("click commands")  # At a file: identity and function.


class Click(Framework):
    packages = ("click", "rich_click", "asyncclick", "cloup", "typer", "flask")
    registering = frozenset(
        (*_GROUPS, *_DECORATORS, "add_command", "add_typer", "run", "Blueprint")
    )
    dispatching = frozenset(("invoke", "forward", "callback"))

    def argument(self, world: World, function: Id, name: str) -> Value:
        header, path = world.header(function), path_of(function)
        for ref in header.decorators if header.parameters[0].name == name else ():
            dotted = imported_name(world, path, ref)
            if dotted.endswith("click.pass_context"):
                return (_CONTEXT,)
            if dotted.endswith("click.pass_obj"):
                return patches.on_outside(world, _CONTEXT, "obj")
            for atom in Frame(world, path).value(ref):
                if type(atom) is Outside and atom.name.endswith(".make_pass_decorator()"):
                    return objects.likely(union(atom.arguments))
        return ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith(_PACKAGES):
            return ()
        name = callee.name.rpartition(".")[2]
        if name in ("ensure_object", "find_object"):
            return objects.likely(objects.instances(arguments.at(0)))
        if name == "make_pass_decorator":
            return (Outside(f"{callee.name}()", arguments=(objects.instances(arguments.at(0)),)),)
        return objects.made(callee.name, arguments) if name in _GROUPS else ()

    def register(self, call: Call) -> Iterator[Contribution]:
        groups, arguments = _identities(call.frame, call.receiver_ref), call.arguments
        if not (groups or call.is_of(*_PACKAGES)):
            return
        if call.name in _GROUPS:
            yield from _constructed(call.frame, arguments)
        elif call.name == "Blueprint":
            yield from _of_blueprint(call)
        elif call.name.startswith("add_"):
            name = objects.string(arguments.given(1, "name"))
            for child in _identities(call.frame, arguments.written(0, "cmd")):
                yield from _added(call.path, groups, _Child(child, name))
                yield from _called_back(call.path, [child], arguments.named("callback"))
        elif call.name != "run" or call.is_of("typer.run"):
            for function in (atom for atom in call.handed() if type(atom) is Function):
                yield from _declared(call, groups, function)

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        """The groups that a module makes of the workspace's own subclasses."""
        frame = Frame(world, path)
        for ref in facts.scopes[MODULE].names.values() if facts.scopes else ():
            node = facts.nodes[ref]
            if type(node) is nodes.Call and node.origin and (node.arguments or node.keywords):
                classes = (atom for atom in frame.value(node.callee) if type(atom) is Class)
                if any(_is_group(world, one.id) for one in classes):
                    yield from _constructed(frame, frame.arguments(node))

    def publish(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for identity, function in _COMMANDS.at(path).read(world):
            own = mounts.router(world, identity).prefix or _spelled(name_of(function.id))
            for chain in mounts.chains(world, identity):
                # The outermost group is the program, whose name only its packaging knows.
                words = chain.prefixes[bool(mounts.router(world, chain.top).prefix) :]
                if not chain.is_in_test or world.is_test(path):
                    yield trigger(path, function.id, "command", " ".join(words) or own)

    def callees(self, call: Call) -> Value:
        """A command's `callback` is its function."""
        is_asked = call.name == "callback" and not call.subject
        commands = _identities(call.frame, call.receiver_ref) if is_asked else []
        return tuple(
            Function(a.id) for a in call.receiver if type(a) is Function and a.id in commands
        )

    def indirect(self, call: Call) -> Value:
        arguments = call.arguments
        if call.name == "callback" or objects.definitions(call.callee):
            return ()
        ref = max(arguments.written(0, name) for name in ("cli", "app", "callback"))
        groups = _identities(call.frame, ref)
        if call.is_of("flask.testing.") and not groups:
            groups = [_FLASK]
        words = _words(call.frame, arguments.written(1, "args")) if groups else []
        return union(_run(call.world, group, words) for group in groups)


FRAMEWORK = Click()


def _identities(frame: Frame, ref: Ref) -> list[str]:
    """Those of the commands and groups that an expression may be."""
    found = []
    for atom in frame.value(ref):
        if type(atom) is Function:
            if any(type(a) is Outside and _MADE.match(a.name) for a in atom.wrapper):
                found.append(str(atom.id))
        elif type(atom) is Instance and _is_group(frame.world, atom.id):
            for home, item in objects.followed_items(frame, ref):
                if type(node := home.nodes[item]) is nodes.Call:
                    found.append(objects.identity(home.arguments(node)))
        elif type(atom) is Outside and atom.name.startswith(_PACKAGES):
            if atom.name.endswith("Blueprint().cli") and atom.identity:
                found.append(f"{atom.identity} cli")
            elif atom.name.endswith(".cli"):
                found.append(_FLASK)
            elif atom.identity and atom.name.removesuffix("()").endswith(_GROUPS):
                found.append(atom.identity)
    return found


def _is_group(world: World, class_id: Id) -> bool:
    bases = objects.outside_bases(world, class_id)
    return any(base.startswith(_PACKAGES) and base.endswith(_GROUPS) for base in bases)


def _constructed(frame: Frame, arguments: Arguments) -> Iterator[Contribution]:
    identity = objects.identity(arguments)
    yield mounts.describe(identity, Router(objects.string(arguments.given(0, "name"))))
    yield from _choosing(identity, arguments)
    yield from _called_back(frame.path, [identity], arguments.named("callback"))
    for item in objects.items(frame.nodes, arguments.written(1, "commands")):
        for child in _identities(frame, item):
            yield from _added(frame.path, [identity], _Child(child, ""))


def _called_back(path: str, groups: list[str], callbacks: Value) -> Iterator[Contribution]:
    """A callback runs with any command of its group."""
    for function in (Function(atom.id) for atom in callbacks if type(atom) is Function):
        for group in groups:
            yield _COMMANDS.at(path).put((group, function))
            yield from mounts.add_steps(group, (function,))


def _choosing(identity: str, arguments: Arguments) -> Iterator[Contribution]:
    is_chained = objects.is_true(arguments, -1, "chain")
    choice = _Choice(is_chained, objects.string(arguments.named("default")))
    if choice != _Choice():
        yield _CHOICES.at("", identity).put(choice)


def _of_blueprint(call: Call) -> Iterator[Contribution]:
    """Its commands form a group of the application's, or join those if `cli_group` is None."""
    given = call.arguments.named("cli_group") or call.arguments.given(0, "name")
    name = "" if given == NONE else objects.string(given)
    return _added(call.path, [_FLASK], _Child(f"{objects.identity(call.arguments)} cli", name))


def _spelled(name: str, *, keeps_suffix: bool = False) -> str:
    name = name.lower().replace("_", "-")
    return name if keeps_suffix else _DROPPED_SUFFIX.sub("", name)


def _declared(call: Call, groups: list[str], function: Function) -> Iterator[Contribution]:
    plain = Function(function.id)
    if call.name.endswith("callback"):
        yield from _called_back(call.path, groups, (plain,))
        return
    name = objects.string(call.arguments.given(0, "name"))
    name = name or _spelled(name_of(function.id), keeps_suffix=call.is_of("typer."))
    yield _COMMANDS.at(call.path).put((function.id, plain))
    yield mounts.describe(function.id, Router(name))
    yield from mounts.add_steps(function.id, (plain,))
    yield from _choosing(function.id, call.arguments)
    yield from _added(call.path, groups, _Child(function.id, name))  # It may have several.


def _added(path: str, groups: list[str], child: _Child) -> Iterator[Contribution]:
    for group in groups:
        yield _CHILDREN.at("", group).put(child)
        place = Mount(group, child.name, replaces_prefix=bool(child.name))
        yield mounts.mount(path, child.identity, place)


def _words(frame: Frame, ref: Ref) -> list[set[str]]:
    """What each word of a command line may be. An empty set is any number of unknown words."""
    found: list[set[str]] = []
    for item in objects.items(frame.nodes, ref) if ref != ABSENT else ():
        value = frame.value(item)
        texts = objects.strings(value) or objects.strings(containers.elements(frame.world, value))
        lines = [[_spelled(word) for word in text.split()] for text in texts]
        if len(lines) == 1:
            found += ({word} for word in lines[0])
        else:  # The order of a list that was made elsewhere is not known.
            found += [{word for line in lines for word in line}] * max(1, sum(map(len, lines)))
    return found


def _run(world: World, group: str, words: list[set[str]]) -> Value:
    """A group, and the commands below it that the words name. If they name none, any may run."""
    pending = [(group, 0)]
    for identity, start in pending:
        pending += [one for one in _chosen(world, identity, words, start) if one not in pending]
    return union(mounts.steps_of(world, identity) for identity, _ in pending)


def _chosen(world: World, group: str, words: list[set[str]], start: int) -> list[tuple[str, int]]:
    """The commands that a group may go on to, each with the position of its own words."""
    commands = _commands_of(world, group)
    choice = next(iter(_CHOICES.at("", group).read(world)), _Choice())
    found: list[tuple[str, int]] = []
    for at in range(start, len(words)):
        found += [(one, at + 1) for name, one in commands if name in words[at]]
        if found and not choice.is_chained:
            break
    if not found and all(words[start : start + 1]):
        default = _spelled(choice.default)
        found = [(one, start) for name, one in commands if name == default]
    return found or [(one, start) for _, one in commands]


def _commands_of(world: World, group: str) -> list[tuple[str, str]]:
    """Each by name. A group without a name hands its commands to the one that it is added to."""
    found, pending = [], [group]
    for identity in pending:
        for child in _CHILDREN.at("", identity).read(world):
            if name := child.name or mounts.router(world, child.identity).prefix:
                found.append((_spelled(name), child.identity))
            elif child.identity not in pending:
                pending.append(child.identity)
    return found
