"""Hold the writer lock, and tell other processes who holds it and how the work goes.

The record counts only while the lock is held, so a crash leaves nothing to clean up.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from indexer.daemon.lock import Lock, is_locked, try_lock, writer_folder
from indexer.progress import Progress

# A command writes once and leaves. The other roles are daemons.
Role = Literal["command", "foreground", "detached", "mcp", "lsp", "explore"]
# The daemon of a server ends with it, and stands by while another has the index.
SERVER_ROLES = ("mcp", "lsp", "explore")

_HEARTBEAT_SECONDS = 0.2
_RECORD = "holder.json"
_TITLES = {
    "command": "another indexer command",
    "foreground": "`indexer watch`",
    "detached": "`indexer watch --detach`",
    "mcp": "the daemon of an MCP server",
    "lsp": "the daemon of a language server",
    "explore": "the daemon of `indexer explore`",
}


class Holder(NamedTuple):
    token: str  # Unlike a process id, this is never reused, and means the same in a container.
    pid: int
    role: Role
    root: str
    started_at: str
    is_ready: bool = False  # A daemon has caught up, and watches.
    is_polling: bool = False
    problem: str = ""  # Why the last update failed.
    stage: str = ""
    done: int = 0
    total: int = 0
    beats: int = 0  # Rises while the holder works, which tells a busy one from a suspended one.

    @property
    def is_daemon(self) -> bool:
        return self.role != "command"

    @property
    def title(self) -> str:
        return f"{_TITLES[self.role]} (process {self.pid})"


def new_token() -> str:
    return os.urandom(8).hex()


def current_holder(database: Path) -> Holder | None:
    """Return None if the lock is free, or if its holder has yet to say who it is."""
    if not is_locked(database):
        return None
    try:
        holder = Holder(**json.loads((writer_folder(database) / _RECORD).read_bytes()))
        return holder if holder.role in _TITLES and holder.token.isalnum() else None
    except (OSError, ValueError, TypeError, AttributeError):
        return None


def write_json(path: Path, value: object) -> None:
    """Write so that a reader sees the whole of the old content or of the new."""
    draft = path.with_name(f"{new_token()}.draft")
    try:
        with draft.open("x", encoding="ascii") as stream:
            json.dump(value, stream)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


class WriterLease:
    """The writer lock while a process holds it, with the record that tells others who that is."""

    def __init__(self, database: Path, lock: Lock, holder: Holder) -> None:
        self.holder = holder
        self.is_intact = lock.is_intact
        self._lock = lock
        self._record = writer_folder(database) / _RECORD
        with suppress(OSError):
            self._record.unlink()  # A crashed holder's, which must go even on a full disk.
        self.publish(holder)

    @classmethod
    def try_begin(cls, database: Path, root: Path, role: Role, token: str) -> "WriterLease | None":
        lock = try_lock(database)
        if lock is None:
            return None
        now = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())
        return cls(database, lock, Holder(token, os.getpid(), role, str(root), now))

    def __enter__(self) -> "WriterLease":
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_intact():
            with suppress(OSError):
                self._record.unlink()
        self._lock.release()

    def publish(self, holder: Holder) -> None:
        self.holder = holder
        if self.is_intact():
            with suppress(OSError):  # The work matters more than the news of it.
                write_json(self._record, holder._asdict())

    @contextmanager
    def working(self, progress: Progress | None = None) -> Iterator[Progress]:
        """Publish signs of life, with whatever the yielded callback was last told."""
        latest = ("", 0, 0)
        finished = threading.Event()

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal latest
            latest = (stage, done, total)
            if progress:
                progress(stage, done, total)

        def beat() -> None:
            while not finished.wait(_HEARTBEAT_SECONDS):
                stage, done, total = latest
                beats = self.holder.beats + 1
                self.publish(self.holder._replace(stage=stage, done=done, total=total, beats=beats))
            if self.holder.stage:
                self.publish(self.holder._replace(stage="", done=0, total=0))

        heart = threading.Thread(target=beat, name="indexer heartbeat", daemon=True)
        heart.start()
        try:
            yield advance
        finally:
            finished.set()
            heart.join()
