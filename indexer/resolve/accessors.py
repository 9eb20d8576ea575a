"""The code that an attribute runs or names, found without working out what the attribute holds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from indexer.facts import nodes
from indexer.facts.nodes import ABSENT
from indexer.resolve import attributes, hierarchy, members, subclasses
from indexer.resolve import world as read
from indexer.resolve.memo import remembered
from indexer.resolve.values import (
    NONE,
    Atom,
    Class,
    Function,
    Id,
    Instance,
    Mark,
    Module,
    Property,
    Super,
    Unknown,
    Value,
    is_workspace,
    marks,
    path_of,
    union,
)
from indexer.resolve.world import World

Accessor = Literal["getter", "setter", "deleter"]

_HOOKS = {"getter": "__get__", "setter": "__set__", "deleter": "__delete__"}
_CODE = frozenset((Function, Class, Property))
_DATA = (nodes.Constant, nodes.Text, nodes.Template, nodes.Display, nodes.Collection)


class Accessed(NamedTuple):
    functions: Value  # A property's or descriptor's, which run.
    named: Value  # The functions and classes that the attribute is.
    properties: tuple[Property, ...]
    is_unknown: bool  # Nothing is known of the receiver.


_NOTHING, _UNKNOWN = Accessed((), (), (), False), Accessed((), (), (), True)


def accessed(world: World, receiver: Value, name: str, which: Accessor) -> Accessed:
    objects = [
        atom for atom in receiver if not isinstance(atom, Unknown | Mark) and atom != NONE[0]
    ]
    coded = tuple([atom for atom in objects if _may_be_code(world, atom, name)])
    if not coded:
        return _NOTHING if objects else _UNKNOWN
    found = attributes.lookup(world, coded, name)
    if _CODE.isdisjoint(map(type, found)):
        return _NOTHING
    doubt = tuple(atom for atom in receiver if isinstance(atom, Unknown | Mark))
    bound = tuple(atom for atom in found if isinstance(atom, Property) and atom.arguments)
    run: list[Value] = [getattr(one, which) for one in bound]
    descriptors = (d for one in bound for d in one.descriptor if isinstance(d, Instance))
    run += [members.special(world, descriptor, _HOOKS[which]) for descriptor in descriptors]
    functions = union(run)
    named: Value = tuple(atom for atom in found if isinstance(atom, Function | Class))
    if named and (doubt or len(named) < len(found) or len(coded) < len(objects)):
        named += (Unknown(),)
    return Accessed(functions and functions + doubt + marks(found), named, bound, False)


def _may_be_code(world: World, atom: Atom, name: str) -> bool:
    """Whether a module or class body has a say in the attribute. An instance's own data has not."""
    if isinstance(atom, Instance | Class):
        return _is_member(world, atom.id, atom.is_open, name)
    return isinstance(atom, Module | Super)


@remembered
def _is_member(world: World, class_id: Id, is_open: bool, name: str) -> bool:
    owner, assigners = hierarchy.places(world, hierarchy.mro(world, class_id), name)
    if owner and is_workspace(owner) and _binds_code(world, owner, name):
        return True
    if is_open and hierarchy.is_protocol(world, class_id):
        return True
    if is_open and any(
        _binds_code(world, other, name) for other, _ in subclasses.redefiners(world, class_id, name)
    ):
        return True
    return not (owner or assigners) and _has_hook(world, class_id)


def _binds_code(world: World, owner: Id, name: str) -> bool:
    ref = read.binding(world, owner, name)[0]
    return ref != ABSENT and not isinstance(world.nodes(path_of(owner))[ref], _DATA)


@remembered
def _has_hook(world: World, class_id: Id) -> bool:
    """Whether a name that no class has may still be found."""
    has_getattr = members.special(world, Instance(class_id), "__getattr__")
    return bool(has_getattr or hierarchy.metaclass(world, class_id))
