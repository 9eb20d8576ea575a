"""The command that lists what a change can affect, or only the tests to run."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from indexer.api import Index
from indexer.cli.asking import (
    ask,
    filter_options,
    heading,
    index_options,
    language_option,
    one_line,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    table,
)
from indexer.cli.options import say, warn
from indexer.cli.streams import write_for_programs
from indexer.query.answers.impact import Dependent, Impact
from indexer.vocabulary import Confidence, Runner


@click.command()
@click.argument("symbol", required=False)
@click.option(
    "--diff",
    "revision",
    metavar="[REV]",
    is_flag=False,
    flag_value="HEAD",
    help="Start from all that differs from REV, or HEAD. REV... is where this branch left REV.",
)
@click.option(
    "--runner",
    type=click.Choice(get_args(Runner)),
    help="Print only the arguments with which this runner runs the affected tests.",
)
@click.option("--pytest", "is_for_pytest", is_flag=True, help="Short for --runner pytest.")
@click.option("-0", "--null", is_flag=True, help="End each argument with NUL, for xargs -0.")
@click.option(
    "--depth", type=click.IntRange(1), metavar="N", help="Stop after N levels of callers."
)
@filter_options()
@page_options
@quickfix_option
@language_option
@index_options
def impact(
    symbol: str | None,
    revision: str | None,
    runner: Runner | None,
    is_for_pytest: bool,
    null: bool,
    **options: Any,
) -> None:
    """List the routes, callers, files and tests that a change can affect.

    \b
    indexer impact Cart.total
    indexer impact --diff main...
    indexer impact --diff --pytest
    """
    if (symbol is None) == (revision is None):
        raise click.UsageError("Give either SYMBOL or --diff.")
    question = Index.diff_impact if symbol is None else Index.impact
    if symbol is None and options.pop("language") is not None:
        raise click.UsageError("--language needs a SYMBOL. A diff is of every language.")
    subject = revision if symbol is None else symbol
    if is_for_pytest and runner not in (None, "pytest"):
        raise click.UsageError("Give either --pytest or --runner.")
    runner = "pytest" if is_for_pytest else runner
    if null and (runner is None or options["as_json"]):
        raise click.UsageError("--null needs --pytest or --runner, and no --json.")
    if runner and options["quickfix"]:
        raise click.UsageError("Give either --quickfix or --runner.")
    if runner:
        root = Index(options["workspace"], database=options["database"]).root
        options["limit"] = None
        render = partial(_say_tests, root, runner, null, options["min_confidence"])
        ask(question, render, subject, runner=runner, **options)
    else:
        ask(question, partial(_say_impact, options["tests"]), subject, **options)


def _say_tests(
    root: Path, runner: Runner, null: bool, min_confidence: Confidence, answer: Impact
) -> None:
    from indexer.query.impact import selection_notices

    write_for_programs()
    # A runner reads paths from the current folder, which may lie below the root.
    here = Path.cwd()
    folders = here.relative_to(root).parts if here.is_relative_to(root) else ()
    for argument in answer.selection:
        if runner == "pytest":
            argument = _seen_from(folders, argument)
            # pytest would take these for an option, or for a file of options.
            argument = f"./{argument}" if argument.startswith(("-", "@")) else argument
        if null:
            sys.stdout.write(f"{one_line(argument) if sys.stdout.isatty() else argument}\0")
        else:
            say(one_line(argument))
    sys.stdout.flush()
    say_notices(_widenings(answer) + selection_notices(answer, min_confidence), warn)


def _widenings(answer: Impact) -> tuple[str, ...]:
    return tuple(f"More tests are selected: {one.why}" for one in answer.widened)


def _seen_from(folders: tuple[str, ...], test_id: str) -> str:
    """An id starts with a path. Only its leading folders change, as the rest can hold anything."""
    for shared, folder in enumerate(folders):
        if test_id == folder:
            return "../" * (len(folders) - shared - 1) + "."
        if not test_id.startswith(f"{folder}/"):
            return "../" * (len(folders) - shared) + test_id
        test_id = test_id.removeprefix(f"{folder}/")
    return test_id


def _say_impact(tests: bool, answer: Impact) -> None:
    if not any(answer.totals.values()) and not answer.widened:
        say("No indexed definition has changed.")
        say_notices(answer.notices)
        return
    broken = answer.broken_calls
    sections: dict[str, Sequence[Sequence[str]]] = {
        "triggers": [
            (one.kind, one.name, one.symbol.qualified_name, place_of(one.symbol), one.confidence)
            for one in answer.triggers
        ],
        "changed": [(symbol.qualified_name, place_of(symbol)) for symbol in answer.changed],
        "changed_variables": [
            (one.qualified_name, f"{one.path}:{one.line}") for one in answer.changed_variables
        ],
        "removed": [(label,) for label in answer.removed],
        "broken_calls": [(c.caller, f"{c.path}:{c.line}", f"calls {c.callee}") for c in broken],
        "direct_callers": [_dependent_row(caller) for caller in answer.direct_callers],
        "indirect_callers": [_dependent_row(caller) for caller in answer.indirect_callers],
        "affected_files": [(path,) for path in answer.affected_files],
        "affected_tests": _test_rows(answer),
    }
    for name, rows in sections.items():
        total = answer.totals[name]
        if total or name == "direct_callers" or (tests and name == "affected_tests"):
            shown = f"{len(rows):,} of " if len(rows) < total else ""
            heading(f"{name.replace('_', ' ').capitalize()} ({shown}{total:,})")
            table(rows)
    if answer.next_offset:
        every_test = " Every test: --pytest." * bool(answer.totals["selection"])
        say(f"Next page: --offset {answer.next_offset}. All: --limit 0.{every_test}")
    say_notices(_widenings(answer) + answer.notices)


def _test_rows(answer: Impact) -> list[tuple[str, ...]]:
    if "observed_tests" not in answer.totals:  # There is no coverage data.
        return [(test,) for test in answer.affected_tests]
    observed = set(answer.observed_tests)
    return [(one, "observed" if one in observed else "inferred") for one in answer.affected_tests]


def _dependent_row(caller: Dependent) -> tuple[str, ...]:
    through = f"through {caller.through}" + f", depth {caller.depth}" * (caller.depth > 1)
    return caller.qualified_name, f"{caller.path}:{caller.line}", caller.confidence, through
