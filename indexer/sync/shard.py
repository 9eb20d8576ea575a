"""One process's part of indexing everything. What a method yields goes back to the engine."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from indexer.graph.rows import ChunkRow, Resolved
from indexer.languages import language_of_source
from indexer.store.codec import decode
from indexer.store.records import ContributionRow
from indexer.sync.contributions import rows_of_round
from indexer.sync.dependencies import DependencyReader, Findings
from indexer.sync.layouts import Layouts, Resolvers
from indexer.sync.reading import Extracted, read_facts

_ByKey = dict[str, tuple[bytes, ...]]  # Contributed items, sorted.


class FileContributions(NamedTuple):
    """For the engine to store."""

    path: str
    rows: list[ContributionRow]


class Shard:
    def __init__(self) -> None:
        self._encoded: dict[str, bytes] = {}
        self._facts: dict[str, Any] = {}
        self._paths: dict[str, None] = {}  # The files that this shard resolves.
        self._contributed: _ByKey = {}  # By all files, in the rounds so far.
        self._fresh: _ByKey = {}  # By this shard, in the latest round.

    def facts(self, path: str) -> Any:
        if path in self._encoded:
            self._facts[path] = decode(path, self._encoded.pop(path))
            if path not in self._paths:
                self._trim(path)
        return self._facts.get(path)

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        return self._contributed.get(key, ())

    def extract(self, root: Path, stamps: dict[str, str]) -> Iterator[Extracted]:
        for path, stamp in stamps.items():
            extracted, self._facts[path] = read_facts(root, path, stamp)
            yield extracted

    def begin(
        self,
        layouts: Layouts,
        paths: list[str],
        others: dict[str, bytes],
        installed: DependencyReader,
    ) -> Iterator[None]:
        """`others` are the encoded Facts of the files that this shard has not extracted."""
        self._encoded |= others
        self._paths = dict.fromkeys(paths)
        self._resolvers = Resolvers(layouts, self, installed)
        yield None

    def run_round(self, number: int, others: list[bytes]) -> Iterator[FileContributions | bytes]:
        """Yield each file's contributions, then all of them packed for the other shards."""
        self._absorb(others)
        fresh: dict[str, list[bytes]] = {}
        for path, contributed in self._resolvers.run_round(number, self._paths):
            for key, items in contributed.items():
                fresh.setdefault(key, []).extend(items)
            yield FileContributions(path, rows_of_round(number, contributed))
        self._fresh = {key: tuple(sorted(set(items))) for key, items in fresh.items()}
        yield pickle.dumps(self._fresh)

    def chunks(self, others: list[bytes]) -> Iterator[tuple[str, list[ChunkRow]]]:
        self._absorb(others)
        yield from self._resolvers.chunks(self._paths)

    def finish(self) -> Iterator[Resolved | Findings]:
        for resolved in self._resolvers.finish(self._paths):
            self._trim(resolved.path)
            yield resolved
        yield self._resolvers.finish_up()

    def _trim(self, path: str) -> None:
        if (facts := self._facts.get(path)) is not None:
            language_of_source(path).analysis().trim(facts)

    def _absorb(self, others: list[bytes]) -> None:
        known = self._contributed
        for given in (self._fresh, *map(pickle.loads, others)):
            for key in given.keys() & known.keys():
                given[key] = tuple(sorted({*known[key], *given[key]}))
            known |= given
        self._fresh = {}
        others.clear()  # The caller would hold them all through the round.
