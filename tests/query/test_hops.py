from contextlib import closing
from sqlite3 import connect

import pytest

from indexer.query.edges import edges_into, is_sure
from indexer.query.impact.hops import hop_from, hops_into
from indexer.query.snapshot import DOUBT, Snapshot


@pytest.mark.parametrize("min_confidence", DOUBT)
def test_hops_are_the_edges_in_their_order(shop, min_confidence):
    with closing(connect(shop.database)) as connection:
        snapshot = Snapshot(connection, None, min_confidence)
        ids = [row_id for (row_id,) in snapshot.rows("SELECT id FROM chunks")]
        edges = edges_into(snapshot, ids)
        skipped = edges[0].caller_id
        expected = [
            hop_from(edge)._replace(
                callee_id=edge.callee_id,
                via_id=edge.via_id,
                doubt=edge.doubt,
                is_sure=is_sure(snapshot, edge),
            )
            for edge in edges
            if edge.caller_id != skipped
        ]

        assert hops_into(snapshot, ids, [skipped]) == expected
        assert {hop.doubt for hop in expected} == {0, 1, 2}
