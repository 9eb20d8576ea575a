"""Remember answers, and the keys that each one read.

Invariant: an answer depends only on its question, the round and the depth that remains. A cycle
runs out of depth instead of seeing a half-made answer, so the order of questions cannot matter.

A function that takes a `Memo` first is remembered by one of four decorators:

- `remembered`, for a lookup that cannot lead back to itself;
- `inferred`, for a step that can, which takes one level of depth;
- `recorded`, for a read of another file's Facts;
- `growing`, for a read of what later rounds add to. Channels use it.

One that takes no `Memo`, and so reads nothing, may be `pure`.

This is the resolver's hottest code, so it spends lines to save calls.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from msgspec import Struct

from indexer.incremental.reads import NOTHING, Read, Reads

# Heights that no depth reaches.
RAN_OUT = 1 << 20
_STALE = 1 << 24

_PURE_RESULTS = 1 << 14  # For each function. They outlive a batch.

F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M", bound="Memo")
P = ParamSpec("P")
T = TypeVar("T")

Question = Any  # A function's only argument, or the tuple of its arguments.


class Memoised:
    """A remembered function."""

    def __init__(self, function: Callable[..., Any], cost: int = 0) -> None:
        self.function = function
        self.cost = cost
        self.is_growing = False
        self.is_unary = function.__code__.co_argcount == 2
        self.on_exhaustion: Any = None
        self.on_recursion: Any = None
        self.number = len(FUNCTIONS)
        FUNCTIONS.append(self)


FUNCTIONS: list[Memoised] = []


class Answer(Struct, eq=False, gc=False):
    value: Any
    read: Read
    height: int  # It holds at this depth, and at any greater one.
    memoised: Memoised
    question: Question


class Cell(Answer, eq=False, gc=False):
    """An answer that takes depth or rests on what may grow. Its reads start with its children's."""

    children: tuple[Cell, ...]


# Any other answer is settled: it holds at every depth and in every round. Most are.
Settled = tuple[Any, Read]


class Memo:
    def __init__(
        self, reads: Reads, contributed: Callable[[str, int], Sequence[bytes]], max_depth: int
    ) -> None:
        """Make a memo only after importing the functions that it is to remember."""
        self.round = 0
        self.contributed = contributed
        self.decoded: dict[str, dict[bytes, Any]] = {}  # By channel. Equal items are one object.
        self._growing = [one for one in FUNCTIONS if one.is_growing]
        self.reads = reads
        # What the running questions have read and asked, the innermost one's last.
        self.read: list[Read] = []
        self.asked: list[Any] = []
        self.depth = self._max_depth = max_depth
        self._memoised: Memoised | None = None
        self._question: Question = None
        self.records: list[dict[Question, Settled]] = [{} for _ in FUNCTIONS]
        self.forget()

    def record(self, key: str) -> None:
        """Note that the running question depends on a key."""
        self.read.append(self.reads.of(key))

    def record_privately(self, key: str) -> None:
        """The same, where another key tells the index when it matters. Only a warm memo cares."""

    def items_at(self, key: str) -> Sequence[bytes]:
        """What earlier rounds contributed. This records nothing."""
        return self.contributed(key, self.round)

    def read_growing(self, memoised: Memoised, key: str) -> Answer:
        cell = Cell(memoised.function(self, key), self.reads.of(key), 0, memoised, key, ())
        self.tables[memoised.number][key] = cell
        return cell

    def forget(self) -> None:
        """Forget every answer, and keep the records."""
        self.tables: list[dict[Question, Any]] = [{} for _ in FUNCTIONS]
        self._by_depth: dict[tuple[Memoised, Question, int], Cell] = {}
        self._parents: list[Cell] = []  # The fresh cells with children, each after those.

    def knows(self, function: Callable[..., Any], question: Question) -> bool:
        """Whether an answer is at hand. That may change what another one costs, and no more."""
        known = self.tables[cast(Any, function).memoised.number].get(question)
        return known is not None and (type(known) is tuple or known.height <= self.depth)

    def drop(self, function: Callable[..., Any]) -> None:
        """Free the answers of a remembered function that will not be asked again."""
        memoised = cast(Any, function).memoised
        self.tables[memoised.number] = {}
        self._parents = [cell for cell in self._parents if cell.memoised is not memoised]

    def counts(self) -> list[int]:
        """How many answers there are, for `forget_since`."""
        return list(map(len, (*self.tables, self._by_depth)))

    def forget_since(self, counts: list[int]) -> None:
        """Free the answers to later questions. No round may follow."""
        self._parents = []
        for table, count in zip((*self.tables, self._by_depth), counts, strict=True):
            for _ in range(len(table) - count):
                table.popitem()

    def advance(self, number: int) -> None:
        """Enter a round. What has grown becomes stale, and so does all that rests on it."""
        self.round = number
        stale, fresh = set(), []
        for memoised in self._growing:
            table = self.tables[memoised.number]
            for key, cell in table.items():
                if (value := memoised.function(self, key)) != cell.value:
                    stale.add(cell)
                    table[key] = Cell(value, cell.read, 0, memoised, key, ())
        for cell in self._parents:
            if stale.isdisjoint(cell.children):
                fresh.append(cell)
            else:
                stale.add(cell)
        self._parents = fresh
        for cell in stale:
            cell.height = _STALE

    def take(self) -> set[Read]:
        """What was read since the last call, outside any remembered function."""
        found = {*self.read, *[cell.read for cell in self.asked]}
        self.read.clear()
        self.asked.clear()
        return found

    def answer(self, memoised: Memoised, question: Question, known: Any) -> Answer | Settled:
        """Answer a question for which `known`, the last answer, does not hold."""
        depth, height = self.depth, memoised.cost
        outer_memoised, outer_question = self._memoised, self._question
        if height:
            if memoised is outer_memoised and question == outer_question:
                return memoised.on_recursion, NOTHING
            if height > depth:
                return Cell(memoised.on_exhaustion, NOTHING, RAN_OUT, memoised, question, ())
        similar = known
        if known is not None and (exact := self._by_depth.get((memoised, question, depth))):
            if exact.height != _STALE:
                return exact
            similar = exact

        read, asked = self.read, self.asked
        first_read, first_asked = len(read), len(asked)
        self.depth, self._memoised, self._question = depth - height, memoised, question
        try:
            if similar is not None and self._still_holds(similar):
                value = similar.value
            elif memoised.is_unary:
                value = memoised.function(self, question)
            else:
                value = memoised.function(self, *question)
        finally:
            self.depth, self._memoised, self._question = depth, outer_memoised, outer_question

        table = self.tables[memoised.number]
        if len(asked) == first_asked and not height:
            count = len(read) - first_read
            if count > 1:
                settled = value, self.reads.group([*{*read[first_read:]}])
                del read[first_read:]
            else:
                settled = value, read.pop() if count else NOTHING
            table[question] = settled
            return settled

        children = tuple(asked[first_asked:])
        if len(children) > 2:
            children = tuple(dict.fromkeys(children))
        parts, tallest = [], 0
        for child in children:
            parts.append(child.read)
            if child.height > tallest:
                tallest = child.height
        parts += {*read[first_read:]}
        del read[first_read:], asked[first_asked:]
        height += tallest
        cell = Cell(value, self.reads.group(parts), height, memoised, question, children)
        if children:
            self._parents.append(cell)
        if height > depth:
            self._by_depth[memoised, question, depth] = cell
        if height <= depth or known is None or known.height > self._max_depth:
            table[question] = cell
        return cell

    def _still_holds(self, cell: Cell) -> bool:
        """Ask a cell's questions again, in order. If no answer differs, neither does its own."""
        asked: list[Answer] = []
        read, depth = [], self.depth
        for child in cell.children:
            if child.height <= depth:
                asked.append(child)
                continue
            fresh = self.tables[child.memoised.number].get(child.question)
            if fresh is None or (type(fresh) is Cell and fresh.height > depth):
                fresh = self.answer(child.memoised, child.question, fresh)
            if isinstance(fresh, Answer):
                value = fresh.value
                asked.append(fresh)
            else:
                value = fresh[0]
                read.append(fresh[1])
            if value is not child.value and value != child.value:
                return False
        self.asked += asked
        self.read += read
        self.read += self.reads.parts(cell.read)[len(cell.children) :]
        return True


def pure(function: F) -> F:
    """Cache a function of its arguments alone. Equal results are one object, and quick to hash."""
    return cast(F, lru_cache(_PURE_RESULTS)(function))


def remembered(function: F) -> F:
    """Remember a lookup. Lookups must not form a cycle except through `inferred` functions."""
    return cast(F, _asking(Memoised(function)))


def inferred(*, on_exhaustion: Any, on_recursion: Any = ()) -> Callable[[F], F]:
    """Remember a step of inference. It uses up one level of depth, so it may form cycles."""

    def decorate(function: F) -> F:
        memoised = Memoised(function, cost=1)
        memoised.on_exhaustion, memoised.on_recursion = on_exhaustion, on_recursion
        return cast(F, _asking(memoised))

    return decorate


def _asking(memoised: Memoised) -> Callable[..., Any]:
    number = memoised.number

    def ask_one(memo: Any, question: Question) -> Any:
        known = memo.tables[number].get(question)
        if type(known) is not tuple:
            if known is None or known.height > memo.depth:
                known = memo.answer(memoised, question, known)
            if type(known) is not tuple:
                memo.asked.append(known)
                return known.value
        memo.read.append(known[1])
        return known[0]

    def ask_many(memo: Any, *question: Any) -> Any:
        known = memo.tables[number].get(question)
        if type(known) is not tuple:
            if known is None or known.height > memo.depth:
                known = memo.answer(memoised, question, known)
            if type(known) is not tuple:
                memo.asked.append(known)
                return known.value
        memo.read.append(known[1])
        return known[0]

    ask: Any = wraps(memoised.function)(ask_one if memoised.is_unary else ask_many)
    ask.memoised = memoised
    return cast(Callable[..., Any], ask)


def recorded(
    function: Callable[Concatenate[M, P], tuple[str, T]],
) -> Callable[Concatenate[M, P], T]:
    """Remember a read of what stays as it is. The function gives the key, and the value."""
    memoised = Memoised(function)
    number = memoised.number

    def ask_one(memo: Memo, question: Question) -> Any:
        known = memo.records[number].get(question)
        if known is None:
            key, value = memoised.function(memo, question)
            known = memo.records[number][question] = value, memo.reads.of(key)
        memo.read.append(known[1])
        return known[0]

    def ask_many(memo: Memo, *question: Any) -> Any:
        known = memo.records[number].get(question)
        if known is None:
            key, value = memoised.function(memo, *question)
            known = memo.records[number][question] = value, memo.reads.of(key)
        memo.read.append(known[1])
        return known[0]

    asking = wraps(function)(ask_one if memoised.is_unary else ask_many)
    return cast(Callable[Concatenate[M, P], T], asking)


def growing(function: Callable[[M, str], T]) -> Callable[[M, str], T]:
    """Remember the read of a key whose value may grow from round to round."""
    memoised = Memoised(function)
    memoised.is_growing = True

    @wraps(function)
    def ask(memo: M, key: str) -> Any:
        cell = memo.tables[memoised.number].get(key) or memo.read_growing(memoised, key)
        memo.asked.append(cell)
        return cell.value

    return ask
