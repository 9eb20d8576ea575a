"""`Index` with the questions that the local page asks. These are no part of the public API."""

from indexer.api import Index
from indexer.api.access import Filters
from indexer.query.answers.sources import Match
from indexer.query.listing import Listing, listing, namesakes
from indexer.query.paging import Page


class PageIndex(Index):
    def listing(self, symbol: str, limit: int) -> Listing:
        return self._ask(Filters("possible"), listing, symbol, Page(limit, 0))

    def namesakes(self, path: str, name: str) -> tuple[Match, ...]:
        return self._ask(Filters("possible"), namesakes, path, name).matches
