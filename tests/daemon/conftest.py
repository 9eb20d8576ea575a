"""A workspace with real processes around it."""

import json
import sqlite3
import time
from contextlib import closing, suppress
from itertools import count

import psutil
import pytest

from indexer.daemon import daemon_status, refresh
from indexer.workspace import default_database
from tests.daemon.processes import Command
from tests.sync.support import connect, git, read_graph, rebuilt_graph

PATIENCE_SECONDS = 40


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Process(Command):
    def output(self):
        return self.log.read_text(encoding="utf-8")

    def wait_for(self, text):
        wait_until(lambda: text in self.output() or self.poll() is not None)
        assert text in self.output()

    def finish(self):
        code = self.wait(PATIENCE_SECONDS)
        assert "Traceback" not in self.output()
        return code


class Live:
    wait_until = staticmethod(wait_until)
    has_ended = staticmethod(has_ended)

    def __init__(self, folder):
        self.outside = folder
        self.root = folder / "shop"
        self.database = default_database(self.root)
        self._processes = []
        self._numbers = count()
        self.write("lib.py", "def helper(): ...\n")
        self.write_caller("app.py", "main")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def write_caller(self, path, name):
        self.write(path, f"from lib import helper\ndef {name}():\n    helper()\n")

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self):
        self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--message=Change")

    def start(self, *arguments, fault=None, folder=""):
        """Start the command; `fault` names a function of staged.py and its argument."""
        log = self.outside / f"output-{next(self._numbers)}"
        process = Process(arguments, fault, self.root / folder, log)
        self._processes.append(process)
        return process

    def run(self, *arguments, code=0, folder=""):
        process = self.start(*arguments, folder=folder)
        assert process.finish() == code, process.output()
        return process.output()

    def watch(self, *options, fault=None):
        process = self.start("watch", *options, fault=fault)
        wait_until(lambda: self.is_ready() or process.poll() is not None)
        assert process.poll() is None, process.output()
        return process

    def status(self):
        return daemon_status(self.database)

    def report(self):
        """What `indexer status` says."""
        return json.loads(self.run("status", "--json"))

    def is_ready(self):
        return (status := self.status()) and status.is_ready

    def index(self):
        return refresh(self.root, self.database)

    def rows(self, query):
        with connect(self.database) as connection:
            return connection.execute(query).fetchall()

    def callers(self):
        """Who calls `helper`, as a user's own SQLite client sees it."""
        query = "SELECT path, caller FROM call_edges WHERE callee = 'helper'"
        return {f"{path}:{caller}" for path, caller in self.rows(query)}

    def expect(self, *callers):
        def arrived():
            with suppress(sqlite3.OperationalError):  # Some tests remove the index.
                return self.callers() == set(callers)

        with suppress(AssertionError):
            wait_until(arrived)
        assert self.callers() == set(callers)

    def graph(self):
        return read_graph(self.database)

    def rebuilt_graph(self):
        return rebuilt_graph(self.root)

    def hold(self, stage):
        """Make a process that runs with the fault `self.pause` stand still in this stage."""
        (self.outside / "held").unlink(missing_ok=True)
        (self.outside / "hold").write_text(stage)

    def wait_until_held(self):
        wait_until((self.outside / "held").exists)

    def release(self):
        (self.outside / "hold").unlink()

    @property
    def pause(self):
        return "pause", self.outside

    def close(self):
        running = [process for process in self._processes if process.poll() is None]
        with suppress(psutil.NoSuchProcess):
            if (status := self.status()) and status.started_by == "detached":
                running.append(psutil.Process(status.pid))
        for process in running:
            with suppress(psutil.NoSuchProcess):
                process.resume()
                process.terminate()
        try:
            wait_until(lambda: all(map(has_ended, running)))
        finally:
            for process in running:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            for process in self._processes:
                process.wait()


@pytest.fixture
def live(tmp_path):
    with closing(Live(tmp_path)) as workspace:
        yield workspace
