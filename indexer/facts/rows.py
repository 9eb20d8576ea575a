"""What resolution hands to the store, as plain data. A definition is named `path:key`."""

from typing import NamedTuple

from indexer.facts.sites import Sites
from indexer.vocabulary import CallKind, Cause, Confidence, Evidence, ReasonName, Syntax

# The encoded atoms that a file puts under each key in one round.
Contributions = dict[str, list[bytes]]

# Callee, confidence, reason, evidence, score, via, collection and access.
Candidate = tuple[str, Confidence, ReasonName, Evidence, float, str, str | None, str | None]

# All of a row of `call_sites` but its place: name, syntax, kind, outside name, cause, candidates.
Outcome = tuple[str, Syntax, CallKind, str | None, Cause | None, tuple[Candidate, ...]]


class Resolved(NamedTuple):
    """One file's part of the graph."""

    path: str
    sites: list[tuple[str, Sites]]  # With their caller's key.
    outcomes: list[tuple[Outcome, ...]]  # By operation. A site gets a row for each.
    bases: list[tuple[str, int, str, str | None]]  # Class key, position, base, outside name.
    exports: list[tuple[str, str]]  # Name and definition.
    reads: dict[str, bytes]  # By the project that owns the keys, their sorted hashes.
    failure: str | None  # What a fault of ours left unresolved.
