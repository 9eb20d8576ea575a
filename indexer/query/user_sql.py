"""Run the user's own SQL, which can neither write, attach, nor run or grow without end."""

import sqlite3
import time
from collections.abc import Sequence

from indexer.query.answers import Rows
from indexer.query.errors import QueryError
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot

# SQLite cannot be interrupted inside one function call, so a value's size bounds its time.
_MAX_VALUE_BYTES = 1_000_000
_MAX_RESULT_BYTES = 512 * 2**20
_CELL_BYTES = 40  # About what Python adds to a value.
_STEPS_PER_CHECK = 1000

_READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_HARMLESS_PRAGMAS = {
    "data_version",
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "table_info",
    "table_list",
    "table_xinfo",
}


def run_sql(
    snapshot: Snapshot,
    query: str,
    parameters: Sequence[object],
    timeout: float,
    page: Page,
) -> Rows:
    """Leaves the connection restricted, so the caller closes it next."""
    connection = snapshot.connection
    deadline = time.monotonic() + timeout
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    connection.set_authorizer(_authorize)
    connection.set_progress_handler(lambda: not time.monotonic() < deadline, _STEPS_PER_CHECK)
    connection.text_factory = lambda data: data.decode(errors="replace")
    try:
        return _fetch(connection.execute(query, parameters), deadline, page)
    except TimeoutError as error:
        raise QueryError(_too_slow(timeout)) from error
    except (sqlite3.Error, ValueError, OverflowError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR):
            raise
        if code == sqlite3.SQLITE_INTERRUPT:
            if time.monotonic() < deadline:  # The progress handler swallowed a Ctrl-C.
                raise KeyboardInterrupt from error
            raise QueryError(_too_slow(timeout)) from error
        if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY) or "authoriz" in str(error):
            raise QueryError("`sql` only reads. Give it one SELECT statement.") from error
        raise QueryError(
            f"SQLite refuses the query: {str(error).rstrip('.')}. "
            "`SELECT sql FROM sqlite_master` shows the tables and views."
        ) from error


def _fetch(cursor: sqlite3.Cursor, deadline: float, page: Page) -> Rows:
    rows, total, size = [], 0, 0
    for total, row in enumerate(cursor, 1):
        if time.monotonic() > deadline:
            raise TimeoutError
        if page.start < total <= (page.end or total):
            rows.append(row)
            size += sum(len(cell) for cell in row if isinstance(cell, str | bytes))
            size += _CELL_BYTES * (len(row) + 1)
            if size > _MAX_RESULT_BYTES:
                raise QueryError("The result is too large to hold. Page it with --limit.")
    columns = tuple(column[0] for column in cursor.description or ())
    return Rows(columns, tuple(rows), total, page.next_offset(range(total)))


def _authorize(action: int, subject: str | None, *_context: str | None) -> int:
    allowed = (
        action in _READS
        or (action == sqlite3.SQLITE_PRAGMA and (subject or "").lower() in _HARMLESS_PRAGMAS)
        # Opening a virtual table asks for this. The read-only connection refuses a real update.
        or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _too_slow(timeout: float) -> str:
    return f"The query was stopped after {timeout:g} s. Narrow it, add LIMIT, or raise --timeout."
