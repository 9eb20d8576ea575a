"""What only a real process shows: pipes, terminals, encodings and imports."""

import os
import subprocess
import sys

import pytest

from tests.query.support import SHOP, indexed, write

INDEXER = [sys.executable, "-m", "indexer"]
MANY_ROWS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000) SELECT i FROM n"
)


def on_terminal(folder, *arguments) -> str:
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = os.environ | {"PYTHONUTF8": "1"}
    output = b""
    with subprocess.Popen(
        [*INDEXER, *arguments], cwd=folder, stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen:
            try:
                while data := screen.read(4096):
                    output += data
            except OSError:  # How Linux reports that the other end has closed.
                pass
    return output.decode()


@pytest.mark.parametrize("form", ["--csv", "--json", "--limit=0"])
def test_a_closed_pipe_is_no_error(shop, form):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*INDEXER, "sql", MANY_ROWS, form], cwd=shop.root, **pipes) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_a_progress_bar_and_a_tree(tmp_path):
    assert "% of 6" in on_terminal(write(tmp_path, SHOP), "rebuild")
    tree = on_terminal(tmp_path, "callers", "Cart.total", "--depth", "3")
    assert "├─ checkout" in tree
    assert "│     └─ main" in tree
    assert "└─ test_total" in tree


def test_a_console_that_cannot_show_a_name_gets_an_escape(tmp_path):
    indexed(tmp_path, {"a.py": "def f(): ...\ndef 合計(): f()"})
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    output = subprocess.check_output([*INDEXER, "callers", "f"], cwd=tmp_path, env=environment)
    assert rb"\u5408\u8a08" in output


def test_the_workspaces_modules_are_never_imported(tmp_path):
    trap = "open('imported', 'w')\ndef f(): ..."
    indexed(tmp_path, {f"{name}.py": trap for name in ("click", "json", "difflib", "sqlite3")})
    subprocess.run([*INDEXER, "callers", "json.f", "--json"], cwd=tmp_path, check=True)
    assert not (tmp_path / "imported").exists()


def test_a_plain_query_imports_nothing_heavy(shop):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "indexer",
        "callers",
        "total",
        "--no-update",
    ]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"alembic", "mcp", "msgspec", "sqlalchemy", "tree_sitter", "watchdog", "indexer.sync"}
    assert "indexer.api" in imported
    assert not imported & heavy
