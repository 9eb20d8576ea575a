"""The workspace as folders of source files, and how one folder divides into parts."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from indexer.paths import folders_above, parent
from indexer.query.errors import MAX_CHOICES, AmbiguousSymbolError, UnknownSymbolError
from indexer.query.families import name_list
from indexer.query.snapshot import Snapshot
from indexer.query.surrogates import without_surrogates
from indexer.query.symbols import find_definition

_MOST_OF_THE_CODE = 0.75


class File(NamedTuple):
    id: int
    path: str
    is_test: bool
    definitions: int
    lines: int


def source_files(snapshot: Snapshot) -> list[File]:
    languages = filter(snapshot.families.allows, snapshot.languages)
    rows = snapshot.rows(
        f"""
        SELECT f.id, f.path, f.is_test, coalesce(c.definitions, 0), coalesce(c.lines, 0)
        FROM files f LEFT JOIN (
            SELECT file_id, sum(kind NOT IN ('module', 'namespace', 'lambda')) AS definitions,
                max(end_line) AS lines
            FROM chunks GROUP BY file_id
        ) c ON c.file_id = f.id
        WHERE (? OR NOT f.is_test) AND f.language IN {name_list(languages)} ORDER BY f.path
        """,
        snapshot.tests,
    )
    return list(map(File._make, rows))


def find_folder(snapshot: Snapshot, text: str) -> str | None:
    """The folder that a path, the end of one, or a package's name means."""
    text = without_surrogates(text).strip()
    paths = snapshot.column("SELECT path FROM files")
    folders = {above for one in set(map(parent, paths)) for above in folders_above(f"{one}/")}
    written = posixpath.normpath(text.replace("\\", "/"))
    spellings = ["" if written == "." else written]
    if snapshot.root is not None and text and "\0" not in text:
        inside = os.path.join(snapshot.root, "")
        absolute = os.path.join(os.path.realpath(text), "")
        if absolute.startswith(inside):
            spellings.append(absolute[len(inside) : -1].replace(os.sep, "/"))
    # Answers print paths from the root, so that reading wins unless a dot says otherwise.
    for spelling in reversed(spellings) if text.startswith(".") else spellings:
        if spelling in folders or not spelling:
            return spelling
    if written in paths:
        return None
    if (dotted := written.replace(".", "/")) in folders:
        return dotted
    if len(found := sorted(one for one in folders if is_named(one, written))) > 1:
        choices = [f"{one}/" for one in found[:MAX_CHOICES]]
        heading = f"{text} matches {len(found):,} folders. Name one of them:"
        raise AmbiguousSymbolError("\n  ".join([heading, *choices]), choices)
    return found[0] if found else None


def is_named(folder: str, name: str) -> bool:
    """Whether a folder's path ends in a name, whose parts may be joined by dots."""
    return f"/{folder}".endswith((f"/{name}", f"/{name.replace('.', '/')}"))


def find_place(snapshot: Snapshot, text: str) -> str:
    """The path of a folder, or else of a file."""
    if (folder := find_folder(snapshot, text)) is not None:
        return folder
    try:
        return find_definition(snapshot, text).main.path
    except UnknownSymbolError:
        from difflib import get_close_matches

        paths = snapshot.column("SELECT path FROM files")
        known = sorted({*paths, *(one for path in paths for one in folders_above(path))})
        near = get_close_matches(text, known, 3, 0.7)
        advice = "\n  ".join([" Did you mean:", *near]) if near else " See `indexer overview`."
        raise UnknownSymbolError(
            f"The index has no folder, package or file {text}.{advice}", near
        ) from None


def is_within(path: str, place: str) -> bool:
    return not place or path == place or path.startswith(f"{place}/")


def step_towards(folder: str, path: str) -> str:
    """What lies directly in a folder, on the way to a path below it."""
    end = path.find("/", len(folder) + 1)
    return path if end < 0 else path[:end]


def common_folder(paths: Iterable[str]) -> str:
    # Quicker than `commonpath`. A name that is shared only in part falls away with the parent.
    return parent(os.path.commonprefix(list(paths)))  # noqa: RUF071


def divide(folder: str, files: Collection[File]) -> dict[str, list[File]]:
    """The files by part. A folder that holds only another folder gives way to that."""
    groups: dict[str, list[File]] = {}
    for file in files:
        groups.setdefault(step_towards(folder, file.path), []).append(file)
    return {
        step if step == group[0].path else common_folder(one.path for one in group): group
        for step, group in groups.items()
    }


def divide_workspace(files: Collection[File]) -> dict[str, list[File]]:
    """As `divide`, but open any folder with most of the code: one box would tell nothing."""
    parts = divide("", files)
    total = sum(file.lines for file in files if not file.is_test)
    while parts:
        sizes = Counter(
            {path: sum(one.lines for one in own if not one.is_test) for path, own in parts.items()}
        )
        ((largest, size),) = sizes.most_common(1)
        if size <= _MOST_OF_THE_CODE * total or parts[largest][0].path == largest:
            break
        parts |= divide(largest, parts.pop(largest))
    return parts
