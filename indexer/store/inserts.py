"""Insert named rows.

One process does all of a rebuild's writing, so more workers cannot make up for its time. The
figures here are from Django, where the writing is a tenth of a rebuild's CPU time.
"""

import sqlite3
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

# SQLite stores a NaN as NULL, and `sqlite3` binds it without the search for an adapter that None
# costs. Used for sites and resolutions, it saves a tenth of the writing.
NULL: Any = float("nan")


def insert(connection: sqlite3.Connection, statement: str, rows: Iterable[Struct]) -> None:
    """Run an INSERT or REPLACE of `statements` for each of its table's `rows`."""
    connection.executemany(statement, map(astuple, rows))
