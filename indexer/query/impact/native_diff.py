"""Compare the two versions of a file that is compiled.

Its definitions are told apart by their parameter types. They are found in the index by their
lines, since a macro of another file may give them other names there.
"""

from collections import Counter
from collections.abc import Sequence

from indexer.graph.rows import ChunkRow
from indexer.query.edges import bare, edges_into, edges_where, touches_hidden_test
from indexer.query.ids import id_list
from indexer.query.impact import native, removed_from, with_contents
from indexer.query.impact.revision import Difference
from indexer.query.impact.versions import TOP_LEVEL, extracted, own_lines
from indexer.query.impact.widening import Widener
from indexer.query.names import Names
from indexer.query.snapshot import Chunk, Snapshot

_FUNCTIONS = ("function", "method")
_UNCHECKED = (
    "A C or C++ function has other parameters now. A call is listed as broken only if it no "
    "longer leads to the function, so check the rest with `indexer callers`."
)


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
    earlier = {name(row): row for row in old_rows}
    for row in new_rows:
        if row.kind in _FUNCTIONS and (was := earlier.get(name(row))):
            _compare_parameters(widener, path, was, row)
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


def _compare_parameters(widener: Widener, path: str, old: ChunkRow, new: ChunkRow) -> None:
    """A call that no longer fits leads to a prototype that was left, or to an outside name."""
    snapshot, conventions = widener.snapshot, widener.snapshot.conventions_at(path)
    if old.signature == new.signature or conventions.edits.takes_same_arguments(old, new):
        return
    snapshot.remark(_UNCHECKED)
    for function in _indexed(widener.chunks(path), [new]):
        files = native.files_that_see(snapshot, function)
        edges = edges_into(snapshot, _prototypes(snapshot, path, old))
        if function.kind == "function":
            for name in conventions.names_once_removed(path, function.qualified_name):
                condition = f"s.outside_name = ? AND s.file_id IN {id_list(files)}"
                edges += edges_where(snapshot, condition, name)
        sites = (site for site in map(bare, edges) if not touches_hidden_test(snapshot, site))
        widener.change.misfits += sites


def _remove(widener: Widener, path: str, row: ChunkRow, label: str) -> None:
    """Its callers now lead to its prototype, another overload, or a member of a base."""
    snapshot, change = widener.snapshot, widener.change
    removed = removed_from(snapshot, path, row.qualified_name, row.name)
    change.removed.append(
        removed._replace(label=f"{path}:{label}", prototype_ids=_prototypes(snapshot, path, row))
    )
    change.also_affected += _namesakes(snapshot, path, row)
    if row.kind == "method":
        separator = snapshot.conventions_at(path).separators[0]
        owner = row.qualified_name.removesuffix(separator + row.name)
        definitions = Names(snapshot, snapshot.language_at(path)).definitions(owner)
        classes = [one for one in definitions if one.kind == "class"]
        lineage = {one for cls in classes for one in snapshot.hierarchy.lineage(cls)}
        named = _named(snapshot, path, row)
        change.also_affected += classes + [one for one in named if snapshot.parent(one) in lineage]


def _named(snapshot: Snapshot, path: str, row: ChunkRow) -> list[Chunk]:
    """Those of its last name, in any scope, that its linkage does not keep apart from it."""
    is_internal = "internal" in (row.traits or "").split()
    return [
        one
        for one in snapshot.chunks("c.name = ?", row.name)
        if snapshot.conventions(one) is snapshot.conventions_at(path)
        and (one.path == path or not (is_internal or "internal" in one.traits))
    ]


def _namesakes(snapshot: Snapshot, path: str, row: ChunkRow) -> list[Chunk]:
    separator = snapshot.conventions_at(path).separators[0]
    ending, named = separator + row.qualified_name, _named(snapshot, path, row)
    return [one for one in named if (separator + one.qualified_name).endswith(ending)]


def _prototypes(snapshot: Snapshot, path: str, row: ChunkRow) -> tuple[int, ...]:
    """The ids of those that an earlier definition has left without one."""
    conventions = snapshot.conventions_at(path)
    return tuple(
        one.id
        for one in _namesakes(snapshot, path, row)
        if "declaration" in one.traits
        and conventions.parameter_types(one) in ("", conventions.edits.parameter_types(row))
    )
