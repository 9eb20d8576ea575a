"""Which workspace an index describes. Bringing it in step with another would wipe it."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from indexer.store import statements
from indexer.store.database import connect_read_only, explained
from indexer.store.errors import DamagedIndexError, ForeignDatabaseError, MissingIndexError
from indexer.workspace import default_database

_ESCAPED = "hex:"  # Starts a root whose name is not UTF-8, and so cannot be SQLite's text.


def origin_properties(root: Path, database: Path) -> dict[str, str]:
    place = "default" if is_in_default_place(database, root) else "named"
    return {"root": _as_text(root), "place": place}


def is_in_default_place(database: Path, root: Path) -> bool:
    return _folder_of(database) == root


def has_moved(properties: Mapping[str, str], root: Path) -> bool:
    """Whether the index was last updated for a workspace at another path."""
    return properties.get("root") != _as_text(root)


def origin_of(database: Path) -> Path | None:
    """The workspace's root, which may be gone. None if the file does not tell.

    An index in its workspace's default place moves, and is copied, with that workspace.
    """
    properties = dict(_rows(database, statements.PROPERTIES))
    if properties.get("place") != "named" and (folder := _folder_of(database)):
        return folder
    if not (name := properties.get("root")):
        return None
    if name.startswith(_ESCAPED):
        name = os.fsdecode(bytes.fromhex(name.removeprefix(_ESCAPED)))
    return Path(name).resolve()


def fits(database: Path, root: Path) -> bool:
    """Whether most of the indexed files are in a folder, as after a move or in a second clone."""
    paths = [path for (path,) in _rows(database, statements.PATHS_WITH_SOURCE)]
    return not paths or 2 * sum(os.path.isfile(root / path) for path in paths) > len(paths)


def _as_text(root: Path) -> str:
    try:
        return str(root).encode().decode()
    except UnicodeEncodeError:
        return _ESCAPED + os.fsencode(root).hex()


def _folder_of(database: Path) -> Path | None:
    """The folder in whose default place the index lies."""
    for path in database.absolute(), database.resolve():
        if path == default_database(path.parent.parent):
            return path.parent.parent.resolve()
    return None


def _rows(database: Path, query: str) -> list[Any]:
    """No rows come from a file that holds no readable index: its next opener says why."""
    unreadable = MissingIndexError, DamagedIndexError, ForeignDatabaseError, UnicodeDecodeError
    # What `explained` lets through is a table that the file lacks.
    with (
        suppress(*unreadable, sqlite3.OperationalError),
        explained(database),
        closing(connect_read_only(database)) as connection,
    ):
        return connection.execute(query).fetchall()
    return []
