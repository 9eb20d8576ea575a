"""What the index remembers of its files, and of itself."""

import sqlite3
from typing import NamedTuple

from indexer.store import statements
from indexer.vocabulary import FileStatus


class FileRecord(NamedTuple):
    id: int
    module: str
    content_hash: str | None  # None for a legacy file, and for what the scan left out.
    stamp: str | None
    status: FileStatus
    detail: str | None
    language: str


def load_files(connection: sqlite3.Connection) -> dict[str, FileRecord]:
    found = connection.execute(statements.FILE_RECORDS)
    return {path: FileRecord(*record) for path, *record in found}


def load_properties(connection: sqlite3.Connection) -> dict[str, str]:
    return dict(connection.execute(statements.PROPERTIES))


def put_properties(connection: sqlite3.Connection, values: dict[str, str]) -> None:
    connection.executemany(statements.REPLACE_PROPERTIES, values.items())
