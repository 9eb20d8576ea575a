"""One transaction's writes."""

import sqlite3
from collections.abc import Callable

from indexer.graph.rows import ChunkRow, Resolved
from indexer.languages import language_of, languages
from indexer.languages.interface import Environment, Language
from indexer.progress import Progress
from indexer.store.files import FileRecord
from indexer.store.graph import GraphWriter, NoSuchChunkError
from indexer.store.imported import forget_words
from indexer.sync.layouts import Layouts
from indexer.sync.mirror import Mirror
from indexer.sync.reading import Extracted
from indexer.vocabulary import FileStatus

_FAULT = "a fault in indexer left "
_LIMIT = "past a limit, "  # Either starts the part of a file's detail that resolution adds.


class Batch:
    def __init__(
        self,
        connection: sqlite3.Connection,
        mirror: Mirror,
        layouts: Layouts,
        environment: Environment | None,
        progress: Progress,
    ) -> None:
        self.environment = environment
        self.mirror = mirror
        self.layouts = layouts
        self.progress = progress
        self.graph = GraphWriter(connection, mirror.chunk_ids)
        self._connection = connection
        self.problems: dict[str, str] = {}
        self._released: set[str] = set()
        self._named: set[str] = set()  # The files whose module is named by these layouts.

    def put_source(self, one: Extracted) -> None:
        self._release(one.path)
        if (old := self.mirror.files.get(one.path)) and old.status == "legacy":
            forget_words(self._connection, old.id)
        module = self.layouts.module_name(one.path)
        self._named.add(one.path)
        language = one.dialect or _language_at(one.path).name_at(one.path)
        about = one.content_hash, one.stamp, one.status, one.detail, language
        record = self.put_file(one.path, FileRecord(self._id_of(one.path), module, *about))
        if one.chunks is not None:
            self.graph.put_chunks(one.path, record, one.chunks, one.variables)
        self.mirror.records.put_facts(one.content_hash, one.encoded)

    def put_chunks(self, path: str, chunks: list[ChunkRow]) -> None:
        self.graph.put_chunks(path, self.mirror.files[path], chunks)

    def leave_out(self, path: str, why: str) -> None:
        language = _language_at(path).name_at(path)
        self.put_file(path, FileRecord(self._id_of(path), "", None, None, "skipped", why, language))

    def put_file(self, path: str, record: FileRecord) -> FileRecord:
        self.graph.put_file(path, record, self.layouts.is_test(_language_at(path), path))
        self.mirror.files[path] = record
        if record.detail:
            self.problems[path] = record.detail
        return record

    def remove(self, path: str) -> None:
        self._release(path)
        record = self.mirror.files.pop(path)
        self.graph.remove_file(path, record)
        self.mirror.readers.put(record.id, {})

    def rename_modules(self) -> None:
        files = self.mirror.files
        for path in self.layouts.paths - self._named:
            module = self.layouts.module_name(path)
            if files[path].module != module:
                files[path] = files[path]._replace(module=module)
                self.graph.rename_module(files[path])

    def mark_tests(self) -> None:
        """Settings can make a test file of one that has not changed."""
        for path, record in self.mirror.files.items():
            if path not in self._named and record.status != "legacy":
                self.graph.mark_test(record, is_test=self.layouts.is_test(_language_at(path), path))

    def put_resolved(self, resolved: Resolved) -> None:
        """For a file that has no such rows yet."""
        self._write(resolved, self.graph.add_sites, keep_reads=False)

    def replace_resolved(self, resolved: Resolved, *, keep_reads: bool) -> None:
        self._write(resolved, self.graph.replace_sites, keep_reads)

    def _write(
        self, resolved: Resolved, write: Callable[[int, Resolved], None], keep_reads: bool
    ) -> None:
        path = resolved.path
        record = self.mirror.files[path]
        try:
            write(record.id, resolved)
        except NoSuchChunkError as error:
            # A fault of ours costs this file's sites, and not the whole batch.
            self.graph.clear_sites(record.id)
            resolved = Resolved(
                path, {}, [], resolved.reads, fault=f"it unresolved ({error!r:.150})"
            )
        self.mirror.readers.put(record.id, resolved.reads, keep_old=keep_reads)
        if record.status != "skipped":
            own = (record.detail or "").partition(_FAULT)[0].partition(_LIMIT)[0].removesuffix("; ")
            fault = resolved.fault and f"{_FAULT}{resolved.fault}; please report it"
            detail = (
                "; ".join(filter(None, (own, resolved.limit and _LIMIT + resolved.limit, fault)))
                or None
            )
            if detail != record.detail:
                status: FileStatus = "partial" if detail else "indexed"
                self.put_file(path, record._replace(status=status, detail=detail))

    def drop_unused_facts(self) -> None:
        self.mirror.dependencies.drop_unused_facts()
        if self._released:
            used = {record.content_hash for record in self.mirror.files.values()}
            self.mirror.records.drop_facts(self._released - used)

    def _id_of(self, path: str) -> int:
        record = self.mirror.files.get(path)
        return record.id if record else self.graph.new_file_id()

    def _release(self, path: str) -> None:
        self.mirror.decoded.pop(path, None)
        record = self.mirror.files.get(path)
        if record and record.content_hash:
            self._released.add(record.content_hash)


def _language_at(path: str) -> Language:
    return language_of(path) or languages()[0]  # A folder that is left out has none.
