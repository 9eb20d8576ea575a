"""Run Shares side by side in worker processes, or a single one in this process."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from indexer.errors import IndexerError

_WAIT_SECONDS = 0.2


class WorkerError(IndexerError):
    """A worker process could not start, or ended early."""


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Crew:
    def __init__(self, size: int) -> None:
        self.size = size
        self._replies: SimpleQueue[tuple[int, list[Any] | None, bool]] = SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        if size == 1:
            from indexer.sync.share import Share

            self._share = Share()
            return
        try:
            for number in range(size):
                self._start(number)
        except BaseException:
            self.close()
            raise

    def ask(
        self, method: str, arguments: Sequence[tuple[Any, ...]], waiting: Callable[[], None]
    ) -> Iterator[tuple[int, Any]]:
        """Call a method of every Share. Yield each item with the number of its Share."""
        if not self._processes:
            for item in getattr(self._share, method)(*arguments[0]):
                yield 0, item
            return
        for process, given in zip(self._processes, arguments, strict=True):
            assert process.stdin
            with suppress(OSError):  # A worker's death shows in its replies.
                pickle.dump((method, given), process.stdin)
                process.stdin.flush()
        busy = self.size
        while busy:
            try:
                number, items, is_last = self._replies.get(timeout=_WAIT_SECONDS)
            except Empty:
                waiting()
                continue
            if items is None:
                raise WorkerError(
                    "A worker process ended early, perhaps for lack of memory. The index is as it "
                    "was. Try again, or exclude some folders under [tool.indexer]."
                )
            busy -= is_last
            for item in items:
                yield number, item

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def _start(self, number: int) -> None:
        # Not multiprocessing, which would import the caller's main module in each worker.
        # -P keeps the current folder off the path, so no workspace can stand in for a module.
        home = str(Path(__file__).parents[2])
        start = f"import sys, runpy; sys.path.append({home!a}); runpy.run_module"
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"{start}('indexer.sync.worker', None, '__main__')"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=Path(sys.executable).parent,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkerError(
                f"Cannot start a worker process: {error.strerror}. Free some memory and try again."
            ) from error
        self._processes.append(process)
        threading.Thread(target=self._listen, args=(number, process.stdout), daemon=True).start()

    def _listen(self, number: int, stream: IO[bytes]) -> None:
        try:
            with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    items, is_last = pickle.load(stream)
                    self._replies.put((number, items, is_last))
        finally:
            self._replies.put((number, None, True))
