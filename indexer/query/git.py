"""Read an old revision's files from git.

Only commands that read objects are used. `git diff` and `git status` would run the filters and
monitors that a repository configures, and the indexer runs nothing of the user's.
"""

import hashlib
import os
import subprocess
from pathlib import Path

from indexer.errors import IndexerError
from indexer.query.errors import QueryError
from indexer.workspace.listing import SOURCE_SUFFIXES

_LINK_MODE = b"120000"


def python_blobs(root: Path, revision: str) -> dict[str, str]:
    """The blob of each source file under the root at a revision. `A...` is where HEAD left A."""
    if _git(root, "rev-parse", "--git-dir") is None:
        raise IndexerError(
            f"git finds no repository that it can read at {root}, so there is no diff. "
            "Name a symbol instead."
        )
    if "..." in revision and revision.partition("...")[2] in ("", "HEAD"):
        start = _commit(root, revision.partition("...")[0])
        commit = (_git(root, "merge-base", start, "HEAD") or b"").decode().strip()
        if not commit:
            raise QueryError(f"{revision} shares no history with HEAD. Name a commit instead.")
    else:
        commit = _commit(root, revision)
    blobs = {}
    for entry in _read(root, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        description, _, path = entry.partition(b"\t")
        mode, kind, blob = description.split()
        name = path.decode(errors="replace")
        if kind == b"blob" and mode != _LINK_MODE and name.endswith(SOURCE_SUFFIXES):
            blobs[name] = blob.decode()
    return blobs


def is_blob_of(blob: str, data: bytes) -> bool:
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    content = b"blob %d\0%b" % (len(data), data)
    return hashlib.new(algorithm, content, usedforsecurity=False).hexdigest() == blob


def read_blobs(root: Path, blobs: list[str]) -> dict[str, bytes]:
    output = _read(root, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs))
    contents, position = {}, 0
    for blob in blobs:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise IndexerError(f"git lacks the object {blob}. Fetch that revision in full.")
        contents[blob] = output[start : start + int(size)]
        position = start + int(size) + 1
    return contents


def _commit(root: Path, revision: str) -> str:
    """From here on, git sees only a hash, which cannot be taken for an option."""
    found = None
    if revision and not revision.startswith(("-", "^")) and "\0" not in revision:
        found = _git(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    if not found:
        raise QueryError(
            f"{revision!r} is not a commit of this repository. Give one to compare the working "
            "tree with, such as HEAD~1 or main, or main... for where this branch left main."
        )
    return found.decode().strip()


def _read(root: Path, *arguments: str, stdin: str = "") -> bytes:
    output = _git(root, *arguments, stdin=stdin)
    if output is None:
        raise IndexerError(f"`git {arguments[0]}` failed in {root}. Check it with `git fsck`.")
    return output


def _git(root: Path, *arguments: str, stdin: str = "") -> bytes | None:
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=root,
            input=stdin.encode(),
            capture_output=True,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
        )
    except FileNotFoundError as error:
        raise IndexerError("--diff needs git. Install it, or name a symbol instead.") from error
    return done.stdout if done.returncode == 0 else None
