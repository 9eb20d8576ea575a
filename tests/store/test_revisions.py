"""The migrations: what they arrive at, what they keep, and that they are all or nothing."""

import os
import runpy
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool, create_engine

from indexer import Index
from indexer.store import revisions
from indexer.store.database import REVISION, REVISIONS, open_reader, open_writer
from indexer.store.errors import OlderSchemaError, StorageError
from indexer.store.schema import metadata

REPOSITORY = Path(__file__).parents[2]
STORED = REPOSITORY / "tests" / "data" / "revisions"
LAYOUT = "SELECT name, replace(replace(sql, ' ', ''), char(9), '') FROM sqlite_master ORDER BY 1"


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


@pytest.fixture
def bare(tmp_path):
    return Path(shutil.copyfile(STORED / "0001.db", tmp_path / "index.db"))


def test_the_known_revisions_are_those_of_the_migrations():
    scripts = ScriptDirectory(str(revisions.FOLDER)).walk_revisions()
    assert tuple(script.revision for script in scripts) == REVISIONS[::-1]


def test_the_migrations_and_the_metadata_agree(tmp_path):
    revisions.upgrade(tmp_path / "index.db")
    options = {"include_name": lambda name, *_: not (name or "").startswith("chunk_search")}
    with create_engine(
        f"sqlite:///{tmp_path}/index.db", poolclass=NullPool
    ).connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []
    # Alembic's comparison overlooks primary keys and the order of columns.
    for table in metadata.sorted_tables:
        found = rows(
            tmp_path / "index.db", f"SELECT name, pk > 0 FROM pragma_table_info('{table}')"
        )
        assert found == [(column.name, column.primary_key) for column in table.columns]


def test_a_new_index_has_the_layout_that_the_migrations_arrive_at():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "generate_layout.py"))
    assert script["LAYOUT"].read_text() == script["layout"](), "Run scripts/generate_layout.py."


def test_call_edges_has_the_promised_columns(tmp_path):
    with closing(open_writer(tmp_path / "index.db")) as connection:
        columns = connection.execute("SELECT * FROM call_edges").description
    assert " ".join(column[0] for column in columns) == (
        "site_id path line col end_line end_col name syntax kind caller caller_chunk_id"
        " callee_path callee callee_chunk_id confidence reason evidence score"
    )


def test_downgrading_arrives_at_the_earlier_layouts(tmp_path):
    revisions.upgrade(tmp_path / "up.db", "0001")
    open_writer(tmp_path / "down.db").close()
    revisions.downgrade(tmp_path / "down.db", "0001")
    assert rows(tmp_path / "down.db", LAYOUT) == rows(tmp_path / "up.db", LAYOUT)
    revisions.downgrade(tmp_path / "down.db", "base")
    tables = rows(tmp_path / "down.db", "SELECT DISTINCT tbl_name FROM sqlite_master")
    assert tables == [("alembic_version",)]


def test_going_up_and_down_again_loses_nothing(bare):
    chunks = "SELECT * FROM chunks WHERE kind != 'module' ORDER BY id"
    edges = "SELECT DISTINCT caller_id, line, callee_name, callee_path FROM edges ORDER BY 1, 2, 3"
    before = rows(bare, chunks), rows(bare, edges)
    revisions.upgrade(bare)
    assert rows(bare, "PRAGMA foreign_key_check") == []
    revisions.downgrade(bare, "0001")
    assert (rows(bare, chunks), rows(bare, edges)) == before


def test_a_method_without_a_parent_name_gets_the_innermost_class_around_it(tmp_path):
    path = tmp_path / "index.db"
    revisions.upgrade(path, "0001")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            """INSERT INTO chunks VALUES
                (1, 'src/shop/cart.py', 'python', 'class', 'Cart', NULL, 1, 20),
                (2, 'src/shop/cart.py', 'python', 'class', 'Line', 'Cart', 2, 9),
                (3, 'src/shop/cart.py', 'python', 'method', 'total', NULL, 3, 4),
                (4, 'src/shop/cart.py', 'python', 'method', 'total', NULL, 11, 12),
                (5, 'src/shop/cart.py', 'python', 'function', 'checkOut', NULL, 22, 30);
            INSERT INTO edges VALUES (1, 5, 23, 'total', NULL), (2, 5, 24, 'Cart.total', NULL);"""
        )
    revisions.upgrade(path)
    assert rows(path, "SELECT line, callee, confidence, reason FROM call_edges ORDER BY 1, 2") == [
        (23, "Cart.Line.total", "possible", "bare_name"),
        (23, "Cart.total", "possible", "bare_name"),
        (24, "Cart.total", "probable", "bare_name"),
    ]
    assert rows(path, "SELECT module, status FROM files") == [("shop.cart", "legacy")]
    assert rows(path, "SELECT rowid FROM chunk_search('out')") == [(5,)]


def test_a_reader_refuses_an_older_index_and_a_writer_upgrades_it_after_a_backup(bare):
    before = dump(bare)
    with pytest.raises(OlderSchemaError, match="indexer migrate"):
        open_reader(bare)
    Path(f"{bare}.0001.bak").write_text("an earlier backup")
    open_writer(bare).close()
    assert rows(bare, "SELECT * FROM alembic_version") == [(REVISION,)]
    assert Path(f"{bare}.0001.bak").read_text() == "an earlier backup"
    assert dump(f"{bare}.0001.bak.1") == before


def test_a_failed_upgrade_changes_nothing(bare):
    rows(bare, "CREATE TABLE reads (of_the_users_own)")
    before = dump(bare)
    with pytest.raises(StorageError, match="table reads already exists"):
        open_writer(bare)
    assert dump(bare) == before
    assert list(bare.parent.glob("*.bak*")) == []


def test_a_migration_killed_half_way_leaves_the_old_version_whole(bare):
    before = dump(bare)
    # The tiny cache makes SQLite write to the disk long before it commits.
    program = """
import os, pathlib, signal, sys, sqlalchemy
from indexer.store.database import open_writer

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "before_cursor_execute")
def die(connection, cursor, statement, *details):
    cursor.execute("PRAGMA cache_size = 1")
    if statement.startswith("INSERT INTO resolutions"):
        os.kill(os.getpid(), signal.SIGKILL)

open_writer(pathlib.Path(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", program, bare]).returncode == -signal.SIGKILL
    assert Path(f"{bare}-wal").stat().st_size > 0
    with pytest.raises(OlderSchemaError):
        open_reader(bare)
    assert dump(bare) == before
    open_writer(bare).close()
    assert rows(bare, "SELECT count(*) > 0 FROM call_edges") == [(1,)]


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_stored_database_of_each_revision_opens(tmp_path, revision):
    path = Path(shutil.copyfile(STORED / f"{revision}.db", tmp_path / "index.db"))
    assert rows(path, "SELECT * FROM alembic_version") == [(revision,)]
    open_writer(path).close()
    with closing(open_reader(path)) as connection:
        query = "SELECT caller FROM call_edges WHERE callee = 'ExceptionExtractor.extract'"
        callers = {caller for (caller,) in connection.execute(query)}
    assert {"count_exceptions", "test_finds_raise"} <= callers
    open_writer(tmp_path / "new.db").close()
    columns = """SELECT object.name, column.name FROM sqlite_master AS object
        LEFT JOIN pragma_table_info(object.name) AS column ORDER BY 1, 2"""
    assert rows(path, columns) == rows(tmp_path / "new.db", columns)


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_stored_database_of_each_revision_catches_up_with_an_edit(tmp_path, revision):
    root = shutil.copytree(STORED.parent / "legacy" / "workspace", tmp_path / "workspace")
    (root / ".indexer").mkdir()
    shutil.copyfile(STORED / f"{revision}.db", root / ".indexer" / "index.db")
    (root / "new.py").write_text("from scanner.dispatch import scan_with\nscan_with()\n")
    edges = (
        "SELECT path, line, col, callee_chunk_id, confidence FROM call_edges ORDER BY 1, 2, 3, 4"
    )
    assert Index(root).sql(edges) == Index(root, database=tmp_path / "fresh.db").sql(edges)


def test_a_wheel_holds_the_migrations_the_standard_library_table_and_the_page(bare, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    site = tmp_path / "100% installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    program = """
import pathlib, sys
from indexer.languages.python import stdlib
from indexer.store import database, revisions
print(revisions.FOLDER, stdlib.lookup("os.path.join").name, sep="\\n")
for name in sys.argv[1:]:
    print(*database.open_writer(pathlib.Path(name)).execute("SELECT * FROM alembic_version"))
"""
    output = subprocess.check_output(
        [sys.executable, "-c", program, bare, tmp_path / "new.db"],
        cwd=site,
        env={name: value for name, value in os.environ.items() if "COVERAGE" not in name},
        text=True,
    )
    folder = str(site / "indexer" / "migrations")
    assert output.splitlines() == [folder, "posixpath.join", *[str((REVISION,))] * 2]
    assert (site / "indexer/languages/python/stdlib" / "LICENSE").is_file()
    static = Path("indexer/explorer/static")
    assert set(_below(site / static)) == set(_below(REPOSITORY / static)) > {Path("index.html")}


def _below(folder):
    return (path.relative_to(folder) for path in folder.rglob("*"))


def test_an_index_of_revision_0002_is_read_as_it_is_and_upgraded_with_no_backup(tmp_path):
    (tmp_path / ".indexer").mkdir()
    path = Path(shutil.copyfile(STORED / "0002.db", tmp_path / ".indexer" / "index.db"))
    before = dump(path)
    index = Index(tmp_path, auto_update=False)
    assert index.callers("ExceptionExtractor.extract").calls
    with closing(open_reader(path)) as connection:
        assert connection.execute("SELECT * FROM triggers").fetchall() == []
    assert dump(path) == before
    assert index.migrate().revision == REVISION
    assert rows(path, "SELECT * FROM alembic_version") == [(REVISION,)]
    assert list(path.parent.glob("*.bak*")) == []
