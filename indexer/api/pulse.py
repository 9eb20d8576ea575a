"""Whether the graph has changed and who keeps it current, cheaply enough to ask every second."""

import hashlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from indexer.daemon.holder import current_holder
from indexer.errors import IndexerError
from indexer.store.database import explained, open_reader
from indexer.store.files import load_properties
from indexer.workspace.settings import load_settings


@dataclass(frozen=True)
class Work:
    """What the index's writer is doing."""

    is_watched: bool = False  # A daemon has caught up once, and follows saves.
    stage: str = ""
    done: int = 0
    total: int = 0
    problem: str = ""  # Why the daemon's last update failed.


def work_on(database: Path) -> Work:
    if (holder := current_holder(database)) is None:
        return Work()
    is_watched = holder.is_daemon and holder.is_ready
    return Work(is_watched, holder.stage, holder.done, holder.total, holder.problem)


def version_of(root: Path, database: Path) -> str | None:
    """A text that changes with the graph, the settings and the coverage data.

    None while any of them cannot be read.
    """
    try:
        with closing(open_reader(database)) as connection, explained(database):
            connection.execute("BEGIN")
            updated_at = load_properties(connection).get("updated_at")
            # The time of the last update is too coarse to tell two saves apart.
            files = connection.execute("SELECT group_concat(path || content_hash) FROM files")
            record = connection.execute("SELECT * FROM observed_record")
            state = updated_at, files.fetchall(), record.fetchall(), load_settings(root)
    except IndexerError:
        return None
    return hashlib.sha256(ascii(state).encode()).hexdigest() if updated_at else None
