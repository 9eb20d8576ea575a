"""Run the real command with one fault staged: `staged.py FAULT ARGUMENT COMMAND...`."""

import ctypes
import errno
import os
import signal
import sys
import time
from itertools import count
from pathlib import Path

from indexer.cli import main


def on_progress(action):
    """Call `action(stage)` wherever the engine reports progress."""
    from indexer.daemon.holder import Tenure

    working = Tenure.working

    def staged(self, progress=None):
        def advance(stage, done, total):
            action(stage, lambda: progress and progress(stage, done, total))
            if progress:
                progress(stage, done, total)

        return working(self, advance)

    Tenure.working = staged


def pause(folder):
    """Stand still in the stage that the file `hold` names, and say so by creating `held`."""
    hold = Path(folder, "hold")

    def wanted():
        try:
            return hold.read_text()
        except FileNotFoundError:
            return None

    def action(stage, report):
        if wanted() == stage:
            Path(folder, "held").touch()
            while wanted() == stage:
                report()
                time.sleep(0.01)

    on_progress(action)


def die(step):
    """Be killed at the given report of progress."""
    steps = count()
    on_progress(lambda *_: next(steps) == int(step) and os.kill(os.getpid(), signal.SIGKILL))


def ration_watches(allowed):
    """Refuse further watches as the kernel does. Its real limit belongs to the whole machine."""
    from watchdog.observers import inotify_c

    add_watch, asked = inotify_c.inotify_add_watch, count()

    def rationed(*arguments):
        if next(asked) < int(allowed):
            return add_watch(*arguments)
        ctypes.set_errno(errno.ENOSPC)
        return -1

    inotify_c.inotify_add_watch = rationed


def go_deaf(_):
    """Receive no file events, as on a network mount."""
    from indexer.daemon.hints import Hints

    Hints.add = lambda *_: None


def watch_whole_tree(_):
    """Use the watcher of macOS and Windows."""
    from indexer.daemon import loop, watchers

    loop.open_watcher = watchers.TreeWatcher


if __name__ == "__main__":
    globals()[sys.argv.pop(1)](sys.argv.pop(1))
    main()
