"""The shortest chain of calls from one symbol to another."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.query.answers import Chain
from indexer.query.calls import bodies
from indexer.query.completeness import note_unseen_callers, rely_on_files
from indexer.query.edges import Edge, as_call, bare, edges_from, edges_into, edges_to, is_shown
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.symbols import Target, find_definition, find_symbol
from indexer.query.wording import count
from indexer.vocabulary import Confidence


class _Arrival(NamedTuple):
    doubt: int  # Summed over the chain so far.
    edge: Edge | None  # The last hop. None at the start.


class _Search(NamedTuple):
    chain: list[Edge]
    unresolved: int  # How many unresolved calls were passed.


def shortest_chain(snapshot: Snapshot, start: str, end: str, references: bool) -> Chain:
    origin = bodies(snapshot, find_definition(snapshot, start))
    goal = find_symbol(snapshot, end)
    edges, unresolved = _search(snapshot, origin, goal, references)
    if not edges:
        _explain_absence(snapshot, origin, goal, references, unresolved)
    # Outside code may call the goal or, where no chain is seen, anything that leads to it.
    note_unseen_callers(snapshot, goal.chunks, () if edges else _leading_to(snapshot, goal, origin))
    rely_on_files(snapshot, (chunk.path for chunk in goal.chunks))
    hops = tuple(as_call(snapshot, edge, depth) for depth, edge in enumerate(edges, 1))
    return Chain(bool(hops), hops)


def _search(snapshot: Snapshot, origin: list[int], goal: Target, references: bool) -> _Search:
    """The least doubtful of the shortest chains."""
    goal_ids = set(goal.ids)
    arrivals: dict[int, _Arrival] = dict.fromkeys(origin, _Arrival(0, None))
    unresolved: set[int] = set()

    def arrival(caller_id: int) -> _Arrival:
        while caller_id not in arrivals:  # A lambda, reached with the function that holds it.
            caller_id = snapshot.chunk(caller_id).parent_id or 0
        return arrivals[caller_id]

    def doubt(edge: Edge) -> int:
        return arrival(edge.caller_id).doubt + edge.doubt

    level = origin
    while level:
        rely_on_files(snapshot, (snapshot.chunk(row_id).path for row_id in level))
        edges = edges_from(snapshot, level)
        unresolved.update(edge.site_id for edge in edges if edge.unresolved)
        reached: dict[int, _Arrival] = {}
        for edge in sorted(edges, key=doubt):
            leaves = not goal.chunks and edge.outside_name == goal.name
            if not is_shown(snapshot, bare(edge) if leaves else edge, references):
                continue
            if leaves or edge.callee_id in goal_ids or edge.via_id in goal_ids:
                chain = [bare(edge) if leaves else edge]
                while (previous := arrival(chain[-1].caller_id).edge) is not None:
                    chain.append(previous)
                return _Search(chain[::-1], len(unresolved))
            if edge.callee_id is not None and edge.callee_id not in arrivals:
                reached.setdefault(edge.callee_id, _Arrival(doubt(edge), edge))
        # A lambda that was searched with its host must keep that arrival, or chains could loop.
        searched = set(snapshot.with_lambdas(level))
        arrivals |= {row_id: arrival(row_id) for row_id in searched}
        arrivals = reached | arrivals
        level = [
            row_id
            for row_id in reached
            if row_id not in searched and snapshot.chunk(row_id).kind != "class"
        ]
    return _Search([], len(unresolved))


def _leading_to(snapshot: Snapshot, goal: Target, origin: list[int]) -> Iterator[Chunk]:
    """The goal's callers at any depth, nearest first."""
    seen = {*goal.ids, *origin}
    edges = edges_to(snapshot, goal)
    while edges:
        callers = (snapshot.chunk(edge.caller_id) for edge in edges if is_shown(snapshot, edge))
        level = {host.id: host for host in map(snapshot.host, callers) if host.id not in seen}
        seen.update(level)
        yield from level.values()
        edges = edges_into(snapshot, level)


def _explain_absence(
    snapshot: Snapshot, origin: list[int], goal: Target, references: bool, unresolved: int
) -> None:
    def exists(min_confidence: Confidence, tests: bool, references: bool) -> bool:
        looser = Snapshot(snapshot.connection, snapshot.root, min_confidence, tests)
        return bool(_search(looser, origin, goal, references).chain)

    if not exists("possible", True, True):
        if unresolved:
            calls = count(unresolved, "unresolved call")
            snapshot.notice(f"The search passed {calls}, which could hide a chain.")
    elif exists(snapshot.min_confidence, snapshot.tests, True):
        snapshot.notice("A chain exists through functions used as values: add --references.")
    elif exists("possible", snapshot.tests, references):
        snapshot.notice("A chain exists through less sure calls: add --min-confidence possible.")
    else:
        without = ", without --no-tests" * (not snapshot.tests)
        snapshot.notice(f"A chain exists with --references --min-confidence possible{without}.")
