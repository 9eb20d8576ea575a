"""Gather the paths that events name, until the disk has been quiet for a moment."""

import threading
import time

# Long enough for the steps of one save to arrive together.
QUIET_SECONDS = 0.025
# A file that is written without pause must not hold the others back.
LONGEST_DELAY_SECONDS = 0.5
# Beyond this many hints, a full scan is as cheap and needs no memory.
MOST_HINTS = 5_000


class Hints:
    """Filled by watchers' threads, and emptied by the daemon's."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._paths: set[str] | None = set()  # None asks for a full scan.
        self._first_at = self._last_at = 0.0

    def add(self, path: str | None) -> None:
        """Note that a file or folder may have changed; with None, that anything may have."""
        with self._changed:
            self._last_at = time.monotonic()
            if self.is_empty():
                self._first_at = self._last_at
                self._changed.notify()
            if path is None or self._paths is None or len(self._paths) >= MOST_HINTS:
                self._paths = None
            else:
                self._paths.add(path)

    def wait(self, seconds: float) -> bool:
        """Wait for a batch to be due, for at most `seconds`."""
        deadline = time.monotonic() + seconds
        with self._changed:
            while True:
                due_at = min(self._last_at + QUIET_SECONDS, self._first_at + LONGEST_DELAY_SECONDS)
                if self.is_empty():
                    due_at = float("inf")
                now = time.monotonic()
                if now >= min(due_at, deadline):
                    return now >= due_at
                self._changed.wait(min(due_at, deadline) - now)

    def take(self) -> set[str] | None:
        with self._changed:
            paths, self._paths = self._paths, set()
        return paths

    def is_empty(self) -> bool:
        return self._paths is not None and not self._paths
