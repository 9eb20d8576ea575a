"""Resolve every file, on all cores."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from indexer.resolve.layout import Layout, parent
from indexer.resolve.limits import LAST_ROUND
from indexer.sync.batch import Batch
from indexer.sync.crew import Crew, usable_cores
from indexer.sync.update import Progress

# Less source than this does not repay a process's start.
_BYTES_PER_WORKER = 250_000
# Each worker holds its own copy of what the shared code resolves to.
_MAX_WORKERS = 8


class _Stage:
    def __init__(self, progress: Progress, name: str, total: int) -> None:
        self._progress, self._name, self._total = progress, name, total
        self._done = 0

    def _report(self) -> None:
        self._progress(self._name, self._done, self._total)

    def ask(
        self, crew: Crew, method: str, arguments: Sequence[tuple[Any, ...]]
    ) -> Iterator[tuple[int, Any]]:
        for reply in crew.ask(method, arguments, self._report):
            self._report()
            self._done = min(self._done + 1, self._total)
            yield reply


def index_everything(
    batch: Batch, root: Path, stamps: dict[str, str], to_read: set[str], workers: int | None
) -> list[str]:
    """Read the files in `to_read`, take the others' Facts as stored, and resolve them all."""
    memory, progress = batch.memory, batch.progress
    sizes = {path: int(stamps[path].partition(":")[0]) for path in sorted(stamps)}
    useful = max(1, sum(sizes.values()) // _BYTES_PER_WORKER)
    with closing(Crew(workers or min(usable_cores(), _MAX_WORKERS, useful))) as crew:
        shares = _divide(sizes, batch.layout, crew.size)
        encoded = {}
        wanted = [{path: stamps[path] for path in share if path in to_read} for share in shares]
        reading = _Stage(progress, "reading", len(to_read))
        for _, extracted in reading.ask(crew, "extract", [(root, one) for one in wanted]):
            batch.put_source(extracted)
            encoded[extracted.path] = extracted.encoded
        for path in stamps.keys() - to_read:
            encoded[path] = memory.encoded(memory.files[path].content_hash or "")

        resolving = _Stage(progress, "resolving", (len(stamps) + crew.size) * LAST_ROUND)
        starts = [
            (batch.layout, share, {p: facts for p, facts in encoded.items() if p not in own})
            for share, own in zip(shares, wanted, strict=True)
        ]
        list(resolving.ask(crew, "begin", starts))
        del starts, encoded
        given: dict[int, bytes] = {}
        for number in range(LAST_ROUND):
            replies = resolving.ask(crew, "run_round", _news(number, given, crew.size))
            given = {giver: one for giver, one in replies if one}

        writing = _Stage(progress, "writing", len(stamps))
        with batch.graph.replacing_all_sites():
            news = _news(LAST_ROUND, given, crew.size)
            for _, (resolved, rows) in writing.ask(crew, "finish", news):
                batch.put_resolved(resolved)
                memory.records.add_contributions(memory.files[resolved.path].id, rows)
            crew.close()  # Their memory is better spent on building the indexes.
    return list(sizes)


def _news(number: int, given: dict[int, bytes], count: int) -> list[tuple[int, list[bytes]]]:
    """For each share, a round's number and what the others contributed in the one before."""
    return [(number, [one for by, one in given.items() if by != to]) for to in range(count)]


def _divide(sizes: dict[str, int], layout: Layout, count: int) -> list[list[str]]:
    """Even shares that keep together what uses the same code: projects, else folders."""
    fair = sum(sizes.values()) / count
    units: list[list[str]] = [list(sizes)]
    for unit_of, largest in ((layout.project_of, 0.0), (parent, fair / 2), (str, fair / 8)):
        finer: dict[tuple[int, str], list[str]] = {}
        for index, unit in enumerate(units):
            is_large = sum(map(sizes.__getitem__, unit)) > largest
            for path in unit:
                finer.setdefault((index, unit_of(path) if is_large else ""), []).append(path)
        units = list(finer.values())
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for unit in units:
        lightest = loads.index(min(loads))
        shares[lightest] += unit
        loads[lightest] += sum(map(sizes.__getitem__, unit)) + len(unit)
    return shares
