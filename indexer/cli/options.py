"""The options that commands share, and output that is safe to send to a terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from indexer.query.wording import count as count

WANTS_JSON = "indexer.json"  # The key in `Context.meta` that makes errors JSON too.

# Control characters and direction overrides, with which a name could redraw the screen.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def _remember_json(context: click.Context, _option: click.Parameter, value: bool) -> bool:
    context.meta[WANTS_JSON] = value
    return value


_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

workspace_argument = click.argument("workspace", required=False, type=_FOLDER)
workspace_option = click.option(
    "-C", "--workspace", type=_FOLDER, help="The workspace, if not the enclosing indexed one."
)
db_option = click.option(
    "--db",
    "database",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The index file, if not .indexer/index.db in the workspace.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print JSON."
)
no_update_option = click.option(
    "--no-update", is_flag=True, help="Answer from the index as it is, without catching up."
)


def safe(text: str) -> str:
    """The text with every control character but newline and tab spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    """Print part of the answer."""
    click.echo(safe(text))


def warn(text: str) -> None:
    """Print something that is not part of the answer, and must stay out of a pipe."""
    click.echo(safe(text), err=True)


def print_json(value: object) -> None:
    """Print a value that may hold dataclasses and paths."""
    from indexer.query.plain import json_pieces

    sys.stdout.writelines(json_pieces(value, indent=2 if sys.stdout.isatty() else None))
    sys.stdout.write("\n")
    sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A progress callback that draws one line on a terminal and erases it; None elsewhere."""
    if not sys.stderr.isatty():
        yield None
        return
    drawn = ""

    def draw(line: str) -> None:
        nonlocal drawn
        if line != drawn:
            click.echo(f"\r{line:<{len(drawn)}}\r", err=True, nl=False)
            drawn = line

    def advance(stage: str, done: int, total: int) -> None:
        percent = 100 * done // total if total else 0
        draw(f"{stage:<12} [{'#' * (percent * 30 // 100):-<30}] {percent:3}% of {total:,}")

    try:
        yield advance
    finally:
        draw("")
