"""One consistent state of the index, seen through a query's filters."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from indexer.query.answers import Symbol
from indexer.query.errors import QueryError
from indexer.vocabulary import ChunkKind, Confidence

CONFIDENCES: tuple[Confidence, ...] = ("certain", "probable", "possible")
DOUBT = {confidence: doubt for doubt, confidence in enumerate(CONFIDENCES)}


class Chunk(NamedTuple):
    id: int
    file_id: int
    parent_id: int | None
    kind: ChunkKind
    name: str
    qualified_name: str
    start_line: int
    end_line: int
    decorator_lines: str | None
    trait_words: str | None
    chunk_id: str
    path: str
    module: str
    is_test: bool

    @property
    def decorators(self) -> list[str]:
        return (self.decorator_lines or "").splitlines()

    @property
    def traits(self) -> list[str]:
        return (self.trait_words or "").split()

    @property
    def dotted_name(self) -> str:
        return self.module if self.kind == "module" else f"{self.module}.{self.qualified_name}"

    @property
    def label(self) -> str:
        return f"{self.path}:{self.qualified_name}"

    @property
    def order(self) -> tuple[bool, str, int, str]:
        """A sort key that puts tests last and does not depend on the edit history."""
        return self.is_test, self.path, self.start_line, self.qualified_name

    def symbol(self) -> Symbol:
        return Symbol(
            self.qualified_name, self.kind, self.path, self.start_line, self.end_line, self.chunk_id
        )


def id_list(ids: Iterable[int]) -> str:
    """Row ids as an SQL list. SQLite limits the number of parameters, but not of literals."""
    return f"({','.join(f'{number:d}' for number in ids)})"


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
        # What `completeness` judges the answer by.
        self.notices: list[str] = []
        self.remarks: set[str] = set()
        self.relied_on: set[str] = set()
        self.relies_on_all = False
        self.sources_read: set[str] = set()
        self._chunks: dict[int, Chunk] = {}
        self._children: dict[int, list[Chunk]] = {}

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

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
            f"""
            SELECT c.id, c.file_id, c.parent_id, c.kind, c.name, c.qualified_name, c.start_line,
                c.end_line, c.decorators, c.traits, c.chunk_id, f.path, f.module, f.is_test
            FROM chunks c JOIN files f ON f.id = c.file_id WHERE {condition}
            """,
            *parameters,
        )
        chunks = sorted(map(Chunk._make, rows), key=lambda chunk: chunk.order)
        self._chunks.update((chunk.id, chunk) for chunk in chunks)
        return chunks

    def chunk(self, row_id: int) -> Chunk:
        return self._chunks.get(row_id) or self.chunks("c.id = ?", row_id)[0]

    def parent(self, chunk: Chunk) -> Chunk | None:
        return None if chunk.parent_id is None else self.chunk(chunk.parent_id)

    def children(self, chunk: Chunk) -> list[Chunk]:
        """The definitions directly inside a chunk, in order. Lambdas are left out."""
        if chunk.id not in self._children:
            condition = "c.parent_id = ? AND c.kind != 'lambda'"
            self._children[chunk.id] = self.chunks(condition, chunk.id)
        return self._children[chunk.id]

    def host(self, chunk: Chunk) -> Chunk:
        """The definition that a lambda is written in. Any other chunk is its own host."""
        while chunk.kind == "lambda" and chunk.parent_id is not None:
            chunk = self.chunk(chunk.parent_id)
        return chunk

    def maker(self, chunk: Chunk) -> Chunk | None:
        """The function whose every call defines the chunk anew, if it is a local one."""
        scope = self.parent(chunk)
        while scope is not None and scope.kind == "class":
            scope = self.parent(scope)
        return None if scope is None or scope.kind == "module" else scope

    def with_lambdas(self, ids: Iterable[int]) -> list[int]:
        """The chunks and the lambdas in them, whose calls a reader counts as theirs."""
        found = level = list(ids)
        while level:
            sql = f"SELECT id FROM chunks WHERE kind = 'lambda' AND parent_id IN {id_list(level)}"
            level = [row_id for (row_id,) in self.rows(sql)]
            found = found + level
        return found
