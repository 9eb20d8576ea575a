"""A model of the imported data that an index must keep, whatever else is done to it."""

import re
from collections import Counter

from tests.sync.support import connect

_CALLS = """
    SELECT path, qualified_name, line, s.name FROM call_sites s
    JOIN files f ON f.id = s.file_id JOIN chunks c ON c.id = caller_id WHERE status = 'legacy'
"""
_LINKS = """
    SELECT path, caller, line, e.name, confidence, score, callee_path, callee, ordinal
    FROM call_edges e JOIN chunks ON chunk_id = callee_chunk_id WHERE reason = 'bare_name'
"""
_DEFINITIONS = "SELECT path, qualified_name, ordinal FROM chunks JOIN files f ON f.id = file_id"


class Imported:
    """What one import brought. With no old index, that is nothing."""

    def __init__(self, workspace, old=None):
        self._workspace = workspace
        self._edges, self.paths = Counter(), set()
        if old:
            with connect(old) as connection:
                query = (
                    "SELECT path, line, callee_name FROM edges JOIN chunks c ON c.id = caller_id"
                )
                self._edges.update(connection.execute(query))
                self.paths = {path for (path,) in connection.execute("SELECT path FROM chunks")}
        self.calls = set(workspace.rows(_CALLS))
        self._links = set(workspace.rows(_LINKS))

    def check(self, rebuilt):
        """Require the data, and return the rest of the graph. `rebuilt` is the source's graph."""
        with connect(self._workspace.database) as connection:
            self._require(lambda query: connection.execute(query).fetchall(), rebuilt)
        graph = self._workspace.graph()
        return Counter({row: n for row, n in graph.items() if _file_of(row) not in self.paths})

    def _require(self, rows, rebuilt):
        # A file is known by its old calls only until its source appears.
        self.paths -= {row[1] for row in rebuilt if row[0] == "files"}
        assert Counter(rows("SELECT path, line, target FROM imported_edges")) == self._edges
        assert {
            path for (path,) in rows("SELECT path FROM files WHERE status = 'legacy'")
        } == self.paths
        calls = set(rows(_CALLS))
        assert calls == {call for call in self.calls if call[0] in self.paths}
        assert {(path, line, name) for path, _, line, name in calls} == {
            edge for edge in self._edges if edge[0] in self.paths
        }
        # An old call leads to its candidate whenever that exists, even if it was away for a while.
        definitions = set(rows(_DEFINITIONS))
        assert set(rows(_LINKS)) == {
            link for link in self._links if link[0] in self.paths and link[-3:] in definitions
        }


def _file_of(row):
    """The path that starts a row's first column, which names a file, a chunk or a site."""
    return re.match(r'(?:\[")?([^:"]*)', row[1])[1]
