"""What the index remembers of its files, and of itself."""

import sqlite3
from typing import NamedTuple

from indexer.vocabulary import FileStatus


class FileRecord(NamedTuple):
    id: int
    module: str
    content_hash: str | None  # None for a legacy file, and for what the scan left out.
    stamp: str | None
    status: FileStatus
    detail: str | None


def load_files(connection: sqlite3.Connection) -> dict[str, FileRecord]:
    rows = connection.execute(f"SELECT path, {', '.join(FileRecord._fields)} FROM files")
    return {row[0]: FileRecord._make(row[1:]) for row in rows}


def load_properties(connection: sqlite3.Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT name, value FROM properties"))


def put_properties(connection: sqlite3.Connection, values: dict[str, str]) -> None:
    connection.executemany("INSERT OR REPLACE INTO properties VALUES (?, ?)", values.items())
