"""Run Shards side by side in worker processes, or a single one in this process."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

from indexer.children import Child
from indexer.errors import IndexerError
from indexer.sync.shard import Shard

T = TypeVar("T")
Task = Callable[[Shard], Iterator[T]]  # A method of Shard with its arguments. It is pickled.

# Less source than this does not repay a process's start.
_BYTES_PER_WORKER = 250_000
# Each worker holds its own copy of what the shared code resolves to.
_MAX_WORKERS = 8
_WAIT_SECONDS = 0.2


class WorkerError(IndexerError):
    """A worker process could not start, or ended early."""


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def worker_limit() -> int:
    return min(usable_cores(), _MAX_WORKERS)


class WorkerPool:
    def __init__(self, workers: int | None) -> None:
        self._least = workers or 1
        self._most = workers or worker_limit()
        # Replies wait as bytes, which take a fraction of the room that their objects do.
        self._replies: SimpleQueue[tuple[int, bytes | None]] = SimpleQueue()
        self._processes: list[Child] = []
        self._own_shard = Shard()

    @property
    def size(self) -> int:
        return len(self._processes) or 1

    def grow_for(self, source_bytes: int, at_most: int = sys.maxsize) -> None:
        """Start the workers that this much source repays. Do so before asking anything."""
        size = min(at_most, max(self._least, min(self._most, source_bytes // _BYTES_PER_WORKER)))
        if size > 1:
            for number in range(len(self._processes), size):
                self._start(number)

    def run(
        self, tasks: Sequence[Task[T]], waiting: Callable[[bool], bool], *, is_final: bool = False
    ) -> Iterator[tuple[int, T]]:
        """Give each Shard its task. Yield each item with the number of its Shard.

        With no reply at hand, `waiting` is told whether a worker is idle. It says if it did work.
        """
        if not self._processes:
            yield from ((0, item) for item in tasks[0](self._own_shard))
            return
        for process, task in zip(self._processes, tasks, strict=True):
            process.send(pickle.dumps(task))
        busy = set(range(self.size))
        while busy:
            if self._replies.empty() and waiting(len(busy) < self.size):
                continue
            try:
                number, data = self._replies.get(timeout=_WAIT_SECONDS)
            except Empty:
                continue
            if data is None:
                if is_final and number not in busy:
                    continue
                raise WorkerError(
                    f"A worker process ended early ({self._processes[number].cause_of_end()}). "
                    "The index is as it was. Try again, or exclude some folders under "
                    "[tool.indexer]."
                )
            items, is_last = pickle.loads(data)
            if is_last:
                busy.remove(number)
                if is_final:
                    self._processes[number].kill()  # This frees its memory at once.
            for item in items:
                yield number, item

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.close()

    def _start(self, number: int) -> None:
        try:
            process = Child("indexer.sync.worker", lambda data: self._replies.put((number, data)))
        except OSError as error:
            raise WorkerError(
                f"Cannot start a worker process: {error.strerror}. Free some memory and try again."
            ) from error
        self._processes.append(process)
