"""How the page's URLs name a definition: in a way that survives a save, and tells overloads apart.

An address is a `path` and a `name`. Where the file has namesakes, a link picks one by its `line`,
and the URL that the page then keeps has an `overload` instead. `q` is a symbol as a user types it,
and a `name` with no path is an outside name.
"""

import zlib
from collections.abc import Sequence

from indexer.api.browsing import PageIndex
from indexer.explorer.parameters import Parameters
from indexer.query.answers import Symbol
from indexer.query.answers.sources import Match


def symbol_at(index: PageIndex, given: Parameters, prefix: str = "") -> str:
    """What to ask the index for. `prefix` stands before the names of the address's parameters."""
    path, name = given.text(f"{prefix}path"), given.text(f"{prefix}name")
    line = given.number(f"{prefix}line")
    if not path:
        return given.text(f"{prefix}q") or name
    if not name:
        return f"{path}:{line}" if line else path
    if not (namesakes := index.namesakes(path, name)):
        return f"{path}:{name}"  # The index says what is wrong with that, and offers near names.
    if overload := given.text(f"{prefix}overload"):
        return _by_overload(namesakes, overload).symbol.chunk_id
    symbols = (one.symbol for one in namesakes)
    return min(symbols, key=lambda one: _distance(one, line)).chunk_id


def addresses_of(namesakes: Sequence[Match]) -> list[dict[str, str]]:
    addresses = [{"path": one.symbol.path, "name": one.symbol.qualified_name} for one in namesakes]
    if len(namesakes) > 1:
        for number, (address, one) in enumerate(zip(addresses, namesakes, strict=True), 1):
            address["overload"] = f"{number}-{_digest(one)}"
    return addresses


def _distance(symbol: Symbol, line: int) -> int:
    return max(symbol.start_line - line, line - symbol.end_line, 0)


def _by_overload(namesakes: Sequence[Match], overload: str) -> Match:
    """The signature outlives a new overload above it, and the position an edit of the signature."""
    position, _, digest = overload.partition("-")
    _, best = max(
        enumerate(namesakes, 1),
        key=lambda pair: (_digest(pair[1]) == digest, str(pair[0]) == position),
    )
    return best


def _digest(match: Match) -> str:
    return f"{zlib.crc32((match.signature or '').encode()):08x}"
