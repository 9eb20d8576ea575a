"""An answer is current, or says that it is not."""

import pytest

from indexer.daemon import catch_up, log
from indexer.daemon.lock import writer_folder
from indexer.errors import IndexerError


def test_changes_made_while_the_daemon_was_off(live):
    live.write_caller("gone.py", "gone")
    daemon = live.watch()
    daemon.terminate()
    daemon.finish()
    live.write_caller("app.py", "edited")
    live.write_caller("new.py", "added")
    (live.root / "gone.py").unlink()
    assert "new.py" in live.run("status")

    live.start("watch")
    answer = live.run("callers", "helper")
    assert "edited" in answer and "added" in answer and "gone" not in answer
    assert live.graph() == live.rebuilt_graph()


def test_status_shows_the_daemon_the_pending_files_and_the_last_update(live):
    daemon = live.watch(fault=("go_deaf", ""))
    report = live.report()
    assert report["is_current"] and report["updated_at"]
    assert (report["daemon"]["pid"], report["pending"]) == (daemon.pid, [])
    live.write_caller("app.py", "unseen")
    report = live.report()
    assert (report["is_current"], report["pending"]) == (False, ["app.py"])


def test_a_query_catches_up_unless_told_not_to(live):
    live.index()
    live.write_caller("app.py", "edited")
    assert "edited" not in live.run("callers", "helper", "--no-update")
    assert "edited" in live.run("callers", "helper")


@pytest.mark.parametrize("fault", [None, ("go_deaf", "")], ids=["with events", "without"])
def test_a_query_right_after_a_save_includes_it(live, fault):
    live.watch(fault=fault)
    for number in range(10):  # Each save has the size of the one before.
        live.write_caller("app.py", f"save{number}")
        assert catch_up(live.root, live.database) is None
        assert live.callers() == {f"app.py:save{number}"}


def test_an_index_that_cannot_be_written_answers_with_a_notice(live):
    live.index()
    lock = writer_folder(live.database) / "lock"
    lock.unlink()
    lock.mkdir()  # Unlike missing rights, this stops a superuser too.
    assert catch_up(live.root, live.database) is None
    live.write_caller("app.py", "edited")
    answer = live.run("callers", "helper")
    assert "may be stale" in answer and "main" in answer


def test_with_no_graph_to_answer_from_the_failure_is_an_error(live):
    live.write("pyproject.toml", "[tool.indexer]\nexclude = 3")
    with pytest.raises(IndexerError, match="exclude must be a list"):
        catch_up(live.root, live.database)


def test_tracked_packages_are_indexed_and_an_ignored_clone_is_not(live):
    for name in "build", "env", "deploy":
        live.write_caller(f"{name}/__init__.py", "tracked")
    live.commit()
    live.write(".gitignore", "build/\nenv/\nthird_party/\n")
    live.git("clone", ".", "third_party/clone")
    live.watch()
    packages = {f"{name}/__init__.py:tracked" for name in ("build", "env", "deploy")}
    assert live.callers() == {"app.py:main", *packages}


def test_a_nested_worktree_has_its_own_index(live):
    live.commit()
    live.watch()
    live.git("worktree", "add", "trees/feature")
    live.write_caller("trees/feature/app.py", "on_branch")
    answer = live.run("callers", "helper", folder="trees/feature")
    assert "on_branch" in answer
    assert f"Started from a copy of the index of {live.root}." in answer
    live.index()
    assert live.callers() == {"app.py:main"}


def test_odd_files_in_git_are_indexed_and_git_sees_nothing_new(live):
    source = "from lib import helper\ndef café():\n    helper()\n"
    (live.root / "latin.py").write_bytes(f"# coding: latin-1\n{source}".encode("latin-1"))
    (live.root / "bom.py").write_bytes(source.encode("utf-8-sig"))
    live.write("模块/文件.py", source)
    live.write("broken.py", "def broken(:\n")
    live.commit()
    live.run("watch", "--detach")
    assert live.callers() == {"app.py:main", "latin.py:café", "bom.py:café", "模块/文件.py:café"}
    assert "broken.py" in live.run("status")
    assert live.git("status", "--porcelain") == ""


def test_the_log_keeps_to_its_size(tmp_path):
    path = tmp_path / "daemon.log"
    for number in range(3 * log.LOG_LIMIT_BYTES // 1000):
        log.append(path, f"{number:1000}")
    sizes = [file.stat().st_size for file in tmp_path.iterdir()]
    assert len(sizes) == 2 and max(sizes) < log.LOG_LIMIT_BYTES + 2000
    assert path.read_text().endswith(f" {number}\n")
