"""Read installed modules when a resolver asks for them, and keep their Facts by content."""

import sqlite3
import zlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec import DecodeError

from indexer.languages.interface import Dependency, Environment, Language
from indexer.store.codec import decode_declarations, encode
from indexer.store.dependencies import Lookup, drop_lookups, load_lookups, put_lookups
from indexer.store.records import Records
from indexer.sync.lookups import are_alike, look_up

_UNSURE = Lookup("", None, None)  # No lookup ends so, and so the next update takes it as changed.


class Findings(NamedTuple):
    """What one process read."""

    lookups: dict[str, Lookup]
    encoded: dict[str, bytes]  # The Facts that it had to extract, by content.


class DependencyReader:
    def __init__(
        self, environment: Environment | None, stored: Callable[[str], bytes | None]
    ) -> None:
        self._environment, self._stored = environment, stored
        self.findings = Findings({}, {})

    def read(self, language: Language, name: str) -> Dependency | None:
        lookup, data = look_up(self._environment, name)
        self.findings.lookups[name] = lookup
        if lookup.path is None:
            return None
        content_hash = lookup.content_hash
        return Dependency(
            lookup.path, self._facts(language, content_hash, data) if content_hash else None
        )

    def _facts(self, language: Language, content_hash: str, data: bytes) -> Any:
        if encoded := self._stored(content_hash):
            try:
                return decode_declarations(language, encoded)
            except (DecodeError, TypeError, zlib.error):
                pass  # The source is at hand, so damage costs only time.
        try:
            facts = language.analysis().declarations(data)
        except MemoryError:
            raise
        except Exception:
            facts = None  # It is left unread, like a compiled module.
        self.findings.encoded[content_hash] = encode(facts)
        return facts


class Dependencies:
    """The lookups that the index's rows rest on."""

    def __init__(self, connection: sqlite3.Connection, records: Records) -> None:
        self._connection, self._records = connection, records
        self.lookups = load_lookups(connection)
        self._released: set[str | None] = set()

    def stored(self) -> dict[str, bytes]:
        hashes = filter(None, {lookup.content_hash for lookup in self.lookups.values()})
        return {one: encoded for one in hashes if (encoded := self._records.facts(one))}

    def replace(self, lookups: Mapping[str, Lookup]) -> None:
        self._released.update(self.lookups[name].content_hash for name in lookups)
        self.lookups |= lookups
        put_lookups(self._connection, lookups)

    def clear(self) -> None:
        self._released.update(lookup.content_hash for lookup in self.lookups.values())
        self.lookups = {}
        drop_lookups(self._connection)

    @property
    def has_raced(self) -> bool:
        """Whether a module was read in another version than some rows rest on."""
        return _UNSURE in self.lookups.values()

    def lacks(self, findings: Findings) -> bool:
        known = self.lookups
        return any(
            n not in known or not are_alike(known[n], one) for n, one in findings.lookups.items()
        )

    def add(self, findings: Findings) -> None:
        fresh = {}
        for name, lookup in findings.lookups.items():
            if name not in self.lookups:
                fresh[name] = lookup
            elif not are_alike(self.lookups[name], lookup):
                # It changed after the last look, so files were resolved against both versions.
                self._released.update((self.lookups[name].content_hash, lookup.content_hash))
                fresh[name] = _UNSURE
        self.lookups |= fresh
        put_lookups(self._connection, fresh)
        for content_hash, encoded in findings.encoded.items():
            self._records.put_facts(content_hash, encoded)

    def drop_unused_facts(self) -> None:
        if self._released:
            used = {lookup.content_hash for lookup in self.lookups.values()}
            self._records.drop_facts(filter(None, self._released - used))
            self._released.clear()
