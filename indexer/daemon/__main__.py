"""The process behind `detach` and `background`. Its arguments are private to `launch`."""

import os
import sys
import threading
from functools import partial
from pathlib import Path
from typing import cast

from indexer.daemon import log
from indexer.daemon.client import log_path
from indexer.daemon.errors import BusyError, describe
from indexer.daemon.holder import SERVER_ROLES, Role
from indexer.daemon.launch import run_until_signal
from indexer.daemon.loop import Plan


def main(root: str, database: str, role: str, token: str, source: str) -> int:
    report = partial(log.append, log_path(Path(database)))
    plan = Plan(Path(root), Path(database), cast(Role, role), report, source == "poll", token=token)
    if role in SERVER_ROLES:
        _stop_with_parent(plan.stop)
    try:
        run_until_signal(plan)
    except Exception as error:
        if not isinstance(error, BusyError):  # The log is the other daemon's.
            report(describe(error))
        sys.stderr.buffer.write(f"{describe(error)}\n".encode(errors="replace"))
        return 1
    return 0


def _stop_with_parent(stop: threading.Event) -> None:
    """The parent holds the other end of standard input, which closes however the parent ends."""
    lifeline = os.dup(0)
    # On Windows, a child that inherits a pipe hangs at its start while someone reads from it.
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        os.read(lifeline, 1)
        stop.set()

    threading.Thread(target=wait, daemon=True).start()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
