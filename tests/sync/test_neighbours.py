"""A new worktree starts from another's index, and a restored index costs only hashing."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from indexer import Index, IndexerError, legacy
from indexer.store.files import load_properties
from indexer.store.observed import Record, replace_record
from indexer.store.rows import ObservedRecord
from indexer.workspace import find_root, neighbours_of
from tests.sync.support import Workspace, connect, git

SOURCES = {
    "lib.py": "def helper(): ...\n",
    "app.py": "from lib import helper\ndef main():\n    helper()\n",
    "web.py": "import dep\nclass Page(dep.Base):\n    def show(self):\n        self.draw()\n",
}
EXTRA = "from lib import helper\ndef extra():\n    helper()\n"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    with closing(Workspace(tmp_path_factory.mktemp("neighbours") / "main")) as made:
        made.index(SOURCES)
        commit(made.root)
    return made.root


@pytest.fixture
def main(template, tmp_path):
    """An indexed checkout, whose index is closed."""
    with closing(Workspace(shutil.copytree(template, tmp_path / "main"))) as made:
        yield made


@pytest.fixture
def worktree(main):
    made = []

    def add(name="feature", folder="", of=main.root):
        git(of, "worktree", "add", "--detach", main.root.parent / name)
        made.append(Worktree(main.root.parent / name / folder))
        return made[-1]

    yield add
    for one in made:
        one.close()


class Worktree(Workspace):
    def update(self):
        """No tables are laid first."""
        return self.engine.update()


def commit(root):
    for arguments in ["init", "--template="], ["add", "--all"], ["commit", "--message=All"]:
        git(root, *arguments)


def files_of(workspace):
    paths = filter(os.path.isfile, workspace.database.parent.rglob("*"))
    return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


def execute(workspace, script):
    with closing(sqlite3.connect(workspace.database)) as connection:
        connection.executescript(script)


def install(folder, source="class Base:\n    def draw(self): ...\n"):
    packages = folder / "lib/python3.11/site-packages"
    packages.mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text("home = /nowhere\n")
    (packages / "dep.py").write_text(source)
    return folder


def test_an_equal_worktree_resolves_nothing_and_leaves_its_neighbour_alone(main, worktree):
    new, before = worktree(), files_of(main)
    update = new.checked_update()
    assert (update.started_from, update.added, update.resolved) == (str(main.root), [], [])
    assert update.notices == [f"Started from a copy of the index of {main.root}."]
    assert files_of(main) == before
    assert Index(new.root).status().is_current
    assert Index(database=new.database).root == new.root
    assert new.update().started_from is None


def test_only_what_differs_is_indexed(main, worktree):
    new = worktree()
    main.index({"draft.py": EXTRA})
    new.write("extra.py", EXTRA)
    new.replace("app.py", "main", "niam")
    update = new.checked_update()
    assert (update.added, update.changed) == (["extra.py"], ["app.py"])
    assert (update.removed, update.resolved) == (["draft.py"], ["app.py", "extra.py"])


def test_a_commit_during_the_copy_is_not_seen(main, worktree):
    new = worktree()
    main.index({"draft.py": EXTRA})  # This is only in the log, as the engine stays open.

    def write(stage, _done, _total):
        if stage == "copying":
            main.index({"later.py": EXTRA})

    assert new.engine.update(None, write).removed == ["draft.py"]
    new.checked_update()


def test_a_copy_without_a_lock_is_made_again_if_the_file_changed(main, worktree):
    new = worktree()

    def write(stage, _done, _total):
        if stage == "copying" and not (main.root / "later.py").exists():
            main.index({"later.py": EXTRA})
            main.restart()

    assert new.engine.update(None, write).removed == ["later.py"]


def test_the_most_similar_sound_neighbour_is_taken(main, worktree):
    near, damaged = worktree("near"), worktree("damaged")
    for one in near, damaged:
        one.index({"extra.py": EXTRA})
        one.restart()
    break_an_index(damaged)
    new = worktree()
    assert neighbours_of(new.root) == [main.root, damaged.root, near.root]
    new.write("extra.py", EXTRA)
    assert new.update().started_from == str(near.root)


def break_an_index(workspace):
    execute(
        workspace,
        """PRAGMA writable_schema = ON; UPDATE sqlite_master
        SET sql = replace(sql, '(name)', '(kind)') WHERE name = 'ix_chunks_name'""",
    )


FAULTS = {
    "a broken SQL index": break_an_index,
    "truncated": lambda one: os.truncate(one.database, 20_000),
    "no database": lambda one: one.database.write_text("Notes\n" * 100),
    "empty": lambda one: one.database.write_bytes(b""),
    "foreign": "PRAGMA application_id = 7; DROP TABLE alembic_version",
    "newer": "UPDATE alembic_version SET version_num = '9999'",
    "older": "UPDATE alembic_version SET version_num = '0002'",
    "another engine": "UPDATE properties SET value = 'other' WHERE name = 'engine'",
    "unfinished": "DELETE FROM properties",
    "a lost row": "DELETE FROM chunks WHERE name = 'helper'",
    "a lost column": "ALTER TABLE dependencies DROP COLUMN stamp",
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_bad_neighbour_is_ignored(main, worktree, fault):
    expected = main.graph()
    fault(main) if callable(fault) else execute(main, fault)
    new, before = worktree(), files_of(main)
    update = new.update()
    assert (update.started_from, update.notices, update.added) == (None, [], sorted(SOURCES))
    assert new.graph() == expected
    assert files_of(main) == before
    assert not list(new.database.parent.glob("*draft*"))


def test_a_locked_neighbour_is_not_waited_for(main, worktree):
    with closing(sqlite3.connect(main.database, isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; DELETE FROM reads")
        assert worktree().update().started_from is None


def test_imported_data_and_coverage_stay_with_their_checkout(main, worktree, tmp_path):
    new = worktree()
    main.index({"gone.py": EXTRA})
    legacy.downgrade(main.database, old := tmp_path / "old.db")
    main.remove("gone.py")
    Index(main.root).migrate(old)
    replace_record(main.database, Record(ObservedRecord(".coverage", "2020"), [], [], []))
    assert new.checked_update().started_from
    for table in "imported_edges", "observed_record":
        assert main.rows(f"SELECT * FROM {table}")
        assert not new.rows(f"SELECT * FROM {table}")


@pytest.mark.parametrize(
    ("source", "resolved"),
    [(None, ["web.py"]), ("class Base: ...\n", ["web.py"]), ("same", [])],
    ids=["none", "another", "an equal one"],
)
def test_the_worktree_has_its_own_environment(
    main, worktree, tmp_path, monkeypatch, source, resolved
):
    with monkeypatch.context() as shell:
        shell.setenv("VIRTUAL_ENV", str(install(tmp_path / "active")))
        main.engine.rebuild()
    new = worktree()
    if source:
        install(new.root / ".venv", *([] if source == "same" else [source]))
    update = new.checked_update()
    assert (update.started_from, update.resolved) == (str(main.root), resolved)


def test_a_root_that_is_a_package_gives_its_own_name(main, worktree):
    new = worktree()
    files = {"__init__.py": "", "own.py": "from feature.lib import helper\nhelper()\n"}
    main.index(files)
    assert new.index(files).started_from
    new.checked_update()
    assert (main.callees("own.py"), new.callees("own.py")) == (set(), {"lib.py:helper"})


def test_a_question_finds_a_workspace_below_the_top(main, worktree, monkeypatch):
    main.write("server/shop/lib.py", SOURCES["lib.py"])
    main.write("server/shop/app.py", SOURCES["app.py"])
    commit(main.root)
    Index(main.root / "server").update()
    new = worktree(folder="server")
    monkeypatch.chdir(new.root / "shop")
    with pytest.raises(IndexerError, match="Run `indexer update`"):
        Index(auto_update=False).callers("helper")
    answer = Index().callers("helper")
    assert answer.notices == (f"Started from a copy of the index of {main.root / 'server'}.",)
    assert answer.complete
    assert new.callees("shop/app.py") == {"shop/lib.py:helper"}
    assert not Index().callers("helper").notices


def test_worktrees_of_a_bare_repository_find_each_other_and_no_stranger(main, worktree, tmp_path):
    git(tmp_path, "clone", "--bare", "--template=", main.root, "bare")
    first, second, gone = (worktree(name, of=tmp_path / "bare") for name in ("a", "b", "c"))
    shutil.rmtree(gone.root)
    shutil.copytree(main.root, gone.root)
    assert find_root(second.root) is None
    shutil.copytree(main.database.parent, first.database.parent)
    assert neighbours_of(second.root) == [first.root]
    (tmp_path / "bare/worktrees/a/gitdir").write_text("../../../a/.git\n")
    (tmp_path / "bare/worktrees/c/gitdir").write_text("\0/.git\n")
    assert neighbours_of(second.root) == [first.root]


def test_a_rebuild_and_a_named_index_start_from_nothing(worktree, tmp_path):
    new = worktree()
    for update in Index(new.root, database=tmp_path / "named.db").update(), new.engine.rebuild():
        assert (update.started_from, update.added) == (None, sorted(SOURCES))


def test_two_first_commands_make_one_copy(main, worktree):
    new = worktree()
    with ThreadPoolExecutor() as pool:
        updates = list(pool.map(lambda _: Index(new.root).update(), range(2)))
    assert {update.started_from for update in updates} == {None, str(main.root)}
    assert new.graph() == main.graph()


@pytest.mark.parametrize("stage", ["copying", "resolving"])
def test_an_interruption_leaves_no_index(worktree, stage):
    new = worktree()
    new.write("extra.py", EXTRA)

    def interrupt(now, _done, _total):
        if now == stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        new.engine.update(None, interrupt)
    assert os.listdir(new.database.parent) == [".gitignore"]


def test_the_log_of_a_deleted_index_is_not_replayed(main, worktree):
    new = worktree()
    new.update()
    new.index({"extra.py": EXTRA})
    log = new.database.with_name("index.db-wal")
    stale = log.read_bytes()
    new.restart()
    new.remove("extra.py")
    new.database.unlink()
    log.write_bytes(stale)
    assert new.update().started_from
    assert new.graph() == main.graph()
    assert new.update().removed == []


def test_bad_settings_are_told_before_anything_is_copied(worktree):
    new, stages = worktree(), []
    new.write("pyproject.toml", '[tool.indexer]\nenvironment = ".venv"\n')
    with pytest.raises(IndexerError, match="Create the environment"):
        new.engine.update(None, lambda stage, *_: stages.append(stage))
    assert not stages


def test_a_restored_index_resolves_nothing_and_takes_the_active_environment(
    main, tmp_path, monkeypatch
):
    monkeypatch.setenv("VIRTUAL_ENV", str(install(tmp_path / "job1")))
    main.engine.rebuild()
    main.restart()
    copy = shutil.copytree(main.root, tmp_path / "restored", copy_function=shutil.copyfile)
    monkeypatch.setenv("VIRTUAL_ENV", str((tmp_path / "job1").rename(tmp_path / "job2")))
    with closing(Worktree(copy)) as restored:
        update = restored.checked_update()
        assert (update.added, update.changed, update.resolved) == ([], [], [])
        with connect(restored.database) as connection:
            assert load_properties(connection)["root"] == str(copy)
