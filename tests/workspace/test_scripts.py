"""Files that hold Python under another name than `.py`."""

import os
import sqlite3
import subprocess
import sys

import pytest

from indexer import Index
from indexer.workspace import Scanner, scripts
from tests.query.support import commit

SCRIPT = "#!/usr/bin/env python3\nimport vault\ndef main():\n    vault.archive()\nmain()\n"
VAULT = "def archive(): ...\n"


@pytest.mark.parametrize(
    ("line", "is_python"),
    [
        ("#!/usr/bin/python", True),
        ("#! /opt/env/bin/python3.12 -u\n", True),
        ("#!/usr/bin/env pypy3\r\n", True),
        ("\ufeff#!/usr/bin/env python3.14t\r", True),
        ("#!/usr/bin/env -S -u HOME PYTHONUTF8=1 python3 -I\n", True),
        ("#!/usr/bin/env -S uv run --script\n", True),
        ("#!/usr/bin/env -Suv --quiet run\n", True),
        ("#!/usr/local/bin/uv run\n", True),
        ("#!/usr/bin/env -Spython3 -u\n", True),
        ("#!/usr/bin/python3 # Not the one on the PATH.\n", True),
        ("#!/usr/bin/env python3 manage.py shell\n", True),
        ("#!/usr/bin/env ipython3\n", True),
        ("#!/usr/libexec/platform-python -s\n", True),
        ("#!/usr/bin/env -S poetry run python\n", True),
        ("#!/usr/bin/env -S uvx --with rich python3.12 -X dev\n", True),
        ("#!/usr/bin/env -S conda run -n lab python\n", True),
        ("#!/usr/bin/env -S any-launcher exec -- .venv/bin/python\n", True),
        ("#!/usr/bin/env -S pipx run\n", True),
        ("#!/usr/bin/env -S pipx run --python 3.12 --path\n", True),
        ("#!/usr/bin/env -S pdm run\n", True),
        ("#!/usr/bin/env -S pipenv run\n", True),
        ("#!/usr/bin/env -S hatch run\n", True),
        ("#!/opt/conda/bin/conda run -n lab\n", True),
        ("#!/usr/bin/env -S conda run -n python3 Rscript\n", False),
        ("#!/usr/bin/env -S poetry run bash\n", False),
        ("#!/usr/bin/env -S uvx --python python3.12 xonsh\n", False),
        ("#!/usr/bin/env -S deno run --allow-net\n", False),
        ("#!/usr/bin/env -S PYTHON=/usr/bin/python3 bash\n", False),
        ("#!/bin/sh # Starts python\n", False),
        ("#!/usr/bin/env -S uvx run\n", False),
        ("#!/usr/bin/env -S uv tool run ruff\n", False),
        ("#!/usr/bin/env python-config\n", False),
        ("#!/opt/python/bin/bash\n", False),
        ("#!/bin/sh\npython\n", False),
        ("#!/usr/bin/env\npython\n", False),
        ("\n#!/usr/bin/python\n", False),
        ("", False),
    ],
)
def test_a_shebang_makes_a_script(tree, line, is_python):
    (tree.root / "tool").write_bytes(line.encode())
    assert tree.files() == ({"tool"} if is_python else set())


@pytest.mark.parametrize("name", ["app.wsgi", "form.cgi", "site.fcgi", "tool-1.2", "tool3.11.2"])
def test_other_names_of_scripts_need_the_shebang_too(workspace, name):
    others = {f"perl/{name}": "#!/usr/bin/perl\n", f"plain/{name}": VAULT}
    workspace.index({"vault.py": VAULT, name: SCRIPT, **others})
    assert set(workspace.rows("SELECT path FROM files")) == {("vault.py",), (name,)}
    assert workspace.callees(name) == {"vault.py:archive", f"{name}:main"}
    assert Index(workspace.root).show(f"{name}:main").symbol.path == name


def test_copies_links_and_pipes_are_left_out_in_silence(tree):
    for path in "v1.2/tool", "tool~", "#tool#", "tool.orig", "tool.1", "app.pyw", "study.ipynb":
        tree.write(path, SCRIPT)
    tree.touch(".ipynb_checkpoints/study-checkpoint.ipynb", ".ipynb_checkpoints/a-checkpoint.py")
    (tree.root / "python").symlink_to(sys.executable)
    os.mkfifo(tree.root / "pipe")
    assert tree.files() == {"v1.2/tool", "app.pyw", "study.ipynb"}
    assert tree.scan().skipped == {}


def test_an_ignored_file_counts_if_it_is_tracked(tree):
    tree.git("init")
    tree.write(".gitignore", "bin/")
    for name in "tool", "other", "app.pyw", "study.ipynb":
        tree.write(f"bin/{name}", SCRIPT)
    tree.git("add", "--force", "bin/tool", "bin/app.pyw", "bin/study.ipynb")
    assert tree.files() == {"bin/tool", "bin/app.pyw", "bin/study.ipynb"}


def test_a_file_is_opened_once_until_it_changes(tree, monkeypatch):
    opened, start_of = [], scripts._start_of
    monkeypatch.setattr(scripts, "_start_of", lambda file: opened.append(file) or start_of(file))
    monkeypatch.setattr(scripts, "is_racy", lambda stamp: False)
    tree.write("tool", "text")
    scanner = Scanner(tree.root)
    assert [scanner.scan(hints).files for hints in (None, None, ["tool"], None)] == [{}] * 4
    assert len(opened) == 1
    tree.write("tool", SCRIPT)
    assert set(scanner.scan(["tool"]).files) == {"tool"}


def test_a_scan_keeps_the_locks_on_a_database_without_a_suffix(tree):
    database = tree.root / "graph"
    connection = sqlite3.connect(database, isolation_level=None)
    connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t(x); BEGIN IMMEDIATE")
    Scanner(tree.root, database).scan()
    code = "import sqlite3; sqlite3.connect('graph', timeout=0).execute('BEGIN IMMEDIATE')"
    other = subprocess.run([sys.executable, "-c", code], cwd=tree.root, capture_output=True)
    connection.close()
    assert b"database is locked" in other.stderr


def test_only_modules_are_imported(workspace):
    main = "def main(): ...\n"
    use = "import backup, gui, json, tool\nbackup.main()\ngui.main()\njson.loads('')\ntool.main()\n"
    workspace.index(
        {"backup.py": main, "backup.pyw": main, "gui.pyw": main, "use.py": use}
        | dict.fromkeys(("backup", "tool", "json/tool", "v1.2/tool"), SCRIPT)
    )
    assert workspace.callees("use.py") == {"backup.py:main", "gui.pyw:main"}
    query = "SELECT outside_name FROM call_sites WHERE name = 'loads'"
    assert workspace.rows(query) == [("json.loads",)]
    assert workspace.rows("SELECT module FROM files WHERE path LIKE 'v1%'") == [("v1.2.tool",)]


def test_a_script_s_definitions_can_be_named(workspace):
    files = {"backup": SCRIPT, "bin/restore": SCRIPT, "backup.py": "def main(): ...\ndef b(): ..."}
    workspace.index({"vault.py": VAULT, **files})
    index = Index(workspace.root)
    expected = {
        "backup:main": "backup",
        "backup:4": "backup",
        "./backup": "backup",
        "backup.main": "backup.py",
        "backup:b": "backup.py",
        "restore:main": "bin/restore",
        "bin/restore:main": "bin/restore",
        "bin/restore:4": "bin/restore",
    }
    assert {symbol: index.show(symbol).symbol.path for symbol in expected} == expected
    found = index.entry_points(category="script").entry_points
    assert {f"{one.symbol.path}:{one.symbol.qualified_name}" for one in found} == {
        "backup:main",
        "bin/restore:main",
    }


def test_a_diff_holds_scripts_and_no_other_file_without_a_suffix(workspace):
    notes = "def note(): ...\n"
    workspace.index({"vault.py": VAULT, "backup": SCRIPT, "gone": SCRIPT, "NOTES": notes})
    commit(workspace.root)
    workspace.replace("backup", "archive()", "archive(1)")
    workspace.remove("gone")
    workspace.remove("NOTES")
    impact = Index(workspace.root).diff_impact()
    assert [(one.path, one.qualified_name) for one in impact.changed] == [("backup", "main")]
    assert impact.removed == ("gone:main",)
