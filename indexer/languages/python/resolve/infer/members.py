"""What one class says a name is, and how that binds to a receiver."""

from __future__ import annotations

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT

from ..model.ids import Id, id_of, is_workspace, key_of, name_of, path_of
from ..model.values import (
    BY_INFERENCE,
    NONE,
    UNKNOWN,
    Atom,
    Class,
    Function,
    Instance,
    Outside,
    Partial,
    Property,
    Value,
)
from ..model.world import World
from . import (
    class_statements,
    decorators,
    dependencies,
    frames,
    generics,
    hierarchy,
    library,
    outside,
    patches,
    subclasses,
    typings,
)

STATIC = Outside("builtins.staticmethod")
CLASS_BOUND = Outside("builtins.classmethod")
_CODE = frozenset((Function, Property))


def member(world: World, owner: str, name: str, receiver: Instance | Class) -> Value:
    """What a class body binds to a name, as the receiver sees it."""
    if not is_workspace(owner):
        return library.member(world, receiver, owner, name)
    value = _unbound(world, owner, name, receiver)
    if len(value) == 1 and type(value[0]) is Function:
        return (_bound(world, value[0], receiver),)
    is_data = name[0] != "_" and _CODE.isdisjoint(map(type, value))
    if is_data and hierarchy.inherits(world, owner, "enum.Enum"):
        return (Instance(owner),)
    found: list[Atom] = []
    for atom in value:
        described: Value = ()
        if type(atom) is Outside and type(receiver) is Instance and atom.name.endswith(")"):
            is_declared = type(world.bound_node(owner, name)) is nodes.Declared
            described = dependencies.described(world, atom, receiver, is_declared=is_declared)
        found += described or (bind(world, atom, receiver),)
    return tuple(found)


def _unbound(world: World, owner: Id, name: str, receiver: Instance | Class) -> Value:
    node = world.bound_node(owner, name)
    if type(node) is nodes.Definition:
        return decorators.defined(world, id_of(path_of(owner), node.scope))
    return _for_receiver(world, owner, name, False, receiver)


def assigned(world: World, owner: Id, name: str, receiver: Instance | Class) -> Value:
    """What a class's methods assign to `self.name`."""
    return _for_receiver(world, owner, name, True, receiver)


def _for_receiver(
    world: World, owner: Id, name: str, is_assigned: bool, receiver: Instance | Class
) -> Value:
    context: frames.Context = ()
    while type(answer := _evaluated(world, owner, name, is_assigned, context)) is frames.Need:
        context += ((answer.name, (receiver,)),)
    return answer


@inferred(on_exhaustion=UNKNOWN)
def _evaluated(
    world: World, owner: Id, name: str, is_assigned: bool, context: frames.Context
) -> Value | frames.Need:
    if declared := frames.declared_in_stub(world, owner, name):
        return declared
    frame = frames.Frame(world, path_of(owner), context, owner=key_of(owner))
    try:
        binding = world.binding(owner, name)
        return frame.value(binding.assigned if is_assigned else binding.member)
    except frames.Need as need:
        return frames.Need(need.name)


@inferred(on_exhaustion=False, on_recursion=False)
def is_fully_declared(world: World, owner: Id, name: str) -> bool:
    frame = frames.Frame(world, path_of(owner))
    node = world.bound_node(owner, name)
    assert type(node) is nodes.Declared
    return not typings.has_hole(world, typings.declared(frame, node.annotation))


def bind(world: World, atom: Atom, receiver: Instance | Class) -> Atom:
    if type(atom) is Function:
        return _bound(world, atom, receiver)
    if type(atom) is Partial and atom.is_method:
        return Partial(tuple(bind(world, one, receiver) for one in atom.callee), atom.count)
    if type(atom) is Property and (type(receiver) is Instance or atom.descriptor):
        getter, setter, deleter = (
            tuple(Function(f.id, receiver, f.wrapper) if type(f) is Function else f for f in one)
            for one in (atom.getter, atom.setter, atom.deleter)
        )
        return Property(getter, setter, deleter, atom.descriptor, ((receiver,),))
    if type(atom) is Instance and (getter := special(world, atom, "__get__")):
        instance = (receiver,) if type(receiver) is Instance else NONE
        setter, deleter = special(world, atom, "__set__"), special(world, atom, "__delete__")
        arguments = ((atom,), instance, (Class(receiver.id, receiver.is_open),))
        return Property(getter, setter, deleter, (), arguments)
    if type(atom) is Outside and type(receiver) is Instance and atom.name.endswith(")"):
        return outside.handed_back(atom)  # It may be a descriptor, as an ORM's relations are.
    return atom


def _bound(world: World, function: Function, receiver: Instance | Class) -> Function:
    traits = world.header(function.id).traits
    if function.receiver or "staticmethod" in traits or STATIC in function.wrapper:
        return function
    special = name_of(function.id) if "__" in function.id else ""
    is_class_bound = "classmethod" in traits or CLASS_BOUND in function.wrapper
    if is_class_bound or special in ("__init_subclass__", "__class_getitem__"):
        receiver = Class(receiver.id, receiver.is_open, receiver.arguments)
    elif type(receiver) is Class or special == "__new__":
        return function
    return Function(function.id, receiver, function.wrapper)


@remembered
def special(world: World, receiver: Instance | Class, name: str) -> Value:
    """The workspace's definitions of a special method, then a mark if something else may run.

    Python looks for those on the type alone.
    """
    if type(receiver) is Class:
        meta = class_statements.metaclass(world, receiver.id)
        return special(world, Instance(meta), name) if meta else ()
    mro = hierarchy.mro_of(world, receiver.id)
    owner = hierarchy.first_owner(world, mro, name)
    places = [(owner, receiver)] if owner and is_workspace(owner) else []
    is_sure = bool(places) and not hierarchy.may_be_hidden(mro, owner)
    if receiver.is_open:
        below = subclasses.redefiners(world, receiver.id, name)
        if name in hierarchy.protocol_members(world, receiver.id):
            implementers = subclasses.implementers(world, receiver.id, name)
            places = [(one, Instance(one, True)) for one in implementers] or places
            is_sure = False
        places += [
            (one, Instance(host, True))
            for one, host in below
            if not receiver.arguments or generics.fits_arguments(world, host, receiver)
        ]
    found: dict[Atom, None] = {}
    for one, bound in places:
        for atom in (
            _unbound(world, one, name, bound) if world.binding(one, name).member != ABSENT else ()
        ):
            if type(atom) is Function:
                found[Function(atom.id, bound, atom.wrapper)] = None
            else:
                is_sure = False
    # Only a bound function is asked for: binding an object would look for its `__get__`.
    if name != "__get__":
        for atom in patches.on_object(world, receiver, name, only_on_type=True):
            is_sure = False
            if type(atom) is Function:
                found[atom] = None
    return (*found, *BY_INFERENCE) if found and not is_sure else tuple(found)
