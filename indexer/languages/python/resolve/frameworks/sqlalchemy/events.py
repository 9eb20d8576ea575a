"""SQLAlchemy's events: a session runs the listeners of the objects that it stores or deletes."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution

from ...infer import containers
from ...model.arguments import Arguments
from ...model.ids import NO_ID, name_of
from ...model.values import UNKNOWN, Class, Function, Instance, Value, union
from .. import objects, signals
from ..calls import Call
from ..interface import Framework
from ..signals import Receiver
from .results import PACKAGES

_LISTENING = ("listen", "listens_for")
_OF_OBJECTS = {
    **dict.fromkeys(("add", "add_all", "merge"), ("before_insert", "after_insert")),
    "delete": ("before_delete", "after_delete"),
}
# Any object may have been changed by then.
_FLUSH = ("before_update", "after_update", "before_flush", "after_flush", "after_flush_postexec")
_OF_SESSIONS = {
    "flush": _FLUSH,
    "commit": (*_FLUSH, "before_commit", "after_commit"),
    "rollback": ("after_rollback", "after_soft_rollback"),
}


class Events(Framework):
    packages = PACKAGES
    followed = registering = frozenset(_LISTENING)
    dispatching = frozenset((*_OF_OBJECTS, *_OF_SESSIONS))

    def follow(self, call: Call) -> Iterator[Contribution]:
        return (signals.connect(_signal(event), one) for event, one in _listeners(call))

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        for event, listener in _listeners(call):
            if listener.sender:
                target: Value = (Instance(listener.sender, True),)
                is_mappers = event.endswith(("_insert", "_update", "_delete"))
                yield (listener.function,), Arguments([target]).shifted(2 * is_mappers)

    def register(self, call: Call) -> Iterator[Contribution]:
        for event, listener in _listeners(call):
            sender = f" from {name_of(listener.sender)}" if listener.sender else ""
            yield call.trigger(listener.function.id, "signal", event + sender)

    def indirect(self, call: Call) -> Value:
        if not call.is_of(*PACKAGES):
            return ()
        given = call.arguments.at(0) if call.name in _OF_OBJECTS else UNKNOWN
        given = containers.elements(call.world, given) if call.name == "add_all" else given
        events = _OF_OBJECTS.get(call.name) or _OF_SESSIONS[call.name]
        world = call.world
        return union(signals.receivers(world, _signal(e), given, with_heirs=True) for e in events)


FRAMEWORK = Events()


def _signal(event: str) -> str:
    return f"sqlalchemy {event}"


def _listeners(call: Call) -> Iterator[tuple[str, Receiver]]:
    if not call.is_of(*PACKAGES):
        return
    classes = [atom.id for atom in call.arguments.given(0, "target") if type(atom) is Class]
    for event in objects.strings(call.arguments.given(1, "identifier")):
        for function in (atom for atom in call.handed(2, "fn") if type(atom) is Function):
            yield from ((event, Receiver(function, one)) for one in classes or [NO_ID])
