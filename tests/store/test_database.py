"""Opening an index: new, foreign, newer, damaged, locked, full and read-only."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from indexer.store.database import explained, open_reader, open_writer, prepare_folder
from indexer.store.errors import (
    DamagedIndexError,
    ForeignDatabaseError,
    MissingIndexError,
    NewerSchemaError,
    StorageError,
)

PAGE = 4096


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a 100% odd?#name" / ".indexer" / "index.db"


@pytest.fixture
def filled(path):
    with closing(open_writer(path)) as connection:
        connection.execute("INSERT INTO properties VALUES ('mark', 'kept')")
    return path


def run(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def overwrite(path, offset, content):
    with path.open("r+b") as stream:
        stream.seek(offset)
        stream.write(content)


def spoil_table(path, table="properties"):
    [(page,)] = run(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    overwrite(path, (page - 1) * PAGE, b"\xee" * PAGE)


def test_a_reader_sees_what_the_writer_commits_and_cannot_write(path):
    with closing(open_writer(path)) as writer, closing(open_reader(path)) as reader:
        assert writer.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        writer.execute("INSERT INTO properties VALUES ('a', 'b')")
        assert reader.execute("SELECT * FROM properties").fetchall() == [("a", "b")]
        with pytest.raises(StorageError, match="read-only"), explained(path):
            reader.execute("DELETE FROM properties")


def test_a_new_index_needs_neither_alembic_nor_sqlalchemy(path):
    program = (
        "import pathlib, sys; from indexer.store.database import open_writer\n"
        "open_writer(pathlib.Path(sys.argv[1]), reset=True)\n"
        "print({'alembic', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path]).strip() == b"set()"


def test_only_our_own_folder_is_hidden_from_git(path, tmp_path):
    prepare_folder(path)
    prepare_folder(tmp_path / "data" / "index.db")
    assert (path.parent / ".gitignore").read_text() == "*\n"
    assert list((tmp_path / "data").iterdir()) == []


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / ".indexer").write_text("")
    with pytest.raises(StorageError, match="Cannot create"):
        open_writer(tmp_path / ".indexer" / "index.db")


def test_an_absent_or_empty_file_is_a_missing_index(path):
    with pytest.raises(MissingIndexError, match="indexer rebuild"):
        open_reader(path)
    assert not path.parent.exists()
    prepare_folder(path)
    path.touch()
    with pytest.raises(MissingIndexError):
        open_reader(path)


def test_a_loop_of_links_is_explained(tmp_path):
    (tmp_path / "loop.db").symlink_to("loop.db")
    with pytest.raises(StorageError, match="Cannot read"):
        open_reader(tmp_path / "loop.db")


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("my notes\n" * 100),
        lambda path: path.write_text("x"),
        lambda path: run(path, "CREATE TABLE files (name)"),
        lambda path: run(path, "CREATE TABLE alembic_version AS SELECT '0001' AS version_num"),
    ],
    ids=["text", "one byte", "database", "another user of Alembic"],
)
def test_a_foreign_file_is_never_touched(tmp_path, make):
    path = tmp_path / "theirs.db"
    make(path)
    before = path.read_bytes()
    for attempt in open_reader, open_writer, lambda path: open_writer(path, reset=True):
        with pytest.raises(ForeignDatabaseError, match="--db"):
            attempt(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_foreign_database_in_our_place_is_refused_too(path):
    prepare_folder(path)
    run(path, "CREATE TABLE orders (id)")
    with pytest.raises(ForeignDatabaseError):
        open_writer(path, reset=True)


def test_a_newer_schema_is_never_touched(filled):
    run(filled, "UPDATE alembic_version SET version_num = '9999'")
    before = filled.read_bytes()
    for attempt in open_reader, lambda path: open_writer(path, reset=True):
        with pytest.raises(NewerSchemaError, match=r"9999.*Upgrade"):
            attempt(filled)
    assert filled.read_bytes() == before


def test_an_index_restored_from_a_dump_is_still_ours(filled):
    run(filled, "PRAGMA application_id = 0")
    with closing(open_reader(filled)) as reader:
        assert reader.execute("SELECT value FROM properties").fetchall() == [("kept",)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"rubbish" * 999),
        lambda path: os.truncate(path, 5000),
        lambda path: overwrite(path, 0, b"\0" * 16),
        lambda path: overwrite(path, 100, b"\xee" * 3000),
        lambda path: run(path, "DROP TABLE reads"),
        lambda path: run(path, "DROP TABLE alembic_version"),
        lambda path: run(path, "DELETE FROM alembic_version"),
        spoil_table,
    ],
)
def test_damage_is_explained_and_a_reset_repairs_it_in_place(filled, damage):
    damage(filled)
    inode = filled.stat().st_ino
    for attempt in open_reader, open_writer:
        with (
            pytest.raises(DamagedIndexError, match="indexer rebuild"),
            explained(filled),
            closing(attempt(filled)) as connection,
        ):
            connection.execute("SELECT * FROM properties").fetchall()
    damaged = filled.read_bytes()
    open_writer(filled, reset=True).close()
    assert run(filled, "PRAGMA integrity_check") == [("ok",)]
    assert run(filled, "SELECT * FROM properties") == []
    assert filled.stat().st_ino == inode
    assert Path(f"{filled}.damaged").read_bytes() == damaged


def test_an_open_reader_follows_a_repair(filled):
    spoil_table(filled)
    with closing(open_reader(filled)) as reader, closing(open_writer(filled, reset=True)) as writer:
        writer.execute("INSERT INTO properties VALUES ('mark', 'new')")
        assert reader.execute("SELECT value FROM properties").fetchall() == [("new",)]


def test_a_reset_leaves_a_sound_index_alone(filled):
    open_writer(filled, reset=True).close()
    assert run(filled, "SELECT value FROM properties") == [("kept",)]


def test_storage_failures_say_what_to_do(filled):
    with closing(open_writer(filled)) as first, closing(open_writer(filled)) as second:
        first.execute("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="disk is full"), explained(filled):
            first.execute("INSERT INTO facts VALUES ('big', zeroblob(1000000))")
        with pytest.raises(DamagedIndexError), explained(filled):
            first.execute("SELECT CAST(x'ff' AS TEXT)").fetchall()
        first.execute("BEGIN IMMEDIATE")
        second.execute("PRAGMA busy_timeout = 0")
        with pytest.raises(StorageError, match="locked"), explained(filled):
            second.execute("BEGIN IMMEDIATE")
        with pytest.raises(sqlite3.OperationalError, match="no such table"), explained(filled):
            first.execute("SELECT * FROM a_typo")


def test_a_read_only_folder_can_be_read_but_not_written():
    # Permissions do not bind root, so the child gives that up. It needs a folder open to anyone.
    program = """
import os, pathlib, sys
from indexer.store.database import open_reader, open_writer
from indexer.store.errors import StorageError
path = pathlib.Path(sys.argv[1])
open_writer(path).close()
path.chmod(0o444)
path.parent.chmod(0o555)
if os.getuid() == 0:
    os.setuid(65534)
print(open_reader(path).execute("SELECT count(*) FROM call_edges").fetchall())
try:
    open_writer(path)
except StorageError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output([sys.executable, "-c", program, f"{folder}/index.db"])
    answer, refusal = output.decode().splitlines()
    assert answer == "[(0,)]"
    assert "--db" in refusal
