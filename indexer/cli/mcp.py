"""The command that serves coding agents."""

from pathlib import Path

import click

from indexer.cli.options import db_option, workspace_argument


@click.command()
@workspace_argument
@click.option("--compact", is_flag=True, help="Reply in fewer tokens, with no nulls or repeats.")
@db_option
def mcp(workspace: Path | None, compact: bool, database: Path | None) -> None:
    """Serve the index to an MCP client on standard input and output.

    The server builds the index and keeps it current by itself.

    \b
    indexer mcp path/to/project
    """
    from indexer.api.access import Access
    from indexer.mcp_server import serve

    serve(Access(workspace, database).root_to_index(), database, is_compact=compact)
