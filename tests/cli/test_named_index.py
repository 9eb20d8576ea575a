"""An index that is named with --db stays the index of its own workspace."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mcp
import pytest

from indexer import Index
from tests.query.support import write
from tests.sync.support import read_graph

OLD = Path(__file__).parents[1] / "data" / "legacy" / "bare_call_graph.json"
WRITERS = [["update"], ["rebuild"], ["migrate", OLD], ["watch"], ["watch", "--detach"], ["mcp"]]
PLACES = ["named.db", "work/.indexer/index.db", "third/.indexer/index.db"]


@pytest.fixture
def build(run, tmp_path, monkeypatch):
    """Index the folder `work` into a file, and go to the folder `other`."""

    def build(name="named.db", folder="work"):
        Index(
            write(tmp_path / folder, {"a.py": "def f(): ..."}), database=tmp_path / name
        ).rebuild()
        monkeypatch.chdir(write(tmp_path / "other", {"other.py": ""}))
        return tmp_path / name

    return build


def paths(database):
    rows = Index(database=database, auto_update=False).sql("SELECT path, status FROM files").rows
    return {path for path, status in rows if status != "legacy"}


@pytest.mark.parametrize("name", PLACES)
@pytest.mark.parametrize("command", WRITERS[:3])
def test_a_writer_indexes_the_recorded_root(run, build, tmp_path, name, command):
    database = build(name)
    write(tmp_path, {"work/b.py": ""})
    run(*command, "--db", os.path.relpath(database))
    assert paths(database) == {"a.py", "b.py"}
    assert Index(database=database).root == tmp_path / "work"


def test_a_daemon_watches_the_recorded_root(run, build, tmp_path):
    database = build()
    try:
        daemon = json.loads(run("watch", "--detach", "--db", database, "--json").stdout)
    finally:
        run("stop", "--db", database)
    assert (daemon["root"], paths(database)) == (str(tmp_path / "work"), {"a.py"})


def test_a_server_serves_the_recorded_root(build):
    async def search():
        arguments = ["-m", "indexer", "mcp", "--db", str(database)]
        async with mcp.Client(
            mcp.StdioServerParameters(command=sys.executable, args=arguments, cwd=Path.cwd())
        ) as client:
            return await client.call_tool("run_sql", {"query": "SELECT path FROM files"})

    database = build()
    assert json.loads(asyncio.run(search()).content[0].text)["rows"] == [["a.py"]]


@pytest.mark.parametrize("command", WRITERS)
def test_a_root_that_is_gone_is_an_error(run, build, tmp_path, command):
    database = build()
    before = read_graph(database)
    (tmp_path / "work").rename(tmp_path / "moved")
    assert "indexer update WORKSPACE" in run(*command, "--db", database, exit_code=1).output
    assert read_graph(database) == before
    run("update", tmp_path / "moved", "--db", database)
    assert Index(database=database).root == tmp_path / "moved"


@pytest.mark.parametrize("command", [["update"], ["watch"], ["mcp"], ["migrate", OLD, "-C"]])
def test_only_a_rebuild_gives_the_index_to_another_workspace(run, build, tmp_path, command):
    database = build()
    assert "left alone" in run(*command, ".", "--db", database, exit_code=1).output
    assert "left alone" in run("callers", "f", "-C", ".", "--db", database).stdout
    assert paths(database) == {"a.py"}
    assert (
        f"replaces the index of {tmp_path / 'work'}" in run("rebuild", ".", "--db", database).stdout
    )
    assert paths(database) == {"other.py"}


def test_a_copied_workspace_keeps_its_own_index(run, build, tmp_path):
    build("work/.indexer/index.db")
    copy = write(shutil.copytree(tmp_path / "work", tmp_path / "copy"), {"b.py": ""})
    run("update", "--db", copy / ".indexer" / "index.db")
    assert paths(copy / ".indexer" / "index.db") == {"a.py", "b.py"}


def test_a_damaged_index_is_repaired_from_its_own_workspace(run, build):
    database = build()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("DROP TABLE exports")
    run("rebuild", "--db", database)
    assert paths(database) == {"a.py"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_root_whose_name_is_not_utf8_is_recorded(build):
    database = build(folder=os.fsdecode(b"caf\xe9"))
    subprocess.run([sys.executable, "-m", "indexer", "update", "--db", database], check=True)
    assert paths(database) == {"a.py"}
