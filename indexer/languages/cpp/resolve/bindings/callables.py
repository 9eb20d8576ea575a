"""Which functions an expression that is bound to a name stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indexer.graph.rows import SymbolId
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..bodies.body import Body
from ..model import library
from ..model.channels import symbol_of
from ..model.types import UNKNOWN, Entity, Type, core
from ..names import classes, grading
from ..names.functions import function_of, signature
from ..names.overloads import choose, overload_set

_HOLDERS = ("shared_ptr", "unique_ptr", "optional", "ref")  # Python is given what they hold.


class Callable(NamedTuple):
    function: SymbolId
    result: str  # The scope of its result's class.


def class_scope(type_: Type) -> str:
    """It follows from the type, so that any function that returns one can name it."""
    if type_.sort not in ("class", "outside") or not type_.name:
        return ""
    if library.last(type_) in _HOLDERS and type_.arguments:
        return class_scope(type_.arguments[0])
    path = type_.declaration.path if type_.declaration else ""
    return f"{path}|class {type_.name}<{','.join(one.name for one in type_.arguments)}>"


def callables(body: Body, ref: Ref) -> list[Callable]:
    """It looks through casts, locals and wrappers, of which some pick an overload."""
    wanted: Sequence[Type] | None = None
    is_const = None
    while ref >= 0 and ref not in body.held:
        node = body.nodes[ref]
        inner = node.operands if type(node) is nodes.Operator else getattr(node, "arguments", None)
        if type(node) is nodes.Cast:
            cast, inner = body.type(ref), [node.operand]
            wanted = cast.arguments[1:] if cast.sort == "function" and cast.arguments else wanted
        elif type(node) is nodes.Braces:
            inner = node.items
        elif type(node) is nodes.Call and node.name[-1].name == "overload_cast" and inner:
            wanted, is_const = body.lookup.arguments_of(node.name[-1]), len(inner) > 1
        ref = inner[0] if inner and inner[0] < ref else nodes.UNKNOWN
    if ref < 0:
        return []
    node = body.nodes[ref]
    if type(node) is nodes.Named:
        overloads = overload_set(body.world, body.lookup.find(node.name).entities)
        fitting = [one for one in overloads if wanted is not None and _has(body, one, wanted)]
        exact = [one for one in fitting if ("const" in function_of(one).spec.traits) == is_const]
        if overloads:
            return defined(body, exact or fitting or overloads)
    result = next(iter(body.type(ref).arguments), UNKNOWN)
    return [Callable(one.function, class_scope(result)) for one in body.held[ref] if one.function]


def _has(body: Body, function: Entity, wanted: Sequence[Type]) -> bool:
    parameters = signature(body.world, function_of(function)).parameters
    wanted = [one for one in wanted if one.name != "void" or one.pointers]
    return len(parameters) == len(wanted) and all(
        a.is_open or b.is_open or (a.name, a.pointers) == (b.name, b.pointers)
        for a, b in zip(parameters, wanted, strict=True)
    )


def defined(body: Body, functions: Iterable[Entity]) -> list[Callable]:
    """Their definitions, and those that override them."""
    world = body.world
    return [
        Callable(target.callee, class_scope(signature(world, function_of(one)).result))
        for one in functions
        for target in grading.reach_of(world, body.path, [one], one.owner, False).likely
    ]


def constructors(body: Body, cls: Type, given: tuple[Type, ...]) -> list[SymbolId]:
    """The class stands for one that the compiler writes."""
    if cls.sort != "class":
        return []
    overloads = overload_set(body.world, classes.members(body.world, cls, specs.CONSTRUCTORS))
    chosen = [one for one in overloads if _has(body, one, given)]
    if overloads and not chosen:
        choice = choose(body.world, overloads, None, None, given, False)
        chosen = list(choice.functions) if choice.fits else []
    if chosen:
        reach = grading.reach_of(body.world, body.path, chosen, None, False)
        return [target.callee for target in reach.likely]
    definition = classes.instance(body.world, core(cls))[0]
    return [symbol_of(definition)] if definition.spec.is_defined else []
