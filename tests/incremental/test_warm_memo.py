"""A warm memo answers as a fresh one would after any edits, and repeats little."""

import random
from array import array

import pytest

from indexer.incremental.memo import remembered
from indexer.incremental.shapes import Ref
from indexer.incremental.warm import Interrupted, WarmMemo
from tests.incremental.test_memo import EXTRA, Links, is_linked, reachable

ROUNDS = range(4)


class WarmLinks(Links, WarmMemo):
    eras = (range(1), range(1, 4))

    def edit(self, page, targets):
        self.pages[page] = targets
        self.drop_references()
        self.invalidate([page], 0)

    def visit(self, number, name, function, *question):
        self.advance(number)
        value = function(self, *question)
        self.end_visit(name)
        return value

    def current(self, number):
        self.advance(number)
        return set(self.visits[number])


@remembered
def in_order(memo, page):
    return dict.fromkeys(memo.written(page))


@remembered
def first_link(memo, page) -> Ref:
    return min(len(memo.written(page)), 1) - 1


@remembered
def first_target(memo, page):
    return memo.written(page)[0]


@remembered
def peeked(memo, page):
    return EXTRA.peek(memo, EXTRA.at(page).text)


def test_a_change_stops_at_an_answer_that_is_the_same():
    memo = WarmLinks({"a": ["b"]})
    memo.visit(1, "asks for b", is_linked, "a", "b")
    memo.visit(1, "asks for c", is_linked, "a", "c")
    memo.edit("a", ["b", "c"])
    assert memo.current(1) == {"asks for b"}


def test_a_contribution_leaves_the_visits_of_earlier_rounds():
    memo = WarmLinks({"a": ["b"]}, [])
    for number in ROUNDS:
        memo.visit(number, "a", reachable, "a")
    memo.given.append((1, EXTRA.at("b").put("c")))
    memo.invalidate([EXTRA.at("b").text], 2)
    assert [number for number in ROUNDS if memo.current(number)] == [0, 1]


def test_a_dictionary_in_another_order_is_another_answer():
    memo = WarmLinks({"a": ["b", "c"]})
    memo.visit(1, "a", in_order, "a")
    memo.edit("a", ["c", "b"])
    assert not memo.current(1)


def test_an_equal_reference_may_mean_another_node():
    memo = WarmLinks({"a": ["b"]})
    memo.visit(1, "a", first_link, "a")
    memo.edit("a", ["c"])
    assert not memo.current(1)


def test_a_question_that_now_fails_doubts_its_readers():
    memo = WarmLinks({"a": ["b"]})
    memo.visit(1, "a", first_target, "a")
    memo.edit("a", [])
    assert not memo.current(1)


def test_a_peek_is_known_to_the_memo_but_not_to_the_index():
    memo = WarmLinks({}, [])
    memo.visit(1, "a", peeked, "a")
    assert memo.reads.packed([memo.visits[1]["a"]]) == {}
    memo.given.append((0, EXTRA.at("a").put("b")))
    memo.invalidate([EXTRA.at("a").text], 1)
    assert not memo.current(1)


def test_a_doubt_outlasts_an_interruption():
    memo = WarmLinks({"a": ["b"]})
    memo.visit(1, "a", is_linked, "a", "b")
    memo.edit("a", [])
    memo.is_interrupted = lambda: True
    with pytest.raises(Interrupted):
        memo.advance(1)
    memo.is_interrupted = None
    assert not memo.current(1)


@pytest.mark.parametrize("seed", range(100))
def test_no_history_of_edits_changes_an_answer_or_loses_a_read(seed):
    chance, names = random.Random(seed), "abcdefgh"
    pages = {page: chance.sample(names, chance.randint(0, 2)) for page in names}
    memo, last = WarmLinks(pages, []), {}
    for _ in range(12):
        page, number = chance.choice(names), chance.randrange(3)
        if chance.random() < 0.5:
            memo.edit(page, chance.sample(names, chance.randint(0, 2)))
        elif memo.given and chance.random() < 0.4:
            number, (key, _) = memo.given.pop(chance.randrange(len(memo.given)))
            memo.invalidate([key], number + 1)
        else:
            memo.given.append((number, EXTRA.at(page).put(chance.choice(names))))
            memo.invalidate([EXTRA.at(page).text], number + 1)
        for number in chance.sample(ROUNDS, 3):
            for page in chance.sample(names, 5):
                if page not in memo.current(number):
                    last[number, page] = memo.visit(number, page, reachable, page)
                fresh = Links(pages, memo.given)
                fresh.advance(number)
                assert last[number, page] == reachable(fresh, page)
                read = memo.reads.packed([memo.visits[number][page]])[""]
                assert set(array("I", read)) >= fresh.keys_read()[""]
