"""The command that lists the uses of a variable or a definition."""

from collections import Counter
from typing import Any

import click

from indexer.api import Index
from indexer.cli.asking import (
    ask,
    filter_options,
    heading,
    index_options,
    language_option,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    say_total,
    table,
)
from indexer.cli.options import say
from indexer.query.answers.sources import References
from indexer.query.wording import count, some


@click.command()
@click.argument("symbol")
@filter_options()
@page_options
@quickfix_option
@language_option
@index_options
def references(symbol: str, **options: Any) -> None:
    """List the reads, writes and calls of a variable or a definition.

    SYMBOL is a constant, a setting, a field, a function or a class.

    \b
    indexer references Cart.items
    indexer references shop/settings.py:TAX --no-tests
    """
    ask(Index.references, _say_references, symbol, **options)


def _say_references(answer: References) -> None:
    places = [f"{one.path}:{one.line}" for one in answer.variables]
    place = place_of(answer.symbol) if answer.symbol else "".join(places[:1])
    heading(f"References to {answer.name}" + f" ({place})" * bool(place))
    table(
        [
            (one.user, f"{one.path}:{one.line}", one.confidence, one.access)
            for one in answer.references
        ]
    )
    if answer.total == len(answer.references):
        totals = Counter(one.access for one in answer.references)
        tally = ", ".join(count(number, access) for access, number in totals.most_common())
        say_total(tally or "No references", None)
    else:  # What the other pages hold is not known.
        say_total(count(answer.total, "reference"), answer.next_offset)
    if relatives := [one.qualified_name for one in answer.variables[1:]]:
        say(f"Included, as the same field of a base or subclass: {some(relatives, 3)}.")
    hidden = answer.hidden
    reasons = [
        (hidden.less_confident, "less sure use", "", "--min-confidence possible"),
        (hidden.unresolved, "unresolved call", " of that name", "callers --unresolved"),
        (hidden.in_tests, "use", " in tests", "without --no-tests"),
    ]
    if left_out := [f"{count(n, noun)}{rest} ({how})" for n, noun, rest, how in reasons if n]:
        say(f"Not shown: {', '.join(left_out)}.")
    say_notices(answer.notices)
