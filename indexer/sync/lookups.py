"""Look installed modules up, and tell which lookups now end otherwise. Every query does so."""

import json
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from indexer.languages.interface import Environment
from indexer.store.dependencies import ACTIVE, Lookup
from indexer.store.origin import has_moved
from indexer.workspace import Scan, active_environment, find_environment, is_racy, stamp_of

UNREAD = ""  # The hash of what has no source to read: it is compiled, too large, or a folder.

_MAX_BYTES = 4 * 1024 * 1024


def remembered_active(root: Path, properties: Mapping[str, str]) -> str:
    """The environment that was active at the last rebuild. Before the first, this process's.

    So it is for an index that was restored to another path, if this process has one.
    """
    if has_moved(properties, root) and (active := active_environment()):
        return active
    try:
        return str(json.loads(properties[ACTIVE]))
    except (KeyError, ValueError):
        return active_environment()


def environment_of(root: Path, scan: Scan, properties: Mapping[str, str]) -> Environment | None:
    return find_environment(root, scan, remembered_active(root, properties))


def look_up(
    environment: Environment | None, name: str, known: Lookup | None = None
) -> tuple[Lookup, bytes]:
    """A module with its content, which is not read if its stamp is that of `known`."""
    if environment is None or not (place := environment.locate(name)):
        return Lookup(), b""
    file, path = place
    try:
        status = os.stat(file)
        if not stat.S_ISREG(status.st_mode) or not environment.is_source(path):
            return Lookup(path, None, UNREAD), b""
        stamp = stamp_of(status)
        if known and known[:2] == (path, stamp):
            return known, b""
        trusted = None if is_racy(stamp) else stamp
        if status.st_size > _MAX_BYTES:
            return Lookup(path, trusted, UNREAD), b""
        data = Path(file).read_bytes()
    except OSError:
        return Lookup(path, None, UNREAD), b""
    from hashlib import blake2b

    # The same bytes have other Facts as a file of the workspace.
    digest = blake2b(data, digest_size=16, person=b"declarations").hexdigest()
    return Lookup(path, trusted, digest), data


def repeat(environment: Environment | None, known: Mapping[str, Lookup]) -> dict[str, Lookup]:
    """The lookups that differ now, if only in their stamps."""
    found = ((name, look_up(environment, name, old)[0]) for name, old in known.items())
    return {name: new for name, new in found if new != known[name]}


def are_alike(old: Lookup, new: Lookup) -> bool:
    return (old.path, old.content_hash) == (new.path, new.content_hash)


def stamp_of_environment(environment: Environment | None) -> list[str]:
    """What an install changes, at a fraction of the cost of repeating the lookups."""
    stamps = []
    for folder in environment.watched if environment else ():
        try:
            stamps.append(stamp_of(os.stat(folder)))
        except OSError:
            continue
    return stamps
