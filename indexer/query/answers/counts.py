"""The answers of `stats` and `coverage`."""

from dataclasses import dataclass

from indexer.query.answers import Answer
from indexer.vocabulary import CallKind, Cause, Confidence, ReasonName, Syntax


@dataclass(frozen=True)
class Stats(Answer):
    """Written calls are resolved, outside or unresolved. Only `by_syntax` counts other sites."""

    files: int
    definitions: int
    calls: int
    resolved: int
    outside: int
    unresolved: int
    share_with_several_candidates: float  # Of the resolved calls, as is the mean.
    mean_candidates: float
    by_confidence: dict[Confidence, int]  # Candidates, whatever the minimum confidence.
    by_reason: dict[ReasonName, int]  # Candidates.
    by_kind: dict[CallKind, int]
    by_cause: dict[Cause, int]
    by_syntax: dict[Syntax, int]


@dataclass(frozen=True)
class Coverage(Answer):
    """The record of which tests ran what, as imported from coverage.py's data."""

    source: str  # The data's file.
    recorded_at: str
    tests: int
    unrecorded_tests: int  # Those of the workspace that it lacks, or lacks some cases of.
    files: int  # Those in which anything was seen to run.
    functions: int  # Those that ran.
    changed_since: int  # The definitions that were edited, added or removed.
