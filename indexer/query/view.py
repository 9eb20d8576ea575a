"""Show a snapshot to the languages' conventions, which see no SQL."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from indexer.errors import IndexerError
from indexer.incremental.keys import hashed
from indexer.languages.conventions import Chunk, ClassHierarchy, Conventions, Hook, IndexView
from indexer.paths import folders_above, join
from indexer.query.disk import files_below, is_file, is_small, own_files
from indexer.query.families import Family, name_list
from indexer.store.dependencies import ACTIVE

if TYPE_CHECKING:
    from indexer.query.snapshot import Snapshot

T = TypeVar("T")

_SITES = "call_sites s CROSS JOIN files f ON f.id = s.file_id"
_UNREADABLE = "The index holds unreadable data. Run `indexer rebuild`."


class SnapshotView:
    """An `IndexView`, which says what each method gives."""

    def __init__(self, snapshot: Snapshot, family: Family) -> None:
        self._is_own = f"f.language IN {name_list(family)}"
        self._snapshot = snapshot
        self._made: dict[Callable[[IndexView], Any], Any] = {}
        self._modules = cache(self._read_modules)
        self._hooks_in = cache(self._read_hooks)
        self._own_files = cache(lambda: list(own_files(snapshot.root)))
        self.folders = cache(self._read_folders)

    @property
    def hierarchy(self) -> ClassHierarchy:
        return self._snapshot.hierarchy

    def parent(self, chunk: Chunk) -> Chunk | None:
        return self._snapshot.parent(chunk)

    def children(self, chunk: Chunk) -> list[Chunk]:
        return self._snapshot.children(chunk)

    def calls_result_of(self, classes: list[Chunk], outside_name: str) -> Chunk | None:
        ids = ",".join(str(cls.id) for cls in classes)
        has_site = "EXISTS (SELECT 1 FROM call_sites WHERE caller_id = c.id AND {})".format
        condition = (
            f"c.parent_id IN ({ids}) AND {has_site('outside_name = ?')}"
            f" AND {has_site('unresolved = ?')}"
        )
        return next(iter(self._snapshot.chunks(condition, outside_name, "unknown_callee")), None)

    def has_call_named(self, name: str) -> bool:
        sql = f"SELECT 1 FROM {_SITES} WHERE name = ? AND {self._is_own} LIMIT 1"
        return bool(self._snapshot.value(sql, name))

    def uses(self, chunk: Chunk) -> list[tuple[Chunk, tuple[int, ...]]]:
        sql = f"""
            SELECT caller_id, line, col, end_line, end_col FROM {_SITES}
            WHERE s.id IN (SELECT site_id FROM resolutions WHERE callee_id = ?1 OR via_id = ?1)
                OR (name = ?2 AND unresolved IS NOT NULL AND {self._is_own})
        """
        rows = self._snapshot.rows(sql, chunk.id, chunk.name)
        return [(self._snapshot.chunk(row[0]), row[1:]) for row in rows]

    def signature(self, chunk: Chunk) -> str:
        return self._snapshot.value("SELECT signature FROM chunks WHERE id = ?", chunk.id) or ""

    def prototypes(self, chunk: Chunk) -> list[tuple[str, int, int]]:
        sql = """
            SELECT f.path, d.line, d.end_line FROM declarations d JOIN files f ON f.id = d.file_id
            WHERE d.definition_id = ? ORDER BY 1, 2
        """
        return self._snapshot.rows(sql, chunk.id) if self._snapshot.has_declarations else []

    def chunks_starting(self, prefix: str) -> list[Chunk]:
        condition = f"c.name BETWEEN ?1 AND ?1 || char(0x10FFFF) AND {self._is_own}"
        return self._snapshot.chunks(condition, prefix)

    def importers(self, module: Chunk) -> list[str]:
        sql = """
            SELECT DISTINCT f.path FROM imports i JOIN files f ON f.id = i.file_id
            WHERE i.imported_id = ? ORDER BY f.path
        """
        return self._snapshot.column(sql, module.file_id) if self._snapshot.has_newer_tables else []

    def knows_hooks(self, chunk: Chunk) -> bool:
        return self._hooks_in(chunk.file_id) is not None

    def hook(self, method: Chunk) -> Hook | None:
        return (self._hooks_in(method.file_id) or {}).get(method.id)

    def _read_hooks(self, file_id: int) -> dict[int, Hook] | None:
        """By their methods' ids. None if they were not worked out."""
        sql = "SELECT 1 FROM files, properties WHERE id = ? AND status = 'indexed' AND name = ?"
        has_table = self._snapshot.value("SELECT 1 FROM sqlite_master WHERE name = 'hooks'")
        if not (has_table and self._snapshot.value(sql, file_id, ACTIVE)):
            return None
        sql = "SELECT method_id, base, grounds FROM hooks WHERE file_id = ?"
        return {row_id: Hook(*rest) for row_id, *rest in self._snapshot.rows(sql, file_id)}

    def modules(self, folder: str) -> list[Chunk]:
        return list(self._modules(folder))

    def _read_modules(self, folder: str) -> list[Chunk]:
        condition = f"substr(f.path, 1, length(?1)) = ?1 AND {self._is_own}"
        return self._snapshot.modules(condition, join(folder, ""))

    def chunks_in(self, module: Chunk) -> list[Chunk]:
        return self._snapshot.chunks_in(module.file_id)

    def facts(self, path: str) -> object | None:
        import zlib

        from msgspec import DecodeError

        from indexer.store.codec import decode

        sql = "SELECT encoded FROM facts JOIN files USING (content_hash) WHERE path = ?"
        encoded = self._snapshot.has_newer_tables and self._snapshot.value(sql, path)
        try:
            return cast(object, decode(path, encoded)) if encoded else None
        except (DecodeError, TypeError, zlib.error) as error:
            raise IndexerError(_UNREADABLE) from error

    def is_partial(self, module: Chunk) -> bool:
        sql = "SELECT 1 FROM files WHERE id = ? AND status = 'partial'"
        return bool(self._snapshot.value(sql, module.file_id))

    def paths(self) -> list[str]:
        return self._snapshot.column(f"SELECT path FROM files f WHERE {self._is_own}")

    def contributed(self, key: str) -> Collection[bytes]:
        from msgspec import DecodeError, msgpack

        sql = "SELECT entries FROM contributions WHERE key_hash = ? AND key = ?"
        rows = self._snapshot.column(sql, hashed(key), key)
        try:
            # A row maps each item to the round in which it was contributed.
            return {item for row in rows for item in msgpack.decode(row, type=dict[bytes, int])}
        except (DecodeError, TypeError) as error:
            raise IndexerError(_UNREADABLE) from error

    def keys_between(self, start: str, end: str) -> list[str]:
        sql = """
            SELECT DISTINCT key FROM contributions
            WHERE substr(key, 1, length(?1)) = ?1 AND substr(key, -length(?2)) = ?2 ORDER BY 1
        """
        return self._snapshot.column(sql, start, end)

    def _read_folders(self) -> list[str]:
        return sorted({""}.union(*map(folders_above, self.paths())))

    def files_below(self, folder: str, enters: Callable[[str], bool] = bool) -> Iterable[str]:
        return files_below(self._snapshot.root, folder, enters)

    def is_file(self, path: str) -> bool:
        return is_file(self._snapshot.root, path)

    def files_ending_in(self, suffixes: tuple[str, ...]) -> Iterable[str]:
        fitting = (path for path in self._own_files() if path.endswith(suffixes))
        return (path for path in fitting if is_small(self._snapshot.root, path))

    def read(self, path: str) -> bytes:
        return self._snapshot.read(path) or b""

    def conventions(self, chunk: Chunk) -> Conventions:
        return self._snapshot.conventions(chunk)

    def once(self, make: Callable[[IndexView], T]) -> T:
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])
