"""Compare the disk with what the index remembers of it."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from indexer.extract.source import size_limit
from indexer.forms import form_of
from indexer.store.database import explained, open_reader
from indexer.store.files import FileRecord, load_files, load_properties
from indexer.sync.version import engine_version
from indexer.workspace import Scan, Scanner, is_racy


class Source(NamedTuple):
    """A file as it was read."""

    data: bytes
    error: str | None
    content_hash: str
    stamp: str | None  # None where a later write could leave the same stamp.


@dataclass
class Survey:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # Newly, or for a new reason.
    restamped: dict[str, str | None] = field(default_factory=dict)  # Touched, but the same.

    @property
    def paths(self) -> list[str]:
        return sorted({*self.added, *self.changed, *self.removed, *self.left_out})


def read_source(root: Path, path: str, stamp: str) -> Source:
    from hashlib import blake2b

    trusted = None if is_racy(stamp) else stamp
    form = form_of(path)
    data, error, limit = b"", None, size_limit(form)
    try:
        with open(os.path.join(root, path), "rb") as stream:
            is_large = os.fstat(stream.fileno()).st_size > limit
            data = stream.read(limit + 1 if is_large else -1)
    except OSError as failure:
        error, trusted = f"cannot be read: {failure.strerror}", None
    # Facts are stored by this hash, and equal bytes give other Facts in another form.
    person = b"" if form == "module" else str(form).encode()
    digest = blake2b(b"\0" + error.encode() if error else data, digest_size=16, person=person)
    return Source(data, error, digest.hexdigest(), trusted)


def content_hash_of(root: Path, path: str) -> str:
    """The hash that indexing a file now would record."""
    return read_source(root, path, stamp="0:0:0:0").content_hash


def survey(root: Path, scan: Scan, known: dict[str, FileRecord], *, afresh: bool = False) -> Survey:
    """With `afresh`, every file on disk counts as added. What is gone still counts as removed."""
    found = Survey()
    for path, stamp in scan.files.items():
        record = known.get(path)
        if afresh or record is None or record.content_hash is None:
            found.added.append(path)
        elif record.stamp != stamp:
            source = read_source(root, path, stamp)
            if source.content_hash != record.content_hash:
                found.changed.append(path)
            elif source.stamp != record.stamp:
                found.restamped[path] = source.stamp
    for path in known.keys() - scan.files.keys():
        record = known[path]
        is_same = record.content_hash is None and record.detail == scan.skipped.get(path)
        if record.status != "legacy" and not is_same:
            found.removed.append(path)
    removed = set(found.removed)
    found.left_out = {
        path: why for path, why in scan.skipped.items() if path not in known or path in removed
    }
    for paths in (found.added, found.changed, found.removed):
        paths.sort()
    return found


def outline_of(root: Path, scan: Scan) -> str:
    """What no read records. If it changes, every file is resolved again."""
    name = root.name if "__init__.py" in scan.files else ""
    return ascii((sorted(scan.projects), scan.import_roots, name))


def pending(root: Path, database: Path, scan: Scan | None = None) -> list[str]:
    """The files that an update would look at. It changes nothing."""
    root = Path(os.path.realpath(root))
    with explained(database), closing(open_reader(database)) as connection:
        known, properties = _remembered(connection)
    scan = scan or Scanner(root, database).scan()
    now = engine_version(), outline_of(root, scan)
    if (properties.get("engine"), properties.get("outline")) != now:
        return sorted(scan.files) or ["."]
    has_git_changed = properties.get("git_failure", "") != (scan.git_failure or "")
    return survey(root, scan, known).paths or ([".git"] if has_git_changed else [])


def _remembered(connection: sqlite3.Connection) -> tuple[dict[str, FileRecord], dict[str, str]]:
    connection.execute("BEGIN")
    return load_files(connection), load_properties(connection)
