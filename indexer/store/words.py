"""Fill `chunk_search` from `chunks`.

Nothing in a batch reads it, so this can wait until a core is idle. Writing many files' words at
once also saves a tenth of the time that a rebuild spends writing.
"""

import sqlite3
from itertools import islice

from indexer.store import rows, statements
from indexer.store.files import FileRecord
from indexer.store.inserts import insert
from indexer.store.terms import searchable

_FILES_PER_STEP = 64  # About 20 ms of work.


class Words:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._owed: dict[int, set[int]] = {}  # The ids of chunks, by the id of their file.

    def owe(self, file_id: int, chunk_ids: set[int]) -> None:
        """Note a file's chunks that lack their rows. `write_all` must come before the commit."""
        if chunk_ids:
            self._owed.setdefault(file_id, set()).update(chunk_ids)

    def write_some(self) -> bool:
        """Return whether there was anything to write."""
        file_ids = list(islice(self._owed, _FILES_PER_STEP))
        if not file_ids:
            return False
        words = [row for file_id in file_ids for row in self._take(file_id)]
        insert(self._db, statements.INSERT_CHUNK_SEARCH, words)
        return True

    def write_all(self) -> None:
        while self.write_some():
            pass

    def rename_module(self, file: FileRecord) -> None:
        names = {"name": searchable(file.module), "file_id": file.id}
        self._db.execute(statements.RENAME_MODULE_WORDS, names)

    def _take(self, file_id: int) -> list[rows.ChunkWords]:
        owed = self._owed.pop(file_id)
        texts = self._db.execute(statements.CHUNK_TEXTS_OF_FILE, {"file_id": file_id})
        return [
            rows.ChunkWords(
                rowid=chunk_id,
                name=searchable(name),
                signature=signature and searchable(signature),
                docstring=docstring and searchable(docstring),
            )
            for chunk_id, name, signature, docstring in texts
            if chunk_id in owed
        ]
