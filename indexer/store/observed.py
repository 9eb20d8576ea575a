"""Keep the record of what tests were seen to run."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from indexer.store import statements
from indexer.store.database import explained, open_writer
from indexer.store.inserts import insert
from indexer.store.rows import ObservedDefinition, ObservedFile, ObservedRecord, ObservedTest


class Record(NamedTuple):
    origin: ObservedRecord
    tests: Sequence[ObservedTest]
    files: Sequence[ObservedFile]
    definitions: Sequence[ObservedDefinition]


def load_record(connection: sqlite3.Connection) -> Record | None:
    if (origin := connection.execute(statements.OBSERVED_RECORD).fetchone()) is None:
        return None
    return Record(
        ObservedRecord(*origin),
        [ObservedTest(*row) for row in connection.execute(statements.OBSERVED_TESTS)],
        [ObservedFile(*row) for row in connection.execute(statements.OBSERVED_FILES)],
        [ObservedDefinition(*row) for row in connection.execute(statements.OBSERVED_DEFINITIONS)],
    )


def forget_record(connection: sqlite3.Connection) -> None:
    connection.execute(statements.DELETE_ALL_OBSERVED_RECORD)
    connection.execute(statements.DELETE_ALL_OBSERVED_TESTS)
    connection.execute(statements.DELETE_ALL_OBSERVED_FILES)
    connection.execute(statements.DELETE_ALL_OBSERVED_DEFINITIONS)


def replace_record(database: Path, record: Record | None) -> None:
    """No update writes these tables, so SQLite's own lock is enough, even beside a daemon."""
    with explained(database), closing(open_writer(database)) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        forget_record(connection)
        if record:
            insert(connection, statements.INSERT_OBSERVED_RECORD, [record.origin])
            insert(connection, statements.INSERT_OBSERVED_TESTS, record.tests)
            insert(connection, statements.INSERT_OBSERVED_FILES, record.files)
            insert(connection, statements.INSERT_OBSERVED_DEFINITIONS, record.definitions)
