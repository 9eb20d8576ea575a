"""One transaction's writes, and the memory that outlives it."""

import sqlite3
import zlib
from pathlib import Path

from msgspec import DecodeError

from indexer.facts.codec import decode
from indexer.facts.model import Facts
from indexer.facts.rows import Resolved
from indexer.progress import Progress
from indexer.resolve.layout import Layout, is_test
from indexer.store.errors import DamagedRecordsError
from indexer.store.files import FileRecord, load_files, load_properties
from indexer.store.graph import GraphWriter
from indexer.store.imported import forget_words
from indexer.store.records import Records
from indexer.sync.readers import Readers
from indexer.sync.reading import Extracted

_NO_FACTS = Facts()


class Memory:
    """A mirror of the index, kept between batches. It is dropped if one fails."""

    def __init__(self, connection: sqlite3.Connection, database: Path) -> None:
        self.records = Records(connection, database)
        self.readers = Readers(self.records)
        self.files = load_files(connection)
        self.properties = load_properties(connection)
        self.layout: Layout | None = None
        self.decoded: dict[str, Facts] = {}

    def facts(self, path: str) -> Facts:
        facts = self.decoded.get(path)
        if facts is None:
            record = self.files.get(path)
            if record is None or record.content_hash is None:
                return _NO_FACTS
            try:
                facts = self.decoded[path] = decode(self.encoded(record.content_hash))
            except (DecodeError, TypeError, zlib.error) as error:
                raise DamagedRecordsError(self.records.path, "it holds unreadable data") from error
        return facts

    def encoded(self, content_hash: str) -> bytes:
        encoded = self.records.facts(content_hash)
        if encoded is None:
            raise DamagedRecordsError(self.records.path, "a file's Facts are missing")
        return encoded


class Batch:
    def __init__(
        self, connection: sqlite3.Connection, memory: Memory, layout: Layout, progress: Progress
    ) -> None:
        self.memory = memory
        self.layout = layout
        self.progress = progress
        self.graph = GraphWriter(connection)
        self._connection = connection
        self.problems: dict[str, str] = {}
        self._released: set[str] = set()
        self._named: set[str] = set()  # The files whose module is as this layout names it.

    def put_source(self, one: Extracted) -> None:
        self._release(one.path)
        if (old := self.memory.files.get(one.path)) and old.status == "legacy":
            forget_words(self._connection, old.id)
        module = self.layout.module_name(one.path)
        self._named.add(one.path)
        about = one.content_hash, one.stamp, one.status, one.detail
        record = self.put_file(one.path, FileRecord(self._id_of(one.path), module, *about))
        self.graph.put_chunks(one.path, record, one.outline)
        self.memory.records.put_facts(one.content_hash, one.encoded)

    def leave_out(self, path: str, why: str) -> None:
        self.put_file(path, FileRecord(self._id_of(path), "", None, None, "skipped", why))

    def put_file(self, path: str, record: FileRecord) -> FileRecord:
        self.graph.put_file(path, record, is_test(path))
        self.memory.files[path] = record
        if record.detail:
            self.problems[path] = record.detail
        return record

    def remove(self, path: str) -> None:
        self._release(path)
        record = self.memory.files.pop(path)
        self.graph.remove_file(path, record)
        self.memory.readers.put(record.id, {})

    def rename_modules(self) -> None:
        files = self.memory.files
        for path in self.layout.paths - self._named:
            module = self.layout.module_name(path)
            if files[path].module != module:
                files[path] = files[path]._replace(module=module)
                self.graph.rename_module(files[path])

    def put_resolved(self, resolved: Resolved, *, keep_reads: bool = False) -> None:
        path = resolved.path
        record = self.memory.files[path]
        self.graph.add_sites(record.id, resolved)
        self.memory.readers.put(record.id, resolved.reads, keep_old=keep_reads)
        if resolved.failure or record.status == "partial":
            facts = self.memory.facts(path)
            detail = "; ".join(filter(None, (facts.detail, resolved.failure))) or None
            status = "partial" if resolved.failure else facts.status
            if detail != record.detail:
                self.put_file(path, record._replace(status=status, detail=detail))

    def drop_unused_facts(self) -> None:
        if self._released:
            used = {record.content_hash for record in self.memory.files.values()}
            self.memory.records.drop_facts(self._released - used)

    def _id_of(self, path: str) -> int:
        record = self.memory.files.get(path)
        return record.id if record else self.graph.new_file_id()

    def _release(self, path: str) -> None:
        self.memory.decoded.pop(path, None)
        record = self.memory.files.get(path)
        if record and record.content_hash:
            self._released.add(record.content_hash)
