"""The private tables that make an update incremental: Facts, contributions and reads."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from indexer.store import rows, statements
from indexer.store.errors import explained
from indexer.store.inserts import insert


class ContributionRow(Struct, gc=False):
    """A file's entries under a key. They may fill several rows."""

    key_hash: int
    key: str
    entries: bytes


class Records:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        self.path = path

    def facts(self, content_hash: str) -> bytes | None:
        with explained(self.path):
            found = self._db.execute(statements.FACTS, {"content_hash": content_hash}).fetchall()
        return next((encoded for (encoded,) in found), None)

    def put_facts(self, content_hash: str, encoded: bytes) -> None:
        row = rows.Facts(content_hash=content_hash, encoded=encoded)
        insert(self._db, statements.REPLACE_FACTS, [row])

    def drop_facts(self, content_hashes: Iterable[str]) -> None:
        unused = ({"content_hash": one} for one in content_hashes)
        self._db.executemany(statements.DELETE_FACTS, unused)

    def drop_all_facts(self) -> None:
        self._db.execute(statements.DELETE_ALL_FACTS)

    def contributions_to(self, key_hash: int, key: str) -> list[tuple[int, bytes]]:
        """Each contributing file's id and entries."""
        wanted = {"key_hash": key_hash, "key": key}
        with explained(self.path):
            return self._db.execute(statements.CONTRIBUTIONS_TO_KEY, wanted).fetchall()

    def entries_under(self, key_hash: int, key: str) -> list[bytes]:
        """The same, without the files. Thousands of them may give equal entries."""
        wanted = {"key_hash": key_hash, "key": key}
        try:
            return [one for (one,) in self._db.execute(statements.ENTRIES_UNDER_KEY, wanted)]
        except sqlite3.Error:
            with explained(self.path):  # Entering this for each key would take as long as reading.
                raise

    def contributions_of(self, file_id: int) -> list[tuple[str, bytes]]:
        return self._db.execute(statements.CONTRIBUTIONS_OF_FILE, {"file_id": file_id}).fetchall()

    def add_contributions(self, file_id: int, given: Iterable[ContributionRow]) -> None:
        added = (
            rows.Contribution(
                file_id=file_id, key_hash=one.key_hash, key=one.key, entries=one.entries
            )
            for one in given
        )
        insert(self._db, statements.INSERT_CONTRIBUTIONS, added)

    def drop_contribution(self, file_id: int, key_hash: int, key: str) -> None:
        given = {"file_id": file_id, "key_hash": key_hash, "key": key}
        self._db.execute(statements.DELETE_CONTRIBUTION, given)

    def reads_in(self, project: str) -> dict[int, bytes]:
        """By file id, the hashes of the keys that it read in a project."""
        return dict(self._db.execute(statements.READS_IN_PROJECT, {"project": project}))

    def reads_of(self, file_id: int) -> dict[str, bytes]:
        return dict(self._db.execute(statements.READS_OF_FILE, {"file_id": file_id}))

    def add_reads(self, file_ids: Iterable[int], project: str, hashes: bytes) -> None:
        added = (rows.Reads(file_id=one, project=project, hashes=hashes) for one in file_ids)
        insert(self._db, statements.INSERT_READS, added)

    def put_reads(self, file_id: int, reads: dict[str, bytes]) -> None:
        self._db.execute(statements.DELETE_READS_OF_FILE, {"file_id": file_id})
        added = (
            rows.Reads(file_id=file_id, project=project, hashes=hashes)
            for project, hashes in reads.items()
        )
        insert(self._db, statements.INSERT_READS, added)
