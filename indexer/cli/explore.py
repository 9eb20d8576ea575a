"""The command that serves the local page."""

import sys
from pathlib import Path

import click

from indexer.cli.options import db_option, say, warn, workspace_option


@click.command()
@click.argument("symbol", required=False)
@click.option("--no-browser", is_flag=True, help="Only print the page's URL.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=0,
    help="Listen on this port, in place of a free one.",
)
@workspace_option
@db_option
def explore(
    symbol: str | None, no_browser: bool, port: int, workspace: Path | None, database: Path | None
) -> None:
    """Browse the workspace on a local page, which follows your saves.

    It opens on a map of the workspace, or on SYMBOL, and runs until Ctrl-C.

    \b
    indexer explore
    indexer explore Cart.total
    """
    import threading
    import webbrowser

    from indexer.api.access import Access
    from indexer.explorer import serve
    from indexer.store.database import refuse_foreign

    def announce(url: str) -> None:
        say(url)
        sys.stdout.flush()
        warn(f"Exploring {root}. Press Ctrl-C to stop.")
        if not no_browser:
            # A browser that runs in the terminal would keep the server from starting.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    access = Access(workspace, database)
    if not access.is_old():
        refuse_foreign(access.database)
    root = access.root_to_index()
    serve(root, database, symbol, port, announce)
