"""Outcomes that both frameworks and sites make."""

from collections.abc import Iterable

from indexer.graph.rows import Candidate, Outcome
from indexer.vocabulary import Cause, Confidence, Evidence

from .ids import Id, symbol_of


def reference(
    name: str, target: Id, confidence: Confidence, evidence: Evidence, score: float
) -> Outcome:
    """A site that uses one definition as a value."""
    found = Candidate(symbol_of(target), confidence, "function_reference", evidence, score)
    return Outcome(name, "reference", "function_pointer", (found,))


def indirect(name: str, run: Iterable[tuple[Id, Id]], cause: Cause | None = None) -> Outcome:
    """What a framework goes on to run, each with its `via`. None makes another less likely."""
    found = tuple(
        Candidate(
            symbol_of(one), "probable", "framework", "import", 0.95, symbol_of(via) if via else None
        )
        for one, via in dict.fromkeys(run)
    )
    return Outcome(name, "indirect", "function_pointer", found, None, cause)
