"""Check that the SQLite which Python was built with can do what the index needs."""

import sqlite3
from contextlib import closing
from functools import cache

from indexer.errors import IndexerError

# The newest feature in use is PRAGMA hard_heap_limit. Aggregates with FILTER need 3.30.
MINIMUM = (3, 31)
# Only from here on does a default build have sqlite3_deserialize.
_MINIMUM_FOR_IMAGES = (3, 36)
_REMEDY = "Install indexer under a Python with a newer SQLite, such as uv's or conda-forge's."


class UnsuitableSQLiteError(IndexerError):
    """No StorageError, as nothing is wrong with the index, and no rebuild would help."""


@cache
def require_sqlite() -> None:
    need = f"indexer needs SQLite {_dotted(MINIMUM)} or later with FTS5"
    have = f"this Python has SQLite {sqlite3.sqlite_version}"
    if sqlite3.sqlite_version_info < MINIMUM:
        raise UnsuitableSQLiteError(f"{need}, but {have}. {_REMEDY}")
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
        except sqlite3.OperationalError as error:
            raise UnsuitableSQLiteError(f"{need}, but {have} without FTS5. {_REMEDY}") from error


def require_images() -> None:
    """For a database that is loaded from bytes."""
    if not hasattr(sqlite3.Connection, "deserialize"):
        raise UnsuitableSQLiteError(
            f"Reading an old index in place needs SQLite {_dotted(_MINIMUM_FOR_IMAGES)} or later, "
            f"but this Python was built for an older one and has {sqlite3.sqlite_version}. "
            "Bring the old index in with `indexer migrate` instead."
        )


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
