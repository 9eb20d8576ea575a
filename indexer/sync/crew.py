"""Run Shares side by side in worker processes, or a single one in this process."""

import os
import pickle
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

from indexer.errors import IndexerError

if TYPE_CHECKING:
    from indexer.sync.share import Share

# Before each pickled list of a worker's items: its size, and whether it ends the answer.
HEADER = struct.Struct("Q?")

# Less source than this does not repay a process's start.
_BYTES_PER_WORKER = 250_000
# Each worker holds its own copy of what the shared code resolves to.
_MAX_WORKERS = 8
_WAIT_SECONDS = 0.2
_PIPE_BYTES = 1 << 20


class WorkerError(IndexerError):
    """A worker process could not start, or ended early."""


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Crew:
    def __init__(self, workers: int | None) -> None:
        self._least = workers or 1
        self._most = workers or min(usable_cores(), _MAX_WORKERS)
        self._replies: SimpleQueue[tuple[int, bytes | None, bool]] = SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []

    @property
    def size(self) -> int:
        return len(self._processes) or 1

    def grow_for(self, source_bytes: int) -> None:
        """Start the workers that this much source repays. Do so before asking anything."""
        size = max(self._least, min(self._most, source_bytes // _BYTES_PER_WORKER))
        if size > 1:
            for number in range(len(self._processes), size):
                self._start(number)

    def ask(
        self,
        method: str,
        arguments: Sequence[tuple[Any, ...]],
        waiting: Callable[[bool], bool],
        *,
        is_final: bool = False,
    ) -> Iterator[tuple[int, Any]]:
        """Call a method of every Share. Yield each item with the number of its Share.

        With no reply at hand, `waiting` is told whether a worker is idle. It says if it did work.
        """
        if not self._processes:
            for item in getattr(self._share, method)(*arguments[0]):
                yield 0, item
            return
        for process, given in zip(self._processes, arguments, strict=True):
            assert process.stdin
            with suppress(OSError):  # A worker's death shows in its replies.
                pickle.dump((method, given), process.stdin)
                process.stdin.flush()
        busy = set(range(self.size))
        while busy:
            if self._replies.empty() and waiting(len(busy) < self.size):
                continue
            try:
                number, data, is_last = self._replies.get(timeout=_WAIT_SECONDS)
            except Empty:
                continue
            if data is None:
                if is_final and number not in busy:
                    continue
                raise WorkerError(
                    "A worker process ended early, perhaps for lack of memory. The index is as it "
                    "was. Try again, or exclude some folders under [tool.indexer]."
                )
            if is_last:
                busy.remove(number)
                if is_final:
                    self._processes[number].kill()  # This frees its memory at once.
            for item in pickle.loads(data):
                yield number, item

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    @cached_property
    def _share(self) -> "Share":
        from indexer.sync.share import Share

        return Share()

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
        for pipe in (process.stdin, process.stdout):
            assert pipe
            _widen(pipe)
        threading.Thread(target=self._listen, args=(number, process.stdout), daemon=True).start()

    def _listen(self, number: int, stream: IO[bytes]) -> None:
        """Replies wait as bytes, which take a fraction of the room that their objects do."""
        try:
            with stream, suppress(OSError, struct.error):
                while True:
                    size, is_last = HEADER.unpack(stream.read(HEADER.size))
                    data = stream.read(size)
                    if len(data) < size:
                        break
                    self._replies.put((number, data, is_last))
        finally:
            self._replies.put((number, None, True))


def _widen(pipe: IO[bytes]) -> None:
    """Let a writer go on while its reader waits for a core."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
