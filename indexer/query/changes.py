"""Find the definitions and variables in which the working tree differs from a revision."""

from collections.abc import Sequence

from indexer.errors import IndexerError
from indexer.graph.rows import ChunkRow
from indexer.languages import language_of
from indexer.languages.conventions import Conventions
from indexer.query.answers import Impact
from indexer.query.baseline import Baseline, Difference
from indexer.query.change import Change
from indexer.query.impact import impact_of_change, removed_from, with_contents
from indexer.query.paging import Page
from indexer.query.snapshot import Snapshot
from indexer.query.variables import variables_where

_TOP_LEVEL = ""  # Stands among qualified names for the code outside every definition.


def impact_of_diff(snapshot: Snapshot, revision: str, depth: int | None, page: Page) -> Impact:
    if (root := snapshot.root) is None:
        raise IndexerError("The index's workspace is not known. Name it with --workspace.")
    indexed = set(snapshot.column("SELECT path FROM files WHERE status != 'skipped'"))
    baseline = Baseline(root, revision, indexed)
    change = Change()
    for difference in baseline.differences():
        _compare(snapshot, difference, change)
    for notice in baseline.notices:
        snapshot.remark(notice)
    for gap in baseline.gaps:
        snapshot.notice(f"Lower bound: {gap}")
    return impact_of_change(snapshot, change, depth, page)


def _compare(snapshot: Snapshot, difference: Difference, change: Change) -> None:
    path, old, new = difference
    conventions = snapshot.conventions_at(path)
    old_text, new_text = conventions.parsed_text(path, old), conventions.parsed_text(path, new)
    if old_text == new_text:  # Only the line ends differ.
        return
    if variables := variables_where(snapshot, "f.path = ?", path):
        names = conventions.changed_variables(old_text, new_text)
        change.variables.extend(v for v in variables if names is None or v.qualified_name in names)
    old_rows = _extracted(path, old)
    before = _own_lines(conventions, old_text, old_rows)
    after = _own_lines(conventions, new_text, _extracted(path, new))
    by_name = {row.qualified_name: row for row in old_rows}
    removed = [by_name[name] for name in before if name not in after and name != _TOP_LEVEL]
    change.removed.extend(
        removed_from(snapshot, path, row.qualified_name, row.name) for row in removed
    )
    # Callers of a removed override now run the base's method, with no change in their own file.
    lost_members = {
        old_rows[row.parent].qualified_name for row in removed if row.parent is not None
    }
    chunks = snapshot.chunks("f.path = ? AND c.kind != 'lambda'", path)
    if not chunks and conventions.is_loaded_by_name(path):
        snapshot.notice(f"Lower bound: {path} is deleted, and what loaded it is not known.")
    for chunk in chunks:
        if chunk.kind == "module":
            if before.get(_TOP_LEVEL) == after.get(_TOP_LEVEL):
                continue
            users = conventions.users_of_module_code(chunks, old_text, new_text)
            if users is not None:
                # Listing a test module as changed would name all its tests for one new import.
                listed = [] if chunk.is_test and users != chunks else [chunk]
                change.changed.extend(listed)
                change.on_import.extend(filter(conventions.runs_on_import, listed))
                change.also_affected.extend(users)
        elif before.get(chunk.qualified_name) != after.get(chunk.qualified_name):
            change.changed.append(chunk)
            change.also_affected.extend(with_contents(snapshot, [chunk]))
        elif chunk.qualified_name in lost_members:
            change.also_affected.append(chunk)


def _extracted(path: str, data: bytes) -> Sequence[ChunkRow]:
    """The definitions in a version of a file. None are known if its language is not loaded."""
    language = language_of(path)
    return language.analysis().extract(data, language.form_of(path)).chunks if language else ()


def _own_lines(
    conventions: Conventions, text: str, rows: Sequence[ChunkRow]
) -> dict[str, list[str]]:
    """The lines of each definition, less those of the definitions inside it."""
    lines = text.split("\n")
    owners: list[ChunkRow | None] = [None] * len(lines)
    definitions = [row for row in rows if row.kind not in ("module", "lambda")]
    for row in sorted(definitions, key=lambda row: (row.start_line, -row.end_line)):
        span = slice(row.start_line - 1, row.end_line)
        owners[span] = [row] * len(owners[span])
    own: dict[str, list[str]] = {}
    for line, owner in zip(lines, owners, strict=True):
        is_code = line.strip() and not line.lstrip().startswith(conventions.comment_starts)
        # Adding a definition adds blank lines and comments to the scope around it.
        if is_code or (owner and owner.kind != "class"):
            own.setdefault(owner.qualified_name if owner else _TOP_LEVEL, []).append(line)
    return own
