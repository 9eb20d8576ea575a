"""A definition's source, and a class's members."""

from typing import get_args

from indexer.errors import IndexerError
from indexer.languages.conventions import Line
from indexer.query.answers import MemberKind
from indexer.query.answers.sources import Matches, Source
from indexer.query.completeness import note_lack_of_definition, rely_on_files
from indexer.query.errors import QueryError
from indexer.query.paging import Page
from indexer.query.search import as_match
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.sources import Sources
from indexer.query.symbols import find_definition
from indexer.query.wording import some


def show(snapshot: Snapshot, symbol: str, page: Page) -> Source:
    target = find_definition(snapshot, symbol)
    chunk = target.main
    lines = lines_of(snapshot, chunk)
    note_lack_of_definition(snapshot, target.chunks)
    if others := [other for other in target.chunks if other != chunk]:
        places = [f"{other.path}:{other.start_line}" for other in others]
        snapshot.remark(f"{target.name} is also defined at {some(places)}.")
    shown = page.of(lines)
    text = "\n".join(line.text for line in shown)
    first_line = shown[0].number if shown else chunk.start_line + page.start
    return Source(as_symbol(chunk), text, first_line, len(lines), page.next_offset(lines))


def lines_of(snapshot: Snapshot, chunk: Chunk) -> list[Line]:
    if (lines := Sources(snapshot).numbered(chunk)) is None:
        raise IndexerError(
            f"The source of {chunk.path} cannot be read from the workspace. "
            "Restore the file, or name the workspace with --workspace."
        )
    return lines


def members(snapshot: Snapshot, symbol: str, kind: MemberKind | None, page: Page) -> Matches:
    if kind is not None and kind not in get_args(MemberKind):
        raise QueryError(f"The kind must be one of {', '.join(get_args(MemberKind))}.")
    target = find_definition(snapshot, symbol)
    owner = target.main
    if owner.kind == "class":
        hierarchy, conventions = snapshot.hierarchy, snapshot.conventions(owner)
        found = [chunk for group in hierarchy.members(owner).values() for chunk in group]
        rely_on_files(snapshot, (ancestor.path for ancestor in hierarchy.lineage(owner)))
        if bases := [b for b in hierarchy.outside_bases(owner) if conventions.has_members(b)]:
            names = [base or "an unknown base" for base in bases]
            snapshot.notice(f"Not listed: what it inherits from {some(names, 3)}.")
        is_implicit = conventions.has_implicit_members and kind in ("constructor", "destructor")
        if is_implicit and not any(_is(snapshot, one, kind) for one in found):
            snapshot.remark(
                f"{owner.qualified_name} defines no {kind}: it is implicit, or deleted."
            )
    else:
        blocks = target.chunks if owner.kind == "namespace" else [owner]
        rely_on_files(snapshot, (block.path for block in blocks))
        # A member that is defined out of line belongs to its class, and also to its file.
        found = [
            child
            for block in blocks
            for child in snapshot.children(block)
            if block.kind != "namespace" or snapshot.parent(child) == block
        ]
    found = [
        chunk for chunk in found if "overload" not in chunk.traits and _is(snapshot, chunk, kind)
    ]
    matches = tuple(as_match(snapshot, chunk) for chunk in page.of(found))
    return Matches(matches, len(found), page.next_offset(found))


def _is(snapshot: Snapshot, chunk: Chunk, kind: MemberKind | None) -> bool:
    if kind == "constructor":
        return snapshot.conventions(chunk).is_constructor(chunk)
    if kind == "destructor":
        return snapshot.conventions(chunk).is_destructor(chunk)
    if kind == "method":
        return chunk.kind == "method" and "property" not in chunk.traits
    return kind is None or kind == chunk.kind or kind in chunk.traits
