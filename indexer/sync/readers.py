"""Which files read a key."""

from array import array
from bisect import bisect_left
from collections.abc import Container, Iterable

from indexer.incremental.keys import hashed
from indexer.paths import Projects
from indexer.store.records import Records

# One binary search costs as much as scanning about this many hashes.
_SEARCH_COST = 30
# In place of a project, this marks a file whose reads are put off. It counts as reading every key.
_PUT_OFF = "/"


class Readers:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._by_project: dict[str, dict[int, memoryview]] = {}

    def of(self, changed: Iterable[str], projects: Projects, besides: Container[int]) -> set[int]:
        wanted: dict[str, set[int]] = {}
        for key in changed:
            wanted.setdefault(projects.of(key), set()).add(hashed(key))
        return self.put_off_ids() | {
            file_id
            for project, hashes in wanted.items()
            for file_id, read in self._in(project).items()
            if file_id not in besides and _overlap(read, hashes)
        }

    def put_off(self, file_ids: Iterable[int]) -> None:
        """Note that what these files read may no longer be what is stored."""
        marked = self._in(_PUT_OFF)
        new = [file_id for file_id in file_ids if file_id not in marked]
        self._records.add_reads(new, _PUT_OFF, b"")
        marked |= dict.fromkeys(new, _hashes(b""))

    def put_off_ids(self) -> set[int]:
        return set(self._in(_PUT_OFF))

    def put(self, file_id: int, reads: dict[str, bytes] | None, *, keep_old: bool = False) -> None:
        if reads is None:
            self.put_off([file_id])
            return
        if keep_old:
            old = self._records.reads_of(file_id)
            reads = {p: _merged(old.get(p, b""), reads.get(p, b"")) for p in old | reads}
        self._records.put_reads(file_id, reads)
        for project, files in self._by_project.items():
            files.pop(file_id, None)
            if project in reads:
                files[file_id] = _hashes(reads[project])

    def _in(self, project: str) -> dict[int, memoryview]:
        if project not in self._by_project:
            stored = self._records.reads_in(project)
            self._by_project[project] = {file: _hashes(read) for file, read in stored.items()}
        return self._by_project[project]


def _hashes(packed: bytes) -> memoryview:
    return memoryview(packed).cast("I")


def _merged(first: bytes, second: bytes) -> bytes:
    return array("I", sorted({*_hashes(first), *_hashes(second)})).tobytes()


def _overlap(read: memoryview, hashes: set[int]) -> bool:
    size = len(read)
    if len(hashes) * _SEARCH_COST > size:
        return not hashes.isdisjoint(read)
    for one in hashes:
        at = bisect_left(read, one)
        if at < size and read[at] == one:
            return True
    return False
