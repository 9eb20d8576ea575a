"""The private tables that make an update incremental: Facts, contributions and reads."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from indexer.store.errors import explained
from indexer.store.inserts import insert

# A key's hash, the key, and a file's encoded entries under it. These may fill several rows.
ContributionRow = tuple[int, str, bytes]


class Records:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        self.path = path

    def facts(self, content_hash: str) -> bytes | None:
        with explained(self.path):
            query = "SELECT encoded FROM facts WHERE content_hash = ?"
            rows = self._db.execute(query, (content_hash,)).fetchall()
        return rows[0][0] if rows else None

    def put_facts(self, content_hash: str, encoded: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (content_hash, encoded))

    def drop_facts(self, content_hashes: Iterable[str]) -> None:
        rows = ((one,) for one in content_hashes)
        self._db.executemany("DELETE FROM facts WHERE content_hash = ?", rows)

    def drop_all_facts(self) -> None:
        self._db.execute("DELETE FROM facts")

    def contributions_to(self, key_hash: int, key: str) -> list[tuple[int, bytes]]:
        """Each contributing file's id and entries."""
        query = "SELECT file_id, entries FROM contributions WHERE key_hash = ? AND key = ?"
        with explained(self.path):
            return self._db.execute(query, (key_hash, key)).fetchall()

    def contributions_of(self, file_id: int) -> list[tuple[str, bytes]]:
        query = "SELECT key, entries FROM contributions WHERE file_id = ?"
        return self._db.execute(query, (file_id,)).fetchall()

    def add_contributions(self, file_id: int, rows: Iterable[ContributionRow]) -> None:
        values: list[Any] = []
        for key_hash, key, entries in rows:
            values += (file_id, key_hash, key, bytearray(entries))  # Quicker to bind than bytes.
        insert(self._db, "contributions", 4, values)

    def drop_contributions(self, file_id: int) -> None:
        self._db.execute("DELETE FROM contributions WHERE file_id = ?", (file_id,))

    def reads_in(self, project: str) -> dict[int, bytes]:
        """By file id, the hashes of the keys that it read in a project."""
        query = "SELECT file_id, hashes FROM reads WHERE project = ?"
        return dict(self._db.execute(query, (project,)))

    def reads_of(self, file_id: int) -> dict[str, bytes]:
        query = "SELECT project, hashes FROM reads WHERE file_id = ?"
        return dict(self._db.execute(query, (file_id,)))

    def put_reads(self, file_id: int, reads: dict[str, bytes]) -> None:
        self._db.execute("DELETE FROM reads WHERE file_id = ?", (file_id,))
        rows = [(file_id, project, hashes) for project, hashes in reads.items()]
        self._db.executemany("INSERT INTO reads VALUES (?, ?, ?)", rows)
