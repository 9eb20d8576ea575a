"""Turn a file's stored rows into its new ones, writing only those that differ."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from indexer.store import statements

Row = tuple[Any, ...]
Place = tuple[int, int, int, int]  # Line, column, end line and end column.
# A row of `call_sites` from `name` on, with its rows of `resolutions` from `rank` on.
Content = tuple[Row, tuple[Row, ...]]
# A caller's id, a place, and what the sites there hold.
Spot = tuple[int, Place, tuple[Content, ...]]

_OF_FILE = statements.CALL_SITES_OF_FILE, statements.RESOLUTIONS_OF_FILE
_OF_CALLER = statements.CALL_SITES_OF_CALLER, statements.RESOLUTIONS_OF_CALLER


class Table(NamedTuple):
    """The statements of a table whose rows nothing refers to."""

    insert: str
    select: str
    delete: str


BASES = Table(statements.INSERT_BASES, statements.BASES_OF_FILE, statements.DELETE_ROW_OF_BASES)
EXPORTS = Table(
    statements.INSERT_EXPORTS, statements.EXPORTS_OF_FILE, statements.DELETE_ROW_OF_EXPORTS
)
TRIGGERS = Table(
    statements.INSERT_TRIGGERS, statements.TRIGGERS_OF_FILE, statements.DELETE_ROW_OF_TRIGGERS
)
HOOKS = Table(statements.INSERT_HOOKS, statements.HOOKS_OF_FILE, statements.DELETE_ROW_OF_HOOKS)
IMPORTS = Table(
    statements.INSERT_IMPORTS, statements.IMPORTS_OF_FILE, statements.DELETE_ROW_OF_IMPORTS
)
DECLARATIONS = Table(
    statements.INSERT_DECLARATIONS,
    statements.DECLARATIONS_OF_FILE,
    statements.DELETE_ROW_OF_DECLARATIONS,
)
VARIABLE_USES = Table(
    statements.INSERT_VARIABLE_USES,
    statements.VARIABLE_USES_OF_FILE,
    statements.DELETE_ROW_OF_VARIABLE_USES,
)
USES_OF_SOME = VARIABLE_USES._replace(select=statements.VARIABLE_USES_OF_USERS)


def replace_rows(
    db: sqlite3.Connection, table: Table, given: dict[str, Any], new: Sequence[Struct]
) -> None:
    stored = db.execute(table.select, given).fetchall()  # Each starts with its `rowid`.
    wanted = list(map(astuple, new))
    if [row[1:] for row in stored] == wanted:
        return
    unused: dict[Row, list[int]] = {}
    for row in stored:
        unused.setdefault(row[1:], []).append(row[0])
    added = [row for row in wanted if not (unused.get(row) and unused[row].pop())]
    gone = [{"rowid": rowid} for rowids in unused.values() for rowid in rowids]
    db.executemany(table.delete, gone)
    db.executemany(table.insert, added)


def replace_sites(
    db: sqlite3.Connection,
    file_id: int,
    caller_ids: Iterable[int] | None,
    new: Iterable[Spot],
    next_id: Callable[[], int],
) -> None:
    """Those of some callers, or else of the whole file. A site that has only moved keeps its id."""
    if caller_ids is None:
        stored = dict(_stored_sites(db, _OF_FILE, {"file_id": file_id}))
    else:
        stored = {}
        for caller_id in caller_ids:
            stored.update(_stored_sites(db, _OF_CALLER, {"caller_id": caller_id}))
    lacking = [spot for spot in _merged(new) if not stored.pop(spot, None)]
    unused: dict[tuple[int, tuple[Content, ...]], list[list[int]]] = {}
    for (caller_id, _, contents), ids in reversed(stored.items()):
        unused.setdefault((caller_id, contents), []).append(ids)
    moved, added = [], []
    for caller_id, place, contents in lacking:
        if alike := unused.get((caller_id, contents)):
            moved += [(*place, site_id) for site_id in alike.pop()]
        else:
            added.append((caller_id, place, contents))
    gone = [{"id": site_id} for alike in unused.values() for ids in alike for site_id in ids]
    db.executemany(statements.DELETE_RESOLUTIONS_OF_SITE, gone)
    db.executemany(statements.DELETE_CALL_SITE, gone)
    db.executemany(statements.MOVE_CALL_SITE, moved)
    add_sites(db, file_id, added, next_id)


def add_sites(
    db: sqlite3.Connection, file_id: int, new: Iterable[Spot], next_id: Callable[[], int]
) -> None:
    sites, resolutions = [], []
    for caller_id, place, contents in new:
        for site, candidates in contents:
            sites.append((site_id := next_id(), file_id, caller_id, *place, *site))
            for candidate in candidates:
                resolutions.append((site_id, *candidate))
    db.executemany(statements.INSERT_CALL_SITES, sites)
    db.executemany(statements.INSERT_RESOLUTIONS, resolutions)


def _merged(spots: Iterable[Spot]) -> Iterator[Spot]:
    """Several operations can have one place, and the stored rows do not tell them apart."""
    by_place: dict[tuple[int, Place], tuple[Content, ...]] = {}
    for caller_id, place, contents in spots:
        by_place[caller_id, place] = by_place.get((caller_id, place), ()) + contents
    return ((*where, contents) for where, contents in by_place.items())


def _stored_sites(
    db: sqlite3.Connection, selects: tuple[str, str], given: dict[str, int]
) -> Iterator[tuple[Spot, list[int]]]:
    resolutions = db.execute(selects[1], given)
    by_site = {
        site_id: tuple([row[1:] for row in rows])
        for site_id, rows in groupby(resolutions, itemgetter(0))
    }
    by_place: dict[Row, list[Row]] = {}
    for row in db.execute(selects[0], given):
        by_place.setdefault(row[2:7], []).append(row)
    for where, rows in by_place.items():
        contents = tuple([(row[7:], by_site.get(row[0], ())) for row in rows])
        yield (where[0], where[1:], contents), [row[0] for row in rows]
