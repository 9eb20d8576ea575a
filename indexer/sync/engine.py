"""Run batches against one index, and stay warm between them."""

import gc
import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import IndexerError
from indexer.languages.interface import Environment
from indexer.progress import Progress
from indexer.store.copies import discard_draft, drafted_from
from indexer.store.database import BUSY_SECONDS, explained, open_writer
from indexer.store.dependencies import ACTIVE
from indexer.store.errors import DamagedRecordsError
from indexer.store.files import put_properties
from indexer.store.imported import keeping_links
from indexer.store.origin import is_in_default_place, origin_properties
from indexer.sync.batch import Batch
from indexer.sync.builds import (
    BuildFile,
    build_options,
    find_build_file,
    read_build_file,
    remembered_build_file,
)
from indexer.sync.changes import ChangeSet, find_changes, fingerprint_of
from indexer.sync.layouts import Layouts
from indexer.sync.lookups import remembered_active, stamp_of_environment
from indexer.sync.mirror import Mirror
from indexer.sync.neighbours import UNUSABLE, best_neighbours
from indexer.sync.readers import Readers
from indexer.sync.update import Update, start_notice
from indexer.sync.version import engine_version
from indexer.workspace import (
    Scan,
    Scanner,
    active_environment,
    default_database,
    find_environment,
    identity_of,
)

if TYPE_CHECKING:
    from indexer.sync.pool import WorkerPool

_CACHE_KIB = 24 * 1024


class Engine:
    def __init__(
        self, root: Path, database: Path, *, workers: int | None = None, stays_warm: bool = False
    ) -> None:
        """One that stays warm keeps its answers between batches, which costs memory."""
        self._stays_warm = stays_warm
        self._environment: Environment | None = None
        self.scan: Scan | None = None
        self._root = Path(os.path.realpath(root))
        self._database = database
        self._workers = workers
        self._scanner = Scanner(self._root, database)
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        self._mirror: Mirror | None = None
        self._data_version = 0
        self._pool: WorkerPool | None = None
        self._active = ""  # The folder of the active environment, as the index remembers it.
        self._build_file = BuildFile()

    def update(
        self, hints: Collection[str] | None = None, progress: Progress | None = None
    ) -> Update:
        """Index what changed. Hints, if given, must cover every change since the last batch."""
        import_module("indexer.sync.partial")  # A daemon's first edit should not wait for this.
        first = self._start_from_neighbour(progress)
        return first or self._run(hints, progress, None, is_rebuild=False)

    def rebuild(self, progress: Progress | None = None, active: str | None = None) -> Update:
        """Index everything afresh, and repair a damaged index.

        `active` is the active environment of whoever asks, if that is another process.
        """
        self.release()
        discard_draft(self._database)
        active = active_environment() if active is None else active
        return self._run(None, progress, active, is_rebuild=True)

    def warm_up(self, is_interrupted: Callable[[], bool] = bool, seconds: float = inf) -> bool:
        """Prepare for later edits, and say whether all is prepared.

        `is_interrupted` is asked very often, and ends it at once. `seconds` end it between files.
        """
        if not (self._stays_warm and self._connection and self._mirror and self.scan):
            return True
        from indexer.sync.warming import warm_up

        try:
            with _without_collection(), explained(self._database):
                connection, mirror = self._connection, self._mirror
                if _data_version(connection) != self._data_version:
                    return True  # The next batch will see what another program has written.
                if mirror.layouts is None:
                    mirror.layouts = self._layouts(self.scan, _sources(mirror))
                return warm_up(
                    connection, mirror, mirror.layouts, self._environment, is_interrupted, seconds
                )
        except Exception:
            self.release()
            raise

    def environment_stamp(self) -> list[str]:
        """Something cheap that an install changes, as does making an environment or a build."""
        try:
            found = find_environment(self._root, self.scan, self._active) if self.scan else None
        except IndexerError:
            return []
        build_file = find_build_file(self._root)
        return [*stamp_of_environment(found), *(build_file[1:] if build_file else ())]

    def checkpoint(self) -> None:
        """Empty the WAL, unless a reader is using it."""
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0").fetchall()
                try:
                    self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                finally:
                    patience = f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}"
                    self._connection.execute(patience).fetchall()

    def close(self) -> None:
        connection, self._connection, self._mirror = self._connection, None, None
        if connection:
            connection.close()  # This also rolls an open transaction back.

    def release(self) -> None:
        """Close, and free the kept answers. That takes time, which a process that ends can save."""
        if self._mirror:
            self._mirror.cool()
        self.close()

    def _start_from_neighbour(self, progress: Progress | None) -> Update | None:
        """Make a missing index from another worktree's. It appears only once it is in step."""
        if os.path.lexists(self._database) or not is_in_default_place(self._database, self._root):
            return None
        started = time.monotonic()
        self.release()
        discard_draft(self._database)
        for neighbour in best_neighbours(self._root, self._scanner):
            source = default_database(neighbour)
            try:
                with (
                    drafted_from(source, self._database, progress or _ignore) as draft,
                    closing(Engine(self._root, draft, workers=self._workers)) as engine,
                ):
                    first = engine.update(None, progress)
            except UNUSABLE:
                continue
            self._run(None, progress, None, is_rebuild=False)  # This records its final place.
            return replace(
                first,
                seconds=round(time.monotonic() - started, 3),
                notices=[start_notice(str(neighbour)), *first.notices],
                started_from=str(neighbour),
            )
        return None

    def _run(
        self,
        hints: Collection[str] | None,
        progress: Progress | None,
        active: str | None,
        *,
        is_rebuild: bool,
    ) -> Update:
        started = time.monotonic()
        with _without_collection():
            try:
                # If every file is to be read, the workers start up during the scan.
                is_whole = is_rebuild or not (self._connection or os.path.exists(self._database))
                scan = self._scanner.scan(
                    hints, self._started_pool().grow_for if is_whole else None
                )
                self.scan = scan
                found, resolved, problems = self._sync(
                    scan, progress or _ignore, active, is_rebuild
                )
            finally:
                self._stop_pool()
        changes = found.added, found.changed, found.removed
        seconds = round(time.monotonic() - started, 3)
        problems = dict(sorted(problems.items()))
        notices = [one for one in (scan.git_failure, self._build_file.notice) if one]
        return Update(*changes, resolved, problems, len(scan.files), seconds, notices)

    def _started_pool(self) -> "WorkerPool":
        from indexer.sync.pool import WorkerPool

        self._pool = self._pool or WorkerPool(self._workers)
        return self._pool

    def _stop_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def _sync(
        self, scan: Scan, progress: Progress, active: str | None, is_rebuild: bool
    ) -> tuple[ChangeSet, list[str], dict[str, str]]:
        try:
            with explained(self._database):
                connection, mirror = self._open(reset=is_rebuild)
                is_rebuild = is_rebuild or mirror.properties.get("engine") != engine_version()
                found = find_changes(self._root, scan, mirror.files, afresh=is_rebuild)
                remembered = remembered_active(self._root, mirror.properties)
                self._active = remembered if active is None else active
                environment = self._environment = find_environment(self._root, scan, self._active)
                if not is_rebuild:
                    found.repeat_lookups(environment, mirror.dependencies.lookups)
                return found, *self._apply(
                    connection, mirror, scan, environment, found, progress, is_rebuild
                )
        except DamagedRecordsError:
            self.release()
            if is_rebuild:
                raise
            self._stop_pool()
            return self._sync(scan, progress, active, is_rebuild=True)
        except BaseException:
            self.release()
            raise

    def _open(self, *, reset: bool) -> tuple[sqlite3.Connection, Mirror]:
        if self._connection and identity_of(self._database) != self._identity:
            self.release()
        if self._connection is None:
            self._connection = open_writer(self._database, reset=reset)
            self._connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            self._identity = identity_of(self._database)
        version = _data_version(self._connection)
        if self._mirror is None or version != self._data_version:  # Another program has written.
            if self._mirror:
                self._mirror.cool()
            self._mirror = Mirror(self._connection, self._database, self._stays_warm)
            self._data_version = version
        return self._connection, self._mirror

    def _apply(
        self,
        connection: sqlite3.Connection,
        mirror: Mirror,
        scan: Scan,
        environment: Environment | None,
        found: ChangeSet,
        progress: Progress,
        is_rebuild: bool,
    ) -> tuple[list[str], dict[str, str]]:
        known = BuildFile() if is_rebuild else remembered_build_file(mirror.properties)
        self._build_file = read_build_file(self._root, scan, known)
        options = build_options(self._root, scan, self._build_file.build)
        properties = {
            "engine": engine_version(),
            "fingerprint": fingerprint_of(self._root, scan, options),
            **self._build_file.properties(),
            "git_failure": scan.git_failure or "",
            ACTIVE: json.dumps(self._active),
            **origin_properties(self._root, self._database),
        }
        is_reshaped = (
            is_rebuild or mirror.properties.get("fingerprint") != properties["fingerprint"]
        )
        has_changes = is_reshaped or bool(found.paths or found.installed)
        is_touched = found.restamped or found.lookups
        if not (has_changes or is_touched or properties.items() - mirror.properties.items()):
            return [], {}
        connection.execute("BEGIN IMMEDIATE")
        old = None if is_reshaped else mirror.layouts or self._layouts(scan, _sources(mirror))
        is_same = not (found.added or found.removed)
        layouts = mirror.layouts = old if old and is_same else self._layouts(scan, scan.files)
        batch = Batch(connection, mirror, layouts, environment, progress)
        if found.installed and mirror.dependencies.has_raced:
            mirror.cool()  # Its answers are ahead of the rows, and would find nothing changed.
        mirror.dependencies.replace(found.lookups)
        for path, stamp in found.restamped.items():
            batch.put_file(path, mirror.files[path]._replace(stamp=stamp))
        batch.problems.clear()
        resolved = []
        if has_changes:
            if is_rebuild:
                mirror.records.drop_all_facts()
                batch.graph.clear_search()
            with keeping_links(connection, found.paths):
                resolved = self._index(batch, scan, found, old)
        if has_changes or "updated_at" not in mirror.properties:
            properties["updated_at"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        put_properties(connection, properties)
        mirror.properties |= properties
        connection.execute("COMMIT")
        return resolved, batch.problems

    def _layouts(self, scan: Scan, paths: Collection[str]) -> Layouts:
        options = build_options(self._root, scan, self._build_file.build)
        return Layouts(paths, scan, self._root.name, options)

    def _index(self, batch: Batch, scan: Scan, found: ChangeSet, old: Layouts | None) -> list[str]:
        to_read = sorted(found.added + found.changed)
        resolved, removed = None, found.removed
        if old:
            from indexer.sync.partial import index_changes, is_too_much

            if not is_too_much(to_read, scan.files):
                resolved = index_changes(
                    batch,
                    self._root,
                    scan.files,
                    to_read,
                    removed,
                    found.installed,
                    old,
                    self._workers,
                )
                to_read, removed = [], []
        if resolved is None:
            from indexer.sync.whole import index_everything

            batch.mirror.cool()
            batch.mirror.readers = Readers(batch.mirror.records)
            for path in removed:
                batch.remove(path)
            resolved = index_everything(
                batch, self._root, scan.files, set(to_read), self._started_pool()
            )
        for path, why in found.left_out.items():
            batch.leave_out(path, why)
        if old is None:
            batch.mark_tests()
        if old is None or not batch.layouts.keeps_module_names(old):
            batch.rename_modules()
        batch.graph.words.write_all()
        batch.drop_unused_facts()
        return resolved


def _data_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA data_version").fetchall()[0][0])


def _sources(mirror: Mirror) -> list[str]:
    return [path for path, record in mirror.files.items() if record.content_hash]


def _ignore(_stage: str, _done: int, _total: int) -> None:
    pass


@contextmanager
def _without_collection() -> Iterator[None]:
    """A batch makes millions of objects and few cycles, so looking for cycles is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
