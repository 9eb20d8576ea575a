"""Write the public tables. The caller holds the transaction.

Invariant: a chunk keeps its id for as long as its file has a definition of that qualified name,
and a variable for as long as its scope has one of that name.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, starmap
from typing import Any

from msgspec import Struct

from indexer.graph.rows import (
    BaseRow,
    ChunkRow,
    ImportRow,
    Outcome,
    Resolved,
    SymbolId,
    Use,
    VariableRow,
)
from indexer.graph.sites import unpack
from indexer.store import differences, rows, statements
from indexer.store.differences import Content, Spot, Table
from indexer.store.files import FileRecord
from indexer.store.inserts import NULL, insert
from indexer.store.words import Words

_INDEXES_OF_REFILLED_TABLES = """
    SELECT name, sql FROM sqlite_master WHERE type = 'index' AND name GLOB 'ix_*'
    AND tbl_name IN ('call_sites', 'resolutions', 'variable_uses', 'contributions')
"""


class NoSuchChunkError(LookupError):
    """A resolver named a definition that its file does not have."""


class GraphWriter:
    def __init__(
        self, connection: sqlite3.Connection, ids: dict[SymbolId, int] | None = None
    ) -> None:
        """`ids` are those of chunks, as earlier writers found them. This one keeps them right."""
        self._db = connection
        self.words = Words(connection)
        self._file_ids = self._ids_after(statements.LAST_ID_IN_FILES)
        self._chunk_ids = self._ids_after(statements.LAST_ID_IN_CHUNKS)
        self._site_ids = self._ids_after(statements.LAST_ID_IN_CALL_SITES)
        self._new_variable_ids = self._ids_after(statements.LAST_ID_IN_VARIABLES)
        self._ids = {} if ids is None else ids
        self._variable_ids: dict[SymbolId, dict[str, int]] = {}  # By scope, then by name.

    def new_file_id(self) -> int:
        return next(self._file_ids)

    def put_file(self, path: str, file: FileRecord, is_test: bool) -> None:
        row = rows.File(path=path, is_test=is_test, **file._asdict())
        insert(self._db, statements.REPLACE_FILES, [row])

    def remove_file(self, path: str, file: FileRecord) -> None:
        self.put_chunks(path, file, [])
        self.clear_sites(file.id)
        self._db.execute(statements.DELETE_FILE, {"id": file.id})

    def put_chunks(
        self,
        path: str,
        file: FileRecord,
        chunks: Sequence[ChunkRow],
        variables: Sequence[VariableRow] = (),
    ) -> None:
        db = self._db
        stored = starmap(rows.Chunk, db.execute(statements.CHUNKS_OF_FILE, {"file_id": file.id}))
        old = {(row.qualified_name, row.ordinal): row for row in stored}
        ids: list[int] = []
        changed = []
        lacking_words = set()
        for chunk in chunks:
            name = chunk.qualified_name
            before = old.pop((name, chunk.ordinal), None)
            row = rows.Chunk(
                id=before.id if before else next(self._chunk_ids),
                file_id=file.id,
                parent_id=None if chunk.parent is None else ids[chunk.parent],
                kind=chunk.kind,
                name=chunk.name,
                qualified_name=name,
                ordinal=chunk.ordinal,
                start_line=chunk.start_line,
                end_line=chunk.end_line,
                signature=chunk.signature,
                docstring=chunk.docstring,
                decorators=chunk.decorators,
                traits=chunk.traits,
                chunk_id=f"{path}:{chunk.start_line}-{chunk.end_line}:{chunk.kind}:{name}",
            )
            ids.append(row.id)
            self._ids[SymbolId(path, name, chunk.ordinal)] = row.id
            if row != before:
                changed.append(row)
            if _has_new_words(row, before):
                lacking_words.add(row.id)
                if before:
                    db.execute(statements.DELETE_WORDS_OF_CHUNK, {"id": row.id})
        for name, ordinal in old:
            self._ids.pop(SymbolId(path, name, ordinal), None)
        if gone := [{"id": row.id} for row in old.values()]:
            db.executemany(statements.DELETE_CHUNK, gone)
            db.executemany(statements.DELETE_WORDS_OF_CHUNK, gone)
            # Other files are resolved again, but an old index's calls are not.
            db.executemany(statements.DELETE_RESOLUTIONS_TO_CHUNK, gone)
        insert(db, statements.REPLACE_CHUNKS, changed)
        self.words.owe(file.id, lacking_words)
        self._put_variables(file.id, variables, chunks, ids)

    def _put_variables(
        self,
        file_id: int,
        variables: Sequence[VariableRow],
        chunks: Sequence[ChunkRow],
        chunk_ids: list[int],
    ) -> None:
        stored = self._db.execute(statements.VARIABLES_OF_FILE, {"file_id": file_id})
        old = {(row.scope_id, row.name): row for row in starmap(rows.Variable, stored)}
        changed = []
        for variable in variables:
            scope_id, name = chunk_ids[variable.scope], variable.name
            before = old.pop((scope_id, name), None)
            owner = f"{chunks[variable.scope].qualified_name}." if variable.scope else ""
            row = rows.Variable(
                id=before.id if before else next(self._new_variable_ids),
                file_id=file_id,
                scope_id=scope_id,
                kind=variable.kind,
                name=name,
                qualified_name=owner + name,
                line=variable.line,
            )
            if row != before:
                changed.append(row)
        self._db.executemany(statements.DELETE_VARIABLE, [{"id": row.id} for row in old.values()])
        insert(self._db, statements.REPLACE_VARIABLES, changed)

    def mark_test(self, file: FileRecord, *, is_test: bool) -> None:
        self._db.execute(statements.MARK_TEST, {"id": file.id, "is_test": is_test})

    def rename_module(self, file: FileRecord) -> None:
        self._db.execute(statements.RENAME_MODULE, {"id": file.id, "module": file.module})
        self.words.rename_module(file)

    def clear_sites(self, file_id: int) -> None:
        for statement in (
            statements.DELETE_RESOLUTIONS_OF_FILE,
            statements.DELETE_CALL_SITES_OF_FILE,
            statements.DELETE_BASES_OF_FILE,
            statements.DELETE_EXPORTS_OF_FILE,
            statements.DELETE_TRIGGERS_OF_FILE,
            statements.DELETE_HOOKS_OF_FILE,
            statements.DELETE_IMPORTS_OF_FILE,
            statements.DELETE_DECLARATIONS_OF_FILE,
            statements.DELETE_VARIABLE_USES_OF_FILE,
        ):
            self._db.execute(statement, {"file_id": file_id})

    def clear_search(self) -> None:
        """Forget the words of every chunk with a source, so that `put_chunks` writes them all."""
        self._db.execute(statements.DELETE_WORDS_WITH_SOURCE)
        self._db.execute(statements.BLANK_SIGNATURES_WITH_SOURCE)

    @contextmanager
    def replacing_all_sites(self) -> Iterator[Callable[[], None]]:
        """Empty what resolution fills, and drop the largest indexes until it is full again.

        Maintaining them instead makes a rebuild spend a seventh longer writing. Yield the function
        that builds them, for a caller that wants them before the end.
        """
        db = self._db
        indexes = dict(db.execute(_INDEXES_OF_REFILLED_TABLES))
        for name in indexes:
            quoted = name.replace('"', '""')
            db.execute(f'DROP INDEX "{quoted}"')
        if db.execute(statements.LEGACY_FILES).fetchall():
            db.execute(statements.DELETE_CALL_SITES_WITH_SOURCE)
            db.execute(statements.DELETE_RESOLUTIONS_WITHOUT_SITE)
        else:
            db.execute(statements.DELETE_ALL_CALL_SITES)
            db.execute(statements.DELETE_ALL_RESOLUTIONS)
        db.execute(statements.DELETE_ALL_BASES)
        db.execute(statements.DELETE_ALL_EXPORTS)
        db.execute(statements.DELETE_ALL_TRIGGERS)
        db.execute(statements.DELETE_ALL_HOOKS)
        db.execute(statements.DELETE_ALL_IMPORTS)
        db.execute(statements.DELETE_ALL_DECLARATIONS)
        db.execute(statements.DELETE_ALL_VARIABLE_USES)
        db.execute(statements.DELETE_ALL_CONTRIBUTIONS)
        db.execute(statements.DELETE_ALL_READS)
        self._site_ids = self._ids_after(statements.LAST_ID_IN_CALL_SITES)

        def build_indexes() -> None:
            while indexes:
                _, definition = indexes.popitem()
                db.execute(definition)

        yield build_indexes
        build_indexes()

    def add_sites(self, file_id: int, resolved: Resolved) -> None:
        """Add a file's sites with their resolutions, and the other rows that resolution gives."""
        differences.add_sites(self._db, file_id, self._spots(resolved), self._site_ids.__next__)
        for table, added in self._other_rows(file_id, resolved).items():
            insert(self._db, table.insert, added)

    def replace_sites(self, file_id: int, resolved: Resolved) -> None:
        """The same, for a file that may have such rows."""
        db, spots = self._db, self._spots(resolved, null=None)
        callers = None if resolved.is_whole else list(map(self._id_of, resolved.sites))
        differences.replace_sites(db, file_id, callers, spots, self._site_ids.__next__)
        given = {"file_id": file_id, "ids": json.dumps(callers)}
        for table, new in self._other_rows(file_id, resolved).items():
            differences.replace_rows(db, table, given, new)

    def _spots(self, resolved: Resolved, null: Any = NULL) -> Iterator[Spot]:
        known: dict[tuple[Outcome, ...], tuple[Content, ...]] = {}
        for caller, packed in resolved.sites.items():
            caller_id = self._id_of(caller)
            for operation, line, col, end_line, end_col in unpack(packed):
                if outcomes := resolved.outcomes[operation]:
                    if (contents := known.get(outcomes)) is None:
                        contents = known[outcomes] = tuple(
                            [self._content(o, null) for o in outcomes]
                        )
                    yield caller_id, (line, col, end_line, end_col), contents

    def _content(self, outcome: Outcome, null: Any) -> Content:
        """In the order of the columns."""
        outside_name = null if outcome.outside_name is None else outcome.outside_name
        site = outcome.name, outcome.syntax, outcome.kind, outside_name, outcome.unresolved or null
        return site, tuple(
            (
                rank,
                self._id_of(one.callee),
                one.confidence,
                one.reason,
                one.evidence,
                one.score,
                self._id_of(one.via) if one.via else null,
                null if one.collection is None else one.collection,
                null if one.access is None else one.access,
            )
            for rank, one in enumerate(outcome.candidates)
        )

    def _uses(self, file_id: int, resolved: Resolved) -> list[rows.VariableUse]:
        found: dict[tuple[int, int, int, int, Use], None] = {}
        for user, packed in resolved.users.items():
            user_id = self._id_of(user)
            for number, line, col, end_line, _ in unpack(packed):
                for use in resolved.uses[number]:
                    found[user_id, line, col, end_line, use] = None
        ids = {use: self._variable_id(use) for use in {row[-1] for row in found}}
        return [
            rows.VariableUse(
                file_id=file_id,
                user_id=user_id,
                variable_id=ids[use],
                name=use.name,
                line=line,
                col=col,
                end_line=end_line,
                access=use.access,
                confidence=use.confidence,
            )
            for user_id, line, col, end_line, use in found
        ]

    def _variable_id(self, use: Use) -> int | None:
        """Every changed file's variables are written before any use is."""
        if use.scope is None:
            return None
        if use.scope not in self._variable_ids:
            given = {"scope_id": self._id_of(use.scope)}
            stored = self._db.execute(statements.VARIABLE_IDS_IN_SCOPE, given)
            self._variable_ids[use.scope] = dict(stored)
        return self._variable_ids[use.scope][use.name]

    def _other_rows(self, file_id: int, resolved: Resolved) -> dict[Table, Sequence[Struct]]:
        id_of = self._id_of
        bases = [self._base(file_id, one) for one in resolved.bases]
        exports = [
            rows.Export(file_id=file_id, name=one.name, definition_id=id_of(one.definition))
            for one in resolved.exports
        ]
        triggers = [
            rows.Trigger(
                file_id=file_id, definition_id=id_of(one.definition), kind=one.kind, name=one.name
            )
            for one in resolved.triggers
        ]
        hooks = [
            rows.Hook(
                file_id=file_id, method_id=id_of(one.method), base=one.base, grounds=one.grounds
            )
            for one in resolved.hooks
        ]
        declarations = [
            rows.Declaration(
                file_id=file_id,
                scope_id=id_of(one.scope),
                line=one.line,
                end_line=one.end_line,
                definition_id=id_of(one.definition),
            )
            for one in resolved.declarations
        ]
        uses = differences.VARIABLE_USES if resolved.is_whole else differences.USES_OF_SOME
        return {
            differences.BASES: bases,
            differences.EXPORTS: exports,
            differences.TRIGGERS: triggers,
            differences.HOOKS: hooks,
            differences.IMPORTS: [self._import(file_id, one) for one in resolved.imports],
            differences.DECLARATIONS: declarations,
            uses: self._uses(file_id, resolved),
        }

    def _import(self, file_id: int, one: ImportRow) -> rows.Import:
        found = self._db.execute(statements.FILE_ID, {"path": one.path}) if one.path else [(None,)]
        ((imported_id,),) = found
        return rows.Import(
            file_id=file_id,
            scope_id=self._id_of(one.scope),
            line=one.line,
            imported_id=imported_id,
            outside_name=one.outside_name,
            runs=one.runs,
        )

    def _base(self, file_id: int, base: BaseRow) -> rows.Base:
        return rows.Base(
            file_id=file_id,
            class_id=self._id_of(base.subclass),
            position=base.position,
            base_id=self._id_of(base.base) if base.base else None,
            outside_name=base.outside_name,
        )

    def _id_of(self, symbol: SymbolId) -> int:
        if known := self._ids.get(symbol):
            return known
        stored = self._db.execute(statements.CHUNK_IDS_AT_PATH, {"path": symbol.path})
        for chunk_id, name, ordinal in stored:
            self._ids[SymbolId(symbol.path, name, ordinal)] = chunk_id
        if symbol not in self._ids:
            raise NoSuchChunkError(symbol)
        return self._ids[symbol]

    def _ids_after(self, statement: str) -> Iterator[int]:
        (last,) = self._db.execute(statement).fetchone()
        return count((last or 0) + 1)


def _has_new_words(row: rows.Chunk, before: rows.Chunk | None) -> bool:
    if row.kind == "lambda":
        return False
    if before is None or row.kind == "module":  # A module's name is its file's, not in this row.
        return True
    return (row.signature, row.docstring) != (before.signature, before.docstring)
