"""Keep an old index's rows right while the source around them changes.

Old calls are never resolved again. So when a definition goes, as it does while it is half typed,
the old calls' links to it are set aside until it is back. The caller holds the transaction.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_SET_ASIDE = "links_set_aside"  # The property that holds them.

_LINKS_INTO = """
    SELECT f.path, c.qualified_name, c.ordinal,
        r.site_id, r.rank, r.confidence, r.reason, r.evidence, r.score
    FROM files f JOIN chunks c ON c.file_id = f.id JOIN resolutions r ON r.callee_id = c.id
    WHERE f.path = ? AND r.reason = 'bare_name'
"""
_CHUNK = """
    SELECT c.id FROM files f JOIN chunks c ON c.file_id = f.id
    WHERE f.path = ? AND c.qualified_name = ? AND c.ordinal = ?
"""
# Once a file has its source, the ids of its old sites can pass to others.
_IS_OLD_SITE = "SELECT 1 FROM call_sites WHERE id = ? AND unresolved = 'bare_name'"
_LINK = """
    INSERT OR IGNORE INTO resolutions
        (callee_id, site_id, rank, confidence, reason, evidence, score)
    VALUES (?, ?, ?, ?, ?, ?, ?)
"""


@contextmanager
def keeping_links(db: sqlite3.Connection, paths: Collection[str]) -> Iterator[None]:
    """Enclose a change to the definitions of these files."""
    if not db.execute("SELECT 1 FROM files WHERE status = 'legacy' LIMIT 1").fetchall():
        yield
        return
    stored = db.execute("SELECT value FROM properties WHERE name = ?", (_SET_ASIDE,)).fetchall()
    links = json.loads(stored[0][0]) if stored else []
    touched = set(paths)
    aside = [link for link in links if link[0] not in touched]
    links = [link for link in links if link[0] in touched]
    links += (link for path in paths for link in db.execute(_LINKS_INTO, (path,)))
    yield
    for link in links:
        if not db.execute(_IS_OLD_SITE, (link[3],)).fetchall():
            continue
        if callee := db.execute(_CHUNK, link[:3]).fetchall():
            db.execute(_LINK, (*callee[0], *link[3:]))
        else:
            aside.append(link)
    db.execute("INSERT OR REPLACE INTO properties VALUES (?, ?)", (_SET_ASIDE, json.dumps(aside)))


def forget_links(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM main.properties WHERE name = ?", (_SET_ASIDE,))


def forget_words(db: sqlite3.Connection, file_id: int) -> None:
    """Prepare an old file for its source: with no signature alike, all its words are rewritten."""
    chunks = "SELECT id FROM chunks WHERE file_id = ?"
    db.execute(f"DELETE FROM chunk_search WHERE rowid IN ({chunks})", (file_id,))
    db.execute("UPDATE chunks SET signature = '' WHERE file_id = ?", (file_id,))
