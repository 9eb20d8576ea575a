"""Workers, the daemon and the process for SQL, under a Python that is set up in unusual ways."""

import json
import operator
import os
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest

import indexer
from indexer.sync.pool import WorkerError, WorkerPool
from tests.query.support import write

# Enough source for two workers.
LARGE = {f"m{n}.py": f"def f{n}(): ...\n" + "# padding\n" * 30_000 for n in range(2)}
NOISE = """
import atexit, os, sys
print("welcome", end="")
os.write(1, b"\\0" * 3_000_000)
os.write(2, b"warning\\n" * 20_000)
atexit.register(print, "goodbye")
"""


def count_files(python, folder, **options):
    """Build through a detached daemon and its workers, then ask in SQL."""

    def run(*arguments):
        command = [python, "-m", "indexer", *arguments]
        done = subprocess.run(command, capture_output=True, timeout=120, **options)
        assert done.returncode == 0, done.stderr[-500:]
        return done.stdout.decode()

    try:
        run("watch", "--detach", folder)
        output = run("sql", "SELECT count(*) FROM files", "--json", "--no-update", "-C", folder)
    finally:
        run("stop", folder)
    return json.JSONDecoder().raw_decode(output, output.index("{"))[0]["rows"]


def test_what_python_prints_as_it_starts_reaches_no_pipe(tmp_path):
    write(tmp_path / "site", {"sitecustomize.py": NOISE})
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    folder = write(tmp_path / "project", LARGE)
    assert count_files(sys.executable, folder, env=environment) == [[2]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs one drive, and bin/python")
def test_children_follow_a_relative_pythonpath(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    (tmp_path / "code").symlink_to(Path(indexer.__file__).parents[1])
    (tmp_path / "libraries").symlink_to(sysconfig.get_path("purelib"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(["code", "libraries"])}
    folder = write(tmp_path / "project", LARGE)
    python = tmp_path / "bare" / "bin" / "python"
    assert count_files(python, folder, cwd=tmp_path, env=environment) == [[2]]


def ask_two_workers(method):
    with closing(WorkerPool(2)) as pool:
        pool.grow_for(0)
        list(pool.run([operator.methodcaller(method)] * 2, lambda _: False))


def test_a_workers_error_is_reported(monkeypatch):
    monkeypatch.delenv("INDEXER_DEBUG", raising=False)
    with pytest.raises(WorkerError, match=r"\(AttributeError: .*'absent'\)"):
        ask_two_workers("absent")
    monkeypatch.setenv("INDEXER_DEBUG", "1")
    with pytest.raises(WorkerError, match="Traceback"):
        ask_two_workers("absent")


def test_a_worker_that_cannot_start_says_why(tmp_path, monkeypatch):
    write(tmp_path, {"msgspec.py": "raise ImportError('a broken installation')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(WorkerError, match="a broken installation"):
        ask_two_workers("absent")
