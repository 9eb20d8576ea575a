"""Compare the disk with what the index remembers of it."""

import os
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from indexer.languages import language_of_source, languages
from indexer.languages.interface import Environment
from indexer.store.database import explained, open_reader
from indexer.store.dependencies import Lookup, load_lookups
from indexer.store.files import FileRecord, load_files, load_properties
from indexer.sync.builds import BuildOptions, build_options, read_build_file, remembered_build_file
from indexer.sync.lookups import are_alike, environment_of, repeat
from indexer.sync.version import engine_version
from indexer.workspace import Scan, Scanner, is_racy


class Source(NamedTuple):
    """A file as it was read."""

    data: bytes
    error: str | None
    content_hash: str
    stamp: str | None  # None where a later write could leave the same stamp.


@dataclass
class ChangeSet:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # Newly, or for a new reason.
    restamped: dict[str, str | None] = field(default_factory=dict)  # Touched, but the same.
    lookups: dict[str, Lookup] = field(default_factory=dict)  # Of modules that were touched.
    installed: list[str] = field(default_factory=list)  # Those of them that are not the same.

    def repeat_lookups(self, environment: Environment | None, known: dict[str, Lookup]) -> None:
        self.lookups = repeat(environment, known)
        self.installed = sorted(
            n for n, new in self.lookups.items() if not are_alike(known[n], new)
        )

    @property
    def paths(self) -> list[str]:
        return sorted({*self.added, *self.changed, *self.removed, *self.left_out})


def read_source(root: Path, path: str, stamp: str) -> Source:
    from hashlib import blake2b

    trusted = None if is_racy(stamp) else stamp
    language = language_of_source(path)
    data, error, limit = b"", None, language.size_limit(path)
    try:
        with open(os.path.join(root, path), "rb") as stream:
            is_large = os.fstat(stream.fileno()).st_size > limit
            data = stream.read(limit + 1 if is_large else -1)
        if len(data) > limit:
            error = f"larger than the limit of {limit >> 20} MB"
    except OSError as failure:
        error, trusted = f"cannot be read: {failure.strerror}", None
    # Facts are stored by this hash, and equal bytes give other Facts in another form.
    person = language.form_of(path).encode()
    digest = blake2b(b"\0" + error.encode() if error else data, digest_size=16, person=person)
    return Source(data, error, digest.hexdigest(), trusted)


def content_hash_of(root: Path, path: str) -> str:
    """The hash that indexing a file now would record."""
    return read_source(root, path, stamp="0:0:0:0").content_hash


def find_changes(
    root: Path, scan: Scan, known: dict[str, FileRecord], *, afresh: bool = False
) -> ChangeSet:
    """With `afresh`, every file on disk counts as added. What is gone still counts as removed."""
    found = ChangeSet()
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


def fingerprint_of(root: Path, scan: Scan, options: BuildOptions) -> str:
    """What no read records. If it changes, every file is resolved again."""
    own = [language.fingerprint(scan.files, root.name) for language in languages()]
    declared = scan.import_roots, scan.entry_points, *scan.test_settings
    return ascii((sorted(scan.projects), *declared, own, *options))


def pending(root: Path, database: Path, scan: Scan | None = None) -> list[str]:
    """The files that an update would look at. It changes nothing."""
    root = Path(os.path.realpath(root))
    with explained(database), closing(open_reader(database)) as connection:
        connection.execute("BEGIN")
        known, properties = load_files(connection), load_properties(connection)
        lookups = load_lookups(connection)
    scan = scan or Scanner(root, database).scan()
    environment = environment_of(root, scan, properties)
    before = remembered_build_file(properties)
    file = read_build_file(root, scan, before)
    now = engine_version(), fingerprint_of(root, scan, build_options(root, scan, file.build))
    if (properties.get("engine"), properties.get("fingerprint")) != now:
        return sorted(scan.files) or ["."]
    has_git_changed = properties.get("git_failure", "") != (scan.git_failure or "")
    found = find_changes(root, scan, known)
    found.repeat_lookups(environment, lookups)
    behind = found.paths + [f"{name} (dependency)" for name in found.installed]
    # A new stamp counts too, or every query would read the file again.
    if before.notice != file.notice or (before.stamp and file.stamp and before != file):
        behind.append(file.path or before.path)
    return behind or ([".git"] if has_git_changed else [])
