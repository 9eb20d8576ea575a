"""What a change to compiled code reaches besides its callers."""

from collections.abc import Iterable
from posixpath import basename

from indexer.query.answers.impact import Widening
from indexer.query.families import name_list
from indexer.query.ids import id_list
from indexer.query.selection.static import EVERYTHING, is_below
from indexer.query.snapshot import Chunk, Snapshot

_INCLUDERS = """
    c.file_id IN (
        WITH RECURSIVE reached(id) AS (
            SELECT file_id FROM imports WHERE {}
            UNION SELECT i.file_id FROM imports i JOIN reached ON i.imported_id = reached.id
        )
        SELECT id FROM reached
    )
"""


def includers(snapshot: Snapshot, chunks: Iterable[Chunk]) -> list[Chunk]:
    """The files that include the native ones among these modules, directly or not."""
    ids = [one.file_id for one in chunks if one.kind == "module" and _is_native(snapshot, one)]
    condition = _INCLUDERS.format(f"imported_id IN {id_list(ids)}")
    return snapshot.modules(condition) if ids and snapshot.has_newer_tables else []


def includers_of_deleted(snapshot: Snapshot, path: str) -> list[Chunk]:
    condition = _INCLUDERS.format("substr('/' || outside_name, -length(?1)) = ?1")
    found = snapshot.modules(condition, f"/{basename(path)}") if snapshot.has_newer_tables else []
    return [one for one in found if _is_native(snapshot, one)]


def files_that_see(snapshot: Snapshot, function: Chunk) -> set[int]:
    """The ids of those that define or declare it, and of their includers."""
    sql = "SELECT file_id FROM declarations WHERE definition_id = ?"
    declaring = snapshot.column(sql, function.id) if snapshot.has_newer_tables else []
    own = {function.file_id, *declaring}
    modules = snapshot.modules(f"c.file_id IN {id_list(own)}")
    return own | {one.file_id for one in includers(snapshot, modules)}


def tests(snapshot: Snapshot, reached: list[Chunk], widened: list[Widening]) -> list[str]:
    """The ids of the tests that no runner is given.

    A widening is for the main language's tests, so it takes these in only where that is native.
    """
    main, paths = snapshot.families.main, {path for one in widened for path in one.paths}
    if paths and snapshot.tests and snapshot.conventions_of(main[0]).edits.is_native:
        functions = snapshot.chunks(f"c.kind = 'function' AND f.language IN {name_list(main)}")
        reached = reached + [one for one in functions if is_below(one.path, paths)]
    ids = (snapshot.conventions(one).native_test_id(one) for one in reached)
    return sorted(set(filter(None, ids)))


def note_unseen_tests(snapshot: Snapshot, changed: list[Chunk], widened: list[Widening]) -> None:
    main = snapshot.families.main
    is_foreign = any(one.language not in main and _is_native(snapshot, one) for one in changed)
    if is_foreign and snapshot.tests and not any(EVERYTHING in one.paths for one in widened):
        snapshot.notice(
            f"Lower bound: {main[0]} code may run native code by ways that are not seen, such as "
            "a library that it loads by name."
        )


def _is_native(snapshot: Snapshot, chunk: Chunk) -> bool:
    return snapshot.conventions(chunk).edits.is_native
