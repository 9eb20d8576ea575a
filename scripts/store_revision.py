"""Store a database of a schema revision in tests/data/revisions/, for later releases to open.

Usage: python scripts/store_revision.py [REVISION]

Run it when adding a revision. Never run it for one that has been released: that file stands for
the indexes on users' disks. The database holds the sample workspace with one file's source taken
away, so that it has both resolved and imported calls.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from indexer.daemon import refresh, writer_lock
from indexer.legacy import migrate
from indexer.store import revisions
from indexer.store.database import REVISION

DATA = Path(__file__).resolve().parent.parent / "tests" / "data"


def main(revision: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, database = Path(folder, "workspace"), Path(folder, "index.db")
        shutil.copytree(DATA / "legacy" / "workspace", root)
        (root / "tests" / "test_exceptions.py").unlink()
        old = DATA / "legacy" / "bare_call_graph.json"
        migrate(database, old, refresh=lambda: refresh(root, database), writer_lock=writer_lock)
        revisions.downgrade(database, revision)
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript("PRAGMA journal_mode = DELETE; VACUUM")
        shutil.copyfile(database, DATA / "revisions" / f"{revision}.db")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else REVISION)
