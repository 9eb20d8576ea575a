"""A definition's source, with what is needed to link it to others."""

from dataclasses import dataclass

from indexer.languages.conventions import Line
from indexer.query.answers import Answer, Call, Symbol
from indexer.query.answers.sources import Matches
from indexer.query.edges import as_call, bare, one_per_site
from indexer.query.paging import Page
from indexer.query.search import as_match
from indexer.query.show import lines_of
from indexer.query.sites import sites_between
from indexer.query.snapshot import Snapshot, as_symbol
from indexer.query.surrogates import without_surrogates
from indexer.query.symbols import find_definition


@dataclass(frozen=True)
class Listing(Answer):
    symbol: Symbol
    lines: tuple[Line, ...]
    total: int  # Of its lines.
    calls: tuple[Call, ...]  # Every site on the lines, with each candidate however unsure.
    enclosing: tuple[Symbol, ...]  # From its module inwards.


def listing(snapshot: Snapshot, symbol: str, page: Page) -> Listing:
    chunk = find_definition(snapshot, symbol).main
    lines = lines_of(snapshot, chunk)
    shown = page.of(lines)
    edges = sites_between(snapshot, chunk.path, shown[0].number, shown[-1].number) if shown else []
    # A call of outside code may have guesses too, and then has no edge of its own.
    outside = (bare(edge) for edge in one_per_site(edges) if edge.outside_name and edge.callee_id)
    edges = sorted([*outside, *edges], key=lambda edge: edge.order)
    enclosing = [chunk]
    while parent := snapshot.parent(enclosing[0]):
        enclosing.insert(0, parent)
    calls = tuple(as_call(snapshot, edge) for edge in edges)
    return Listing(
        as_symbol(chunk), shown, len(lines), calls, tuple(map(as_symbol, enclosing[:-1]))
    )


def namesakes(snapshot: Snapshot, path: str, name: str) -> Matches:
    """A file's definitions of one qualified name, in order. Stubs of overloads are left out."""
    chunks = snapshot.chunks(
        "f.path = ? AND c.qualified_name = ?", *map(without_surrogates, (path, name))
    )
    chunks = [chunk for chunk in chunks if "overload" not in chunk.traits] or chunks
    return Matches(tuple(as_match(snapshot, chunk) for chunk in chunks), len(chunks), None)
