"""The flow of tests while it is built, and what the rules that build it know of the workspace."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from indexer.languages.conventions import Chunk
from indexer.query.ids import ids_in
from indexer.query.selection import nodes
from indexer.query.selection.flow import EVERYTHING, Flow, intersection
from indexer.query.selection.nodes import Node
from indexer.query.selection.origins import Origins
from indexer.query.snapshot import Snapshot

# CROSS makes SQLite read both tables in their stored order, which takes half the time.
EDGES = "call_sites s CROSS JOIN resolutions r ON r.site_id = s.id"
CALLER = "JOIN chunks c ON c.id = s.caller_id"
# In a function the line makes no difference.
_HAS_LINES = "c.kind IN ('module', 'class')"

Span = tuple[tuple[int, int], tuple[int, int]]


class Places(NamedTuple):
    functions: list[int]  # By their ids.
    lines: list[tuple[int, int]]  # Each a line of a module's or class's own code, after its id.


class Graph:
    """In the sets below, a test's word counts only for a definition in a test file."""

    def __init__(self, snapshot: Snapshot, origins: Origins, flow: Flow) -> None:
        self.snapshot, self.origins, self.flow = snapshot, origins, flow
        self.chunks = origins.chunks
        self.triggers: dict[int, set[str]] = defaultdict(set)
        for definition_id, kind in snapshot.rows("SELECT definition_id, kind FROM triggers"):
            self.triggers[definition_id].add(kind)
        self.views = {one for one, kinds in self.triggers.items() if "route" in kinds}
        parents = [self.chunks[self.chunks[one].parent_id or one] for one in self.views]
        self.views.update(parent.id for parent in parents if parent.kind == "class")
        self.heirs: dict[int | None, list[int]] = {}  # Under None, those of outside classes.
        for class_id, base_id in snapshot.rows("SELECT class_id, base_id FROM bases"):
            self.heirs.setdefault(base_id, []).append(class_id)
        # The rules fill these in, for those that follow.
        self.checks: dict[int, list[Span]] = defaultdict(list)  # As `isinstance` does, by caller.
        self.stored: set[int] = set()  # The classes whose objects come from a database.
        self.held: set[int] = set()  # Used as a value.
        self.referred_to: set[int] = set()  # In any way, by a test too.
        self.called: set[int] = set()  # Likewise.

    @cached_property
    def constructed(self) -> set[int]:
        rows = self.snapshot.rows(
            f"SELECT DISTINCT coalesce(r.via_id, r.callee_id), f.is_test FROM {EDGES}"
            " JOIN files f ON f.id = s.file_id"
            " WHERE s.kind = 'constructor' AND r.confidence = 'certain'"
        )
        return {one for one, is_by_test in rows if not is_by_test or self.chunks[one].is_test}

    def add(
        self, scope_id: int, line: int, target: Node, mask: int = EVERYTHING, guard: Node = ()
    ) -> None:
        """The tests that come to a line go on to the target."""
        for origin in self.origins.of(scope_id, line):
            if both := intersection(origin.mask, mask):
                self.flow.add(origin.node, target, both, guard)

    def add_all(
        self, places: Places, target: Node, mask: int = EVERYTHING, guard: Node = ()
    ) -> None:
        if places.functions:
            self.flow.add_all(places.functions, target, mask, guard)
        sources: dict[int, set[Node]] = {}  # By mask.
        for scope_id, line in places.lines:
            for node, own in self.origins.of(scope_id, line):
                if both := intersection(own, mask):
                    sources.setdefault(both, set()).add(node)
        for both, own_sources in sources.items():
            self.flow.add_all(list(own_sources), target, both, guard)

    def places_by(self, columns: str, line: str, source: str) -> Iterator[tuple[Places, list[Any]]]:
        """The places in the chunks `c` for each distinct value of some columns, with that value."""
        for functions, lines, *values in self.snapshot.rows(
            f"""
            SELECT group_concat(c.id) FILTER (WHERE NOT {_HAS_LINES}),
                group_concat(c.id || ',' || {line}) FILTER (WHERE {_HAS_LINES}), {columns}
            FROM {source} GROUP BY {columns}
            """
        ):
            numbers = ids_in(lines)
            pairs = list(zip(numbers[::2], numbers[1::2], strict=True)) if numbers else []
            yield Places(list(set(ids_in(functions))), pairs), values

    def is_used(self, chunk: Chunk) -> bool:
        return chunk.id in self.called or chunk.id in self.referred_to

    def importers(self, chunk: Chunk) -> Node:
        return nodes.imported(self.origins.modules[chunk.file_id].id)

    def definers(self, chunk: Chunk) -> Node:
        maker = self.snapshot.maker(chunk)
        return nodes.runs(maker.id) if maker else self.importers(chunk)

    def holders(self, member: Chunk) -> Node:
        """What a test must have come to, if a call that is not certain is to run this method."""
        if member.kind != "method":
            return ()
        needs_object = {"classmethod", "staticmethod"}.isdisjoint(member.traits)
        return (nodes.object_of if needs_object else nodes.class_itself)(member.parent_id or 0)
