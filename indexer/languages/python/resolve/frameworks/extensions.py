"""The workspace's own extension modules. `sites/native.py` leads calls into them."""

from __future__ import annotations

from indexer.languages import border

from ..model.arguments import Arguments
from ..model.values import Atom, Outside, Value
from ..model.world import World
from .interface import Framework


class Extensions(Framework):
    def is_used_in(self, world: World) -> bool:
        return border.has_extensions(world)

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        """Unlike unread code, it is not taken for a decorator or a proxy of its only argument."""
        if type(callee) is not Outside or callee.declared or len(arguments.positional) != 1:
            return ()
        is_own = "(" not in callee.name and border.extensions(world, callee.name.partition(".")[0])
        return (Outside(f"{callee.name}()"),) if is_own else ()


FRAMEWORK = Extensions()
