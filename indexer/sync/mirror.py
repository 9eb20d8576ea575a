"""What an engine knows of its index, and keeps from batch to batch."""

import gc
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import DecodeError

from indexer.graph.rows import SymbolId
from indexer.languages.interface import Environment
from indexer.store.codec import decode
from indexer.store.errors import DamagedRecordsError
from indexer.store.files import load_files, load_properties
from indexer.store.records import Records
from indexer.sync.contributions import Contributions
from indexer.sync.dependencies import Dependencies, DependencyReader
from indexer.sync.layouts import Layouts, Resolvers
from indexer.sync.readers import Readers
from indexer.sync.warm import WarmResolvers

KEPT_FACTS = 400  # So many files' Facts outlive a batch.


class _Stored(NamedTuple):
    facts: Callable[[str], Any]
    contributed: Callable[[str, int], Sequence[bytes]]


class Mirror:
    """What the index holds, kept between batches. It is dropped if one fails."""

    def __init__(self, connection: sqlite3.Connection, database: Path, stays_warm: bool) -> None:
        self.records = Records(connection, database)
        self.readers = Readers(self.records)
        self.files = load_files(connection)
        self.dependencies = Dependencies(connection, self.records)
        self.properties = load_properties(connection)
        self.layouts: Layouts | None = None
        self.decoded: dict[str, Any] = {}  # Facts by path, the most recently used last.
        self.chunk_ids: dict[SymbolId, int] = {}
        self.warm: WarmResolvers | None = None
        self._stays_warm = stays_warm

    def resolvers(
        self, layouts: Layouts, environment: Environment | None, contributions: Contributions
    ) -> Resolvers:
        for path in list(self.decoded)[:-KEPT_FACTS]:
            del self.decoded[path]
        stored = _Stored(self.facts, contributions.contributed)
        installed = DependencyReader(environment, self.records.facts)
        if not self._stays_warm:
            return Resolvers(layouts, stored, installed)
        if self.warm is None:
            self.warm = WarmResolvers(layouts, stored, installed)
        self.warm.take_in(layouts, stored, installed)
        return self.warm

    def cool(self) -> None:
        """Free the kept answers."""
        if self.warm:
            self.warm = None
            gc.unfreeze()  # A daemon hides them from the collector.
            gc.collect()  # A resolver is part of a cycle, and a batch runs with the collector off.

    def facts(self, path: str) -> Any:
        if path not in self.decoded:
            record = self.files.get(path)
            if record is None or record.content_hash is None:
                return None
            try:
                self.decoded[path] = decode(path, self.encoded(record.content_hash))
            except (DecodeError, TypeError, zlib.error) as error:
                raise DamagedRecordsError(self.records.path, "it holds unreadable data") from error
        facts = self.decoded[path] = self.decoded.pop(path)
        return facts

    def encoded(self, content_hash: str) -> bytes:
        encoded = self.records.facts(content_hash)
        if encoded is None:
            raise DamagedRecordsError(self.records.path, "a file's Facts are missing")
        return encoded
