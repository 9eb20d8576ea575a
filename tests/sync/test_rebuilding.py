"""A rebuild of a live index leaves nothing of its history, and an update heals one that did."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import tree_sitter_python

import indexer
from tests.sync.support import rebuilt_graph

FILES = {
    "kept.py": "from gone import gone\ndef kept():\n    gone()\n",
    "gone.py": "def gone(): ...\n",
    "broken.py": "def broken(:\n",
    "binary.py": b"\0",
}


def execute(workspace, *statements):
    workspace.restart()
    with closing(sqlite3.connect(workspace.database)) as connection, connection:
        for statement in statements:
            connection.execute(statement)


@pytest.mark.parametrize("path", ["gone.py", "broken.py", "binary.py"])
def test_a_rebuild_forgets_a_deleted_file(workspace, path):
    workspace.index(FILES)
    workspace.remove(path)
    assert workspace.engine.rebuild().removed == [path]
    assert workspace.graph() == rebuilt_graph(workspace.root)
    assert workspace.checked_update().removed == []


def test_a_rebuild_forgets_a_file_that_became_a_link(workspace):
    workspace.index(FILES)
    workspace.remove("gone.py")
    (workspace.root / "gone.py").symlink_to("nowhere.py")
    workspace.engine.rebuild()
    assert workspace.graph() == rebuilt_graph(workspace.root)


@pytest.mark.parametrize("engine", ["value", "'older'"], ids=["same engine", "older engine"])
def test_an_update_heals_a_deleted_file_that_kept_its_row(workspace, engine):
    workspace.index(FILES)
    workspace.remove("gone.py")
    execute(
        workspace,
        "DELETE FROM facts WHERE content_hash ="
        " (SELECT content_hash FROM files WHERE path = 'gone.py')",
        f"UPDATE properties SET value = {engine} WHERE name = 'engine'",
    )
    assert workspace.checked_update().removed == ["gone.py"]


@pytest.mark.parametrize("column", ["facts.encoded", "contributions.entries"])
def test_an_update_heals_unreadable_records(workspace, column):
    workspace.index({"a.py": "class A:\n    def f(self): ...\n", "b.py": "import a\na.A().f()\n"})
    execute(workspace, "UPDATE {} SET {} = x'c1'".format(*column.split(".")))
    workspace.replace("a.py", "def f", "def g")
    workspace.checked_update()
    assert workspace.callees("b.py") == {"a.py:A"}


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("indexer/vocabulary.py", True),
        ("indexer/workspace/listing.py", True),
        ("indexer/sync/new/deeper/rule.py", True),
        ("tree_sitter_python/grammar.so", True),
        ("indexer/cli/options.py", False),
    ],
)
def test_the_engine_version_covers_what_shapes_rows(tmp_path, path, counts):
    def version():
        program = "from indexer.sync.version import engine_version; print(engine_version())"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-BPc", program], env=environment)

    for package in indexer, tree_sitter_python:
        shutil.copytree(Path(package.__file__).parent, tmp_path / package.__name__)
    before = version()
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    with (tmp_path / path).open("a") as stream:
        stream.write("# Changed.\n")
    assert (version() != before) == counts
