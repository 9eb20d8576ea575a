"""The command that lists the ways in, and the dead code that none of them leads to."""

from pathlib import Path
from typing import Any, get_args

import click

from indexer.api import Index
from indexer.cli import findings
from indexer.cli.asking import (
    filter_options,
    for_quickfix,
    heading,
    index_options,
    language_option,
    one_line,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    say_total,
    table,
)
from indexer.cli.options import print_json, progress_bar, say, warn
from indexer.cli.quickfix import say_places
from indexer.cli.streams import OutputError, write_for_programs
from indexer.errors import IndexerError
from indexer.query.answers import Category
from indexer.query.answers.entry_points import EntryPoint, EntryPoints
from indexer.query.dead import baseline_file
from indexer.query.wording import count, some

_HAS_FINDINGS = 5  # The exit code.
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("entry-points")
@click.option("--unused", is_flag=True, help="Report dead code: short for --category unused.")
@click.option("--category", type=click.Choice(get_args(Category)), help="List one category.")
@click.option("--check", is_flag=True, help="End with exit code 5 if there is dead code.")
@click.option("--baseline", type=_FILE, help="Leave out the dead code that this file names.")
@click.option("--write-baseline", "output", type=_FILE, help="Write all dead code to this file.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "sarif", "github"]),
    default="text",
    help="Print all dead code as SARIF, or as annotations for GitHub Actions.",
)
@filter_options("possible")
@page_options
@quickfix_option
@language_option
@index_options
def entry_points(
    unused: bool,
    category: Category | None,
    check: bool,
    output: Path | None,
    form: str,
    workspace: Path | None,
    database: Path | None,
    no_update: bool,
    as_json: bool,
    quickfix: bool,
    **options: Any,
) -> None:
    """List the ways in and the dead code, largest call tree first.

    \b
    indexer entry-points --no-tests
    indexer entry-points --unused
    indexer entry-points --unused --check --baseline dead-code.json
    """
    given = {
        "--unused": unused,
        "--check": check,
        "--baseline": options["baseline"],
        "--format": form != "text",
        "--write-baseline": output,
    }
    if flags := [flag for flag, value in given.items() if value]:
        if category not in (None, "unused"):
            raise click.UsageError(f"Give either {flags[0]} or --category.")
        category = "unused"
    if as_json and form != "text":
        raise click.UsageError("Give either --format or --json.")
    if output and (others := [flag for flag in flags[:-1] if flag != "--unused"]):
        raise click.UsageError(f"Give either --write-baseline or {others[0]}.")
    if quickfix:
        options = for_quickfix(options, as_json or form != "text" or output is not None)
    if output or form != "text":
        options |= {"limit": None, "offset": 0}
    with progress_bar() as progress:
        index = Index(workspace, database=database, auto_update=not no_update, progress=progress)
        answer = index.entry_points(category=category, **options)
    if output:
        _write_baseline(output, answer)
    fails = check and bool(answer.total or answer.total_constants)
    try:
        if as_json:
            print_json(answer)
        elif quickfix:
            say_places(index.root, answer)
        elif output:
            say(one_line(f"Wrote {count(len(findings.of(answer)), 'finding')} to {output}."))
            say_notices((*_assumptions(answer), *answer.notices))
        elif form != "text":
            _say_for_ci(form, index.root, answer)
        elif category == "unused":
            _say_dead_code(answer)
        else:
            _say_entry_points(category, answer)
    except OutputError as error:
        if not (fails and error.is_reader_gone):  # A pipe into `head` must not pass the check.
            raise
    if fails:
        click.get_current_context().exit(_HAS_FINDINGS)


def _write_baseline(path: Path, answer: EntryPoints) -> None:
    try:
        if not baseline_file.is_replaceable(path):
            raise IndexerError(f"{path} is no baseline file. Name another, or delete it first.")
        text = baseline_file.text_of(one.label for one in findings.of(answer))
        path.write_bytes(text.encode())
    except OSError as error:
        raise IndexerError(f"Cannot write {path}: {error.strerror}. Name another file.") from error


def _say_for_ci(form: str, root: Path, answer: EntryPoints) -> None:
    write_for_programs()
    found, notes = findings.of(answer), (*_assumptions(answer), *answer.notices)
    if form == "sarif":
        print_json(findings.sarif(found, root, notes))
    else:
        for line in findings.github_annotations(found, root):
            say(line)
    say_notices(notes, warn)


def _say_dead_code(answer: EntryPoints) -> None:
    table(
        [
            (
                one.symbol.qualified_name,
                place_of(one.symbol),
                f"reaches {one.reach:,}",
                one.symbol.kind + f", {one.why}" * bool(one.used_by),
            )
            for one in answer.entry_points
        ],
        indent="",
    )
    if answer.constants:
        heading("Constants")
        variables = ((one.variable, one.why) for one in answer.constants)
        table([(one.qualified_name, f"{one.path}:{one.line}", why) for one, why in variables])
    constants = f", and {count(answer.total_constants, 'constant')}" * bool(answer.total_constants)
    say_total(f"{answer.total:,} unused{constants}", answer.next_offset)
    if answer.in_baseline:
        say(f"Not shown: {answer.in_baseline:,} that the baseline file holds.")
    if uncertain := answer.by_category["uncertain"]:
        say(f"Not shown: {uncertain:,} that something may use after all (--category uncertain).")
    say_notices((*_assumptions(answer), *answer.notices))


def _assumptions(answer: EntryPoints) -> list[str]:
    lines = []
    for kind, taken_for in (
        ("application", "an application, with no public API"),
        ("library", "a library, whose exports count as used"),
    ):
        own = [one for one in answer.projects if one.kind == kind]
        if len(answer.projects) == len(own) == 1:
            lines.append(f"Taken for {taken_for}: {own[0].why}.")
        elif own:
            lines.append(f"Taken for {taken_for}: {some([one.path or '.' for one in own])}.")
    return lines


def _say_entry_points(category: Category | None, answer: EntryPoints) -> None:
    table(
        [
            (
                one.symbol.qualified_name,
                place_of(one.symbol),
                f"reaches {one.reach:,}",
                _purpose(one),
            )
            for one in answer.entry_points
        ],
        indent="",
    )
    if category is None:
        totals = ", ".join(f"{number:,} {name}" for name, number in answer.by_category.items())
        say_total(f"{count(answer.total, 'entry point')}: {totals}", answer.next_offset)
    else:
        say_total(f"{answer.total:,} {category}", answer.next_offset)
    say_notices((*(_assumptions(answer) if category == "public" else ()), *answer.notices))


def _purpose(entry: EntryPoint) -> str:
    triggers = ", ".join(f"{one.kind} {one.name}" for one in entry.triggers)
    return f"{entry.category}: {triggers or entry.why}"
