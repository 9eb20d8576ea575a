"""Pair each file of the workspace with its version at a revision, across nested checkouts."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from indexer.languages import language_of, language_of_source
from indexer.query.disk import read_inside
from indexer.query.impact.git import LINK_MODE, SUBMODULE_MODE, Repository, TreeEntry, is_blob_of
from indexer.query.impact.worktree import Checkout, OtherFile, other_files
from indexer.query.wording import some
from indexer.workspace.patterns import Patterns
from indexer.workspace.settings import load_settings

_MOST_LINKS = 40  # As many as Linux follows in one path.


class Difference(NamedTuple):
    path: str
    old: bytes  # Empty for a new file.
    new: bytes  # Empty for a deleted one.
    is_new: bool


class _Version(NamedTuple):
    repository: Repository
    entry: TreeEntry


def _was_source(path: str) -> bool:
    """Whether a deleted file may have been indexed. For every other file, the index says so."""
    return language_of(path) is not None and _is_utf8(path)


class Revision:
    def __init__(self, root: Path, name: str, indexed: set[str]) -> None:
        self.notices: list[str] = []
        self.gaps: list[str] = []  # Where there may be a change that cannot be seen.
        self._root = root
        self._name = name
        self._indexed = indexed
        self._include = Patterns(load_settings(root).include)
        self._versions: dict[str, _Version] = {}
        self._left_out: set[str] = set()
        self._checkouts: list[Checkout] = []
        repository = Repository(root)
        self._add(repository, "", self._commit(repository, name), indexed)

    def differences(self) -> Iterator[Difference]:
        # What is on disk but not in the index is excluded, not deleted.
        deleted = {
            path
            for path in self._versions.keys() - self._indexed
            if _was_source(path) and not os.path.isfile(self._root / path)
        }
        new: dict[str, bytes] = {}
        blobs: dict[Repository, dict[str, str]] = {}
        for path in sorted((self._indexed | deleted) - self._left_out):
            data = read_inside(self._root, path) or b""
            # Where git cannot make links, it writes a link's own blob as a file.
            if path not in deleted and self._held(path, data):
                continue
            target = self._link_target(path)
            if target in self._left_out or (path not in deleted and self._held(target, data)):
                continue
            new[path] = data
            if version := self._versions.get(target):
                blobs.setdefault(version.repository, {})[path] = version.entry.object_id
        old: dict[str, bytes] = {}
        for repository, wanted in blobs.items():
            old.update(zip(wanted, repository.read_blobs(list(wanted.values())), strict=True))
            self._note_filters(repository, [path for path in wanted if path not in deleted])
        for path in deleted & new.keys():
            language, data = language_of_source(path), old.get(path, b"")
            if language.needs_first_line(path) and not language.accepts_first_line(data):
                del new[path]
        return (Difference(p, old.get(p, b""), data, p not in old) for p, data in new.items())

    def other_files(self, compared: Iterable[str]) -> list[OtherFile]:
        """What differs besides the indexed files and the `compared` ones."""
        return other_files(
            self._root, self._checkouts, {*self._indexed, *self._left_out, *compared}
        )

    def _commit(self, repository: Repository, revision: str) -> str | None:
        if revision == "HEAD" and repository.is_unborn():
            self.notices.append(f"{repository.top} has no commit yet, so its files count as new.")
            return None
        return repository.commit(revision)

    def _add(
        self, repository: Repository, prefix: str, commit: str | None, indexed: set[str]
    ) -> None:
        """Take in one checkout. `prefix` is its folder, to which `indexed` is relative."""
        tree = repository.tree(commit) if commit else {}
        staged = repository.staged()
        self._checkouts.append(Checkout(repository, prefix, tree, staged))
        for path, entry in tree.items():
            if entry.mode != SUBMODULE_MODE:
                self._versions[prefix + path] = _Version(repository, entry)
        sparse = {
            path: entry
            for path, entry in staged.items()
            if entry.skips_worktree and not os.path.lexists(repository.folder / path)
        }
        self._left_out.update(prefix + path for path in sparse)
        unseen = [
            prefix + path
            for path, entry in sparse.items()
            if path not in tree or tree[path].object_id != entry.object_id
        ]
        if unseen:
            self.gaps.append(f"changes outside the sparse checkout, in {some(unseen, 3)}.")

        untracked = indexed - tree.keys()
        for folder, nested in self._nested(repository, prefix, tree, indexed):
            start = f"{folder}/"
            inside = {path for path in indexed if path.startswith(start)}
            untracked -= inside
            if folder not in tree and any(path.startswith(start) for path in tree):
                continue  # It was a plain folder then, so its files' versions are known already.
            if nested is None:
                self._leave_out({prefix + path for path in inside}, "git does not keep")
            else:
                base = self._nested_commit(nested, tree.get(folder), staged.get(folder))
                self._add(nested, prefix + start, base, {path[len(start) :] for path in inside})
        # git refuses to be asked about a path in a submodule, even one that is only a copy.
        submodules = tuple(f"{path}/" for path in staged if staged[path].mode == SUBMODULE_MODE)
        copied = {path for path in untracked if path.startswith(submodules)}
        self._leave_out({prefix + path for path in copied}, "git does not keep")
        ignored = repository.ignored(untracked - copied)
        self._leave_out({prefix + path for path in ignored}, "git ignores")

    def _nested(
        self, repository: Repository, prefix: str, tree: dict[str, TreeEntry], indexed: set[str]
    ) -> Iterator[tuple[str, Repository | None]]:
        """The outermost indexed checkouts inside one. Mercurial's have no `Repository`."""
        folders = {folder for path in indexed for folder in _lineage(path)[:-1]}
        folders.update(  # An included submodule may have lost its last file.
            path
            for path, entry in tree.items()
            if entry.mode == SUBMODULE_MODE
            and (
                self._include.match(prefix + path, True) or self._include.reach_into(prefix + path)
            )
        )
        found: tuple[str, ...] = ()
        for folder in sorted(folders):
            place = repository.folder / folder
            if folder.startswith(found):
                continue
            nested = Repository(place) if os.path.lexists(place / ".git") else None
            if nested and nested.top == repository.top:
                nested = None  # Its `.git` is no repository, so git looked further up.
            if nested or os.path.lexists(place / ".hg"):
                found += (f"{folder}/",)
                yield folder, nested

    def _nested_commit(
        self, nested: Repository, then: TreeEntry | None, now: TreeEntry | None
    ) -> str | None:
        if then and then.mode == SUBMODULE_MODE:
            return nested.commit(then.object_id)
        if now and now.mode == SUBMODULE_MODE:
            return None  # Added since the revision.
        if self._name != "HEAD":
            folder = nested.folder.relative_to(self._root).as_posix()
            self.gaps.append(f"{folder} is a checkout of its own, compared with its own HEAD.")
        return self._commit(nested, "HEAD")

    def _leave_out(self, paths: set[str], why: str) -> None:
        if paths:
            self._left_out |= paths
            self.gaps.append(f"{why} {some(sorted(paths), 3)}, so no change there is seen.")

    def _held(self, path: str, data: bytes) -> bool:
        return path in self._versions and is_blob_of(self._versions[path].entry.object_id, data)

    def _link_target(self, path: str) -> str:
        """The file that a path led to at the revision, or nothing if its links went round."""
        for _ in range(_MOST_LINKS):
            for step in _lineage(path):
                if (version := self._versions.get(step)) and version.entry.mode == LINK_MODE:
                    (text,) = version.repository.read_blobs([version.entry.object_id])
                    target = posixpath.join(posixpath.dirname(step), os.fsdecode(text))
                    path = posixpath.normpath(target + path[len(step) :])
                    path = path.removeprefix(f"{self._root.as_posix()}/")
                    break
            else:
                return path
        return ""

    def _note_filters(self, repository: Repository, paths: list[str]) -> None:
        files = {
            (self._root / path).relative_to(repository.folder).as_posix(): path
            for path in paths
            if (self._root / path).is_relative_to(repository.folder)
        }
        if filtered := sorted(files[path] for path in repository.filtered(files)):
            self.notices.append(
                f"git stores {some(filtered, 3)} through a filter, which is not run here. "
                "What the filter rewrites counts as changed."
            )


def _lineage(path: str) -> list[str]:
    """`a`, `a/b` and `a/b/c` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _is_utf8(path: str) -> bool:
    return os.fsencode(path).decode(errors="replace") == path
