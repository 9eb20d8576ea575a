"""The command that counts the resolved calls."""

from collections.abc import Mapping
from typing import Any

import click

from indexer.api import Index
from indexer.cli.asking import (
    ask,
    filter_options,
    heading,
    index_options,
    language_option,
    say_notices,
    table,
)
from indexer.cli.options import say
from indexer.query.answers.counts import Stats
from indexer.query.wording import count


@click.command()
@filter_options()
@language_option
@index_options
def stats(**options: Any) -> None:
    """Count the calls that are resolved, and say how.

    \b
    indexer stats --no-tests
    """
    ask(Index.stats, _say_stats, **options)


def _say_stats(answer: Stats) -> None:
    say(f"{count(answer.files, 'file')}, {count(answer.definitions, 'definition')}")
    outcomes = {name: getattr(answer, name) for name in ("resolved", "outside", "unresolved")}
    _say_shares(f"Written calls ({answer.calls:,})", outcomes)
    say(
        f"  {answer.share_with_several_candidates:.1%} of resolved calls have several candidates; "
        f"the mean is {answer.mean_candidates:.2f}."
    )
    _say_shares("Calls by kind", answer.by_kind)
    _say_shares("Unresolved calls by cause", answer.by_cause)
    _say_shares("Candidates by confidence", answer.by_confidence)
    _say_shares("Candidates by reason", answer.by_reason)
    _say_shares("Sites by syntax", answer.by_syntax)
    say_notices(answer.notices)


def _say_shares(title: str, totals: Mapping[Any, int]) -> None:
    if totals:
        heading(title)
        whole = sum(totals.values()) or 1
        table([(f"{name:<24}", f"{n:>9,}", f"{n / whole:>6.1%}") for name, n in totals.items()])
