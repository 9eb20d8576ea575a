"""What the query commands share: their options, opening the index, and the end of an answer."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from indexer.api import Index
from indexer.cli.options import (
    db_option,
    json_option,
    no_update_option,
    print_json,
    progress_bar,
    safe,
    say,
    workspace_option,
)
from indexer.query.answers import Answer, Symbol
from indexer.query.paging import DEFAULT_LIMIT
from indexer.query.snapshot import CONFIDENCES

A = TypeVar("A", bound=Answer)
Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_COLOURS = {"certain": "green", "probable": "yellow", "possible": "red"}
_MAX_PADDING = 48  # One long name must not push a whole column off the screen.

tests_option = click.option(
    "--no-tests",
    "tests",
    is_flag=True,
    flag_value=False,
    default=True,
    help="Leave test files out.",
)


def combined(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


index_options = combined(workspace_option, db_option, no_update_option, json_option)
language_option = click.option(
    "--language",
    metavar="NAME",
    help="Look only in python, template, c or cpp. Commas join several.",
)
quickfix_option = click.option(
    "--quickfix", is_flag=True, help="Print all places as path:line:col: text, for an editor."
)


def confidence_option(default: str = "probable") -> Decorator:
    return click.option(
        "--min-confidence",
        type=click.Choice(CONFIDENCES),
        default=default,
        show_default=True,
        help="Leave out calls that are less sure.",
    )


def filter_options(default: str = "probable") -> Decorator:
    return combined(confidence_option(default), tests_option)


def limit_option(default: int = DEFAULT_LIMIT, what: str = "rows") -> Decorator:
    return click.option(
        "--limit",
        type=click.IntRange(0),
        metavar="N",
        default=default,
        show_default=True,
        callback=lambda _context, _option, value: value or None,
        help=f"Show at most N {what}; 0 shows all.",
    )


offset_option = click.option(
    "--offset", type=click.IntRange(0), metavar="N", default=0, help="Skip the first N."
)
page_options = combined(limit_option(), offset_option)


def ask(
    question: Callable[..., A],
    render: Callable[[A], None],
    *arguments: object,
    workspace: Path | None,
    database: Path | None,
    no_update: bool,
    as_json: bool,
    quickfix: bool = False,
    **options: Any,
) -> None:
    """Put a question to the index and print the answer. `options` are named as in the API."""
    if quickfix:
        options = for_quickfix(options, as_json)
    with progress_bar() as progress:
        index = Index(workspace, database=database, auto_update=not no_update, progress=progress)
        answer = question(index, *arguments, **options)
    if as_json:
        print_json(answer)
    elif quickfix:
        from indexer.cli.quickfix import say_places

        say_places(index.root, answer)
    else:
        render(answer)


def for_quickfix(options: dict[str, Any], has_other_form: bool) -> dict[str, Any]:
    """An editor does its own paging, so only a limit that was given holds."""
    if has_other_form:
        raise click.UsageError("Give either --quickfix or another form of output.")
    source = click.get_current_context().get_parameter_source("limit")
    return options | {"limit": None} if source == click.ParameterSource.DEFAULT else options


def place_of(symbol: Symbol) -> str:
    return f"{symbol.path}:{symbol.start_line}"


def heading(text: str) -> None:
    click.secho(one_line(text), bold=True)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n").replace("\t", "\\t")


def table(rows: Sequence[Sequence[str]], indent: str = "  ") -> None:
    """Print aligned columns. A cell that is a confidence gets its colour."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [min(_MAX_PADDING, max(map(_width, column))) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            click.style(cell, fg=_COLOURS.get(cell), reset=cell in _COLOURS)
            + " " * (width - _width(cell))
            for cell, width in zip(row, widths, strict=True)
            if width
        )
        click.echo(indent + "  ".join(padded).rstrip())


def _width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def branches(depths: Sequence[int]) -> list[str]:
    """What to put before each row of a tree: guide lines on a terminal, else indentation."""
    can_draw = sys.stdout.isatty() and sys.stdout.encoding.lower().startswith("utf")
    if not can_draw or max(depths, default=1) == 1:
        return ["  " * (depth - 1) for depth in depths]
    prefixes: list[str] = []
    continues: set[int] = set()  # The depths at which a sibling follows.
    for depth in reversed(depths):
        guides = "".join("│  " if level in continues else "   " for level in range(1, depth))
        prefixes.append(guides + ("├─ " if depth in continues else "└─ "))
        continues = {level for level in continues if level < depth} | {depth}
    return prefixes[::-1]


def say_total(total: str, next_offset: int | None) -> None:
    more = f" Next page: --offset {next_offset}. All: --limit 0." if next_offset else ""
    say(f"{total}.{more}")


def say_notices(notices: Iterable[str], to: Callable[[str], None] = say) -> None:
    for notice in notices:
        to(one_line(notice))
