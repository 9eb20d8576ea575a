"""Resolve every file, on all cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from indexer.resolve.layout import Layout
from indexer.resolve.limits import LAST_ROUND
from indexer.sync.batch import Batch
from indexer.sync.crew import Crew
from indexer.workspace import size_of

# The indexes are built when this much source is left, so that the workers are still busy.
_LAST_PART, _LAST_BYTES = 0.2, 5_000_000


class _Stage:
    def __init__(self, batch: Batch, crew: Crew, name: str, total: int) -> None:
        self._batch, self._crew, self._name, self._total = batch, crew, name, total
        self._done = 0
        self.is_pressing = False  # Whether the work kept for a lull can wait no longer.

    def ask(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Any]]:
        replies = self._crew.ask(method, arguments, self._waiting, is_final=method == "finish")
        for reply in replies:
            self._report()
            self._done = min(self._done + 1, self._total)
            yield reply

    def _report(self) -> None:
        self._batch.progress(self._name, self._done, self._total)

    def _waiting(self, is_core_idle: bool) -> bool:
        self._report()
        return (is_core_idle or self.is_pressing) and self._batch.graph.words.write_some()


def index_everything(
    batch: Batch, root: Path, stamps: dict[str, str], to_read: set[str], crew: Crew
) -> list[str]:
    """Read the files in `to_read`, take the others' Facts as stored, and resolve them all."""
    sizes = {path: size_of(stamps[path]) for path in sorted(stamps)}
    crew.grow_for(sum(sizes.values()))
    shares = _divide(sizes, batch.layout, crew.size)
    wanted = [{path: stamps[path] for path in share if path in to_read} for share in shares]
    encoded = _read(batch, crew, root, wanted)
    for path in stamps.keys() - to_read:
        encoded[path] = batch.memory.encoded(batch.memory.files[path].content_hash or "")

    resolving = _Stage(batch, crew, "resolving", (len(stamps) + crew.size) * LAST_ROUND)
    starts = [
        (batch.layout, share, {p: facts for p, facts in encoded.items() if p not in own})
        for share, own in zip(shares, wanted, strict=True)
    ]
    list(resolving.ask("begin", starts))
    del starts, encoded
    with batch.graph.replacing_all_sites() as build_indexes:
        news = _run_rounds(batch, resolving, crew.size)
        _finish(batch, crew, sizes, news, build_indexes)
    return list(sizes)


def _read(batch: Batch, crew: Crew, root: Path, wanted: list[dict[str, str]]) -> dict[str, bytes]:
    encoded = {}
    reading = _Stage(batch, crew, "reading", sum(map(len, wanted)))
    for _, extracted in reading.ask("extract", [(root, one) for one in wanted]):
        batch.put_source(extracted)
        encoded[extracted.path] = extracted.encoded
    return encoded


def _run_rounds(batch: Batch, stage: _Stage, count: int) -> list[tuple[int, list[bytes]]]:
    files, records = batch.memory.files, batch.memory.records
    given: dict[int, bytes] = {}
    for number in range(LAST_ROUND):
        stage.is_pressing = number == LAST_ROUND - 1
        for giver, item in stage.ask("run_round", _news(number, given, count)):
            if isinstance(item, bytes):
                given[giver] = item
            elif item[1]:
                records.add_contributions(files[item[0]].id, item[1])
    return _news(LAST_ROUND, given, count)


def _finish(
    batch: Batch,
    crew: Crew,
    sizes: dict[str, int],
    news: list[tuple[int, list[bytes]]],
    build_indexes: Callable[[], None],
) -> None:
    left = sum(sizes.values())
    last = min(left * _LAST_PART, _LAST_BYTES) if crew.size > 1 else 0
    writing = _Stage(batch, crew, "writing", len(sizes))
    writing.is_pressing = True
    for _, resolved in writing.ask("finish", news):
        batch.put_resolved(resolved)
        left -= sizes[resolved.path]
        if left < last:
            batch.graph.words.write_all()
            build_indexes()


def _news(number: int, given: dict[int, bytes], count: int) -> list[tuple[int, list[bytes]]]:
    """For each share, a round's number and what the others contributed in the one before."""
    return [(number, [one for by, one in given.items() if by != to]) for to in range(count)]


def _divide(sizes: dict[str, int], layout: Layout, count: int) -> list[list[str]]:
    """Even shares that keep together what uses the same code: projects, else whole folders."""
    fair = sum(sizes.values()) / count

    def size(paths: list[str]) -> int:
        return sum(map(sizes.__getitem__, paths)) + len(paths)

    def parts(paths: list[str], depth: int, largest: float) -> Iterator[list[str]]:
        if len(paths) == 1 or size(paths) <= largest:
            yield paths
            return
        for part in _grouped(paths, lambda path: path.split("/")[depth]):
            yield from parts(part, depth + 1, fair / 8)

    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for project in _grouped(sizes, layout.project_of):
        for part in parts(project, 0, fair / 2):
            lightest = loads.index(min(loads))
            shares[lightest] += part
            loads[lightest] += size(part)
    return shares


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> Iterable[list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups.values()
