"""Run the user's own SQL, which can neither write, attach, nor run or grow without end.

SQLite cannot be interrupted inside a function, and its limit on memory holds for a whole process.
So each statement runs in a child process, which is killed when its time is up.
"""

import marshal
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from math import inf
from queue import Empty, SimpleQueue
from typing import Any

from indexer.children import Child
from indexer.errors import IndexerError
from indexer.query import sql_child
from indexer.query.answers import Rows
from indexer.query.errors import QueryError
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot
from indexer.query.sql_child import MAX_HEAP_BYTES, MAX_RESULT_BYTES, MAX_ROW_BYTES, MEGABYTE
from indexer.store.errors import StorageError

_WAIT_SECONDS = 0.05
_EXCESSES = {
    "memory": (
        f"The query needs more than {MAX_HEAP_BYTES // MEGABYTE} MB of memory. "
        "Narrow it, or select and sort fewer columns."
    ),
    "wide": (
        f"A row is too large to hold: over {MAX_ROW_BYTES // MEGABYTE} MB. "
        "Select fewer or shorter values."
    ),
    "long": (
        f"The result is too large to hold: over {MAX_RESULT_BYTES // MEGABYTE} MB. "
        "Page it with --limit."
    ),
}

_cancel: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)


@contextmanager
def cancellable(event: threading.Event) -> Iterator[None]:
    """Within this block, a statement is killed once `event` is set, and raises QueryError."""
    token = _cancel.set(event)
    try:
        yield
    finally:
        _cancel.reset(token)


def run_sql(
    snapshot: Snapshot,
    query: str,
    parameters: Sequence[object],
    timeout: float,
    page: Page,
) -> Rows:
    if not timeout > 0:
        raise QueryError("The timeout must be more than 0 seconds. Raise --timeout.")
    request = sql_child.Request(
        _database(snapshot),
        str.__str__(query),  # marshal refuses a subclass of str.
        _bound(snapshot, parameters),
        float(timeout),
        int(page.start),
        page.end,
    )
    replies: SimpleQueue[bytes | None] = SimpleQueue()
    try:
        child = Child(sql_child.__name__, replies.put)
    except OSError as error:
        raise IndexerError(
            f"Cannot start a process for the query: {error.strerror}. "
            "Free some memory and try again."
        ) from error
    with closing(child):
        child.send(marshal.dumps(tuple(request)))
        return _collect(child, replies, request.timeout, page)


def _database(snapshot: Snapshot) -> str | bytes:
    if snapshot.value("PRAGMA journal_mode") == "memory":
        return snapshot.connection.serialize()
    sql = "SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'"
    return os.fsdecode(snapshot.value(sql))


def _bound(snapshot: Snapshot, parameters: Sequence[object] | Mapping[str, object]) -> Any:
    """The parameters in SQLite's own types, as the child has none of the caller's adapters."""
    if isinstance(parameters, Mapping):
        return dict(zip(parameters, _bound(snapshot, list(parameters.values())), strict=True))
    if len(parameters) == 0:
        return []
    try:
        rows = snapshot.rows(f"VALUES {','.join(['(?)'] * len(parameters))}", *parameters)
    except (sqlite3.Error, ValueError, OverflowError) as error:
        raise _refusal(0, str(error)) from error
    return [value for (value,) in rows]


def _collect(child: Child, replies: SimpleQueue[bytes | None], timeout: float, page: Page) -> Rows:
    rows: list[Any] = []
    cancel, deadline = _cancel.get(), inf
    while time.monotonic() < deadline:
        if cancel and cancel.is_set():
            raise QueryError("The query was cancelled.")
        try:
            reply = replies.get(timeout=_WAIT_SECONDS)
        except Empty:
            continue
        if reply is None:
            if time.monotonic() >= deadline:
                break
            raise IndexerError(
                f"The query's process ended early ({child.cause_of_end()}). "
                "Narrow the query and try again."
            )
        kind, value = marshal.loads(reply)
        if kind == "started":  # The time that Python takes to start is not the query's.
            deadline = time.monotonic() + timeout
        elif kind == "rows":
            rows += value
        elif kind == "done":
            columns, total = value
            return Rows(columns, tuple(rows), total, page.next_offset(range(total)))
        elif kind == "refused":
            raise _refusal(*value)
        else:
            raise StorageError(value) if kind == "storage" else QueryError(_EXCESSES[kind])
    raise QueryError(
        f"The query was stopped after {timeout:g} s. Narrow it, add LIMIT, or raise --timeout."
    )


def _refusal(extended_code: int, message: str) -> Exception:
    code = extended_code & 0xFF
    if extended_code == sqlite3.SQLITE_IOERR_NOMEM:
        return QueryError(_EXCESSES["memory"])
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR):
        error = sqlite3.DatabaseError(message)  # The store explains these.
        error.sqlite_errorcode = extended_code
        return error
    if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY) or "authoriz" in message:
        return QueryError("`sql` only reads. Give it one SELECT statement.")
    return QueryError(
        f"SQLite refuses the query: {message.rstrip('.')}. "
        "`SELECT sql FROM sqlite_master` shows the tables and views."
    )
