"""What the index remembers of the installed modules that resolution asked for."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from indexer.store import statements

# The property with the environment that was active at the last rebuild, as JSON, since a folder's
# name need not be UTF-8. An index without it was written before dependencies and hooks were read.
ACTIVE = "active_environment"


class Lookup(NamedTuple):
    """What was found under a module's name. All is None if it is not installed."""

    path: str | None = None  # From the folder of its package, so that an environment may move.
    stamp: str | None = None  # None forces a read.
    content_hash: str | None = None


def load_lookups(connection: sqlite3.Connection) -> dict[str, Lookup]:
    return {name: Lookup(*rest) for name, *rest in connection.execute(statements.DEPENDENCIES)}


def put_lookups(connection: sqlite3.Connection, lookups: Mapping[str, Lookup]) -> None:
    rows = ((name, *lookup) for name, lookup in lookups.items())
    connection.executemany(statements.REPLACE_DEPENDENCIES, rows)


def drop_lookups(connection: sqlite3.Connection) -> None:
    connection.execute(statements.DELETE_ALL_DEPENDENCIES)
