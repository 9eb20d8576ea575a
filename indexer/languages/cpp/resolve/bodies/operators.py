"""Operators: the overloaded ones as sites, and the types of all."""

from __future__ import annotations

from msgspec.structs import replace

from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..model import library
from ..model.types import (
    BOOL,
    INT,
    LONG,
    OUTSIDE,
    RANKS,
    UNKNOWN,
    Entity,
    Type,
    core,
    plain,
    pointee,
    pointer_to,
)
from ..names import classes
from ..names.functions import function_of, signature
from ..names.lookup import associated
from ..names.overloads import Choice, choose, overload_set
from . import flows
from .body import Body, effect_of, type_of
from .invoking import Site, invoke

_ONLY_MEMBERS = frozenset({"=", "[]"})
# What the compiler rewrites a comparison to, if its own operator is not declared.
_REWRITTEN = {"!=": "==", "<": "<=>", ">": "<=>", "<=": "<=>", ">=": "<=>"}


@effect_of(nodes.Operator)
def _operate(body: Body, ref: Ref, node: nodes.Operator) -> None:
    symbol = node.symbol
    if symbol == "=":
        flows.assigns(body, *node.operands)
    if body.is_c:
        return
    given = body.argument_types(node.operands[:1] if symbol in _ONLY_MEMBERS else node.operands)
    if not any(one.sort in ("class", "enum", "outside") and not one.pointers for one in given):
        return
    given = body.argument_types(node.operands)
    choice = _choice(body, symbol, given)
    if not choice.fits and symbol in _REWRITTEN and given[0].sort == "class":
        choice = _choice(body, _REWRITTEN[symbol], given)
    if not choice.fits:
        return
    left, is_member = given[0], choice.functions[0].owner is not None
    arguments = node.operands[1:] if is_member else node.operands
    site = Site(ref, f"operator{symbol}", arguments, node.start, node.end, "operator")
    is_sure = choice.is_sure and not any(
        one.is_guess or one.is_open for one in given[: 2 - is_member]
    )
    dispatch = left if is_member and left.may_be_derived else None
    kind = "member_method" if is_member else "simple_function"
    invoke(body, site, replace(choice, is_sure=is_sure), kind, "annotation", dispatch)  # type: ignore[arg-type]


def _choice(body: Body, symbol: str, given: tuple[Type, ...]) -> Choice:
    world, name, left = body.world, f"operator{symbol}", given[0]
    found: list[Entity] = []
    if left.sort == "class" and not left.pointers:
        members = classes.members(world, left, name)
        # The assignment that the compiler writes hides those of the bases.
        found += [one for one in members if symbol != "=" or one.owner == core(left)]
    if symbol not in _ONLY_MEMBERS:
        scopes = dict.fromkeys(scope for one in given for scope in associated(world, core(one)))
        free = (*body.lookup.functions_around(name), *body.lookup.in_namespaces(scopes, name))
        if free:
            free = overload_set(world, tuple(dict.fromkeys(free)))
            found += [one for one in free if _is_meant_for(body, one, given)]
    if not found:
        return Choice()
    return choose(world, overload_set(world, tuple(found)), None, None, given, True)


def _is_meant_for(body: Body, operator: Entity, given: tuple[Type, ...]) -> bool:
    """Rule out a free operator that would fit only because an operand's type is not known."""
    if all(one.sort in ("class", "arithmetic", "null") for one in given):
        return True
    parameters = signature(body.world, function_of(operator)).parameters
    for argument, wanted in zip(given, parameters, strict=False):
        related = [argument]
        if argument.sort == "class" and not argument.pointers:
            related = list(classes.ancestors(body.world, core(argument)))
        is_common = library.last(wanted) in library.STREAMS or library.is_string(wanted)
        is_telling = wanted.sort in ("class", "enum", "outside") and not is_common
        if is_telling and any(one.name == wanted.name for one in related):
            return True
    return False


@type_of(nodes.Operator)
def _built_in(body: Body, ref: Ref, node: nodes.Operator) -> Type:
    """The type of one that is not the workspace's."""
    symbol, is_unary = node.symbol, len(node.operands) == 1
    if symbol in nodes.COMPARISONS or symbol == "!":
        return BOOL
    left = body.type(node.operands[0])
    if symbol == "&" and is_unary:
        return left if left.sort == "function" else pointer_to(left)
    if symbol == "[]" or (symbol == "*" and is_unary):
        return _inside(body, left, symbol)
    if symbol.endswith("=") or symbol in ("++", "--"):
        return left
    right = left if is_unary else body.type(node.operands[1])
    if library.is_string(right) and symbol == "+":
        return plain(right)
    if (left.name, left.pointers) == ("char", 1) and right.sort not in ("arithmetic", "enum"):
        return UNKNOWN  # It may be joined to a string.
    if left.pointers or (right.pointers and symbol == "+" and left.sort == "arithmetic"):
        return LONG if left.pointers and right.pointers else plain(left if left.pointers else right)
    if {left.sort, right.sort} <= {"arithmetic", "enum"}:
        operands = (INT, left) if symbol in ("<<", ">>") else (INT, left, right)
        return plain(max(operands, key=lambda one: RANKS.get(one.name, 0)))
    if left.sort == "outside" and left.name:
        return replace(left, category="&") if symbol in ("<<", ">>") else plain(left)
    return OUTSIDE if {left.sort, right.sort} <= {"arithmetic", "outside"} else UNKNOWN


def _inside(body: Body, holder: Type, symbol: str) -> Type:
    if holder.pointers:
        return pointee(holder)
    if holder.sort == "function":
        return holder
    if holder.sort == "class":
        holder = classes.outside_base(body.world, holder) or UNKNOWN
    if holder.sort != "outside":
        return UNKNOWN
    return library.element(holder) if symbol == "*" else library.method_result(holder, "operator[]")
