"""Read the workspace's files. This is the only place where a query opens one."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

_MAX_BYTES = 256 * 2**20  # Above the limit of any file that is indexed.
_MAX_SETTINGS_BYTES = 2**18
_NOT_OWN = ("node_modules", "__pycache__", "site-packages", "build", "dist")
_HIDDEN_BUT_OWN = (".github", ".circleci", ".config", ".ebextensions")


def read_inside(root: Path | None, path: str) -> bytes | None:
    """A file's bytes, or None if it is missing, unreadable, huge or outside the workspace."""
    if root is None:
        return None
    try:
        status = os.stat(place := os.path.join(root, path))
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            return None
        if not _stays_inside(root, path):
            return None
        with open(place, "rb", buffering=0) as stream:
            return stream.read()
    except (OSError, ValueError):
        return None


def is_file(root: Path | None, path: str) -> bool:
    return root is not None and os.path.isfile(os.path.join(root, path))


def files_below(root: Path | None, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
    """The paths of the files in a folder at any depth, unless it leads out of the workspace."""
    if root is None or not os.path.isdir(os.path.join(root, folder)):
        return
    top = Path(os.path.realpath(root / folder))
    for start, subfolders, names in _walk(root, top) if top.is_relative_to(root) else ():
        subfolders[:] = sorted(name for name in subfolders if enters(start + name))
        yield from (start + name for name in sorted(names))


def own_files(root: Path | None) -> Iterator[str]:
    """The paths of the files, apart from those of environments, builds and caches."""
    if root is None:
        return
    for start, subfolders, names in _walk(root, root):
        if "pyvenv.cfg" in names or "conda-meta" in subfolders:
            subfolders.clear()
            continue
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name not in _NOT_OWN and (not name.startswith(".") or name in _HIDDEN_BUT_OWN)
        )
        yield from (start + name for name in sorted(names))


def is_small(root: Path | None, path: str) -> bool:
    try:
        return root is not None and os.stat(os.path.join(root, path)).st_size <= _MAX_SETTINGS_BYTES
    except OSError:
        return False


def _walk(root: Path, top: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, but gives each folder as the start of its files' paths in the workspace."""
    length = len(os.path.join(root, ""))
    for folder, subfolders, names in os.walk(top):
        yield os.path.join(folder, "")[length:].replace(os.sep, "/"), subfolders, names


def _stays_inside(root: Path, path: str) -> bool:
    """A path may come from an index that arrived with a checkout, and may have become a link."""
    return os.path.realpath(os.path.join(root, path)).startswith(os.path.join(root, ""))
