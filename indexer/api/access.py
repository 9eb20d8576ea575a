"""Find an index, bring it up to date, and open it for one question."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.errors import IndexerError
from indexer.progress import Progress
from indexer.query.snapshot import Snapshot
from indexer.store.database import explained, open_reader, refuse_foreign
from indexer.store.files import load_properties
from indexer.vocabulary import Confidence
from indexer.workspace import default_database, find_root

if TYPE_CHECKING:
    from indexer.sync import Update


class Access:
    def __init__(
        self,
        workspace: str | os.PathLike[str] | None,
        database: str | os.PathLike[str] | None,
        auto_update: bool,
        progress: Progress | None,
    ) -> None:
        self._names_workspace = workspace is not None
        self._names_database = database is not None
        self._auto_update = auto_update
        self._progress = progress
        self.root = Path(workspace or find_root(Path.cwd()) or Path.cwd()).resolve()
        self.database = Path(database or default_database(self.root)).absolute()

    def refresh(self, *, rebuild: bool) -> "Update":
        from indexer.daemon import refresh

        if self._names_database:
            refuse_foreign(self.database)
        return refresh(self.root, self.database, rebuild=rebuild, progress=self._progress)

    def is_old(self) -> bool:
        """An old index that is asked for by name is read as it is. The workspace's is upgraded."""
        if not self._names_database:
            return False
        from indexer.legacy import is_old_index

        return is_old_index(self.database)

    def described_root(self) -> Path | None:
        """The workspace that the index describes. Catching up with another would wipe it."""
        if self._names_workspace or not self._names_database:
            return self.root
        if self.database == default_database(self.database.parent.parent):
            return self.database.parent.parent.resolve()
        with closing(open_reader(self.database)) as connection, explained(self.database):
            recorded = load_properties(connection).get("root")
        return Path(recorded).resolve() if recorded and os.path.isdir(recorded) else None

    def require_index(self) -> None:
        """A question indexes only a folder that was named, never one that it is asked from."""
        if not (self._names_workspace or self._names_database or self.database.exists()):
            raise IndexerError(
                f"There is no index in {self.root} or above it. "
                "Run `indexer rebuild` in the workspace's top folder."
            )

    @contextmanager
    def read(
        self, min_confidence: Confidence = "probable", tests: bool = True, *, as_is: bool = False
    ) -> Iterator[Snapshot]:
        self.require_index()
        notice = None
        root: Path | None = self.root
        if self.is_old():
            from indexer.legacy import open_old_index

            connection = open_old_index(self.database)
        else:
            root = self.described_root()
            if self._auto_update and not as_is:
                notice = self._catch_up(root)
            connection = open_reader(self.database)
        with closing(connection), explained(self.database):
            connection.execute("BEGIN")  # Every statement of the question sees the same graph.
            snapshot = Snapshot(connection, root, min_confidence, tests)
            if notice:
                snapshot.notice(notice)
            if snapshot.value("SELECT 1 FROM files WHERE status = 'legacy' LIMIT 1"):
                snapshot.notice(
                    "Calls with the reason bare_name come from an old index, which matched by "
                    "name. They are less accurate."
                )
            elif not as_is and load_properties(connection).get("updated_at") is None:
                raise IndexerError(
                    f"The first build of {self.database} has not finished. Run `indexer update`."
                )
            yield snapshot

    def _catch_up(self, root: Path | None) -> str | None:
        if root is None:
            return (
                "The index's workspace is gone or has moved, so this answer may be stale. "
                "Name it with --workspace."
            )
        from indexer.daemon import catch_up

        return catch_up(root, self.database, self._progress)
