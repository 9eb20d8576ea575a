"""The page's questions, each answered by `Index`."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from indexer.api.browsing import PageIndex
from indexer.errors import IndexerError
from indexer.explorer.addresses import symbol_at
from indexer.explorer.parameters import Parameters
from indexer.explorer.symbol_view import level, symbol_view
from indexer.query.answers import Category, Chain
from indexer.query.answers.entry_points import EntryPoints
from indexer.query.answers.impact import Impact
from indexer.query.answers.sources import Matches
from indexer.query.answers.structure import Overview
from indexer.query.errors import AmbiguousSymbolError, QueryError, UnknownSymbolError

_ROWS = 1000
_RERANKED = 100
_HOT_SPOTS = 100
_STATUSES = {QueryError: 400, UnknownSymbolError: 404, AmbiguousSymbolError: 409}


class Reply(NamedTuple):
    status: int
    body: str  # JSON.


class Question(NamedTuple):
    answer: Callable[[PageIndex, Parameters], object]
    is_slow: bool = False  # It may read the whole index.
    reads_git: bool = False  # So its answer can change while the index does not.


def reply_to(question: Question, index: PageIndex, given: Parameters) -> Reply:
    try:
        return as_reply(question.answer(index, given))
    except IndexerError as error:
        return refusal(str(error), _STATUSES.get(type(error), 500), getattr(error, "choices", ()))


def refusal(message: str, status: int, choices: tuple[str, ...] = ()) -> Reply:
    return as_reply({"error": message, "choices": choices}, status)


def as_reply(value: object, status: int = 200) -> Reply:
    # In ASCII, as a name can hold the lone surrogates that stand for undecodable bytes.
    return Reply(status, json.dumps(value, default=vars, separators=(",", ":")))


def _search(index: PageIndex, given: Parameters) -> Matches:
    """Half a name is typed before the whole, so the names that start so follow the exact ones."""
    words, limit = given.text("words"), given.number("limit", _ROWS)
    found = index.search(words, tests=given.tests, limit=max(limit, _RERANKED))
    typed = r"\W*".join(map(re.escape, re.findall(r"~?\w+", words)))
    exact, in_any_case, started = typed, f"(?i:{typed})", rf"(?i:{typed})\w*"
    fits = [re.compile(rf"(?<![\w~]){one}$") for one in (exact, in_any_case, started)]
    matches = sorted(
        found.matches,
        key=lambda one: [not fit.search(one.symbol.qualified_name) for fit in fits],
    )
    return replace(found, matches=tuple(matches[:limit]))


def _overview(index: PageIndex, given: Parameters) -> Overview:
    whole = index.overview(given.text("path") or None, limit=None, **given.filters)
    return replace(whole, hot_spots=whole.hot_spots[:_HOT_SPOTS])


def _impact(index: PageIndex, given: Parameters) -> Impact:
    return index.impact(symbol_at(index, given), limit=_ROWS, **given.filters)


def _diff(index: PageIndex, given: Parameters) -> Impact:
    return index.diff_impact(given.text("revision", "HEAD"), limit=_ROWS, **given.filters)


def _dead(index: PageIndex, given: Parameters) -> EntryPoints:
    category: Category = "uncertain" if given.flag("uncertain") else "unused"
    return index.entry_points(category=category, tests=given.tests, limit=None)


def _path(index: PageIndex, given: Parameters) -> Chain:
    start, end = (symbol_at(index, given, prefix) for prefix in ("from.", "to."))
    return index.path(start, end, references=given.flag("references"), **given.filters)


QUESTIONS = {
    "search": Question(_search),
    "symbol": Question(symbol_view),
    "calls": Question(level),
    "overview": Question(_overview, is_slow=True),
    "impact": Question(_impact, is_slow=True),
    "diff": Question(_diff, is_slow=True, reads_git=True),
    "dead": Question(_dead, is_slow=True),
    "path": Question(_path, is_slow=True),
}
