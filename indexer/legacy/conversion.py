"""Recognise an old index, and convert a temporary copy of it to the current schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import IndexerError
from indexer.legacy.results import OldIndexError
from indexer.store.database import (
    BARE_REVISION,
    SQLITE_MAGIC,
    connect_read_only,
    explained,
    revision_of,
    stored_revision,
)
from indexer.store.errors import DamagedIndexError, ForeignDatabaseError
from indexer.store.features import require_images, require_sqlite

if TYPE_CHECKING:
    from indexer.legacy.call_graph import Account

_BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # Byte order marks and white space.
_WHAT_TO_NAME = "Name a bare-name SQLite index, or a file that ends in `_call_graph.json`."


def is_old_index(path: Path) -> bool:
    """Whether this is JSON, or an index of the bare-name revision. It reads very little."""
    with suppress(IndexerError):  # Opening it as a current index explains what is wrong.
        try:
            # SQLite looks first: closing a database's file drops every lock of this process on it.
            return stored_revision(path) == BARE_REVISION
        except (DamagedIndexError, ForeignDatabaseError):
            return _is_json(_header(path))
    return False


def open_old_index(path: Path) -> sqlite3.Connection:
    """A read-only copy in the current schema, which lasts as long as the connection."""
    require_images()
    _header(path)
    status = path.stat()
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.deserialize(_image(path.absolute(), status.st_mtime, status.st_size))
    connection.execute("PRAGMA query_only = ON")
    return connection


@lru_cache(1)  # A server asks many questions of one file, and converting takes seconds.
def _image(path: Path, modified: float, _size: int) -> bytes:
    from datetime import UTC, datetime

    written = datetime.fromtimestamp(modified, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    with converted(path) as (copy, _):
        with closing(sqlite3.connect(copy)) as connection, connection:
            connection.execute("INSERT INTO properties VALUES ('updated_at', ?)", (written,))
        return copy.read_bytes()


@contextmanager
def converted(path: Path) -> Iterator[tuple[Path, "Account"]]:
    """A temporary database of the current revision that holds the old index's data."""
    import tempfile

    from indexer.store import revisions

    require_sqlite()
    header = _header(path)
    with tempfile.TemporaryDirectory(prefix="indexer-") as folder:
        copy = Path(folder, "converted.db")
        with explained(copy):
            if header.startswith(SQLITE_MAGIC):
                account = _copy_database(path, copy)
            elif _is_json(header):
                account = _copy_call_graph(path, copy)
            else:
                raise _unknown_format(path, is_pickle=header.startswith(b"\x80"))
            revisions.upgrade(copy)
        yield copy, account


def account_of(connection: sqlite3.Connection) -> "Account":
    """What upgrading this database of the bare-name revision will do with its edges."""
    from indexer.legacy.call_graph import Account

    edges, orphans = connection.execute(
        "SELECT count(*), count(*) FILTER (WHERE caller_id NOT IN (SELECT id FROM chunks))"
        " FROM edges"
    ).fetchone()
    account = Account(f"SQLite revision {BARE_REVISION}", edges)
    if orphans:
        account.skipped["the caller is not among the chunks"] = orphans
    return account


def _copy_call_graph(path: Path, copy: Path) -> "Account":
    from indexer.legacy.call_graph import read_call_graph
    from indexer.store import revisions

    graph = read_call_graph(path)
    revisions.upgrade(copy, BARE_REVISION)
    with closing(sqlite3.connect(copy)) as connection, connection:
        connection.executemany(
            "INSERT INTO chunks (id, path, kind, name, parent_name, start_line, end_line, language)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, 'python')",
            graph.chunks,
        )
        connection.executemany(
            "INSERT INTO edges (caller_id, line, callee_name, callee_path) VALUES (?, ?, ?, ?)",
            graph.edges,
        )
    return graph.account


def _copy_database(path: Path, copy: Path) -> "Account":
    try:
        with explained(path), closing(connect_read_only(path)) as source:
            if source.execute("SELECT 1 FROM sqlite_master WHERE name = 'unnamed'").fetchall():
                raise _unknown_format(path, is_pickle=True)
            revision = revision_of(source, path)
            if revision is None:
                raise _unknown_format(path, is_pickle=False)
            if revision != BARE_REVISION:
                raise OldIndexError(
                    f"{path} is no bare-name index: it has schema {revision}. Query it with --db, "
                    "or make a bare-name copy with `indexer migrate --downgrade`."
                )
            with closing(sqlite3.connect(copy)) as destination:
                source.backup(destination)
                destination.execute("PRAGMA journal_mode = DELETE").fetchall()
            if source.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise DamagedIndexError(path, "it fails SQLite's integrity check")
            return account_of(source)
    except ForeignDatabaseError as error:
        raise _unknown_format(path, is_pickle=False) from error
    except DamagedIndexError as error:
        raise OldIndexError(
            f"The old index {path} is damaged. Nothing was changed. "
            "Use a whole copy of it, or run `indexer rebuild` to index the source instead."
        ) from error


def _header(path: Path) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            problem = "it is not a file" if path.exists() else "there is no such file"
            raise OldIndexError(f"Cannot read the old index {path}: {problem}. {_WHAT_TO_NAME}")
        with path.open("rb") as stream:
            return stream.read(256)
    except OSError as error:
        raise OldIndexError(
            f"Cannot read the old index {path}: {error.strerror}. Check its permissions."
        ) from error


def _is_json(header: bytes) -> bool:
    return header.lstrip(_BEFORE_JSON).startswith(b"{")


def _unknown_format(path: Path, *, is_pickle: bool) -> OldIndexError:
    if is_pickle:
        return OldIndexError(
            f"{path} may hold pickles, which can run code and so are never loaded. The calls are "
            "in the file that ends in `_call_graph.json`, in the folder above `index`: name that."
        )
    return OldIndexError(f"{path} is in no format that indexer knows. {_WHAT_TO_NAME}")
