"""Why an index cannot be used, and what to do about it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from indexer.errors import IndexerError


class StorageError(IndexerError):
    """The index cannot be read or written."""


class MissingIndexError(StorageError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"There is no index at {path}. Run `indexer rebuild` to create it.")


class DamagedIndexError(StorageError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"The index {path} is damaged ({cause}). Run `indexer rebuild` to repair it."
        )


class DamagedRecordsError(DamagedIndexError):
    """Only private records are damaged. They derive from the source, so a rebuild loses nothing."""


class ForeignDatabaseError(StorageError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is not an index that indexer wrote, so it was left alone. "
            "Move it away, or name another file with --db."
        )


class OlderSchemaError(StorageError):
    def __init__(self, path: Path, revision: str) -> None:
        super().__init__(
            f"The index {path} has the older schema {revision}. "
            "Run `indexer migrate` to upgrade it."
        )


class NewerSchemaError(StorageError):
    def __init__(self, path: Path, revision: str) -> None:
        super().__init__(
            f"The index {path} has schema {revision}, which is newer than this indexer knows. "
            "Upgrade callgraph-indexer, or name another file with --db."
        )


_REMEDIES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: (
        "it is read-only. Make it and its folder writable, or name another file with --db"
    ),
    sqlite3.SQLITE_BUSY: "another program has locked it. Close that program or try again later",
    sqlite3.SQLITE_CANTOPEN: (
        "it cannot be opened. Check its permissions and its folder's, or name another file "
        "with --db"
    ),
    sqlite3.SQLITE_IOERR: (
        "reading or writing it failed. Check the disk's free space and any limit on file size"
    ),
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Explain failures of the storage under `path`. A fault in the SQL itself passes through."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedIndexError(path, error) from error
        if str(error).startswith(("Could not decode to UTF-8", "unsupported file format")):
            raise DamagedIndexError(path, "it holds unreadable data") from error
        if code in _REMEDIES:
            raise StorageError(f"Cannot use the index {path}: {_REMEDIES[code]}.") from error
        raise
