"""What other code puts in place of a class's or module's own attributes.

Reading what the flow rounds found is dear, and few names are ever patched. So an early round
lists those names, by syntax alone. A test's patches are mocks, and are left out.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.memo import remembered
from indexer.languages.python.facts.known import CALLED_AS_CLASS

from ..model import channels
from ..model.channels import Note
from ..model.ids import NO_ID, Id, is_workspace
from ..model.limits import MAX_UNION
from ..model.values import BY_INFERENCE, Atom, Class, Instance, Module, Outside, Value, union
from ..model.world import World
from . import hierarchy, members, outside, subclasses, typings, widening

CLASS = "__class__"
SUBCLASSED = "<subclass>"  # Stands as the name of a patch for `type(name, bases, members)` itself.


@remembered
def _notes(world: World, name: str) -> tuple[Note, ...]:
    return channels.NOTES.at("", name).read(world)


def is_patched(world: World, name: str) -> bool:
    return "patched" in _notes(world, name)


@remembered
def _patches(
    world: World, project: str, name: str
) -> dict[Class | Instance | Module | None, Value]:
    found: dict[Class | Instance | Module | None, list[Atom]] = {}
    for patch in channels.PATCHES.at(project, name).read(world):
        found.setdefault(patch.receiver, []).append(patch.atom)
    return {receiver: tuple(atoms) for receiver, atoms in found.items()}


def on_module(world: World, path: str, name: str) -> Value:
    if not is_patched(world, name):
        return ()
    patched = _patches(world, world.projects.of(path), name)
    if found := patched.get(Module(path)):
        return union((widening.limit(world, found), BY_INFERENCE))
    return BY_INFERENCE if None in patched else ()


def on_outside(world: World, owner: Outside, name: str) -> Value:
    """State that was put on one of a third party's objects, such as a request, comes back."""
    if not is_patched(world, name) or not (package := outside.maker(owner)):
        return ()
    entries = channels.STATE.at("", name).read(world)
    stored = tuple([entry.atom for entry in entries if entry.key == package])
    return stored and union((widening.limit(world, stored), BY_INFERENCE))


def on_object(world: World, receiver: Instance | Class, name: str, *, only_on_type: bool) -> Value:
    """What a name may be besides what the receiver's classes say, with a mark if it may be more."""
    noted = _notes(world, name)
    is_doubtful = receiver.is_open and "overridden" in noted
    if not is_doubtful and name not in CALLED_AS_CLASS:
        is_doubtful = _may_have_anything(world, receiver)
    found = [BY_INFERENCE] if is_doubtful else []
    if type(receiver) is Instance:
        for other in _other_classes(world, receiver):
            found.append(_through(world, receiver, other, name, only_on_type))
    if "patched" in noted:
        found.append(on_class(world, receiver, name))
        if type(receiver) is Instance and not only_on_type:
            found.append(_on_instance(world, receiver, name))
    return union(found)


@remembered
def has_unseen_subclass(world: World, class_id: Id) -> bool:
    return bool(channels.UNSEEN_SUBCLASSES.at(class_id).read(world))


@remembered
def _may_have_anything(world: World, receiver: Instance | Class) -> bool:
    if receiver.is_open and has_unseen_subclass(world, receiver.id):
        return True
    if type(receiver) is Class:
        return False
    hook = "__getattribute__"
    if is_workspace(hierarchy.first_owner(world, hierarchy.mro_of(world, receiver.id), hook) or ""):
        return True
    return receiver.is_open and bool(subclasses.redefiners(world, receiver.id, hook))


def _on_instance(world: World, receiver: Instance, name: str) -> Value:
    return union(
        value + BY_INFERENCE
        for patched, value in _patches_near(world, receiver, name)
        if type(patched) is Instance and _may_be_one(world, receiver, patched)
    )


def on_class(world: World, receiver: Instance | Class, name: str) -> Value:
    """What is assigned to a name on the classes that a receiver may inherit from."""
    found: list[Value] = []
    for patched, value in _patches_near(world, receiver, name):
        if patched is None:
            found.append(BY_INFERENCE)
        elif type(patched) is Class and _may_be_one(world, receiver, Class(patched.id, True)):
            found += (tuple([members.bind(world, atom, receiver) for atom in value]), BY_INFERENCE)
    return union(found)


def _patches_near(
    world: World, receiver: Instance | Class, name: str
) -> Iterator[tuple[Class | Instance | Module | None, Value]]:
    if is_patched(world, name):
        for project in _projects(world, receiver.id):
            yield from _patches(world, project, name).items()


def _projects(world: World, class_id: Id) -> list[str]:
    return world.projects.of_all(hierarchy.inside(hierarchy.mro_of(world, class_id)))


def _may_be_one(world: World, first: Instance | Class, second: Instance | Class) -> bool:
    if first.id == second.id:
        return True
    if second.is_open and second.id in hierarchy.mro_of(world, first.id):
        return True
    return first.is_open and (
        first.id in hierarchy.mro_of(world, second.id)
        or (second.is_open and second.id in subclasses.joined(world, first.id))
    )


class _OtherClass(NamedTuple):
    """A class that an object may be given as `__class__`, or whose methods may run on it."""

    id: Id  # Empty for any class.
    is_new_class: bool
    is_seen: bool  # Else an object of which nothing is known is given that class.


def classes_of(world: World, value: Value) -> Value:
    """What `type` gives."""
    found = [typings.classes_of(value)]
    for atom in value:
        for other in _other_classes(world, atom) if type(atom) is Instance else ():
            if other.is_new_class:
                found += ((Class(other.id),) if other.id and other.is_seen else (), BY_INFERENCE)
    return union(found)


def _through(
    world: World, receiver: Instance, other: _OtherClass, name: str, only_on_type: bool
) -> Value:
    if name in CALLED_AS_CLASS:
        return ()
    if not other.id:
        return BY_INFERENCE
    alias, found = Instance(other.id), []
    owners = hierarchy.owners(world, hierarchy.mro_of(world, other.id), name)
    owner = owners.first
    if other.is_new_class:
        found.append(on_class(world, alias, name))
        if owner and owner != hierarchy.first_owner(
            world, hierarchy.mro_of(world, receiver.id), name
        ):
            found.append(members.member(world, owner, name, alias))
    if not only_on_type:
        found += [members.assigned(world, one, name, alias) for one in owners.assigners]
        found.append(_on_instance(world, alias, name))
    if not any(found):
        return ()
    return union((*found, BY_INFERENCE)) if other.is_seen else BY_INFERENCE


@remembered
def _other_classes(world: World, receiver: Instance) -> list[_OtherClass]:
    found: dict[_OtherClass, None] = {}
    for project in _projects(world, receiver.id):
        for patch in channels.RECLASSED.at(project).read(world):
            assert not isinstance(patch.receiver, Module)
            other = getattr(patch.atom, "id", NO_ID)
            if patch.receiver is None:
                found[_OtherClass(other, True, _is_alike(world, receiver.id, other))] = None
            elif _may_be_one(world, receiver, patch.receiver):
                found[_OtherClass(other, type(patch.atom) is not Instance, True)] = None
    return list(found)


def _is_alike(world: World, first: Id, second: Id) -> bool:
    """Whether one class descends from the other, or both from a class with few descendants."""
    mros = [hierarchy.inside(hierarchy.mro_of(world, one)) for one in (first, second)]
    return any(
        shared in (first, second) or subclasses.few_descendants(world, shared, MAX_UNION)
        for shared in mros[0]
        if shared in mros[1]
    )
