"""The command that imports coverage.py's data."""

from datetime import UTC, datetime
from pathlib import Path

import click

from indexer.api import Index
from indexer.cli.asking import one_line, say_notices
from indexer.cli.options import (
    db_option,
    json_option,
    print_json,
    progress_bar,
    say,
    workspace_option,
)
from indexer.query.answers.counts import Coverage
from indexer.query.wording import count

_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60}


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--forget", is_flag=True, help="Drop the imported data.")
@workspace_option
@db_option
@json_option
def coverage(
    file: Path | None, forget: bool, workspace: Path | None, database: Path | None, as_json: bool
) -> None:
    """Import which tests ran what, so that `impact` selects fewer.

    FILE is coverage.py's data with a context for each test, by default .coverage.

    \b
    pytest --cov --cov-context=test
    indexer coverage
    """
    if forget and file:
        raise click.UsageError("Give either FILE or --forget.")
    with progress_bar() as progress:
        index = Index(workspace, database=database, progress=progress)
        done = index.forget_coverage() if forget else index.coverage(file)
    if as_json:
        print_json({"forgotten": done} if forget else done)
    elif isinstance(done, Coverage):
        say(one_line(f"Imported {done.source}: {described(done)}."))
        say_notices(done.notices)
    else:
        say("Dropped the coverage data." if done else "There is no coverage data.")


def described(record: Coverage) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(record.recorded_at)).total_seconds()
    ages = (count(int(seconds // n), unit) for unit, n in _SECONDS.items() if seconds >= n)
    clauses = [
        f"{count(record.tests, 'test')} ran {count(record.functions, 'function')} in "
        f"{count(record.files, 'file')}, {next(ages, 'under a minute')} ago"
    ]
    if record.unrecorded_tests:
        clauses.append(f"{count(record.unrecorded_tests, 'test')} not recorded in full")
    if record.changed_since:
        clauses.append(f"{count(record.changed_since, 'definition')} changed since")
    return "; ".join(clauses)
