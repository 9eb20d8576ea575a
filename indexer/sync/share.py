"""One process's share of indexing everything. Each method's items go back to the engine."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path

from indexer.facts.codec import decode
from indexer.facts.model import Facts
from indexer.facts.rows import Resolved
from indexer.resolve.layout import Layout
from indexer.resolve.resolver import Resolver
from indexer.store.records import ContributionRow
from indexer.sync.ledger import Entries, rows_of
from indexer.sync.reading import Extracted, read_facts

_NO_FACTS = Facts()


class Share:
    def __init__(self) -> None:
        self._encoded: dict[str, bytes] = {}
        self._facts: dict[str, Facts] = {}
        self._paths: dict[str, None] = {}  # The files that this share resolves.
        self._board: dict[str, tuple[bytes, ...]] = {}  # What all files gave in the rounds so far.
        self._fresh: dict[str, set[bytes]] = {}  # What this share gave in the latest round.
        self._given: dict[str, dict[str, Entries]] = {}

    def facts(self, path: str) -> Facts:
        facts = self._facts.get(path)
        if facts is None:
            encoded = self._encoded.pop(path, b"")
            facts = self._facts[path] = decode(encoded) if encoded else _NO_FACTS
        return facts

    def contributed(self, key: str, _before_round: int) -> Sequence[bytes]:
        return self._board.get(key, ())

    def extract(self, root: Path, stamps: dict[str, str]) -> Iterator[Extracted]:
        for path, stamp in stamps.items():
            extracted, self._facts[path] = read_facts(root, path, stamp)
            yield extracted

    def begin(self, layout: Layout, paths: list[str], others: dict[str, bytes]) -> Iterator[None]:
        self._encoded |= others
        self._paths = dict.fromkeys(paths)
        self._given = {path: {} for path in paths}
        self._resolver = Resolver(layout, self)
        yield None

    def run_round(self, number: int, others: list[bytes]) -> Iterator[bytes | None]:
        """Yield None for each file, then the contributions for the other shares."""
        self._absorb(others)
        for path, contributions in self._resolver.run_round(number, self._paths):
            for key, encoded in contributions.items():
                self._given[path].setdefault(key, {}).update(dict.fromkeys(encoded, number))
                self._fresh.setdefault(key, set()).update(encoded)
            yield None
        yield pickle.dumps(self._fresh)

    def finish(
        self, number: int, others: list[bytes]
    ) -> Iterator[tuple[Resolved, list[ContributionRow]]]:
        self._absorb(others)
        # Rows take less room than their entries, and this round needs the most.
        rows = {path: list(rows_of(self._given.pop(path))) for path in self._paths}
        for resolved in self._resolver.finish(number, self._paths):
            yield resolved, rows.pop(resolved.path)

    def _absorb(self, others: list[bytes]) -> None:
        for given in (self._fresh, *map(pickle.loads, others)):
            for key, atoms in given.items():
                self._board[key] = tuple(sorted(atoms.union(self._board.get(key, ()))))
        self._fresh = {}
