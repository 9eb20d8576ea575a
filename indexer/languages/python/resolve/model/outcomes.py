"""Outcomes that both frameworks and sites make."""

from indexer.graph.rows import Candidate, Outcome
from indexer.vocabulary import Confidence, Evidence

from .ids import Id, symbol_of


def reference(
    name: str, target: Id, confidence: Confidence, evidence: Evidence, score: float
) -> Outcome:
    """A site that uses one definition as a value."""
    found = Candidate(symbol_of(target), confidence, "function_reference", evidence, score)
    return Outcome(name, "reference", "function_pointer", (found,))
