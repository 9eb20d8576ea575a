"""After any history of edits, the index equals a rebuild."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.sync.samples import PROJECTS, lay_out, put
from tests.sync.support import Workspace

# For a longer search: INDEXER_HISTORIES=1000 INDEXER_SEED=7 pytest -k random_histories
HISTORIES = int(os.environ.get("INDEXER_HISTORIES", 30))
SEED = int(os.environ.get("INDEXER_SEED", 0))
HALF_TYPED = ("x = foo(", "def f(", "class", '"""', "    self.", "\0")

picks = st.integers(0, 255)
# Most changes are indexed at once, and the others wait to join a larger batch.
moments = st.sampled_from(["warm", "cold", "warm", "later"])


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.workspace = Workspace(Path(self.folder.name, "workspace"))

    @initialize(
        names=st.lists(st.sampled_from(list(PROJECTS)), min_size=1, max_size=3, unique=True)
    )
    def start(self, names):
        self.templates = lay_out(self.workspace, names)
        self.choices = {path: {} for path in self.templates}
        self.workspace.update()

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
        paths = [path for path in self.templates if path.endswith((".py", ".pyi"))]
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
            self.workspace.checked_update()
        finally:
            self.workspace.close()
            self.folder.cleanup()

    def source(self, pick):
        root = self.workspace.root
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py*"))
        paths = [path for path in paths if path.endswith((".py", ".pyi"))]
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
        if moment == "cold":
            self.workspace.restart()
        if moment != "later":
            self.workspace.checked_update()


def test_random_histories():
    limits = settings(
        max_examples=HISTORIES,
        stateful_step_count=15,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(SEED)(Editing), settings=limits)


@pytest.mark.parametrize("name", PROJECTS)
def test_each_edit_and_its_undoing(workspace, name):
    templates = lay_out(workspace, [name])
    workspace.update()
    original = workspace.graph()
    for path, template in templates.items():
        for edit in template.edits():
            put(workspace, path, template.render(edit))
            workspace.checked_update()
            workspace.restart()
            put(workspace, path, template.render())
            workspace.update()
            assert workspace.graph() == original, f"after undoing:\n{template.render(edit)}"


@pytest.mark.parametrize("name", PROJECTS)
def test_each_edit_changes_the_calls_of_another_file(workspace, name):
    """An edit that did not would put nothing to the test."""
    query = """
        SELECT path, line, col, callee_path, callee, confidence, reason, score
        FROM call_edges WHERE path <> ?
    """
    templates = lay_out(workspace, [name])
    idle = []
    for path, template in templates.items():
        workspace.update()
        before = set(workspace.rows(query, path))
        for edit in template.edits():
            put(workspace, path, template.render(edit))
            workspace.update()
            if set(workspace.rows(query, path)) == before:
                idle += [(path, at, template.places[at][option]) for at, option in edit.items()]
        put(workspace, path, template.render())
    assert not idle, idle
