"""Fill `chunk_search` from `chunks`. Nothing in a batch reads it, so this can wait for a lull."""

import sqlite3
from array import array
from typing import Any

from indexer.store.files import FileRecord
from indexer.store.inserts import NULL
from indexer.store.terms import searchable

# A step takes about 20 ms.
_STEP = 1024
_TEXTS = """
    SELECT chunks.id, CASE kind WHEN 'module' THEN module ELSE qualified_name END,
        signature, docstring
    FROM chunks JOIN files ON files.id = file_id WHERE chunks.id IN ({})
"""
_INSERT = "INSERT INTO chunk_search (rowid, name, signature, docstring) VALUES (?, ?, ?, ?)"


class Words:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._owed = array("q")

    def owe(self, chunk_id: int) -> None:
        """Note a chunk that lacks its row. `write_all` must come before the commit."""
        self._owed.append(chunk_id)

    def write_some(self) -> bool:
        """Return whether there was anything to write."""
        if not self._owed:
            return False
        query = _TEXTS.format(",".join(map(str, self._owed[:_STEP])))
        del self._owed[:_STEP]
        rows = [
            (own, searchable(name), _column(signature), _column(docstring))
            for own, name, signature, docstring in self._db.execute(query)
        ]
        self._db.executemany(_INSERT, rows)
        return True

    def write_all(self) -> None:
        while self.write_some():
            pass

    def rename_module(self, file: FileRecord) -> None:
        self._db.execute(
            "UPDATE chunk_search SET name = ?"
            " WHERE rowid = (SELECT id FROM chunks WHERE file_id = ? AND kind = 'module')",
            (searchable(file.module), file.id),
        )


def _column(text: str | None) -> Any:
    return NULL if text is None else searchable(text)
