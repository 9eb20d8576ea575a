"""The commands that build the index and report on it."""

from pathlib import Path

import click

from indexer.cli.options import (
    count,
    db_option,
    json_option,
    print_json,
    progress_bar,
    say,
    workspace_argument,
)


@click.command()
@workspace_argument
@db_option
@json_option
def rebuild(workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Index a workspace from nothing."""
    _refresh(workspace, database, as_json, rebuild=True)


@click.command()
@workspace_argument
@db_option
@json_option
def update(workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Index what changed since the last run."""
    _refresh(workspace, database, as_json, rebuild=False)


def _refresh(workspace: Path | None, database: Path | None, as_json: bool, rebuild: bool) -> None:
    from indexer.daemon import refresh
    from indexer.workspace import default_database, find_root

    root = (workspace or find_root(Path.cwd()) or Path.cwd()).resolve()
    with progress_bar() as progress:
        done = refresh(root, database or default_database(root), rebuild=rebuild, progress=progress)
    if as_json:
        print_json(done)
    else:
        say(f"Indexed {count(done.files, 'file')} in {done.seconds:.1f} s.")
