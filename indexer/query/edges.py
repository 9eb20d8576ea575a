"""Read call sites together with their candidates."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from indexer.query.answers import Call
from indexer.query.causes import NAME_IS_UNRESOLVED
from indexer.query.families import name_list
from indexer.query.ids import id_list
from indexer.query.snapshot import DOUBT, Chunk, Snapshot
from indexer.query.symbols import Target
from indexer.vocabulary import CallKind, Cause, Confidence, Evidence, ReasonName, Syntax

# `Edge.is_call`, `Edge.doubt` and `Edge.order`, for a site `s` in `f` with a resolution `r`.
IS_CALL = "(s.syntax != 'reference' OR r.evidence = 'fixture')"
DOUBT_SQL = f"CASE r.confidence {' '.join(f'WHEN {c!r} THEN {n}' for c, n in DOUBT.items())} END"
ORDER_SQL = "f.is_test, f.path, s.line, s.col, s.end_col, s.name || s.syntax, r.rank"

_MAX_PARAMETERS = 999  # What every build of SQLite takes in one statement.


class Edge(NamedTuple):
    """A call site and one of its candidates, or a site that has none."""

    site_id: int
    caller_id: int
    in_test: bool
    path: str
    line: int
    col: int | None
    end_line: int | None
    end_col: int | None
    name: str
    syntax: Syntax
    kind: CallKind
    outside_name: str | None
    unresolved: Cause | None
    rank: int | None
    callee_id: int | None
    via_id: int | None
    confidence: Confidence | None
    reason: ReasonName | None
    evidence: Evidence | None

    @property
    def is_call(self) -> bool:
        """Whether the callee runs here. A runner does call the fixtures that a test names."""
        return self.syntax != "reference" or self.evidence == "fixture"

    @property
    def is_open(self) -> bool:
        """Whether it may run more than its outside name and guesses. An old index listed all."""
        return self.unresolved is not None and self.reason != "bare_name"

    @property
    def doubt(self) -> int:
        return DOUBT[self.confidence or "certain"]

    @property
    def order(self) -> tuple[bool, str, int, int, int, str, int]:
        col, end_col, name = self.col or 0, self.end_col or 0, self.name + self.syntax
        return self.in_test, self.path, self.line, col, end_col, name, self.rank or 0


class Ends(Protocol):
    """What tells whether an edge starts or ends in a test."""

    @property
    def in_test(self) -> bool: ...

    @property
    def callee_id(self) -> int | None: ...


def edges_where(snapshot: Snapshot, condition: str, *parameters: object) -> list[Edge]:
    """The edges of the sites `s`, in the files `f`, that meet a condition."""
    return _read(snapshot, "LEFT JOIN", condition, parameters)


def edges_into(snapshot: Snapshot, ids: Iterable[int]) -> list[Edge]:
    """The edges that end in these chunks, or that dispatch through or construct them."""
    return _read(snapshot, "CROSS JOIN", leads_into(ids), ())


def leads_into(ids: Iterable[int]) -> str:
    """The condition of `edges_into`, on the site `s` and its resolution `r`."""
    listed = id_list(ids)
    # To find the sites first makes SQLite read them in their stored order, which is quicker.
    return f"""
        s.id IN (
            SELECT site_id FROM resolutions WHERE callee_id IN {listed}
            UNION ALL SELECT site_id FROM resolutions WHERE via_id IN {listed}
        )
        AND (+r.callee_id IN {listed} OR +r.via_id IN {listed})
    """


def edges_to(snapshot: Snapshot, target: Target) -> list[Edge]:
    if target.chunks:
        return edges_into(snapshot, target.ids)
    return [bare(edge) for edge in edges_where(snapshot, "s.outside_name = ?", target.name)]


def edges_from(snapshot: Snapshot, ids: Iterable[int]) -> list[Edge]:
    """The edges that start in these chunks or in their lambdas."""
    return edges_where(snapshot, f"s.caller_id IN {id_list(snapshot.with_lambdas(ids))}")


def unresolved_named(snapshot: Snapshot, names: Iterable[str], of: Iterable[Chunk]) -> list[Edge]:
    """One edge, without its guesses, for each unresolved site that bears one of the names.

    Only a language that can call the chunks counts. With none, any does.
    """
    languages = snapshot.families.up_to({one.language for one in of} or snapshot.languages)
    distinct = list(set(names))
    edges: list[Edge] = []
    for start in range(0, len(distinct), _MAX_PARAMETERS):
        batch = distinct[start : start + _MAX_PARAMETERS]
        condition = f"s.name IN ({','.join('?' * len(batch))}) AND {NAME_IS_UNRESOLVED}"
        condition += f" AND f.language IN {name_list(languages)}"
        edges += edges_where(snapshot, condition, *batch)
    return sorted(map(bare, one_per_site(edges)), key=lambda edge: edge.order)


def bare(edge: Edge) -> Edge:
    """The site alone."""
    if edge.rank is None:
        return edge
    return edge._replace(
        rank=None, callee_id=None, via_id=None, confidence=None, reason=None, evidence=None
    )


def one_per_site(edges: Iterable[Edge]) -> list[Edge]:
    best: dict[int, Edge] = {}
    for edge in edges:
        if edge.site_id not in best or edge.doubt < best[edge.site_id].doubt:
            best[edge.site_id] = edge
    return list(best.values())


def is_sure(snapshot: Snapshot, edge: Edge) -> bool:
    return edge.confidence is None or snapshot.accepts(edge.confidence, edge.reason)


def touches_hidden_test(snapshot: Snapshot, edge: Ends) -> bool:
    if snapshot.tests:
        return False
    return edge.in_test or (edge.callee_id is not None and snapshot.chunk(edge.callee_id).is_test)


def is_shown(snapshot: Snapshot, edge: Edge, references: bool = False) -> bool:
    return (
        (references or edge.is_call)
        and is_sure(snapshot, edge)
        and not touches_hidden_test(snapshot, edge)
    )


def as_call(snapshot: Snapshot, edge: Edge, depth: int = 1) -> Call:
    callee = None if edge.callee_id is None else snapshot.chunk(edge.callee_id)
    via = None if edge.via_id in (None, edge.callee_id) else snapshot.chunk(edge.via_id or 0)
    return Call(
        path=edge.path,
        line=edge.line,
        col=edge.col,
        syntax=edge.syntax,
        kind=edge.kind,
        caller=snapshot.chunk(edge.caller_id).qualified_name,
        callee=callee.qualified_name if callee else edge.outside_name or edge.name,
        callee_path=callee.path if callee else None,
        callee_line=callee.start_line if callee else None,
        confidence=edge.confidence,
        reason=edge.reason,
        evidence=edge.evidence,
        via=via.qualified_name if via else None,
        unresolved=edge.unresolved,
        depth=depth,
    )


def _read(
    snapshot: Snapshot, join: str, condition: str, parameters: tuple[object, ...]
) -> list[Edge]:
    rows = snapshot.rows(
        f"""
        SELECT s.id, s.caller_id, f.is_test, f.path, s.line, s.col, s.end_line, s.end_col, s.name,
            s.syntax, s.kind, s.outside_name, s.unresolved,
            r.rank, r.callee_id, r.via_id, r.confidence, r.reason, r.evidence
        FROM call_sites s JOIN files f ON f.id = s.file_id
        {join} resolutions r ON r.site_id = s.id
        WHERE {condition}
        """,
        *parameters,
    )
    return sorted(map(Edge._make, rows), key=lambda edge: edge.order)
