import sqlite3

import pytest

from indexer import Index, IndexerError
from indexer.store.features import require_sqlite
from tests.query.support import indexed


@pytest.fixture
def index(tmp_path):
    indexed(tmp_path, {"a.py": "def f(): ..."})
    require_sqlite.cache_clear()
    return Index(tmp_path)


def assert_refused(index, message):
    before = index.database.read_bytes()
    for action in (index.rebuild, index.update, index.stats, lambda: index.sql("SELECT 1")):
        with pytest.raises(IndexerError, match=message):
            action()
    assert index.database.read_bytes() == before


def test_an_old_sqlite_is_told_the_version_needed(index, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 30, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.30.1")
    assert_refused(index, r"needs SQLite 3\.31 or later.*has SQLite 3\.30\.1")


def test_a_sqlite_without_fts5_is_told_so(index, monkeypatch):
    class WithoutFts5(sqlite3.Connection):
        def execute(self, sql, *parameters):
            return super().execute(sql.replace("USING fts5", "USING absent"), *parameters)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, factory=WithoutFts5, **k))
    assert_refused(index, "without FTS5")
