"""Click and Typer: commands, their groups, the context's object, and a test's runner."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from indexer.incremental.channels import Channel, Contribution, FolderChannel
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.forms import is_test

from ..infer import containers, patches
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, name_of, path_of
from ..model.values import Atom, Function, Outside, Value, union
from ..model.world import World
from . import mounts, objects
from .calls import Call, trigger
from .interface import Framework, imported_name
from .mounts import Mount, Router

_PACKAGES = ("click.", "rich_click.", "asyncclick.", "cloup.", "typer.", "flask.")
_GROUPS = ("Typer", "Group", "AppGroup")
_DECORATORS = ("command", "group", "callback", "result_callback")
_FLASK = "flask cli"  # The identity of every application's `cli`.
_CONTEXT = Outside("click.Context()")
_MADE = re.compile(r"(\w*click|cloup|flask|typer)\b.*\.(command|group)\(")
_DROPPED_SUFFIX = re.compile(r"-(command|cmd|group|grp)$")


class _Child(Struct, frozen=True, array_like=True):
    identity: str  # Its function's id, or the identity of a group that is made by a call.
    name: str  # Empty if it goes by its own.


_CHILDREN = FolderChannel[_Child]("click subcommands")  # At the root, by a group's identity.
_COMMANDS = Channel[tuple[str, Function]]("click commands")  # At a file: identity and function.


class Click(Framework):
    packages = ("click", "rich_click", "asyncclick", "cloup", "typer", "flask")
    registering = frozenset((*_GROUPS, *_DECORATORS, "add_command", "add_typer", "run"))
    dispatching = frozenset(("invoke", "forward"))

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
        groups, arguments = _identities(call.receiver), call.arguments
        if not (groups or call.is_of(*_PACKAGES)):
            return
        if call.name in _GROUPS:
            name = objects.string(arguments.given(0, "name"))
            yield mounts.describe(objects.identity(arguments), Router(name))
        elif call.name.startswith("add_"):
            name = objects.string(arguments.given(1, "name"))
            for child in _identities(arguments.at(0)):
                yield from _added(call, groups, _Child(child, name))
        elif call.name != "run" or call.is_of("typer.run"):
            for function in (atom for atom in call.handed() if type(atom) is Function):
                yield from _declared(call, groups, function)

    def publish(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for identity, function in _COMMANDS.at(path).read(world):
            own = mounts.router(world, identity).prefix or _spelled(name_of(function.id))
            for chain in mounts.chains(world, identity):
                # The outermost group is the program, whose name only its packaging knows.
                words = chain.prefixes[bool(mounts.router(world, chain.top).prefix) :]
                if not chain.is_in_test or is_test(path):
                    yield trigger(path, function.id, "command", " ".join(words) or own)

    def indirect(self, call: Call) -> Value:
        arguments = call.arguments
        if objects.definitions(call.callee):
            return ()
        groups = _identities(arguments.at(0) or arguments.named("cli") or arguments.named("app"))
        if call.is_of("flask.testing.") and not groups:
            groups = [_FLASK]
        given = arguments.given(1, "args")
        words = given if objects.strings(given) else containers.elements(call.world, given)
        return union(_run(call.world, group, words) for group in groups)


FRAMEWORK = Click()


def _identities(value: Value) -> list[str]:
    """Those of the commands and groups in a value."""
    found = []
    for atom in value:
        if type(atom) is Function:
            if any(type(a) is Outside and _MADE.match(a.name) for a in atom.wrapper):
                found.append(str(atom.id))
        elif type(atom) is Outside and atom.name.startswith(_PACKAGES):
            if atom.name.endswith(".cli"):
                found.append(_FLASK)
            elif atom.identity and atom.name.removesuffix("()").endswith(_GROUPS):
                found.append(atom.identity)
    return found


def _spelled(name: str) -> str:
    return _DROPPED_SUFFIX.sub("", name.lower().replace("_", "-"))


def _declared(call: Call, groups: list[str], function: Function) -> Iterator[Contribution]:
    plain = Function(function.id)
    if call.name.endswith("callback"):  # It runs with any command of the group.
        for group in groups:
            yield _COMMANDS.at(call.path).put((group, plain))
            yield from mounts.add_steps(group, (plain,))
        return
    name = objects.string(call.arguments.given(0, "name")) or _spelled(name_of(function.id))
    yield _COMMANDS.at(call.path).put((function.id, plain))
    yield mounts.describe(function.id, Router(name))
    yield from mounts.add_steps(function.id, (plain,))
    yield from _added(call, groups, _Child(function.id, ""))


def _added(call: Call, groups: list[str], child: _Child) -> Iterator[Contribution]:
    for group in groups:
        yield _CHILDREN.at("", group).put(child)
        place = Mount(group, child.name, replaces_prefix=bool(child.name))
        yield mounts.mount(call.path, child.identity, place)


def _run(world: World, group: str, words: Value) -> Value:
    """A group, and the commands below it that the words name. If they name none, any may run."""
    given = {_spelled(word) for text in objects.strings(words) for word in text.split()}
    pending = [group]
    for identity in pending:
        children = _CHILDREN.at("", identity).read(world)
        names = {one: one.name or mounts.router(world, one.identity).prefix for one in children}
        chosen = [one for one, name in names.items() if not name or _spelled(name) in given]
        is_named = any(names[one] for one in chosen) and len(children) > 1
        pending += [
            c.identity for c in (chosen if is_named else children) if c.identity not in pending
        ]
    return union(mounts.steps_of(world, identity) for identity in pending)
