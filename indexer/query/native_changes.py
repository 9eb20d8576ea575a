"""Compare the two versions of a file that is compiled.

Its definitions are told apart by their parameter types. They are found in the index by their
lines, since a macro of another file may give them other names there.
"""

from collections import Counter
from collections.abc import Sequence

from indexer.graph.rows import ChunkRow
from indexer.query import native
from indexer.query.baseline import Difference
from indexer.query.impact import removed_from, with_contents
from indexer.query.names import Names
from indexer.query.snapshot import Chunk
from indexer.query.versions import TOP_LEVEL, extracted, own_lines
from indexer.query.widening import Widener

_FUNCTIONS = ("function", "method")


def compare_native(widener: Widener, difference: Difference) -> bool:
    """Add to the change. Return whether the versions differ, if only in comments."""
    snapshot, change = widener.snapshot, widener.change
    path, old, new, is_new = difference
    conventions, chunks = snapshot.conventions_at(path), widener.chunks(path)
    if (
        chunks
        and not is_new
        and conventions.source_text(path, old) == conventions.source_text(path, new)
    ):
        return False
    old_rows, new_rows = (_definitions(path, data) for data in (old, new))
    counts = Counter(row.qualified_name for row in old_rows)
    counts |= Counter(row.qualified_name for row in new_rows)

    def name(row: ChunkRow) -> str:
        """One that has no overloads stays the same function when its parameters change."""
        is_overloaded = counts[row.qualified_name] > 1
        return row.qualified_name + (conventions.edits.parameter_types(row) * is_overloaded)

    before = own_lines(conventions, conventions.parsed_text(path, old), old_rows, name)
    after = own_lines(conventions, conventions.parsed_text(path, new), new_rows, name)
    differing = [
        row for row in (*old_rows, *new_rows) if before.get(name(row)) != after.get(name(row))
    ]
    written = {id(row) for row in new_rows}
    changed = _indexed(chunks, [row for row in differing if id(row) in written])
    for label, row in {name(row): row for row in old_rows if name(row) not in after}.items():
        _remove(widener, path, row, label)
    # Anything but a function may change the meaning of whatever is compiled after it.
    if before.get(TOP_LEVEL) != after.get(TOP_LEVEL) or any(
        row.kind not in _FUNCTIONS for row in differing
    ):
        changed = chunks[:1] + changed
        change.also_affected += with_contents(
            snapshot, chunks[:1] + native.includers(snapshot, chunks[:1])
        )
    if not chunks:
        change.also_affected += with_contents(snapshot, native.includers_of_deleted(snapshot, path))
    change.changed += changed
    change.also_affected += with_contents(snapshot, changed)
    return True


def _definitions(path: str, data: bytes) -> Sequence[ChunkRow]:
    rows = extracted(path, data)
    return [row for row in rows if row.kind not in ("module", "namespace", "lambda")]


def _indexed(chunks: list[Chunk], rows: list[ChunkRow]) -> list[Chunk]:
    places = {(row.start_line, row.end_line, row.kind in _FUNCTIONS) for row in rows}
    return [
        one
        for one in chunks
        if one.kind not in ("module", "namespace")
        and (one.start_line, one.end_line, one.kind in _FUNCTIONS) in places
    ]


def _remove(widener: Widener, path: str, row: ChunkRow, label: str) -> None:
    """Its callers now lead to its prototype, another overload, or a member of a base."""
    snapshot, change = widener.snapshot, widener.change
    conventions, language = snapshot.conventions_at(path), snapshot.language_at(path)
    separator, is_internal = conventions.separators[0], "internal" in (row.traits or "").split()
    named = [
        one
        for one in snapshot.chunks("c.name = ?", row.name)
        if snapshot.conventions(one) is conventions
        and (one.path == path or not (is_internal or "internal" in one.traits))
    ]
    ending = separator + row.qualified_name
    namesakes = [one for one in named if (separator + one.qualified_name).endswith(ending)]
    prototypes = (
        one.id
        for one in namesakes
        if "declaration" in one.traits
        and conventions.parameter_types(one) in ("", conventions.edits.parameter_types(row))
    )
    removed = removed_from(snapshot, path, row.qualified_name, row.name)
    change.removed.append(
        removed._replace(label=f"{path}:{label}", prototype_ids=tuple(prototypes))
    )
    change.also_affected += namesakes
    if row.kind == "method":
        owner = row.qualified_name.removesuffix(separator + row.name)
        classes = [
            one for one in Names(snapshot, language).definitions(owner) if one.kind == "class"
        ]
        lineage = {one for cls in classes for one in snapshot.hierarchy.lineage(cls)}
        change.also_affected += classes + [one for one in named if snapshot.parent(one) in lineage]
