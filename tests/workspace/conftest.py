from pathlib import Path

import pytest

from indexer.workspace import Scanner
from tests.sync.support import git


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def touch(self, *paths: str) -> None:
        for path in paths:
            self.write(path, "")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def settings(self, text: str) -> None:
        self.write("pyproject.toml", f"[tool.indexer]\n{text}\n")

    def git(self, *arguments: str) -> str:
        return git(self.root, *arguments)

    def scan(self):
        return Scanner(self.root).scan()

    def files(self) -> set[str]:
        return set(self.scan().files)


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    return Tree(tmp_path / "tree")
