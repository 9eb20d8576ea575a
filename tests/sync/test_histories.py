"""After any history of edits and commands, the index equals a rebuild and nothing is lost."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from math import ceil
from pathlib import Path
from typing import ClassVar

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from indexer import Index, legacy
from indexer.daemon import writer_lock
from tests.sync.imported import Imported
from tests.sync.samples import PROJECTS, lay_out, put
from tests.sync.support import Workspace, differences, rebuilt_graph

# For a longer search: INDEXER_HISTORIES=1000 INDEXER_SEED=7 pytest -k random_histories
HISTORIES = int(os.environ.get("INDEXER_HISTORIES", 30))
SEED = int(os.environ.get("INDEXER_SEED", 0))
HALF_TYPED = ("x = foo(", "def f(", "class", '"""', "    self.", "\0")
SETTINGS = (
    "",
    'exclude = ["{path}"]',
    'exclude = ["{folder}"]',
    'import-roots = ["{folder}"]',
    'entry-points = ["main"]',
)
_MOST_REBUILDS = 200
_CALLS_ELSEWHERE = """
    SELECT path, line, col, callee_path, callee, confidence, reason, score
    FROM call_edges WHERE path <> ?
"""
_USES_ELSEWHERE = """
    SELECT f.path, u.line, u.col, u.name, u.confidence, v.file_id, v.qualified_name
    FROM variable_uses u JOIN files f ON f.id = u.file_id
    LEFT JOIN variables v ON v.id = u.variable_id WHERE f.path <> ?
"""

picks = st.integers(0, 255)
projects = st.lists(st.sampled_from(list(PROJECTS)), min_size=1, max_size=3, unique=True)
# Most changes are indexed at once, and the others wait to join a larger batch.
# A daemon's engine is warm, or is interrupted while it warms up. A one-shot command's is fresh.
moments = st.sampled_from(["warm", "warm", "busy", "interrupted", "fresh", "later"])


def on_disk(workspace):
    """Every folder, and every file with its bytes, apart from the index."""
    found = set()
    for folder, folders, files in os.walk(workspace.root):
        folders[:] = set(folders) - {workspace.database.parent.name}
        inner = os.path.relpath(folder, workspace.root)
        found |= {inner, *((inner, name, Path(folder, name).read_bytes()) for name in files)}
    return frozenset(found)


class Editing(RuleBasedStateMachine):
    # By what is on disk. Many steps leave that as it once was, in this history or an earlier one.
    rebuilds: ClassVar = {}
    suffixes = (".py", ".pyi")

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name, "workspace"))
        self.steps = count(1, 37)

    @initialize(names=projects)
    def start(self, names):
        self.templates = lay_out(self.workspace, names)
        self.choices = {path: {} for path in self.templates}
        self.workspace.restart(stays_warm=True)
        self.workspace.update()
        self.workspace.warm_up()
        self.imported = Imported(self.workspace)

    @rule(pick=picks, moment=moments)
    def edit(self, pick, moment):
        edits = [(path, edit) for path, one in self.templates.items() for edit in one.edits()]
        path, edit = edits[pick % len(edits)]
        self.choices[path] = dict(sorted(self.choices[path].items() ^ edit.items()))
        put(self.workspace, path, self.templates[path].render(self.choices[path]))
        self.index(moment)

    @rule(pick=picks, line=picks, moment=moments)
    def delete_line(self, pick, line, moment):
        self.splice(pick, line, 1, [], moment)

    @rule(pick=picks, line=picks, text=st.sampled_from(("", *HALF_TYPED)), moment=moments)
    def shift_or_break(self, pick, line, text, moment):
        self.splice(pick, line, 0, [text], moment)

    @rule(
        pick=picks, beside=picks, name=st.sampled_from(["copy.py", "__init__.py"]), moment=moments
    )
    def add(self, pick, beside, name, moment):
        target = Path(self.source(beside)).with_name(name).as_posix()
        self.workspace.write(target, (self.workspace.root / self.source(pick)).read_bytes())
        self.index(moment)

    @rule(pick=picks, name=st.sampled_from(["__init__.py", "pyproject.toml"]), moment=moments)
    def add_or_remove_marker(self, pick, name, moment):
        path = Path(self.source(pick)).with_name(name).as_posix()
        put(self.workspace, path, None if (self.workspace.root / path).exists() else "")
        self.index(moment)

    @rule(pick=picks, moment=moments)
    def delete(self, pick, moment):
        self.workspace.remove(self.source(pick))
        self.index(moment)

    @rule(pick=picks, over=picks, moment=moments)
    def rename_file(self, pick, over, moment):
        paths = [path for path in self.templates if path.endswith(self.suffixes)]
        self.workspace.rename(self.source(pick), paths[over % len(paths)])
        self.index(moment)

    @rule(pick=picks, moment=moments)
    def rename_folder(self, pick, moment):
        folder, slash, _ = self.source(pick).partition("/")
        target = folder[:-1] if folder.endswith("2") else f"{folder}2"
        if slash and not (self.workspace.root / target).exists():
            self.workspace.rename(folder, target)
        self.index(moment)

    @rule(moment=moments)
    def restore(self, moment):
        for path, template in self.templates.items():
            put(self.workspace, path, template.render(self.choices[path]))
        self.index(moment)

    def teardown(self):
        try:
            self.index("warm")
        finally:
            self.workspace.close()
            self.folder.cleanup()

    def source(self, pick):
        root = self.workspace.root
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.*"))
        paths = [path for path in paths if path.endswith(self.suffixes)]
        if not paths:
            self.workspace.write("last.py", "")
        return paths[pick % len(paths)] if paths else "last.py"

    def splice(self, pick, line, removed, added, moment):
        path = self.source(pick)
        lines = (self.workspace.root / path).read_text(encoding="utf-8").split("\n")
        line %= len(lines)
        lines[line : line + removed] = added
        self.workspace.write(path, "\n".join(lines))
        self.index(moment)

    def index(self, moment):
        workspace = self.workspace
        if moment == "later":
            return
        if moment == "fresh":
            workspace.restart()
        workspace.update()
        self.check()
        if moment == "fresh":
            workspace.restart(stays_warm=True)
            workspace.update()
        if moment != "busy":
            workspace.warm_up(steps=next(self.steps) if moment == "interrupted" else None)

    def check(self):
        if (state := on_disk(self.workspace)) not in self.rebuilds:
            if len(self.rebuilds) == _MOST_REBUILDS:
                del self.rebuilds[next(iter(self.rebuilds))]
            self.rebuilds[state] = rebuilt_graph(self.workspace.root)
        rebuilt = self.rebuilds[state]
        found = differences(self.imported.check(rebuilt), rebuilt)
        assert not found, "\n".join(("The index differs from a rebuild.", *found[:20]))


class Commanding(Editing):
    """Edits, and every command that writes. Another process runs those that take an `Index`."""

    def __init__(self):
        super().__init__()
        self.other_process = Index(self.workspace.root)
        self.numbers = count()

    @initialize(names=projects, pick=picks, imports=st.sampled_from([True, False]))
    def start(self, names, pick, imports):
        super().start(names)
        if imports:
            self.migrate(pick)

    @rule(is_warm=st.booleans())
    def rebuild(self, is_warm):
        (self.workspace.engine if is_warm else self.other_process).rebuild()
        self.check()

    @rule(pick=picks, is_rebuild=st.booleans(), after=st.integers(0, 12), moment=moments)
    def interrupt(self, pick, is_rebuild, after, moment):
        def progress(*_):
            if next(steps) == after:
                raise KeyboardInterrupt

        self.edit(pick, "later")
        engine, steps, before = self.workspace.engine, count(), self.workspace.graph()
        try:
            engine.rebuild(progress) if is_rebuild else engine.update(None, progress)
        except KeyboardInterrupt:
            assert self.workspace.graph() == before
        else:
            self.check()
        self.index(moment)

    @rule(moment=moments)
    def change_engine(self, moment):
        with closing(sqlite3.connect(self.workspace.database)) as connection, connection:
            connection.execute("UPDATE properties SET value = 'older' WHERE name = 'engine'")
            connection.execute("UPDATE facts SET encoded = x'c1'")
            connection.execute("UPDATE call_sites SET kind = 'macro' WHERE col IS NOT NULL")
        self.index("warm" if moment == "later" else moment)

    @rule(pick=picks, setting=st.sampled_from(SETTINGS), moment=moments)
    def change_settings(self, pick, setting, moment):
        path = self.source(pick)
        setting = setting.format(path=path, folder=path.partition("/")[0])
        self.workspace.write("pyproject.toml", f"[tool.indexer]\n{setting}\n")
        self.index(moment)

    @rule(pick=picks)
    def migrate(self, pick):
        old = self.bare_copy_then_delete(pick)
        self.other_process.migrate(old)
        self.imported = Imported(self.workspace, old)
        self.check()

    @rule(pick=picks, is_explicit=st.booleans())
    def downgrade_and_upgrade(self, pick, is_explicit):
        old = self.bare_copy_then_delete(pick)
        self.workspace.restart()
        shutil.rmtree(self.workspace.database.parent)
        self.workspace.database.parent.mkdir()
        shutil.copy(old, self.workspace.database)
        self.other_process.migrate() if is_explicit else self.workspace.update()
        earlier, self.imported = self.imported, Imported(self.workspace, old)
        self.check()
        assert {
            c for c in earlier.calls if c[0] in earlier.paths & self.imported.paths
        } <= self.imported.calls

    @rule(moment=moments)
    def empty_every_file_for_a_while(self, moment):
        paths = {self.source(pick) for pick in range(len(self.templates))}
        contents = {path: (self.workspace.root / path).read_bytes() for path in sorted(paths)}
        for texts in dict.fromkeys(contents, b""), contents:
            for path, text in texts.items():
                self.workspace.write(path, text)
            self.index(moment)

    @rule(moment=moments)
    def forget(self, moment):
        legacy.forget(self.workspace.database, writer_lock=writer_lock)
        self.imported = Imported(self.workspace)
        self.index(moment)

    def bare_copy_then_delete(self, pick):
        """An old index that knows a file which the workspace lacks, and its calls into others."""
        old = Path(self.folder.name, f"old{next(self.numbers)}.db")
        legacy.downgrade(self.workspace.database, old)
        query = "SELECT DISTINCT path FROM call_edges WHERE path <> callee_path ORDER BY 1"
        if callers := self.workspace.rows(query):
            put(self.workspace, *callers[pick % len(callers)], None)
        return old


@pytest.mark.parametrize(("machine", "share"), [(Editing, 1), (Commanding, 0.5)])
def test_random_histories(machine, share):
    run_histories(machine, share)


def run_histories(machine, share):
    limits = settings(
        max_examples=ceil(HISTORIES * share),
        stateful_step_count=15,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(SEED)(machine), settings=limits)


@pytest.mark.parametrize("name", PROJECTS)
def test_each_edit_and_its_undoing(workspace, name):
    check_each_edit(workspace, name, _USES_ELSEWHERE if name == "variables" else _CALLS_ELSEWHERE)


def check_each_edit(workspace, name, query):
    """Each must change what `query` gives for the edited path."""
    templates = lay_out(workspace, [name])
    workspace.update()
    original, idle = workspace.graph(), []
    for path, template in templates.items():
        before = set(workspace.rows(query, path))
        for number, edit in enumerate(template.edits()):
            # Half of the edits are made under a daemon, and the others are undone under one.
            restart(workspace, stays_warm=number % 2 == 0)
            put(workspace, path, template.render(edit))
            workspace.checked_update()
            if set(workspace.rows(query, path)) == before:
                idle += [(path, at, template.places[at][option]) for at, option in edit.items()]
            workspace.warm_up()
            restart(workspace, stays_warm=number % 2 == 1)
            put(workspace, path, template.render())
            workspace.update()
            assert workspace.graph() == original, f"after undoing:\n{template.render(edit)}"
    assert not idle, f"These edits change no other file, so they put nothing to the test: {idle}"


def restart(workspace, stays_warm):
    workspace.restart(stays_warm)
    workspace.update()
    workspace.warm_up()
