"""The command that serves editors."""

from pathlib import Path

import click

from indexer.cli.asking import confidence_option
from indexer.cli.options import db_option, workspace_argument
from indexer.vocabulary import Confidence


@click.command()
@workspace_argument
@confidence_option()
@db_option
# VS Code's client library adds this to the command line.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def lsp(workspace: Path | None, min_confidence: Confidence, database: Path | None) -> None:
    """Serve the index to an editor, as a language server on standard input and output.

    It serves the editor's folders, unless WORKSPACE names one. It builds the index and keeps it
    current by itself.

    \b
    indexer lsp
    """
    from indexer.api.access import Access
    from indexer.lsp import serve

    root = Access(workspace, database).root_to_index() if workspace or database else None
    click.get_current_context().exit(serve(root, database, min_confidence))
