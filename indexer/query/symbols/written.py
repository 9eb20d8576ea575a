"""Read the text that names a symbol: its path, its line and its last name.

A path or a name may hold any character, so a colon ends a path only if the index has that file.
"""

import os
import posixpath

from indexer.languages import language_of
from indexer.query.errors import QueryError
from indexer.query.names import Cut, cuts
from indexer.query.snapshot import Snapshot
from indexer.query.surrogates import without_surrogates

CHUNK_ID = r"(?P<path>.+?):(?P<line>\d+)-\d+:\w+(?::(?P<name>.+))?"
LOCATION = r"(?P<path>.+?):(?P<line>\d{1,9})(?::(?P<col>\d{1,9}))?:?"
_MAX_COLONS = 50


def tidy(text: str) -> str:
    """Drop what pasting brings along, and bytes that SQLite cannot bind."""
    text = without_surrogates(text).strip().strip("`").removesuffix("()")
    if not text:
        raise QueryError("The symbol is empty. Give a name such as Cart.total, or path:line.")
    return text


def last_name(snapshot: Snapshot, text: str) -> str:
    """The name that calls of a symbol bear, for one that has no definition to say so."""
    separators = {":"}.union(
        *(snapshot.conventions_of(one).separators for one in snapshot.languages)
    )
    names = [cut.name for cut in cuts(text, separators)]
    sql = "SELECT 1 FROM call_sites WHERE name = ? LIMIT 1"
    return next((name for name in reversed(names) if snapshot.value(sql, name)), names[0])


def path_and_name(text: str) -> Cut | None:
    """Read `path:name` by its look alone, for a file that the index may lack."""
    readings = at_colons(text)
    with_suffix = (cut for cut in readings if _has_suffix(cut.owner))
    return next(with_suffix, None) or next((cut for cut in readings if is_path(cut.owner)), None)


def at_colons(text: str) -> list[Cut]:
    """Each way to read the text as `path:name`, shortest path first."""
    colons = [at for at, character in enumerate(text) if character == ":" and at]
    return [Cut(text[:at], text[at + 1 :]) for at in colons[:_MAX_COLONS]]


def is_path(text: str) -> bool:
    return _has_suffix(text) or "/" in text or "\\" in text


def files_matching(snapshot: Snapshot, text: str) -> list[str]:
    for spelling in path_spellings(snapshot, text):
        if snapshot.value("SELECT 1 FROM files WHERE path = ?", tidy(spelling)):
            return [spelling]
    sql = "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY path"
    return snapshot.column(sql, f"/{_normalised(text)}")


def path_spellings(snapshot: Snapshot, text: str) -> list[str]:
    """The paths from the root that a user's path may mean, likeliest first."""
    spellings = [_normalised(text)]
    if snapshot.root is not None and "\0" not in text:
        inside = os.path.join(snapshot.root, "")
        for absolute in os.path.abspath(text), os.path.realpath(text):
            if absolute.startswith(inside):
                spellings.append(absolute[len(inside) :].replace(os.sep, "/"))
    # Answers print paths from the root, so that reading wins unless a dot says otherwise.
    return spellings[::-1] if text.startswith(".") else spellings


def _has_suffix(text: str) -> bool:
    return bool(posixpath.splitext(text)[1]) and language_of(text) is not None


def _normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))
