"""The MCP server: the Python API as tools, over standard input and output.

Invariants: standard output holds only JSON-RPC, and no indexing delays the handshake.
"""

from contextlib import nullcontext
from pathlib import Path

from indexer.api import Index
from indexer.daemon import background
from indexer.legacy import is_old_index


def serve(workspace: Path | None, database: Path | None, *, is_compact: bool = False) -> None:
    """Answer one client until it closes standard input."""
    index = Index(workspace, database=database)
    is_old = database is not None and is_old_index(database)
    with nullcontext() if is_old else background(index.root, index.database):
        # The SDK takes a second to import, which the first build can use.
        from indexer.mcp_server.session import open_server

        with open_server(index.root, database, is_compact) as server:
            server.run()
