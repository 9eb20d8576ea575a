"""The commands that show how a workspace is put together."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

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
    one_line,
    page_options,
    place_of,
    quickfix_option,
    say_notices,
    say_total,
    table,
    tests_option,
)
from indexer.cli.options import say
from indexer.paths import parent
from indexer.query.answers.structure import Cycle, Dependency, Overview, Part, Relative, Relatives
from indexer.query.wording import count, some

_PARTS_ON_A_SCREEN = 12
_CYCLES = {
    "on_import": "Import cycle",
    "later": "Cycle only through lazy imports",
    "typing": "Cycle only through imports for typing",
}


@click.command()
@click.argument("path", required=False)
@filter_options()
@limit_option(_PARTS_ON_A_SCREEN, "parts, and fewer of the rest")
@quickfix_option
@language_option
@index_options
def overview(path: str | None, limit: int | None, **options: Any) -> None:
    """Show a folder's parts, their dependencies and cycles, its hot spots and the ways in.

    PATH is a folder, a package or a file. Without it, a folder that holds most of the
    workspace's code is replaced by its own parts.

    \b
    indexer overview
    indexer overview shop --no-tests
    """
    # A part's line names what it uses most, which may lie beyond the first page of dependencies.
    asked = limit if options["as_json"] or options["quickfix"] else None
    ask(Index.overview, partial(_say_overview, limit), path, limit=asked, **options)


@click.command()
@click.argument("symbol")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="Go at most N levels each way.")
@tests_option
@page_options
@quickfix_option
@language_option
@index_options
def hierarchy(symbol: str, **options: Any) -> None:
    """List a class's bases and subclasses, or what a method overrides and what overrides it.

    \b
    indexer hierarchy Job
    indexer hierarchy Job.start
    """
    ask(Index.hierarchy, _say_relatives, symbol, **options)


def _say_overview(limit: int | None, answer: Overview) -> None:
    whole = answer.whole
    few = limit and max(1, limit // 4)

    name = _short_names(answer).__getitem__
    sizes = count(whole.files, "file"), count(whole.definitions, "definition")
    heading(f"{whole.path or 'The workspace'}: {', '.join(sizes)}, {count(whole.lines, 'line')}")
    rows = []
    for part in answer.parts[:limit]:
        used = [one for one in answer.dependencies if one.user == part.path]
        ends = [f"{name(one.used)} ({_strength(one)})" for one in used]
        own = part.path.removeprefix(f"{whole.path}/") + "/" * (part.kind == "folder")
        rows.append((own, part, some(ends, few or len(ends))))
    _say_parts(rows)
    if rest := answer.parts[len(rows) :]:
        say(one_line(f"  and {len(rest):,} more: {some([name(one.path) for one in rest], 3)}"))
    for title, others in (
        ("Uses", [f"{one.used} ({_strength(one)})" for one in answer.uses]),
        ("Used by", [f"{one.user} ({_strength(one)})" for one in answer.used_by]),
    ):
        if others:
            say(one_line(f"{title} {some(others, few or len(others))}"))
    for cycle in answer.cycles[:few]:
        _say_cycle(cycle, list(map(name, cycle.parts)), few)
    if hidden := answer.cycles[few or len(answer.cycles) :]:
        say(f"And {count(len(hidden), 'more cycle')}.")
    if inner := [f"{name(part.path)} ({part.cycles:,})" for part in answer.parts if part.cycles]:
        say(one_line(f"Import cycles inside {some(inner, few or len(inner))}."))
    if answer.parts and not answer.cycles and not inner:
        say("No import cycle was found.")
    _say_hot_spots(answer, limit and max(1, limit // 2 - 1))
    _say_ways_in(answer, few)
    if limit and (rest or answer.totals["hot_spots"] > limit):
        say("Look closer with `indexer overview PATH`. All of each list: --limit 0.")
    say_notices(answer.notices)


def _short_names(answer: Overview) -> dict[str, str]:
    """Each part's path without the folder that it shares with others, if that leaves it unique."""
    folders = Counter(parent(part.path) for part in answer.parts)
    short = {}
    for part in answer.parts:
        shared = parent(part.path) if folders[parent(part.path)] > 1 else answer.whole.path
        short[part.path] = part.path.removeprefix(f"{shared}/")
    times = Counter(short.values())
    return {
        part.path: (short[part.path] if times[short[part.path]] == 1 else part.path)
        + "/" * (part.kind == "folder")
        for part in answer.parts
    }


def _say_parts(rows: Sequence[tuple[str, Part, str]]) -> None:
    if rows:
        table(
            [
                ("Part", "Files", "  Lines", "Depends on (imports)"),
                *((name, f"{one.files:5,}", f"{one.lines:7,}", used) for name, one, used in rows),
            ]
        )


def _strength(dependency: Dependency) -> str:
    for number, kind in (
        (dependency.imports, ""),
        (dependency.later_imports, " lazy"),
        (dependency.typing_imports, " typing"),
    ):
        if number:
            return f"{number:,}{kind}"
    return count(dependency.calls, "call")


def _say_cycle(cycle: Cycle, names: list[str], limit: int | None) -> None:
    heading(f"{_CYCLES[cycle.runs]}: {some(names, limit + 1 if limit else len(names))}")
    shown = cycle.closed_by[:limit]
    table([("closed by", f"{one.path}:{one.line}", f"-> {one.imported}") for one in shown])
    if len(shown) < cycle.total:
        say(f"  and by {count(cycle.total - len(shown), 'more line')}")


def _say_hot_spots(answer: Overview, limit: int | None) -> None:
    if answer.hot_spots:
        heading("Most depended on")
    table(
        [
            (
                one.symbol.qualified_name,
                place_of(one.symbol),
                count(one.files, "file") if one.files else "",
                count(one.test_files, "test file") if one.test_files else "",
            )
            for one in answer.hot_spots[:limit]
        ]
    )


def _say_ways_in(answer: Overview, limit: int | None) -> None:
    heading("Ways in" if answer.ways_in else "No script, trigger or exported name leads in.")
    rows = []
    for kind, total in answer.ways_in_by_kind.items():
        own = [one for one in answer.ways_in if one.kind == kind]
        if limit:
            rows.append((count(total, kind), _first([one.name for one in own], limit), ""))
        else:
            rows += ((kind, one.name, place_of(one.symbol)) for one in own)
    table(rows)


def _first(names: list[str], limit: int) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:limit] + ["..."] * (len(distinct) > limit))


def _say_relatives(answer: Relatives) -> None:
    is_method = answer.symbol is not None and answer.symbol.kind == "method"
    heading(f"{answer.name} ({place_of(answer.symbol) if answer.symbol else 'outside'})")
    titles = ("Overrides", "Overridden by") if is_method else ("Bases", "Subclasses")
    for title, relatives in zip(titles, (answer.ancestors, answer.descendants), strict=True):
        if relatives:
            say(title)
            prefixes = branches([one.depth for one in relatives])
            table([_row(*pair) for pair in zip(prefixes, relatives, strict=True)])
    above, below = answer.totals["ancestors"], answer.totals["descendants"]
    if is_method:
        total = f"Overrides {above or 'none'}, and is overridden by {below or 'none'}"
    else:
        total = f"{below:,} subclass{'es' * (below != 1)}"
        total = f"{count(above, 'base')} and {total}" if answer.symbol else total
    say_total(total, answer.next_offset)
    say_notices(answer.notices)


def _row(prefix: str, relative: Relative) -> tuple[str, str, str]:
    return (
        prefix + relative.name,
        place_of(relative.symbol) if relative.symbol else "outside",
        f"in {relative.mixed_in}" if relative.mixed_in else "",
    )
