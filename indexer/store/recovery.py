"""Empty a damaged index in place, saving what no rebuild can bring back: imported data."""

import shutil
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from sqlalchemy import ColumnElement, Insert, MetaData, Table, func, insert, literal, select
from sqlalchemy.dialects import sqlite

from indexer.store.errors import StorageError
from indexer.store.schema import (
    call_sites,
    chunk_search,
    chunks,
    files,
    imported_edges,
    observed_definitions,
    observed_files,
    observed_record,
    observed_tests,
    resolutions,
)
from indexer.store.terms import searchable


def empty_damaged(path: Path, copy: Path) -> None:
    try:
        shutil.copyfile(path, copy)
        try:
            # Writing through SQLite lets open readers follow, but needs a readable header.
            with closing(sqlite3.connect(":memory:")) as empty:
                empty.execute("VACUUM")
                with closing(sqlite3.connect(path)) as damaged:
                    empty.backup(damaged)
        except sqlite3.Error:
            path.write_bytes(b"")
            for suffix in "-wal", "-shm", "-journal":
                Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(
            f"Cannot repair the damaged index {path}: {error.strerror}. "
            "Delete it, then run `indexer rebuild`."
        ) from error


def salvage(connection: sqlite3.Connection, copy: Path) -> None:
    """Fill a new index with each part of the imported data that the damage spared."""
    connection.create_function("searchable", 1, searchable)
    try:
        connection.execute("ATTACH ? AS damaged", (f"{copy.absolute().as_uri()}?immutable=1",))
    except (sqlite3.Error, UnicodeDecodeError):
        return
    record = observed_record, observed_tests, observed_files, observed_definitions
    for statements in [_copy(imported_edges)], _old_files(), list(map(_copy, record)):
        with suppress(sqlite3.Error), connection:
            connection.execute("BEGIN IMMEDIATE")
            for statement in statements:
                sql = statement.compile(
                    dialect=sqlite.dialect(), compile_kwargs={"literal_binds": True}
                )
                connection.execute(str(sql))
    connection.execute("DETACH damaged")


def _old_files() -> list[Insert]:
    """The files that old calls lead to come along as `legacy` too. The rebuild indexes them."""
    file, chunk = _damaged(files).c, _damaged(chunks).c
    site, resolution = _damaged(call_sites).c, _damaged(resolutions).c
    is_legacy = file.status == "legacy"
    old_sites = select(site.id).where(site.file_id.in_(select(file.id).where(is_legacy)))
    called = select(chunk.file_id).where(
        chunk.id == resolution.callee_id, resolution.site_id.in_(old_sites)
    )
    kept = select(
        *file["id", "path", "language", "module", "is_test", "detail"],
        literal("legacy").label("status"),
    ).where(is_legacy | file.id.in_(called))
    words = select(chunks.c.id, func.searchable(chunks.c.qualified_name))
    return [
        insert(files).from_select(kept.selected_columns.keys(), kept),
        _copy(chunks, chunk.file_id.in_(select(files.c.id))),
        insert(chunk_search).from_select(chunk_search.c["rowid", "name"].keys(), words),
        _copy(call_sites, site.id.in_(old_sites)),
        _copy(resolutions, resolution.site_id.in_(select(call_sites.c.id))),
    ]


def _copy(table: Table, *conditions: ColumnElement[bool]) -> Insert:
    return insert(table).from_select(table.c.keys(), select(_damaged(table)).where(*conditions))


@cache
def _damaged(table: Table) -> Table:
    return table.to_metadata(MetaData(), schema="damaged")
