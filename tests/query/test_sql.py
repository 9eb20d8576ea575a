import re
from pathlib import Path

import pytest

from indexer import QueryError
from indexer.query import user_sql

MANUAL = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def test_rows_columns_parameters_and_pages(shop):
    query = """
        SELECT caller, line FROM call_edges WHERE callee = ? AND confidence != 'possible' ORDER BY 2
        """
    answer = shop.sql(query, ["Cart.total"], limit=1, offset=1)
    assert (answer.columns, answer.rows) == (("caller", "line"), (("checkout", 20),))
    assert (answer.total, answer.next_offset) == (3, 2)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM files",
        "UPDATE sqlite_master SET sql = ''",
        "WITH x AS (SELECT 1) INSERT INTO properties VALUES ('a', 'b')",
        "INSERT INTO chunk_search (chunk_search) VALUES ('rebuild')",
        "DROP VIEW call_edges",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '{}' AS other",
        "VACUUM INTO '{}'",
        "PRAGMA query_only = OFF",
        "PRAGMA writable_schema = ON",
        "COMMIT",
        "SELECT 1; DELETE FROM files",
        "SELECT load_extension('{}')",
        "SELECT zeroblob(1000000000)",
        "SELECT nothing_of_the_kind",
        "SELECT '\0'",
        "SELECT '\udcff'",
    ],
)
def test_only_reading_is_allowed(shop, tmp_path, query):
    before = shop.database.read_bytes()
    with pytest.raises(QueryError):
        shop.sql(query.format(tmp_path / "other.db"))
    assert shop.database.read_bytes() == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "PRAGMA table_info(files)",
        "SELECT name FROM pragma_table_info('call_edges')",
        "SELECT value FROM json_each('[1]')",
        "SELECT CAST(x'ff' AS TEXT)",
    ],
)
def test_harmless_extensions_work(shop, query):
    assert shop.sql(query).rows


@pytest.mark.parametrize("column", ["count(*)", "i"])
def test_an_endless_query_is_stopped(shop, column):
    with pytest.raises(QueryError, match="--timeout"):
        shop.sql(ENDLESS.format(column), timeout=0.05, limit=1)


def test_an_endless_result_is_stopped(shop, monkeypatch):
    monkeypatch.setattr(user_sql, "_MAX_RESULT_BYTES", 100_000)
    with pytest.raises(QueryError, match="too large"):
        shop.sql(ENDLESS.format("zeroblob(1000)"))


@pytest.mark.parametrize("query", re.findall(r"```sql\n(.*?)```", MANUAL, re.S))
def test_each_query_of_the_manual_finds_rows(shop, query):
    assert shop.sql(query).rows


@pytest.mark.parametrize(
    "table", ["call_edges", "files", "chunks", "call_sites", "resolutions", "bases", "exports"]
)
def test_the_manual_describes_each_column(shop, table):
    section = MANUAL.split(f"### `{table}`")[1].split("\n#")[0]
    described = {
        name
        for cell in re.findall(r"^\| (`.*?`) \|", section, re.M)
        for name in re.findall(r"\w+", cell)
    }
    assert described == {
        name for (name,) in shop.sql(f"SELECT name FROM pragma_table_info('{table}')").rows
    }
