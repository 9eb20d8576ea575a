"""Celery, and the queues that work as it does: `task.delay(x)` stands for `task(x)`."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel

from ..infer import containers
from ..model.arguments import Arguments
from ..model.values import UNKNOWN, Builtin, Function, Instance, Outside, Value, union
from . import objects
from .calls import Call
from .interface import Framework

_PACKAGES = ("celery.", "django.tasks.", "django_tasks.", "dramatiq.", "huey.", "django_rq.")
_DECORATORS = ("task", "shared_task", "periodic_task", "db_task", "actor", "job")
_SAME_ARGUMENTS = ("delay", "delay_on_commit", "s", "si", "enqueue", "aenqueue", "send")
_PACKED_ARGUMENTS = ("apply_async", "apply_async_on_commit", "apply", "signature", "subtask")
_BY_NAME = ("send_task", "signature")

_TASKS = FolderChannel[Function]("celery tasks")  # At the root, by name.


class Celery(Framework):
    packages = ("celery", "django", "django_tasks", "dramatiq", "huey", "django_rq")
    followed = frozenset(_SAME_ARGUMENTS + _PACKED_ARGUMENTS)
    registering = frozenset(_DECORATORS)
    dispatching = frozenset(_SAME_ARGUMENTS + _PACKED_ARGUMENTS + _BY_NAME)

    def register(self, call: Call) -> Iterator[Contribution]:
        for task in call.handed() if call.is_of(*_PACKAGES) else ():
            if type(task) is Function:
                name = objects.string(call.arguments.named("name"))
                name = name or objects.dotted_name(call.world, task.id)
                yield _TASKS.at("", name).put(task)
                yield call.trigger(task.id, "task", name)

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        arguments = call.arguments if call.name in _SAME_ARGUMENTS else _unpacked(call)
        for task in _tasks(call):
            parameters = call.world.header(task.id).parameters
            is_bound = not task.receiver and any(one.name == "self" for one in parameters[:1])
            yield (task,), arguments.shifted(is_bound)

    def callees(self, call: Call) -> Value:
        found: Value = tuple(_tasks(call))
        if call.name in _BY_NAME and call.is_of("celery."):
            names = objects.strings(call.arguments.given(0, "name"))
            found += union(_TASKS.at("", name).read(call.world) for name in names)
        return found


FRAMEWORK = Celery()


def _tasks(call: Call) -> Iterator[Function]:
    for atom in call.receiver:
        if type(atom) is Function:
            if any(type(a) is Outside and a.name.startswith(_PACKAGES) for a in atom.wrapper):
                yield Function(atom.id, atom.receiver)
        elif type(atom) is Instance and objects.inherits(call.world, atom.id, "celery."):
            yield from (
                a for a in objects.methods(call.world, (atom,), "run") if type(a) is Function
            )


def _unpacked(call: Call) -> Arguments:
    """What `args=` and `kwargs=` hold. A list does not keep its positions, so each may be any."""
    packed, named = call.arguments.given(0, "args"), call.arguments.given(1, "kwargs")
    tuples = [atom.items for atom in packed if type(atom) is Builtin and atom.items]
    positional = tuples[0] if tuples else [containers.elements(call.world, packed) or UNKNOWN]
    tables = (atom for atom in named if type(atom) is Builtin)
    pairs = (pair for one in tables for pair in zip(one.keys, one.items, strict=True))
    return Arguments(positional, [(str(key), value) for key, value in pairs])
