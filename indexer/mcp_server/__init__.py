"""The MCP server: the Python API as tools, over standard input and output.

Invariants: standard output holds only JSON-RPC, and no indexing delays the handshake.
"""

from contextlib import nullcontext
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from indexer.api import Index
from indexer.daemon import background
from indexer.legacy import is_old_index
from indexer.mcp_server.replies import Replies
from indexer.mcp_server.tools import Tools

_INSTRUCTIONS = """\
The call graph of a Python workspace, with each call resolved to its definitions. It is always \
current: every answer includes all saved files.
A `symbol` is a name (`Cart.total`), a dotted name, `path:name`, `path:line`, a `chunk_id`, or an \
outside name (`subprocess.run`). A call's confidence is certain, probable (derived from types or \
flow) or possible (a guess by name, hidden unless `min_confidence` asks).
Before concluding that nothing calls a symbol, read `hidden` and `notices`. Where a notice names a \
flag, such as --min-confidence, pass the argument of that name. Pass `next_offset` as `offset` for \
the next page.\
"""


def serve(workspace: Path | None, database: Path | None) -> None:
    """Answer one client until it closes standard input."""
    replies = Replies()
    # Naming the root lets a query build the index, and keeps every file read inside it.
    index = Index(Index(workspace).root, database=database, progress=replies.progress)
    server: MCPServer[None] = MCPServer("indexer", instructions=_INSTRUCTIONS, log_level="ERROR")
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in Tools(index, replies).all():
        # Structured output would send every answer twice.
        server.add_tool(tool, annotations=hints, structured_output=False)
    is_old = database is not None and is_old_index(database)
    with nullcontext() if is_old else background(index.root, index.database):
        try:
            server.run()
        finally:
            replies.close()
