"""The SDK's server, with our tools."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations

from indexer.api import Index
from indexer.mcp_server.compact import LEGEND, compact
from indexer.mcp_server.replies import Replies, worded
from indexer.mcp_server.tools import Tools
from indexer.mcp_server.wording import Wording
from indexer.query.plain import plain

_INSTRUCTIONS = """\
The call graph of a Python, C or C++ workspace, with each call resolved to its definitions. It \
is always current: every answer includes all saved files.
A `symbol` is a name (`Cart.total`), a dotted name, `path:name`, `path:line`, a `chunk_id`, or an \
outside name (`subprocess.run`). In C++, parameter types pick an overload (`DB::Get(Slice, int)`). \
`language` (python, c, cpp, or several with commas) says where to look.
A call's confidence is certain, probable (derived from types or \
flow) or possible (a guess by name, hidden unless `min_confidence` asks).
Unless `complete` is true, read `hidden` and `notices` before concluding that nothing calls a \
symbol. Pass `next_offset` as `offset` for the next page.\
"""


class _Server(MCPServer[None]):
    """Refuses an unknown argument. The SDK would drop it, and answer another question."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        known = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}
        if name not in known:
            raise ToolError(f"Unknown tool: {name}. The tools are {', '.join(known)}.")
        if unknown := [repr(argument) for argument in arguments if argument not in known[name]]:
            raise ToolError(
                f"{name} has no argument {' or '.join(unknown)}. "
                f"Its arguments are {', '.join(known[name])}."
            )
        with worded(Wording(known, name, arguments.values())):
            return await super().call_tool(name, arguments, context)


@contextmanager
def open_server(root: Path, database: Path | None, is_compact: bool) -> Iterator[MCPServer[None]]:
    replies = Replies(compact if is_compact else plain)
    # Naming the root lets a query build the index, and keeps every file read inside it.
    index = Index(root, database=database, progress=replies.progress)
    server = _Server(
        "indexer",
        version=version("callgraph-indexer"),
        instructions=_INSTRUCTIONS + LEGEND * is_compact,
        log_level="ERROR",
    )
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in Tools(index, replies).all():
        # Structured output would send every answer twice.
        server.add_tool(tool, annotations=hints, structured_output=False)
    try:
        yield server
    finally:
        replies.close()
