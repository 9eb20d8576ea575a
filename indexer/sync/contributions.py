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
        self._merged: dict[str, list[tuple[bytes, int]]] = {}  # The entries of all files, sorted.
        self._new: dict[int, dict[str, Entries]] = {}
        self._writers: dict[str, set[int]] = {}  # The files whose entries under a key are new.
        self._touched: dict[int, set[str]] = {}  # By round.

    def withdraw(self, file_id: int) -> set[str]:
        """Take back all that a file contributed, and return the keys."""
        own = self._of_file(file_id)
        for key, entries in own.items():
            for number in set(entries.values()):
                self._touch(file_id, key, number)
            entries.clear()
        return set(own)

    def replace(self, file_id: int, number: int, given: Contributed) -> bool:
        """Set what a file contributes in a round, and say whether it took anything back.

        An item is kept only under its first round, so a later one may then have to give it again.
        """
        own, has_lost = self._of_file(file_id), False
        for key, entries in own.items():
            if number in entries.values() and (
                lost := _of_round(entries, number).difference(given.get(key, ()))
            ):
                own[key] = {item: at for item, at in entries.items() if item not in lost}
                has_lost = True
                self._touch(file_id, key, number)
        for key, items in given.items():
            entries = own.setdefault(key, {})
            if gained := [item for item in items if entries.get(item, number + 1) > number]:
                entries |= dict.fromkeys(gained, number)
                self._touch(file_id, key, number)
        return has_lost

    def touched_keys(self, number: int) -> set[str]:
        """The keys under which some file now contributes otherwise in this round."""
        return self._touched.get(number, set())

    def changed_keys(self, number: int) -> set[str]:
        """Those of them that the next round sees differently."""
        return {
            key
            for key in self.touched_keys(number)
            if _before(self._current(key), number + 1)
            != _before(self._as_stored(key).values(), number + 1)
        }

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        merged = self._merged.get(key)
        if merged is None:
            merged = self._merged[key] = sorted(_earliest(self._current(key)).items())
        return [item for item, at in merged if at < before_round]

    def save(self) -> None:
        for key, file_ids in self._writers.items():
            for file_id in file_ids:
                if (entries := self._new[file_id][key]) != self._as_stored(key).get(file_id, {}):
                    self._records.drop_contribution(file_id, hashed(key), key)
                    self._records.add_contributions(file_id, rows_of({key: entries}))

    def _of_file(self, file_id: int) -> dict[str, Entries]:
        if file_id not in self._new:
            self._new[file_id] = self._gathered(self._records.contributions_of(file_id))
        return self._new[file_id]

    def _touch(self, file_id: int, key: str, number: int) -> None:
        self._writers.setdefault(key, set()).add(file_id)
        self._touched.setdefault(number, set()).add(key)
        self._merged.pop(key, None)

    def _current(self, key: str) -> list[Entries]:
        if not (writers := self._writers.get(key)):
            return list(map(self._decoded, self._records.entries_under(hashed(key), key)))
        kept = [one for file, one in self._as_stored(key).items() if file not in writers]
        return kept + [self._new[file][key] for file in writers]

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
            found[owner] = _earliest([found[owner], entries]) if owner in found else entries
        return found

    def _decoded(self, entries: bytes) -> Entries:
        try:
            return _decode(entries)
        except (DecodeError, TypeError) as error:
            raise DamagedRecordsError(self._records.path, "it holds unreadable data") from error


def _of_round(entries: Entries, number: int) -> set[bytes]:
    return {item for item, at in entries.items() if at == number}


def _earliest(given: list[Entries]) -> Entries:
    found: Entries = {}
    for entries in given:
        for item, at in entries.items():
            if found.setdefault(item, at) > at:
                found[item] = at
    return found


def _before(given: Iterable[Entries], number: int) -> set[bytes]:
    return {item for entries in given for item, at in entries.items() if at < number}
