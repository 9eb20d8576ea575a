"""Find the files, other than indexed source, in which the working tree differs from a revision."""

import hashlib
import os
import re
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from indexer.paths import folders_above
from indexer.query.disk import read_inside
from indexer.query.impact.git import SUBMODULE_MODE, Repository, TreeEntry, is_blob_of
from indexer.workspace.names import special_names

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:(\w+)\nsize \d+\n"
)


class Checkout(NamedTuple):
    repository: Repository
    prefix: str  # Its folder in the workspace, with a slash if it is not the root.
    tree: dict[str, TreeEntry]  # At the revision.
    staged: dict[str, TreeEntry]


class OtherFile(NamedTuple):
    path: str
    old: bytes = b""
    is_untracked: bool = False
    is_submodule: bool = False


def other_files(root: Path, checkouts: list[Checkout], known: Container[str]) -> list[OtherFile]:
    """`known` are the paths that are compared as source, or that cannot be compared."""
    special = special_names()

    @cache
    def is_environment(folder: str) -> bool:
        return any(os.path.lexists(root / folder / one) for one in special.environment_markers)

    def counts(one: OtherFile) -> bool:
        if not special.tool_folders.isdisjoint(one.path.split("/")):
            return False
        folders = filter(None, folders_above(one.path))
        return not (one.is_untracked and any(map(is_environment, folders)))

    entered = {one.prefix for one in checkouts}
    found = (one for checkout in checkouts for one in _changed(root, checkout, known, entered))
    return sorted({one.path: one for one in found if counts(one)}.values())


def _changed(
    root: Path, checkout: Checkout, known: Container[str], entered: Container[str]
) -> Iterator[OtherFile]:
    repository, prefix, tree, staged = checkout
    for path in repository.untracked():
        if not (path.endswith("/") or path in tree or prefix + path in known):
            yield OtherFile(prefix + path, is_untracked=True)
    differing: dict[str, bytes | None] = {}
    for path in sorted(tree.keys() | staged.keys()):
        then, now, whole = tree.get(path), staged.get(path), prefix + path
        if any(entry and entry.mode == SUBMODULE_MODE for entry in (then, now)):
            if f"{whole}/" not in entered and _submodule_differs(root, checkout, path):
                yield OtherFile(whole, is_submodule=True)
        elif whole in known:
            continue
        elif then is None:
            yield from [OtherFile(whole)] if os.path.lexists(root / whole) else ()
        elif now and now.mode != then.mode:
            yield OtherFile(whole)
        elif not _is_same(then, data := _content(root, whole)):
            differing[path] = data
    olds = repository.read_blobs([tree[path].object_id for path in differing]) if differing else []
    for (path, data), old in zip(differing.items(), olds, strict=True):
        pointer = _LFS_POINTER.fullmatch(old)
        if not (
            pointer and data is not None and hashlib.sha256(data).hexdigest() == pointer[1].decode()
        ):
            yield OtherFile(prefix + path, old)


def _content(root: Path, path: str) -> bytes | None:
    """As git would store it."""
    if os.path.islink(root / path):
        return os.fsencode(os.readlink(root / path))
    return read_inside(root, path)


def _is_same(entry: TreeEntry, data: bytes | None) -> bool:
    if data is None:
        return False
    if is_blob_of(entry.object_id, data):
        return True
    return b"\0" not in data and is_blob_of(entry.object_id, data.replace(b"\r\n", b"\n"))


def _submodule_differs(root: Path, checkout: Checkout, path: str) -> bool:
    then, now = checkout.tree.get(path), checkout.staged.get(path)
    if then is None or now is None or then.object_id != now.object_id:
        return True
    folder = checkout.repository.folder / path
    if not os.path.lexists(folder / ".git"):
        return False  # It is not checked out.
    nested = Repository(folder)
    if nested.top == checkout.repository.top:
        return False
    if nested.commit("HEAD") != then.object_id:
        return True
    inner = Checkout(
        nested, f"{checkout.prefix}{path}/", nested.tree(then.object_id), nested.staged()
    )
    return bool(other_files(root, [inner], ()))
