"""Turn watchdog's file events into hints. Handlers only take notes: an error ends their thread."""

import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from watchdog import events
from watchdog.utils import UnsupportedLibcError

from indexer.daemon.hints import Hints
from indexer.paths import parent
from indexer.workspace import is_relevant

if TYPE_CHECKING:
    from watchdog.observers.api import BaseObserver

# The daemon reports what matters itself.
logging.getLogger("watchdog").addHandler(logging.NullHandler())

# Reads raise events too, so the wanted ones are listed.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
    events.FileAttribEvent,
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
]


class Watcher(Protocol):
    def follow(self, folders: frozenset[str]) -> set[str]:
        """Watch exactly these folders. Return those in which changes may have gone unseen.

        Raise OSError if the system refuses.
        """

    def is_alive(self) -> bool: ...

    def close(self) -> None: ...


def open_watcher(root: Path, hints: Hints) -> Watcher:
    """Raise OSError where file events are not to be had."""
    if sys.platform in ("darwin", "win32"):
        return TreeWatcher(root, hints)
    try:
        from indexer.daemon.inotify import FolderWatcher
    except (ImportError, UnsupportedLibcError) as error:
        # The BSDs' kqueue would hold every file open, those in ignored trees included.
        raise OSError("this system has no suitable file events") from error
    return FolderWatcher(root, hints)


class TreeWatcher(events.FileSystemEventHandler):
    """One watch on the whole tree, for systems on which that costs no more than one folder.

    watchdog ignores the flag with which FSEvents says that it dropped events. On macOS, only the
    daemon's periodic full scan, or a query, finds the changes that they stood for.
    """

    def __init__(self, root: Path, hints: Hints) -> None:
        self._root = root
        self._hints = hints
        self._folders: frozenset[str] = frozenset()
        self._observer = _observer()
        try:
            self._observer.schedule(self, str(root), recursive=True, event_filter=_CHANGES)
            self._observer.start()
        except OSError:
            self._observer.stop()
            raise

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._hints.add(None)
            return
        for absolute in map(Path, map(os.fsdecode, (event.src_path, event.dest_path))):
            if not absolute.is_relative_to(self._root):
                continue
            path = absolute.relative_to(self._root).as_posix()
            # Windows cannot tell whether a deleted path was a folder.
            is_folder = event.is_directory or path in self._folders
            if parent(path) in self._folders and (is_folder or is_relevant(path)):
                self._hints.add(path)

    def follow(self, folders: frozenset[str]) -> set[str]:
        before, self._folders = self._folders, folders
        return set(folders - before)

    def is_alive(self) -> bool:
        threads = (self._observer, *self._observer.emitters)
        return all(thread.is_alive() for thread in threads)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()


def _observer() -> "BaseObserver":
    if sys.platform == "win32":
        from watchdog.observers import winapi
        from watchdog.observers.read_directory_changes import WindowsApiObserver

        # By default a read counts as a change of attributes, even the daemon's own.
        changes = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        return WindowsApiObserver(notify_filter=changes)
    from watchdog.observers import Observer

    return Observer()
