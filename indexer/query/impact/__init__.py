"""What a change to a symbol, or the changes since a revision, can affect.

1. A symbol, or `diff.py` from the files that `revision.py` finds to differ, gives a `Change`.
2. `widening.py` and `other_files.py` add what it may affect with no edge that says so.
3. `spread.py` follows it to the callers and triggers, and `query/selection` chooses the tests.
"""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from indexer.languages.conventions import Test
from indexer.languages.edits import Edit
from indexer.query.answers.impact import AffectedTrigger, Dependent, Impact
from indexer.query.causes import NAME_IS_UNRESOLVED
from indexer.query.change import Change, Removed
from indexer.query.completeness import (
    note_lack_of_reads,
    note_unseen_callers,
    note_unseen_users,
    rely_on_all_files,
    rely_on_files,
)
from indexer.query.coverage.summary import has_record
from indexer.query.edges import (
    Edge,
    as_call,
    bare,
    edges_into,
    edges_to,
    edges_where,
    one_per_site,
    touches_hidden_test,
)
from indexer.query.errors import UnknownSymbolError
from indexer.query.families import name_list
from indexer.query.impact import native
from indexer.query.impact.spread import Arrival, Spread
from indexer.query.impact.widening import Widener
from indexer.query.paging import Page
from indexer.query.selection import static
from indexer.query.selection.arguments import runner_arguments
from indexer.query.snapshot import CONFIDENCES, Chunk, Snapshot, as_symbol
from indexer.query.sources import Sources
from indexer.query.symbols import Target, find_symbol_or_variable
from indexer.query.symbols.written import last_name, path_and_name, tidy
from indexer.query.variables import StoredVariable, as_variable, uses_of, with_relatives
from indexer.query.wording import count, some
from indexer.vocabulary import Confidence, TriggerKind

_FOLLOW_MORE = "--min-confidence possible follows them."
_ROUTES_OF_HOOKS = "the routes that a hook runs for are not listed"
_CUT_SHORT = "more lies beyond --depth."


def impact_of_symbol(snapshot: Snapshot, symbol: str, depth: int | None, page: Page) -> Impact:
    try:
        target = find_symbol_or_variable(snapshot, symbol)
    except UnknownSymbolError:
        removed = [_removed_as_written(snapshot, tidy(symbol))]
        if not _broken_calls(snapshot, removed):
            raise
        return impact_of_change(snapshot, Change(removed=removed), depth, page)
    if not isinstance(target, Target):
        note_unseen_users(snapshot, (one.scope for one in target))
        uses = uses_of(snapshot, with_relatives(snapshot, target))
        note_lack_of_reads(snapshot, (use.access for use in uses))
        return impact_of_change(snapshot, _reassigned(snapshot, target), depth, page)
    spread = Spread(snapshot)
    sites = [] if target.chunks else edges_to(snapshot, target)
    contents = with_contents(snapshot, target.chunks + native.includers(snapshot, target.chunks))
    spread.run(contents, sites, target.name, depth)
    modules = [one for one in target.chunks if snapshot.conventions(one).runs_on_import(one)]
    change = Change(target.chunks, contents, on_import=modules)
    return _answer(snapshot, change, sites, spread, page, "" if target.chunks else target.name)


def _reassigned(snapshot: Snapshot, variables: list[StoredVariable]) -> Change:
    """The change that a diff finds when these variables get other values."""
    widener, sources = Widener(snapshot, Change(variables=variables)), Sources(snapshot)
    for module in dict.fromkeys(one.scope for one in variables if one.kind == "module"):
        text = "\n".join(sources.lines(module.path))
        edit = snapshot.conventions(module).edits.compare(module.path, text, text) or Edit()
        edit.assigned = {one.name for one in variables if one.scope == module}
        if edit.is_settings:
            widener.widen_for_settings(module.path)
        widener.widen_to_unseen_reads(module, edit)
    widener.finish()
    return widener.change


def impact_of_change(snapshot: Snapshot, change: Change, depth: int | None, page: Page) -> Impact:
    spread = Spread(snapshot)
    broken = one_per_site(_broken_calls(snapshot, change.removed) + change.misfits)
    spread.run(change.changed + change.also_affected, broken, "", depth, change.variables)
    return _answer(snapshot, change, broken, spread, page)


def with_contents(snapshot: Snapshot, chunks: list[Chunk]) -> list[Chunk]:
    """The chunks and every definition inside them."""
    found = list(chunks)
    for chunk in found:
        found += snapshot.children(chunk)
    return list(dict.fromkeys(found))


def removed_from(snapshot: Snapshot, path: str, qualified_name: str, name: str) -> Removed:
    outside_names = snapshot.conventions_at(path).names_once_removed(path, qualified_name)
    return Removed(
        f"{path}:{qualified_name}", name, frozenset(outside_names), snapshot.language_at(path)
    )


def _removed_as_written(snapshot: Snapshot, text: str) -> Removed:
    name = last_name(snapshot, text)
    if written := path_and_name(text):
        return removed_from(snapshot, written.owner, written.name, name)
    return Removed(text, name, frozenset())


def _broken_calls(snapshot: Snapshot, removed: list[Removed]) -> list[Edge]:
    if not removed:
        return []
    names = {one.name for one in removed}
    gone = {name for one in removed for name in one.outside_names}
    sources = Sources(snapshot)

    languages = snapshot.families.up_to(one.language or snapshot.languages[-1] for one in removed)

    def is_broken(edge: Edge) -> bool:
        if snapshot.chunk(edge.caller_id).language not in languages:
            return False
        if edge.outside_name:
            return edge.outside_name in gone
        if edge.name in names:
            return True
        if edge.unresolved != "missing_name":
            return False
        source = "\n".join(sources.lines(edge.path))
        return not names.isdisjoint(
            snapshot.conventions_at(edge.path).aliased_names(source, edge.name)
        )

    edges = edges_where(snapshot, "s.unresolved IN ('missing_name', 'missing_attribute')")
    called = set(snapshot.column("SELECT DISTINCT outside_name FROM call_sites"))
    for name in sorted(gone & called):
        edges += edges_where(snapshot, "s.outside_name = ?", name)
    edges = list(filter(is_broken, edges))
    edges += edges_into(snapshot, (row_id for one in removed for row_id in one.prototype_ids))
    sites = map(bare, one_per_site(edges))
    return [site for site in sites if not touches_hidden_test(snapshot, site)]


def _answer(
    snapshot: Snapshot,
    change: Change,
    sites: list[Edge],
    spread: Spread,
    page: Page,
    outside_name: str = "",
) -> Impact:
    """`sites` are the calls of the outside name or, if there is none, the broken ones."""
    broken = [] if outside_name else sites
    arrivals = sorted(
        (arrival for arrival in spread.arrivals.values() if arrival.chunk.kind != "lambda"),
        key=lambda arrival: (arrival.depth, arrival.chunk.order),
    )
    direct = [arrival for arrival in arrivals if arrival.depth == 1]
    indirect = [arrival for arrival in arrivals if arrival.depth > 1]
    paths = [one.scope.path for one in change.variables] + [one.chunk.path for one in arrivals]
    files = list(dict.fromkeys(paths))
    selection, observed = _selection(snapshot, change, sites, spread)
    tests, arguments = [test.id for test in selection.tests], runner_arguments(snapshot, selection)
    tests += native.tests(snapshot, [one.chunk for one in arrivals], selection.widened)
    triggers = _triggers(spread)
    totals = {
        "triggers": len(triggers),
        "changed": len(change.changed),
        "changed_variables": len(change.variables),
        "removed": len(change.removed),
        "broken_calls": len(broken),
        "direct_callers": len(direct),
        "indirect_callers": len(indirect),
        "affected_files": len(files),
        "affected_tests": len(tests),
        "selection": len(arguments),
    }
    if observed is not None:
        totals["observed_tests"] = len(observed.intersection(tests))
    for gap in _gaps(snapshot, change, spread, outside_name):
        snapshot.notice(f"Lower bound: {gap}")
    # The spread goes on from a hook to the users of its class, but cannot know who calls a
    # function that a decorator has registered. Those need a notice.
    product = [arrival for arrival in arrivals if not arrival.chunk.is_test]
    further = (arrival.chunk for arrival in product if arrival.depth)
    decorated = [chunk for chunk in further if snapshot.conventions(chunk).active_decorators(chunk)]
    loaded = [
        one.chunk
        for one in product
        if snapshot.conventions(one.chunk).is_loaded_by_name(one.chunk.path)
    ]
    start = [arrival.chunk for arrival in product if not arrival.depth]
    note_unseen_callers(snapshot, start + decorated + loaded)
    native.note_unseen_tests(snapshot, change.changed, selection.widened)
    rely_on_files(snapshot, files)
    rely_on_all_files(snapshot)
    return Impact(
        triggers=page.of(triggers),
        changed=tuple(as_symbol(chunk) for chunk in page.of(change.changed)),
        changed_variables=tuple(map(as_variable, page.of(change.variables))),
        removed=tuple(one.label for one in page.of(change.removed)),
        broken_calls=tuple(as_call(snapshot, edge) for edge in page.of(broken)),
        direct_callers=tuple(map(_dependent, page.of(direct))),
        indirect_callers=tuple(map(_dependent, page.of(indirect))),
        affected_files=page.of(files),
        affected_tests=page.of(tests),
        observed_tests=tuple(one for one in page.of(tests) if one in (observed or ())),
        selection=page.of(arguments),
        widened=tuple(selection.widened),
        totals=totals,
        next_offset=page.next_offset(range(max(totals.values()))),
    )


def _selection(
    snapshot: Snapshot, change: Change, sites: list[Edge], spread: Spread
) -> tuple[static.Selection, set[str] | None]:
    """With the ids of the tests that were seen to run what changed, if there is a record."""
    if not snapshot.tests:
        return static.Selection([], []), None
    places = [(one.caller_id, one.line) for one in sites]
    if has_record(snapshot):
        from indexer.query.selection import observed

        selection, seen = observed.select(snapshot, change, places)
    else:
        selection, seen = static.select(snapshot, change, places), None

    def listed(tests: list[Test]) -> static.Selection:
        near = (one for one in tests if any(start.id in spread.arrivals for start in one.starts))
        return static.Selection(list(near), [])

    if spread.is_cut_short or snapshot.min_confidence == "certain":
        return listed(selection.tests), seen  # The user has asked for less than is safe.
    # An answer that lists a test among the callers must not say that there is none to run.
    is_missed = seen is None and not (selection.tests or selection.widened)
    if is_missed and any(one.chunk.is_test for one in spread.arrivals.values()):
        return listed(static.all_tests(snapshot)), seen
    return selection, seen


def selection_notices(answer: Impact, min_confidence: Confidence) -> tuple[str, ...]:
    """Those that hold for the selection, which follows every guess unless it was narrowed."""
    if min_confidence == "certain" or any(one.endswith(_CUT_SHORT) for one in answer.notices):
        return answer.notices
    return tuple(
        one for one in answer.notices if not (one.endswith(_FOLLOW_MORE) or _ROUTES_OF_HOOKS in one)
    )


def _triggers(spread: Spread) -> list[AffectedTrigger]:
    found = [
        AffectedTrigger(trigger.kind, trigger.name, as_symbol(chunk), CONFIDENCES[doubt])
        for (chunk, trigger), doubt in spread.triggers.items()
    ]
    in_tests = {chunk.path for chunk, _ in spread.triggers if chunk.is_test}
    kinds = get_args(TriggerKind)

    def order(one: AffectedTrigger) -> tuple[bool, int, str, int, str]:
        path = one.symbol.path
        return path in in_tests, kinds.index(one.kind), path, one.symbol.start_line, one.name

    return sorted(found, key=order)


def _dependent(arrival: Arrival) -> Dependent:
    chunk, confidence = arrival.chunk, CONFIDENCES[arrival.doubt]
    return Dependent(
        chunk.qualified_name, chunk.path, arrival.line, arrival.through, arrival.depth, confidence
    )


def _gaps(snapshot: Snapshot, change: Change, spread: Spread, outside_name: str) -> Iterable[str]:
    """Where the change may go on, unseen. A call in what is affected anyway adds nothing."""
    reached = [arrival.chunk for arrival in spread.arrivals.values()]
    names = {chunk.name for chunk in reached if not snapshot.conventions(chunk).is_special(chunk)}
    names.update(one.name for one in change.removed)
    names.update([last_name(snapshot, outside_name)] if outside_name else ())
    languages = name_list(snapshot.families.up_to(chunk.language for chunk in reached))
    unresolved = [
        (name, f"{path}:{line}")
        for site_id, name, path, line, caller_id in snapshot.rows(
            f"""
            SELECT s.id, s.name, f.path, s.line, s.caller_id
            FROM call_sites s JOIN files f ON f.id = s.file_id
            WHERE {NAME_IS_UNRESOLVED} AND (? OR NOT f.is_test) AND f.language IN {languages}
            ORDER BY f.is_test, f.path, s.line
            """,
            snapshot.tests,
        )
        if name in names and caller_id not in spread.arrivals and site_id not in spread.followed
    ]
    if unresolved:
        first_places = dict(reversed(unresolved))
        commonest = Counter(name for name, _ in unresolved).most_common()
        places = [f"{name} ({number:,}, as at {first_places[name]})" for name, number in commonest]
        yield (
            f"{count(len(unresolved), 'unresolved call')} with the name of something affected: "
            f"{some(places, 3)}."
        )
    hops = (hop for hop in spread.less_confident if hop.caller_id not in spread.arrivals)
    if unsure := {hop.site_id: hop for hop in hops}.values():
        places = [f"{snapshot.chunk(hop.caller_id).path}:{hop.line}" for hop in unsure]
        yield (
            f"{count(len(unsure), 'call')} below the minimum confidence, at {some(places, 3)}. "
            f"{_FOLLOW_MORE}"
        )
    uses = (use for use in spread.less_confident_uses if use.user_id not in spread.arrivals)
    if places := list(dict.fromkeys(f"{use.path}:{use.line}" for use in uses)):
        yield (
            f"{count(len(places), 'use')} of a variable below the minimum confidence, at "
            f"{some(places, 3)}. {_FOLLOW_MORE}"
        )
    hooks = (chunk.qualified_name for chunk, trigger in spread.triggers if trigger.kind == "hook")
    if named := list(dict.fromkeys(hooks)):
        yield f"{_ROUTES_OF_HOOKS}: {some(named, 3)}."
    if spread.is_cut_short:
        yield _CUT_SHORT
