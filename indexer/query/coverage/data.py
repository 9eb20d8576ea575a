"""Read coverage.py's data file by its documented schema.

Invariant: the file is not changed, and none of coverage.py's code, settings or plugins is loaded.
"""

import os
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from indexer.query.errors import QueryError
from indexer.query.wording import count

HOW_TO_RECORD = "`pytest --cov --cov-context=test`"
_SCHEMA = 7  # Since coverage.py 5.0.
_MAX_LINE = 10_000_000  # Far above the lines of any file that is indexed.
_UNTRACED = "file_id NOT IN (SELECT file_id FROM tracer WHERE tracer != '')"
_ARC_ENDS = f"""
    SELECT file_id, context_id, tono FROM arc WHERE tono > 0 AND {_UNTRACED}
    UNION ALL SELECT file_id, context_id, fromno FROM arc WHERE fromno > 0 AND {_UNTRACED}
"""


class Data(NamedTuple):
    written_at: float
    # By a file's path as it was measured, and by context, the lines that ran: bit N is line N.
    lines: dict[str, dict[str, int]]


def read_data(path: Path) -> Data:
    if not os.path.isfile(path):
        raise QueryError(_why_missing(path))
    try:
        written_at = path.stat().st_mtime
        with path.open("rb") as stream:
            if stream.read(15) != b"SQLite format 3":
                raise _unreadable(path, "it is not a SQLite file")
        uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            versions = connection.execute("SELECT version FROM coverage_schema").fetchall()
            if versions != [(_SCHEMA,)]:
                raise QueryError(
                    f"{path} is in a format of coverage.py's that this indexer does not know. "
                    "Record it with coverage.py 5 to 7, or upgrade callgraph-indexer."
                )
            return Data(written_at, _lines(connection))
    except OSError as error:
        raise QueryError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except sqlite3.Error as error:
        raise _unreadable(path, str(error)) from error
    except (KeyError, TypeError, ValueError) as error:
        raise _unreadable(path, "its rows do not fit together") from error


def uncombined(path: Path) -> list[Path]:
    """The files of parallel runs that lie beside it."""
    try:
        names = sorted(os.listdir(path.parent))
    except (OSError, ValueError):
        return []
    # Their names go on with a host, a process id and a random part.
    parallel = (name for name in names if name.removeprefix(path.name).count(".") >= 3)
    return [path.with_name(name) for name in parallel if name.startswith(f"{path.name}.")]


def _why_missing(path: Path) -> str:
    if parts := uncombined(path):
        return (
            f"There is no {path}, but {count(len(parts), 'file')} of parallel runs beside it. "
            "Run `coverage combine` first."
        )
    return f"There is no coverage data at {path}. Name its file, or record it: {HOW_TO_RECORD}."


def _unreadable(path: Path, why: str) -> QueryError:
    return QueryError(
        f"{path} is damaged, or is not coverage.py's data file ({why}). "
        f"Give the `.coverage` file, not a report, or record it again: {HOW_TO_RECORD}."
    )


def _lines(connection: sqlite3.Connection) -> dict[str, dict[str, int]]:
    paths = dict(connection.execute("SELECT id, CAST(path AS TEXT) FROM file WHERE path NOT NULL"))
    contexts = dict(connection.execute("SELECT id, ifnull(context, '') || '' FROM context"))
    found: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    sql = f"SELECT file_id, context_id, numbits FROM line_bits WHERE {_UNTRACED}"
    for file_id, context_id, numbits in connection.execute(sql):
        found[paths[file_id]][contexts[context_id]] |= int.from_bytes(numbits, "little")
    for file_id, context_id, line in connection.execute(_ARC_ENDS):
        found[paths[file_id]][contexts[context_id]] |= 1 << min(line, _MAX_LINE)
    return found
