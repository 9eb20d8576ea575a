"""Read a git repository.

Only commands that read objects and the index are used. `git diff` and `git status` would run the
filters and monitors that a repository configures, and the indexer runs nothing of the user's.
"""

import hashlib
import os
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from indexer.errors import IndexerError
from indexer.query.errors import QueryError

LINK_MODE, SUBMODULE_MODE = "120000", "160000"
_OFFLINE = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # A git too old to know the first is left with no transport.
    "GIT_TERMINAL_PROMPT": "0",
}
_FETCH_ADVICE = (
    "The indexer never fetches: in a partial clone, run `git diff` against the same revision "
    "first. Otherwise check the repository with `git fsck`."
)


class TreeEntry(NamedTuple):
    """A file, a link or a submodule, in a commit or in git's index."""

    mode: str
    object_id: str
    skips_worktree: bool = False


class Repository:
    """The repository around a folder. Paths are relative to that folder, and lie inside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._environment = _own_environment()
        found = self._run("rev-parse", "--show-toplevel")
        if found.returncode == 0:
            self.top = Path(os.fsdecode(found.stdout).removesuffix("\n"))
        elif named := _named_by_environment(folder):
            self._environment |= named
            self.top = Path(named["GIT_WORK_TREE"])
        else:
            raise IndexerError(
                f"git finds no repository that it can read at {folder}, so there is no diff. "
                f"Mend that, or name a symbol instead.{_reason(found)}"
            )

    def is_unborn(self) -> bool:
        """Whether the current branch has no commit yet."""
        if self._run("rev-parse", "--verify", "--quiet", "HEAD").returncode == 0:
            return False
        # This fails for a branch that is damaged rather than new.
        return bool(self._read("symbolic-ref", "--quiet", "HEAD", success=(0, 1)))

    def commit(self, revision: str) -> str:
        """The commit that a revision names. `A...` is where HEAD left A."""
        start, dots, end = revision.partition("...")
        if not dots or end not in ("", "HEAD"):
            return self._named_commit(revision)
        found = self._run("merge-base", self._named_commit(start), "HEAD")
        if found.returncode:
            advice = self._missing_history() or "Name a commit instead."
            raise QueryError(f"{revision} shares no history with HEAD. {advice}{_reason(found)}")
        return found.stdout.decode().strip()

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for record in _records(self._read("ls-tree", "-r", "-z", commit, advice=_FETCH_ADVICE)):
            description, _, path = record.partition("\t")
            mode, _, object_id = description.split()
            entries[path] = TreeEntry(mode, object_id)
        return entries

    def staged(self) -> dict[str, TreeEntry]:
        entries = {}
        for record in _records(self._read("ls-files", "-z", "-t", "--stage")):
            description, _, path = record.partition("\t")
            tag, mode, object_id, _ = description.split()
            entries[path] = TreeEntry(mode, object_id, skips_worktree=tag == "S")
        return entries

    def untracked(self) -> list[str]:
        """Those that git does not ignore. A nested checkout is listed with a slash at its end."""
        return _records(self._read("ls-files", "-z", "--others", "--exclude-standard"))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        # With `./` in front, a name that starts with a colon is no pathspec magic.
        stdin = "".join(f"./{path}\0" for path in paths)
        output = self._read("check-ignore", "-z", "--stdin", stdin=stdin, success=(0, 1))
        return {path.removeprefix("./") for path in _records(output)}

    def filtered(self, paths: Iterable[str]) -> set[str]:
        """Those that git rewrites, beyond line ends and encoding, as it checks them out."""
        stdin = "".join(f"{path}\0" for path in paths)
        fields = _records(self._read("check-attr", "-z", "--stdin", "filter", "ident", stdin=stdin))
        values = zip(fields[::3], fields[2::3], strict=True)
        return {path for path, value in values if value not in ("unspecified", "unset")}

    def read_blobs(self, blobs: Sequence[str]) -> list[bytes]:
        stdin = "".join(f"{blob}\n" for blob in blobs)
        output = self._read("cat-file", "--batch", stdin=stdin, advice=_FETCH_ADVICE)
        contents, position = [], 0
        for blob in blobs:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise IndexerError(f"git lacks the object {blob} in {self.top}. {_FETCH_ADVICE}")
            contents.append(output[start : start + int(size)])
            position = start + int(size) + 1
        return contents

    def _named_commit(self, revision: str) -> str:
        """From here on, git sees only a hash, which cannot be taken for an option."""
        reason = ""
        if revision and not revision.startswith(("-", "^")) and "\0" not in revision:
            found = self._run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
            if found.returncode == 0:
                return found.stdout.decode().strip()
            reason = _reason(found)
        advice = self._missing_history() or (
            "Fetch it, or give another to compare the working tree with, such as HEAD or main, "
            "or main... for where this branch left main."
        )
        raise QueryError(
            f"{revision!r} is not a commit of the repository at {self.top}. {advice}{reason}"
        )

    def _missing_history(self) -> str | None:
        if self.is_unborn():
            return "This branch has no commit yet. Give no revision, and every file counts as new."
        if self._read("rev-parse", "--is-shallow-repository").strip() == b"true":
            return "This clone is shallow, and may lack it: see `git fetch --unshallow`."
        return None

    def _read(
        self,
        *arguments: str,
        stdin: str = "",
        success: tuple[int, ...] = (0,),
        advice: str = "Mend that, or name a symbol instead.",
    ) -> bytes:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode not in success:
            raise IndexerError(
                f"`git {arguments[0]}` failed in {self.folder}. {advice}{_reason(done)}"
            )
        return done.stdout

    def _run(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
        return _git("-C", str(self.folder), *arguments, environment=self._environment, stdin=stdin)


def is_blob_of(blob: str, data: bytes) -> bool:
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    content = b"blob %d\0%b" % (len(data), data)
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() == blob


def _own_environment() -> dict[str, str]:
    """The environment less what a hook inherits, which holds only for the hook's own folder."""
    return {
        name: value
        for name, value in os.environ.items()
        # Configuration stays, since a container may give `safe.directory` that way.
        if name.startswith("GIT_CONFIG")
        or not (name in _local_variables() or name.endswith("_PATHSPECS"))
    }


@cache
def _local_variables() -> frozenset[str]:
    listing = _git("rev-parse", "--local-env-vars", environment=dict(os.environ))
    return frozenset(listing.stdout.decode().split())


def _named_by_environment(folder: Path) -> dict[str, str] | None:
    """A repository kept apart from its files, if `GIT_DIR` names one that holds the folder."""
    if "GIT_DIR" not in os.environ:
        return None
    found = _git("rev-parse", "--absolute-git-dir", "--show-toplevel", environment=dict(os.environ))
    git_folder, _, top = os.fsdecode(found.stdout).removesuffix("\n").partition("\n")
    if found.returncode or not folder.is_relative_to(top):
        return None
    return {"GIT_DIR": git_folder, "GIT_WORK_TREE": top}


def _git(
    *arguments: str, environment: dict[str, str], stdin: str = ""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            # Before git 2.36, any value but an empty one is the name of a program.
            ["git", "-c", "core.fsmonitor=", *arguments],
            input=os.fsencode(stdin),
            capture_output=True,
            env=environment | _OFFLINE,
        )
    except FileNotFoundError as error:
        raise IndexerError("A diff needs git. Install it, or name a symbol instead.") from error


def _records(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _reason(done: subprocess.CompletedProcess[bytes]) -> str:
    said = done.stderr.decode(errors="replace").strip()
    return f"\ngit says: {said}" if said else ""
