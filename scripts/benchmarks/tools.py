"""What the benchmark and the soak share: sources, measured processes and a daemon to edit under."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from indexer.daemon import daemon_status
from indexer.workspace import default_database

INDEXER = str(Path(sys.executable).with_name("indexer"))
MEGABYTE = 10**6
PATIENCE_SECONDS = 1800.0
BRANCHES = ("earlier", "later")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak of all its processes together.


def copy_sources(source: Path, target: Path, mark: str = "") -> Path:
    """Copy the Python files and `pyproject.toml`, appending `mark` to each."""
    for path in (*source.rglob("*.py"), *source.glob("pyproject.toml")):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes() + mark.encode())
    return target


def git(root: Path, *arguments: str) -> str:
    command = ["git", "-c", "user.name=B", "-c", "user.email=b@example.org", "-c", "gc.auto=0"]
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output([*command, *arguments], cwd=root, env=environment, text=True)


def committed(root: Path) -> Path:
    git(root, "init", "--quiet", f"--initial-branch={BRANCHES[0]}")
    git(root, "add", "--all")
    git(root, "commit", "--message=Sources")
    return root


def two_branches(root: Path, later: Path) -> list[str]:
    """Commit a folder, and switch to a branch with other sources. Return the files that differ."""
    git(committed(root), "switch", "--quiet", f"--create={BRANCHES[1]}")
    git(root, "rm", "-r", ".")
    git(copy_sources(later, root), "add", "--all")
    git(root, "commit", "--message=Later sources")
    return git(root, "diff", "--name-only", "-z", *BRANCHES, "--", "*.py").split("\0")[:-1]


def parse_floor(root: Path) -> float:
    """Time one thread that reads and parses every file with tree-sitter."""
    import tree_sitter
    import tree_sitter_python

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    paths = list(root.rglob("*.py"))
    start = time.perf_counter()
    for path in paths:
        parser.parse(path.read_bytes())
    return time.perf_counter() - start


def run(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    patience: float = PATIENCE_SECONDS,
) -> float:
    """Run a command that must succeed, and return its wall time."""
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        # Not a timeout of `communicate`, which polls and so rounds short times up.
        alarm = threading.Timer(patience, process.terminate)
        alarm.start()
        try:
            complaints = process.communicate()[1]
        finally:
            alarm.cancel()
    seconds = time.perf_counter() - start
    if process.returncode:
        why = f"no end after {patience:.0f} s" if seconds >= patience else complaints[-2000:]
        raise RuntimeError(f"`{' '.join(command)}` failed in {folder}: {why}")
    return seconds


def measure(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    patience: float = PATIENCE_SECONDS,
) -> Cost:
    """Run a long command, sampling the memory of all that this process has started."""
    finished = threading.Event()
    samples = [0.0]

    def sample() -> None:
        while not finished.wait(0.1):
            # Finding the processes costs much more than reading them, and the cores are busy.
            if len(samples) < 20 or len(samples) % 10 == 0:
                processes = psutil.Process().children(recursive=True)
            samples.append(resident_megabytes(processes))

    sampler = threading.Thread(target=sample)
    before = os.times()
    sampler.start()
    try:
        seconds = run(command, folder, environment, patience)
    finally:
        finished.set()
        sampler.join()
    return Cost(seconds, sum(os.times()[2:4]) - sum(before[2:4]), max(samples))


def resident_megabytes(processes: Sequence[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / MEGABYTE


def folder_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MEGABYTE


def remove_index(root: Path) -> None:
    shutil.rmtree(default_database(root).parent, ignore_errors=True)


def connect(database: Path) -> sqlite3.Connection:
    """Connect as a user's own client would."""
    return sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, isolation_level=None)


class Daemon:
    """`indexer watch` in a child process, with its output in a file beside the workspace."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = default_database(root)
        self.peak_megabytes = 0.0  # As far as `wait_until_warm` has seen.
        self.log = root.with_name(f"{root.name}.log")
        with self.log.open("ab") as log:
            self.process = psutil.Popen(
                [INDEXER, "watch", str(root)], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def close(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
        self.process.wait()

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in self.family()))

    def wait_until(self, condition: Callable[[], object], pause: float = 0.02) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The daemon ended or hangs:\n{self.log.read_text()[-2000:]}")
            time.sleep(pause)

    def wait_until_ready(self) -> None:
        self.wait_until(lambda: (status := daemon_status(self.database)) and status.is_ready)

    def wait_until_warm(self) -> None:
        """It is, once it has rested for a second."""
        before = -1.0
        while (now := self.cpu_seconds()) - before > 0.05:
            before = now
            self.peak_megabytes = max(self.peak_megabytes, resident_megabytes(self.family()))
            time.sleep(1)

    def time_save(self, path: str, content: bytes | None) -> float:
        """Save new content, or delete the file, and return the time until SQL shows it."""
        file = self.root / path
        return self._time(
            [path], file.unlink if content is None else lambda: file.write_bytes(content)
        )

    def time_switch(self, branch: str, paths: list[str]) -> float:
        return self._time(paths, lambda: git(self.root, "switch", "--quiet", branch))

    def _time(self, paths: list[str], change: Callable[[], object]) -> float:
        with closing(connect(self.database)) as connection:

            def stored(path: str) -> object:
                query = "SELECT content_hash FROM files WHERE path = ?"
                return connection.execute(query, (path,)).fetchall()

            before = {path: stored(path) for path in paths}
            start = time.perf_counter()
            change()
            self.wait_until(lambda: all(stored(p) != before[p] for p in paths), pause=0.003)
            return time.perf_counter() - start


@contextmanager
def watching(root: Path) -> Iterator[Daemon]:
    with closing(Daemon(root)) as daemon:
        daemon.wait_until_ready()
        yield daemon
