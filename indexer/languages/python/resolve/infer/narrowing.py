"""What is left of a value after `isinstance` or `issubclass`."""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib

from ..model.values import (
    Atom,
    Builtin,
    Class,
    Instance,
    Mark,
    Outside,
    Unknown,
    Value,
    known,
    union,
)
from ..model.world import World
from . import hierarchy, typings

_PROMOTED_TO = ("builtins.float", "builtins.complex")  # An `int` will do for either.


@remembered
def narrowed(world: World, value: Value, classes: Value, passed: bool, is_class: bool) -> Value:
    tests = tested_instances(world, classes)
    if passed and any(map(_has_computed_class, tests)):
        # Anything may pass, so the test rules nothing out. The classes that it names may arrive.
        tests = tuple(test for test in tests if not _has_computed_class(test))
        return union((value, typings.classes_of(tests) if is_class else tests))
    names = [
        test.id if type(test) is Instance else test.name
        for test in tests
        if isinstance(test, (Instance, Builtin, Outside))
    ]
    if not names:
        return value
    passing = tuple(a for a in value if any(_is_a(world, a, n, is_class) for n in names))
    if not passed:
        return tuple(atom for atom in value if atom not in passing)
    if "builtins.type" in names:
        return value
    # Unless every object that may arrive is known, the test itself is the better witness.
    is_complete = not any(
        isinstance(atom, (Unknown, Mark, Outside)) or getattr(atom, "is_open", False)
        for atom in value
        if atom not in passing
    )
    if passing and is_complete:
        return passing
    # What is known of a container's contents beats its bare class.
    told = {atom.name for atom in passing if type(atom) is Builtin}
    tests = tuple(test for test in tests if not (type(test) is Builtin and test.name in told))
    return union((passing, typings.classes_of(tests) if is_class else tests))


@remembered
def tested_instances(world: World, classes: Value) -> Value:
    """The instances that pass a test for a class, or for a tuple of classes."""
    flat = union(
        union(atom.items + atom.arguments) if type(atom) is Builtin else (atom,) for atom in classes
    )
    return known(typings.instances(flat, keep_special=True))


def _has_computed_class(instance: Atom) -> bool:
    """Whether its class came out of unread code, and so may be one of the workspace's."""
    return type(instance) is Outside and (
        instance.is_handed_back or "(" in instance.name.removesuffix("()")
    )


def _is_a(world: World, atom: Atom, name: str, is_class: bool) -> bool:
    if type(atom) is Class or type(atom) is Instance:
        if (type(atom) is Class) != is_class:
            return name == "builtins.type" and not is_class
        return hierarchy.inherits(world, atom.id, name)
    return type(atom) is Builtin and name in stdlib.ancestors(atom.name)


def may_be(world: World, atom: Atom, declared: Atom) -> bool:
    """Whether an instance may be of a declared type."""
    assert (type(atom) is Instance or type(atom) is Builtin) and (
        type(declared) is Instance or type(declared) is Builtin
    )
    if type(declared) is Instance:
        is_structural = "typing.TypedDict" in hierarchy.mro_of(world, declared.id)
        if is_structural or hierarchy.is_protocol(world, declared.id):
            return True
        if _is_a(world, atom, declared.id, False):
            return True
        return type(atom) is Instance and atom.is_open and _is_a(world, declared, atom.id, False)
    is_structural = stdlib.is_abstract(declared.name) or declared.name in _PROMOTED_TO
    return is_structural or _is_a(world, atom, declared.name, False)
