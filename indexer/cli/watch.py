"""The commands that start and stop the daemon."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from indexer.api.access import Access
from indexer.cli.options import (
    db_option,
    json_option,
    print_json,
    progress_bar,
    say,
    workspace_argument,
)

if TYPE_CHECKING:
    from indexer.sync import Update


@click.command()
@workspace_argument
@click.option("--detach", is_flag=True, help="Go on in the background, until `indexer stop`.")
@click.option("--poll", is_flag=True, help="Scan for changes, on mounts that send no file events.")
@db_option
@json_option
def watch(
    workspace: Path | None, detach: bool, poll: bool, database: Path | None, as_json: bool
) -> None:
    """Keep the index current as files change.

    \b
    indexer watch
    indexer watch --detach path/to/project
    """
    from indexer import daemon
    from indexer.store.database import refuse_foreign

    access = Access(workspace, database)
    refuse_foreign(access.database)
    root, database = access.root_to_index(), access.database
    if not detach:
        _watch_here(root, database, poll, as_json)
        return
    with progress_bar() as progress:
        status = daemon.detach(root, database, poll=poll, progress=progress)
    if as_json:
        print_json(status)
        return
    verb = "Polling" if status.is_polling else "Watching"
    say(f"{verb} {root} as process {status.pid}, until `indexer stop`. Log: {status.log}")
    if status.is_polling and not poll:
        say("File events were refused: the log says why.")


@click.command()
@workspace_argument
@db_option
@json_option
def stop(workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Stop the workspace's daemon.

    \b
    indexer stop
    """
    from indexer.daemon import stop_daemon

    access = Access(workspace, database)
    stopped = stop_daemon(access.database)
    if as_json:
        print_json({"stopped": stopped})
    elif stopped:
        say(f"Stopped process {stopped.pid}.")
    else:
        say(f"No daemon watches {access.root}.")


def _watch_here(root: Path, database: Path, poll: bool, as_json: bool) -> None:
    from indexer import daemon

    # Only the first update draws a bar, which is erased before the first line.
    with ExitStack() as first_update:
        bar = first_update.enter_context(progress_bar())

        def advance(stage: str, done: int, total: int) -> None:
            if bar:
                bar(stage, done, total)

        def report(news: "Update | str") -> None:
            nonlocal bar
            bar = None
            first_update.close()
            if as_json:
                print_json({"message": news} if isinstance(news, str) else news)
            else:
                for line in daemon.lines_of(news):
                    say(f"{time.strftime('%H:%M:%S')} {line}")

        daemon.watch(root, database, report, poll=poll, progress=advance)
