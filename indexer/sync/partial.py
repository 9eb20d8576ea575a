"""Index the changed files, and resolve again only the files that read what changed."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from indexer.incremental.keys import ANYTHING, dependency_key
from indexer.languages import language_of_source
from indexer.store.codec import decode
from indexer.sync.batch import Batch
from indexer.sync.contributions import Contributions
from indexer.sync.layouts import Layouts, Resolvers, round_count
from indexer.sync.pool import WorkerPool, worker_limit
from indexer.sync.reading import Extracted, read_facts
from indexer.sync.shard import Shard
from indexer.workspace import size_of

# Fewer files than this never repay the start of the workers.
_FEW_FILES = 200
# A part of the source takes more than its share of the time, as it rests on shared code too.
_COST_OF_A_PART = 1.4
# Below this many bytes, one process has extracted all before workers would repay their start.
_MUCH_TO_READ = 1_200_000


def is_too_much(paths: Collection[str], stamps: Mapping[str, str]) -> bool:
    """Whether resolving all files on all cores is quicker than resolving these on one."""
    if len(paths) <= _FEW_FILES:
        return False
    part = sum(size_of(stamps[path]) for path in paths)
    return part * _COST_OF_A_PART * worker_limit() > sum(map(size_of, stamps.values()))


def index_changes(
    batch: Batch,
    root: Path,
    stamps: dict[str, str],
    edited: list[str],
    removed: list[str],
    installed: list[str],
    old: Layouts,
    workers: int | None,
) -> list[str] | None:
    """Return the files that were resolved, or None if the change turns out to reach too many.

    The changed files' Facts and chunks are stored in either case.
    """
    mirror = batch.mirror
    contributions = Contributions(mirror.records)
    changed = {ANYTHING, *batch.layouts.changed_keys(old), *map(dependency_key, installed)}
    withdrawn: set[str] = set()
    for path in removed:
        changed |= _changed_keys(path, mirror.facts(path), None)
        withdrawn |= contributions.withdraw(mirror.files[path].id)
        batch.remove(path)
    with _reading(root, {path: stamps[path] for path in edited}, workers) as files:
        for done, (extracted, facts) in enumerate(files):
            batch.progress("reading", done, len(edited))
            path = extracted.path
            changed |= _changed_keys(path, mirror.facts(path), facts)
            batch.put_source(extracted)
            mirror.decoded[path] = facts

    resolvers = mirror.resolvers(batch.layouts, batch.environment, contributions)
    # No answer tells whether a fault is gone, and one in writing leaves a file with no rows at all.
    flawed = {path for path, record in mirror.files.items() if record.detail}
    resolvers.forget_rows([*edited, *removed, *flawed])
    rounds = _Rounds(batch, resolvers, contributions, stamps, set(edited))
    if not rounds.run(changed, withdrawn):
        return None
    resolved = rounds.finish(flawed)
    contributions.save()
    mirror.dependencies.add(resolvers.finish_up())
    return resolved


@contextmanager
def _reading(
    root: Path, stamps: dict[str, str], workers: int | None
) -> Iterator[Iterator[tuple[Extracted, Any]]]:
    """Each file with its Facts, in no fixed order."""
    with closing(WorkerPool(workers)) as pool:
        if (size := sum(map(size_of, stamps.values()))) >= _MUCH_TO_READ:
            pool.grow_for(size, at_most=len(stamps))
        if pool.size == 1:
            yield (read_facts(root, path, stamp) for path, stamp in stamps.items())
            return
        dealt = sorted(stamps.items(), key=lambda one: size_of(one[1]))
        shares = [dict(dealt[number :: pool.size]) for number in range(pool.size)]
        tasks = [partial(Shard.extract, root=root, stamps=share) for share in shares]
        yield ((one, decode(one.path, one.encoded)) for _, one in pool.run(tasks, lambda _: False))


def _changed_keys(path: str, old: Any, new: Any) -> set[str]:
    if old is None and new is None:
        return set()  # What a scan left out may be of no language.
    return set(language_of_source(path).analysis().changed_keys(path, old, new))


class _Rounds:
    """A file joins when a key that it read has changed, and stays for the rounds that follow.

    A warm resolver spares it each round in which all the answers that it got are as they were.
    """

    def __init__(
        self,
        batch: Batch,
        resolvers: Resolvers,
        contributions: Contributions,
        stamps: dict[str, str],
        edited: set[str],
    ) -> None:
        self._batch, self._resolvers, self._contributions = batch, resolvers, contributions
        self._files, self._stamps, self._edited = batch.mirror.files, stamps, edited
        self._paths = {record.id: path for path, record in self._files.items()}
        self._joined = set(edited)
        self._warmed = resolvers.warmed() - edited
        self._late: set[str] = set()  # Those that joined after the first round.

    def run(self, changed: set[str], withdrawn: set[str]) -> bool:
        """Say whether few enough files joined to go on."""
        resolvers, contributions = self._resolvers, self._contributions
        resolvers.invalidate(changed | withdrawn, 0)
        never_spared = set(self._edited)
        for number in range(count := round_count()):
            if not self._join(changed, number):
                return False
            due = sorted(self._joined - resolvers.unchanged(number) | never_spared)
            for done, (path, given) in enumerate(resolvers.run_round(number, due)):
                self._batch.progress("resolving", number * len(due) + done, count * len(due))
                if contributions.replace(self._files[path].id, number, given):
                    never_spared.add(path)  # A later round may now have to give what it took back.
            changed = contributions.changed_keys(number)
            resolvers.invalidate(contributions.touched_keys(number), number + 1)
        return self._join(changed, count)

    def finish(self, flawed: set[str]) -> list[str]:
        batch, resolvers = self._batch, self._resolvers
        unchanged = resolvers.unchanged(round_count())
        due = sorted(self._joined - unchanged | self._joined & flawed | self._edited)
        for path, chunks in resolvers.chunks(due):
            batch.put_chunks(path, chunks)
        for done, resolved in enumerate(resolvers.finish(due)):
            batch.progress("writing", done, len(due))
            # The rounds that a file did not repeat still rest on what they read.
            batch.replace_resolved(resolved, keep_reads=resolved.path in self._late)
        # The same answers may now rest on other keys.
        batch.mirror.readers.put_off([self._files[path].id for path in self._joined - set(due)])
        return due

    def _join(self, changed: set[str], number: int) -> bool:
        joined_ids = {self._files[path].id for path in self._joined}
        readers = self._batch.mirror.readers.of(changed, self._batch.layouts.projects, joined_ids)
        new = {self._paths[file_id] for file_id in readers} - self._joined
        self._joined |= new
        if number:
            self._late |= new
        return not is_too_much(self._joined - self._warmed, self._stamps)
