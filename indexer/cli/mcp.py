"""The command that serves coding agents."""

import gc
from pathlib import Path

import click

from indexer.cli.options import db_option, workspace_argument


@click.command()
@workspace_argument
@db_option
def mcp(workspace: Path | None, database: Path | None) -> None:
    """Serve the index to an MCP client on standard input and output.

    The server builds the index and keeps it current by itself.

    \b
    indexer mcp path/to/project
    """
    # The client is waiting, and the SDK's import makes many objects and no garbage.
    gc.disable()
    from indexer.mcp_server import serve

    gc.freeze()
    gc.enable()
    serve(workspace, database)
