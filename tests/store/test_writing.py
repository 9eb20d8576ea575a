"""The generated rows and statements, and the words that are stored for searches."""

import runpy
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from indexer.store import rows, statements
from indexer.store.database import open_writer
from indexer.store.inserts import NULL, insert
from indexer.store.terms import searchable

GENERATOR = Path(__file__).parents[2] / "scripts" / "generate_statements.py"


def test_the_rows_and_statements_are_those_of_the_schema():
    for path, text in runpy.run_path(str(GENERATOR))["modules"]().items():
        assert path.read_text() == text, "Run scripts/generate_statements.py."


def test_every_statement_is_used_and_fits_a_new_index(tmp_path):
    users = Path(statements.__file__).parent.glob("*.py")
    source = "".join(path.read_text() for path in users)
    with closing(open_writer(tmp_path / "index.db")) as connection:
        for name in filter(str.isupper, vars(statements)):
            assert f"statements.{name}" in source
            sql = getattr(statements, name)
            parameters = [0] * sql.count("?") or defaultdict(int)
            assert connection.execute(f"EXPLAIN {sql}", parameters).fetchall()


def test_fields_reach_the_columns_of_their_names(tmp_path):
    added = [
        rows.Base(outside_name=f"w{n}", base_id=NULL, position=n, class_id=2, file_id=1)
        for n in range(3)
    ]
    query = "SELECT file_id, class_id, position, base_id, outside_name FROM bases"
    with closing(open_writer(tmp_path / "index.db")) as connection:
        insert(connection, statements.INSERT_BASES, added)
        stored = connection.execute(query).fetchall()
    assert stored == [(1, 2, n, None, f"w{n}") for n in range(3)]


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
