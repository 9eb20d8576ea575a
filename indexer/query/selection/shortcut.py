"""Tell from a small part of the graph that every test comes to a change as it imports its modules.

That is the answer for much of a large framework's core, and then the rest of the graph can add
nothing. Invariant: each edge here is in the whole graph too, where it lets as much through or more.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from indexer.languages.conventions import Test
from indexer.query.selection import nodes, unseen, written
from indexer.query.selection.flow import RUNNING, Flow, bits_of
from indexer.query.selection.graph import Graph
from indexer.query.selection.nodes import Node
from indexer.query.selection.origins import Origins
from indexer.query.snapshot import Snapshot

_EDGES_OUTSIDE_TESTS = """
    files f CROSS JOIN call_sites s ON s.file_id = f.id AND NOT f.is_test
    CROSS JOIN resolutions r ON r.site_id = s.id
"""


def runs_on_every_import(
    snapshot: Snapshot, origins: Origins, tests: Sequence[Test], wanted: Collection[Node]
) -> bool:
    """Whether every test surely gets to each node on import. False says nothing."""
    graph = Graph(snapshot, origins, Flow())
    graph.held.update(graph.chunks)  # References are not read, so the least must be assumed.
    written.add_imports(graph)
    written.add_calls(graph, _EDGES_OUTSIDE_TESTS)
    unseen.add_inheritance(graph)
    # Tests that import the same modules share a bit.
    groups = {frozenset(one.id for one in test.starts if one.kind == "module") for test in tests}
    everyone = bits_of(RUNNING, len(groups))
    given: dict[Node, int] = defaultdict(int, {nodes.START: everyone})
    for position, modules in enumerate(groups):
        for module_id in modules:
            given[nodes.imported(module_id)] |= 1 << position
    found = graph.flow.towards(wanted).solve(given, len(groups), wanted)
    return bool(found) and all(one.importing == everyone for one in found.values())
