"""A hinted scan equals a full one, and looks at less."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from indexer.workspace import Scanner

FOLDERS = ["", "a", "b", "a/a", "a/b", "b/a", "a/b/a"]
CONTENTS = {
    "x.py": ["", "x = 1"],
    "y.py": ["", "y = 1"],
    "setup.py": [""],
    "pyvenv.cfg": [""],
    ".hg": [""],
    ".gitignore": ["", "a/", "x.py", "!x.py", "/b", "*\n!*/\n!y.py"],
    "pyproject.toml": [
        "",
        '[tool.indexer]\nexclude = ["b"]',
        '[tool.indexer]\ninclude = ["a/b"]',
        '[tool.pytest]\npythonpath = ["a"]',
    ],
}


def change(tree, chance):
    """Change something at random, and return the paths that file events would name."""
    folder, other = chance.choice(FOLDERS), chance.choice(FOLDERS[1:])
    name = chance.choice([*CONTENTS, "x.py", "y.py"])
    path = f"{folder}/{name}".lstrip("/")
    if os.path.realpath(tree.root / folder) != str(tree.root / folder):
        return []
    with suppress(OSError):
        match chance.randrange(10):
            case 0 | 1:
                (tree.root / path).unlink()
            case 2:
                shutil.rmtree(tree.root / other)
                return [other]
            case 3 if folder:
                shutil.rmtree(tree.root / other, ignore_errors=True)
                with suppress(OSError):
                    (tree.root / folder).rename(tree.root / other)
                return [folder, other]
            case 4 if name == "y.py":
                (tree.root / path).symlink_to(tree.root / other / "x.py")
            case _:
                tree.write(path, chance.choice(CONTENTS[name]))
    return [path]


@pytest.mark.parametrize("seed", range(4))
def test_hinted_scans_equal_full_scans(tree, seed):
    chance = random.Random(seed)
    scanner = Scanner(tree.root)
    for _ in range(400):
        hints = [path for _ in range(chance.randint(1, 3)) for path in change(tree, chance)]
        assert scanner.scan(hints) == tree.scan(), hints


def test_other_folders_are_left_alone_and_old_scans_keep_their_value(tree):
    tree.touch("a/x.py", "a/deep/x.py", "b/x.py")
    scanner = Scanner(tree.root)
    first = scanner.scan()
    tree.touch("a/new.py", "a/deep/new.py", "b/new.py")
    assert scanner.scan(["a/new.py"]).files.keys() - first.files.keys() == {"a/new.py"}
    assert len(scanner.scan([""]).files) == 6


def test_changes_inside_git_need_no_hint(tree):
    tree.git("init")
    tree.write(".gitignore", "build/")
    tree.touch("pkg/a.py", "pkg/build/deep/b.py")
    scanner = Scanner(tree.root)
    assert set(scanner.scan().files) == {"pkg/a.py"}
    tree.git("add", "--force", "pkg/build")
    assert set(scanner.scan([]).files) == {"pkg/a.py", "pkg/build/deep/b.py"}
    tree.write(".git/info/exclude", "a.py")
    assert set(scanner.scan([]).files) == {"pkg/build/deep/b.py"}
    tree.git("rm", "-r", "--cached", "pkg/build")
    assert scanner.scan([]).files == {}


def test_a_walk_tells_how_much_source_it_has_met(tmp_path):
    (tmp_path / "inner").mkdir()
    for path, size in {"a.py": 3, "inner/b.py": 4, "inner/c.txt": 50}.items():
        (tmp_path / path).write_bytes(b"#" * size)
    told = []
    Scanner(tmp_path).scan(None, told.append)
    assert told == [3, 7]
