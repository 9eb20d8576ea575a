"""Remember answers, and what each one read.

Invariant: an answer depends only on its question, the round and the depth that remains. A cycle
runs out of depth instead of seeing a half-made answer, so the order of questions cannot matter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from indexer.resolve.limits import MAX_DEPTH

_FOREVER = 1 << 20
_RAN_OUT = 1 << 20

F = TypeVar("F", bound=Callable[..., Any])
Arguments = tuple[Any, ...]


class Rule:
    """A remembered function. A question is a rule with arguments."""

    __slots__ = ("cost", "function", "is_read", "number", "on_exhaustion", "on_recursion")

    def __init__(self, function: Callable[..., Any], cost: int = 0, is_read: bool = False) -> None:
        self.function = function
        self.cost = cost
        self.is_read = is_read
        self.on_exhaustion: Any = None
        self.on_recursion: Any = None
        self.number = len(_RULES)
        _RULES.append(self)


_RULES: list[Rule] = []


class Cell:
    """One answer. It holds at any depth from `height` up, through the round `expires`."""

    __slots__ = ("arguments", "children", "expires", "height", "reads", "rule", "value")

    def __init__(
        self,
        rule: Rule,
        arguments: Arguments,
        value: Any,
        children: tuple[Cell, ...],
        reads: tuple[int, ...],
        height: int,
        expires: int,
    ) -> None:
        self.rule = rule
        self.arguments = arguments
        self.value = value
        self.children = children  # The answers that it asked for, in order.
        self.reads = reads  # The keys that it read itself, as `Memo.code` gives them.
        self.height = height
        self.expires = expires


class Memo:
    def __init__(self, code: Callable[[str], int]) -> None:
        self.round = 0
        self.code = code
        self.forget()

    def forget(self) -> None:
        self.records: list[dict[Arguments, tuple[Any, int]]] = [{} for _ in _RULES]
        self.tables: list[dict[Arguments, Cell]] = [{} for _ in _RULES]
        # What the running question has asked and read so far.
        self.children: dict[Cell, None] = {}
        self.reads: set[int] = set()
        self.depth = MAX_DEPTH
        self._by_depth: dict[tuple[Rule, Arguments, int], Cell] = {}
        self._rule: Rule | None = None
        self._arguments: Arguments = ()

    def cell(self, rule: Rule, arguments: Arguments, known: Cell | None) -> Cell:
        """Answer a question for which `known`, the last answer, does not hold."""
        table, depth, cost = self.tables[rule.number], self.depth, rule.cost
        if rule.is_read:
            key, value = rule.function(self, *arguments)
            read = known.reads if known else (self.code(key),)
            cell = table[arguments] = Cell(rule, arguments, value, (), read, 0, self.round)
            return cell
        if cost:
            if rule is self._rule and arguments == self._arguments:
                return Cell(rule, arguments, rule.on_recursion, (), (), 0, _FOREVER)
            if cost > depth:
                return Cell(rule, arguments, rule.on_exhaustion, (), (), _RAN_OUT, _FOREVER)
        similar = known
        if known is not None and (exact := self._by_depth.get((rule, arguments, depth))):
            if exact.expires >= self.round:
                return exact
            similar = exact

        outer = self.children, self.reads, self._rule, self._arguments
        children: dict[Cell, None] = {}
        self.children, self._rule, self._arguments = children, rule, arguments
        self.depth = depth - cost
        try:
            if similar is not None and self._still_holds(similar):
                value, read = similar.value, similar.reads
            else:
                self.reads = set()
                value = rule.function(self, *arguments)
                read = tuple(self.reads)
        finally:
            self.depth = depth
            self.children, self.reads, self._rule, self._arguments = outer
        height, expires = 0, _FOREVER
        for child in children:
            if child.height > height:
                height = child.height
            if child.expires < expires:
                expires = child.expires
        height += cost
        cell = Cell(rule, arguments, value, tuple(children), read, height, expires)
        if height > depth:
            self._by_depth[rule, arguments, depth] = cell
        if height <= depth or known is None or known.height > MAX_DEPTH:
            table[arguments] = cell
        return cell

    def _still_holds(self, cell: Cell) -> bool:
        """Ask a cell's questions again, in order. If no answer differs, neither does its own."""
        children, depth, now = self.children, self.depth, self.round
        for child in cell.children:
            if child.height > depth or child.expires < now:
                fresh = self.tables[child.rule.number].get(child.arguments)
                if fresh is None or fresh.height > depth or fresh.expires < now:
                    fresh = self.cell(child.rule, child.arguments, fresh)
                if fresh.value is not child.value and fresh.value != child.value:
                    children.clear()
                    return False
                child = fresh
            children[child] = None
        return True


def reads_of(roots: Iterable[Cell]) -> set[int]:
    """Every key that these answers rest on."""
    seen = set(roots)
    frontier = seen
    found: set[int] = set()
    while frontier:
        found.update(*[cell.reads for cell in frontier])
        frontier = set().union(*[cell.children for cell in frontier]) - seen
        seen |= frontier
    return found


def remembered(function: F) -> F:
    """Remember a lookup. Lookups must not form a cycle except through `inferred` functions."""
    return cast(F, _asking(Rule(function)))


def inferred(*, on_exhaustion: Any, on_recursion: Any = ()) -> Callable[[F], F]:
    """Remember a step of inference. It uses up one level of depth, so it may form cycles."""

    def decorate(function: F) -> F:
        rule = Rule(function, cost=1)
        rule.on_exhaustion, rule.on_recursion = on_exhaustion, on_recursion
        return cast(F, _asking(rule))

    return decorate


def _asking(rule: Rule) -> Callable[..., Any]:
    number = rule.number

    @wraps(rule.function)
    def ask(memo: Memo, *arguments: Any) -> Any:
        cell = memo.tables[number].get(arguments)
        if cell is None or cell.height > memo.depth or cell.expires < memo.round:
            cell = memo.cell(rule, arguments, cell)
        memo.children[cell] = None
        return cell.value

    return ask


M = TypeVar("M", bound=Memo)
P = ParamSpec("P")
T = TypeVar("T")
Read = Callable[Concatenate[M, P], tuple[str, T]]


def recorded(function: Read[M, P, T]) -> Callable[Concatenate[M, P], T]:
    """Remember a read of what stays as it is. The function gives the key, and the value."""
    rule = Rule(function)
    number = rule.number

    @wraps(function)
    def ask(memo: Any, *arguments: Any) -> Any:
        record = memo.records[number].get(arguments)
        if record is None:
            key, value = rule.function(memo, *arguments)
            record = memo.records[number][arguments] = value, memo.code(key)
        memo.reads.add(record[1])
        return record[0]

    return cast(Callable[Concatenate[M, P], T], ask)


def recorded_each_round(function: Read[M, P, T]) -> Callable[Concatenate[M, P], T]:
    """Like `recorded`, for what may grow from round to round."""
    return _asking(Rule(function, is_read=True))
