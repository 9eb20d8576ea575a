"""Bring old data into an index, take it out again, and write an index's bare-name form."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.legacy.conversion import account_of, converted
from indexer.legacy.results import BareCopy, Migration, OldIndexError
from indexer.store.database import (
    BARE_REVISION,
    REVISION,
    connect_read_only,
    explained,
    open_reader,
    open_writer,
    stored_revision,
)
from indexer.store.errors import MissingIndexError

if TYPE_CHECKING:
    from indexer.legacy.call_graph import Account

WriterLock = Callable[[Path], AbstractContextManager[None]]

_LEGACY_FILES = "SELECT id FROM main.files WHERE status = 'legacy'"

# Copied rows keep their ids, shifted past those in use. Only files that the index lacks are copied.
_COPY = (
    """INSERT INTO main.imported_edges (path, caller, line, name, target, target_path)
    SELECT path, caller, line, name, target, target_path FROM old.imported_edges ORDER BY id""",
    """INSERT INTO main.files (id, path, language, module, is_test, status, detail)
    SELECT id + :files, path, language, module, is_test, status, detail FROM old.files
    WHERE path NOT IN (SELECT path FROM main.files)""",
    f"""INSERT INTO main.chunks (id, file_id, parent_id, kind, name, qualified_name, ordinal,
        start_line, end_line, chunk_id)
    SELECT id + :chunks, file_id + :files, parent_id + :chunks, kind, name, qualified_name, ordinal,
        start_line, end_line, chunk_id
    FROM old.chunks WHERE file_id + :files IN ({_LEGACY_FILES})""",
    """INSERT INTO main.chunk_search (rowid, name)
    SELECT rowid + :chunks, name FROM old.chunk_search
    WHERE rowid + :chunks IN (SELECT id FROM main.chunks)""",
    f"""INSERT INTO main.call_sites (id, file_id, caller_id, line, name, syntax, kind, unresolved)
    SELECT id + :call_sites, file_id + :files, caller_id + :chunks, line, name, syntax, kind,
        unresolved
    FROM old.call_sites WHERE file_id + :files IN ({_LEGACY_FILES})""",
    # A candidate in a file that has its source is that file's chunk of the same name, if any.
    "CREATE TEMP TABLE counterparts (old_id INTEGER PRIMARY KEY, id INTEGER)",
    """INSERT INTO counterparts SELECT was.id, now.id
    FROM old.files AS was_in
    CROSS JOIN main.files AS now_in ON now_in.path = was_in.path
    CROSS JOIN old.chunks AS was ON was.file_id = was_in.id
    CROSS JOIN main.chunks AS now ON now.file_id = now_in.id AND +now.name = was.name
        AND now.qualified_name = was.qualified_name AND now.ordinal = was.ordinal""",
    """INSERT INTO main.resolutions (site_id, rank, callee_id, confidence, reason, evidence, score)
    SELECT site.id, rank, counterparts.id, confidence, reason, evidence, score
    FROM main.call_sites AS site
    CROSS JOIN old.resolutions ON site_id = site.id - :call_sites
    CROSS JOIN counterparts ON old_id = callee_id
    WHERE site.id > :call_sites""",
)


def migrate(
    database: Path,
    old: Path | None = None,
    *,
    refresh: Callable[[], object],
    writer_lock: WriterLock,
) -> Migration:
    """Import `old` in place of any earlier import or, without it, upgrade the index itself.

    `refresh` brings the index up to date with the source, taking the lock by itself.
    """
    if old is None:
        return _upgrade(database, refresh)
    if old.exists() and database.exists() and old.samefile(database):
        raise OldIndexError(
            f"{old} is the index itself. Run `indexer migrate` with no argument to upgrade it."
        )
    # Convert first, so that a file that cannot be read changes nothing.
    with converted(old) as (copy, account):
        refresh()
        with writer_lock(database), _transaction(database, attached=copy) as connection:
            replaced = _remove(connection)
            shifts = {
                table: _number(connection, f"SELECT coalesce(max(id), 0) FROM main.{table}")
                for table in ("files", "chunks", "call_sites")
            }
            for statement in _COPY:
                connection.execute(statement, shifts)
            files = _number(connection, "SELECT count(*) FROM old.files")
            return _report(connection, old, account, files, replaced=replaced)


def forget(database: Path, *, writer_lock: WriterLock) -> int:
    """Delete all imported data, and return how many edges that was."""
    _revision(database)
    with writer_lock(database), _transaction(database) as connection:
        return _remove(connection)


def downgrade(database: Path, destination: Path) -> BareCopy:
    """Write the index's bare-name form to a new file. The index stays as it is."""
    import tempfile

    from indexer.store import revisions

    _revision(database)
    if os.path.lexists(destination):
        raise OldIndexError(f"{destination} exists already. Name a new file for the copy.")
    try:
        # Built beside its place and then renamed, so that no half-made copy ever has the name.
        with tempfile.TemporaryDirectory(prefix=".indexer-", dir=destination.parent) as folder:
            copy = Path(folder, "bare.db")
            with explained(database), closing(sqlite3.connect(copy)) as connection:
                with closing(connect_read_only(database)) as source:
                    source.backup(connection)
                connection.execute("PRAGMA journal_mode = DELETE").fetchall()
                revisions.downgrade(copy, BARE_REVISION)
                connection.execute("VACUUM")
                chunks = _number(connection, "SELECT count(*) FROM chunks")
                edges = _number(connection, "SELECT count(*) FROM edges")
            copy.rename(destination)
    except OSError as error:
        raise OldIndexError(
            f"Cannot write {destination}: {error.strerror}. Name a file in a writable folder."
        ) from error
    return BareCopy(str(destination), BARE_REVISION, chunks, edges)


def _upgrade(database: Path, refresh: Callable[[], object]) -> Migration:
    if (revision := _revision(database)) == REVISION:
        return Migration(str(database), None, REVISION)
    if revision != BARE_REVISION:
        refresh()
        return Migration(str(database), None, REVISION, upgraded_from=revision)
    with explained(database), closing(connect_read_only(database)) as connection:
        account = account_of(connection)
        files = _number(connection, "SELECT count(DISTINCT path) FROM chunks")
    before = set(database.parent.glob("*.bak*"))
    refresh()  # Any writer upgrades an index as it opens it.
    backup = min(map(str, set(database.parent.glob("*.bak*")) - before), default=None)
    with explained(database), closing(open_reader(database)) as connection:
        done = _report(connection, database, account, files, backup=backup)
    return replace(done, upgraded_from=revision)


def _revision(database: Path) -> str:
    revision = stored_revision(database)
    if revision is None:
        raise MissingIndexError(database)
    return revision


@contextmanager
def _transaction(database: Path, attached: Path | None = None) -> Iterator[sqlite3.Connection]:
    with explained(database), closing(open_writer(database)) as connection:
        if attached:
            connection.execute("ATTACH ? AS old", (str(attached),))
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield connection


def _remove(connection: sqlite3.Connection) -> int:
    # Every query with --db imports this module, and should not wait for the writer's rows.
    from indexer.store.imported import forget_imported

    return forget_imported(connection)


def _report(
    connection: sqlite3.Connection,
    source: Path,
    account: "Account",
    files: int,
    *,
    backup: str | None = None,
    replaced: int = 0,
) -> Migration:
    by_status = dict(
        connection.execute(
            "SELECT status, count(*) FROM main.imported_edges"
            " LEFT JOIN main.files USING (path) GROUP BY status"
        )
    )
    kept = by_status.pop("legacy", 0)
    afresh = by_status.pop("indexed", 0) + by_status.pop("partial", 0)
    skipped = dict(account.skipped)
    if by_status:
        skipped["the caller's source is skipped: see `indexer status`"] = sum(by_status.values())
    without_source = _number(connection, f"SELECT count(*) FROM ({_LEGACY_FILES})")
    return Migration(
        source=str(source),
        format=account.format,
        revision=REVISION,
        backup=backup,
        call_edges=account.call_edges,
        resolved_afresh=afresh,
        kept=kept,
        merged=account.merged,
        skipped=skipped,
        other_edges=account.other_edges,
        files_with_source=files - without_source,
        files_without_source=without_source,
        replaced=replaced,
    )


def _number(connection: sqlite3.Connection, query: str) -> int:
    return int(connection.execute(query).fetchall()[0][0])
