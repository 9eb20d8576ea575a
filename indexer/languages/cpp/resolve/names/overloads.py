"""Choose among overloads. Where types are unknown, all that could win are kept."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from indexer.incremental.memo import remembered

from ..model.types import UNKNOWN, Entity, Type
from ..model.world import World
from . import classes
from .conversions import (
    DOUBTFUL,
    ELLIPSIS,
    EXACT,
    IMPOSSIBLE,
    PROMOTION,
    UNDECIDED,
    Rank,
    binding_rank,
    deduce,
    rank,
)
from .functions import function_of, has_chunk, is_function, shapes, signature

MAX_OVERLOADS = 256  # A call of a name that has more is left unresolved.
_MAX_COMPARED = 60  # Comparing is quadratic. With more viable overloads, all of them stay.


class Choice(Struct, frozen=True, gc=False):
    functions: tuple[Entity, ...] = ()
    is_sure: bool = False  # No other overload could be the one, for all that source says.
    fits: bool = False  # They take the arguments, by types that are understood.
    is_viable: bool = True  # If not, they are only the nearest that there are.


class _Fit(Struct, frozen=True, gc=False):
    """One argument against one parameter."""

    rank: Rank
    binding: int | None
    wanted: Type | None


class _Viable(Struct, frozen=True, gc=False):
    entity: Entity
    fits: list[_Fit]
    is_template: bool


@remembered
def overload_set(world: World, found: tuple[Entity, ...]) -> tuple[Entity, ...]:
    """Each function once. A prototype stands for its definition, as it has the defaults."""
    functions = [one for one in found if is_function(one) and function_of(one).spec.template != ()]
    if len(functions) < 2:
        return tuple(functions)
    is_c = any(one.declaration.path.endswith(".c") for one in functions)  # It has no overloads.
    kept, prototypes = [], dict[object, int]()  # The likelihood of each, by what it declares.
    for entity in sorted(functions, key=_precedence):
        one = function_of(entity)
        if not entity.owner and "deleted" not in one.spec.traits:
            key = one.scope, is_c or (bool(one.spec.template), shapes(world, one))
            if prototypes.get(key, -1) >= one.likelihood:
                continue
            if not has_chunk(one):
                prototypes[key] = one.likelihood
        kept.append(entity)
    return tuple(kept)


def _precedence(entity: Entity) -> tuple[bool, int, int]:
    function = function_of(entity)
    return has_chunk(function), -function.likelihood, function.spec.required


def is_constrained(entity: Entity) -> bool:
    """Whether it may drop out of its overload set, so that it rules out no other."""
    return "constrained" in function_of(entity).spec.traits


def takes(entity: Entity, count: int | None) -> bool:
    spec = function_of(entity).spec
    if count is None:
        return True
    return spec.required <= count and (count <= len(spec.parameters) or "variadic" in spec.traits)


@remembered
def choose(
    world: World,
    overloads: tuple[Entity, ...],
    receiver: Type | None,
    explicit: tuple[Type, ...] | None,
    given: tuple[Type, ...],
    is_operator: bool,
) -> Choice:
    """For an operator, `given` starts with the left operand, which is a member's receiver."""
    viable, near = [], []
    for entity in overloads:
        is_shifted = is_operator and entity.owner is not None
        arguments = given[1:] if is_shifted else given
        template = function_of(entity).spec.template
        if takes(entity, len(arguments)) and (explicit is None or template):
            near.append(entity)
            fits = _fits(world, entity, explicit or (), arguments)
            if is_shifted or (receiver and not is_operator):
                fits.insert(0, _receiver_fit(entity, given[0] if is_shifted else receiver))
            if all(fit.rank != IMPOSSIBLE for fit in fits):
                viable.append(_Viable(entity, fits, bool(template)))
    if not viable:
        return Choice(tuple(near), is_viable=False)
    likely = [one for one in viable if all(fit.rank != DOUBTFUL for fit in one.fits)]
    pool = likely or viable
    if len(pool) <= _MAX_COMPARED:
        pool = [one for one in pool if not any(_beats(world, other, one) for other in pool)] or pool
    usable = [one for one in pool if "deleted" not in function_of(one.entity).spec.traits] or pool
    is_exact = not usable[0].is_template and all(fit.rank == EXACT for fit in usable[0].fits)
    is_sure = len(usable) == 1 and (len(likely or viable) == len(viable) or is_exact)
    is_sure = is_sure and (len(near) == 1 or not any(one.is_guess for one in given))
    # Types do not tell an array from a pointer, and only a pointer binds to `T* const&`.
    is_sure = is_sure and not (len(near) > 1 and any(map(_is_pointer_reference, usable[0].fits)))
    # Nor do they keep an enum's underlying type, which decides among the integers.
    pairs = zip(reversed(given), reversed(usable[0].fits), strict=False)
    is_promoted = any(one.sort == "enum" and fit.rank == PROMOTION for one, fit in pairs)
    is_sure = is_sure and not (is_promoted and len(viable) > 1)
    return Choice(tuple([one.entity for one in usable]), is_sure, bool(likely))


def _is_pointer_reference(fit: _Fit) -> bool:
    return bool(fit.wanted and fit.wanted.pointers and fit.wanted.category)


def _fits(
    world: World, entity: Entity, explicit: Sequence[Type], given: Sequence[Type]
) -> list[_Fit]:
    function = function_of(entity)
    parameters = signature(world, function).parameters
    fixed = _fixed_bindings(world, entity, explicit)
    own = {one.name for one in function.spec.template or ()}
    fits = []
    for argument, parameter in zip(given, parameters, strict=False):
        wanted = classes.substituted(world, parameter, fixed)
        if wanted.sort == "parameter" and (wanted.name not in own or parameter.name in fixed):
            wanted = UNKNOWN  # It is not deduced, but given by a template around the call.
        is_forwarding = wanted.sort == "parameter" and wanted.category == "&&"
        binding = 0 if is_forwarding else binding_rank(argument, wanted)
        fits.append(_Fit(rank(world, argument, wanted), binding, wanted))
    has_pack = any(one.is_pack for one in function.spec.template or ())
    return fits + [_Fit(EXACT if has_pack else ELLIPSIS, None, None)] * (len(given) - len(fits))


def _receiver_fit(entity: Entity, receiver: Type | None) -> _Fit:
    traits = function_of(entity).spec.traits
    if receiver is None or "static" in traits:
        return _Fit(EXACT, None, None)
    if ("rvalue" in traits and receiver.is_lvalue) or (receiver.is_const and "const" not in traits):
        return _Fit(IMPOSSIBLE, None, None)
    adds_const = "const" in traits and not receiver.is_const
    return _Fit(EXACT, 2 * adds_const + ("rvalue" not in traits), None)


def _beats(world: World, one: _Viable, other: _Viable) -> bool:
    if one is other:
        return False
    is_better = False
    for mine, theirs in zip(one.fits, other.fits, strict=True):
        if UNDECIDED in (mine.rank, theirs.rank):
            if mine.wanted != theirs.wanted and not (mine.rank == EXACT and not one.is_template):
                return False
        elif mine.rank != theirs.rank:
            if mine.rank > theirs.rank:
                return False
            is_better = True
        elif mine.binding is not None and theirs.binding is not None:
            if mine.binding > theirs.binding:
                return False
            is_better = is_better or mine.binding < theirs.binding
    if is_constrained(one.entity):
        return False
    if is_better or one.is_template != other.is_template:
        return is_better or other.is_template
    if not one.is_template:  # A method hides the one that `using` brought in from a base.
        return _is_nearer(world, one.entity.owner, other.entity.owner)
    return _specificity(one) > _specificity(other)


def _is_nearer(world: World, one: Type | None, other: Type | None) -> bool:
    return bool(one and other and classes.ancestors(world, one).get(other))


def _specificity(viable: _Viable) -> int:
    """Stands in for the partial ordering of templates."""
    wanted = [fit.wanted for fit in viable.fits if fit.wanted]
    is_variadic = "variadic" in function_of(viable.entity).spec.traits
    return sum(2 * (one.size + one.pointers + (not one.is_open)) for one in wanted) - is_variadic


def _fixed_bindings(world: World, entity: Entity, explicit: Sequence[Type]) -> classes.Bindings:
    """What is settled before any argument is looked at."""
    template = function_of(entity).spec.template or ()
    around = classes.bindings_of(world, entity.owner) if entity.owner else {}
    pairs = zip(template, explicit, strict=False)
    return around | {parameter.name: value for parameter, value in pairs if not parameter.is_pack}


def bindings_for(
    world: World, entity: Entity, explicit: Sequence[Type], given: Sequence[Type]
) -> classes.Bindings:
    """What a call makes of the template parameters of a function and of its class."""
    function = function_of(entity)
    bindings = _fixed_bindings(world, entity, explicit)
    if function.spec.template:
        for wanted, argument in zip(signature(world, function).parameters, given, strict=False):
            deduce(world, wanted, argument, bindings)
        if any(one.name not in bindings for one in function.spec.template):
            bindings = classes.bound(world, function, ()) | bindings
    return bindings


def result_of(
    world: World, entity: Entity, explicit: Sequence[Type], given: Sequence[Type]
) -> Type:
    result = signature(world, function_of(entity)).result
    if result.is_dependent:
        result = classes.substituted(world, result, bindings_for(world, entity, explicit, given))
    return replace(result, category="") if result.pointers and result.category == "&&" else result
