"""Django: `settings.NAME` and `override_settings(NAME=...)` use a settings module's variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...model.ids import Id
from ...model.values import Outside
from ...model.world import World
from ..calls import Call
from ..interface import Framework, NamedVariable
from ..keywords import keywords
from .settings import SETTINGS, homes


class SettingUses(Framework):
    packages = ("django",)
    naming = frozenset({"override_settings", "modify_settings", "settings"})

    def variable_homes(self, world: World, receiver: Outside, name: str) -> Iterable[Id]:
        return homes(world, name) if receiver.name == SETTINGS else ()

    def variables_named(self, call: Call) -> Iterator[NamedVariable]:
        for keyword in keywords(call):
            if homes(call.world, keyword):
                yield NamedVariable((Outside(SETTINGS),), keyword, "write")


FRAMEWORK = SettingUses()
