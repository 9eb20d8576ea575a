"""Read another workspace's index without changing its files, and make a copy of it our own."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from indexer.progress import Progress
from indexer.store import statements
from indexer.store.database import REVISION, connect, prepare_folder, revision_of, verify
from indexer.store.dependencies import ACTIVE
from indexer.store.errors import DamagedIndexError, StorageError
from indexer.store.imported import forget_imported
from indexer.store.observed import forget_record
from indexer.workspace import is_racy, stamp_of

_LOGS = ("-wal", "-journal")
_PAGES_PER_STEP = 4096
_BUSY_SECONDS = 0.2
_SETTLE_SECONDS = 0.06
_ATTEMPTS = 3


class _OverwrittenError(StorageError):
    """What was read without a lock may mix two states."""


@contextmanager
def untouched(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction on an index of this revision. No file of it is created or written."""
    path = path.resolve()
    stamp = stamp_of(path.stat())
    # Even a reader creates a log and writes to its shared memory, unless it is told not to.
    has_log = any(_has_content(f"{path}{ending}") for ending in _LOGS)
    options = "mode=ro&readonly_shm=1" if has_log else "mode=ro&immutable=1"
    with closing(connect(path, options, _BUSY_SECONDS)) as connection:
        connection.execute("BEGIN")
        if revision_of(connection, path) != REVISION:
            raise StorageError(f"{path} is empty, or has an older schema.")
        yield connection
    if not has_log and stamp_of(path.stat()) != stamp:
        raise _OverwrittenError(f"{path} changed while it was read.")


@contextmanager
def drafted_from(source: Path, database: Path, progress: Progress) -> Iterator[Path]:
    """Yield a sound copy of `source`, which becomes `database` if the block ends well.

    The caller holds the writer lock of `database`, which does not exist, and closes the copy.
    """
    draft = _draft_of(database)
    prepare_folder(database)
    try:
        _copy(source, draft, progress)
        with closing(connect(draft, "mode=rw")) as connection:
            connection.execute(f"PRAGMA mmap_size = {draft.stat().st_size}").fetchall()
            verify(connection, draft)
            if connection.execute("PRAGMA foreign_key_check").fetchall():
                raise DamagedIndexError(source, "rows refer to others that are missing")
            _disown(connection)
        yield draft
        if any(_has_content(f"{draft}{ending}") for ending in _LOGS):
            raise StorageError(f"{draft} is still open, or its log could not be written back.")
        _remove(database)  # SQLite would replay the log of a deleted index over the new one.
        draft.rename(database)
    finally:
        _remove(draft)


def discard_draft(database: Path) -> None:
    """Remove what a killed process left of a copy."""
    if os.path.isfile(draft := _draft_of(database)):
        _remove(draft)


def _copy(source: Path, draft: Path, progress: Progress) -> None:
    def report(_status: int, left: int, total: int) -> None:
        progress("copying", total - left, total)

    for attempts_left in reversed(range(_ATTEMPTS)):
        _remove(draft)
        # Only a stamp that has settled is sure to show a write during the copy.
        if is_racy(stamp_of(source.stat())):
            time.sleep(_SETTLE_SECONDS)
        try:
            with untouched(source) as original, closing(connect(draft, "mode=rwc")) as copy:
                original.backup(copy, pages=_PAGES_PER_STEP, progress=report)
            return
        except _OverwrittenError:
            if not attempts_left:
                raise


def _disown(connection: sqlite3.Connection) -> None:
    """Drop what the other workspace was given, and a rebuild here would not have."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        forget_imported(connection)
        forget_record(connection)
        for name in ACTIVE, "updated_at":
            connection.execute(statements.DELETE_PROPERTY, {"name": name})


def _draft_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.draft")


def _remove(database: Path) -> None:
    for ending in *_LOGS, "-shm", "":
        Path(f"{database}{ending}").unlink(missing_ok=True)


def _has_content(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False
