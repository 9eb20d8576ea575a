"""What a `def` or `class` statement binds: the definition as written, and what wraps it."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import inferred, remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts, Header

from ..model import channels
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, path_of
from ..model.rounds import FIRST_FLOW_ROUND
from ..model.values import (
    BY_INFERENCE,
    UNKNOWN,
    Atom,
    Class,
    Function,
    Instance,
    Outside,
    Property,
    Value,
    union,
)
from ..model.world import World
from . import calls, frames, hierarchy, stubs

DISPATCHERS = (Outside("functools.singledispatch"), Outside("functools.singledispatchmethod"))
_KEPT = {"contextlib.contextmanager", "contextlib.asynccontextmanager"} | {
    dispatcher.name for dispatcher in DISPATCHERS
}
_BUILT_IN = {"staticmethod", "classmethod", "property"}
_OBJECTS = (Instance, Property)
_ANY_ID = id_of("", "")
_ANY_FUNCTION: Value = (Function(_ANY_ID),)


@remembered
def defined(world: World, definition: Id) -> Value:
    definition = stubs.implementation_of(world, definition)
    scope = world.header(definition)
    if scope.kind == "class":
        is_known = scope.decorators and world.round >= FIRST_FLOW_ROUND
        return (Class(definition), *(_wrapper(world, definition) if is_known else ()))
    if not scope.decorators:
        return (Function(definition),)
    is_plain = _is_plain(world.nodes(path_of(definition)), scope)
    wrapper = () if is_plain else _wrapper(world, definition)
    objects = tuple(atom for atom in wrapper if type(atom) is not Property)
    descriptors = tuple(atom for atom in objects if _acts_as_property(world, atom, scope))
    if "property" not in scope.traits and not descriptors and len(objects) == len(wrapper):
        return (Function(definition, wrapper=objects),)
    setter, deleter = (
        (Function(id_of(path_of(definition), key)),) if (key := scope.accessors.get(one)) else ()
        for one in ("setter", "deleter")
    )
    getter = Function(definition, wrapper=tuple(a for a in objects if type(a) is Outside))
    return (Property((getter,), setter, deleter, descriptors),)


def _acts_as_property(world: World, atom: object, scope: Header) -> bool:
    if type(atom) is not Instance or len(scope.parameters) != 1:
        return False
    has = hierarchy.has_attribute
    return has(world, atom.id, "__get__") and not has(world, atom.id, "__call__")


def contribute_wrappers(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """Work wrappers out before the flow rounds, so that no call of a function waits for those."""
    for key, scope in facts.scopes.items():
        if not _is_plain(facts.nodes, scope):
            own = id_of(path, key)
            made = _in_place_of(world, own) if scope.kind == "class" else _evaluated(world, own)
            yield from map(channels.WRAPPERS.at(own).put, made)


def _in_place_of(world: World, class_id: Id) -> Value:
    """What a class's decorators may bind instead of it. Outside ones are taken to keep it."""
    frame, own = frames.Frame(world, path_of(class_id)), Class(class_id)
    decorators = union(map(frame.value, world.header(class_id).decorators))
    found = []
    for decorator in filter(lambda atom: type(atom) in (Function, Class, Instance), decorators):
        made = calls.result(world, (decorator,), Arguments(((own,),)))
        if made != (own,):
            # A decorator that takes options can also seem to give back its own inner function.
            others = () if own in made else [a for a in made if type(a) in (Function, Class)]
            found += [*others, *BY_INFERENCE]
    return tuple(found)


def _is_plain(table: nodes.NodeTable, scope: Header) -> bool:
    return not scope.decorators or all(
        type(node := table[ref]) is nodes.Variable and node.name in _BUILT_IN
        for ref in scope.decorators
    )


def _wrapper(world: World, function: Id) -> Value:
    if world.round < FIRST_FLOW_ROUND:
        return _evaluated(world, function)
    return channels.WRAPPERS.at(function).read(world)


@inferred(on_exhaustion=())
def _evaluated(world: World, function: Id) -> Value:
    """What the decorators make of a function. A mark stands for a wrapper that they define."""
    frame = frames.Frame(world, path_of(function))
    decorators = union([frame.value(ref) for ref in world.header(function).decorators])
    return union([_made_by(world, decorator) for decorator in decorators])


@remembered
def _made_by(world: World, decorator: Atom) -> Value:
    if type(decorator) is Outside:
        entry = stdlib.lookup(decorator.name)
        if entry and entry.name in _KEPT:
            return (Outside(entry.name),)
        if decorator.name.endswith("property"):
            return (Property(()),)
        # A third party may make any object of it, whose attributes are not the workspace's.
        package = decorator.name.partition(".")[0]
        return () if stdlib.is_module(package) else (Outside(f"{decorator.name}()"),)
    made = calls.result(world, (decorator,), Arguments((_ANY_FUNCTION,)))
    objects = [Property(()) if type(a) is Property else a for a in made if type(a) in _OBJECTS]
    functions = [one for one in made if type(one) is Function]
    others = [one.id for one in functions if one.id != _ANY_ID]
    replacements = union([_replacement(world, one) for one in others])
    wrappers = (one.wrapper for one in functions)
    return union([tuple(objects), replacements, *wrappers, BY_INFERENCE if others else ()])


def _replacement(world: World, made: Id) -> Value:
    """What may run instead of a decorated function. A wrapper, which closes over that, is none."""
    scope = made
    found: Value = (Function(made),)
    while key := world.header(scope).parent:
        scope = id_of(path_of(made), key)
        if world.header(scope).kind not in ("module", "class"):
            if world.bound_names(scope, "", ""):
                return ()
            found = UNKNOWN  # It may still get at the function through an attribute.
    return found


@remembered
def wrappers_of(world: World, decorator: Value) -> Value:
    """The functions that a decorator puts in place of the one that it is given."""
    made = calls.result(world, decorator, Arguments((_ANY_FUNCTION,)))
    return tuple(a for a in made if type(a) is Function and a.id != _ANY_ID)


def is_dispatcher(function: Function) -> bool:
    return any(wrapper in DISPATCHERS for wrapper in function.wrapper)
