"""Start a daemon: in this process, detached from it, or for as long as a server runs."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from indexer.daemon.client import DaemonStatus, status_of
from indexer.daemon.errors import DaemonError
from indexer.daemon.holder import SERVER_ROLES, Role, current_holder, new_token
from indexer.progress import Progress

if TYPE_CHECKING:
    from subprocess import Popen

    from indexer.daemon.loop import Plan, Report

_POLL_SECONDS = 0.03
_EXIT_SECONDS = 2.0


def watch(
    root: Path,
    database: Path,
    report: "Report",
    *,
    poll: bool = False,
    progress: Progress | None = None,
) -> None:
    """Be the daemon until a signal or `stop_daemon` ends it. Call this on the main thread."""
    from indexer.daemon.loop import Plan

    root = Path(os.path.realpath(root))
    run_until_signal(Plan(root, database.absolute(), "foreground", report, poll, progress))


def detach(
    root: Path, database: Path, *, poll: bool = False, progress: Progress | None = None
) -> DaemonStatus:
    """Start a daemon that outlives this process, and return once it has caught up."""
    import tempfile
    import threading

    token = new_token()
    with tempfile.TemporaryFile() as complaints:
        process = _spawn(root, database, "detached", token, poll, complaints)
        # In a long-lived caller, the daemon would otherwise end as a zombie.
        threading.Thread(target=process.wait, daemon=True).start()
        try:
            while process.returncode is None:
                holder = current_holder(database)
                if holder and holder.token == token and holder.is_ready:
                    return status_of(holder, database)
                if holder and holder.stage and progress:
                    progress(holder.stage, holder.done, holder.total)
                time.sleep(_POLL_SECONDS)
        except BaseException:
            process.terminate()
            raise
        complaints.seek(0)
        lines = complaints.read().decode(errors="replace").strip().splitlines()
    # After any other ending, the lines are only what Python printed as it started.
    if lines and process.returncode == 1:
        raise DaemonError(lines[-1])
    raise DaemonError("The daemon ended while starting. Run `indexer watch` to see why.")


@contextmanager
def background(root: Path, database: Path, role: Role = "mcp") -> Iterator[None]:
    """Keep the index current for as long as this block, or this process, lasts.

    This returns at once and prints nothing. While another daemon serves the index, ours stands by
    to take over. Queries still call `catch_up`, which also works if no daemon could start.
    """
    import subprocess

    process = None
    with suppress(DaemonError):
        process = _spawn(root, database, role, new_token(), False, None)
    try:
        yield
    finally:
        if process and process.stdin:
            process.stdin.close()
            try:
                process.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()  # Safe at any moment, as a batch is one transaction.
                process.wait()


def run_until_signal(plan: "Plan") -> None:
    import signal

    from indexer.daemon.loop import Stopped, run

    def stop(*_: object) -> None:
        # Only the first signal interrupts, so that a second cannot break off the clean-up.
        for number in numbers:
            signal.signal(number, lambda *_: None)
        plan.stop.set()  # In case the exception lands where Python discards it.
        raise Stopped

    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        numbers.append(signal.SIGHUP)
    previous = {number: signal.getsignal(number) for number in numbers}
    try:
        with suppress(Stopped):
            for number in numbers:
                signal.signal(number, stop)
            run(plan)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _spawn(
    root: Path, database: Path, role: Role, token: str, poll: bool, complaints: IO[bytes] | None
) -> "Popen[bytes]":
    import subprocess

    from indexer.children import start_python

    places = os.path.realpath(root), str(database.absolute())
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return start_python(
            "indexer.daemon",
            *(*places, role, token, "poll" if poll else "events"),
            stdin=subprocess.PIPE if role in SERVER_ROLES else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaints or subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as error:
        raise DaemonError(
            f"Cannot start the daemon: {error.strerror}. Run `indexer watch` in the foreground."
        ) from error
