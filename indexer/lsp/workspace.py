"""One of the editor's folders: its index, kept current, and the names that its files go by."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from pygls.uris import from_fs_path, to_fs_path

from indexer.api.editing import EditorIndex
from indexer.api.pulse import work_on
from indexer.daemon import background
from indexer.progress import Progress
from indexer.vocabulary import Confidence

T = TypeVar("T")

_DAEMON_START_SECONDS = 5.0


class _Closed(Exception):
    """Ends the indexing, or the wait for it, when the editor has left."""


class Workspace:
    def __init__(
        self, folder: Path, database: Path | None, min_confidence: Confidence, progress: Progress
    ) -> None:
        """`folder` is the root as the editor spells it, which may be through a link."""
        self.index = EditorIndex(folder, database, min_confidence, self._advance)
        self._folder = folder
        self._root = self.index.root
        self._progress = progress
        self._is_closed = False
        self._is_behind = True
        self._lock = asyncio.Lock()
        self._uris: dict[str, str] = {}
        self._daemon = ExitStack()
        self._daemon.enter_context(background(self._root, self.index.database, "lsp"))
        self._started = time.monotonic()

    def close(self) -> None:
        self._is_closed = True
        self._daemon.close()

    def path_of(self, uri: str) -> str | None:
        """None for a file that lies elsewhere, or on no disk."""
        if (written := to_fs_path(uri)) is None or "\0" in written:
            return None
        real = Path(os.path.realpath(written))
        if not real.is_relative_to(self._root):
            return None
        path = real.relative_to(self._root).as_posix()
        self._uris[path] = uri  # Under another spelling, the editor would open it a second time.
        return path

    def uri_of(self, path: str) -> str:
        if path not in self._uris:
            self._uris[path] = from_fs_path(str(self._folder / path)) or ""
        return self._uris[path]

    def note_save(self) -> None:
        self._is_behind = True

    async def ask(self, question: Callable[[EditorIndex], T]) -> T:
        """Answer on another thread, once the index has the editor's saves."""
        # A cancelled request must not break off what the others are waiting for.
        await asyncio.shield(self.catch_up())
        return await asyncio.to_thread(question, self.index)

    async def catch_up(self) -> None:
        """While a daemon follows the disk and is idle, only the editor's own saves need a scan."""
        async with self._lock:
            work = work_on(self.index.database)
            is_followed = work.is_watched and not (work.stage or work.problem)
            if self._is_behind or self.index.is_stale or not is_followed:
                self._is_behind = False
                try:
                    await asyncio.to_thread(self._catch_up)
                except BaseException:
                    self._is_behind = True
                    raise

    def _catch_up(self) -> None:
        # If this process made the first build, it would be slow meanwhile and stay large.
        while time.monotonic() < self._started + _DAEMON_START_SECONDS and not self._is_closed:
            work = work_on(self.index.database)
            if work.is_watched or work.stage or work.problem:
                break
            time.sleep(0.02)
        if not self._is_closed:
            self.index.catch_up()

    def _advance(self, stage: str, done: int, total: int) -> None:
        if self._is_closed:
            raise _Closed
        self._progress(stage, done, total)
