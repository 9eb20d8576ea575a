"""One consistent state of the index, seen through a query's filters."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from indexer.languages import language_of, languages
from indexer.languages.conventions import Chunk as Chunk
from indexer.languages.conventions import Conventions
from indexer.query.answers import Symbol
from indexer.query.disk import read_inside
from indexer.query.errors import QueryError
from indexer.query.families import Families, Family
from indexer.query.hierarchy import Hierarchy
from indexer.query.ids import id_list
from indexer.query.view import SnapshotView
from indexer.vocabulary import Confidence, Runner

CONFIDENCES: tuple[Confidence, ...] = ("certain", "probable", "possible")
DOUBT = {confidence: doubt for doubt, confidence in enumerate(CONFIDENCES)}

# Together, the fields of a Chunk.
_OF_CHUNK = """
    c.id, c.file_id, c.parent_id, c.kind, c.name, c.qualified_name, c.start_line, c.end_line,
    c.decorators, c.traits, c.chunk_id
"""
_OF_FILE = "f.path, f.module, f.is_test, f.language"
_ORDER = attrgetter("is_test", "path", "start_line", "qualified_name")  # As `Chunk.order`.


def as_symbol(chunk: Chunk) -> Symbol:
    return Symbol(
        chunk.qualified_name,
        chunk.kind,
        chunk.path,
        chunk.start_line,
        chunk.end_line,
        chunk.chunk_id,
    )


class Snapshot:
    def __init__(
        self,
        connection: sqlite3.Connection,
        root: Path | None,
        min_confidence: Confidence = "probable",
        tests: bool = True,
    ) -> None:
        if min_confidence not in DOUBT:
            raise QueryError(f"The minimum confidence must be one of {', '.join(CONFIDENCES)}.")
        self.connection = connection
        self.root = root
        self.min_confidence = min_confidence
        self.tests = tests
        self.runner: Runner = "pytest"  # The one that a selection of tests is worded for.
        # What `completeness` judges the answer by.
        self.notices: list[str] = []
        self.remarks: set[str] = set()
        self.relied_on: set[str] = set()
        self.relies_on_all = False
        self.sources_read: set[str] = set()
        self.hierarchy = Hierarchy(self)
        self.families = Families(self)
        self._views: dict[Family, SnapshotView] = {}
        self._conventions: dict[str, Conventions] = {}
        self._chunks: dict[int, Chunk] = {}
        self._by_chunk_id: dict[str, Chunk] = {}
        self._all: dict[int, Chunk] = {}
        self._children: dict[int, list[Chunk]] = {}
        self._members: dict[int, list[Chunk]] = {}
        self._by_file: dict[int, list[Chunk]] = {}
        self._files_read: dict[str, bytes | None] = {}

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def read(self, path: str) -> bytes | None:
        """As `read_inside`, once for each file."""
        if path not in self._files_read:
            self._files_read[path] = read_inside(self.root, path)
        return self._files_read[path]

    @cached_property
    def languages(self) -> list[str]:
        """Those of the index's files, in the order in which they claim files and names."""
        present = self.column("SELECT DISTINCT language FROM files ORDER BY 1")
        known = [
            name for one in languages() for name in (one.name, *one.dialects) if name in present
        ]
        return list(dict.fromkeys(known + present)) or [languages()[0].name]

    @cached_property
    def has_newer_tables(self) -> bool:
        """False for an index of revision 0002 that is read as it is."""
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = 'triggers'"))

    @cached_property
    def has_declarations(self) -> bool:
        return self.has_newer_tables and bool(self.value("SELECT 1 FROM declarations LIMIT 1"))

    def conventions(self, chunk: Chunk) -> Conventions:
        return self._conventions.get(chunk.language) or self.conventions_of(chunk.language)

    def conventions_of(self, language: str) -> Conventions:
        """An imported index can hold a language that is not loaded. That gets the defaults."""
        if language not in self._conventions:
            self._conventions[language] = self._new_conventions(language)
        return self._conventions[language]

    def _new_conventions(self, name: str) -> Conventions:
        for language in languages():
            if name in (family := (language.name, *language.dialects)):
                view = self._views.setdefault(family, SnapshotView(self, family))
                if name == language.name:
                    return language.conventions(view)
                return language.dialect_conventions(name, view)
        return Conventions(SnapshotView(self, (name,)))

    def conventions_at(self, path: str) -> Conventions:
        """Those of a file, which may be one that was deleted."""
        return self.conventions_of(self.language_at(path))

    def language_at(self, path: str) -> str:
        if stored := self.value("SELECT language FROM files WHERE path = ?", path):
            return str(stored)
        claimant = language_of(path)
        return claimant.name_at(path) if claimant else ""

    def notice(self, text: str) -> None:
        """Say that something may be stale or missing, which makes the answer incomplete."""
        if text not in self.notices:
            self.notices.append(text)

    def remark(self, text: str) -> None:
        """Give a notice that leaves the answer complete."""
        self.notice(text)
        self.remarks.add(text)

    def accepts(self, confidence: Confidence, reason: str | None) -> bool:
        """Whether a candidate is sure enough. An old index has only guesses, so they count."""
        doubt = DOUBT["probable" if reason == "bare_name" else confidence]
        return doubt <= DOUBT[self.min_confidence]

    def accepted_sql(self) -> str:
        """`accepts` as a condition on the resolution `r`."""
        if self.min_confidence == "certain":
            return "r.confidence = 'certain'"
        if self.min_confidence == "probable":
            return "(r.confidence != 'possible' OR r.reason = 'bare_name')"
        return "1"

    def chunks(self, condition: str, *parameters: object) -> list[Chunk]:
        """The chunks `c`, in the files `f`, that meet a condition."""
        rows = self.rows(
            f"SELECT {_OF_CHUNK}, {_OF_FILE} FROM chunks c JOIN files f ON f.id = c.file_id"
            f" WHERE {condition}",
            *parameters,
        )
        chunks = sorted(map(Chunk._make, rows), key=_ORDER)
        self._chunks.update((chunk.id, chunk) for chunk in chunks)
        return chunks

    def modules(self, condition: str, *parameters: object) -> list[Chunk]:
        # The test of the parent adds nothing, but has an index.
        return self.chunks(
            f"c.parent_id IS NULL AND c.kind = 'module' AND {condition}", *parameters
        )

    def read_all_chunks(self) -> dict[int, Chunk]:
        """By id, in order. Once they are read, to walk among them takes no more queries."""
        if not self._all:
            files = {row[0]: row[1:] for row in self.rows(f"SELECT f.id, {_OF_FILE} FROM files f")}
            rows = self.rows(f"SELECT {_OF_CHUNK} FROM chunks c")
            chunks = [Chunk._make(row + files[row[1]]) for row in rows if row[1] in files]
            self._all = {chunk.id: chunk for chunk in sorted(chunks, key=_ORDER)}
            self._chunks |= self._all
            self._by_file = {
                file_id: list(own)
                for file_id, own in groupby(self._all.values(), attrgetter("file_id"))
            }
            self._children = {row_id: [] for row_id in self._all}
            for chunk in self._all.values():
                if chunk.parent_id is not None and chunk.kind != "lambda":
                    self._children[chunk.parent_id].append(chunk)
            self.hierarchy.read_all()
        return self._all

    def chunks_in(self, file_id: int) -> list[Chunk]:
        return self._by_file.get(file_id) or self.chunks("c.file_id = ?", file_id)

    def chunk(self, row_id: int) -> Chunk:
        return self._chunks.get(row_id) or self.chunks("c.id = ?", row_id)[0]

    def load(self, ids: Iterable[int]) -> None:
        """Read at once the chunks that `chunk` will be asked for."""
        if missing := set(ids).difference(self._chunks):
            self.chunks(f"c.id IN {id_list(missing)}")

    def chunk_of(self, symbol: Symbol) -> Chunk:
        """The chunk behind a symbol that this snapshot gave."""
        if symbol.chunk_id not in self._by_chunk_id:
            self._by_chunk_id = {chunk.chunk_id: chunk for chunk in self._chunks.values()}
        return self._by_chunk_id[symbol.chunk_id]

    def parent(self, chunk: Chunk) -> Chunk | None:
        """What holds it. For a member that is defined out of line, that is its class."""
        parent = None if chunk.parent_id is None else self.chunk(chunk.parent_id)
        if parent and chunk.kind == "method" and parent.kind != "class" and self.has_declarations:
            declaring = "c.id IN (SELECT scope_id FROM declarations WHERE definition_id = ?)"
            return next(iter(self.chunks(f"{declaring} AND c.kind = 'class'", chunk.id)), parent)
        return parent

    def children(self, chunk: Chunk) -> list[Chunk]:
        """The definitions directly inside a chunk, then a class's out-of-line ones. No lambdas."""
        if chunk.kind != "class" or not self.has_declarations:
            return self._written_in(chunk)
        if chunk.id not in self._members:
            declared = self.declared("d.scope_id = ?", chunk.id)
            found = [*self._written_in(chunk), *(one for one in declared if one.kind == "method")]
            self._members[chunk.id] = list(dict.fromkeys(found))
        return self._members[chunk.id]

    def declared(self, condition: str, *parameters: object) -> list[Chunk]:
        """The definitions of the declarations `d`, in the files `m`, that meet a condition."""
        ids = "SELECT definition_id FROM declarations d JOIN files m ON m.id = d.file_id"
        sql = f"c.id IN ({ids} WHERE {condition})"
        return self.chunks(sql, *parameters) if self.has_declarations else []

    def declared_at(self, path: str, line: int) -> list[Chunk]:
        return self.declared("m.path = ? AND ? BETWEEN d.line AND d.end_line", path, line)

    def _written_in(self, chunk: Chunk) -> list[Chunk]:
        if chunk.id not in self._children:
            condition = "c.parent_id = ? AND c.kind != 'lambda'"
            self._children[chunk.id] = self.chunks(condition, chunk.id)
        return self._children[chunk.id]

    def header_at(self, scope: Chunk, line: int) -> Chunk | None:
        """The definition whose decorators, defaults, annotations or bases are on this line."""
        if not (children := self._written_in(scope)):
            return None
        position = bisect_right(children, line, key=attrgetter("start_line"))
        return (
            children[position - 1] if position and line <= children[position - 1].end_line else None
        )

    def host(self, chunk: Chunk) -> Chunk:
        """The definition that a lambda is written in. Any other chunk is its own host."""
        while chunk.kind == "lambda" and chunk.parent_id is not None:
            chunk = self.chunk(chunk.parent_id)
        return chunk

    def maker(self, chunk: Chunk) -> Chunk | None:
        """The function whose every call defines the chunk anew, if it is a local one."""
        while chunk.parent_id is not None:
            chunk = self.chunk(chunk.parent_id)
            if chunk.kind not in ("class", "namespace", "module"):
                return chunk
        return None

    def with_lambdas(self, ids: Iterable[int]) -> list[int]:
        """The chunks and the lambdas in them, whose calls a reader counts as theirs."""
        found = level = list(ids)
        while level:
            sql = f"SELECT id FROM chunks WHERE kind = 'lambda' AND parent_id IN {id_list(level)}"
            level = self.column(sql)
            found = found + level
        return found
