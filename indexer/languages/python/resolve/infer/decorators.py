"""What a `def` or `class` statement binds: the definition as written, and what wraps it."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts, Scope
from indexer.languages.python.resolve.infer import calls, frames, hierarchy, stubs
from indexer.languages.python.resolve.infer.arguments import Arguments
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.limits import FIRST_FLOW_ROUND
from indexer.languages.python.resolve.model.values import (
    BY_INFERENCE,
    UNKNOWN,
    Atom,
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
from indexer.languages.python.resolve.model.world import World

DISPATCHERS = (Outside("functools.singledispatch"), Outside("functools.singledispatchmethod"))
_KEPT = {"contextlib.contextmanager", "contextlib.asynccontextmanager"} | {
    dispatcher.name for dispatcher in DISPATCHERS
}
_BUILT_IN = {"staticmethod", "classmethod", "property"}
_OBJECTS = (Instance, Property)
_ANY_ID = ":"
_ANY_FUNCTION: Value = (Function(_ANY_ID),)


@remembered
def defined(world: World, definition: Id) -> Value:
    definition = stubs.implementation_of(world, definition)
    scope = read.header(world, definition)
    if scope.kind == "class":
        return (Class(definition),)
    if not scope.decorators:
        return (Function(definition),)
    is_plain = _is_plain(world.nodes(path_of(definition)), scope)
    wrapper = () if is_plain else _wrapper(world, definition)
    objects = tuple(atom for atom in wrapper if type(atom) is not Property)
    descriptors = tuple(atom for atom in objects if _acts_as_property(world, atom, scope))
    if "property" not in scope.traits and not descriptors and len(objects) == len(wrapper):
        return (Function(definition, wrapper=objects),)
    setter, deleter = (
        (Function(f"{path_of(definition)}:{key}"),) if (key := scope.accessors.get(one)) else ()
        for one in ("setter", "deleter")
    )
    getter = Function(definition, wrapper=tuple(a for a in objects if type(a) is Outside))
    return (Property((getter,), setter, deleter, descriptors),)


def _acts_as_property(world: World, atom: object, scope: Scope) -> bool:
    if type(atom) is not Instance or len(scope.parameters) != 1:
        return False
    has = hierarchy.has_attribute
    return has(world, atom.id, "__get__") and not has(world, atom.id, "__call__")


def contribute_wrappers(world: World, path: str, facts: Facts) -> Iterator[tuple[str, Atom]]:
    """Settle wrappers before the flow rounds, so that no call of a function waits for those."""
    for key, scope in facts.scopes.items():
        if scope.kind != "class" and not _is_plain(facts.nodes, scope):
            function = f"{path}:{key}"
            yield from ((_wrapper_key(function), atom) for atom in _evaluated(world, function))


def _wrapper_key(function: Id) -> str:
    return f"{function}|wrapper"


def _is_plain(table: list[nodes.Node], scope: Scope) -> bool:
    return not scope.decorators or all(
        type(node := table[ref]) is nodes.Variable and node.name in _BUILT_IN
        for ref in scope.decorators
    )


def _wrapper(world: World, function: Id) -> Value:
    if world.round < FIRST_FLOW_ROUND:
        return _evaluated(world, function)
    return read.published(world, _wrapper_key(function))


@inferred(on_exhaustion=())
def _evaluated(world: World, function: Id) -> Value:
    """What the decorators make of a function. A mark stands for a wrapper that they define."""
    frame = frames.Frame(world, path_of(function))
    decorators = union([frame.value(ref) for ref in read.header(world, function).decorators])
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
    while key := read.header(world, scope).parent:
        scope = f"{path_of(made)}:{key}"
        if read.header(world, scope).kind not in ("module", "class"):
            if read.bound_names(world, scope, "", ""):
                return ()
            found = UNKNOWN  # It may still get at the function through an attribute.
    return found


@remembered
def wrappers_of(world: World, decorator: Value) -> Value:
    """The functions that a decorator puts in place of the one that it is given."""
    made = calls.result(world, decorator, Arguments((_ANY_FUNCTION,)))
    return tuple(a for a in made if type(a) is Function and a.id != _ANY_ID)


def registry_key(dispatcher: Id) -> str:
    return f"{dispatcher}|registered"


def is_dispatcher(function: Function) -> bool:
    return any(wrapper in DISPATCHERS for wrapper in function.wrapper)
