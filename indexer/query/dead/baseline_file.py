"""The baseline file: the findings that a project has accepted, so that only new ones fail.

It names them by path and qualified name, one a line, so moving code within a file changes nothing.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from indexer.errors import IndexerError

_VERSION = 1
_HOW_TO_WRITE = "Write one with `indexer entry-points --write-baseline FILE`."


def text_of(labels: Iterable[str]) -> str:
    return json.dumps({"version": _VERSION, "unused": sorted(set(labels))}, indent=2) + "\n"


def read(path: Path) -> set[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise IndexerError(
            f"Cannot read the baseline file {path}: {error.strerror}. {_HOW_TO_WRITE}"
        ) from error
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise IndexerError(
            f"{path} is no baseline file: it is not valid JSON ({error}). {_HOW_TO_WRITE}"
        ) from error
    match content:
        case {"version": int(version)} if version > _VERSION:
            raise IndexerError(f"{path} is from a newer indexer. Upgrade, or write it again.")
        case {"version": 1, "unused": list(labels)} if all(type(one) is str for one in labels):
            return set(labels)
    raise IndexerError(
        f'{path} is no baseline file: it needs a "version" and a list of names, "unused". '
        + _HOW_TO_WRITE
    )


def is_replaceable(path: Path) -> bool:
    """Whether writing there destroys nothing else. A merge may have left a baseline file broken."""
    if not path.is_file():
        return True
    data = path.read_bytes()
    return not data.strip() or (data.lstrip().startswith(b"{") and b'"unused": [' in data)


def covering(path: str, qualified_name: str, separator: str) -> Iterator[str]:
    """The entries that accept a finding: its own, and those of the definitions around it."""
    while qualified_name:
        yield f"{path}:{qualified_name}"
        qualified_name = qualified_name.rpartition(separator)[0]
