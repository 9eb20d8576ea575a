"""All that the view of one symbol shows, as one reply."""

import re
from pathlib import PurePath

from indexer.api.browsing import PageIndex
from indexer.explorer.addresses import addresses_of, symbol_at
from indexer.explorer.highlighting import highlighted
from indexer.explorer.parameters import Parameters
from indexer.query.answers import Calls, Symbol
from indexer.query.errors import QueryError
from indexer.query.listing import Listing
from indexer.query.symbols.written import LOCATION

_CALLS = 60
_LINES = 300
_LINES_AFTER_MARKED = 50
_RELATIVES = 500


def symbol_view(index: PageIndex, given: Parameters) -> dict[str, object]:
    asked = symbol_at(index, given)
    callers = _calls(index, asked, "callers", given)
    if (symbol := callers.symbol) is None:
        return {"address": {"name": callers.name}, "enclosing": (), "callers": callers}
    if asked != symbol.chunk_id:  # A typed name stands for all its overloads, and one is shown.
        callers = _calls(index, symbol.chunk_id, "callers", given)
    line = _line_in(symbol, given)
    is_marked = symbol.start_line <= line <= symbol.end_line
    needed = line - symbol.start_line + _LINES_AFTER_MARKED if is_marked else 0
    listing = index.listing(symbol.chunk_id, limit=max(given.number("lines", _LINES), needed))
    matches = index.namesakes(symbol.path, symbol.qualified_name)
    namesakes = list(zip(matches, addresses_of(matches), strict=True))
    # None fits if a save has moved or removed the definition since the first question.
    own = (address for one, address in namesakes if one.symbol == listing.symbol)
    members = hierarchy = None
    if symbol.kind in ("class", "module", "namespace"):
        members = index.members(symbol.chunk_id, limit=_RELATIVES)
    if symbol.kind in ("class", "method"):
        hierarchy = index.hierarchy(symbol.chunk_id, tests=given.tests, limit=_RELATIVES)
    return {
        "address": next(own, {"path": symbol.path, "name": symbol.qualified_name}),
        "symbol": listing.symbol,
        "line": line if is_marked else None,
        "enclosing": _enclosing(index, listing),
        "namesakes": [vars(one) | {"address": address} for one, address in namesakes],
        "source": highlighted(listing),
        "callers": callers,
        "callees": _calls(index, symbol.chunk_id, "callees", given),
        "members": members,
        "hierarchy": hierarchy,
        "notices": listing.notices,
    }


def level(index: PageIndex, given: Parameters) -> Calls:
    """The callers or the callees of one row of the view."""
    if (side := given.text("side")) not in ("callers", "callees"):
        raise QueryError("The side must be callers or callees.")
    return _calls(index, symbol_at(index, given), side, given)


def _calls(index: PageIndex, symbol: str, side: str, given: Parameters) -> Calls:
    return (index.callers if side == "callers" else index.callees)(
        symbol,
        references=given.flag("references"),
        unresolved=given.flag("unresolved"),
        limit=given.number("limit", _CALLS),
        **given.filters,
    )


def _enclosing(index: PageIndex, listing: Listing) -> tuple[Symbol, ...]:
    """A method's class may lie in a header, but the file to name is the one that is shown."""
    path, around = listing.symbol.path, listing.enclosing
    if not around or around[0].path == path:
        return around
    return index.listing(path, limit=1).symbol, *around[1:]


def _line_in(symbol: Symbol, given: Parameters) -> int:
    """The line that was asked for, unless it is a declaration's in another file."""
    if typed := re.fullmatch(LOCATION, given.text("q").strip()):
        path, line = typed["path"], int(typed["line"])
    else:
        path, line = given.text("path"), given.number("line")
    return line if PurePath(path).name == PurePath(symbol.path).name else 0
