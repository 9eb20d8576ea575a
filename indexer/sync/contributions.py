"""What files contribute, round by round, and which keys an edit makes different."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import DecodeError, msgpack

from indexer.incremental.keys import Contributed, hashed
from indexer.store.errors import DamagedRecordsError
from indexer.store.records import ContributionRow, Records

# Encoded items, each with the first round in which it was contributed.
Entries = dict[bytes, int]

K = TypeVar("K")

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Entries).decode


def rows_of(by_key: dict[str, Entries]) -> Iterator[ContributionRow]:
    for key, entries in by_key.items():
        if entries:
            yield ContributionRow(hashed(key), key, _encode(entries))


def rows_of_round(number: int, given: Contributed) -> list[ContributionRow]:
    return list(rows_of({key: dict.fromkeys(items, number) for key, items in given.items()}))


class Contributions:
    """The stored contributions, overlaid by those of the files that are being resolved again."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._stored: dict[str, dict[int, Entries]] = {}
        self._old: dict[int, dict[str, Entries]] = {}
        self._new: dict[int, dict[str, Entries]] = {}
        self._writers: dict[str, set[int]] = {}  # The reopened files that give to a key.

    def reopen(self, file_id: int, first_round: int) -> None:
        """Withdraw what a file contributed from a round on."""
        old = self._old[file_id] = self._gathered(self._records.contributions_of(file_id))
        self._new[file_id] = {
            key: {item: at for item, at in entries.items() if at < first_round}
            for key, entries in old.items()
        }
        for key in old:
            self._writers.setdefault(key, set()).add(file_id)

    def add(self, file_id: int, number: int, contributions: Contributed) -> None:
        for key, items in contributions.items():
            self._writers.setdefault(key, set()).add(file_id)
            entries = self._new[file_id].setdefault(key, {})
            for item in items:
                entries.setdefault(item, number)

    def changed_keys(self, number: int) -> list[str]:
        """The keys that the next round sees differently because of this round."""
        suspects = set()
        for file_id, new in self._new.items():
            old = self._old[file_id]
            for key, entries in new.items():
                before = old.get(key, {})
                if entries != before and _of_round(entries, number) != _of_round(before, number):
                    suspects.add(key)
        return [
            key
            for key in suspects
            if _before(self._current(key), number + 1)
            != _before(list(self._as_stored(key).values()), number + 1)
        ]

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        return sorted(_before(self._current(key), before_round))

    def save(self) -> None:
        for file_id, new in self._new.items():
            if new != self._old[file_id]:
                self._records.drop_contributions(file_id)
                self._records.add_contributions(file_id, rows_of(new))

    def _current(self, key: str) -> list[Entries]:
        kept = [one for file, one in self._as_stored(key).items() if file not in self._new]
        return kept + [self._new[file][key] for file in self._writers.get(key, ())]

    def _as_stored(self, key: str) -> dict[int, Entries]:
        found = self._stored.get(key)
        if found is None:
            rows = self._records.contributions_to(hashed(key), key)
            found = self._stored[key] = self._gathered(rows)
        return found

    def _gathered(self, rows: Iterable[tuple[K, bytes]]) -> dict[K, Entries]:
        """Resolving everything leaves a row for each round."""
        found: dict[K, Entries] = {}
        for owner, encoded in rows:
            entries = self._decoded(encoded)
            known = found.setdefault(owner, entries)
            if known is not entries:
                for item, at in entries.items():
                    known[item] = min(at, known.get(item, at))
        return found

    def _decoded(self, entries: bytes) -> Entries:
        try:
            return _decode(entries)
        except (DecodeError, TypeError) as error:
            raise DamagedRecordsError(self._records.path, "it holds unreadable data") from error


def _of_round(entries: Entries, number: int) -> set[bytes]:
    return {item for item, at in entries.items() if at == number}


def _before(given: list[Entries], number: int) -> set[bytes]:
    return {item for entries in given for item, at in entries.items() if at < number}
