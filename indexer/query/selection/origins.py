"""Which tests come to a place in the source.

Each test has two bits: one for what it runs, and one for what runs as it imports its modules. The
second follows only calls, since a table of functions does not run them. A module's top-level code
also counts, in full, for the tests that use what it binds. If it binds nothing, or makes a
call that may store something, it counts in full for every test that imports it.
"""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from indexer.query.selection import nodes
from indexer.query.selection.flow import EVERYTHING, IMPORTING, RUNNING
from indexer.query.selection.nodes import Node
from indexer.query.snapshot import Chunk, Snapshot

# The lines that assign a variable of a module or class, if anything else reads that variable.
_ASSIGNMENTS = """
    SELECT u.user_id, u.line, u.end_line, v.id
    FROM variables v JOIN variable_uses u ON u.variable_id = v.id
    WHERE u.user_id = v.scope_id AND u.access = 'write' AND EXISTS (
        SELECT 1 FROM variable_uses r
        WHERE r.variable_id = v.id AND r.access IN ('read', 'call') AND NOT EXISTS (
            SELECT 1 FROM variable_uses w
            WHERE r.user_id = v.scope_id AND w.variable_id = v.id AND w.user_id = v.scope_id
                AND w.access = 'write' AND r.line BETWEEN w.line AND w.end_line
        )
    )
"""
# A callee that defines a function is taken to wrap what it is given. The `+` keeps SQLite from
# probing an index once for each of those, at every site.
WRAPS = "+r.callee_id IN (SELECT parent_id FROM chunks WHERE kind = 'function')"
# A call there may also store what it is given: `option = parser.add_argument(type=parse)`.
_STORING_CALLS = f"""
    SELECT s.caller_id, s.line FROM chunks c CROSS JOIN call_sites s ON s.caller_id = c.id
    WHERE c.kind = 'module' AND s.syntax = 'call' AND s.kind != 'constructor'
        AND (s.outside_name IS NULL OR s.kind = 'member_method')
        AND NOT EXISTS (SELECT 1 FROM resolutions r WHERE r.site_id = s.id AND {WRAPS})
"""


class Origin(NamedTuple):
    node: Node
    mask: int = EVERYTHING


class Origins:
    def __init__(self, snapshot: Snapshot) -> None:
        self.chunks = snapshot.read_all_chunks()
        self.modules = {one.file_id: one for one in self.chunks.values() if one.parent_id is None}
        self._snapshot = snapshot
        self._assigned: dict[tuple[int, int], list[int]] = defaultdict(list)
        storing = set(snapshot.rows(_STORING_CALLS))
        for scope_id, first, last, variable_id in snapshot.rows(_ASSIGNMENTS):
            lines = range(first, last + 1)
            for line in () if any((scope_id, one) in storing for one in lines) else lines:
                self._assigned[scope_id, line].append(variable_id)
        self._script_lines: dict[int, Container[int]] = {}
        self._known: dict[tuple[int, int], list[Origin]] = {}

    def of(self, scope_id: int, line: int) -> list[Origin]:
        place = scope_id, line
        if (found := self._known.get(place)) is None:
            found = self._known[place] = self._origins(self.chunks[scope_id], line)
        return found

    def used(self, chunk: Chunk) -> Node:
        """What stands for a definition's users."""
        return nodes.object_of(chunk.id) if chunk.kind == "class" else nodes.runs(chunk.id)

    def _origins(self, scope: Chunk, line: int) -> list[Origin]:
        conventions = self._snapshot.conventions(scope)
        if scope.kind != "class" and (
            scope.kind != "module" or conventions.is_loaded_by_name(scope.path)
        ):
            return [Origin(nodes.runs(scope.id))]
        if scope.kind == "module":
            if scope.id not in self._script_lines:
                self._script_lines[scope.id] = conventions.script_lines(scope)
            if line in self._script_lines[scope.id]:
                return [Origin(nodes.runs(scope.id))]
        if header := self._snapshot.header_at(scope, line):
            users = [self.used(header)]
        else:
            users = list(map(nodes.read, self._assigned.get((scope.id, line), ())))
            users += [self.used(scope)] if scope.kind == "class" else []
        if maker := self._snapshot.maker(scope):
            return [Origin(one) for one in (*users, nodes.runs(maker.id))]
        module = nodes.imported(self.modules[scope.file_id].id)
        own = Origin(module, IMPORTING if users else EVERYTHING)
        return [own, *(Origin(one, RUNNING) for one in users)]
