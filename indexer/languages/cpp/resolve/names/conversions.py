"""How well an argument fits a parameter, ranked as the language ranks it."""

from __future__ import annotations

from msgspec.structs import replace

from indexer.incremental.memo import remembered
from indexer.languages.cpp.facts import entries as specs

from ..model import library
from ..model.types import RANKS, ZERO, Type, core, plain
from ..model.world import World
from . import classes
from .classes import Bindings
from .functions import function_of, is_function, signature

# Lower is better. A step between two is for a tie-break, such as the distance to a base.
Rank = int
EXACT, PROMOTION, CONVERSION, USER_DEFINED, ELLIPSIS = 0, 100, 200, 400, 500
DOUBTFUL = 600  # It fits only if a name that is not the workspace's means something unexpected.
IMPOSSIBLE = 1000
UNDECIDED = -1  # A type is not known, so any rank could be the true one.

_TO_VOID, _TO_BOOL = CONVERSION + 80, CONVERSION + 90


@remembered
def rank(world: World, given: Type, wanted: Type) -> Rank:
    found = _standard(world, given, wanted)
    if found != IMPOSSIBLE or (wanted.category == "&" and not wanted.is_const):
        return found
    if wanted.is_dependent and not wanted.is_open:
        return IMPOSSIBLE  # Deduction looks through no conversion.
    return min(_by_constructor(world, given, wanted), _by_operator(world, given, wanted))


def binding_rank(given: Type, wanted: Type) -> int | None:
    """Breaks a tie between two references. None for a parameter that is none."""
    if not wanted.category or wanted.pointers:
        return None
    if wanted.category == "&&":
        return 0
    return 1 if not given.is_lvalue or (wanted.is_const and not given.is_const) else 0


def _standard(world: World, given: Type, wanted: Type) -> Rank:
    """Without a constructor or a conversion operator."""
    if wanted.sort == "parameter":
        if wanted.pointers and (given.is_open or given.sort == "outside"):
            return EXACT if given.pointers >= wanted.pointers else _unless_alias(given)
        if given.is_literal and wanted.pointers and wanted.category:
            return IMPOSSIBLE
        is_bound = (
            wanted.category != "&"
            or wanted.is_const
            or wanted.pointers
            or given.is_lvalue
            or given.is_open
        )
        fits = given.pointers >= wanted.pointers and given.sort != "braces" and is_bound
        return EXACT if fits else IMPOSSIBLE
    if wanted.is_open or (given.is_open and not given.pointers):
        return UNDECIDED
    if given.sort == "braces":
        return _from_braces(world, given, wanted)
    if given.sort == "outside" and not given.name:
        return IMPOSSIBLE if wanted.sort in ("class", "enum") else UNDECIDED
    if not _binds(given, wanted):
        return IMPOSSIBLE
    if given.name == "lambda" and wanted.sort == "function":
        return IMPOSSIBLE if wanted.is_dependent else USER_DEFINED
    if given.sort == "function" and wanted.sort == "function":
        return EXACT if len(given.arguments) in (0, len(wanted.arguments)) else IMPOSSIBLE
    if given.sort == "null" or (given == ZERO and wanted.pointers):
        is_pointer = wanted.pointers or wanted.sort == "function"
        return (
            EXACT if wanted.sort == "null" else CONVERSION if is_pointer else _unless_alias(wanted)
        )
    if given.pointers or wanted.pointers:
        return _between_pointers(world, given, wanted)
    if wanted.sort == "arithmetic" and given.sort in ("arithmetic", "enum"):
        return _between_numbers(given, wanted)
    return _between_objects(world, given, wanted)


def _binds(given: Type, wanted: Type) -> bool:
    if wanted.pointers:
        return True
    if wanted.category == "&" and not wanted.is_const:
        return given.is_lvalue and not given.is_const
    is_same = given.name == wanted.name or given.sort == "class"
    return not (wanted.category == "&&" and is_same and (given.is_lvalue or given.is_const))


def _unless_alias(*types: Type) -> Rank:
    return DOUBTFUL if any(map(library.may_be_alias, types)) else IMPOSSIBLE


def _between_numbers(given: Type, wanted: Type) -> Rank:
    if given.name == wanted.name:
        return EXACT
    is_small = given.sort == "enum" or RANKS.get(given.name, 0) < RANKS["int"]
    is_promoted = (given.name, wanted.name) == ("float", "double")
    return PROMOTION if is_promoted or (is_small and wanted.name == "int") else CONVERSION


def _between_pointers(world: World, given: Type, wanted: Type) -> Rank:
    if not wanted.pointers:
        if wanted.name == "bool":
            return _TO_BOOL
        return IMPOSSIBLE if given.sort == "class" else _unless_alias(wanted)
    if not given.pointers:
        return IMPOSSIBLE if wanted.sort == "class" else _unless_alias(given)
    if given.is_const and not wanted.is_const:
        return IMPOSSIBLE
    adds_const = wanted.is_const and not given.is_const
    if given.is_open:
        return UNDECIDED
    if (
        wanted.name == "void"
        and wanted.pointers == 1
        and (given.name, given.pointers) != ("void", 1)
    ):
        return _TO_VOID + adds_const
    if given.pointers != wanted.pointers:
        return IMPOSSIBLE
    found = _between_objects(world, given, wanted)
    return found + adds_const if EXACT <= found < DOUBTFUL else found


def _between_objects(world: World, given: Type, wanted: Type) -> Rank:
    if given.sort == "class":
        for ancestor, distance in classes.ancestors(world, core(given)).items():
            if ancestor.is_open:
                return UNDECIDED
            if ancestor.name == wanted.name and _arguments_agree(ancestor, wanted):
                return CONVERSION + 2 * distance if distance else EXACT
        is_unread = wanted.sort == "outside" and classes.outside_base(world, given)
        return DOUBTFUL if is_unread else IMPOSSIBLE
    if given.name == wanted.name and _arguments_agree(given, wanted):
        return EXACT
    if wanted.sort == "class" or given.sort == "function":
        return IMPOSSIBLE
    if library.last(given) in library.STREAMS and library.last(wanted) in library.STREAMS:
        is_input, wants_input = (library.last(one)[0] == "i" for one in (given, wanted))
        is_both = library.last(given) in ("fstream", "stringstream", "iostream")
        return CONVERSION if is_both or is_input == wants_input else IMPOSSIBLE
    return _unless_alias(given, wanted)


def _arguments_agree(given: Type, wanted: Type) -> bool:
    return all(
        a.is_open
        or b.is_open
        or (a.name == b.name and a.pointers == b.pointers and _arguments_agree(a, b))
        or _unless_alias(a, b) == DOUBTFUL
        for a, b in zip(given.arguments, wanted.arguments, strict=False)
    )


def _from_braces(world: World, given: Type, wanted: Type) -> Rank:
    if library.last(wanted) == "initializer_list":
        return EXACT
    if wanted.sort == "class" and not wanted.pointers:
        return USER_DEFINED
    if wanted.sort == "outside" and not wanted.pointers:
        return USER_DEFINED
    if len(given.arguments) > 1:
        return IMPOSSIBLE
    return _standard(world, given.arguments[0], wanted) if given.arguments else EXACT


def _by_constructor(world: World, given: Type, wanted: Type) -> Rank:
    if wanted.pointers:
        return IMPOSSIBLE
    if wanted.sort == "outside":
        return _by_outside_constructor(world, given, wanted)
    best = IMPOSSIBLE
    for entity in classes.members(world, wanted, specs.CONSTRUCTORS) if wanted.declaration else ():
        spec = function_of(entity).spec
        if not is_function(entity) or spec.required > 1 or "explicit" in spec.traits:
            continue
        bindings = classes.bindings_of(world, entity.owner or wanted)
        for first in signature(world, function_of(entity)).parameters[:1]:
            found = _standard(world, given, classes.substituted(world, first, bindings))
            if found != IMPOSSIBLE:
                is_sure = found != DOUBTFUL and "constrained" not in spec.traits
                best = min(best, USER_DEFINED if is_sure else DOUBTFUL)
    return best


def _by_outside_constructor(world: World, given: Type, wanted: Type) -> Rank:
    kind = library.last(wanted)
    if library.is_string(wanted):
        is_text = (given.name, given.pointers) == ("char", 1) or library.is_string(given)
        return USER_DEFINED if is_text else IMPOSSIBLE
    if kind == "function":
        return USER_DEFINED if given.sort in ("function", "class", "null") else IMPOSSIBLE
    if kind == "optional" and wanted.arguments:
        return max(USER_DEFINED, _standard(world, given, wanted.arguments[0]))
    if kind.endswith("_ptr") and (given.sort == "null" or library.last(given).endswith("_ptr")):
        return USER_DEFINED
    return _unless_alias(wanted)


def _by_operator(world: World, given: Type, wanted: Type) -> Rank:
    if given.sort != "class" or given.pointers:
        return IMPOSSIBLE
    best = IMPOSSIBLE
    for entity in classes.members(world, given, specs.CONVERSIONS):
        if is_function(entity) and "explicit" not in function_of(entity).spec.traits:
            result = signature(world, function_of(entity)).result
            result = classes.substituted(
                world, result, classes.bindings_of(world, entity.owner or given)
            )
            found = _standard(world, result, wanted)
            if found != IMPOSSIBLE:
                best = min(best, DOUBTFUL if found in (DOUBTFUL, UNDECIDED) else USER_DEFINED)
    return best


def deduce(world: World, wanted: Type, given: Type, bindings: Bindings) -> None:
    """Add what an argument says of the template parameters in a function's parameter."""
    if not wanted.is_dependent or given.sort in ("unknown", "braces"):
        return
    if wanted.sort == "parameter":
        value = replace(given, pointers=max(0, given.pointers - wanted.pointers), category="")
        is_kept = wanted.category and not wanted.is_const
        value = value if is_kept or wanted.pointers else plain(value)
        if wanted.is_const and not value.pointers:
            value = replace(value, is_const=False)
        bindings.setdefault(wanted.name, value)
        return
    if given.sort == "class":
        related = classes.ancestors(world, core(given))
        given = next((one for one in related if one.name == wanted.name), given)
    if given.name == wanted.name:
        for pattern, argument in zip(wanted.arguments, given.arguments, strict=False):
            classes.matches(pattern, argument, bindings)
