"""Resolve every file, on all cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from indexer.paths import Projects
from indexer.sync.batch import Batch
from indexer.sync.dependencies import DependencyReader, Findings
from indexer.sync.layouts import round_count
from indexer.sync.pool import Task, WorkerPool
from indexer.sync.shard import Shard
from indexer.workspace import size_of

T = TypeVar("T")

# The indexes are built when this much source is left, so that the workers are still busy.
_LAST_PART, _LAST_BYTES = 0.2, 5_000_000


class _Stage:
    def __init__(self, batch: Batch, pool: WorkerPool, name: str, total: int) -> None:
        self._batch, self._pool, self._name, self._total = batch, pool, name, total
        self._done = 0
        self.is_pressing = False  # Whether the work kept for a lull can wait no longer.

    def run(self, tasks: Sequence[Task[T]], *, is_final: bool = False) -> Iterator[tuple[int, T]]:
        for reply in self._pool.run(tasks, self._waiting, is_final=is_final):
            self._report()
            self._done = min(self._done + 1, self._total)
            yield reply

    def _report(self) -> None:
        self._batch.progress(self._name, self._done, self._total)

    def _waiting(self, is_core_idle: bool) -> bool:
        self._report()
        return (is_core_idle or self.is_pressing) and self._batch.graph.words.write_some()


def index_everything(
    batch: Batch, root: Path, stamps: dict[str, str], to_read: set[str], pool: WorkerPool
) -> list[str]:
    """Read the files in `to_read`, take the others' Facts as stored, and resolve them all."""
    sizes = {path: size_of(stamps[path]) for path in sorted(stamps)}
    pool.grow_for(sum(sizes.values()))
    shards = _divide(sizes, batch.layouts.projects, pool.size)
    wanted = [{path: stamps[path] for path in shard if path in to_read} for shard in shards]
    encoded = _read(batch, pool, root, wanted)
    for path in stamps.keys() - to_read:
        encoded[path] = batch.mirror.encoded(batch.mirror.files[path].content_hash or "")

    resolving = _Stage(batch, pool, "resolving", len(stamps) * round_count())
    installed = DependencyReader(batch.environment, batch.mirror.dependencies.stored().get)
    batch.mirror.dependencies.clear()
    starts = []
    for shard, own in zip(shards, wanted, strict=True):
        others = {path: facts for path, facts in encoded.items() if path not in own}
        starts.append(
            partial(
                Shard.begin, layouts=batch.layouts, paths=shard, others=others, installed=installed
            )
        )
    list(resolving.run(starts))
    del starts, encoded, others, installed
    with batch.graph.replacing_all_sites() as build_indexes:
        latest = _run_rounds(batch, resolving, pool.size)
        for _, chunks in resolving.run([partial(Shard.chunks, others=one) for one in latest]):
            batch.put_chunks(*chunks)
        _finish(batch, pool, sizes, build_indexes)
    return list(sizes)


def _read(
    batch: Batch, pool: WorkerPool, root: Path, wanted: list[dict[str, str]]
) -> dict[str, bytes]:
    encoded = {}
    reading = _Stage(batch, pool, "reading", sum(map(len, wanted)))
    for _, extracted in reading.run([partial(Shard.extract, root=root, stamps=s) for s in wanted]):
        batch.put_source(extracted)
        encoded[extracted.path] = extracted.encoded
    return encoded


def _run_rounds(batch: Batch, stage: _Stage, count: int) -> list[list[bytes]]:
    """Return, for each shard, what the others contributed in the last round."""
    files, records = batch.mirror.files, batch.mirror.records
    latest: list[list[bytes]] = [[] for _ in range(count)]
    for number in range(round_count()):
        stage.is_pressing = number == round_count() - 1
        tasks = [partial(Shard.run_round, number=number, others=others) for others in latest]
        packed = {}
        for shard, reply in stage.run(tasks):
            if isinstance(reply, bytes):
                packed[shard] = reply
            elif reply.rows:
                records.add_contributions(files[reply.path].id, reply.rows)
        latest = [[one for by, one in packed.items() if by != to] for to in range(count)]
    return latest


def _finish(
    batch: Batch,
    pool: WorkerPool,
    sizes: dict[str, int],
    build_indexes: Callable[[], None],
) -> None:
    left = sum(sizes.values())
    last = min(left * _LAST_PART, _LAST_BYTES) if pool.size > 1 else 0
    writing = _Stage(batch, pool, "writing", len(sizes))
    writing.is_pressing = True
    for _, resolved in writing.run([Shard.finish] * pool.size, is_final=True):
        if isinstance(resolved, Findings):
            batch.mirror.dependencies.add(resolved)
            continue
        batch.put_resolved(resolved)
        left -= sizes[resolved.path]
        if left < last:
            batch.graph.words.write_all()
            build_indexes()


def _divide(sizes: dict[str, int], projects: Projects, count: int) -> list[list[str]]:
    """Even shards that keep together what uses the same code: projects, else whole folders."""
    fair = sum(sizes.values()) / count

    def size(paths: list[str]) -> int:
        return sum(map(sizes.__getitem__, paths)) + len(paths)

    def parts(paths: list[str], depth: int, largest: float) -> Iterator[list[str]]:
        if len(paths) == 1 or size(paths) <= largest:
            yield paths
            return
        for part in _grouped(paths, lambda path: path.split("/")[depth]):
            yield from parts(part, depth + 1, fair / 8)

    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for project in _grouped(sizes, projects.of):
        for part in parts(project, 0, fair / 2):
            lightest = loads.index(min(loads))
            shards[lightest] += part
            loads[lightest] += size(part)
    return shards


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> Iterable[list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups.values()
