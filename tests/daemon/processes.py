"""The command as a process of its own, forked from one that has imported the package already.

Importing takes several times as long as a command does in a small workspace. The tests in
tests/cli, and every process that the product starts itself, still begin from nothing.
"""

import multiprocessing
import os
from pkgutil import walk_packages

import psutil

import indexer.cli
import indexer.languages.python
import indexer.sync
from tests.daemon import staged

_CONTEXT = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_CONTEXT.set_forkserver_preload(
    [
        "indexer.daemon.loop",
        *(
            module.name
            for package in (indexer.cli, indexer.languages.python, indexer.sync)
            for module in walk_packages(package.__path__, f"{package.__name__}.")
        ),
    ]
)


class Command:
    """What it lacks of `psutil.Process`, such as `kill` and `suspend`, it takes from that."""

    def __init__(self, arguments, fault, folder, log):
        log.touch()
        self.log = log
        self._process = _CONTEXT.Process(
            target=staged.run, args=(arguments, fault, folder, log, dict(os.environ))
        )
        self._process.start()
        self.pid = self._process.pid

    def __getattr__(self, name):
        return getattr(psutil.Process(self.pid), name)

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "the process did not end"
        return self.poll()
