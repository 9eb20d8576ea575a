"""The command that runs the user's own SQL."""

import csv
import sys
from typing import Any

import click

from indexer.api import Index
from indexer.cli.asking import ask, index_options, offset_option, say_notices, say_total, table
from indexer.cli.options import safe, warn
from indexer.cli.streams import write_for_programs
from indexer.query.answers import Rows
from indexer.query.wording import count

_TABLE_ROWS = 100
_BLOCK_CHARACTERS = 2**24  # Aligning copies the text, so a huge table is aligned in blocks.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@click.command()
@click.argument("query")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    default=10,
    help="Stop the query after this long.  [default: 10]",
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"Show at most N rows; 0 shows all.  [default: {_TABLE_ROWS}; all for JSON and CSV]",
)
@offset_option
@index_options
def sql(query: str, as_csv: bool, limit: int | None, **options: Any) -> None:
    """Run one read-only SQL statement on the index.

    A QUERY of - is read from standard input.

    \b
    indexer sql "SELECT path, line, caller FROM call_edges WHERE callee = 'Cart.total'"
    """
    if as_csv and options["as_json"]:
        raise click.UsageError("Give either --csv or --json.")
    if limit is None and not (as_csv or options["as_json"]):
        limit = _TABLE_ROWS
    query = _read_query() if query == "-" else query
    ask(Index.sql, _say_csv if as_csv else _say_table, query, limit=limit or None, **options)


def _read_query() -> str:
    try:
        query = sys.stdin.read()
    except (OSError, UnicodeError) as error:
        raise click.UsageError(f"Cannot read the query from standard input: {error}.") from error
    if not query.strip():
        raise click.UsageError("Standard input is empty or closed. Give the query as an argument.")
    return query


def _say_table(answer: Rows) -> None:
    block, size = [list(answer.columns)], 0
    for row in answer.rows:
        block.append([_text(value, "NULL") for value in row])
        size += sum(len(cell) + 1 for cell in block[-1])
        if size > _BLOCK_CHARACTERS:
            table(block, indent="")
            block, size = [], 0
    table(block, indent="")
    say_total(count(answer.total, "row"), answer.next_offset)
    say_notices(answer.notices)


def _say_csv(answer: Rows) -> None:
    write_for_programs()
    on_terminal = sys.stdout.isatty()

    def cell(value: object) -> str:
        text = _text(value, "")
        # A spreadsheet would run such text as a formula.
        if isinstance(value, str) and text.startswith(_FORMULA_STARTS):
            text = f"'{text}"
        return safe(text) if on_terminal else text

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(cell, row) for row in (answer.columns, *answer.rows))
    sys.stdout.flush()
    say_notices(answer.notices, warn)


def _text(value: object, null: str) -> str:
    return null if value is None else value.hex() if isinstance(value, bytes) else str(value)
