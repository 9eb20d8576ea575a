"""Run the SDK's server with our tools."""

from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from indexer.api import Index
from indexer.mcp_server.greeting import INSTRUCTIONS, NAME
from indexer.mcp_server.replies import Replies
from indexer.mcp_server.tools import Tools


def run_session(root: Path, database: Path | None) -> None:
    replies = Replies()
    # Naming the root lets a query build the index, and keeps every file read inside it.
    index = Index(root, database=database, progress=replies.progress)
    server: MCPServer[None] = MCPServer(NAME, instructions=INSTRUCTIONS, log_level="ERROR")
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in Tools(index, replies).all():
        # Structured output would send every answer twice.
        server.add_tool(tool, annotations=hints, structured_output=False)
    try:
        server.run()
    finally:
        replies.close()
