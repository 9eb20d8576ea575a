"""What the git checkout around a workspace adds: outer ignore rules, and the tracked files."""

import os
from pathlib import Path
from typing import NamedTuple

from indexer.workspace.patterns import Patterns, parse_ignore_file
from indexer.workspace.stamps import stamp_of

_GIT_SECONDS = 30


class IgnoreFile(NamedTuple):
    """Patterns, and how to turn a workspace path into one relative to their file."""

    patterns: Patterns
    drop: int = 0
    prefix: str = ""


def is_ignored(rules: tuple[IgnoreFile, ...], path: str, is_folder: bool) -> bool:
    """Apply ignore files, given deepest first."""
    for patterns, drop, prefix in rules:
        verdict = patterns.match(prefix + path[drop:], is_folder)
        if verdict is not None:
            return verdict
    return False


def read_if_regular(path: str | Path) -> bytes:
    """Return a small file's content, or nothing. Opening a pipe would block for ever."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


class Checkout:
    """The checkout as it was at the last `refresh`. Outside git it has no rules and no files."""

    def __init__(self, root: Path) -> None:
        self.rules: tuple[IgnoreFile, ...] = ()
        self._root = root
        self._index_stamp: str | None = None
        self._tracked: frozenset[str] | None = None  # Listed only once something is ignored.

    def refresh(self) -> frozenset[str]:
        """Look again. Return the paths that git has begun or ceased to track, if that matters."""
        lineage = [self._root]
        while not os.path.lexists(lineage[0] / ".git") and lineage[0].parent != lineage[0]:
            lineage.insert(0, lineage[0].parent)
        git_folder = _git_folder(lineage[0])
        self.rules = _outer_rules(lineage, git_folder) if git_folder else ()
        try:
            stamp = stamp_of(os.stat(git_folder / "index")) if git_folder else None
        except OSError:
            stamp = None
        if stamp == self._index_stamp:
            return frozenset()
        self._index_stamp, before, self._tracked = stamp, self._tracked, None
        return frozenset() if before is None else before ^ self.tracked

    @property
    def tracked(self) -> frozenset[str]:
        """The tracked source files and their folders. As in git, no ignore rule hides them."""
        if self._tracked is None:
            paths: set[str] = set()
            for path in _list_tracked(self._root) if self._index_stamp else ():
                while path and path not in paths:
                    paths.add(path)
                    path = path.rpartition("/")[0]
            self._tracked = frozenset(paths)
        return self._tracked


def _git_folder(top: Path) -> Path | None:
    marker = top / ".git"
    if os.path.isdir(marker):
        return marker
    pointer = os.fsdecode(read_if_regular(marker))  # A worktree or a submodule.
    return top / pointer[7:].strip() if pointer.startswith("gitdir:") else None


def _outer_rules(lineage: list[Path], git_folder: Path) -> tuple[IgnoreFile, ...]:
    """Gather `info/exclude` and each `.gitignore` from the checkout's top to above the root."""
    shared = git_folder / os.fsdecode(read_if_regular(git_folder / "commondir")).strip()
    rules = _with_file((), shared / "info" / "exclude")
    for folder in lineage[1:]:
        rules = _with_file(rules, folder.parent / ".gitignore")
        if is_ignored(rules, folder.name, is_folder=True):
            return ()  # Whoever indexes an ignored folder wants its files.
        rules = tuple(rule._replace(prefix=f"{rule.prefix}{folder.name}/") for rule in rules)
    return rules


def _with_file(rules: tuple[IgnoreFile, ...], path: Path) -> tuple[IgnoreFile, ...]:
    content = read_if_regular(path)
    return (IgnoreFile(parse_ignore_file(content)), *rules) if content else rules


def _list_tracked(root: Path) -> list[str]:
    import subprocess

    # A file system monitor is a program that the checkout's own configuration may name.
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=", "ls-files", "-z", "*.py", "*.pyi"]
    # Inside a git hook, these would point git at another index or checkout.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    try:
        listing = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(listing.stdout).split("\0")
