"""Where a workspace keeps its index, and which workspace a folder belongs to."""

import os
from itertools import chain
from pathlib import Path

from indexer.workspace.checkout import lineage_of, other_worktrees

INDEX_FOLDER = ".indexer"


def default_database(root: Path) -> Path:
    return root / INDEX_FOLDER / "index.db"


def find_root(start: Path) -> Path | None:
    """Return the nearest indexed workspace that encloses `start`.

    The search ends at the top of a checkout. An outer workspace leaves nested checkouts and
    worktrees out, so its index would answer about other code.
    """
    folders = lineage_of(Path(os.path.realpath(start)))[::-1]
    # A new worktree has its workspaces where the others have theirs.
    return next(chain(filter(_is_indexed, folders), filter(neighbours_of, folders)), None)


def neighbours_of(root: Path) -> list[Path]:
    """The same folder in each other worktree of the repository, where it has an index."""
    top = lineage_of(root)[0]
    folders = (other / root.relative_to(top) for other in other_worktrees(top))
    return list(filter(_is_indexed, folders))


def _is_indexed(folder: Path) -> bool:
    return os.path.isfile(default_database(folder))
