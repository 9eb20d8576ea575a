"""The process that runs one statement for `user_sql`, within limits on its memory and result.

Each reply is a kind and a value: "started", any number of "rows", then "done" or a failure.
"""

import marshal
import os
import signal
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from indexer.children import Pipe
from indexer.store.database import connect_read_only
from indexer.store.errors import StorageError

MEGABYTE = 2**20
MAX_VALUE_BYTES = 1_000_000
MAX_ROW_BYTES = 32 * MEGABYTE
MAX_RESULT_BYTES = 512 * MEGABYTE
MAX_HEAP_BYTES = 512 * MEGABYTE
_PYTHON_BYTES = 192 * MEGABYTE  # Room for the interpreter, and for a row on its way out.
_BATCH_BYTES = MEGABYTE
_GRACE_SECONDS = 1.0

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


class Request(NamedTuple):
    database: str | bytes  # The file's path, or the image of a database that has no file.
    query: str
    parameters: Any
    timeout: float
    start: int
    end: int | None


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    pipe = Pipe()
    requests = pipe.requests()
    request = Request(*marshal.loads(next(requests)))

    def end_with_parent() -> None:
        next(requests, None)
        os._exit(0)

    # These run even while SQLite is inside one function. The timer is for a parent that is
    # suspended, or that has died and left the pipe open in a fork.
    threading.Thread(target=end_with_parent, daemon=True).start()
    seconds = min(request.timeout + _GRACE_SECONDS, threading.TIMEOUT_MAX / 2)
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()
    for reply in _replies(request):
        pipe.send(marshal.dumps(reply))
    os._exit(0)


def _replies(request: Request) -> Iterator[tuple[str, Any]]:
    try:
        yield "started", None
        yield from _fetch(_connect(request).execute(request.query, request.parameters), request)
    except MemoryError:
        yield "memory", None
    except StorageError as error:
        yield "storage", str(error)
    except (sqlite3.Error, ValueError, OverflowError) as error:
        yield "refused", (getattr(error, "sqlite_errorcode", 0), str(error))


def _connect(request: Request) -> sqlite3.Connection:
    if isinstance(request.database, bytes):
        image_bytes = len(request.database)
        connection = sqlite3.connect(":memory:", isolation_level=None)
        connection.deserialize(request.database)
    else:
        image_bytes = 0
        connection = connect_read_only(Path(request.database))
    # Sorts and temporary tables stay in memory, so that one limit bounds them too.
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute(f"PRAGMA hard_heap_limit = {MAX_HEAP_BYTES + image_bytes}").fetchall()
    _limit_process(MAX_HEAP_BYTES + _PYTHON_BYTES + 2 * image_bytes)
    connection.execute("PRAGMA query_only = ON")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.set_authorizer(_authorize)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _limit_process(size: int) -> None:
    """SQLite's limit does not cover Python's copy of a row. Only Linux enforces this one."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):  # A lower limit is in force.
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _fetch(cursor: sqlite3.Cursor, request: Request) -> Iterator[tuple[str, object]]:
    batch, total, size, sent = [], 0, 0, 0
    for total, row in enumerate(cursor, 1):
        if request.start < total <= (request.end or total):
            row_size = sys.getsizeof(row) + sum(map(sys.getsizeof, filter(None, row)))
            size += row_size
            if row_size > MAX_ROW_BYTES or size > MAX_RESULT_BYTES:
                yield "wide" if row_size > MAX_ROW_BYTES else "long", None
                return
            batch.append(row)
            if size - sent > _BATCH_BYTES:
                yield "rows", batch
                batch, sent = [], size
    yield "rows", batch
    yield "done", (tuple(column[0] for column in cursor.description or ()), total)


def _authorize(action: int, subject: str | None, *_context: str | None) -> int:
    allowed = (
        action in _READS
        or (action == sqlite3.SQLITE_PRAGMA and (subject or "").lower() in _HARMLESS_PRAGMAS)
        # Opening a virtual table asks for this. The read-only connection refuses a real update.
        or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


if __name__ == "__main__":
    main()
