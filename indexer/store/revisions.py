"""Move a database between schema revisions with Alembic. Slow to import: do so only at need.

Invariant: a move is one transaction, so a failure or a kill leaves the old revision whole.
"""

import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the migrations inside the package; a checkout holds them beside it.
FOLDER = _PACKAGE / "migrations"
if not FOLDER.is_dir():
    FOLDER = _PACKAGE.parent / "migrations"


def upgrade(path: Path, revision: str = "head") -> None:
    _move(path, revision, downward=False)


def downgrade(path: Path, revision: str) -> None:
    _move(path, revision, downward=True)


def _move(path: Path, revision: str, *, downward: bool) -> None:
    # Left to itself, sqlite3 would commit each CREATE and DROP as it ran.
    engine = create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(path, isolation_level=None, timeout=30),
        poolclass=NullPool,
    )
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    config = Config()
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    try:
        with engine.begin() as connection:
            config.attributes["connection"] = connection
            (command.downgrade if downward else command.upgrade)(config, revision)
    except DBAPIError as error:
        # Callers explain sqlite3's errors and should not have to import SQLAlchemy to do it.
        raise error.orig or error from None
