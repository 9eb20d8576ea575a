"""The commands that find definitions and print their source."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import click

from indexer.api import Index
from indexer.cli.asking import (
    ask,
    filter_options,
    heading,
    index_options,
    language_option,
    limit_option,
    offset_option,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    say_total,
    table,
    tests_option,
)
from indexer.cli.calls import certainty
from indexer.cli.options import say
from indexer.query.answers import MemberKind
from indexer.query.answers.sources import Definitions, Match, Matches, Source
from indexer.query.wording import count


@click.command()
@click.argument("location", metavar="[PATH:LINE[:COL]]", required=False)
@click.option("--call", metavar="EXPRESSION", help="The call, as it is written.")
@click.option("--in", "caller", metavar="SYMBOL", help="The definition that holds the --call.")
@click.option(
    "--explain", is_flag=True, help="Show the call's kind, the evidence and the search terms."
)
@click.option(
    "--depth",
    type=click.IntRange(0),
    metavar="N",
    default=0,
    help="Add their callees, N levels deep.",
)
@click.option(
    "--budget",
    type=click.IntRange(0),
    metavar="N",
    default=10_000,
    show_default=True,
    help="Add callees only up to N characters of source in all.",
)
@filter_options()
@limit_option(10, "candidates")
@offset_option
@language_option
@index_options
def definition(location: str | None, explain: bool, **options: Any) -> None:
    """Print the source of what a call runs.

    \b
    indexer definition shop/service.py:12
    indexer definition --call "self.store.save(row)" --in Service.add --depth 1
    """
    ask(Index.definition, partial(_say_definitions, explain), location, **options)


@click.command()
@click.argument("symbol")
@click.option("--members", is_flag=True, help="List its members, inherited ones too.")
@click.option(
    "--kind", type=click.Choice(get_args(MemberKind)), help="List its members of one kind."
)
@limit_option(200, "lines or members")
@offset_option
@language_option
@index_options
def show(symbol: str, members: bool, kind: MemberKind | None, **options: Any) -> None:
    """Print a definition, or list a class's members.

    \b
    indexer show Cart.total
    indexer show Cart --kind property
    """
    if members or kind:
        ask(Index.members, _say_members, symbol, kind=kind, **options)
    else:
        ask(Index.show, _say_source, symbol, **options)


@click.command()
@click.argument("words", nargs=-1, required=True)
@tests_option
@page_options
@quickfix_option
@language_option
@index_options
def search(words: tuple[str, ...], **options: Any) -> None:
    """Search names, signatures and docstrings.

    \b
    indexer search cart total
    """
    ask(Index.search, _say_results, " ".join(words), **options)


def _say_definitions(explain: bool, answer: Definitions) -> None:
    if explain:
        _explain(answer)
    if answer.guess:
        say("The call is not resolved, so this is a guess by name.")
    for found in answer.definitions:
        symbol = found.symbol
        label = f"callee at depth {found.depth}, " * bool(found.depth)
        label += "guess" if answer.guess and not found.depth else found.confidence
        heading(f"# {place_of(symbol)}-{symbol.end_line}  {symbol.qualified_name}  ({label})")
        if found.source is not None:
            say(f"{found.source}\n")
    if answer.outside:
        verb = "May be defined" if any(call.unresolved for call in answer.calls) else "Defined"
        say(f"{verb} outside the workspace: {', '.join(answer.outside)}.")
    elif not answer.total:
        say("No definition found.")
    if answer.next_offset:
        say_total(count(answer.total, "definition"), answer.next_offset)
    say_notices(answer.notices)


def _explain(answer: Definitions) -> None:
    for call in answer.calls:
        heading(f"Call at {call.path}:{call.line}:{call.col or 0} in {call.caller}")
        facts = [
            ("syntax", call.syntax),
            ("kind", call.kind),
            ("callee", f"{call.callee}  ({certainty(call)})"),
            ("reason", call.reason),
            ("evidence", call.evidence),
            ("via", call.via),
            ("unresolved", call.unresolved),
        ]
        table([(name, value) for name, value in facts if value])
    say(f"Search terms: {' '.join(answer.search_terms) or 'none used'}\n")


def _say_source(answer: Source) -> None:
    symbol = answer.symbol
    heading(f"# {symbol.path}:{answer.first_line}  {symbol.qualified_name}")
    say(answer.source)
    if answer.next_offset:
        say_total(count(answer.total, "line"), answer.next_offset)
    say_notices(answer.notices)


def _say_members(answer: Matches) -> None:
    _say_matches(answer, "member", lambda match: [match.signature or ""])


def _say_results(answer: Matches) -> None:
    _say_matches(answer, "result", lambda match: [match.symbol.kind, match.summary or ""])


def _say_matches(answer: Matches, noun: str, details: Callable[[Match], list[str]]) -> None:
    table(
        [(m.symbol.qualified_name, place_of(m.symbol), *details(m)) for m in answer.matches],
        indent="",
    )
    say_total(count(answer.total, noun), answer.next_offset)
    say_notices(answer.notices)
