"""The ways in which a question can be wrong."""

from collections.abc import Sequence

from indexer.errors import IndexerError

MAX_CHOICES = 25  # That one error lists.


class QueryError(IndexerError):
    """An argument makes no sense."""

    exit_code = 2


class _SymbolError(IndexerError):
    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


class UnknownSymbolError(_SymbolError):
    """Nothing has that name. `choices` holds near names."""

    exit_code = 3


class AmbiguousSymbolError(_SymbolError):
    """Several definitions have that name. `choices` holds an exact name for each."""

    exit_code = 4
