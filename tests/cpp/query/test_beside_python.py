"""Vendored C must leave a Python user's answers as they are."""

from dataclasses import replace as with_fields

import pytest

from tests.query.support import commit, indexed, replace, write

PYTHON = {
    "app/__init__.py": "",
    "app/core.py": """
        LIMIT = 3
        def parse(text):
            return len(text) < LIMIT
        def main():
            return parse("a")
        """,
    "tests/test_core.py": """
        from app.core import parse
        def test_parse(): parse("b")
        def test_other(): ...
        """,
    "data/words.txt": "a\n",
}
VENDORED = {
    "vendor/lib.h": '#define LIMIT(n) 4\nstatic const char *words = "words.txt";\n',
    "vendor/lib.cc": """
        #include "lib.h"
        int parse(const char* text) { return 1; }
        int len(int n) { return unknown->parse(n); }
        static int dead() { return 0; }
        """,
    "vendor/lib_test.cc": "int parse(const char*);\nTEST(Lib, Parse) { parse(0); }\n",
    "vendor/broken.c": "int f( {\n",
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("plain"), PYTHON)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    index = indexed(tmp_path_factory.mktemp("mixed"), PYTHON | VENDORED)
    commit(index.root)
    return index


@pytest.fixture
def edited(mixed):
    yield mixed
    write(mixed.root, PYTHON | VENDORED)


@pytest.mark.parametrize(
    ("question", "arguments", "notice"),
    [
        ("callers", ["parse"], "also defined in another language: vendor/lib.cc:parse"),
        ("callers", ["len"], "also defined in another language: vendor/lib.cc:len"),
        ("references", ["LIMIT"], "also defined in another language: vendor/lib.h:LIMIT"),
        ("impact", ["parse"], "also defined in another language"),
        ("entry_points", [], "4 files in other languages (--language cpp,c)"),
        ("stats", [], "4 files in other languages"),
    ],
)
def test_an_answer_only_gains_a_notice(plain, mixed, question, arguments, notice):
    before, after = (getattr(index, question)(*arguments) for index in (plain, mixed))
    assert with_fields(after, notices=()) == with_fields(before, notices=())
    (added,) = set(after.notices) - set(before.notices)
    assert notice in added


def test_search_puts_python_first_and_status_stays_complete(plain, mixed):
    before, after = (index.search("parse").matches for index in (plain, mixed))
    assert after[: len(before)] == before
    assert len(after) > len(before)
    status = mixed.status()
    assert status.complete
    assert [one.path for one in status.problems] == ["vendor/broken.c"]
    assert status.languages == {"python": 3, "c": 2, "cpp": 2}


def test_compare_keeps_to_python(plain, mixed):
    assert mixed.compare_all() == plain.compare_all()
    assert mixed.compare("parse").false == ()
    assert [one.caller for one in mixed.compare("lib.cc:parse").agreed] == ["Lib.Parse"]


def test_a_language_that_the_index_lacks_has_no_entry_points(plain):
    answer = plain.entry_points(language="c")
    assert (answer.total, answer.notices) == (0, ("The index has no c files.",))


def test_a_language_asks_for_the_native_code(mixed):
    answer = mixed.callers("parse", language="cpp")
    assert answer.symbol.path == "vendor/lib.cc"
    assert "vendor/broken.c" in answer.notices[-1]
    dead = mixed.entry_points(category="unused", language="cpp").entry_points
    assert [one.symbol.qualified_name for one in dead] == ["dead"]
    notices = mixed.impact("lib.cc:parse").notices
    assert any("by ways that are not seen" in notice for notice in notices)


def test_a_native_change_selects_every_python_test_and_no_other(edited):
    replace(edited.root, "vendor/lib.cc", "return 1;", "return 2;")
    answer = edited.diff_impact()
    assert answer.selection == (".",)
    assert answer.affected_tests[-1] == "vendor/lib_test.cc::Lib.Parse"


def test_a_string_in_c_does_not_narrow_what_data_selects(edited):
    replace(edited.root, "data/words.txt", "a", "b")
    assert edited.diff_impact().affected_tests == (
        "tests/test_core.py::test_other",
        "tests/test_core.py::test_parse",
    )
