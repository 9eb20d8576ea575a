"""Record the places where code may run or be referred to."""

from indexer.graph.sites import WIDTH
from indexer.languages.python.extract.scopes import ScopeTree
from indexer.languages.python.extract.syntax import Span
from indexer.languages.python.facts.model import Action, Operation, Spelling
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.vocabulary import Position


class SiteRecorder:
    """Adds sites to the current scope. Those that do the same share one Operation."""

    def __init__(self, scopes: ScopeTree) -> None:
        self._scopes = scopes
        self._operations: dict[Operation, int] = {}

    def add(
        self,
        action: Action,
        ref: Ref,
        name: str,
        span: Span,
        spelling: Spelling = "other",
        other: Ref = ABSENT,
        position: Position | None = None,
    ) -> None:
        operations, sites = self._operations, self._scopes.current.sites
        operation = Operation(action, ref, name, spelling, other, position)
        sites.append(operations.setdefault(operation, len(operations)))
        sites += span

    def count(self) -> int:
        return len(self._scopes.current.sites) // WIDTH

    def move(self, first: int, span: Span) -> None:
        """Put the scope's sites from the given one on at another place."""
        sites = self._scopes.current.sites
        for at in range(first * WIDTH, len(sites), WIDTH):
            sites[at + 1 : at + WIDTH] = span

    def finish(self) -> list[Operation]:
        return list(self._operations)
