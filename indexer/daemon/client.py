"""Bring an index up to date from any process, whoever holds the writer lock."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.daemon.errors import BusyError, DaemonError
from indexer.daemon.holder import Holder, Role, WriterLease, current_holder, new_token
from indexer.daemon.lock import is_locked, writer_folder
from indexer.daemon.mailbox import Request
from indexer.errors import IndexerError
from indexer.progress import Progress
from indexer.workspace import default_database

if TYPE_CHECKING:
    from indexer.sync import Update

# A working holder gives a sign of life five times a second, so this much silence is no accident.
SILENCE_SECONDS = 15.0
_POLL_SECONDS = 0.01
_STOP_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class DaemonStatus:
    pid: int
    started_by: Role  # "foreground", "detached", "mcp", "lsp" or "explore".
    started_at: str
    root: str
    is_ready: bool  # It has caught up once, and watches.
    is_polling: bool
    stage: str | None  # What it is busy with.
    problem: str | None  # Why its last update failed.
    log: str | None


def daemon_status(database: Path) -> DaemonStatus | None:
    holder = current_holder(database)
    return status_of(holder, database) if holder and holder.is_daemon else None


def refresh(
    root: Path, database: Path, *, rebuild: bool = False, progress: Progress | None = None
) -> "Update":
    """Update or rebuild the index: here, through its daemon, or after another writer."""
    while (update := _try_refresh(root, database, rebuild, progress)) is None:
        pass
    return update


def catch_up(
    root: Path,
    database: Path,
    progress: Progress | None = None,
    on_update: Callable[["Update"], None] = lambda _: None,
) -> str | None:
    """Include every save made so far. Return a notice if that failed and an older graph serves.

    The disk is compared with the index even beside a daemon, as file events can be late or lost.
    """
    try:
        while _is_behind(root, database):
            if update := _try_refresh(root, database, False, progress):
                on_update(update)
                break
    except IndexerError as error:
        if not _is_readable(database):
            raise
        return f"The index could not be updated, so this answer may be stale. {error}"
    return None


@contextmanager
def writer_lock(database: Path) -> Iterator[None]:
    """Be the only writer. This waits for a command, and raises `BusyError` beside a daemon."""
    while not (lease := WriterLease.try_begin(database, database.parent, "command", new_token())):
        holder = current_holder(database)
        if holder and holder.is_daemon:
            raise BusyError(f"{database} is in use by {holder.title}. Run `indexer stop` first.")
        wait_for(database, holder)
    with lease, lease.working():
        yield


def stop_daemon(database: Path) -> DaemonStatus | None:
    """Stop the index's daemon and wait until it lets go. Return None if there was none."""
    holder = current_holder(database)
    if holder is None or not holder.is_daemon:
        return None
    deadline = time.monotonic() + _STOP_SECONDS
    with Request(database, holder.token, "stop"):
        if wait_for(database, holder, until=lambda _: time.monotonic() > deadline):
            raise BusyError(
                f"{holder.title} does not stop. End that process: the index will stay intact."
            )
    return status_of(holder, database)


def status_of(holder: Holder, database: Path) -> DaemonStatus:
    return DaemonStatus(
        pid=holder.pid,
        started_by=holder.role,
        started_at=holder.started_at,
        root=holder.root,
        is_ready=holder.is_ready,
        is_polling=holder.is_polling,
        stage=holder.stage or None,
        problem=holder.problem or None,
        log=None if holder.role == "foreground" else str(log_path(database)),
    )


def log_path(database: Path) -> Path:
    return writer_folder(database) / "daemon.log"


def wait_for(
    database: Path,
    holder: Holder | None,
    progress: Progress | None = None,
    until: Callable[[Holder | None], bool] = lambda _: False,
) -> bool:
    """Wait until `holder` lets go of the lock (False) or `until` holds (True)."""
    token = holder and holder.token
    heard_at = time.monotonic()
    while not until(holder):
        time.sleep(_POLL_SECONDS)
        latest = current_holder(database)
        if (latest and latest.token) != token or (latest is None and not is_locked(database)):
            return False
        if latest != holder:
            holder, heard_at = latest, time.monotonic()
            if progress and holder and holder.stage:
                progress(holder.stage, holder.done, holder.total)
        elif time.monotonic() - heard_at > SILENCE_SECONDS:
            raise BusyError(
                f"{database} is locked by {holder.title if holder else 'another process'}, "
                "which does not answer. Resume or end that process."
            )
    return True


def _try_refresh(
    root: Path, database: Path, rebuild: bool, progress: Progress | None
) -> "Update | None":
    """Return None once another writer has come or gone without doing this work."""
    if not os.path.isdir(root):  # Taking the lock would create it.
        raise DaemonError(f"Cannot index {root}: there is no such folder. Check the path.")
    if lease := WriterLease.try_begin(database, root, "command", new_token()):
        with lease, lease.working(progress) as advance:
            from indexer.sync import Engine

            with closing(Engine(root, database)) as engine:
                return engine.rebuild(advance) if rebuild else engine.update(None, advance)
    holder = current_holder(database)
    if holder is None or not holder.is_daemon:
        wait_for(database, holder, progress)
        return None
    # In its default place, an index tells its root even where a container gives it another path.
    if database != default_database(root) and holder.root != os.path.realpath(root):
        raise BusyError(
            f"{database} is kept for {holder.root} by {holder.title}. "
            "Run `indexer stop`, or name another index with --db."
        )
    with Request(database, holder.token, "rebuild" if rebuild else "update") as request:
        wait_for(database, holder, progress, until=lambda _: not request.is_open())
        update = request.result()
    if update is None and (latest := current_holder(database)) and latest.token == holder.token:
        raise DaemonError(
            f"The daemon could not reply. Check that the disk of {database} has room."
        )
    return update


def _is_behind(root: Path, database: Path) -> bool:
    from indexer.sync import pending

    try:
        return not os.path.exists(database) or bool(pending(root, database))
    except IndexerError:
        return True  # The writer mends this or explains it.


def _is_readable(database: Path) -> bool:
    """Say whether some update has been committed, so that there is a graph to answer from."""
    from indexer.store.database import explained, open_reader

    try:
        with closing(open_reader(database)) as connection, explained(database):
            return bool(connection.execute("SELECT 1 FROM files LIMIT 1").fetchall())
    except IndexerError:
        return False
