"""What migrating and comparing report."""

from dataclasses import dataclass, field

from indexer.errors import IndexerError
from indexer.query.answers import Answer


class OldIndexError(IndexerError):
    """An old index cannot be read or written. Nothing was changed."""


@dataclass(frozen=True, slots=True)
class Migration:
    """Every call edge is counted once: resolved afresh, kept, merged, or skipped."""

    source: str
    format: str | None  # None when the workspace's own index had no bare names to convert.
    revision: str
    backup: str | None = None
    call_edges: int = 0
    resolved_afresh: int = 0  # The caller's source is in the workspace.
    kept: int = 0  # It is not, so the old edge answers queries.
    merged: int = 0  # The edge repeats another, as those of stale nodes do.
    skipped: dict[str, int] = field(default_factory=dict)  # By reason.
    other_edges: int = 0  # Imports, inheritance and the like, which are not calls.
    files_with_source: int = 0
    files_without_source: int = 0
    replaced: int = 0  # The edges of an earlier import.
    upgraded_from: str | None = None  # The revision that the workspace's own index had.


@dataclass(frozen=True, slots=True)
class BareCopy:
    path: str
    revision: str
    chunks: int
    edges: int


@dataclass(frozen=True, slots=True, order=True)
class ComparedCaller:
    path: str
    line: int
    caller: str
    really_calls: tuple[str, ...] = ()  # For a false caller: `path:name`, or an outside name.


@dataclass(frozen=True)
class Comparison(Answer):
    """The callers of one definition, by what the old index and this one say of each."""

    symbol: str
    path: str
    baseline: str  # What was compared with.
    agreed: tuple[ComparedCaller, ...]
    false: tuple[ComparedCaller, ...]  # Reported by the old index, but they call something else.
    missed: tuple[ComparedCaller, ...]
    unconfirmed: tuple[ComparedCaller, ...]  # Reported, but unresolved or without source.
    stale: tuple[ComparedCaller, ...]  # Reported, but the source has no such call any more.


@dataclass(frozen=True, slots=True)
class Tally:
    symbol: str
    path: str
    line: int
    false: int
    missed: int


@dataclass(frozen=True)
class ComparisonSummary(Answer):
    """The counts of `Comparison`, summed over every definition whose source is present."""

    baseline: str
    definitions: int
    agreed: int
    false: int
    missed: int
    unconfirmed: int
    stale: int
    worst: tuple[Tally, ...]
