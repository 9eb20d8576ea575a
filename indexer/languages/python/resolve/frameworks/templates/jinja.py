"""What Flask's decorators and an environment's tables add to Jinja's templates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts

from ...infer import frames
from ...model.world import World
from .. import objects
from ..calls import Call
from ..interface import Framework
from . import context, engines, libraries

_KINDS = {"filter": "filter", "test": "test", "global": "variable"}
_REGISTRARS = {
    f"{prefix}template_{word}": kind
    for word, kind in _KINDS.items()
    for prefix in ("", "app_", "add_", "add_app_")
}
_TABLES = {f"{word}s": kind for word, kind in _KINDS.items()}
_PROCESSORS = ("context_processor", "app_context_processor")


class Jinja(Framework):
    packages = engines.JINJA_PACKAGES
    followed = frozenset((*_REGISTRARS, *_PROCESSORS, "Jinja2Templates"))

    def follow(self, call: Call) -> Iterable[Contribution]:
        world, arguments = call.world, call.arguments
        if kind := _REGISTRARS.get(call.name):
            name = objects.string(arguments.at(0) + arguments.given(1, "name"))
            return libraries.register(world, call.path, kind, name, call.handed(0, "f"))
        processors = call.handed()
        if call.name == "Jinja2Templates":
            listed = objects.items(call.frame.nodes, arguments.written(-1, "context_processors"))
            processors = tuple(atom for ref in listed for atom in call.frame.value(ref))
        return context.give(world, [context.EVERYWHERE], context.returned_by(world, processors))

    def supply(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        return _filled_tables(world, path)


FRAMEWORK = Jinja()


@remembered
def _filled_tables(world: World, path: str) -> list[Contribution]:
    """`env.filters["money"] = money`, and `env.globals.update(money=money)`."""
    frame = frames.Frame(world, path)
    found: list[Contribution] = []
    for ref in context.changed_targets(world, path):
        if type(table := frame.nodes[ref]) is nodes.Attribute and table.name in _TABLES:
            found += _entries(frame, _TABLES[table.name], context.written(frame, [ref]))
    return found


def _entries(frame: frames.Frame, kind: str, added: context.Context) -> Iterator[Contribution]:
    for name, value in added.variables:
        yield from libraries.register(frame.world, frame.path, kind, name, value)
    if kind == "variable":
        others = [
            (name, value) for name, value in added.variables if not objects.definitions(value)
        ]
        yield from context.give(frame.world, [context.EVERYWHERE], context.Context(others, []))
