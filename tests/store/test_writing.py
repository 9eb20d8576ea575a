"""The quick ways of writing give what the plain ways would."""

import sqlite3
from contextlib import closing

import pytest

from indexer.store.inserts import NULL, insert
from indexer.store.terms import searchable


@pytest.mark.parametrize("count", [0, 1, 3, 4, 63, 64, 85, 300])
def test_any_number_of_rows_is_inserted_in_order(count):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (number INTEGER, word TEXT, absent TEXT)")
        insert(connection, "t", 3, [one for n in range(count) for one in (n, f"w{n}", NULL)])
        rows = connection.execute("SELECT * FROM t").fetchall()
    assert rows == [(n, f"w{n}", None) for n in range(count)]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", ""),
        ("snake_case.only HTTP Title", ""),
        ("HTTPServer.getName", " HTTP Server get Name"),
        ("f(a: MyType,b=utf8Text)\nécoleNormale", " My Type utf8 Text école Normale"),
    ],
)
def test_camel_case_names_are_followed_by_their_parts(text, parts):
    assert searchable(text) == text + parts
