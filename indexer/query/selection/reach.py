"""Which tests can come to each definition, from source alone.

A test flows from where it starts along calls, references and uses. It passes to an override, or to
a method that is only known by its name, if it has also come to an object of that class. Where the
graph has no edge, a rule says what may happen all the same.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indexer.languages.conventions import Test
from indexer.query.selection import nodes, outside, requests, unseen, written
from indexer.query.selection.flow import Flow, Node
from indexer.query.selection.graph import Graph
from indexer.query.selection.origins import Origins
from indexer.query.snapshot import Snapshot

# Each may use what those before it have noted in the Graph.
_RULES = (
    written.add_imports,
    outside.add_outside_calls,
    outside.add_unresolved_calls,
    written.add_references,
    written.add_calls,
    written.add_variables,
    unseen.add_definitions,
    requests.add_open_requests,
)


class Reached(NamedTuple):
    """Sets of tests. Bit N stands for the test at position N."""

    running: int
    importing: int  # They get there as they import a module.


class Reach:
    def __init__(self, snapshot: Snapshot, tests: Sequence[Test]) -> None:
        self._snapshot, self._count = snapshot, len(tests)
        self._flow = Flow(self._completed)
        self.origins = Origins(snapshot, len(tests))
        for position, test in enumerate(tests):
            for chunk in test.starts:
                is_module = chunk.kind == "module"
                start = nodes.imported(chunk.id) if is_module else self.origins.used(chunk)
                self._flow.give(start, 1 << position)
            if test.reads:
                sql = "SELECT id FROM variables WHERE name IN (SELECT value FROM json_each(?))"
                for variable_id in snapshot.column(sql, json.dumps(list(test.reads))):
                    self._flow.give(nodes.read(variable_id), 1 << position)
        graph = Graph(snapshot, self.origins, self._flow)
        for rule in _RULES:
            rule(graph)

    def of(self, wanted: Iterable[Node]) -> dict[Node, Reached]:
        wanted = list(wanted)
        found, running = self._flow.solve(wanted), self.origins.running
        return {one: Reached(found[one] & running, found[one] >> self._count) for one in wanted}

    def _completed(self, node: Node, bits: int) -> int:
        """A test that imports a module or makes a closure, at any time, has both its bits there."""
        if node[0] not in ("imported", "made"):
            return bits
        tests = (bits | bits >> self._count) & self.origins.running
        return tests | tests << self._count
