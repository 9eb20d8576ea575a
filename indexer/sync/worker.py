"""A worker process: run a Share for the engine, until the engine's pipe closes."""

import gc
import os
import pickle
import signal
import sys
import time

from indexer.extract import extract
from indexer.sync.crew import HEADER
from indexer.sync.share import Share

_BATCH_SECONDS = 0.1
_LARGE_FRAME = 1 << 17


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The engine decides when to stop.
    gc.disable()  # Nearly all that is made here lives until the process ends.
    share = Share()
    extract(b"")  # This loads the parser while the engine is still scanning.
    while True:
        method, arguments = pickle.load(sys.stdin.buffer)
        batch, due = [], time.monotonic() + _BATCH_SECONDS
        for item in getattr(share, method)(*arguments):
            batch.append(item)
            if time.monotonic() > due:
                _send(batch, is_last=False)
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        _send(batch, is_last=True)


def _send(items: list[object], *, is_last: bool) -> None:
    data, replies = pickle.dumps(items), sys.stdout.buffer
    replies.write(HEADER.pack(len(data), is_last))
    replies.write(data)
    replies.flush()


if __name__ == "__main__":
    # CPython maps and unmaps a small block of memory each time that a recursion crosses its end.
    # One large frame gets a block with room for all the frames above it.
    main.__code__ = main.__code__.replace(co_stacksize=_LARGE_FRAME)
    try:
        main()
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # The engine is gone. Freeing millions of objects would only take time.
