"""Keep an old index's rows right while the source around them changes.

Old calls are never resolved again. So when a definition goes, as it does while it is half typed,
the old calls' links to it are set aside until it is back. The caller holds the transaction.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from indexer.store import rows, statements
from indexer.store.files import put_properties
from indexer.store.inserts import insert

_SET_ASIDE = "links_set_aside"  # The property that holds them.


class Link(NamedTuple):
    """An old call's resolution, with its callee by name. It is stored as a list, in this order."""

    path: str
    qualified_name: str
    ordinal: int
    site_id: int
    rank: int
    confidence: str
    reason: str
    evidence: str
    score: float


@contextmanager
def keeping_links(db: sqlite3.Connection, paths: Collection[str]) -> Iterator[None]:
    """Enclose a change to the definitions of these files."""
    if not db.execute(statements.LEGACY_FILES).fetchall():
        yield
        return
    stored = db.execute(statements.PROPERTY, {"name": _SET_ASIDE})
    links = [Link(*link) for (value,) in stored for link in json.loads(value)]
    touched = set(paths)
    aside = [link for link in links if link.path not in touched]
    links = [link for link in links if link.path in touched]
    for path in paths:
        links += map(Link._make, db.execute(statements.OLD_LINKS_INTO_PATH, {"path": path}))
    yield
    for link in links:
        # Once a file has its source, the ids of its old sites can pass to others.
        if not db.execute(statements.OLD_SITE, {"id": link.site_id}).fetchall():
            continue
        if callees := db.execute(statements.CHUNK_ID, link._asdict()).fetchall():
            restored = (_resolution(link, callee_id) for (callee_id,) in callees)
            insert(db, statements.INSERT_MISSING_RESOLUTIONS, restored)
        else:
            aside.append(link)
    put_properties(db, {_SET_ASIDE: json.dumps(aside)})


def forget_imported(db: sqlite3.Connection) -> int:
    """Delete all imported data, and return how many edges that was."""
    db.execute(statements.DELETE_LEGACY_RESOLUTIONS)
    db.execute(statements.DELETE_LEGACY_CALL_SITES)
    db.execute(statements.DELETE_LEGACY_WORDS)
    db.execute(statements.DELETE_LEGACY_CHUNKS)
    db.execute(statements.DELETE_LEGACY_FILES)
    db.execute(statements.DELETE_PROPERTY, {"name": _SET_ASIDE})
    return db.execute(statements.DELETE_ALL_IMPORTED_EDGES).rowcount


def forget_words(db: sqlite3.Connection, file_id: int) -> None:
    """Prepare an old file for its source: with no signature alike, all its words are rewritten."""
    db.execute(statements.DELETE_WORDS_OF_FILE, {"file_id": file_id})
    db.execute(statements.BLANK_SIGNATURES_OF_FILE, {"file_id": file_id})


def _resolution(link: Link, callee_id: int) -> rows.Resolution:
    return rows.Resolution(
        site_id=link.site_id,
        rank=link.rank,
        callee_id=callee_id,
        confidence=link.confidence,
        reason=link.reason,
        evidence=link.evidence,
        score=link.score,
        via_id=None,
        collection=None,
        access=None,
    )
