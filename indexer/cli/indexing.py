"""The commands that build the index and report on its state."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from indexer.api import Index
from indexer.cli.asking import limit_option, say_notices, table
from indexer.cli.coverage import described
from indexer.cli.options import (
    db_option,
    json_option,
    print_json,
    progress_bar,
    say,
    workspace_argument,
    workspace_option,
)
from indexer.query.wording import count

if TYPE_CHECKING:
    from indexer.api.status import Status
    from indexer.sync import Update

_MAX_PROBLEMS = 5


@click.command()
@workspace_argument
@db_option
@json_option
def rebuild(workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Index a workspace from nothing.

    \b
    indexer rebuild path/to/project
    """
    with progress_bar() as progress:
        index = Index(workspace, database=database, progress=progress)
        done = index.rebuild()
    if as_json:
        print_json(done)
        return
    say(f"Indexed {count(done.files, 'file')} of {index.root} in {done.seconds:.1f} s.")
    _say_problems(done)
    say_notices(done.notices)


@click.command()
@workspace_argument
@db_option
@json_option
def update(workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Index what changed since the last run.

    \b
    indexer update
    """
    with progress_bar() as progress:
        done = Index(workspace, database=database, progress=progress).update()
    if as_json:
        print_json(done)
        return
    if done.added or done.changed or done.removed or done.resolved:
        say(
            f"{len(done.added):,} added, {len(done.changed):,} changed, {len(done.removed):,} "
            f"removed; resolved {count(len(done.resolved), 'file')} in {done.seconds:.1f} s."
        )
        _say_problems(done)
    else:
        say(f"Up to date: {count(done.files, 'file')}.")
    say_notices(done.notices)


@click.command()
@limit_option(what="pending files, and as many with problems")
@workspace_option
@db_option
@json_option
def status(limit: int | None, workspace: Path | None, database: Path | None, as_json: bool) -> None:
    """Show what the index holds, and what it lacks and why.

    This never updates the index.

    \b
    indexer status
    """
    state = Index(workspace, database=database).status()
    if as_json:
        print_json(state)
        return
    files = ", ".join(f"{number:,} {name}" for name, number in state.files.items())
    summary = [
        ("Workspace", state.root or "not found"),
        ("Index", state.database),
        ("State", _freshness(state)),
        ("Updated", state.updated_at or "never"),
        ("Daemon", _daemon(state)),
        ("Environment", state.environment or _no_environment(state)),
        ("Files", files or "none"),
        (
            "Graph",
            f"{count(state.definitions, 'definition')}, {count(state.call_sites, 'call site')}",
        ),
    ]
    if len(state.languages) > 1:
        summary.append(
            ("Languages", ", ".join(f"{n:,} {one}" for one, n in state.languages.items()))
        )
    if state.build_file:
        summary.append(("Build", state.build_file))
    if state.coverage:
        summary.append(("Coverage", described(state.coverage)))
    table(summary, indent="")
    lists = {
        "Imported, but not installed": [[name] for name in state.not_installed],
        "Pending": [[path] for path in state.pending],
        "Not read in full": [[file.path, file.status, file.why] for file in state.problems],
    }
    for title, rows in lists.items():
        if rows:
            say(f"{title}:")
            table(rows[:limit])
            if limit and len(rows) > limit:
                say(f"  and {len(rows) - limit:,} more. All: --limit 0.")
    say_notices(state.notices)


def _say_problems(done: "Update") -> None:
    if done.problems:
        say(f"{count(len(done.problems), 'file')} not read in full; `indexer status` lists all:")
        table(sorted(done.problems.items())[:_MAX_PROBLEMS])


def _freshness(state: "Status") -> str:
    if state.is_current:
        return "current"
    if state.updated_at is None:
        return "not built yet" + ("" if state.daemon else "; run `indexer update`")
    if state.pending:
        return f"{count(len(state.pending), 'file')} pending, which the next query will index"
    return "not compared with any source"


def _no_environment(state: "Status") -> str:
    advice = "; activate one and run `indexer rebuild`, or set `environment` under [tool.indexer]"
    return "none" + (advice if state.not_installed else "")


def _daemon(state: "Status") -> str:
    if (daemon := state.daemon) is None:
        return "none"
    activity = daemon.stage or ("polling" if daemon.is_polling else "watching")
    text = f"process {daemon.pid} ({daemon.started_by}) since {daemon.started_at}, {activity}"
    return f"{text}. Its last update failed: {daemon.problem}" if daemon.problem else text
