"""Signals, as Django and Blinker have them: sending one runs what is connected to it."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from indexer.incremental.channels import Contribution, FolderChannel

from ..infer import calls, containers, hierarchy, outside
from ..model.arguments import Arguments
from ..model.ids import NO_ID, Id, name_of
from ..model.values import (
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Outside,
    Text,
    Value,
    union,
)
from ..model.world import World
from . import objects
from .calls import Call
from .interface import Framework

_PACKAGES = ("django.", "blinker.", "flask.", "flask_login.", "celery.signals.")
_MAKERS = ("Signal", "ModelSignal", "NamedSignal", "signal")
_CONNECTING = ("connect", "connect_via", "receiver")
_SENDING = ("send", "send_robust", "asend", "asend_robust", "send_async")
_GET_MODEL = (Outside("django.apps.apps.get_model"),)


class Receiver(Struct, frozen=True, array_like=True):
    function: Function
    sender: Id  # Empty for any.


_RECEIVERS = FolderChannel[Receiver]("signal receivers", is_growing=True)  # At the root, by signal.


class Signals(Framework):
    packages = ("django", "blinker", "flask", "celery")
    followed = frozenset(_CONNECTING + _SENDING)
    registering = frozenset(_CONNECTING)
    dispatching = frozenset(_SENDING)

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith(_PACKAGES):
            return ()
        name = callee.name.rpartition(".")[2]
        if name == "signal" and (given := objects.string(arguments.at(0, exact=True))):
            return (Outside("blinker.NamedSignal()", identity=f":{given}"),)
        return objects.made(callee.name, arguments) if name in _MAKERS else ()

    def follow(self, call: Call) -> Iterator[Contribution]:
        for signal, receiver in _connected(call):
            yield connect(signal, receiver)

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        if call.name in _SENDING:
            # Blinker passes the sender by position, and Django by keyword.
            yield self.callees(call), call.arguments
        for _, receiver in _connected(call):
            if receiver.sender:
                given = [("sender", (Class(receiver.sender),))]
                own: Value = (Instance(receiver.sender),)
                yield (receiver.function,), Arguments((), [*given, ("instance", own)])

    def register(self, call: Call) -> Iterator[Contribution]:
        for signal, receiver in _connected(call):
            name = signal.rpartition(":")[2].rpartition(".")[2] or "signal"
            sender = f" from {name_of(receiver.sender)}" if receiver.sender else ""
            yield call.trigger(receiver.function.id, "signal", name + sender)

    def callees(self, call: Call) -> Value:
        senders = call.arguments.given(0, "sender")
        return union(receivers(call.world, one, senders) for one in _signals(call, call.receiver))


FRAMEWORK = Signals()


def connect(signal: str, receiver: Receiver) -> Contribution:
    return _RECEIVERS.at("", signal).put(receiver)


def receivers(world: World, signal: str, senders: Value, *, with_heirs: bool = False) -> Value:
    """What runs when one of these classes, or of their objects, sends a signal."""
    return tuple(
        one.function
        for one in _RECEIVERS.at("", signal).read(world)
        if not one.sender
        or any(_may_be(world, a, one.sender, with_heirs) for a in senders or UNKNOWN)
    )


def _may_be(world: World, atom: Atom, sender: Id, with_heirs: bool) -> bool:
    if type(atom) is not Class and type(atom) is not Instance:
        return outside.is_unknown(atom)
    if atom.id == sender or (with_heirs and sender in hierarchy.mro_of(world, atom.id)):
        return True
    return atom.is_open and atom.id in hierarchy.mro_of(world, sender)


def _signals(call: Call, value: Value) -> list[str]:
    """One that the workspace makes is known by its identity, and any other by its last name."""
    value += containers.elements(call.world, tuple(a for a in value if type(a) is Builtin))
    found = []
    for atom in value:
        if type(atom) is Outside and atom.name.removesuffix("()").endswith(_MAKERS):
            found.append(atom.identity)
        elif type(atom) is Outside and _is_signal(call, atom.name):
            found.append(atom.name.rpartition(".")[2])
    return list(filter(None, found))


def _is_signal(call: Call, dotted: str) -> bool:
    if "(" in dotted:
        return dotted.startswith("celery.Celery().on_") and not dotted.endswith(")")
    is_flasks = dotted.startswith(("flask.", "flask_login.")) and dotted.count(".") == 1
    return call.name == "receiver" or ".signals." in dotted or is_flasks


def _connected(call: Call) -> Iterator[tuple[str, Receiver]]:
    arguments = call.arguments
    if call.name == "receiver" and call.is_of("django.dispatch."):
        signals, given = arguments.given(0, "signal"), call.subject
        senders = arguments.named("sender")
    elif call.name == "connect_via":
        signals, given, senders = call.receiver, call.subject, arguments.given(0, "sender")
    elif call.name == "connect":
        signals, given = call.receiver, call.handed(0, "receiver")
        senders = arguments.given(1, "sender")
    else:
        return
    for signal in _signals(call, signals):
        chosen = _classes(call.world, senders)
        for function in (atom for atom in given if type(atom) is Function):
            yield from ((signal, Receiver(function, one)) for one in chosen or [NO_ID])


def _classes(world: World, senders: Value) -> list[Id]:
    """None at all, unless each sender is a known class. Django takes a model's label too."""
    found = union(
        calls.result(world, _GET_MODEL, Arguments([(atom,)])) if type(atom) is Text else (atom,)
        for atom in senders
    )
    classes = [atom.id for atom in found if type(atom) is Class and not atom.is_open]
    return classes if len(classes) == sum(type(atom) is not Mark for atom in found) else []
