import math
import re
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import psutil
import pytest

from indexer import Index, QueryError
from indexer.query.user_sql import cancellable

MANUAL = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
ONE_SLOW_CALL = "SELECT printf('%.*c', 900000, 'a') LIKE '%' || printf('%.*c', 40000, 'a') || 'b'"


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


def test_time_inside_one_function_is_limited(shop):
    before = set(psutil.Process().children())
    with pytest.raises(QueryError, match="--timeout"):
        shop.sql(ONE_SLOW_CALL, timeout=0.2)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (ENDLESS.format("zeroblob(900000)"), "result is too large"),
        ("SELECT " + ", ".join(["zeroblob(999999)"] * 40), "row is too large"),
        ("SELECT " + ", ".join(["zeroblob(999999) || ''"] * 600), "MB of memory"),
        (ENDLESS.format("zeroblob(900000) || i") + " ORDER BY -i", "MB of memory"),
        (ENDLESS.format("count(DISTINCT i || zeroblob(900000))"), "MB of memory"),
    ],
    ids=["result", "row", "huge row", "sort", "temporary b-tree"],
)
def test_size_is_limited(shop, query, message):
    with pytest.raises(QueryError, match=message):
        shop.sql(query, timeout=60)


def test_a_statement_can_be_cancelled_while_another_thread_asks(shop):
    event = threading.Event()

    def ask_slowly():
        with cancellable(event):
            shop.sql(ENDLESS.format("count(*)"), timeout=math.inf)

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask_slowly)
        try:
            assert shop.sql("SELECT 1").rows == ((1,),)
        finally:
            event.set()
        with pytest.raises(QueryError, match="cancelled"):
            slow.result()
    assert shop.sql("SELECT 2").rows == ((2,),)


def test_a_statement_ends_with_its_parent(shop):
    command = [sys.executable, "-m", "indexer", "sql", ENDLESS.format("count(*)"), "--no-update"]
    with psutil.Popen([*command, "--timeout", "90"], cwd=shop.root) as parent:
        while not (busy := [c for c in parent.children(True) if c.cpu_times().user > 0.5]):
            assert parent.poll() is None
            time.sleep(0.02)
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while busy[-1].status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_parameters_are_adapted_by_the_caller(shop):
    class Point:
        def __conform__(self, protocol):
            return "1;2"

    values = [Point(), HTTPStatus.OK, bytearray(b"a"), None, 0.5]
    assert shop.sql("SELECT ?, ?, ?, ?, ?", values).rows == (("1;2", 200, b"a", None, 0.5),)
    assert shop.sql("SELECT :b, :a", {"a": 1, "b": Point()}).rows == (("1;2", 1),)
    for wrong in ([], [1, 2], [object()], [2**70]):
        with pytest.raises(QueryError, match="refuses"):
            shop.sql("SELECT ?", wrong)


def test_the_callers_folder_is_not_imported_from(shop, tmp_path, monkeypatch):
    (tmp_path / "sqlite3.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    assert shop.sql("SELECT 1").rows == ((1,),)


def test_an_old_index_is_read_but_not_written(tmp_path):
    old = Index(
        database=shutil.copy(Path(__file__).parents[1] / "data/revisions/0001.db", tmp_path)
    )
    assert old.sql("SELECT DISTINCT status FROM files").rows == (("legacy",),)
    with pytest.raises(QueryError, match="only reads"):
        old.sql("DELETE FROM files")


@pytest.mark.parametrize("query", re.findall(r"```sql\n(.*?)```", MANUAL, re.S))
def test_each_query_of_the_manual_finds_rows(shop, query):
    assert shop.sql(query).rows


@pytest.mark.parametrize(
    "table", ["call_edges", "files", "chunks", "call_sites", "resolutions", "bases", "exports"]
)
def test_the_manual_describes_each_column(shop, table):
    section = MANUAL.split(f"### `{table}`")[1].split("\n#")[0].split("\n\n| Trait")[0]
    described = {
        name
        for cell in re.findall(r"^\| (`.*?`) \|", section, re.M)
        for name in re.findall(r"\w+", cell)
    }
    assert described == {
        name for (name,) in shop.sql(f"SELECT name FROM pragma_table_info('{table}')").rows
    }
