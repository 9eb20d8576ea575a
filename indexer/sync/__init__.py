"""Bring the index in step with the disk.

Invariants: after any history of edits the index equals a rebuild, ids aside. A batch is one
transaction. The caller holds the writer lock. Every query asks `pending`, so the engine is
imported only when it is used.
"""

from typing import TYPE_CHECKING

from indexer.sync.changes import pending
from indexer.sync.lookups import environment_of
from indexer.sync.update import Update, start_notice

if TYPE_CHECKING:
    from indexer.sync.engine import Engine

__all__ = ["Engine", "Update", "environment_of", "pending", "start_notice"]


def __getattr__(name: str) -> object:
    if name != "Engine":
        raise AttributeError(name)
    from indexer.sync.engine import Engine

    return Engine
