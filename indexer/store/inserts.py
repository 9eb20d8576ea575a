"""Insert many rows quickly. Through `executemany`, binding costs three times as much as storing."""

import sqlite3
from functools import cache
from typing import Any

# SQLite stores a NaN as NULL, and `sqlite3` binds it without the search for an adapter that None,
# bool and bytes cost.
NULL = float("nan")

# Few sizes, so that the statements stay in the connection's cache.
_ROWS_PER_STATEMENT = (64, 16, 4, 1)


def insert(connection: sqlite3.Connection, table: str, width: int, values: list[Any]) -> None:
    """Insert rows, given as the values of one after another. After an error some may remain."""
    start, total = 0, len(values)
    for rows in _ROWS_PER_STATEMENT:
        size = rows * width
        while start + size <= total:
            connection.execute(_statement(table, width, rows), values[start : start + size])
            start += size


@cache
def _statement(table: str, width: int, rows: int) -> str:
    # OR FAIL spares SQLite the journal that would undo a half-done statement.
    row = f"({', '.join('?' * width)})"
    return f"INSERT OR FAIL INTO {table} VALUES {', '.join([row] * rows)}"
