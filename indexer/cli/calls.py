"""The commands that follow calls."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import click

from indexer.api import Index
from indexer.cli.asking import (
    ask,
    branches,
    filter_options,
    heading,
    index_options,
    language_option,
    limit_option,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    say_total,
    table,
)
from indexer.cli.options import print_json, say, warn
from indexer.cli.streams import write_for_programs
from indexer.query.answers import Call, Calls, Chain, Direction
from indexer.query.wording import count

_depth_option = click.option(
    "--depth", type=click.IntRange(1), metavar="N", default=1, help="Follow calls N levels deep."
)
_references_option = click.option(
    "--references", is_flag=True, help="Count uses as a value, base class or annotation as calls."
)


@click.command()
@click.argument("symbol")
@_depth_option
@_references_option
@click.option("--unresolved", is_flag=True, help="List the unresolved calls that bear its name.")
@filter_options()
@page_options
@quickfix_option
@language_option
@index_options
def callers(symbol: str, **options: Any) -> None:
    """List the calls of a symbol.

    SYMBOL is a name, a dotted name, path:name, path:line, a chunk id or an outside name.

    \b
    indexer callers Cart.total
    indexer callers shop/cart.py:total --depth 3 --no-tests
    indexer callers subprocess.run
    """
    render = partial(_say_calls, True, options["unresolved"], options["references"])
    ask(Index.callers, render, symbol, **options)


@click.command()
@click.argument("symbol")
@_depth_option
@_references_option
@click.option("--unresolved", is_flag=True, help="List the calls of it that are unresolved.")
@filter_options()
@page_options
@quickfix_option
@language_option
@index_options
def callees(symbol: str, **options: Any) -> None:
    """List the calls that a symbol makes.

    \b
    indexer callees checkout --depth 2
    """
    render = partial(_say_calls, False, options["unresolved"], options["references"])
    ask(Index.callees, render, symbol, **options)


@click.command()
@click.argument("start", metavar="FROM")
@click.argument("end", metavar="TO")
@_references_option
@filter_options()
@quickfix_option
@language_option
@index_options
def path(start: str, end: str, **options: Any) -> None:
    """Find the shortest chain of calls between two symbols.

    \b
    indexer path main Cart.total
    """
    ask(Index.path, partial(_say_chain, start, end), start, end, **options)


@click.command()
@click.argument("symbol")
@click.option(
    "--format",
    "form",
    type=click.Choice(["mermaid", "dot", "json"]),
    default="mermaid",
    show_default=True,
    help="The language of the output.",
)
@_depth_option
@click.option(
    "--direction",
    type=click.Choice(get_args(Direction)),
    default="both",
    show_default=True,
    help="The side of the symbol to draw.",
)
@filter_options()
@limit_option(what="definitions or parts")
@language_option
@index_options
def graph(symbol: str, form: str, **options: Any) -> None:
    """Draw the calls around a symbol, or the parts of a folder or package.

    Certain calls are solid, probable ones dashed and possible ones dotted. Between parts, a red
    arrow closes a cycle, and a dashed one has no import that runs on import.

    \b
    indexer graph Cart.total --depth 2
    indexer graph Cart.total --format dot | dot -Tsvg > total.svg
    indexer graph shop/
    """
    from indexer.cli.diagrams import as_dot, as_mermaid
    from indexer.query.answers.structure import Graph

    def draw(answer: Graph) -> None:
        write_for_programs()
        say(as_dot(answer) if form == "dot" else as_mermaid(answer))
        say_notices(answer.notices, warn)

    ask(Index.graph, print_json if form == "json" else draw, symbol, **options)


def remarks(call: Call) -> str:
    """What is unusual about a call."""
    parts = [
        "" if call.syntax == "call" else "fixture" if call.evidence == "fixture" else call.syntax,
        "" if call.reason in (None, "direct") else call.reason,
        call.via and f"via {call.via}",
        "less accurate" if call.reason == "bare_name" else call.unresolved,
    ]
    return ", ".join(part for part in parts if part)


def certainty(call: Call) -> str:
    return call.confidence or ("unresolved" if call.unresolved else "outside")


def _say_calls(incoming: bool, unresolved: bool, references: bool, answer: Calls) -> None:
    name = f"{answer.name} ({place_of(answer.symbol)})" if answer.symbol else answer.name
    if unresolved:
        heading(f"Unresolved calls {'named like' if incoming else 'in'} {name}")
    else:
        heading(f"{'Callers' if incoming else 'Callees'} of {name}")
    prefixes = branches([call.depth for call in answer.calls])
    table(
        [
            (
                prefix + (call.caller if incoming else call.callee or "(an expression)"),
                f"{call.path}:{call.line}",
                certainty(call),
                "" if incoming else _defined_at(call),
                remarks(call),
            )
            for prefix, call in zip(prefixes, answer.calls, strict=True)
        ]
    )
    if answer.total == len(answer.calls):
        say_total(_tally(answer.calls) or "No calls" + " or references" * references, None)
    else:  # What the other pages hold is not known.
        total = count(answer.total, "call") + " and references" * references
        say_total(total, answer.next_offset)
    hidden = answer.hidden
    reasons = [
        (hidden.less_confident, "less sure call", "", "--min-confidence possible"),
        (hidden.unresolved, "unresolved call", " of that name" * incoming, "--unresolved"),
        (hidden.references, "reference", "", "--references"),
        (hidden.in_tests, "call", " in or of tests", "without --no-tests"),
    ]
    left_out = [f"{count(n, noun)}{rest} ({how})" for n, noun, rest, how in reasons if n]
    if left_out:
        say(f"Not shown: {', '.join(left_out)}.")
    elif incoming and not unresolved and not answer.total and answer.complete:
        say("No unresolved or possible call bears that name either.")
    say_notices(answer.notices)


def _say_chain(start: str, end: str, answer: Chain) -> None:
    if answer.found:
        heading(f"{answer.hops[0].caller} reaches {end} in {_tally(answer.hops)}")
        table(
            [
                (
                    f"{hop.path}:{hop.line}",
                    hop.caller,
                    f"-> {hop.callee}",
                    certainty(hop),
                    remarks(hop),
                )
                for hop in answer.hops
            ]
        )
    else:
        say(f"No chain of calls leads from {start} to {end}.")
    say_notices(answer.notices)


def _tally(calls: Sequence[Call]) -> str:
    references = sum(call.syntax == "reference" and call.evidence != "fixture" for call in calls)
    totals = {"call": len(calls) - references, "reference": references}
    return " and ".join(count(number, noun) for noun, number in totals.items() if number)


def _defined_at(call: Call) -> str:
    return f"-> {call.callee_path}:{call.callee_line}" if call.callee_path else ""
