"""Open an index for reading or writing, whatever state its file is in.

Invariants: a file that is not our index, or that has a newer schema, is never written to. The
database file is never replaced, as open readers would go on seeing the old one.
"""

import os
import re
import sqlite3
import stat
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import count
from pathlib import Path

from indexer.store.errors import (
    DamagedIndexError,
    ForeignDatabaseError,
    MissingIndexError,
    NewerSchemaError,
    OlderSchemaError,
    StorageError,
    explained,
)
from indexer.store.features import require_sqlite

__all__ = [
    "BARE_REVISION",
    "REVISION",
    "REVISIONS",
    "connect",
    "connect_read_only",
    "explained",
    "open_reader",
    "open_writer",
    "prepare_folder",
    "refuse_foreign",
    "revision_of",
    "stored_revision",
    "verify",
]

REVISIONS = ("0001", "0002", "0003")
BARE_REVISION, REVISION = REVISIONS[0], REVISIONS[-1]
APPLICATION_ID = b"CGix"  # Revision 0001 writes this at byte 68 of the header.
SQLITE_MAGIC = b"SQLite format 3\0"
OWN_FOLDER = ".indexer"
BUSY_SECONDS = 30.0
JOURNAL_LIMIT_BYTES = 16 * 2**20


def prepare_folder(path: Path) -> None:
    """Create the folder of the database `path`. Only a folder of our own is hidden from git."""
    ignore_file = path.parent / ".gitignore"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.parent.name == OWN_FOLDER and not ignore_file.is_symlink():
            with suppress(FileExistsError), ignore_file.open("x") as stream:
                stream.write("*\n")
    except OSError as error:
        raise StorageError(
            f"Cannot create {error.filename or ignore_file}: {error.strerror}. "
            "Name a writable place for the index with --db."
        ) from error


def open_writer(path: Path, *, reset: bool = False) -> sqlite3.Connection:
    """Open the index, creating or upgrading it first. The caller holds the writer lock.

    With `reset`, the whole file is checked, and a damaged index is emptied after a copy is kept.
    """
    prepare_folder(path)
    try:
        return _open_writer(path, is_checked=reset)
    except DamagedIndexError:
        if not reset:
            raise
    from indexer.store.recovery import empty_damaged, salvage

    copy = _unused_name(path, "damaged")
    empty_damaged(path, copy)
    connection = _open_writer(path, is_checked=False)
    salvage(connection, copy)
    return connection


def open_reader(path: Path) -> sqlite3.Connection:
    """Open an index read-only. The tables that its revision lacks seem empty."""
    with explained(path), ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(connect_read_only(path)))
        revision = revision_of(connection, path)
        if revision is None:
            raise MissingIndexError(path)
        if revision == BARE_REVISION:
            raise OlderSchemaError(path, revision)
        if revision != REVISION:
            _stand_in_for_new_tables(connection)
        on_failure.pop_all()
    return connection


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Connect without regard to the revision, even in a folder that cannot be written to."""
    if not _exists(path):
        raise MissingIndexError(path)
    connection = connect(path, "mode=ro")
    try:
        connection.execute("PRAGMA schema_version").fetchall()
    except sqlite3.Error as error:
        # WAL readers create two files beside the database. With no log to miss, do without.
        unwritable = error.sqlite_errorcode & 0xFF in (
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_READONLY,
        )
        if unwritable and not any(os.path.exists(f"{path}-{log}") for log in ("wal", "journal")):
            connection.close()
            return connect(path, "mode=ro&immutable=1")
    return connection


def refuse_foreign(path: Path) -> None:
    """Ask before taking the lock, whose folder would be left beside a file named by mistake."""
    try:
        stored_revision(path)
    except ForeignDatabaseError:
        raise
    except StorageError:
        pass  # The writer mends or explains anything else.


def stored_revision(path: Path) -> str | None:
    """As `revision_of`, for a file that is not open."""
    with explained(path), closing(connect_read_only(path)) as connection:
        return revision_of(connection, path)


def revision_of(connection: sqlite3.Connection, path: Path) -> str | None:
    """The known revision of our index, or None for an empty database. Anything else raises."""
    try:
        with explained(path):
            names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            (application_id,) = connection.execute("PRAGMA application_id").fetchone()
    except (DamagedIndexError, UnicodeDecodeError) as error:
        if not _looks_like_ours(path):
            raise ForeignDatabaseError(path) from error
        raise DamagedIndexError(path, "its list of tables is unreadable") from error
    if not names and not application_id:
        return None
    # An index restored from a SQL dump has lost the mark in its header.
    is_restored = "alembic_version" in names and bool(
        names & {"ix_edges_callee_name", "call_edges"}
    )
    if application_id != int.from_bytes(APPLICATION_ID) and not is_restored:
        raise ForeignDatabaseError(path)
    if "alembic_version" not in names:
        raise DamagedIndexError(path, "it has no schema version")
    versions = connection.execute("SELECT version_num FROM alembic_version").fetchall()
    if len(versions) != 1:
        raise DamagedIndexError(path, "it has no schema version")
    revision = str(versions[0][0])
    if revision not in REVISIONS:
        raise NewerSchemaError(path, revision)
    older = {"chunks", "edges" if revision == BARE_REVISION else "call_edges"}
    expected = _current_names() if revision == REVISION else older
    if missing := expected - names:
        raise DamagedIndexError(path, f"{min(missing)} is missing")
    return revision


def _stand_in_for_new_tables(connection: sqlite3.Connection) -> None:
    """Since the bare-name layout, revisions have only added tables."""
    present = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    for name, columns in re.findall(r"(?ms)^CREATE TABLE (\w+) (.*?);$", _current_layout()):
        if name not in present:
            connection.execute(f"CREATE TEMP TABLE {name} {columns}")


def _open_writer(path: Path, *, is_checked: bool) -> sqlite3.Connection:
    _exists(path)
    with explained(path), ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(connect(path, "mode=rwc")))
        revision = revision_of(connection, path)
        if is_checked and revision is not None:
            verify(connection, path)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA journal_mode = WAL").fetchall()
        connection.execute(f"PRAGMA journal_size_limit = {JOURNAL_LIMIT_BYTES}").fetchall()
        if revision is None:
            connection.executescript(f"BEGIN IMMEDIATE;\n{_current_layout()}COMMIT;")
        elif revision != REVISION:
            # In WAL mode by now, as only a writer could undo a killed upgrade's rollback journal.
            _upgrade(connection, path, revision)
        on_failure.pop_all()
    return connection


def connect(path: Path, options: str, patience: float = BUSY_SECONDS) -> sqlite3.Connection:
    require_sqlite()
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=patience,
        isolation_level=None,
        check_same_thread=False,
    )


def _exists(path: Path) -> bool:
    """Whether the file exists. A folder or a pipe in its place is refused."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise StorageError(
            f"Cannot read {path}: {error.strerror}. Name another file with --db."
        ) from error
    # SQLite takes a file of one byte for an empty database, and would overwrite it.
    if not stat.S_ISREG(status.st_mode) or (status.st_size == 1 and not _looks_like_ours(path)):
        raise ForeignDatabaseError(path)
    return True


def _upgrade(connection: sqlite3.Connection, path: Path, revision: str) -> None:
    from indexer.store import revisions

    backup_path = _unused_name(path, f"{revision}.bak")
    try:
        with explained(path):
            if revision == BARE_REVISION:  # Later upgrades leave every row as it is.
                with closing(sqlite3.connect(backup_path)) as backup:
                    connection.backup(backup)
            revisions.upgrade(path)
    except (sqlite3.Error, StorageError) as error:
        # The index is as it was, and each further attempt would leave one more copy.
        backup_path.unlink(missing_ok=True)
        if isinstance(error, StorageError):
            raise
        raise StorageError(
            f"Cannot upgrade the index {path} ({error}), so it was left as it was. "
            "Undo any change made to its tables, or move it away and run `indexer rebuild`."
        ) from error


def verify(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise DamagedIndexError(path, "it fails SQLite's integrity check")


def _looks_like_ours(path: Path) -> bool:
    """Judge a file that SQLite cannot read by the mark in its header, or by its place."""
    with path.open("rb") as stream:
        header = stream.read(72)
    is_in_our_place = path.resolve().parts[-2:] == (OWN_FOLDER, "index.db")
    return header[68:] == APPLICATION_ID or is_in_our_place


def _unused_name(path: Path, suffix: str) -> Path:
    names = (Path(f"{path}.{suffix}{f'.{number}' if number else ''}") for number in count())
    return next(name for name in names if not os.path.lexists(name))


@cache
def _current_layout() -> str:
    """What the migrations arrive at. Running it directly spares a new index Alembic's import."""
    return Path(__file__).with_name("layout.sql").read_text(encoding="utf-8")


@cache
def _current_names() -> set[str]:
    return set(re.findall(r"^CREATE (?:VIRTUAL )?(?:TABLE|VIEW) (\w+)", _current_layout(), re.M))
