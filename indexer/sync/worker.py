"""A worker process: run a Share for the engine, until the engine's pipe closes."""

import gc
import os
import pickle
import signal
import sys
import time

from indexer.sync.share import Share

_BATCH_SECONDS = 0.05


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The engine decides when to stop.
    gc.disable()  # Nearly all that is made here lives until the process ends.
    share, replies = Share(), sys.stdout.buffer
    while True:
        method, arguments = pickle.load(sys.stdin.buffer)
        batch, due = [], time.monotonic() + _BATCH_SECONDS
        for item in getattr(share, method)(*arguments):
            batch.append(item)
            if time.monotonic() > due:
                pickle.dump((batch, False), replies)
                replies.flush()
                batch, due = [], time.monotonic() + _BATCH_SECONDS
        pickle.dump((batch, True), replies)
        replies.flush()


if __name__ == "__main__":
    try:
        main()
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # The engine is gone. Freeing millions of objects would only take time.
