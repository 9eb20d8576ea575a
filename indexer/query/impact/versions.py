"""Divide one version of a file among its definitions."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from indexer.graph.rows import ChunkRow
from indexer.languages import language_of
from indexer.languages.conventions import Conventions

TOP_LEVEL = ""  # Stands among qualified names for the code outside every definition.


def extracted(path: str, data: bytes) -> Sequence[ChunkRow]:
    """The definitions in a version of a file. None are known if its language is not loaded."""
    language = language_of(path)
    return language.analysis().written_chunks(data, language.form_of(path)) if language else ()


def own_lines(
    conventions: Conventions,
    text: str,
    rows: Sequence[ChunkRow],
    name: Callable[[ChunkRow], str] = attrgetter("qualified_name"),
) -> dict[str, list[str]]:
    """The lines of each definition, less those of the definitions inside it."""
    lines = text.split("\n")
    owners: list[ChunkRow | None] = [None] * len(lines)
    definitions = [row for row in rows if row.kind not in ("module", "namespace", "lambda")]
    own: dict[str, list[str]] = {}
    for row in sorted(definitions, key=lambda row: (row.start_line, -row.end_line)):
        # Definitions that start on one line, or that meet there, all have it.
        other = owners[row.start_line - 1] if row.start_line <= len(lines) else None
        if other and (other.start_line == row.start_line or other.parent == row.parent):
            own.setdefault(name(other), []).append(lines[row.start_line - 1])
        span = slice(row.start_line - 1, row.end_line)
        owners[span] = [row] * len(owners[span])
    for line, owner in zip(lines, owners, strict=True):
        is_code = line.strip() and not line.lstrip().startswith(conventions.comment_starts)
        # Adding a definition adds blank lines and comments to the scope around it.
        if is_code or (owner and owner.kind != "class"):
            own.setdefault(name(owner) if owner else TOP_LEVEL, []).append(line)
    return own
