"""Write the public tables. The caller holds the transaction.

Invariant: a chunk keeps its id for as long as its file has a definition of that qualified name.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import Any

from indexer.graph.rows import ChunkRow, Outcome, Resolved, SymbolId
from indexer.graph.sites import unpack
from indexer.store.files import FileRecord
from indexer.store.inserts import NULL, insert
from indexer.store.words import Words

_CHUNK_COLUMNS = (
    "id, file_id, parent_id, kind, name, qualified_name, ordinal, start_line, end_line, "
    "signature, docstring, decorators, traits, chunk_id"
)
_LEGACY_FILES = "SELECT id FROM files WHERE status = 'legacy'"
_REFILLED = ("call_sites", "resolutions", "contributions")

Values = tuple[Any, ...]
# An Outcome as the end of a row of `call_sites`, and the ends of its rows of `resolutions`.
_Tails = tuple[Values, list[Values]]


class GraphWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.words = Words(connection)
        self._file_ids = count(self._last_id("files") + 1)
        self._chunk_ids = count(self._last_id("chunks") + 1)
        self._last_site = self._last_id("call_sites")
        self._ids: dict[SymbolId, int] = {}

    def _last_id(self, table: str) -> int:
        return int(self._db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])

    def new_file_id(self) -> int:
        return next(self._file_ids)

    def put_file(self, path: str, file: FileRecord, language: str, is_test: bool) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO files"
            " (id, module, content_hash, stamp, status, detail, path, is_test, language)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*file, path, is_test, language),
        )

    def remove_file(self, path: str, file: FileRecord) -> None:
        self.put_chunks(path, file, [])
        self.clear_sites(file.id)
        self._db.execute("DELETE FROM files WHERE id = ?", (file.id,))

    def put_chunks(self, path: str, file: FileRecord, chunks: Sequence[ChunkRow]) -> None:
        db, ids = self._db, self._ids
        stored = db.execute(f"SELECT {_CHUNK_COLUMNS} FROM chunks WHERE file_id = ?", (file.id,))
        old = {(row[5], row[6]): row for row in stored}
        prefix = f"{path}:"
        added: list[Any] = []
        changed = []
        owns: list[int] = []
        for chunk in chunks:
            name, ordinal, kind = chunk.qualified_name, chunk.ordinal, chunk.kind
            before = old.pop((name, ordinal), None) if old else None
            own = before[0] if before else next(self._chunk_ids)
            ids[SymbolId(path, name, ordinal)] = own
            owns.append(own)
            row = (
                own,
                file.id,
                None if chunk.parent is None else owns[chunk.parent],
                kind,
                chunk.name,
                name,
                ordinal,
                chunk.start_line,
                chunk.end_line,
                chunk.signature,
                chunk.docstring,
                chunk.decorators,
                chunk.traits,
                f"{prefix}{chunk.start_line}-{chunk.end_line}:{kind}:{name}",
            )
            if not before:
                added += row
            elif row != before:
                changed.append(row)
            if kind != "lambda" and (not before or kind == "module" or before[9:11] != row[9:11]):
                self.words.owe(own)
                if before:
                    db.execute("DELETE FROM chunk_search WHERE rowid = ?", (own,))
        if gone := [row[:1] for row in old.values()]:
            db.executemany("DELETE FROM chunks WHERE id = ?", gone)
            db.executemany("DELETE FROM chunk_search WHERE rowid = ?", gone)
            # Other files are resolved again, but an old index's calls are not.
            db.executemany("DELETE FROM resolutions WHERE callee_id = ?", gone)
        if changed:
            db.executemany(f"INSERT OR REPLACE INTO chunks VALUES ({', '.join('?' * 14)})", changed)
        insert(db, "chunks", 14, [NULL if value is None else value for value in added])

    def rename_module(self, file: FileRecord) -> None:
        self._db.execute("UPDATE files SET module = ? WHERE id = ?", (file.module, file.id))
        self.words.rename_module(file)

    def clear_sites(self, file_id: int) -> None:
        self._db.execute(
            "DELETE FROM resolutions"
            " WHERE site_id IN (SELECT id FROM call_sites WHERE file_id = ?)",
            (file_id,),
        )
        for table in ("call_sites", "bases", "exports"):
            self._db.execute(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))

    def clear_search(self) -> None:
        """Forget the words of every chunk with a source, so that `put_chunks` writes them all."""
        with_source = f"FROM chunks WHERE file_id NOT IN ({_LEGACY_FILES})"
        self._db.execute(f"DELETE FROM chunk_search WHERE rowid IN (SELECT id {with_source})")
        self._db.execute(f"UPDATE chunks SET signature = '' WHERE id IN (SELECT id {with_source})")

    @contextmanager
    def replacing_all_sites(self) -> Iterator[Callable[[], None]]:
        """Empty what resolution fills. An index is quicker to build late than to maintain.

        Yield the function that builds the indexes, for a caller that wants them before the end.
        """
        db = self._db
        indexes = db.execute(
            "SELECT name, sql FROM sqlite_master"
            f" WHERE type = 'index' AND name GLOB 'ix_*' AND tbl_name IN {_REFILLED}"
        ).fetchall()
        for name, _ in indexes:
            db.execute(f'DROP INDEX "{name.replace(chr(34), chr(34) * 2)}"')
        if db.execute(_LEGACY_FILES).fetchall():
            db.execute(f"DELETE FROM call_sites WHERE file_id NOT IN ({_LEGACY_FILES})")
            db.execute("DELETE FROM resolutions WHERE site_id NOT IN (SELECT id FROM call_sites)")
        else:
            db.execute("DELETE FROM call_sites")
            db.execute("DELETE FROM resolutions")
        for table in ("bases", "exports", "contributions", "reads"):
            db.execute(f"DELETE FROM {table}")
        self._last_site = self._last_id("call_sites")

        def build_indexes() -> None:
            while indexes:
                db.execute(indexes.pop()[1])

        yield build_indexes
        build_indexes()

    def add_sites(self, file_id: int, resolved: Resolved) -> None:
        db, id_of = self._db, self._id_of
        tails_of = cache(self._tails)  # Most outcomes have a twin.
        tails = [[*map(tails_of, outcomes)] for outcomes in resolved.outcomes]
        site = self._last_site
        sites: list[Any] = []
        resolutions: list[Any] = []
        for symbol, packed in resolved.sites.items():
            caller = id_of(symbol)
            for operation, line, col, end_line, end_col in unpack(packed):
                for about, candidates in tails[operation]:
                    site += 1
                    sites += (site, file_id, caller, line, col, end_line, end_col)
                    sites += about
                    for candidate in candidates:
                        resolutions.append(site)
                        resolutions += candidate
        self._last_site = site
        insert(db, "call_sites", 12, sites)
        insert(db, "resolutions", 10, resolutions)
        bases: list[Any] = []
        for one in resolved.bases:
            base_id = id_of(one.base) if one.base else NULL
            bases += (file_id, id_of(one.subclass), one.position, base_id, one.outside_name)
        insert(db, "bases", 5, bases)
        exports = [
            v for one in resolved.exports for v in (file_id, one.name, id_of(one.definition))
        ]
        insert(db, "exports", 3, exports)

    def _tails(self, outcome: Outcome) -> _Tails:
        ids, id_of = self._ids, self._id_of
        rows: list[Values] = []
        for one in outcome.candidates:
            rows.append(
                (
                    len(rows),
                    ids.get(one.callee) or id_of(one.callee),
                    one.confidence,
                    one.reason,
                    one.evidence,
                    one.score,
                    id_of(one.via) if one.via else NULL,
                    NULL if one.collection is None else one.collection,
                    NULL if one.access is None else one.access,
                )
            )
        outside = NULL if outcome.outside_name is None else outcome.outside_name
        cause = outcome.unresolved or NULL
        return (outcome.name, outcome.syntax, outcome.kind, outside, cause), rows

    def _id_of(self, symbol: SymbolId) -> int:
        if symbol not in self._ids:
            for own, name, ordinal in self._db.execute(
                "SELECT chunks.id, qualified_name, ordinal FROM files"
                " JOIN chunks ON file_id = files.id WHERE path = ?",
                (symbol.path,),
            ):
                self._ids[SymbolId(symbol.path, name, ordinal)] = own
        return self._ids[symbol]
