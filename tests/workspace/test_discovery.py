"""What belongs to a workspace, and which workspace a folder belongs to."""

import os
import sys
import time

import pytest

from indexer.errors import IndexerError
from indexer.workspace import Scanner, default_database, find_root, is_racy

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def test_sources_projects_and_folders(tree):
    tree.touch("a.py", "a.pyi", "a.pyc", "notes.txt", "my lib/模块.py", "my lib/setup.cfg")
    tree.touch(".hidden/b.py", "__pycache__/c.py", ".indexer/d.py", "setup.py")
    scan = tree.scan()
    assert set(scan.files) == {"a.py", "a.pyi", "my lib/模块.py", ".hidden/b.py", "setup.py"}
    assert scan.projects == {"", "my lib"}
    assert scan.folders == {"", "my lib", ".hidden"}
    assert scan.skipped == {}


def test_folders_are_skipped_by_what_they_are(tree):
    tree.touch("env/a.py", "build/a.py", "venv/a.py", "deploy/a.py")
    tree.touch("tools/pyvenv.cfg", "tools/lib/a.py", "conda/conda-meta/history", "conda/a.py")
    tree.touch("clone/.git/HEAD", "clone/a.py", "worktree/.git", "worktree/a.py")
    scan = tree.scan()
    assert scan.folders == {"", "env", "build", "venv", "deploy"}
    assert len(scan.files) == 4
    assert set(scan.skipped) == {"clone", "worktree"}


def test_tracked_files_are_indexed_although_ignored(tree):
    tree.git("init")
    tree.write(".gitignore", "build/\n")
    tree.touch("app/build/steps.py", "app/build/junk.py", "app/build/out/a.py", "build/a.py")
    tree.git("add", "--force", "app/build/steps.py")
    assert tree.files() == {"app/build/steps.py"}
    assert tree.scan().folders == {"", "app", "app/build"}


@posix_only
def test_links_are_followed_only_to_files_inside(tree, tmp_path):
    tree.touch("pkg/a.py")
    (tmp_path / "tree-outside.py").touch()
    links = {
        "alias.py": "pkg/a.py",
        "out.py": "../tree-outside.py",
        "up": "..",
        "pkg/loop": ".",
        "self.py": "self.py",
        "dangling.py": "nothing.py",
        ".#a.py": "user@host.1",
    }
    for path, target in links.items():
        (tree.root / path).symlink_to(target)
    scan = tree.scan()
    assert set(scan.files) == {"pkg/a.py", "alias.py"}
    assert set(scan.skipped) == {"out.py", "up", "pkg/loop", "self.py", "dangling.py"}
    assert "out of the workspace" in scan.skipped["out.py"]


@posix_only
def test_pipes_are_never_opened(tree):
    for name in "pipe.py", ".gitignore", "pyproject.toml":
        os.mkfifo(tree.root / name)
    assert tree.scan().skipped == {"pipe.py": "not a regular file"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_undecodable_names_are_named_safely(tree):
    tree.touch(os.fsdecode(b"caf\xe9.py"), os.fsdecode(b"d\xff/a.py"))
    scan = tree.scan()
    assert scan.files == {}
    assert set(scan.skipped) == {r"caf\xe9.py", r"d\xff"}


@posix_only
def test_an_unreadable_folder_is_named_and_the_rest_goes_on(tree):
    # A path too long to open stands in for missing rights, which do not stop a superuser.
    tree.touch("a.py")
    descriptor = os.open(tree.root, os.O_RDONLY)
    for _ in range(20):
        os.mkdir("d" * 250, dir_fd=descriptor)
        parent, descriptor = descriptor, os.open("d" * 250, os.O_RDONLY, dir_fd=descriptor)
        os.close(parent)
    os.close(descriptor)
    scan = tree.scan()
    assert set(scan.files) == {"a.py"}
    assert ["cannot be read" in why for why in scan.skipped.values()] == [True]


def test_a_missing_root_is_an_error_rather_than_an_empty_workspace(tree):
    scanner = Scanner(tree.root)
    scanner.scan()
    tree.root.rmdir()
    with pytest.raises(IndexerError, match="no such folder"):
        scanner.scan(["a.py"])
    tree.touch("b.py")
    assert set(scanner.scan([]).files) == {"b.py"}


def test_a_stamp_changes_with_a_replacement_of_equal_size_and_time(tree):
    tree.write("a.py", "x = 1")
    tree.write("new", "x = 2")
    before, status = tree.scan().files, (tree.root / "a.py").stat()
    os.utime(tree.root / "new", ns=(status.st_atime_ns, status.st_mtime_ns))
    os.replace(tree.root / "new", tree.root / "a.py")
    assert tree.scan().files != before


@pytest.mark.parametrize(
    ("fraction", "age", "expected"),
    [(123, 0.001, True), (123, 1, False), (0, 1, True), (0, 10, False), (123, -3600, False)],
)
def test_a_stamp_is_racy_for_one_tick_of_the_file_system(monkeypatch, fraction, age, expected):
    written = 1_700_000_000 * 10**9 + fraction
    monkeypatch.setattr(time, "time_ns", lambda: written + int(age * 10**9))
    assert is_racy(f"5:{written}:{written}:1") is expected


def test_the_nearest_index_is_found_but_not_beyond_a_checkout(tree):
    tree.touch(".git/HEAD", ".indexer/index.db", "a/b/c.py", "a/own/.indexer/index.db")
    tree.touch("worktree/.git", "worktree/pkg/a.py")
    assert default_database(tree.root).exists()
    assert find_root(tree.root / "a/b") == tree.root
    assert find_root(tree.root / "a/own") == tree.root / "a/own"
    assert find_root(tree.root / "worktree/pkg") is None
