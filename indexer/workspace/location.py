"""Where a workspace keeps its index, and which workspace a folder belongs to."""

import os
from pathlib import Path

INDEX_FOLDER = ".indexer"


def default_database(root: Path) -> Path:
    return root / INDEX_FOLDER / "index.db"


def find_root(start: Path) -> Path | None:
    """Return the nearest indexed workspace that encloses `start`.

    The search ends at the top of a checkout. An outer workspace leaves nested checkouts and
    worktrees out, so its index would answer about other code.
    """
    start = Path(os.path.realpath(start))
    for folder in (start, *start.parents):
        if os.path.isfile(default_database(folder)):
            return folder
        if os.path.lexists(folder / ".git"):
            break
    return None
