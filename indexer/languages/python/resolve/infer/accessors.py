"""The code that an attribute runs or names, found without working out what the attribute holds."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes

from ..model.ids import Id, is_workspace
from ..model.values import (
    BY_INFERENCE,
    Atom,
    Class,
    Function,
    Instance,
    Mark,
    Module,
    Property,
    Super,
    Unknown,
    Value,
    is_object,
    marks,
    union,
)
from ..model.world import World
from . import attributes, class_statements, hierarchy, members, subclasses

Accessor = Literal["getter", "setter", "deleter"]

_HOOKS = {"getter": "__get__", "setter": "__set__", "deleter": "__delete__"}
_CODE = frozenset((Function, Class, Property))
_DATA = (nodes.Constant, nodes.Text, nodes.Template, nodes.Display, nodes.Collection)


class Accessed(Struct, frozen=True, gc=False):
    functions: Value  # A property's or descriptor's, which run.
    named: Value  # The functions and classes that the attribute is.
    properties: tuple[Property, ...]
    is_unknown: bool  # Nothing is known of the receiver.


_NOTHING, _UNKNOWN = Accessed((), (), (), False), Accessed((), (), (), True)


def accessed(world: World, receiver: Value, name: str, which: Accessor) -> Accessed:
    objects = 0
    coded: list[Atom] = []
    for atom in receiver:
        # Only a module or a class body has a say in code. An instance's own data has not.
        if type(atom) is Instance or type(atom) is Class:
            if _is_member(world, atom.id, atom.is_open, name):
                coded.append(atom)
        elif type(atom) is Module or type(atom) is Super:
            coded.append(atom)
        elif not is_object(atom):
            continue
        objects += 1
    if not coded:
        return _NOTHING if objects else _UNKNOWN
    found = attributes.lookup(world, tuple(coded), name)
    if _CODE.isdisjoint(map(type, found)):
        return _NOTHING
    doubt: Value = tuple([atom for atom in receiver if type(atom) is Unknown or type(atom) is Mark])
    bound = tuple([atom for atom in found if type(atom) is Property and atom.arguments])
    functions = bound and _run_by(world, bound, which)
    named: Value = tuple([atom for atom in found if type(atom) is Function or type(atom) is Class])
    if named and (doubt or len(named) < len(found) or len(coded) < objects):
        named += (Unknown(),)
    if len(bound) < len(found) or len(coded) < objects:
        doubt += BY_INFERENCE
    return Accessed(functions and functions + doubt + marks(found), named, bound, False)


def _run_by(world: World, properties: tuple[Property, ...], which: Accessor) -> Value:
    descriptors = [d for one in properties for d in one.descriptor if type(d) is Instance]
    hooks = [members.special(world, descriptor, _HOOKS[which]) for descriptor in descriptors]
    return union([*[getattr(one, which) for one in properties], *hooks])


@remembered
def _is_member(world: World, class_id: Id, is_open: bool, name: str) -> bool:
    owners = hierarchy.owners(world, hierarchy.mro_of(world, class_id), name)
    owner = owners.first
    if owner and is_workspace(owner) and _binds_code(world, owner, name):
        return True
    if is_open and hierarchy.is_protocol(world, class_id):
        return True
    if is_open and any(
        _binds_code(world, other, name) for other, _ in subclasses.redefiners(world, class_id, name)
    ):
        return True
    return not (owner or owners.assigners) and _has_hook(world, class_id)


def _binds_code(world: World, owner: Id, name: str) -> bool:
    node = world.bound_node(owner, name)
    return node is not None and type(node) not in _DATA


@remembered
def _has_hook(world: World, class_id: Id) -> bool:
    """Whether a name that no class has may still be found."""
    has_getattr = members.special(world, Instance(class_id), "__getattr__")
    return bool(has_getattr or class_statements.metaclass(world, class_id))
