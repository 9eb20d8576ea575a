"""A diff in each state that git can leave a checkout in."""

import json
import os
import shlex
import shutil
import sys

import pytest

from indexer import Index, IndexerError, QueryError
from tests.query.support import commit, git, replace, write

VAULT = "def archive(): return 1\ndef restore(): return 0\n"
INCLUDE = {"pyproject.toml": "[tool.indexer]\ninclude = ['vendor/lib']\n"}
CLEAN = ([], [])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and shell scripts")


def diff(root, revision="HEAD"):
    answer = Index(root).diff_impact(revision)
    return [f"{s.path}:{s.qualified_name}" for s in answer.changed], list(answer.removed)


def edit(root, name):
    replace(root, name, "return 1", "return 2")


def committed(root, files):
    commit(write(root, files))
    return root


def clone(origin, *options):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, "clone", *options, origin.as_uri(), "clone")
    return origin.parent / "clone"


def add_submodule(root, origin, folder):
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(origin), folder)


@pytest.fixture
def history(tmp_path):
    """Two commits, of which the second changes `archive`."""
    root = committed(tmp_path / "origin", {"lib/vault.py": VAULT, "app/main.py": "def main(): 1"})
    edit(root, "lib/vault.py")
    commit(root)
    return root


@pytest.fixture
def superproject(tmp_path):
    root = committed(tmp_path / "app", {**INCLUDE, "main.py": "def main(): ..."})
    add_submodule(root, committed(tmp_path / "lib", {"vault.py": VAULT}), "vendor/lib")
    commit(root)
    return root


@posix_only
@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("options", [["-a"], ["service/vault.py"]])
def test_a_hook_sees_the_change_being_committed(tmp_path, is_linked, options):
    root = committed(tmp_path / "main", {"service/vault.py": VAULT, "other.py": "def f(): ..."})
    report = tmp_path / "report.json"
    command = shlex.join([sys.executable, "-m", "indexer", "impact", "--diff", "--json", "-C", "."])
    hook = f"#!/bin/sh\ncd service && {command} > {shlex.quote(str(report))}\n"
    write(root, {".git/hooks/pre-commit": hook})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    if is_linked:
        git(root, "worktree", "add", "../linked")
        root = tmp_path / "linked"
    edit(root, "service/vault.py")
    write(root, {"service/new.py": "def added(): ..."})
    git(root, "--literal-pathspecs", "commit", "-m", "Edit", *options)
    answer = json.loads(report.read_text())
    assert [symbol["qualified_name"] for symbol in answer["changed"]] == ["added", "archive"]
    assert answer["removed"] == []


def test_a_hooks_variables_do_not_reach_a_submodule(superproject, monkeypatch):
    edit(superproject, "vendor/lib/vault.py")
    monkeypatch.setenv("GIT_DIR", str(superproject / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert diff(superproject) == (["vendor/lib/vault.py:archive"], [])


def test_the_environment_may_name_a_repository_kept_elsewhere(tmp_path, monkeypatch):
    root = committed(tmp_path / "files", {"sub/vault.py": VAULT})
    (root / ".git").rename(tmp_path / "store")
    edit(root, "sub/vault.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_DIR", "store")
    monkeypatch.setenv("GIT_WORK_TREE", "files")
    assert diff(root / "sub") == (["vault.py:archive"], [])
    with pytest.raises(IndexerError, match="no repository"):
        diff(write(tmp_path / "unrelated", {"a.py": ""}))


def test_a_submodule_is_compared_with_its_recorded_commit(superproject):
    archive = ["vendor/lib/vault.py:archive"]
    both = [*archive, "vendor/lib/vault.py:restore"]
    assert diff(superproject) == CLEAN
    assert diff(superproject, "HEAD~1") == (both, [])
    edit(superproject, "vendor/lib/vault.py")
    assert diff(superproject) == (archive, [])
    git(superproject / "vendor/lib", "commit", "-am", "Edit")
    assert diff(superproject) == (archive, [])
    commit(superproject)
    assert diff(superproject) == CLEAN
    assert diff(superproject, "HEAD~1") == (archive, [])
    (superproject / "vendor/lib/vault.py").unlink()
    assert diff(superproject) == ([], both)


def test_a_submodule_may_hold_another(superproject, tmp_path):
    add_submodule(superproject / "vendor/lib", tmp_path / "lib", "inner")
    commit(superproject / "vendor/lib")
    replace(superproject, "pyproject.toml", "'vendor/lib'", "'vendor/lib', 'vendor/lib/inner'")
    commit(superproject)
    assert diff(superproject) == CLEAN
    edit(superproject, "vendor/lib/inner/vault.py")
    assert diff(superproject) == (["vendor/lib/inner/vault.py:archive"], [])


def test_a_submodule_that_is_not_checked_out_is_no_change(superproject):
    git(superproject, "submodule", "deinit", "vendor/lib")
    assert diff(superproject) == CLEAN
    write(superproject, {"vendor/lib/vault.py": VAULT})
    assert diff(superproject) == CLEAN
    assert Index(superproject).diff_impact().lower_bound


def test_a_nested_checkout_is_compared_with_its_own_head(tmp_path):
    committed(tmp_path, {**INCLUDE, ".gitignore": "vendor\n"})
    committed(tmp_path / "vendor/lib", {"vault.py": VAULT})
    assert diff(tmp_path) == CLEAN
    assert not Index(tmp_path).diff_impact().lower_bound
    edit(tmp_path, "vendor/lib/vault.py")
    assert diff(tmp_path) == (["vendor/lib/vault.py:archive"], [])
    assert "its own HEAD" in " ".join(Index(tmp_path).diff_impact("main").notices)


def test_a_folder_that_became_a_checkout_keeps_its_history(tmp_path):
    committed(tmp_path, {**INCLUDE, "vendor/lib/vault.py": VAULT})
    edit(tmp_path, "vendor/lib/vault.py")
    commit(tmp_path / "vendor/lib")
    assert diff(tmp_path) == (["vendor/lib/vault.py:archive"], [])


@pytest.mark.parametrize("marker", [".gitignore", "vendor/lib/.hg/requires"])
def test_files_that_git_does_not_keep_make_a_lower_bound(tmp_path, marker):
    committed(tmp_path, INCLUDE)
    write(tmp_path, {marker: "vendor\n", "vendor/lib/vault.py": VAULT})
    answer = Index(tmp_path).diff_impact()
    assert (answer.changed, answer.lower_bound) == ((), True)
    assert "vendor/lib/vault.py" in " ".join(answer.notices)


@posix_only
def test_a_link_changes_with_its_target(tmp_path):
    write(tmp_path, {"lib/vault.py": VAULT, "spare.py": VAULT.replace("return 0", "return 3")})
    (tmp_path / "folder").symlink_to("lib")
    (tmp_path / "alias.py").symlink_to("folder/vault.py")
    (tmp_path / "lib/chain.py").symlink_to(tmp_path / "alias.py")
    (tmp_path / "loop.py").symlink_to("loop.py")
    (tmp_path / "outside.py").symlink_to("../nowhere.py")
    commit(tmp_path)
    assert diff(tmp_path) == CLEAN
    edit(tmp_path, "lib/vault.py")
    assert diff(tmp_path)[0] == ["alias.py:archive", "lib/chain.py:archive", "lib/vault.py:archive"]
    commit(tmp_path)
    (tmp_path / "lib/chain.py").unlink()
    assert diff(tmp_path) == ([], ["lib/chain.py:archive", "lib/chain.py:restore"])
    commit(tmp_path)
    (tmp_path / "alias.py").unlink()
    (tmp_path / "alias.py").symlink_to("spare.py")
    assert diff(tmp_path) == (["alias.py:archive", "alias.py:restore"], [])


@posix_only
def test_a_link_checked_out_as_a_file_is_no_change(history):
    (history / "alias.py").symlink_to("lib/vault.py")
    commit(history)
    assert diff(clone(history, "--config", "core.symlinks=false")) == CLEAN


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout_are_not_removed(history, index):
    root = clone(history, "--filter=blob:none", "--sparse")
    git(root, "sparse-checkout", "set", "--cone", index, "app")
    assert diff(root) == CLEAN
    assert not Index(root).diff_impact().lower_bound
    answer = Index(root).diff_impact("HEAD~1")
    assert (answer.removed, answer.lower_bound) == ((), True)
    assert "lib/vault.py" in " ".join(answer.notices)
    (root / "app/main.py").unlink()
    assert diff(root) == ([], ["app/main.py:main"])


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_overlooks_is_still_a_change(tmp_path, mark):
    git(committed(tmp_path, {"vault.py": VAULT}), "update-index", mark, "vault.py")
    edit(tmp_path, "vault.py")
    assert diff(tmp_path) == (["vault.py:archive"], [])


def test_before_the_first_commit_every_file_is_new(tmp_path):
    git(write(tmp_path, {"a.py": "def f(): ..."}), "init")
    assert diff(tmp_path) == (["a.py:f"], [])
    assert "no commit yet" in " ".join(Index(tmp_path).diff_impact().notices)
    with pytest.raises(QueryError, match="no commit yet"):
        diff(tmp_path, "HEAD~1")


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_never_fetches(history, omitted):
    root = clone(history, f"--filter={omitted}")
    objects = set((root / ".git/objects").rglob("*"))
    assert diff(root) == CLEAN
    with pytest.raises(IndexerError, match="never fetches"):
        diff(root, "HEAD~1")
    assert set((root / ".git/objects").rglob("*")) == objects
    git(root, "diff", "HEAD~1")
    assert diff(root, "HEAD~1") == (["lib/vault.py:archive"], [])


def test_a_shallow_clone_says_what_it_lacks(history):
    git(history, "branch", "old", "HEAD~1")
    root = clone(history, "--depth=1", "--no-single-branch")
    assert diff(root) == CLEAN
    git(root, "fetch", "--depth=1", "origin", "main")
    for revision in "HEAD~2", "origin/old...":
        with pytest.raises(QueryError, match="shallow"):
            diff(root, revision)


def test_a_checkout_of_another_owner_gives_gits_reason(history, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(IndexerError, match=r"safe\.directory"):
        diff(history)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "safe.directory")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", history.as_posix())
    assert diff(history) == CLEAN


@pytest.mark.parametrize(
    ("name", "reason"),
    [("config", "bad config"), ("index", "index file"), ("refs/heads/main", "No such ref")],
)
def test_a_damaged_repository_gives_gits_reason(history, monkeypatch, name, reason):
    monkeypatch.setenv("LC_ALL", "C")
    write(history, {f".git/{name}": "[broken\n"})
    with pytest.raises(IndexerError, match=reason):
        diff(history)


def test_a_checkout_in_an_encoding_that_python_refuses_is_named(history):
    write(history, {".git/info/attributes": "*.py working-tree-encoding=UTF-16LE-BOM\n"})
    shutil.rmtree(history / "lib")
    git(history, "checkout", "lib")
    impact = Index(history).diff_impact("HEAD~1")
    assert impact.lower_bound and not impact.removed
    assert "lib/vault.py" in " ".join(impact.notices)


def test_line_ends_are_no_change(history):
    write(history, {".git/info/attributes": "*.py text eol=crlf\n"})
    shutil.rmtree(history / "lib")
    git(history, "checkout", "lib")
    assert b"2\ndef" not in (history / "lib/vault.py").read_bytes()
    assert diff(history) == CLEAN
    assert diff(history, "HEAD~1") == (["lib/vault.py:archive"], [])


def test_a_filtered_file_is_named(history):
    write(history, {".gitattributes": "vault.py filter=secret\n"})
    notices = Index(history).diff_impact("HEAD~1").notices
    assert "lib/vault.py through a filter" in " ".join(notices)


def test_a_moved_file_is_removed_and_new(history):
    git(history, "mv", "app/main.py", "app/start.py")
    assert diff(history) == (["app/start.py:main"], ["app/main.py:main"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_any_file_name_is_compared(tmp_path):
    names = [":(top)a.py", "new\nline.py", "tab\t*.py", "größe/倉庫.py"]
    root = write(tmp_path / "übung", dict.fromkeys([*names, os.fsdecode(b"\xff.py")], VAULT))
    git(tmp_path, "init")
    assert len(diff(root)[0]) == 2 * len(names)
    commit(tmp_path)
    assert diff(root) == CLEAN
    for name in names:
        edit(root, name)
    (root / os.fsdecode(b"\xff.py")).unlink()
    assert diff(root) == ([f"{name}:archive" for name in sorted(names)], [])
