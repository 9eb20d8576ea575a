"""Choose the index of another worktree for a new one to start from."""

import sqlite3
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from indexer.store.copies import untouched
from indexer.store.dependencies import load_lookups
from indexer.store.errors import StorageError
from indexer.store.files import load_files, load_properties
from indexer.sync.builds import BuildFile, build_options, read_build_file
from indexer.sync.changes import content_hash_of, fingerprint_of
from indexer.sync.lookups import are_alike, look_up
from indexer.sync.version import engine_version
from indexer.workspace import (
    Scanner,
    active_environment,
    default_database,
    find_environment,
    neighbours_of,
)

# How a bad index shows: when it is opened, or as rows that make no sense.
UNUSABLE = StorageError, sqlite3.Error, OSError, ValueError, LookupError, TypeError

# An installed module has many readers, so one that differs weighs as much as this many files.
_FILES_PER_MODULE = 10
_MOST_TRIED = 3


def best_neighbours(root: Path, scanner: Scanner) -> list[Path]:
    """The workspaces whose indexes are worth a try, those that leave the least to do first."""
    usable = list(filter(_is_of_this_engine, neighbours_of(root)))
    if not usable:
        return []
    # Bad settings raise here, before anything is copied in vain.
    scan = scanner.scan()
    environment = find_environment(root, scan, active_environment())
    if len(usable) == 1:
        return usable
    options = build_options(root, scan, read_build_file(root, scan, BuildFile()).build)
    fingerprint = fingerprint_of(root, scan, options)
    hashes = {(path, content_hash_of(root, path)) for path in scan.files}
    installed = cache(partial(look_up, environment))
    work = {}
    for neighbour in usable:
        with suppress(*UNUSABLE), untouched(default_database(neighbour)) as index:
            known = {(path, one.content_hash) for path, one in load_files(index).items()}
            files = {path for path, content_hash in known ^ hashes if content_hash}
            lookups = load_lookups(index).items()
            modules = sum(not are_alike(old, installed(name)[0]) for name, old in lookups)
            is_reshaped = load_properties(index)["fingerprint"] != fingerprint
            work[neighbour] = is_reshaped, len(files) + _FILES_PER_MODULE * modules
    return sorted(work, key=work.__getitem__)[:_MOST_TRIED]


def _is_of_this_engine(neighbour: Path) -> bool:
    """One whose first build has not finished is of none."""
    try:
        with untouched(default_database(neighbour)) as index:
            return load_properties(index).get("engine") == engine_version()
    except UNUSABLE:
        return False
