import os
import shutil
import subprocess
from pathlib import Path

import pytest

from indexer.workspace import Scanner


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
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_"}
        return subprocess.run(
            ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments],
            cwd=self.root,
            env={**environment, "GIT_CONFIG_GLOBAL": os.devnull},
            check=True,
            capture_output=True,
            encoding="utf-8",
        ).stdout

    def scan(self):
        return Scanner(self.root).scan()

    def files(self) -> set[str]:
        return set(self.scan().files)


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    return Tree(tmp_path / "tree")
