"""Watch chosen folders on Linux, where each one takes a watch from a limited supply.

watchdog's observer can only watch whole trees, `.venv` included, and holds all events back for
half a second after a move. So this uses the inotify reader that lies under it. That reader is
no documented interface, which is why pyproject.toml holds watchdog to one minor version.
"""

import errno
import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from watchdog.observers.inotify_c import (
    CallbackId,
    InotifyConstants,
    InotifyEvent,
    InotifyFD,
    Mask,
    WatchDescriptor,
)

from indexer.daemon.hints import Hints
from indexer.paths import parent
from indexer.workspace import is_relevant

_MASK = Mask(
    InotifyConstants.IN_ATTRIB
    | InotifyConstants.IN_CLOSE_WRITE  # The only sign of a write through a memory map.
    | InotifyConstants.IN_CREATE
    | InotifyConstants.IN_DELETE
    | InotifyConstants.IN_MODIFY
    | InotifyConstants.IN_MOVE
    | InotifyConstants.IN_DONT_FOLLOW
    | InotifyConstants.IN_ONLYDIR
)
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class FolderWatcher:
    def __init__(self, root: Path, hints: Hints) -> None:
        self._root = root
        self._hints = hints
        self._watches: dict[str, tuple[WatchDescriptor, _Listener]] = {}
        # A watch stays with its folder through a move, so those at and below these are renewed.
        self._displaced: deque[str] = deque()
        self._reader = InotifyFD()
        self._reader.start()

    def follow(self, folders: frozenset[str]) -> set[str]:
        displaced = {self._displaced.popleft() for _ in range(len(self._displaced))}
        stale = self._watches.keys() - folders
        if displaced := displaced & self._watches.keys():
            stale.update(folder for folder in self._watches if _is_within(folder, displaced))
        for folder in stale:
            descriptor, listener = self._watches.pop(folder)
            self._reader.remove_callbacks([(descriptor, CallbackId(id(listener)))])
        added = set(folders.difference(self._watches))
        for folder in added:
            self._watch(folder)
        return added

    def is_alive(self) -> bool:
        return self._reader.is_alive()

    def close(self) -> None:
        with suppress(OSError):  # A reader that has died has closed its descriptors.
            self._reader.stop()
        self._reader.join()

    def _watch(self, folder: str) -> None:
        listener = _Listener(folder, self._hints, self._displaced)
        path = os.fsencode(os.path.join(self._root, folder))
        try:
            descriptor = self._reader.add_callback(path, _MASK, listener, CallbackId(id(listener)))
        except OSError as error:
            if error.errno not in _GONE:
                raise
        else:
            self._watches[folder] = descriptor, listener


class _Listener:
    """Receives one folder's events, on the reader's thread."""

    __slots__ = ("_displaced", "_folder", "_hints")

    def __init__(self, folder: str, hints: Hints, displaced: deque[str]) -> None:
        self._folder = folder
        self._hints = hints
        self._displaced = displaced

    def on_event(self, event: InotifyEvent) -> None:
        name = os.fsdecode(event.name)
        path = f"{self._folder}/{name}".strip("/")
        if is_relevant(path if name else "", is_folder=event.is_directory):
            if event.is_directory and not event.is_attrib:
                self._displaced.append(path)
            self._hints.add(path)

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        self._displaced.append(self._folder)
        self._hints.add(self._folder)

    def on_queue_overflow(self) -> None:
        self._displaced.append(self._folder)

    def on_events_lost(self) -> None:
        self._hints.add(None)


def _is_within(folder: str, tops: set[str]) -> bool:
    while folder and folder not in tops:
        folder = parent(folder)
    return folder in tops
