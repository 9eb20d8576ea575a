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
from indexer.sync.ledger import rows_of_round
from indexer.sync.reading import Extracted, read_facts

_NO_FACTS = Facts()

# Under each key, its atoms in order.
Board = dict[str, tuple[bytes, ...]]


class Share:
    def __init__(self) -> None:
        self._encoded: dict[str, bytes] = {}
        self._facts: dict[str, Facts] = {}
        self._paths: dict[str, None] = {}  # The files that this share resolves.
        self._board: Board = {}  # What all files gave in the rounds so far.
        self._fresh: Board = {}  # What this share gave in the latest round.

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
        self._resolver = Resolver(layout, self)
        yield None

    def run_round(
        self, number: int, others: list[bytes]
    ) -> Iterator[tuple[str, list[ContributionRow]] | bytes]:
        """Yield each file's rows, then the contributions for the other shares."""
        self._absorb(others)
        fresh: dict[str, list[bytes]] = {}
        for path, contributions in self._resolver.run_round(number, self._paths):
            for key, atoms in contributions.items():
                fresh.setdefault(key, []).extend(atoms)
            yield path, rows_of_round(number, contributions)
        self._fresh = {
            key: tuple(sorted(set(atoms)) if len(atoms) > 1 else atoms)
            for key, atoms in fresh.items()
        }
        yield pickle.dumps(self._fresh)

    def finish(self, number: int, others: list[bytes]) -> Iterator[Resolved]:
        self._absorb(others)
        return self._resolver.finish(number, self._paths)

    def _absorb(self, others: list[bytes]) -> None:
        board = self._board
        for given in (self._fresh, *map(pickle.loads, others)):
            for key in given.keys() & board.keys():
                given[key] = tuple(sorted({*board[key], *given[key]}))
            board |= given
        self._fresh = {}
        others.clear()  # The caller would hold them all through the round.
