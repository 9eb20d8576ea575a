"""What to draw: the definitions within a few calls of a symbol, or the parts of a folder."""

from typing import get_args

from indexer.paths import parent
from indexer.query.answers import Direction
from indexer.query.answers.structure import Graph, Link
from indexer.query.calls import bodies, unresolved_calls_of
from indexer.query.completeness import note_unseen_callers, rely_on_all_files, rely_on_files
from indexer.query.edges import Edge, bare, edges_from, edges_into, is_shown
from indexer.query.errors import QueryError, UnknownSymbolError
from indexer.query.overview import with_parts
from indexer.query.overview.folders import find_folder, is_named
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.symbols import Target, find_definition
from indexer.query.wording import count


def neighbourhood(
    snapshot: Snapshot, symbol: str, depth: int, direction: Direction, page: Page
) -> Graph:
    if direction not in get_args(Direction):
        raise QueryError(f"The direction must be one of {', '.join(get_args(Direction))}.")
    target, folder = _definition_and_folder(snapshot, symbol)
    graph = _around(snapshot, target, depth, direction, page) if target else Graph((), (), 0)
    return graph if folder is None else with_parts(snapshot, graph, folder, page)


def _around(
    snapshot: Snapshot, target: Target, depth: int, direction: Direction, page: Page
) -> Graph:
    centre = target.main.id
    # A class is drawn as one node with its methods, and a lambda with its host.
    merged = bodies(snapshot, target)
    distances = {centre: 0}
    pairs: dict[tuple[int, int], dict[int, Edge]] = {}
    hidden: set[int] = set()
    unresolved: list[Edge] = []
    called: list[Chunk] = []  # The definitions whose callers are drawn.

    def node(row_id: int) -> int:
        host = snapshot.host(snapshot.chunk(row_id)).id
        return centre if row_id in merged or host in merged else host

    for upwards in {"both": (True, False), "callers": (True,), "callees": (False,)}[direction]:
        level, seen = merged, {centre}
        for distance in range(1, depth + 1):
            ends, reached = set(level), []
            called += map(snapshot.chunk, level if upwards else ())
            for edge in (edges_into if upwards else edges_from)(snapshot, level):
                if edge.is_open and not upwards:
                    unresolved.append(edge)
                if edge.callee_id is None or not edge.is_call:
                    continue
                if not is_shown(snapshot, edge):
                    hidden.add(edge.site_id)
                    continue
                is_via = upwards and edge.callee_id not in ends
                caller = node(edge.caller_id)
                callee = node(edge.via_id or 0 if is_via else edge.callee_id)
                pairs.setdefault((caller, callee), {}).setdefault(edge.site_id, edge)
                if (far := caller if upwards else callee) not in seen:
                    seen.add(far)
                    distances[far] = min(distance, distances.get(far, distance))
                    reached.append(far)
            level = [row_id for row_id in reached if snapshot.chunk(row_id).kind != "class"]
            if not level:
                break

    nearest = sorted(
        distances, key=lambda row_id: (distances[row_id], snapshot.chunk(row_id).order)
    )
    positions = {row_id: position for position, row_id in enumerate(page.of(nearest))}
    links = []
    for (caller, callee), edges in pairs.items():
        if caller in positions and callee in positions:
            best = min(edges.values(), key=lambda edge: edge.doubt)
            confidence = best.confidence or "possible"
            links.append(
                Link(positions[caller], positions[callee], confidence, best.line, len(edges))
            )
    if len(positions) < len(nearest):
        snapshot.notice(
            f"Drew the nearest {len(positions):,} of {len(nearest):,} definitions. Raise --limit, "
            "or narrow the graph with --depth, --direction or --no-tests."
        )
    if called:
        rely_on_all_files(snapshot)
        note_unseen_callers(snapshot, target.chunks, called)
        drawn = {site_id for edges in pairs.values() for site_id in edges}
        unresolved += (e for e in unresolved_calls_of(snapshot, called) if e.site_id not in drawn)
    rely_on_files(snapshot, (snapshot.chunk(row_id).path for row_id in nearest))
    left_out = {
        "in tests or below the minimum confidence": hidden,
        "with no known callee": {e.site_id for e in unresolved if is_shown(snapshot, bare(e))}
        - hidden,
    }
    if parts := [f"{count(len(sites), 'call')} {why}" for why, sites in left_out.items() if sites]:
        snapshot.notice(f"Left out: {', and '.join(parts)}.")
    nodes = tuple(as_symbol(snapshot.chunk(row_id)) for row_id in positions)
    return Graph(nodes, tuple(links), len(nearest))


def _definition_and_folder(snapshot: Snapshot, text: str) -> tuple[Target | None, str | None]:
    """A definition comes before a folder of its name, unless a slash follows. A package is both."""
    try:
        if text.strip().endswith(("/", "\\")) or text.strip() in (".", ".."):
            raise UnknownSymbolError(f"The index has no folder {text}. See `indexer overview`.")
        target = find_definition(snapshot, text)
    except UnknownSymbolError:
        if (folder := find_folder(snapshot, text)) is None:
            raise
        return None, folder
    folder = parent(target.main.path)
    is_package = target.main.kind == "module" and is_named(folder, text.strip())
    return target, folder if is_package else None
