"""Cut a page out of the lists of an answer."""

from collections.abc import Sequence, Sized
from typing import TypeVar

from indexer.query.errors import QueryError

T = TypeVar("T")

# A page of this many calls stays under 15,000 characters of JSON.
DEFAULT_LIMIT = 25


class Page:
    def __init__(self, limit: int | None, offset: int) -> None:
        if offset < 0 or (limit is not None and limit < 1):
            raise QueryError("The limit must be at least 1 and the offset at least 0.")
        self.size = limit
        self.start = offset
        self.end = None if limit is None else offset + limit

    def of(self, items: Sequence[T]) -> tuple[T, ...]:
        return tuple(items[self.start : self.end])

    def next_offset(self, *lists: Sized) -> int | None:
        """Where the next page starts, if any of the lists goes on."""
        return self.end if self.end and any(len(items) > self.end for items in lists) else None
