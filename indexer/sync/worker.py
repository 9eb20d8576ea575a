"""A worker process: run a Shard for the engine, until the engine's pipe closes."""

import gc
import os
import pickle
import signal
import time

from indexer.children import Pipe
from indexer.sync.shard import Shard

_BATCH_SECONDS = 0.1
_LARGE_FRAME = 1 << 17


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The engine decides when to stop.
    gc.disable()  # Nearly all that is made here lives until the process ends.
    pipe = Pipe()
    shard = Shard()
    for task in map(pickle.loads, pipe.requests()):
        batch, due = [], time.monotonic() + _BATCH_SECONDS
        for item in task(shard):
            batch.append(item)
            if time.monotonic() > due:
                _send(pipe, batch, is_last=False)
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        _send(pipe, batch, is_last=True)
    os._exit(0)  # The engine is gone. Freeing millions of objects would only take time.


def _send(pipe: Pipe, items: list[object], *, is_last: bool) -> None:
    pipe.send(pickle.dumps((items, is_last)))


if __name__ == "__main__":
    # CPython maps and unmaps a small block of memory each time that a recursion crosses its end.
    # One large frame gets a block with room for all the frames above it. On NetworkX that saves
    # a third of the workers' page faults, and about 2% of a rebuild's CPU time.
    main.__code__ = main.__code__.replace(co_stacksize=_LARGE_FRAME)
    try:
        main()
    except Exception:
        import traceback

        traceback.print_exc()  # The engine reads this.
        os._exit(1)
