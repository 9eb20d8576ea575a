"""Celery, and the queues that work as it does: `task.delay(x)` stands for `task(x)`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import OPAQUE

from ..infer import attributes, containers
from ..infer.frames import Frame
from ..model.arguments import Argument, Arguments
from ..model.ids import Id, path_of
from ..model.values import UNKNOWN, Atom, Builtin, Function, Instance, Outside, Value, union
from ..model.world import World
from . import objects
from .calls import Call
from .interface import Framework

_PACKAGES = ("celery.", "django.tasks.", "django_tasks.", "dramatiq.", "huey.", "django_rq.")
_DECORATORS = ("task", "shared_task", "periodic_task", "db_task", "actor", "job")
_SAME_ARGUMENTS = ("delay", "delay_on_commit", "s", "si", "enqueue", "aenqueue", "send", "run")
_PACKED_ARGUMENTS = ("apply_async", "apply_async_on_commit", "apply", "signature", "subtask")
_IN_BULK = ("map", "starmap", "chunks")
_BY_NAME = ("send_task", "signature")

_TASKS = FolderChannel[Function]("celery tasks")  # At the root, by name.


class Celery(Framework):
    packages = ("celery", "django", "django_tasks", "dramatiq", "huey", "django_rq")
    followed = frozenset(_SAME_ARGUMENTS + _PACKED_ARGUMENTS)
    registering = frozenset((*_DECORATORS, "register_task"))
    dispatching = frozenset(_SAME_ARGUMENTS + _PACKED_ARGUMENTS + _IN_BULK + _BY_NAME)

    def argument(self, world: World, function: Id, name: str) -> Value:
        """A bound task is given itself, which is an object of its `base`."""
        if world.header(function).parameters[0].name != name:
            return ()
        options = _binding_options(world, function)
        return objects.likely(objects.instances(options.named("base"))) if options else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        name = callee.name if type(callee) is Outside else ""
        is_registering = name.endswith(".register_task") and name.startswith("celery.")
        return objects.likely(_objects(arguments.at(0))) if is_registering else ()

    def register(self, call: Call) -> Iterator[Contribution]:
        for name, task in _registered(call) if call.is_of(*_PACKAGES) else ():
            yield _TASKS.at("", name).put(task)
            yield call.trigger(task.id, "task", name)

    def passes(self, call: Call) -> Iterator[tuple[Value, Arguments]]:
        for task in _tasks(call):
            arguments = call.arguments if call.name in _SAME_ARGUMENTS else _unpacked(call)
            yield (task,), arguments.shifted(_binding_options(call.world, task.id) is not None)

    def callees(self, call: Call) -> Value:
        found: Value = tuple(_tasks(call))
        if call.name in _BY_NAME and call.is_of("celery."):
            names = objects.strings(call.arguments.given(0, "name"))
            found += union(_TASKS.at("", name).read(call.world) for name in names)
        return found


FRAMEWORK = Celery()


def _registered(call: Call) -> Iterator[tuple[str, Function]]:
    world = call.world
    if call.name != "register_task":
        given = objects.string(call.arguments.named("name"))
        for task in (atom for atom in call.handed() if type(atom) is Function):
            yield given or objects.dotted_name(world, task.id), task
        return
    for one in _objects(call.arguments.at(0)):
        name = objects.string(attributes.attribute(world, (one,), "name"))
        for run in objects.methods(world, (one,), "run"):
            if type(run) is Function:
                yield name or objects.dotted_name(world, one.id), run


def _objects(value: Value) -> tuple[Instance, ...]:
    """A task's class may be given in place of its object."""
    return tuple(atom for atom in value + objects.instances(value) if type(atom) is Instance)


def _binding_options(world: World, function: Id) -> Arguments | None:
    """Those of the decorator that says `bind=True`."""
    for ref in world.header(function).decorators:
        node = world.nodes(path_of(function))[ref]
        if type(node) is nodes.Call and node.keywords:
            options = Frame(world, path_of(function)).arguments(node)
            if objects.is_true(options, -1, "bind"):
                return options
    return None


def _tasks(call: Call) -> Iterator[Function]:
    for atom in call.receiver:
        if type(atom) is Function:
            if any(type(a) is Outside and a.name.startswith(_PACKAGES) for a in atom.wrapper):
                yield Function(atom.id, atom.receiver)
        elif type(atom) is Instance and call.name != "run" and _is_task(call.world, atom.id):
            yield from (
                a for a in objects.methods(call.world, (atom,), "run") if type(a) is Function
            )


def _is_task(world: World, class_id: Id) -> bool:
    return objects.inherits(world, class_id, "celery.")


def _unpacked(call: Call) -> Arguments:
    """What `args=` and `kwargs=` hold."""
    packed, named = call.arguments.given(0, "args"), call.arguments.given(1, "kwargs")
    written = call.frame.nodes[max(call.arguments.written(0, "args"), OPAQUE)]
    tuples = [atom.items for atom in packed if type(atom) is Builtin and atom.items]
    positional: Sequence[Argument]
    if type(written) is nodes.Display:  # The value of a list does not keep its positions.
        positional = written.items
    else:
        positional = tuples[0] if tuples else [containers.elements(call.world, packed) or UNKNOWN]
    tables = (atom for atom in named if type(atom) is Builtin)
    pairs = (pair for one in tables for pair in zip(one.keys, one.items, strict=True))
    return Arguments(positional, [(str(key), value) for key, value in pairs], call.frame)
