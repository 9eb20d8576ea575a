"""Remembered answers equal fresh ones, in any order, and know all that they read."""

import random
from array import array
from collections import Counter

import pytest

from indexer.incremental.channels import Channel, FolderChannel, encode_item
from indexer.incremental.keys import ANYTHING, hashed
from indexer.incremental.memo import Memo, inferred, recorded, remembered
from indexer.incremental.reads import Reads
from indexer.paths import Projects

DEPTH = 4
EXTRA = Channel[str]("test extra links", is_growing=True)
COLOURS = FolderChannel[tuple[str, int]]("test colours")


class Links(Memo):
    """Pages that link to each other. `given` holds (round, key, item)."""

    def __init__(self, pages, given=()):
        super().__init__(Reads(Projects({"app"}).of), self._contributed, DEPTH)
        self.pages, self.given, self.runs = pages, given, Counter()

    def _contributed(self, key, before_round):
        earlier = (item for at, (to, item) in self.given if to == key and at < before_round)
        return sorted(set(map(encode_item, earlier)))

    @recorded
    def written(self, page):
        return page, self.pages.get(page, ())

    def keys_read(self):
        packed = self.reads.packed(self.take())
        return {project: set(array("I", hashes)) for project, hashes in packed.items()}


@remembered
def links(memo, page):
    memo.runs["links", page] += 1
    return frozenset((*memo.written(page), *EXTRA.at(page).read(memo)))


@inferred(on_exhaustion=frozenset("?"), on_recursion=frozenset())
def reachable(memo, page):
    memo.runs["reachable", page] += 1
    return frozenset((page,)).union(*[reachable(memo, one) for one in sorted(links(memo, page))])


@remembered
def is_linked(memo, page, other):
    memo.runs["is_linked", page] += 1
    return other in memo.written(page)


def hashes(*keys):
    return set(map(hashed, keys))


def test_an_answer_is_worked_out_once_and_hands_on_its_reads_each_time():
    memo = Links({"a": ["b"]})
    for _ in range(2):
        assert is_linked(memo, "a", "b")
        assert memo.keys_read() == {"": hashes("a")}
    assert memo.runs == {("is_linked", "a"): 1}
    assert memo.keys_read() == {}


def test_reads_include_those_below_and_those_that_found_nothing():
    memo = Links({"a": ["app/b"]})
    assert reachable(memo, "a") == {"a", "app/b"}
    assert memo.keys_read() == {
        "": hashes("a", EXTRA.at("a").text),
        "app": hashes("app/b", EXTRA.at("app/b").text),
    }


def test_a_read_of_anything_stands_for_all_others():
    memo = Links({"a": ["app/b"]})
    reachable(memo, "a")
    memo.record(ANYTHING)
    assert memo.keys_read() == {"": hashes(ANYTHING)}


def test_a_long_chain_runs_out_of_depth_even_where_its_end_is_known():
    memo = Links({page: [chr(ord(page) + 1)] for page in "abcde"})
    assert reachable(memo, "d") == set("def")
    assert reachable(memo, "a") == set("abcd?")
    assert reachable(memo, "c") == set("cdef")


def test_a_question_that_asks_itself_gets_the_answer_for_recursion():
    assert reachable(Links({"a": ["a", "b"]}), "a") == {"a", "b"}


def test_a_round_repeats_only_what_rests_on_a_key_that_grew():
    given = [(0, EXTRA.at("b").put("c")), (0, EXTRA.at("x").put("y"))]
    memo = Links({"a": ["b"], "p": ["q"], "w": ["x"], "x": ["y"]}, given)
    assert [len(reachable(memo, page)) for page in "apw"] == [2, 2, 3]
    memo.runs.clear()
    memo.advance(1)
    assert [len(reachable(memo, page)) for page in "apw"] == [3, 2, 3]
    # The links of x are read again. They are the same, so nothing above them is.
    assert {page for name, page in memo.runs if name == "reachable"} == set("abc")
    assert {page for name, page in memo.runs if name == "links"} == set("bcx")


def test_forgetting_and_dropping_free_answers():
    memo = Links({"a": ["b"]})
    links(memo, "a")
    assert memo.knows(links, "a")
    memo.drop(links)
    assert not memo.knows(links, "a")
    links(memo, "a")
    memo.forget()
    assert not memo.knows(links, "a")


def test_only_the_later_answers_are_forgotten():
    memo = Links({"a": ["b"], "c": ["a"]})
    reachable(memo, "a")
    counts = memo.counts()
    reachable(memo, "c")
    read = memo.keys_read()
    memo.forget_since(counts)
    assert memo.knows(reachable, "a") and not memo.knows(reachable, "c")
    assert reachable(memo, "c") == set("abc")
    assert memo.keys_read() == read


@pytest.mark.parametrize("seed", range(200))
def test_no_history_of_questions_changes_an_answer_or_loses_a_read(seed):
    chance, names = random.Random(seed), "abcdefgh"
    pages = {page: chance.sample(names, chance.randint(0, 2)) for page in names}
    given = [(chance.randrange(3), EXTRA.at(chance.choice(names)).put(one)) for one in names[:4]]
    warm = Links(pages, given)
    for number in range(4):
        warm.advance(number)
        for page in chance.sample(names, 5):
            fresh = Links(pages, given)
            fresh.advance(number)
            assert reachable(warm, page) == reachable(fresh, page)
            assert warm.keys_read()[""] >= fresh.keys_read()[""]


def test_a_channel_gives_typed_items_of_earlier_rounds_in_one_order():
    key = COLOURS.at("app", "sky")
    memo = Links({}, [(0, key.put(("red", 2))), (0, key.put(("red", 1))), (1, key.put(("a", 0)))])
    memo.advance(1)
    assert key.read(memo) == (("red", 1), ("red", 2))
    assert COLOURS.at("app", "sea").read(memo) == ()
    assert memo.keys_read() == {"app": hashes(key.text, COLOURS.at("app", "sea").text)}


def test_two_channels_cannot_share_a_name():
    with pytest.raises(ValueError, match="Two channels are named 'test colours'"):
        Channel[str]("test colours")
