"""Django's settings: `settings.NAME` is what any settings module of the workspace binds."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts.known import is_django_settings
from indexer.languages.python.facts.model import MODULE, Facts

from ...infer import frames
from ...model.ids import Id, id_of, path_of
from ...model.rounds import DEFINITIONS_ROUND
from ...model.values import Outside, Value, union
from ...model.world import World
from .. import objects
from ..interface import Framework

SETTINGS = "django.conf.settings"


_HOMES = FolderChannel[Id]("django settings")  # At the root, by name: the modules that bind it.


class Settings(Framework):
    packages = ("django",)
    finds_modules = True

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        names = facts.scopes[MODULE].names if facts.scopes else {}
        if is_django_settings(path, names, bool(facts.star_imports)):
            for name in filter(str.isupper, names):
                yield _HOMES.at("", name).put(id_of(path, MODULE))

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        found = value(world, name) if receiver.name == SETTINGS else ()
        return objects.likely(found)  # Another module may be the one in use.


FRAMEWORK = Settings()


def homes(world: World, name: str) -> tuple[Id, ...]:
    """The settings modules that bind a name."""
    return _HOMES.at("", name).read(world) if world.round > DEFINITIONS_ROUND else ()


def value(world: World, name: str) -> Value:
    return union([frames.variable(world, home, name) for home in homes(world, name)])


def named(world: World, name: str) -> Value:
    """The workspace's modules and definitions that a setting lists by their dotted names."""
    return union(
        objects.named(world, path_of(home), dotted)
        for home in homes(world, name)
        for dotted in objects.written_strings(
            world.nodes(path_of(home)), world.binding(home, name).member
        )
    )
