"""The flow of tests while it is built, and what the rules that build it know of the workspace."""

from collections import defaultdict

from indexer.languages.conventions import Chunk
from indexer.query.selection import nodes
from indexer.query.selection.flow import EVERYTHING, Flow, Node
from indexer.query.selection.origins import Origins
from indexer.query.snapshot import Snapshot

# CROSS makes SQLite read both tables in their stored order, which takes half the time.
EDGES = "call_sites s CROSS JOIN resolutions r ON r.site_id = s.id"
CALLER = "JOIN chunks c ON c.id = s.caller_id"
# In a function the line makes no difference, so its sites collapse into few rows.
PLACE = "c.id, CASE WHEN c.kind IN ('module', 'class') THEN {} ELSE 0 END".format

Span = tuple[tuple[int, int], tuple[int, int]]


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
        self.constructed = {
            class_id
            for class_id, is_by_test in snapshot.rows(
                f"SELECT DISTINCT coalesce(r.via_id, r.callee_id), f.is_test FROM {EDGES}"
                " JOIN files f ON f.id = s.file_id"
                " WHERE s.kind = 'constructor' AND r.confidence = 'certain'"
            )
            if not is_by_test or self.chunks[class_id].is_test
        }
        # The rules fill these in, for those that follow.
        self.checks: dict[int, list[Span]] = defaultdict(list)  # As `isinstance` does, by caller.
        self.stored: set[int] = set()  # The classes whose objects come from a database.
        self.held: set[int] = set()  # Used as a value.
        self.referred_to: set[int] = set()  # In any way, by a test too.
        self.called: set[int] = set()  # Likewise.

    def add(
        self, scope_id: int, line: int, target: Node, mask: int = EVERYTHING, guard: Node = ()
    ) -> None:
        """The tests that come to a line go on to the target."""
        for origin in self.origins.of(scope_id, line):
            # An `&` would copy the mask for each edge.
            if both := mask if origin.mask == EVERYTHING else origin.mask & mask:
                self.flow.add(origin.node, target, both, guard)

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
