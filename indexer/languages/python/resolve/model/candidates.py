"""From the resolver's compact ids to the rows that the store takes."""

from __future__ import annotations

from functools import lru_cache

from indexer.graph.rows import Candidate, Outcome, SymbolId
from indexer.languages.python.resolve.model.values import Id, key_of, path_of
from indexer.vocabulary import Confidence, Evidence


@lru_cache(1 << 16)
def symbol_of(definition: Id) -> SymbolId:
    qualified_name, _, ordinal = key_of(definition).partition("#")
    return SymbolId(path_of(definition), qualified_name, int(ordinal or 0))


def reference(
    name: str, target: Id, confidence: Confidence, evidence: Evidence, score: float
) -> Outcome:
    """A site that uses one definition as a value."""
    found = Candidate(symbol_of(target), confidence, "function_reference", evidence, score)
    return Outcome(name, "reference", "function_pointer", (found,))
