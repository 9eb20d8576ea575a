"""The daemon: take the writer lock, catch up, then turn hints and requests into updates."""

import errno
import gc
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from indexer.daemon.client import wait_for
from indexer.daemon.errors import BusyError, DaemonError, describe
from indexer.daemon.hints import Hints
from indexer.daemon.holder import SERVER_ROLES, Role, WriterLease, current_holder, new_token
from indexer.daemon.mailbox import Mailbox
from indexer.daemon.watchers import Watcher, open_watcher
from indexer.errors import IndexerError
from indexer.progress import Progress
from indexer.sync import Engine, Update, start_notice
from indexer.workspace import identity_of

# How often an idle daemon looks at its mailbox and its lock.
TICK_SECONDS = 0.1
# Full scans come no sooner than this, nor so often that they take more than this share of a core.
POLL_SECONDS, POLL_SHARE = 0.5, 0.1
RECONCILE_SECONDS, RECONCILE_SHARE = 60.0, 0.003
LONGEST_RETRY_SECONDS = 30.0
CHECKPOINT_SECONDS = 2.0
# No events come from the environment, so it is looked at this often.
INSTALL_SECONDS = 1.0
# Whoever is removing the index may be removing the whole workspace, and must be left to finish.
GRACE_SECONDS = 1.0

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: " Raise fs.inotify.max_user_watches, or exclude folders, and watch again.",
    errno.EMFILE: " Raise fs.inotify.max_user_instances and watch again.",
}

# The daemon tells of each batch that changed something, and of anything else in a sentence.
Report = Callable[[Update | str], None]


class Stopped(BaseException):
    """Unwinds the daemon. Like KeyboardInterrupt, it passes the handlers that isolate failures."""


@dataclass(frozen=True, slots=True)
class Plan:
    root: Path
    database: Path
    role: Role
    report: Report
    poll: bool = False
    progress: Progress | None = None
    token: str = field(default_factory=new_token)
    stop: threading.Event = field(default_factory=threading.Event)


def run(plan: Plan) -> None:
    """Watch until stopped. Raise if the daemon cannot start, or the workspace is gone."""
    # A user waits to hear whether the daemon started. Later, and for a server, failures can pass.
    must_start = plan.role not in SERVER_ROLES
    try:
        while True:
            with _take_lock(plan) as lease, closing(_Session(plan, lease)) as session:
                session.serve(must_start)
            must_start = False
            _pause(plan, GRACE_SECONDS)
            _require_root(plan)
            plan.report("The index was removed or replaced, so it is being opened afresh.")
    except Stopped:
        return


def _take_lock(plan: Plan) -> WriterLease:
    rival = None
    while True:
        _require_root(plan)
        if lease := WriterLease.try_begin(plan.database, plan.root, plan.role, plan.token):
            return lease
        holder = current_holder(plan.database)
        if plan.role in SERVER_ROLES:
            _pause(plan, GRACE_SECONDS)  # Stand by: another client's daemon serves this one too.
        elif holder is None or not holder.is_daemon:
            wait_for(plan.database, holder, plan.progress)
        elif holder.token != rival:
            # For an instant, a crashed daemon's record can stand beside a new holder's lock.
            rival = holder.token
            _pause(plan, TICK_SECONDS)
        else:
            raise BusyError(
                f"{holder.root} is already watched by {holder.title}. "
                "Leave that running, or end it with `indexer stop`."
            )


def _pause(plan: Plan, seconds: float) -> None:
    # Not `stop.wait`, whose lock a signal handler that sets the event could find taken.
    for _ in range(round(seconds / TICK_SECONDS)):
        time.sleep(TICK_SECONDS)
        if plan.stop.is_set():
            raise Stopped


def _require_root(plan: Plan) -> None:
    if not os.path.isdir(plan.root):
        raise DaemonError(
            f"Cannot watch {plan.root}: the folder is gone. Run `indexer watch` in its new place."
        )


class _Session:
    """The daemon's work under one holding of the lock."""

    def __init__(self, plan: Plan, lease: WriterLease) -> None:
        self._plan = plan
        self._lease = lease
        self._mailbox = Mailbox(plan.database, plan.token)
        self._hints = Hints()
        self._engine: Engine | None = None
        self._watcher: Watcher | None = None
        self._root_identity = identity_of(plan.root)
        self._database_identity: tuple[int, int] | None = None
        self._retry_seconds = 0.0  # Zero unless the last update failed.
        self._idle_scan_seconds = 0.0
        self._scan_at = self._checkpoint_at = self._look_at = self._install_at = 0.0
        self._environment_stamp: list[str] = []
        self._is_cold = False  # Whether the engine may have some warming up to do.

    def serve(self, must_start: bool) -> None:
        """Return when the lock, the index or the root is no longer the one that was opened."""
        self._start(must_start)
        while True:
            is_warming = self._is_cold and self._hints.is_empty()
            if is_warming:
                self._warm_up()
            is_due = self._hints.wait(0 if is_warming else TICK_SECONDS)
            requests = self._read_mailbox()
            if not self._is_in_place():
                self._release_engine()
                return
            if self._watcher and not self._watcher.is_alive():
                self._fall_back(OSError("file events have stopped"))
            self._notice_install()
            if requests or time.monotonic() >= self._scan_at:
                rebuilds = (name for name in requests if name.endswith(".rebuild"))
                active = next(map(self._mailbox.active_environment, rebuilds), None)
                self._mailbox.reply(requests, self._batch(everything=True, rebuild_for=active))
                self._mailbox.sweep()
            elif is_due:
                self._batch(everything=bool(self._retry_seconds))
            elif time.monotonic() >= self._checkpoint_at:
                self._checkpoint()

    def close(self) -> None:
        try:
            if self._watcher:
                self._watcher.close()
        finally:
            if self._engine:
                self._engine.close()

    def _start(self, must_start: bool) -> None:
        if not self._plan.poll:
            try:
                self._watcher = open_watcher(self._plan.root, self._hints)
            except OSError as error:
                self._fall_back(error)
        outcome = self._batch(everything=True, is_first=must_start)
        if isinstance(outcome, Update) and self._is_in_place():
            self._notice_install()
            outcome = self._batch(everything=True)  # For what changed before the watches stood.
        self._lease.publish(
            self._lease.holder._replace(is_ready=True, is_polling=self._watcher is None)
        )
        if isinstance(outcome, Update):
            verb = "Watching" if self._watcher else "Polling"
            noun = "file" if outcome.files == 1 else "files"
            self._plan.report(f"{verb} {outcome.files:,} {noun} in {self._plan.root}.")

    def _batch(
        self, *, everything: bool, rebuild_for: str | None = None, is_first: bool = False
    ) -> Update | Exception:
        """Update, or rebuild for a client whose active environment is `rebuild_for`."""
        # The hints are taken before the disk is read, so a save during this batch starts another.
        hints = self._hints.take()
        hints = None if everything else hints
        try:
            with self._lease.working(self._advance) as progress:
                engine = self._engine = self._engine or Engine(
                    self._plan.root, self._plan.database, stays_warm=True
                )
                update = (
                    engine.update(hints, progress)
                    if rebuild_for is None
                    else engine.rebuild(progress, rebuild_for)
                )
                if self._database_identity is None:
                    self._database_identity = identity_of(self._plan.database)
                if engine.scan:
                    self._follow(engine.scan.folders)
        except Exception as error:
            if is_first and self._is_in_place():
                raise
            self._note_failure(error)
            return error
        self._note_success(update, was_full=hints is None)
        return update

    def _warm_up(self) -> None:
        """Work for about a tick, unless an event or a request comes first."""

        def is_interrupted() -> bool:
            return not self._hints.is_empty() or bool(self._glance_at_mailbox())

        # Each search for cycles among the kept answers would hold a save up for seconds. So what
        # the last batch left is collected, and what a warm-up makes is hidden from the collector.
        gc.collect()
        gc.disable()
        try:
            engine = self._engine
            self._is_cold = bool(engine and not engine.warm_up(is_interrupted, TICK_SECONDS))
            gc.freeze()
        except Exception as error:
            self._is_cold = False
            self._plan.report(f"{describe(error)} Some saves may be slower.")
        finally:
            gc.enable()

    def _notice_install(self) -> None:
        """Plan a scan for when the installer has been quiet for a moment."""
        if self._engine and time.monotonic() >= self._install_at:
            self._install_at = time.monotonic() + INSTALL_SECONDS
            stamp = self._engine.environment_stamp()
            if stamp != self._environment_stamp:
                self._environment_stamp = stamp
                self._scan_at = time.monotonic() + 1.5 * INSTALL_SECONDS

    def _note_success(self, update: Update, was_full: bool) -> None:
        self._is_cold = True
        if self._retry_seconds:
            self._retry_seconds = 0.0
            self._lease.publish(self._lease.holder._replace(problem=""))
            self._plan.report("The index is current again.")
        if update.added or update.changed or update.removed or update.resolved:
            self._plan.report(update)
            self._checkpoint_at = time.monotonic() + CHECKPOINT_SECONDS
        elif update.started_from:
            self._plan.report(start_notice(update.started_from))
        elif was_full:
            self._idle_scan_seconds = update.seconds
        if was_full:
            least, share = (
                (RECONCILE_SECONDS, RECONCILE_SHARE)
                if self._watcher
                else (POLL_SECONDS, POLL_SHARE)
            )
            self._scan_at = time.monotonic() + max(least, self._idle_scan_seconds / share)

    def _note_failure(self, error: Exception) -> None:
        if not isinstance(error, IndexerError):
            self._release_engine()  # Nothing says what its memory is worth now.
        self._retry_seconds = min(2 * self._retry_seconds or 1.0, LONGEST_RETRY_SECONDS)
        self._scan_at = time.monotonic() + self._retry_seconds
        problem = describe(error)
        if problem != self._lease.holder.problem and self._is_in_place():
            self._lease.publish(self._lease.holder._replace(problem=problem))
            self._plan.report(f"{problem} Until then, the index is not updated.")

    def _follow(self, folders: frozenset[str]) -> None:
        if self._watcher:
            try:
                for folder in self._watcher.follow(folders):
                    self._hints.add(folder)
            except OSError as error:
                self._fall_back(error)

    def _fall_back(self, error: OSError) -> None:
        if self._watcher:
            self._watcher.close()  # This also gives the watches back to other programs.
        self._watcher = None
        self._scan_at = 0.0
        self._lease.publish(self._lease.holder._replace(is_polling=True))
        self._plan.report(
            f"Cannot watch {self._plan.root}: {error.strerror or error}. "
            f"Polling instead, which is slower.{_REMEDIES.get(error.errno, '')}"
        )

    def _checkpoint(self) -> None:
        """Empty the WAL in a quiet moment. A reader can prevent that, so it is tried again."""
        self._checkpoint_at = time.monotonic() + CHECKPOINT_SECONDS
        try:
            is_needed = os.path.getsize(f"{self._plan.database}-wal") > 0
        except OSError:
            return
        if is_needed and self._engine:
            self._engine.checkpoint()

    def _advance(self, stage: str, done: int, total: int) -> None:
        """Pass progress on, and give a request to stop its chance during a long batch."""
        if self._plan.progress:
            self._plan.progress(stage, done, total)
        self._glance_at_mailbox()

    def _glance_at_mailbox(self) -> list[str]:
        if time.monotonic() < self._look_at:
            return []
        self._look_at = time.monotonic() + TICK_SECONDS
        return self._read_mailbox()

    def _read_mailbox(self) -> list[str]:
        requests = self._mailbox.requests()
        if self._plan.stop.is_set() or any(name.endswith(".stop") for name in requests):
            raise Stopped
        return requests

    def _is_in_place(self) -> bool:
        return (
            self._lease.is_intact()
            and identity_of(self._plan.root) == self._root_identity
            and self._database_identity in (None, identity_of(self._plan.database))
        )

    def _release_engine(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.release()
