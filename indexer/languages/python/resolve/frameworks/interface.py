"""What a framework may tell the resolver."""

from __future__ import annotations

from collections.abc import Iterable

from indexer.graph.rows import Outcome
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.languages.python.resolve.infer.arguments import Arguments
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.values import Atom, Builtin, Class, Id, Instance, Value
from indexer.languages.python.resolve.model.world import World

_MAX_STEPS = 12


class Framework:
    """Each hook gives nothing unless the code in question uses the framework."""

    # Where its own source lies, if `result` speaks for some of the functions there.
    folders: tuple[str, ...] = ()

    def contribute(self, world: World, path: str, facts: Facts) -> Iterable[tuple[str, Atom]]:
        """What a file registers, in the round of definitions."""
        return ()

    def argument(self, world: World, function: Id, name: str) -> Value:
        """What the framework passes to a parameter."""
        return ()

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        """An attribute that the framework makes or replaces."""
        return ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        """What an outside function or method gives, or a function in `folders`."""
        return ()

    def contents(self, world: World, receiver: Instance | Builtin) -> Value:
        """What iterating over or indexing an object gives."""
        return ()

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterable[tuple[str, Outcome]]:
        """What the framework runs on behalf of a function, by its key. The site is its name."""
        return ()


def imported_name(world: World, path: str, ref: Ref) -> str:
    """The dotted name behind `a.b`, `a.b(...)` or an alias of one, by its file's imports alone."""
    table = world.nodes(path)
    words: list[str] = []
    for _ in range(_MAX_STEPS):
        node = table[ref] if ref != ABSENT else None
        if type(node) is nodes.Import:
            return ".".join(filter(None, (node.module, node.name, *reversed(words))))
        if type(node) is nodes.Call and not words:
            ref = node.callee
        elif type(node) is nodes.Attribute:
            words.append(node.name)
            ref = node.target
        elif type(node) is nodes.Variable and node.scope == MODULE:
            ref = read.binding(world, f"{path}:{MODULE}", node.name)[0]
        else:
            break
    return ""
