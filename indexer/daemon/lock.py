"""The writer lock: the operating system's lock on a file, which it frees when a process dies.

A locking library only takes and releases. Here a query must also see whether the lock is held, in
a read-only folder and without creating a file, and the holder must notice that its file is gone.
"""

import errno
import os
import sys
from pathlib import Path

from indexer.daemon.errors import DaemonError

if sys.platform == "win32":
    import msvcrt

    _OPEN_FLAGS = 0

    def _lock(descriptor: int, *, shared: bool) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # Windows offers no shared lock here.

else:
    import fcntl

    _OPEN_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK  # The folder can arrive with a checkout.

    def _lock(descriptor: int, *, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


_TAKEN = (errno.EAGAIN, errno.EACCES, errno.EDEADLK)


def writer_folder(database: Path) -> Path:
    """Return the folder of the lock, its holder's record, the requests and the log."""
    return database.with_name(f"{database.name}.writer")


class Lock:
    """A held lock. Its file is never deleted, as two processes could then lock one each."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self._path = path
        self._descriptor = descriptor

    def is_intact(self) -> bool:
        """Say whether the lock still keeps others out: a user can remove its folder."""
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.stat(self._path))
        except OSError:
            return False

    def release(self) -> None:
        os.close(self._descriptor)


def try_lock(database: Path) -> Lock | None:
    from indexer.store.database import prepare_folder

    prepare_folder(database)
    path = writer_folder(database) / "lock"
    descriptor = None
    try:
        path.parent.mkdir(exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | _OPEN_FLAGS, 0o666)
        _lock(descriptor, shared=False)
    except OSError as error:
        if descriptor is not None:
            os.close(descriptor)
            if error.errno in _TAKEN:
                return None
        raise DaemonError(
            f"Cannot lock {path}: {error.strerror}. "
            "Name a writable place on a local disk for the index with --db."
        ) from error
    return Lock(path, descriptor)


def is_locked(database: Path) -> bool:
    """Say whether a writer is alive. This creates nothing, and works in a read-only folder."""
    try:
        descriptor = os.open(writer_folder(database) / "lock", os.O_RDONLY | _OPEN_FLAGS)
    except OSError:
        return False
    try:
        _lock(descriptor, shared=True)
    except OSError as error:
        return error.errno in _TAKEN
    finally:
        os.close(descriptor)
    return False
