"""argparse: `set_defaults(run=f)` makes `f` a command, and `arguments.run` gives it back."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..infer.frames import Frame
from ..model.ids import id_of, name_of
from ..model.values import BY_FRAMEWORK, Builtin, Class, Function, Instance, Value
from ..model.world import World
from . import objects
from .calls import Call
from .interface import Framework

_MAX_LEVELS = 16

_DEFAULTS = FolderChannel[Function | Class]("argparse defaults", is_growing=True)  # By name.


class Argparse(Framework):
    packages = ("argparse",)
    followed = registering = frozenset(("set_defaults",))

    def follow(self, call: Call) -> Iterator[Contribution]:
        return (_DEFAULTS.at("", name).put(one) for name, one in _defaults(call))

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        if type(receiver) is not Builtin or receiver.name != "argparse.Namespace":
            return ()
        found = _DEFAULTS.at("", name).read(world)
        return found and (*found, *BY_FRAMEWORK)

    def register(self, call: Call) -> Iterator[Contribution]:
        for _, definition in _defaults(call):
            name = " ".join(_words(call.frame, call.receiver_ref)) or name_of(definition.id)
            yield call.trigger(definition.id, "command", name)


FRAMEWORK = Argparse()


def _defaults(call: Call) -> Iterator[tuple[str, Function | Class]]:
    if not objects.definitions(call.callee):
        for name, argument in call.arguments.keywords:
            given = objects.definitions(call.arguments.value(argument)) if name else []
            yield from ((name, one) for one in given)


def _words(frame: Frame, ref: Ref) -> list[str]:
    """The names in `parser.add_subparsers().add_parser("a").add_subparsers().add_parser("b")`."""
    found: list[str] = []
    for _ in range(_MAX_LEVELS):
        node = frame.nodes[ref] if ref != ABSENT else None
        if type(node) is nodes.Variable and node.scope == MODULE:
            ref = frame.world.binding(id_of(frame.path, MODULE), node.name).member
        elif (
            type(node) is nodes.Call and type(method := frame.nodes[node.callee]) is nodes.Attribute
        ):
            if method.name == "add_parser":
                found[:0] = objects.strings(frame.arguments(node).given(0, "name"))[:1]
            ref = method.target
        else:
            break
    return found
