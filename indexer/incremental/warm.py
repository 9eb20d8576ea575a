"""A memo that outlives a batch: an edit repeats only the answers that it may have changed.

Each answer knows its readers. A changed key puts its readers in doubt, and each of those is worked
out again. Only if that gives another value are its own readers doubted, so most changes stop after
a step or two. At the top stand the *visits*: a file's work in one round, which need not be repeated
for as long as no doubt reaches it.

Invariant: an answer is the one that a fresh `Memo` would give, in each round that it is kept for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import chain
from typing import Any, get_type_hints

from indexer.errors import IndexerError
from indexer.incremental.memo import FUNCTIONS, RAN_OUT, Answer, Memo, Memoised, Question, Settled
from indexer.incremental.reads import NOTHING, Read
from indexer.incremental.shapes import holds_references

Rounds = int  # Bit N stands for round N.


class Interrupted(BaseException):
    """Ends a warm-up at once. It passes the handlers that isolate faults."""


class Kept(Answer, eq=False, gc=False):
    """An answer that outlives a batch.

    It points only to its readers, so answers form no cycle for the collector to find.
    """

    rounds: Rounds  # Those in which it holds. Zero, once it is in doubt.
    depth: int  # That which remained when it was asked.
    readers: Readers = None  # The answers that were made from it.


# Most have one reader, and a list for each would take a twentieth of a daemon's memory.
Readers = Kept | list[Kept] | None


def _listed(readers: Readers) -> list[Kept]:
    return [readers] if isinstance(readers, Kept) else readers or []


class _Era:
    """Rounds that share their answers."""

    def __init__(self, numbers: range, functions: int) -> None:
        self.numbers = numbers
        self.rounds: Rounds = sum(1 << number for number in numbers)
        # A table has the answers that hold in all of the rounds, and at any depth that suffices.
        self.tables: list[dict[Question, Any]] = [{} for _ in range(functions)]
        # The rest hold in some rounds only, or ran out of depth. A question can have several.
        self.limited: list[dict[Question, tuple[Kept, ...]]] = [{} for _ in range(functions)]
        # A heap of (first round, age, all rounds, answer). An answer's parts come before it, as a
        # rule: they hold earlier, or are older.
        self.doubted: list[tuple[Rounds, int, Rounds, Kept]] = []


# These two stand in for a function, in answers that no question leads to. A link has no value: it
# limits its readers to some rounds, or ties them to a key that is left out of their reads.
_VISIT = Memoised(lambda memo, path: None)
_LINK = Memoised(lambda memo, key: None)


class WarmMemo(Memo):
    """An answer may depend on `round` only as far as that tells its era."""

    eras: Sequence[range]
    is_interrupted: Callable[[], bool] | None = None

    def forget(self) -> None:
        super().forget()
        self._eras = [_Era(numbers, len(self.tables)) for numbers in self.eras]
        self._era_of = {number: era for era in self._eras for number in era.numbers}
        self._readers: dict[Read, Kept | list[Kept]] = {}  # By key.
        self.visits: dict[int, dict[str, Read]] = {number: {} for number in self._era_of}
        self.enter(self.round)

    def drop_references(self) -> None:
        """An edit renumbers a file's nodes, even those whose keys it leaves as they are."""
        for records in self.records:
            records.clear()
        for memoised in filter(_is_positional, FUNCTIONS):
            for era in self._eras:
                table, limited = era.tables[memoised.number], era.limited[memoised.number]
                for kept in chain(table.values(), *limited.values()):
                    if type(kept) is Kept:
                        kept.value = None  # It stays, to pass doubts on to its readers.
                table.clear()
                limited.clear()

    def invalidate(self, keys: Iterable[str], first_round: int) -> None:
        """Doubt what read these keys, which differ from a round on."""
        for key in map(self.reads.of, keys):
            for reader in _listed(self._readers.pop(key, None)):
                if reader.rounds >> first_round:
                    self._doubt(reader)
                elif reader.rounds:
                    self._note_reader(key, reader)

    def enter(self, number: int) -> None:
        """Go to any round. Before asking it anything that is remembered, `advance` to it."""
        self.round, self._era = number, self._era_of[number]
        self.tables = self._era.tables

    def advance(self, number: int) -> None:
        """Enter a round, and settle every doubt that bears on it."""
        doubted = self._era_of[number].doubted
        try:
            while doubted and doubted[0][0] <= 1 << number:
                _, _, rounds, old = doubted[0]
                successors = list(self._successors(old, rounds))
                heappop(doubted)  # Only now, as the work can be interrupted.
                self._hand_over(old, successors)
        finally:
            self.enter(number)

    def end_visit(self, path: str) -> None:
        """Keep all that was read since the last visit as a file's work in this round."""
        visit = self._kept(None, _VISIT, (path, self.round), 0, 0)
        visit.rounds = 1 << self.round
        self.visits[self.round][path] = visit.read

    def items_at(self, key: str) -> Sequence[bytes]:
        """If the key grows within the era, the asker holds only in the rounds that see as much."""
        numbers = self._era.numbers
        items = self.contributed(key, numbers[-1])
        if items and len(self.contributed(key, numbers[0])) < len(items):
            given = {number: self.contributed(key, number) for number in numbers}
            items = given[self.round]
            alike = sum(1 << number for number in numbers if len(given[number]) == len(items))
            self.asked.append(Kept(None, NOTHING, 0, _LINK, key, alike, 0))
        return items

    def record_privately(self, key: str) -> None:
        link = Kept(None, self.reads.group([]), 0, _LINK, key, self._era.rounds, 0)
        self._note_reader(self.reads.of(key), link)
        self.asked.append(link)

    def read_growing(self, memoised: Memoised, key: str) -> Kept:
        known = self._known(memoised, key)
        if known is None:
            first_read, first_asked = len(self.read), len(self.asked)
            self.record(key)
            known = self._kept(memoised.function(self, key), memoised, key, first_read, first_asked)
            self._store(known)
        return known

    def answer(self, memoised: Memoised, question: Question, known: Any) -> Answer | Settled:
        depth = self.depth
        outer_memoised, outer_question = self._memoised, self._question
        if memoised.cost:
            if memoised is outer_memoised and question == outer_question:
                return memoised.on_recursion, NOTHING
            if memoised.cost > depth:
                value, rounds = memoised.on_exhaustion, self._era.rounds
                return Kept(value, NOTHING, RAN_OUT, memoised, question, rounds, depth)
        if known := self._known(memoised, question):
            return known
        if self.is_interrupted and self.is_interrupted():
            raise Interrupted

        first_read, first_asked = len(self.read), len(self.asked)
        self.depth, self._memoised, self._question = depth - memoised.cost, memoised, question
        try:
            if memoised.is_unary:
                value = memoised.function(self, question)
            else:
                value = memoised.function(self, *question)
        finally:
            self.depth, self._memoised, self._question = depth, outer_memoised, outer_question
        if not memoised.cost and len(self.read) == first_read and len(self.asked) == first_asked:
            settled = self.tables[memoised.number][question] = value, NOTHING
            return settled
        kept = self._kept(value, memoised, question, first_read, first_asked)
        self._store(kept)
        return kept

    def _known(self, memoised: Memoised, question: Question) -> Kept | None:
        depth, this_round = self.depth, 1 << self.round
        for one in self._era.limited[memoised.number].get(question, ()):
            if one.rounds & this_round and (one.height <= depth or one.depth == depth):
                return one
        return None

    def _kept(
        self, value: Any, memoised: Memoised, question: Question, first_read: int, first_asked: int
    ) -> Kept:
        """Make an answer of what was read and asked from these places on."""
        keys: set[Read] = {*self.read[first_read:]}
        keys.discard(NOTHING)
        asked: list[Any] = self.asked[first_asked:]
        del self.read[first_read:], self.asked[first_asked:]
        rounds, tallest, parts = self._era.rounds, 0, [*keys]
        kept = Kept(value, NOTHING, 0, memoised, question, rounds, self.depth)
        for part in {*asked} if len(asked) > 1 else asked:
            parts.append(part.read)
            rounds &= part.rounds
            if part.height > tallest:
                tallest = part.height
            readers = part.readers
            if type(readers) is list:
                readers.append(kept)
            else:
                part.readers = kept if readers is None else [readers, kept]
        for key in keys:
            self._note_reader(key, kept)
        kept.read, kept.rounds = self.reads.group(parts), _shared(rounds)
        kept.height = min(tallest + memoised.cost, RAN_OUT)
        return kept

    def _note_reader(self, key: Read, reader: Kept) -> None:
        known = self._readers.setdefault(key, reader)
        if isinstance(known, list):
            known.append(reader)
        elif known is not reader:
            self._readers[key] = [known, reader]

    def _store(self, answer: Kept) -> None:
        era, number, question = self._era, answer.memoised.number, answer.question
        if answer.rounds == era.rounds and answer.height != RAN_OUT:
            era.tables[number][question] = answer
        else:
            era.limited[number][question] = (*era.limited[number].get(question, ()), answer)

    def _doubt(self, answer: Kept) -> None:
        """Withdraw an answer. Its readers wait for `advance`, if a new one can be compared."""
        rounds, memoised, question = answer.rounds, answer.memoised, answer.question
        if not rounds:
            return
        answer.rounds = 0
        if memoised is _VISIT:
            path, number = question
            if self.visits[number].get(path) == answer.read:
                del self.visits[number][path]
            return
        era = self._era_of[rounds.bit_length() - 1]
        table, limited = era.tables[memoised.number], era.limited[memoised.number]
        if table.get(question) is answer:
            del table[question]
        elif rest := tuple([one for one in limited.pop(question, ()) if one is not answer]):
            limited[question] = rest
        if memoised is _LINK or _is_positional(memoised):
            self._hand_over(answer, [])
        else:
            heappush(era.doubted, (rounds & -rounds, -answer.read, rounds, answer))

    def _successors(self, old: Kept, rounds: Rounds) -> Iterator[Kept]:
        """Ask a question again in the rounds that its readers need. Yield what is as it was."""
        wanted = 0
        for reader in _listed(old.readers):
            wanted |= reader.rounds & rounds
        while wanted:
            self.enter((wanted & -wanted).bit_length() - 1)
            if (new := self._asked_again(old)) is None:
                return
            wanted &= ~new.rounds
            if new.height <= old.height and _are_same(new.value, old.value):
                yield new

    def _asked_again(self, old: Kept) -> Kept | None:
        memoised, question, depth = old.memoised, old.question, self.depth
        self.depth = old.depth
        try:
            new = self.tables[memoised.number].get(question)
            if new is None or (type(new) is Kept and new.height > old.depth):
                if memoised.is_growing:
                    return self.read_growing(memoised, question)
                new = self.answer(memoised, question, None)
            return new if type(new) is Kept else None
        except (IndexerError, MemoryError):
            raise
        except Exception:
            # The question is about what is gone. A reader that still asks it will know.
            return None
        finally:
            self.depth = depth
            self.read.clear()
            self.asked.clear()

    def _hand_over(self, old: Kept, successors: list[Kept]) -> None:
        """Give an answer's readers to those with the same value, and doubt the rest."""
        readers, old.readers, old.value, old.question = _listed(old.readers), None, None, None
        covered = 0
        for new in successors:
            covered |= new.rounds
            new.readers = _listed(new.readers)
            new.readers += [reader for reader in readers if reader.rounds & new.rounds]
        if successors:
            self.reads.forward(old.read, [new.read for new in successors])
        for reader in readers:
            if reader.rounds & ~covered:
                self._doubt(reader)


@cache
def _shared(rounds: Rounds) -> Rounds:
    """One object for equal numbers. Above 256, Python would make one for each answer."""
    return rounds


@cache
def _is_positional(memoised: Memoised) -> bool:
    """Whether it takes or gives a `Ref`. Two equal ones may then mean different nodes."""
    hints = get_type_hints(memoised.function, include_extras=True)
    return holds_references(hints.values())


def _are_same(new: Any, old: Any) -> bool:
    """Two dictionaries can be equal in another order, and the order reaches the rows."""
    if type(new) is dict and type(old) is dict:
        return list(new) == list(old) and all(map(_are_same, new.values(), old.values()))
    return bool(new == old)
