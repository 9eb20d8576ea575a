"""Empty a damaged index in place, saving what no rebuild can bring back: imported data."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from indexer.store.errors import StorageError
from indexer.store.terms import searchable

_OLD_SITES = """SELECT id FROM damaged.call_sites
    WHERE file_id IN (SELECT id FROM damaged.files WHERE status = 'legacy')"""
# The files that old calls lead to come along as `legacy` too. The rebuild indexes them afresh.
_OLD_FILES = (
    f"""INSERT INTO main.files (id, path, language, module, is_test, status, detail)
    SELECT id, path, language, module, is_test, 'legacy', detail FROM damaged.files
    WHERE status = 'legacy' OR id IN (
        SELECT file_id FROM damaged.resolutions JOIN damaged.chunks ON id = callee_id
        WHERE site_id IN ({_OLD_SITES}))""",
    """INSERT INTO main.chunks
    SELECT * FROM damaged.chunks WHERE file_id IN (SELECT id FROM main.files)""",
    "INSERT INTO main.chunk_search (rowid, name) SELECT id, searchable(qualified_name) FROM chunks",
    f"INSERT INTO main.call_sites SELECT * FROM damaged.call_sites WHERE id IN ({_OLD_SITES})",
    """INSERT INTO main.resolutions
    SELECT * FROM damaged.resolutions WHERE site_id IN (SELECT id FROM main.call_sites)""",
)
_OLD_EDGES = ("INSERT INTO main.imported_edges SELECT * FROM damaged.imported_edges",)


def empty_damaged(path: Path, copy: Path) -> None:
    try:
        shutil.copyfile(path, copy)
        try:
            # Writing through SQLite lets open readers follow, but needs a readable header.
            with closing(sqlite3.connect(":memory:")) as empty:
                empty.execute("VACUUM")
                with closing(sqlite3.connect(path)) as damaged:
                    empty.backup(damaged)
        except sqlite3.Error:
            path.write_bytes(b"")
            for suffix in "-wal", "-shm", "-journal":
                Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot repair the damaged index {path}: {error.strerror}. "
            "Delete it, then run `indexer rebuild`."
        ) from error


def salvage(connection: sqlite3.Connection, copy: Path) -> None:
    """Fill a new index with each part of the imported data that the damage spared."""
    connection.create_function("searchable", 1, searchable)
    try:
        connection.execute("ATTACH ? AS damaged", (f"{copy.absolute().as_uri()}?immutable=1",))
    except (sqlite3.Error, UnicodeDecodeError):
        return
    for statements in _OLD_EDGES, _OLD_FILES:
        with suppress(sqlite3.Error), connection:
            connection.execute("BEGIN IMMEDIATE")
            for statement in statements:
                connection.execute(statement)
    connection.execute("DETACH damaged")
