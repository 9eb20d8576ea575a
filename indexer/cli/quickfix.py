"""Print an answer's lists as `path:line:col: text`, which editors read as a list of places.

Paths start at the current folder and columns count bytes from 1, as a compiler's do.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from indexer.cli.asking import one_line, say_notices
from indexer.cli.calls import certainty
from indexer.cli.options import say, warn
from indexer.cli.streams import write_for_programs
from indexer.query.answers import Answer, Call, Calls, Chain, Hidden, Symbol
from indexer.query.answers.entry_points import EntryPoints
from indexer.query.answers.impact import Impact
from indexer.query.answers.sources import Matches, References
from indexer.query.answers.structure import Overview, Relatives
from indexer.query.wording import left_out

_Place = tuple[str, int, int | None, str]  # The column counts from 0, if it is known.


def say_places(root: Path, answer: Answer) -> None:
    write_for_programs()
    for path, line, col, text in _places(answer):
        say(one_line(f"{os.path.relpath(root / path)}:{line}:{(col or 0) + 1}: {text}"))
    if next_offset := getattr(answer, "next_offset", None):
        warn(f"Next page: --offset {next_offset}.")
    if hidden := left_out(getattr(answer, "hidden", Hidden())):
        warn(f"Not shown: {hidden}.")
    say_notices(answer.notices, warn)


def _places(answer: Answer) -> Iterator[_Place]:
    match answer:
        case Calls(calls=calls) | Chain(hops=calls):
            yield from map(_of_call, calls)
        case References():
            for use in answer.references:
                text = f"{use.access} of {answer.name} in {use.user} ({use.confidence})"
                yield use.path, use.line, use.col, text
        case Matches():
            for match in answer.matches:
                yield _at(match.symbol, f"{match.symbol.kind} {match.symbol.qualified_name}")
        case Relatives():
            yield from _of_relatives(answer)
        case Overview():
            for cycle in answer.cycles:
                for one in cycle.closed_by:
                    text = f"the import of {one.imported} closes a cycle ({cycle.runs})"
                    yield one.path, one.line, None, text
        case Impact():
            yield from _of_impact(answer)
        case EntryPoints():
            for entry in answer.entry_points:
                name = entry.symbol.qualified_name
                yield _at(entry.symbol, f"{name} ({entry.category}: {entry.why})")
            for constant in answer.constants:
                variable = constant.variable
                text = f"{variable.qualified_name} (unused: {constant.why})"
                yield variable.path, variable.line, None, text


def _at(symbol: Symbol, text: str) -> _Place:
    return symbol.path, symbol.start_line, None, text


def _of_call(call: Call) -> _Place:
    verb = "refers to" if call.syntax == "reference" else "calls"
    text = f"{call.caller} {verb} {call.callee or 'an expression'} ({certainty(call)})"
    return call.path, call.line, call.col, text


def _of_relatives(answer: Relatives) -> Iterator[_Place]:
    is_method = answer.symbol is not None and answer.symbol.kind == "method"
    ties = ("is overridden by", "overrides") if is_method else ("is a base of", "inherits from")
    for tie, relatives in zip(ties, (answer.ancestors, answer.descendants), strict=True):
        for one in relatives:
            if one.symbol:
                where = f" in {one.mixed_in}" if one.mixed_in else ""
                yield _at(one.symbol, f"{one.name} {tie} {answer.name}{where}")


def _of_impact(answer: Impact) -> Iterator[_Place]:
    for call in answer.broken_calls:
        yield call.path, call.line, call.col, f"{call.caller} calls {call.callee} (broken)"
    for trigger in answer.triggers:
        yield _at(trigger.symbol, f"{trigger.kind} {trigger.name} ({trigger.confidence})")
    for one in answer.direct_callers + answer.indirect_callers:
        yield (
            one.path,
            one.line,
            None,
            f"{one.qualified_name} uses {one.through} ({one.confidence})",
        )
