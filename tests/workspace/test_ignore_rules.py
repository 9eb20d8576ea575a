"""Ignore files mean here what they mean to git."""

import random

import pytest

from indexer.workspace import Scanner

FILES = [
    f"{folder}{name}"
    for folder in ("", "a/", "b/", "a/b/", "a/b/a/", "logs/", "logs/d/", "d/x.py/", "a b/")
    for name in ("a.py", "ab.py", "keep.py", "B1.py", "#c.py", "!d.py", "[e].py", "-.py", "f .pyi")
]
PATTERNS = [
    *("a", "a/", "/a", "/a/", "a/b", "b/", "a/*", "a/*/", "a/**", "a/**/", "**/b", "**/b/"),
    *("a/**/a.py", "a/**/**/a", "**/a/**", "**", "**/", "/**", "*", "*/", "/*", "/*/", "*/a.py"),
    *("logs/**", "d/**/", "*.py", "*.py/", "keep.py", "a/keep.py", "a*.py", "a**.py", "*a*b*"),
    *("?.py", "a?b/a.py", "[ab].py", "[!a].py", "[^a]*.py", "[A-Z][0-9].py", "[z-a].py", "[a-].py"),
    *("[[:upper:]]*", "[[:nope:]]*", "[]a].py", "[a", "a[/]a.py", r"\[e\].py", r"[\[]e*"),
    *(r"\#c.py", "#c.py", r"\!d.py", "a.py  ", r"f\ .pyi", "a b", " a.py", "a.py\r", "a.py\\"),
    *("", "/", "//", "a//b", "./a", "a/***/a.py", "***"),
]


def seen_by_git(tree):
    listed = tree.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return {path for path in listed.split("\0") if path.endswith((".py", ".pyi"))}


@pytest.fixture
def checkout(tree):
    tree.git("init")
    tree.touch(*FILES)
    return tree


def test_each_pattern_agrees_with_git(checkout):
    for pattern in PATTERNS:
        for text in (pattern, f"*.py\n!{pattern}", f"*\n!*/\n!{pattern}"):
            checkout.write(".gitignore", f"{text}\n")
            assert checkout.files() == seen_by_git(checkout), text


def test_nested_files_agree_with_git(checkout):
    chance = random.Random(1)
    checkout.git("add", "a/b/a/keep.py", "logs/a.py")
    for _ in range(150):
        texts = {
            path: "\n".join(chance.choice(("", "!")) + line for line in chance.sample(PATTERNS, 3))
            for path in (".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore")
        }
        for path, text in texts.items():
            checkout.write(path, text)
        assert checkout.files() == seen_by_git(checkout), texts


def test_rules_apply_without_git(tree):
    tree.touch("a.py", "out/b.py", "sub/c.py", "sub/d.py")
    tree.write(".gitignore", "\ufeffout/\r\n")
    tree.write("sub/.gitignore", "/c.py")
    assert tree.files() == {"a.py", "sub/d.py"}


def test_many_stars_do_not_hang(tree):
    tree.touch(f"{'a' * 120}.py")
    tree.write(".gitignore", "*a" * 40 + "*b")
    assert len(tree.files()) == 1


def test_a_workspace_inside_a_checkout_obeys_the_rules_above_it(tree):
    tree.git("init")
    tree.touch("x/app/a.py", "x/app/gen/b.py", "x/app/c_pb2.py", "x/app/local.py")
    tree.write(".gitignore", "/x/app/gen/")
    tree.write("x/.gitignore", "*_pb2.py")
    tree.write(".git/info/exclude", "x/app/local.py")
    assert set(Scanner(tree.root / "x/app").scan().files) == {"a.py"}


def test_an_ignored_folder_can_be_a_workspace(tree):
    tree.git("init")
    tree.touch("scratch/app/a.py")
    tree.write(".gitignore", "*")
    assert set(Scanner(tree.root / "scratch/app").scan().files) == {"a.py"}


def test_listing_tracked_files_runs_no_program_of_the_checkout(tree):
    tree.git("init")
    tree.touch("a.py")
    tree.git("add", "a.py")
    tree.write(".gitignore", "a.py")
    tree.git("config", "core.fsmonitor", "touch ran")
    assert tree.files() == {"a.py"}
    assert not (tree.root / "ran").exists()
