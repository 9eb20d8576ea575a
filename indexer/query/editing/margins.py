"""What an editor shows beside a file's definitions: who calls each, and which are dead."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from indexer.query.answers import Trigger
from indexer.query.calls import written_names
from indexer.query.edges import edges_into, is_sure, one_per_site, unresolved_named
from indexer.query.editing.answers import Finding, Found, Item, Span, Usage
from indexer.query.editing.navigation import incoming
from indexer.query.editing.texts import Texts
from indexer.query.ids import id_list
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.symbols import Target
from indexer.query.triggers import LISTED_TRIGGERS
from indexer.query.variables import variables_where
from indexer.vocabulary import Confidence


def usages(
    snapshot: Snapshot, texts: Texts, path: str, known: dict[int, Usage]
) -> Found[tuple[Span, Usage]]:
    """One for each function and method, apart from the tests that nothing calls.

    `known` keeps them by chunk while the index stays the same: editors ask after every keystroke.
    """
    namesakes: dict[tuple[str, str], list[Chunk]] = defaultdict(list)
    for chunk in snapshot.chunks("f.path = ? AND c.kind IN ('function', 'method')", path):
        types = snapshot.conventions(chunk).parameter_types(chunk)
        namesakes[chunk.qualified_name, types].append(chunk)
    found = []
    for target in (Target(name, chunks) for (name, _), chunks in namesakes.items()):
        main = target.main
        if name := texts.name(main):
            usage = known[main.id] = known.get(main.id) or _usage(snapshot, target)
            if usage.callers or usage.tests or not _is_run_by_tests(snapshot, main):
                found.append((name, usage))
    return Found(found)


def users(snapshot: Snapshot, texts: Texts, symbol: str, tests: bool) -> Found[Item]:
    """The tests, or the other callers, that a `Usage` counts."""
    found = incoming(snapshot, texts, symbol)
    items = [i for i in found.items if _is_test(snapshot, snapshot.chunk_of(i.symbol)) == tests]
    return replace(found, items=items)


def _is_test(snapshot: Snapshot, chunk: Chunk) -> bool:
    return bool(chunk.is_test) and snapshot.conventions(chunk).is_test_case(chunk)


def _is_run_by_tests(snapshot: Snapshot, chunk: Chunk) -> bool:
    return bool(chunk.is_test) and snapshot.conventions(chunk).is_run_by_tests(chunk)


def _usage(snapshot: Snapshot, target: Target) -> Usage:
    edges = edges_into(snapshot, target.ids)
    calls = one_per_site(edge for edge in edges if edge.is_call)
    sure = [edge for edge in calls if is_sure(snapshot, edge)]
    snapshot.load(edge.caller_id for edge in sure)
    surest: dict[Chunk, Confidence] = {}
    for edge in sorted(sure, key=lambda edge: edge.doubt):
        caller = snapshot.host(snapshot.chunk(edge.caller_id))
        surest.setdefault(caller, edge.confidence or "certain")
    tests = {caller for caller in surest if _is_test(snapshot, caller)}
    others = {edge.site_id for edge in calls}
    named = unresolved_named(snapshot, written_names(snapshot, target), target.chunks)
    others.update(edge.site_id for edge in named)
    ids = id_list(target.ids)
    sql = f"SELECT DISTINCT kind, name FROM {LISTED_TRIGGERS} WHERE definition_id IN {ids}"
    triggers = tuple(Trigger(*row) for row in sorted(snapshot.rows(sql)))
    conventions, main = snapshot.conventions(target.main), target.main
    is_called = bool(triggers) or len(surest) > len(tests)
    return Usage(
        as_symbol(main),
        dict(Counter(surest[caller] for caller in surest if caller not in tests)),
        dict(Counter(surest[caller] for caller in surest if caller in tests)),
        len(others.difference(edge.site_id for edge in sure)),
        len({edge.site_id for edge in edges if not edge.is_call and is_sure(snapshot, edge)}),
        triggers,
        not is_called and bool(conventions.unseen_caller(main) or conventions.role(main)),
    )


def dead_names(
    snapshot: Snapshot, texts: Texts, path: str, findings: Sequence[Finding]
) -> Found[tuple[Span, Finding]]:
    """They are sought by name, as a save may have moved them since they were found."""
    by_name = {finding.name: finding for finding in findings}
    spans = [
        (texts.name(chunk), by_name[chunk.qualified_name])
        for chunk in snapshot.chunks("f.path = ?", path)
        if chunk.qualified_name in by_name
    ]
    spans += (
        (texts.assigned(path, one.line, one.name), by_name[one.qualified_name])
        for one in variables_where(snapshot, "f.path = ? AND v.kind = 'module'", path)
        if one.qualified_name in by_name
    )
    return Found([(span, finding) for span, finding in spans if span])
