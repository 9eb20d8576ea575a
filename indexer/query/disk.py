"""Read the workspace's files. This is the only place where a query opens one."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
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
        # The path comes from a database that may have arrived with a checkout, and the file may
        # have become a link since it was indexed.
        real = Path(os.path.realpath(root / path))
        if not real.is_relative_to(root):
            return None
        status = real.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            return None
        return real.read_bytes()
    except (OSError, ValueError):
        return None


def is_file(root: Path | None, path: str) -> bool:
    return root is not None and os.path.isfile(os.path.join(root, path))


def files_below(root: Path | None, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
    """The paths of the files in a folder at any depth, unless it leads out of the workspace."""
    if root is None:
        return
    top = Path(os.path.realpath(root / folder))
    for parent, subfolders, names in os.walk(top) if top.is_relative_to(root) else ():
        start = f"{Path(parent).relative_to(root).as_posix()}/".removeprefix("./")
        subfolders[:] = sorted(name for name in subfolders if enters(start + name))
        yield from (start + name for name in sorted(names))


def files_ending_in(root: Path | None, suffixes: tuple[str, ...]) -> Iterator[str]:
    """The paths of the small files, apart from those of environments, builds and caches."""
    for parent, subfolders, names in os.walk(root) if root else ():
        if "pyvenv.cfg" in names or "conda-meta" in subfolders:
            subfolders.clear()
            continue
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name not in _NOT_OWN and (not name.startswith(".") or name in _HIDDEN_BUT_OWN)
        )
        for path in sorted(Path(parent, name) for name in names if name.endswith(suffixes)):
            with suppress(OSError):
                if path.stat().st_size <= _MAX_SETTINGS_BYTES:
                    yield path.relative_to(root or "").as_posix()
