"""When git fails, every answer says so until it works again, and the index equals a rebuild."""

import shutil

import pytest

from indexer import Index

FILES = {
    "vault.py": "def archive(): ...\n",
    ".gitignore": "made/\n",
    "made/job.py": "import vault\nvault.archive()\n",
}


@pytest.fixture
def checkout(workspace):
    workspace.index(FILES)
    workspace.git("init")
    workspace.git("add", "--force", *FILES)
    assert workspace.update().added == ["made/job.py"]
    return workspace


def fake_git(folder, patch, script):
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)
    patch.setenv("PATH", str(folder))


@pytest.mark.parametrize("reason", ["dubious ownership", "no answer", "cannot be run", "exit 3"])
def test_each_failure_is_told_until_git_works(checkout, tmp_path, monkeypatch, reason):
    index = Index(checkout.root)
    with monkeypatch.context() as patch:
        if reason == "dubious ownership":
            fake_git(tmp_path, patch, "echo 'fatal: detected dubious ownership' >&2; exit 128")
        elif reason == "no answer":
            fake_git(tmp_path, patch, f"exec {shutil.which('sleep')} 60")
            patch.setattr("indexer.workspace.checkout._GIT_SECONDS", 0.05)
        elif reason == "exit 3":
            fake_git(tmp_path, patch, "exit 3")
        else:
            patch.setenv("PATH", str(tmp_path))
        for ask in index.status, checkout.engine.update, index.update, index.rebuild, index.stats:
            assert reason in " ".join(ask().notices), ask
        assert not index.callers("archive").complete
        checkout.checked_update()
    assert index.status().notices == ()
    assert checkout.checked_update().notices == []
    assert (index.callers("archive").total, index.callers("archive").complete) == (1, True)


def test_a_warm_engine_follows_the_configuration(checkout):
    config = checkout.root / ".git" / "config"
    good = config.read_text()
    config.write_text(f"{good}[broken\n")
    assert "bad config" in checkout.checked_update().notices[0]
    config.write_text(good)
    assert checkout.checked_update().added == ["made/job.py"]


def test_git_is_not_missed_where_nothing_is_ignored(checkout, tmp_path, monkeypatch):
    checkout.remove(".gitignore")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Index(checkout.root).callers("archive").complete


def test_a_worktree_whose_repository_is_gone_is_told(workspace):
    update = workspace.index(FILES | {".git": "gitdir: ../gone\n"})
    assert "not a git repository" in update.notices[0]


def test_a_failure_is_told_beside_a_daemon_though_no_file_changes(live):
    live.write(".gitignore", "scratch.py\n")
    live.write("scratch.py", "")
    live.git("init")
    live.git("add", ".gitignore")
    live.watch()
    config = live.root / ".git" / "config"
    good = config.read_text()
    for text in f"{good}[broken\n", good:
        config.write_text(text)
        for command in "stats", "status", "update", "rebuild":
            assert ("bad config" in live.run(command)) == (text != good), command
