"""What a `def` or `class` statement binds: the definition as written, and what wraps it."""

from __future__ import annotations

from indexer import stdlib
from indexer.facts import nodes
from indexer.facts.model import Scope
from indexer.resolve import calls, frames, hierarchy, stubs
from indexer.resolve import world as read
from indexer.resolve.arguments import Arguments
from indexer.resolve.memo import inferred, remembered
from indexer.resolve.values import (
    Class,
    Function,
    Id,
    Instance,
    Outside,
    Property,
    Value,
    path_of,
    union,
)
from indexer.resolve.world import World

DISPATCHERS = (Outside("functools.singledispatch"), Outside("functools.singledispatchmethod"))
_KEPT = {"contextlib.contextmanager", "contextlib.asynccontextmanager"} | {
    dispatcher.name for dispatcher in DISPATCHERS
}
_BUILT_IN = {"staticmethod", "classmethod", "property"}


@remembered
def defined(world: World, definition: Id) -> Value:
    definition = stubs.implementation_of(world, definition)
    scope = read.header(world, definition)
    if scope.kind == "class":
        return (Class(definition),)
    table = world.nodes(path_of(definition))
    is_plain = all(
        isinstance(node := table[ref], nodes.Variable) and node.name in _BUILT_IN
        for ref in scope.decorators
    )
    wrapper = () if is_plain else _wrapper(world, definition)
    objects = tuple(atom for atom in wrapper if not isinstance(atom, Property))
    descriptors = tuple(atom for atom in objects if _acts_as_property(world, atom, scope))
    if "property" not in scope.traits and not descriptors and len(objects) == len(wrapper):
        return (Function(definition, wrapper=objects),)
    setter, deleter = (
        (Function(f"{path_of(definition)}:{key}"),) if (key := scope.accessors.get(one)) else ()
        for one in ("setter", "deleter")
    )
    getter = Function(definition, wrapper=tuple(a for a in objects if isinstance(a, Outside)))
    return (Property((getter,), setter, deleter, descriptors),)


def _acts_as_property(world: World, atom: object, scope: Scope) -> bool:
    if not isinstance(atom, Instance) or len(scope.parameters) != 1:
        return False
    has = hierarchy.has_attribute
    return has(world, atom.id, "__get__") and not has(world, atom.id, "__call__")


@inferred(on_exhaustion=())
def _wrapper(world: World, function: Id) -> Value:
    """What the decorators make of a function, where that is more than another function."""
    frame = frames.Frame(world, path_of(function))
    found: list[Value] = []
    for ref in reversed(read.header(world, function).decorators):
        decorator = frame.value(ref)
        for atom in decorator:
            if isinstance(atom, Outside):
                entry = stdlib.lookup(atom.name)
                if entry and entry.name in _KEPT:
                    found.append((Outside(entry.name),))
                elif atom.name.endswith("property"):
                    found.append((Property(()),))
            else:
                made = calls.result(world, (atom,), Arguments(((Function(function),),)))
                found.append(tuple(one for one in made if isinstance(one, Instance | Property)))
                found += [one.wrapper for one in made if isinstance(one, Function)]
    return union(found)


def registry_key(dispatcher: Id) -> str:
    return f"{dispatcher}|registered"


def is_dispatcher(function: Function) -> bool:
    return any(wrapper in DISPATCHERS for wrapper in function.wrapper)
