"""Solve type variables, from a receiver's type arguments or from what a call is given."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts import nodes

from ..model.arguments import Arguments
from ..model.ids import Id, is_workspace, path_of
from ..model.values import (
    CALLABLE,
    Atom,
    Builtin,
    Class,
    Instance,
    Outside,
    TypeVariable,
    Value,
    union,
)
from ..model.world import World
from . import calls, containers, frames, hierarchy, narrowing, typings


def for_receiver(world: World, value: Value, owner: Id, receiver: Value) -> Value:
    return typings.substitute(
        value, lambda variable: receiver_solution(world, variable, owner, receiver)
    )


def receiver_solution(world: World, variable: TypeVariable, owner: Id, receiver: Value) -> Value:
    """What `Self`, or one of the owner's type parameters, is for a receiver."""
    objects = [atom for atom in receiver if type(atom) is Instance or type(atom) is Class]
    if variable.name == typings.SELF:
        found = tuple(Instance(atom.id, atom.is_open, atom.arguments) for atom in objects)
        return found or ((Instance(owner, True),) if world.exists(owner) else ())
    names = type_parameters(world, owner) if objects else ()
    if variable.name not in names:
        return ()
    at = names.index(variable.name)
    given = (arguments_as(world, Instance(one.id, False, one.arguments), owner) for one in objects)
    return union(arguments[at] for arguments in given if at < len(arguments))


@inferred(on_exhaustion=())
def _generic_bases(world: World, class_id: Id) -> Value:
    frame = frames.Frame(world, path_of(class_id))
    refs = world.header(class_id).bases
    return union(
        typings.declared(frame, r) for r in refs if type(frame.nodes[r]) is nodes.Subscript
    )


def _written_generic_bases(world: World, class_id: Id) -> Value:
    table = world.nodes(path_of(class_id))
    is_generic = any(type(table[r]) is nodes.Subscript for r in world.header(class_id).bases)
    return _generic_bases(world, class_id) if is_generic else ()


def type_parameters(world: World, class_id: Id) -> tuple[str, ...]:
    if listed := world.header(class_id).type_parameters:
        return listed
    bases = _written_generic_bases(world, class_id)
    explicit = tuple(
        b for b in bases if type(b) is Builtin and b.name in ("typing.Generic", "typing.Protocol")
    )
    return tuple(dict.fromkeys(variable.name for variable in typings.variables(explicit or bases)))


def arguments_as(world: World, instance: Instance, ancestor: str) -> tuple[Value, ...]:
    """An instance's type arguments, seen as one of its ancestors."""
    current: str = instance.id
    arguments = instance.arguments
    for _ in hierarchy.mro_of(world, instance.id):
        if current == ancestor or not is_workspace(current):
            break
        given = dict(zip(type_parameters(world, current), arguments, strict=False))
        step = next(
            (
                base
                for base in hierarchy.bases(world, current)
                if base == ancestor
                or (is_workspace(base) and ancestor in hierarchy.mro_of(world, base))
            ),
            "",
        )
        written = (
            atom.arguments
            for atom in _written_generic_bases(world, current)
            if isinstance(atom, (Instance, Builtin, Outside))
            and (atom.id if isinstance(atom, Instance) else atom.name.removesuffix("()")) == step
        )
        current = step
        arguments = tuple(
            typings.substitute(one, typings.solver(given)) for one in next(written, ())
        )
    return arguments if current == ancestor else ()


def match(world: World, pattern: Value, actual: Value, name: str) -> Value:
    """What a type variable is, given a declared type that holds it and a value of that type."""
    found: list[Value] = []
    for atom in pattern:
        if not any(variable.name == name for variable in typings.variables((atom,))):
            continue
        if type(atom) is TypeVariable and atom.is_class:
            found.append(tuple(Instance(a.id, a.is_open) for a in actual if type(a) is Class))
        elif type(atom) is TypeVariable:
            found.append(actual)
        elif type(atom) is Builtin:
            found += [match(world, p, a, name) for p, a in _paired(world, atom, actual)]
        elif type(atom) is Instance or type(atom) is Class:
            for one in actual:
                if type(one) is Instance or type(one) is Class:
                    given = arguments_as(world, Instance(one.id, False, one.arguments), atom.id)
                    pairs = zip(atom.arguments, given, strict=False)
                    found += [match(world, p, a, name) for p, a in pairs]
    return union(found)


def _paired(world: World, pattern: Builtin, actual: Value) -> Iterator[tuple[Value, Value]]:
    if pattern.name == CALLABLE:
        yield pattern.arguments[0], calls.result(world, actual, Arguments())
    elif pattern.items:
        for position, item in enumerate(pattern.items):
            yield item, containers.unpacked(world, actual, position)
    elif pattern.name in ("typing.Awaitable", "typing.Coroutine"):
        yield pattern.arguments[-1], containers.derived(world, "await", actual)
    else:
        yield pattern.arguments[0], containers.elements(world, actual)
        if len(pattern.arguments) == 2:
            yield pattern.arguments[1], containers.mapping_values(world, actual)


@remembered
def fits_arguments(world: World, subclass: Id, declared: Instance | Class) -> bool:
    """Whether a subclass may be a generic class with these type arguments, at any variance."""
    fixed = arguments_as(world, Instance(subclass), declared.id)
    if len(fixed) != len(declared.arguments):
        return True  # The class is variadic, or some parameters have defaults.
    return all(
        any(_may_overlap(world, one, other) for one in given for other in wanted)
        for given, wanted in zip(fixed, declared.arguments, strict=True)
        if given and wanted
    )


def _may_overlap(world: World, first: Atom, second: Atom) -> bool:
    if not {type(first), type(second)} <= {Instance, Builtin}:
        return True
    return narrowing.may_be(world, first, second) or narrowing.may_be(world, second, first)
