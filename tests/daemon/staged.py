"""Run the real command with one fault staged, or with none."""

import ctypes
import errno
import os
import signal
import sqlite3
import sys
import time
from functools import partialmethod
from itertools import count
from pathlib import Path

from indexer.cli import main


def on_progress(action):
    """Call `action(stage)` wherever the engine reports progress."""
    from indexer.daemon.holder import WriterLease

    working = WriterLease.working

    def staged(self, progress=None):
        def advance(stage, done, total):
            action(stage, lambda: progress and progress(stage, done, total))
            if progress:
                progress(stage, done, total)

        return working(self, advance)

    WriterLease.working = staged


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


def pause_with_workers(folder):
    """As `pause`, with worker processes however small the workspace or the machine."""
    from indexer.sync import Engine

    Engine.__init__ = partialmethod(Engine.__init__, workers=2)
    pause(folder)


def die(before):
    """Be killed as SQLite starts a statement that holds this text, with a write under way."""
    connect = sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)

        def trace(statement):
            if before in statement and connection.total_changes:
                os.kill(os.getpid(), signal.SIGKILL)

        connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = traced


def break_extractor(word):
    """Fail on each file that holds this word."""
    from indexer.languages.python import extract

    read_source = extract.read_source
    extract.read_source = lambda data: 1 / 0 if word.encode() in data else read_source(data)


def break_batches(flag):
    """Fail in a way that nothing expects, for as long as this file exists."""
    on_progress(lambda *_: os.path.exists(flag) and 1 / 0)


def end_events(flag):
    """Have the thread that reads file events seem dead once this file exists."""
    from indexer.daemon import loop

    open_watcher = loop.open_watcher

    def mortal(*arguments):
        watcher = open_watcher(*arguments)
        watcher.is_alive = lambda: not os.path.exists(flag)
        return watcher

    loop.open_watcher = mortal


def reconcile_often(_):
    from indexer.daemon import loop

    loop.RECONCILE_SECONDS, loop.RECONCILE_SHARE = 0.2, 1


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


def run(arguments, fault, folder, log, environment):
    """Be the command, in a new process. `fault` names a function above and its argument."""
    if os.name == "posix":
        os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment | {"INDEXER_DEBUG": ""})
    with log.open("wb") as output:
        for stream in sys.stdout, sys.stderr:
            os.dup2(output.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8")
    if fault:
        globals()[fault[0]](fault[1])
    sys.argv = ["indexer", *map(str, arguments)]
    main()
