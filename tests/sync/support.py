"""Drive the engine from outside, and read an index with names in place of its ids."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path
from textwrap import dedent

import pytest

from indexer.store.database import open_writer, prepare_folder
from indexer.sync import Engine
from indexer.workspace import default_database

# What each id column refers to. Every other column is compared as it is.
_REFERS_TO = {
    **dict.fromkeys(("file_id", "imported_id"), "files"),
    "site_id": "call_sites",
    "variable_id": "variables",
    **dict.fromkeys(("scope_id", "user_id"), "chunks"),
    **dict.fromkeys(("parent_id", "caller_id", "callee_id", "via_id"), "chunks"),
    **dict.fromkeys(("class_id", "base_id", "definition_id", "method_id", "rowid"), "chunks"),
}
_NAMES = {
    "files": "SELECT id, path FROM files",
    "chunks": "SELECT id, chunk_id || '#' || ordinal FROM chunks",
    "variables": """
        SELECT v.id, json_array(chunk_id, ordinal, v.name)
        FROM variables v JOIN chunks c ON c.id = scope_id
    """,
    "call_sites": """
        SELECT s.id, json_array(path, line, col, end_line, end_col, syntax, name)
        FROM call_sites s JOIN files f ON f.id = file_id
    """,
}
_TABLES = (
    *("files", "chunks", "call_sites", "resolutions", "bases", "exports", "call_edges"),
    *("triggers", "hooks", "imports", "declarations", "variables", "variable_uses"),
)


def connect(database):
    return closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True))


def lay_tables(database):
    """Spare a new index the making of its tables, which takes as long as a small build."""
    if not os.path.lexists(database):
        prepare_folder(database)
        database.write_bytes(_only_tables())


@cache
def _only_tables():
    with tempfile.TemporaryDirectory() as folder:
        open_writer(database := Path(folder, "tables.db")).close()
        return database.read_bytes()


def read_graph(database):
    """Every public row of one committed state. A dangling row fails the test."""
    graph = Counter()
    with connect(database) as connection:
        connection.execute("BEGIN")
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        names = {table: dict(connection.execute(query)) for table, query in _NAMES.items()}
        for table in (*_TABLES, "chunk_search"):
            wanted = "rowid, *" if table == "chunk_search" else "*"
            cursor = connection.execute(f"SELECT {wanted} FROM {table}")
            compared = [
                (position, names[_REFERS_TO[column]] if column in _REFERS_TO else None)
                for position, (column, *_) in enumerate(cursor.description)
                if column not in ("id", "stamp")
            ]
            graph.update(
                (table, *[row[i] if by is None or not row[i] else by[row[i]] for i, by in compared])
                for row in cursor
            )
    return graph


def rebuilt_graph(root, workers=1):
    """The graph of a new index, which no earlier state can have influenced."""
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "fresh.db")
        lay_tables(database)
        with closing(Engine(root, database, workers=workers)) as engine:
            engine.rebuild()
        return read_graph(database)


def differences(graph, expected):
    if graph.items() == expected.items():  # Much quicker than subtracting.
        return []
    return [
        *(f"surplus: {row}" for row in graph - expected),
        *(f"missing: {row}" for row in expected - graph),
    ]


def git(root, *arguments):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_"}
    return subprocess.run(
        ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments],
        cwd=root,
        env={**environment, "GIT_CONFIG_GLOBAL": os.devnull},
        check=True,
        capture_output=True,
        encoding="utf-8",
    ).stdout


class Workspace:
    """Files on disk, and an engine that is told which of them changed, as a daemon's is."""

    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.database = default_database(root)
        self.engine = Engine(root, self.database, workers=1)
        self._hints = set()
        self._is_new = True

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        (self.root / path).write_bytes(data)
        self._hints.add(path)

    def index(self, files):
        for path, content in files.items():
            is_text = isinstance(content, str)
            self.write(path, dedent(content).lstrip("\n") if is_text else content)
        return self.update()

    def replace(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        self.write(path, text.replace(old, new))

    def remove(self, path):
        (shutil.rmtree if (self.root / path).is_dir() else os.unlink)(self.root / path)
        self._hints.add(path)

    def rename(self, path, target):
        (self.root / target).parent.mkdir(parents=True, exist_ok=True)
        os.replace(self.root / path, self.root / target)
        self._hints |= {path, target}

    def git(self, *arguments):
        self._hints.add("")
        return git(self.root, *arguments)

    def restart(self, stays_warm=False):
        """Forget all but the index, and go on as a one-shot command would, or else a daemon."""
        self.engine.close()
        self.engine = Engine(self.root, self.database, workers=1, stays_warm=stays_warm)

    def update(self):
        if self._is_new:  # Later, a missing index is what a test is about.
            lay_tables(self.database)
            self._is_new = False
        hints, self._hints = self._hints, set()
        return self.engine.update(hints)

    def warm_up(self, steps=None):
        """Idle as a daemon does, until all is warm or an event comes after so many steps."""
        taken = count()
        return self.engine.warm_up(lambda: next(taken) == steps)

    def checked_update(self):
        """Update, and require the result to equal a rebuild."""
        update = self.update()
        found = differences(self.graph(), rebuilt_graph(self.root))
        assert not found, "\n".join(("The update differs from a rebuild.", *found[:20]))
        return update

    def graph(self):
        return read_graph(self.database)

    def rows(self, query, *parameters):
        with connect(self.database) as connection:
            return connection.execute(query, parameters).fetchall()

    def callees(self, path):
        """What the written calls of a file reach, guesses aside."""
        query = """
            SELECT callee_path || ':' || callee FROM call_edges
            WHERE path = ? AND syntax = 'call' AND confidence <> 'possible'
        """
        return {callee for (callee,) in self.rows(query, path)}

    def close(self):
        self.engine.close()
