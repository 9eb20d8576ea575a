"""Read, import and compare old indexes, whose edges end in a bare name.

Invariants: an old index's file is never changed, and no pickle is ever loaded. Every format goes
through revision 0001, so the migration is the one place that turns names into candidates.
"""

from indexer.legacy.comparison import compare, summarise
from indexer.legacy.conversion import is_old_index, open_old_index
from indexer.legacy.migration import downgrade, forget, migrate
from indexer.legacy.results import (
    BareCopy,
    ComparedCaller,
    Comparison,
    ComparisonSummary,
    Migration,
    OldIndexError,
    Tally,
)

__all__ = [
    "BareCopy",
    "ComparedCaller",
    "Comparison",
    "ComparisonSummary",
    "Migration",
    "OldIndexError",
    "Tally",
    "compare",
    "downgrade",
    "forget",
    "is_old_index",
    "migrate",
    "open_old_index",
    "summarise",
]
