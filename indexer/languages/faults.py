"""A fault of ours in one operation or scope costs that one, not the run."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from indexer.errors import IndexerError

P = ParamSpec("P")
T = TypeVar("T")


class Faults:
    """Those of one file."""

    def __init__(self) -> None:
        self.last: str | None = None

    def note(self, subject: str, error: Exception) -> None:
        if isinstance(error, IndexerError | MemoryError):
            raise error
        self.last = f"`{subject}` unresolved ({error!r:.100})"

    def guarded(
        self, subject: str, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        try:
            return work(*args, **kwargs)
        except Exception as error:
            self.note(subject, error)
            return None
