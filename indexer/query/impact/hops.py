"""Read the edges into many chunks, with only what a spread needs of each.

A wide change has a hundred thousand, and to read and sort them as `Edge`s takes twice as long.
"""

from collections.abc import Iterable
from typing import NamedTuple

from indexer.query.edges import DOUBT_SQL, IS_CALL, ORDER_SQL, Edge, leads_into
from indexer.query.ids import id_list
from indexer.query.snapshot import Snapshot


class Hop(NamedTuple):
    """An `Edge` that a change can spread along, from callee to caller."""

    site_id: int
    caller_id: int
    in_test: bool
    line: int
    is_call: bool
    calls_parameter: bool  # The callee was passed in as an argument.
    callee_id: int | None = None
    via_id: int | None = None
    doubt: int = 0
    is_sure: bool = True


def hop_from(edge: Edge) -> Hop:
    """For a site that is known to be affected, so that its callee and confidence do not matter."""
    calls_parameter = (edge.reason, edge.kind) == ("argument_flow", "function_pointer")
    return Hop(edge.site_id, edge.caller_id, edge.in_test, edge.line, edge.is_call, calls_parameter)


def hops_into(snapshot: Snapshot, ids: Iterable[int], not_from: Iterable[int]) -> list[Hop]:
    """Those of `edges_into`, in the same order, unless their callers are among `not_from`."""
    rows = snapshot.rows(
        f"""
        SELECT s.id, s.caller_id, f.is_test, s.line, {IS_CALL},
            r.reason = 'argument_flow' AND s.kind = 'function_pointer', r.callee_id, r.via_id,
            {DOUBT_SQL}, {snapshot.accepted_sql()}
        FROM call_sites s CROSS JOIN files f ON f.id = s.file_id
        CROSS JOIN resolutions r ON r.site_id = s.id
        WHERE {leads_into(ids)} AND s.caller_id NOT IN {id_list(not_from)}
        ORDER BY {ORDER_SQL}, s.id
        """
    )
    return list(map(Hop._make, rows))
