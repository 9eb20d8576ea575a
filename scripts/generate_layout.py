"""Write indexer/store/layout.sql from the migrations. Run it after changing a revision."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from indexer.store import revisions

LAYOUT = Path(__file__).resolve().parent.parent / "indexer" / "store" / "layout.sql"


def layout() -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "index.db")
        revisions.upgrade(path)
        with closing(sqlite3.connect(path)) as connection:
            (application_id,) = connection.execute("PRAGMA application_id").fetchone()
            (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
            # FTS5 makes its own shadow tables.
            definitions = connection.execute(
                "SELECT sql FROM sqlite_master WHERE sql NOT NULL"
                " AND name NOT GLOB 'chunk_search_*' ORDER BY type = 'index', type, name"
            ).fetchall()
    statements = [
        f"PRAGMA application_id = {application_id}",
        *(sql.replace(" \n", "\n").replace("\t", "    ") for (sql,) in definitions),
        f"INSERT INTO alembic_version VALUES ('{revision}')",
    ]
    heading = "-- Written by scripts/generate_layout.py from the migrations. Do not edit.\n"
    return heading + "".join(f"{statement};\n" for statement in statements)


if __name__ == "__main__":
    LAYOUT.write_text(layout(), encoding="utf-8")
