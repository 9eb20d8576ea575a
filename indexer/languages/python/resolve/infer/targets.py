"""The definitions that run when a value is called."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from indexer.graph.rows import Candidate
from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts.nodes import ABSENT
from indexer.vocabulary import CallKind

from ..model import channels
from ..model.ids import NO_ID, Id, Mro, id_of, is_workspace, name_of
from ..model.limits import MAX_UNION
from ..model.values import (
    CALLABLE,
    MISSING,
    NONE,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Method,
    Outside,
    Partial,
    TypeForm,
    Unknown,
    Value,
    union,
)
from ..model.world import World
from . import (
    attributes,
    class_statements,
    decorators,
    hierarchy,
    members,
    patches,
    subclasses,
    typings,
)

_ANY_RECEIVER = Instance(id_of("", ""))


class Target(Struct, frozen=True, gc=False):
    id: Id
    function: Function | None  # None for a class without a constructor in the workspace.
    via: Id = NO_ID
    kind: CallKind | None = None  # None where the way that the call is written decides.
    shift: int = 0  # Positional arguments that are given before the call's own.
    is_alternative: bool = False  # An override, or a registered implementation.
    fits_protocol: bool = False


@dataclass(slots=True)
class Reach:
    targets: tuple[Target, ...]
    outside: tuple[str, ...]
    mark: Mark | None
    is_unknown: bool
    is_missing: bool
    ways: int  # How many different things the call may do.
    hooks: Value  # What a generated `__init__` calls.
    is_open: bool  # Nothing rules a guess out.
    graded: dict[Any, tuple[Candidate, ...]] = field(default_factory=dict, compare=False)


@remembered
def reach(world: World, callee: Value) -> Reach:
    # Whatever their receivers, calls of one method share an answer.
    return _reach(world, tuple([_unspecific(atom) for atom in callee]))


def _unspecific(atom: Atom) -> Atom:
    if type(atom) is Function and atom.receiver:
        return Function(atom.id, _ANY_RECEIVER, atom.wrapper, atom.via)
    return Method(_ANY_RECEIVER, atom.owner, atom.name) if type(atom) is Method else atom


@remembered
def _reach(world: World, callee: Value) -> Reach:
    found = _Collector(world)
    # A callback's Protocol is no target where the callbacks are known.
    if {Function, Instance}.issubset(map(type, callee)):
        callee = tuple(
            [a for a in callee if type(a) is not Instance or not hierarchy.is_protocol(world, a.id)]
        )
    for atom in callee:
        found.add(atom, 0)
    targets = tuple([t for t in dict.fromkeys(found.targets) if are_defined(world, t.id, t.via)])
    outside = tuple(dict.fromkeys(found.outside))
    ways = len(found.ways) + len(outside)
    hooks = [
        members.special(world, Instance(target.id), name)
        for target in targets
        if target.function is None and generated_init(world, target.id)
        for name in ("__post_init__", "__attrs_post_init__")
    ]
    mark, is_unknown, is_missing = found.mark, found.is_unknown, found.is_missing
    is_open = not (targets or outside) and (is_unknown or mark is not None or not is_missing)
    return Reach(targets, outside, mark, is_unknown, is_missing, ways, union(hooks), is_open)


def are_defined(world: World, target: Id, via: Id) -> bool:
    """Rule out stand-ins. The reads also tie a site to the existence of what its rows name."""
    return world.exists(target) and (not via or world.exists(via))


def class_hooks(world: World, made: Class) -> Iterator[tuple[str, Value]]:
    """What a class statement runs, by name."""
    name = "__init_subclass__"
    if hook := _inherited_hook(world, hierarchy.mro_of(world, made.id)[1:], name):
        yield name, hook
    if meta := class_statements.metaclass(world, made.id):
        for name in ("__prepare__", "__new__", "__init__"):
            yield name, members.special(world, Instance(meta), name)


@remembered
def _inherited_hook(world: World, mro: Mro, name: str) -> Value:
    owner = hierarchy.first_owner(world, mro, name)
    return members.member(world, owner, name, Class(owner)) if owner and is_workspace(owner) else ()


class _Collector:
    def __init__(self, world: World) -> None:
        self.world = world
        self.targets: list[Target] = []
        self.outside: list[str] = []
        self.ways: set[object] = set()
        self.mark: Mark | None = None
        self.is_unknown = self.is_missing = False

    def add(self, atom: Atom, shift: int, kind: CallKind | None = None) -> None:
        match atom:
            case Function():
                self._function(atom, shift, kind)
            case Class():
                self._constructor(atom, shift)
            case Instance():
                self._callable_object(atom, shift)
            case Partial():
                for one in atom.callee:
                    self.add(one, shift + atom.count, "function_pointer")
            case TypeForm():
                for one in typings.classes_of(atom.instances):
                    self.add(one, shift)
            case Outside():
                self.outside.append(atom.name)
                if atom.arguments:  # It may hand the call on to what it holds.
                    for one in self.world.frameworks.outside_attribute(
                        self.world, atom, "__call__"
                    ):
                        self.add(one, shift)
            case Method():
                self.outside.append(f"{stdlib.public_name(atom.owner)}.{atom.name}")
            case Mark():
                if not self.mark or _STRENGTH[atom.source] > _STRENGTH[self.mark.source]:
                    self.mark = atom
            case Builtin() if atom.name != CALLABLE:
                if atom != NONE[0]:
                    self.outside.append(f"{stdlib.public_name(atom.name)}.__call__")
            case _:
                self.is_missing |= atom == MISSING[0]
                self.is_unknown |= type(atom) is not Unknown or not atom.is_missing

    def _function(self, function: Function, shift: int, kind: CallKind | None) -> None:
        self.ways.add(function.id)
        via = function.via
        # Fitting a Protocol makes no subclass, so such a class counts as passed in.
        is_fitted = bool(via) and hierarchy.is_protocol(self.world, Id(via.rpartition(".")[0]))
        self.targets.append(Target(function.id, function, via, kind, shift, bool(via), is_fitted))
        for replacement in function.wrapper:
            self.is_unknown |= type(replacement) is Unknown
            if type(replacement) is Function:
                self.ways.add(replacement.id)
                bound = Function(replacement.id, function.receiver)
                self.targets.append(Target(replacement.id, bound, NO_ID, kind, shift))
        if function.wrapper and decorators.is_dispatcher(function):
            for one in channels.REGISTERED.at(function.id).read(self.world):
                if type(one) is Function:
                    self.ways.add(one.id)
                    bound = Function(one.id, function.receiver)
                    self.targets.append(Target(one.id, bound, function.id, kind, shift, True))

    def _callable_object(self, instance: Instance, shift: int) -> None:
        found = attributes.lookup(self.world, (instance,), "__call__")
        for atom in found:
            if isinstance(atom, (Function, Outside, Method, Mark)):
                self.add(atom, shift, "call_operator")
            else:
                self.is_unknown = True

    def _constructor(self, made: Class, shift: int) -> None:
        world = self.world
        classes = [made.id]
        if made.is_open:
            self.is_unknown |= bool(patches.on_class(world, made, patches.SUBCLASSED))
            self.is_unknown |= patches.has_unseen_subclass(world, made.id)
            self.is_unknown |= hierarchy.is_protocol(world, made.id)  # Any class may fit it.
            below = subclasses.few_descendants(world, made.id, MAX_UNION)
            if below is not None:
                classes += below
            else:
                for name in ("__init__", "__new__"):
                    classes += [host for _, host in subclasses.redefiners(world, made.id, name)]
        seen = set()
        for class_id in dict.fromkeys(classes):
            run, is_sure = _constructors(world, class_id)
            self.is_unknown |= not is_sure
            way = tuple(function.id for function in run) or class_id
            self.ways.add(way)
            if way in seen:
                continue
            seen.add(way)
            is_below = class_id != made.id
            self.targets += [Target(f.id, f, class_id, "constructor", shift, is_below) for f in run]
            may_run_none = not run or not (is_sure or "__init__" in map(name_of, way))
            if may_run_none or generated_init(world, class_id):
                self.targets.append(
                    Target(class_id, None, class_id, "constructor", shift, is_below)
                )


_STRENGTH = {"inference": 0, "argument": 1, "fixture": 2, "collection": 3, "framework": 4}


def generated_init(world: World, class_id: Id) -> bool:
    """Whether the `__init__` that runs is one that a dataclass or the like generates."""
    return _generated_init(world, hierarchy.mro_of(world, class_id))


@remembered
def _generated_init(world: World, mro: Mro) -> bool:
    if is_workspace(mro[0]):
        if world.binding(mro[0], "__init__").member != ABSENT:
            return False
        if "generated_init" in world.header(mro[0]).traits:
            return True
    return len(mro) > 1 and _generated_init(world, mro[1:])


@remembered
def _constructors(world: World, class_id: Id) -> tuple[tuple[Function, ...], bool]:
    """What constructing a class runs, and whether nothing else can stand in for any of it."""
    instance = Instance(class_id)
    steps = [members.special(world, instance, "__new__")]
    if not generated_init(world, class_id):
        steps.append(members.special(world, instance, "__init__"))
    steps.append(members.special(world, Class(class_id), "__call__"))
    found = tuple([atom for step in steps for atom in step if type(atom) is Function])
    return found, all(len(step) < 2 for step in steps)
