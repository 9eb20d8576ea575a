"""Which files read a key."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable

from indexer.incremental.keys import hashed
from indexer.paths import Projects
from indexer.store.records import Records

# One binary search costs as much as scanning about this many hashes.
_SEARCH_COST = 30


class Readers:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._by_project: dict[str, dict[int, memoryview]] = {}

    def of(self, changed: Iterable[str], projects: Projects) -> set[int]:
        wanted: dict[str, set[int]] = {}
        for key in changed:
            wanted.setdefault(projects.of(key), set()).add(hashed(key))
        return {
            file_id
            for project, hashes in wanted.items()
            for file_id, read in self._in(project).items()
            if _overlap(read, hashes)
        }

    def put(self, file_id: int, reads: dict[str, bytes], *, keep_old: bool = False) -> None:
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
