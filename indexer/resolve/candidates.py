"""What resolution hands to the store."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from indexer.facts.rows import Candidate
from indexer.vocabulary import Confidence, Evidence, ReasonName


@dataclass(frozen=True, slots=True)
class Direct:
    name: ClassVar[ReasonName] = "direct"


@dataclass(frozen=True, slots=True)
class InterfaceImplementation:
    name: ClassVar[ReasonName] = "interface_implementation"


@dataclass(frozen=True, slots=True)
class CollectionMember:
    name: ClassVar[ReasonName] = "collection_member"
    collection: str
    access: str


@dataclass(frozen=True, slots=True)
class ArgumentFlow:
    name: ClassVar[ReasonName] = "argument_flow"


@dataclass(frozen=True, slots=True)
class FunctionReference:
    name: ClassVar[ReasonName] = "function_reference"


@dataclass(frozen=True, slots=True)
class HeuristicMatch:
    name: ClassVar[ReasonName] = "heuristic_match"


Reason = (
    Direct
    | InterfaceImplementation
    | CollectionMember
    | ArgumentFlow
    | FunctionReference
    | HeuristicMatch
)


def candidate(
    target: str,  # A definition's id, never a row's: those depend on the history of edits.
    confidence: Confidence,
    reason: Reason,
    evidence: Evidence,
    score: float,
    via: str = "",  # The interface method or the constructed class.
) -> Candidate:
    if isinstance(reason, CollectionMember):
        return (
            target,
            confidence,
            reason.name,
            evidence,
            score,
            via,
            reason.collection,
            reason.access,
        )
    return target, confidence, reason.name, evidence, score, via, None, None
