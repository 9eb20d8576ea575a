import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.query.editing.alignment import Alignment


def point(marked):
    before = marked[: marked.index("|")].split("\n")
    return len(before) - 1, len(before[-1])


def align(saved, buffer):
    return Alignment(*(text.replace("|", "").split("\n") for text in (saved, buffer)))


@pytest.mark.parametrize(
    ("saved", "buffer"),
    [
        ("a()\n|b()", "new\na()\n\n|b()"),
        ("x = |f(1)", "if y:\n\tx = |f(1)"),
        ("x = f(1) + |f(2)", "total = f(1) + 3 * |f(2)"),
        ("g(a, |f(b))", "g(\n    a,\n    |f(b),\n)"),
        ("def |a(): ...\nb\nc\nd", "b\nc\nd\ndef |a(): ..."),
    ],
)
def test_a_word_is_followed_both_ways(saved, buffer):
    alignment = align(saved, buffer)
    assert alignment.in_buffer(point(saved)) == point(buffer)
    assert alignment.in_saved(point(buffer)) == point(saved)


def test_a_changed_word_has_no_twin_but_its_line_has_a_place():
    alignment = align("a\nx = save(1)\ngone\nb", "new\na\nx = save_all(1)\nb")
    assert alignment.in_buffer((1, 4)) is alignment.in_saved((2, 4)) is None
    assert [alignment.line_near(line) for line in range(4)] == [1, 2, 2, 3]


TEXTS = st.text(" \nab(", max_size=30)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(TEXTS, TEXTS)
def test_a_word_only_ever_leads_to_the_same_word_and_back(saved, buffer):
    alignment, lines = align(saved, buffer), buffer.split("\n")
    for line, text in enumerate(saved.split("\n")):
        for word in re.finditer(r"\w+", text):
            if twin := alignment.in_buffer((line, word.start())):
                assert re.match(r"\w+", lines[twin[0]][twin[1] :])[0] == word[0]
                assert alignment.in_saved(twin) == (line, word.start())
