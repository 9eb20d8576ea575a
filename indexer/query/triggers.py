"""The ways in from outside: routes, commands, tasks and signals."""

from indexer.query.answers import Trigger
from indexer.query.causes import IS_OPEN_REQUEST
from indexer.query.completeness import rely_on_newer_tables
from indexer.query.edges import Edge, bare, edges_where, one_per_site
from indexer.query.snapshot import Chunk, Snapshot

# A router can hang both in an application and in a URL conf that nothing is seen to use.
# Its routes are then worth listing once, by their whole paths.
LISTED_TRIGGERS = """(
    SELECT * FROM triggers t WHERE t.name NOT LIKE '% (prefix unknown)' OR NOT EXISTS (
        SELECT 1 FROM triggers whole WHERE whole.definition_id = t.definition_id
            AND +whole.file_id = t.file_id AND whole.name || ' (prefix unknown)' = t.name
    )
)"""


class Triggers:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.by_definition: dict[int, list[Trigger]] = {}
        sql = (
            f"SELECT DISTINCT definition_id, kind, name FROM {LISTED_TRIGGERS} ORDER BY kind, name"
        )
        for row_id, kind, name in snapshot.rows(sql) if rely_on_newer_tables(snapshot) else ():
            self.by_definition.setdefault(row_id, []).append(Trigger(kind, name))

    def is_handler(self, chunk: Chunk) -> bool:
        return any(one.kind == "route" for one in self.by_definition.get(chunk.id, ()))

    def running(self, chunk: Chunk, through: str) -> list[tuple[Chunk, Trigger]]:
        """The triggers that run an affected chunk, each with its definition.

        A class's attributes and hooks serve all its handlers. One handler does not serve another,
        so a class that is affected `through` a handler passes nothing on.
        """
        definitions = [chunk]
        inside = (
            self._snapshot.children(chunk) if chunk.kind == "class" and self.by_definition else ()
        )
        if any(one.id in self.by_definition for one in inside):
            members = self._snapshot.hierarchy.members(chunk).values()
            handlers = [one for named in members for one in named if one.id in self.by_definition]
            if all(one.qualified_name != through for one in handlers):
                definitions += [one for one in handlers if one.parent_id == chunk.id]
        return [(one, found) for one in definitions for found in self.by_definition.get(one.id, ())]


def unknown_requests(snapshot: Snapshot) -> list[Edge]:
    """The requests whose URL or redirects are not known, and which may so reach any route."""
    return list(map(bare, one_per_site(edges_where(snapshot, IS_OPEN_REQUEST))))


def requests_that_may_reach(snapshot: Snapshot, chunks: list[Chunk]) -> list[Edge]:
    """The unknown requests, if any of the chunks serves a route."""
    sql = "SELECT 1 FROM triggers WHERE definition_id = ? AND kind = 'route'"
    is_route = snapshot.has_newer_tables and any(snapshot.value(sql, one.id) for one in chunks)
    return unknown_requests(snapshot) if is_route else []
