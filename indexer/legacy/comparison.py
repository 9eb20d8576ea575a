"""Set the callers that an old index reports beside those that resolution finds.

Invariant: a caller is called false only on evidence, when each of its calls by that name is known
to run something else.
"""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, fields, replace
from pathlib import Path

from indexer.legacy.conversion import converted
from indexer.legacy.graphs import (
    Chunk,
    Identity,
    NewGraph,
    OldGraph,
    Site,
    edges_by_name,
    imported_edges,
)
from indexer.legacy.results import ComparedCaller, Comparison, ComparisonSummary, Tally

WORST_COUNT = 10


@dataclass(frozen=True, slots=True)
class _Verdicts:
    agreed: set[Identity]
    false: set[Identity]
    missed: set[Identity]
    unconfirmed: set[Identity]
    stale: set[Identity]


def compare(
    connection: sqlite3.Connection,
    symbol: str,
    old: Path | None = None,
    *,
    root: Path | None = None,
) -> Comparison:
    """Compare one definition's callers with `old`, else the imported data, else name matching."""
    from indexer.query.snapshot import Snapshot
    from indexer.query.symbols import find_definition

    definition = find_definition(Snapshot(connection, root), symbol).main
    name = definition.name
    baseline, before = _old_graph(connection, old, name, _paths(connection, [definition.language]))
    now = NewGraph(connection, name)
    callee = now.chunks[definition.id]
    verdicts = _Judge(before, now).verdicts(callee)
    calls = now.calls[name]
    lines = before.callers(callee) | {caller: sites[0].line for caller, sites in calls.items()}
    lines |= now.callers[callee.key]

    def listed(callers: set[Identity]) -> tuple[ComparedCaller, ...]:
        return tuple(
            sorted(ComparedCaller(one.path, lines[one], one.qualified_name) for one in callers)
        )

    false = tuple(
        replace(one, really_calls=_distinct(calls[Identity(one.path, one.caller)]))
        for one in listed(verdicts.false)
    )
    return Comparison(
        symbol=callee.key.qualified_name,
        path=callee.key.path,
        baseline=baseline,
        agreed=listed(verdicts.agreed),
        false=false,
        missed=listed(verdicts.missed),
        unconfirmed=listed(verdicts.unconfirmed),
        stale=listed(verdicts.stale),
    )


def summarise(connection: sqlite3.Connection, old: Path | None = None) -> ComparisonSummary:
    """Compare the callers of every definition that has its source."""
    paths = _paths(connection, [])
    baseline, before = _old_graph(connection, old, None, paths)
    now = NewGraph(connection, None)
    judge = _Judge(before, now)
    definitions = {
        chunk.key: chunk
        for chunk in now.chunks.values()
        if chunk.has_source and chunk.kind not in ("module", "lambda")
        # Another language counts only as far as the old index knows it.
        if chunk.key.path in paths or chunk.key.path in before.paths
    }
    totals: Counter[str] = Counter()
    tallies = []
    for (path, symbol), chunk in definitions.items():
        verdicts = judge.verdicts(chunk)
        totals.update(
            {field.name: len(getattr(verdicts, field.name)) for field in fields(verdicts)}
        )
        if verdicts.false or verdicts.missed:
            tally = Tally(symbol, path, chunk.line, len(verdicts.false), len(verdicts.missed))
            tallies.append(tally)
    tallies.sort(key=lambda tally: -(tally.false + tally.missed))
    return ComparisonSummary(
        baseline=baseline,
        definitions=len(definitions),
        worst=tuple(tallies[:WORST_COUNT]),
        agreed=totals["agreed"],
        false=totals["false"],
        missed=totals["missed"],
        unconfirmed=totals["unconfirmed"],
        stale=totals["stale"],
    )


class _Judge:
    def __init__(self, before: OldGraph, now: NewGraph) -> None:
        self._before = before
        self._now = now
        self._with_known_callees: dict[str, set[Identity]] = {}

    def verdicts(self, callee: Chunk) -> _Verdicts:
        reported = set(self._before.callers(callee))
        agreed, missed, explained = set(), set(), set()
        for caller in self._now.callers.get(callee.key, ()):
            match = next((one for one in self._now.credited(caller) if one in reported), None)
            if match is None:
                missed.add(caller)
            else:
                agreed.add(caller)
                explained.add(match)
        rest = reported - explained
        if not callee.has_source:
            # Calls to a file that is absent look like calls to a library, which proves nothing.
            return _Verdicts(agreed, set(), missed, rest, set())
        false = rest & self._callers_with_known_callees(callee.name)
        rest -= false
        calls, absent = self._now.calls[callee.name], self._now.paths_without_source
        stale = {caller for caller in rest.difference(calls) if caller.path not in absent}
        return _Verdicts(agreed, false, missed, rest - stale, stale)

    def _callers_with_known_callees(self, name: str) -> set[Identity]:
        if name not in self._with_known_callees:
            calls = self._now.calls[name].items()
            self._with_known_callees[name] = {
                one for one, sites in calls if all(runs for _, runs in sites)
            }
        return self._with_known_callees[name]


def _paths(connection: sqlite3.Connection, languages: list[str]) -> set[str]:
    """The files that can call code in these languages. With none, those of the main one."""
    from indexer.query.snapshot import Snapshot

    callers = Snapshot(connection, None).families.up_to(languages)
    rows = connection.execute("SELECT path, language FROM files")
    return {path for path, language in rows if language in callers}


def _old_graph(
    connection: sqlite3.Connection, old: Path | None, name: str | None, paths: set[str]
) -> tuple[str, OldGraph]:
    if old is not None:
        with converted(old) as (copy, _), closing(sqlite3.connect(copy)) as other:
            return str(old), OldGraph(imported_edges(other, name))
    if connection.execute("SELECT 1 FROM imported_edges LIMIT 1").fetchall():
        return "the imported data", OldGraph(imported_edges(connection, name))
    return "matching by name", OldGraph(edges_by_name(connection, name, paths))


def _distinct(sites: list[Site]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(runs for _, runs in sites if runs))
