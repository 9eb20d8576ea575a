"""Remember answers, and what each one read.

Invariant: an answer depends only on its question, the round and the depth that remains. A cycle
runs out of depth instead of seeing a half-made answer, so the order of questions cannot matter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from indexer.resolve.limits import MAX_DEPTH

Question = tuple[Any, ...]  # A function and its arguments.

_FOREVER = 1 << 20
_RAN_OUT = 1 << 20

F = TypeVar("F", bound=Callable[..., Any])


class Cell:
    """One answer. It holds at any depth from `height` up, through the round `expires`."""

    __slots__ = ("children", "cost", "expires", "height", "question", "read", "value")

    def __init__(
        self,
        question: Question,
        cost: int,
        value: Any,
        children: tuple[Cell, ...] = (),
        height: int = 0,
        expires: int = _FOREVER,
        read: str | None = None,
    ) -> None:
        self.question = question
        self.cost = cost
        self.value = value
        self.children = children
        self.height = height
        self.expires = expires
        self.read = read


class Memo:
    def __init__(self) -> None:
        self.round = 0
        self.forget()

    def forget(self) -> None:
        self.cells: dict[Question, Cell] = {}
        self.children: dict[Cell, None] = {}
        self.depth = MAX_DEPTH
        self._by_depth: dict[tuple[Question, int], Cell] = {}
        self._question: Question = ()
        self._read: str | None = None
        self._expires = _FOREVER

    def note_read(self, key: str, *, may_grow: bool = False) -> None:
        """Record the one key that the running question reads."""
        self._read = key
        if may_grow:
            self._expires = self.round

    def cell(self, question: Question, cost: int = 0) -> Cell:
        known = self.cells.get(question)
        depth = self.depth
        if known is not None and known.height <= depth and known.expires >= self.round:
            return known
        if cost and question == self._question:
            return Cell(question, cost, question[0].on_recursion)
        if cost > depth:
            return Cell(question, cost, question[0].on_exhaustion, height=_RAN_OUT)
        if known is not None:
            exact = self._by_depth.get((question, depth))
            if exact is not None and exact.expires >= self.round:
                return exact
            cell = self._answer(question, cost, exact or known)
        else:
            cell = self._answer(question, cost, None)
        if cell.height <= depth:
            self.cells[question] = cell
        else:
            self._by_depth[question, depth] = cell
            if known is None or known.height > MAX_DEPTH:
                self.cells[question] = cell
        return cell

    def _answer(self, question: Question, cost: int, similar: Cell | None) -> Cell:
        outer = self.children, self._question, self._read, self._expires
        self._question, self._read, self._expires = question, None, _FOREVER
        self.depth -= cost
        try:
            self.children = children = {}
            if similar is not None and similar.children and self._still_holds(similar):
                value = similar.value
            else:
                children.clear()
                value = question[0](self, *question[1:])
            height, expires = 0, self._expires
            for child in children:
                if child.height > height:
                    height = child.height
                if child.expires < expires:
                    expires = child.expires
            return Cell(question, cost, value, tuple(children), height + cost, expires, self._read)
        finally:
            self.depth += cost
            self.children, self._question, self._read, self._expires = outer

    def _still_holds(self, cell: Cell) -> bool:
        """Ask a cell's questions again, in order. If no answer differs, neither does its own."""
        children, depth, now = self.children, self.depth, self.round
        for child in cell.children:
            if child.height > depth or child.expires < now:
                fresh = self.cell(child.question, child.cost)
                if fresh.value is not child.value and fresh.value != child.value:
                    return False
                child = fresh
            children[child] = None
        return True


def reads_of(roots: Iterable[Cell]) -> set[str]:
    """Every key that these answers rest on."""
    seen = set(roots)
    frontier = seen
    while frontier:
        frontier = set().union(*[cell.children for cell in frontier]) - seen
        seen |= frontier
    return {cell.read for cell in seen if cell.read}


def remembered(function: F) -> F:
    """Remember a lookup. Lookups must not form a cycle except through `inferred` functions."""
    return _memoise(function, 0)


def inferred(*, on_exhaustion: Any, on_recursion: Any = ()) -> Callable[[F], F]:
    """Remember a step of inference. It uses up one level of depth, so it may form cycles."""

    def decorate(function: F) -> F:
        vars(function).update(on_exhaustion=on_exhaustion, on_recursion=on_recursion)
        return _memoise(function, 1)

    return decorate


def _memoise(function: F, cost: int) -> F:
    head = (function,)

    @wraps(function)
    def ask(memo: Memo, *arguments: Any) -> Any:
        question = head + arguments
        cell = memo.cells.get(question)
        if cell is None or cell.height > memo.depth or cell.expires < memo.round:
            cell = memo.cell(question, cost)
        memo.children[cell] = None
        return cell.value

    return cast(F, ask)
