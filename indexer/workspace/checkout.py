"""What the git checkout around a workspace adds: outer ignore rules, and the tracked files."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from indexer.languages import language_of
from indexer.paths import parent
from indexer.workspace.patterns import Patterns, parse_ignore_file
from indexer.workspace.stamps import stamp_of

_GIT_SECONDS = 30
_NEXT_STEP = "Run `git ls-files` in the workspace, and mend what stops it."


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


class _GitFailed(Exception):
    """git could not list the tracked files, for the reason in the message."""


class Checkout:
    """The checkout as it was at the last `refresh`. Outside git it has no rules and no files."""

    def __init__(self, root: Path) -> None:
        self.rules: tuple[IgnoreFile, ...] = ()
        self.failure: str | None = None  # Why git was asked for the tracked files in vain.
        self._root = root
        self._stamps: tuple[str | None, ...] | None = None
        self._tracked: frozenset[str] | None = None  # Listed only once something is ignored.

    def refresh(self, *, afresh: bool) -> frozenset[str] | None:
        """Look again. Return the paths that git has begun or ceased to track, if that matters.

        None asks for a full walk. git can fail or recover with no change to the checkout's files,
        so nothing is kept `afresh` or after a failure.
        """
        lineage = lineage_of(self._root)
        git_folder = _git_folder(lineage[0])
        self.rules = _outer_rules(lineage, git_folder) if git_folder else ()
        old_stamps, self._stamps = self._stamps, _stamps_of(git_folder) if git_folder else None
        if afresh or self.failure:
            self._tracked = self.failure = None
            return None
        if self._tracked is None or self._stamps == old_stamps:
            return frozenset()
        before, self._tracked = self._tracked, None
        changed = before ^ self.tracked
        return self.refresh(afresh=True) if self.failure else changed

    @property
    def tracked(self) -> frozenset[str]:
        """The tracked source files and their folders. As in git, no ignore rule hides them."""
        if self._tracked is None:
            paths: set[str] = set()
            try:
                for path in _list_tracked(self._root) if self._stamps else ():
                    while path and path not in paths:
                        paths.add(path)
                        path = parent(path)
            except _GitFailed as error:
                self.failure = f"Files that git tracks but ignores may be missing: {error}"
            self._tracked = frozenset(paths)
        return self._tracked


def lineage_of(folder: Path) -> list[Path]:
    """The folders from the top of the checkout, or else of the disk, down to this one."""
    lineage = [folder]
    while not os.path.lexists(lineage[0] / ".git") and lineage[0].parent != lineage[0]:
        lineage.insert(0, lineage[0].parent)
    return lineage


def other_worktrees(top: Path) -> list[Path]:
    """The tops of the repository's other checkouts, the main one first. git is not run."""
    if (shared := _repository_of(top)) is None:
        return []
    tops = [shared.parent]
    with suppress(OSError):
        for entry in sorted((shared / "worktrees").iterdir()):
            marker = os.fsdecode(read_if_regular(entry / "gitdir")).rstrip("\r\n")
            tops.append((entry / marker).parent)
    # A bare repository has no main checkout, and a removed worktree's path may be another's now.
    found = (Path(os.path.realpath(one)) for one in tops if _repository_of(one) == shared)
    return [one for one in dict.fromkeys(found) if one != top]


def _repository_of(top: Path) -> Path | None:
    git_folder = _git_folder(top)
    if git_folder and os.path.isdir(shared := _shared_folder(git_folder)):
        return Path(os.path.realpath(shared))
    return None


def _stamps_of(git_folder: Path) -> tuple[str | None, ...] | None:
    """The stamps of the files that git's answer rests on. None if nothing was ever tracked."""
    stamps: list[str | None] = []
    for path in git_folder / "index", _shared_folder(git_folder) / "config":
        try:
            stamps.append(stamp_of(os.stat(path)))
        except OSError as error:
            if not stamps and isinstance(error, FileNotFoundError) and os.path.isdir(git_folder):
                return None
            stamps.append(None)
    return tuple(stamps)


def _shared_folder(git_folder: Path) -> Path:
    """Where the worktrees of a repository keep what they have in common."""
    return git_folder / os.fsdecode(read_if_regular(git_folder / "commondir")).strip()


def _git_folder(top: Path) -> Path | None:
    marker = top / ".git"
    if os.path.isdir(marker):
        return marker
    pointer = os.fsdecode(read_if_regular(marker))  # A worktree or a submodule.
    return top / pointer[7:].strip() if pointer.startswith("gitdir:") else None


def _outer_rules(lineage: list[Path], git_folder: Path) -> tuple[IgnoreFile, ...]:
    """Gather `info/exclude` and each `.gitignore` from the checkout's top to above the root."""
    rules = _with_file((), _shared_folder(git_folder) / "info" / "exclude")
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
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=", "ls-files", "-z"]
    # Inside a git hook, these would point git at another index or checkout. The configuration
    # stays, as a container may declare the checkout safe through it.
    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("GIT_") or key.startswith("GIT_CONFIG_")
    }
    environment["LC_ALL"] = "C"  # A daemon and a shell must record the same reason.
    try:
        listing = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
        )
    except OSError as error:
        raise _GitFailed(
            f"git cannot be run ({error.strerror}). Install it, or add it to PATH."
        ) from error
    except subprocess.TimeoutExpired as error:
        raise _GitFailed(f"git gave no answer in {_GIT_SECONDS} s. {_NEXT_STEP}") from error
    if listing.returncode:
        lines = listing.stderr.decode(errors="replace").strip().splitlines()
        reasons = [line for line in lines if line.startswith("fatal: ")] or lines
        reason = reasons[0].removeprefix("fatal: ") if reasons else f"exit {listing.returncode}"
        raise _GitFailed(f"git failed ({reason}). {_NEXT_STEP}")
    return list(filter(language_of, os.fsdecode(listing.stdout).split("\0")))
