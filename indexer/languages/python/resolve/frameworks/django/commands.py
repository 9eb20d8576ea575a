"""Django's management commands and migrations, which it finds by where they lie."""

from __future__ import annotations

import re
from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts.model import Facts

from ...infer import containers, imports
from ...model.ids import id_of
from ...model.values import Class, Instance, Mark, Text, Value, union
from ...model.world import World
from .. import objects
from ..calls import Call, trigger
from ..interface import Framework
from .admin import app_label

_COMMAND = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
_MIGRATION = re.compile(r"(?:^|/)migrations/(\w+)\.py$")
_HANDLERS = ("handle", "handle_label", "handle_app_config")

_COMMANDS = FolderChannel[Class]("django commands")  # At the root: all, and by name.


class Commands(Framework):
    packages = ("django",)
    dispatching = frozenset(("call_command", "execute_from_command_line"))

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        if match := _COMMAND.search(path):
            for command in imports.global_value(world, path, "Command"):
                if type(command) is Class:
                    yield from (_COMMANDS.at("", name).put(command) for name in ("", match[1]))
                    handlers = objects.methods(world, (Instance(command.id),), *_HANDLERS)
                    for one in objects.definitions(handlers) or [command]:
                        yield trigger(path, one.id, "command", match[1])
        elif (match := _MIGRATION.search(path)) and "Migration" in facts.scopes:
            name = f"{app_label(path)} {match[1]}".lstrip()
            yield trigger(path, id_of(path, "Migration"), "migration", name)

    def indirect(self, call: Call) -> Value:
        if not call.is_of("django.core.management."):
            return ()
        world, given = call.world, call.arguments.at(0)
        if call.name == "execute_from_command_line":
            given = tuple(a for a in containers.elements(world, given) if type(a) is Text)
        found = union(
            (Class(atom.id),)
            if isinstance(atom, Class | Instance)
            else _COMMANDS.at("", str(atom.value) if type(atom) is Text else "").read(world)
            for atom in given
            if type(atom) is not Mark
        )
        run = objects.methods(world, objects.instances(found), *_HANDLERS, "add_arguments")
        return found + run


FRAMEWORK = Commands()
