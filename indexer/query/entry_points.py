"""The definitions with a trigger or no caller, ranked by how much they set in motion."""

from collections import Counter, defaultdict
from typing import get_args

from indexer.languages.conventions import Role
from indexer.query.answers import Category, EntryPoint, EntryPoints, Trigger
from indexer.query.completeness import rely_on_all_files
from indexer.query.errors import QueryError
from indexer.query.paging import Page
from indexer.query.reach import reach_sizes
from indexer.query.roles import Place, Roles, Usage, is_script
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.triggers import Triggers
from indexer.workspace import load_settings


def entry_points(snapshot: Snapshot, category: Category | None, page: Page) -> EntryPoints:
    if category is not None and category not in get_args(Category):
        raise QueryError(f"The category must be one of {', '.join(get_args(Category))}.")
    chunks = snapshot.chunks("? OR NOT f.is_test", snapshot.tests)
    # Overloads, accessors and conditional definitions are one symbol, used if any part is.
    symbols: dict[tuple[int, str], Chunk] = {}
    for chunk in sorted(chunks, key=lambda chunk: "overload" in chunk.traits):
        symbols.setdefault((chunk.file_id, chunk.qualified_name), chunk)
    hosts = map(snapshot.host, chunks)
    symbol_of = {
        chunk.id: symbols[host.file_id, host.qualified_name].id
        for chunk, host in zip(chunks, hosts, strict=True)
    }
    usage, callees = _read_usage(snapshot, symbol_of)
    patterns = load_settings(snapshot.root).entry_points if snapshot.root else ()
    roles = Roles(snapshot, usage, patterns).classify(list(symbols.values()))
    triggers: dict[int, list[Trigger]] = {}
    for row_id, own in Triggers(snapshot).by_definition.items():
        if row_id in symbol_of:
            triggers.setdefault(symbol_of[row_id], []).extend(own)
    _add_triggered(snapshot, roles, triggers)
    listed = [chunk for chunk in roles if category in (None, roles[chunk].category)]
    reach = reach_sizes(callees, [chunk.id for chunk in listed])
    # Tests reach the most, and are rarely what a reader is looking for.
    listed.sort(key=lambda chunk: (chunk.is_test, -reach[chunk.id], chunk.order))
    totals = Counter(role.category for role in roles.values())
    rely_on_all_files(snapshot)
    return EntryPoints(
        tuple(
            EntryPoint(as_symbol(c), *roles[c], reach[c.id], tuple(triggers.get(c.id, ())))
            for c in page.of(listed)
        ),
        len(listed),
        page.next_offset(listed),
        {name: totals[name] for name in get_args(Category)},
    )


def _add_triggered(
    snapshot: Snapshot, roles: dict[Chunk, Role], triggers: dict[int, list[Trigger]]
) -> None:
    """A definition with a trigger is a way in, even if the workspace calls it too."""
    for row_id, (first, *_) in triggers.items():
        chunk = snapshot.chunk(row_id)
        if chunk not in roles or roles[chunk].category not in ("script", "test", "framework"):
            roles[chunk] = Role("framework", f"run as a {first.kind}")
        owner = snapshot.parent(chunk)
        is_doubted = owner in roles and roles[owner].category in ("unused", "uncertain")
        if owner and owner.kind == "class" and is_doubted:
            del roles[owner]


def _read_usage(snapshot: Snapshot, symbol_of: dict[int, int]) -> tuple[Usage, dict[int, set[int]]]:
    """How each symbol is used, and the symbols that each calls."""
    usage = Usage(set(), set(), {})
    callees: dict[int, set[int]] = defaultdict(set)
    rows = snapshot.rows(
        f"""
        SELECT s.caller_id, r.callee_id, r.via_id, s.line, s.syntax,
            s.syntax != 'reference' OR r.evidence = 'fixture',
            r.confidence != 'possible' OR r.reason = 'bare_name'
        FROM resolutions r JOIN call_sites s ON s.id = r.site_id WHERE {snapshot.accepted_sql()}
        """
    )
    for caller_id, callee_id, via_id, line, syntax, is_call, is_derived in rows:
        if caller_id not in symbol_of or callee_id not in symbol_of:
            continue
        caller = snapshot.chunk(symbol_of[caller_id])
        # A guess keeps a function alive, but would make every call tree the whole workspace.
        if is_call and is_derived and symbol_of[callee_id] != caller.id:
            callees[caller.id].add(symbol_of[callee_id])
        for used in symbol_of[callee_id], symbol_of.get(via_id):
            if used is None or used == caller.id:
                continue
            if not is_call:
                place = Place(caller.path, line)
                usage.referenced[used] = min(place, usage.referenced.get(used, place))
            elif syntax == "call" and is_script(snapshot, caller):
                usage.called_by_script.add(used)
            else:
                usage.called.add(used)
    return usage, callees
