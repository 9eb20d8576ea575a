"""Find an index, bring it up to date, and open it for one question."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from indexer.errors import IndexerError
from indexer.progress import Progress
from indexer.query.snapshot import Snapshot
from indexer.store.database import explained, open_reader, refuse_foreign
from indexer.store.files import load_properties
from indexer.store.origin import fits, origin_of
from indexer.vocabulary import Confidence
from indexer.workspace import default_database, find_root, load_settings, neighbours_of

if TYPE_CHECKING:
    from indexer.sync import Update


class Filters(NamedTuple):
    """What a question leaves out."""

    min_confidence: Confidence = "probable"
    tests: bool = True
    language: str | None = None


class Access:
    def __init__(
        self,
        workspace: str | os.PathLike[str] | None,
        database: str | os.PathLike[str] | None,
        auto_update: bool = True,
        progress: Progress | None = None,
    ) -> None:
        self._names_workspace = workspace is not None
        self._names_database = database is not None
        self._auto_update = auto_update
        self._progress = progress
        self._folder = Path(workspace or find_root(Path.cwd()) or Path.cwd()).resolve()
        self.database = Path(database or default_database(self._folder)).absolute()

    @property
    def root(self) -> Path:
        """The named workspace, else that of the named index, else the one around this folder."""
        return (None if self._names_workspace else self._origin()) or self._folder

    def root_to_index(self) -> Path:
        """The root, unless it is gone or indexing it would wipe another workspace's index."""
        root = self.root
        if not self._names_workspace and not os.path.isdir(root):
            raise IndexerError(
                f"{self.database} is the index of {root}, which is gone or has moved. Name its "
                f"new place: `indexer update WORKSPACE --db {self.database}`."
            )
        if self._names_workspace and (owner := self._other_owner()):
            raise IndexerError(
                f"{self.database} is the index of {owner}, not of {root}, so it was left alone. "
                f"Name another file, or replace it: `indexer rebuild {root} --db {self.database}`."
            )
        return root

    def refresh(self, *, rebuild: bool) -> "Update":
        from indexer.daemon import refresh
        from indexer.workspace.omissions import idle_settings

        if self._names_database:
            refuse_foreign(self.database)
        replaced = self._other_owner() if rebuild and self._names_workspace else None
        root = self.root if replaced else self.root_to_index()
        done = refresh(root, self.database, rebuild=rebuild, progress=self._progress)
        if replaced:
            done.notices.append(f"This replaces the index of {replaced}.")
        done.notices.extend(idle_settings(root, load_settings(root)))
        return done

    def is_old(self) -> bool:
        """An old index that is asked for by name is read as it is. The workspace's is upgraded."""
        if not self._names_database:
            return False
        from indexer.legacy import is_old_index

        return is_old_index(self.database)

    def require_index(self, *, will_update: bool = True) -> None:
        """A question indexes only a folder that was named, or that another worktree has indexed."""
        if self._names_workspace or self._names_database or self.database.exists():
            return
        if not neighbours_of(self.root):
            raise IndexerError(
                f"There is no index in {self.root} or above it. "
                "Run `indexer rebuild` in the workspace's top folder."
            )
        if not will_update:
            raise IndexerError(
                f"There is no index in {self.root} yet. "
                "Run `indexer update`, which starts from that of another worktree."
            )

    @contextmanager
    def read(
        self, min_confidence: Confidence = "probable", tests: bool = True, *, as_is: bool = False
    ) -> Iterator[Snapshot]:
        will_update = self._auto_update and not as_is
        self.require_index(will_update=will_update)
        notice = None
        updates: list[Update] = []
        root: Path | None = self.root
        if self.is_old():
            from indexer.legacy import open_old_index

            connection = open_old_index(self.database)
        else:
            root = self._described_root()
            if will_update:
                notice = self._catch_up(root, updates.append)
            connection = open_reader(self.database)
        with closing(connection), explained(self.database):
            connection.execute("BEGIN")  # Every statement of the question sees the same graph.
            snapshot = Snapshot(connection, root, min_confidence, tests)
            if notice:
                snapshot.notice(notice)
            if updates and (neighbour := updates[0].started_from):
                from indexer.sync import start_notice

                snapshot.remark(start_notice(neighbour))
            properties = load_properties(connection)
            if not as_is and (git_failure := properties.get("git_failure")):
                snapshot.notice(git_failure)
            if build_notice := properties.get("build_notice"):
                snapshot.notice(build_notice)
            if snapshot.value("SELECT 1 FROM files WHERE status = 'legacy' LIMIT 1"):
                snapshot.notice(
                    "Calls with the reason bare_name come from an old index, which matched by "
                    "name. They are less accurate."
                )
            elif not as_is and properties.get("updated_at") is None:
                raise IndexerError(
                    f"The first build of {self.database} has not finished. Run `indexer update`."
                )
            yield snapshot

    def unindexed(self, snapshot: Snapshot) -> list[str]:
        """The files in which the index is behind, for a question that did not try to catch up."""
        if self._auto_update or snapshot.root is None or self.is_old():
            return []
        from indexer.sync import pending

        try:
            return pending(snapshot.root, self.database)
        except IndexerError as error:
            snapshot.notice(f"The index may be stale. {error}")
            return []

    def _origin(self) -> Path | None:
        """The workspace of a named index. Until its first build ends, only its writer knows."""
        if not self._names_database:
            return None
        if origin := origin_of(self.database):
            return origin
        from indexer.daemon.holder import current_holder

        holder = current_holder(self.database)
        return Path(holder.root) if holder else None

    def _other_owner(self) -> Path | None:
        """The index's workspace, if the named one is neither that nor a copy of it."""
        origin = self._origin()
        return (
            None if origin in (None, self._folder) or fits(self.database, self._folder) else origin
        )

    def _described_root(self) -> Path | None:
        """Where a question finds the source. It never takes this folder for a named index's."""
        if self._names_workspace or not self._names_database:
            return self._folder
        origin = self._origin()
        return origin if origin and os.path.isdir(origin) else None

    def _catch_up(self, root: Path | None, on_update: Callable[["Update"], None]) -> str | None:
        if root is None:
            return (
                "The index's workspace is gone or has moved, so this answer may be stale. "
                "Name it with --workspace."
            )
        try:
            self.root_to_index()
        except IndexerError as error:
            return f"This answer may be stale. {error}"
        from indexer.daemon import catch_up

        return catch_up(root, self.database, self._progress, on_update)
