"""Who calls a symbol, and what it calls."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from indexer.query.answers import Call, Calls, Connections, Hidden
from indexer.query.completeness import (
    note_lack_of_definition,
    note_unseen_callers,
    rely_on_all_files,
    rely_on_files,
)
from indexer.query.edges import (
    Edge,
    as_call,
    bare,
    edges_from,
    edges_into,
    edges_to,
    is_shown,
    is_sure,
    one_per_site,
    touches_hidden_test,
    unresolved_named,
)
from indexer.query.errors import UnknownSymbolError
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.symbols import Target, find_definition, find_symbol
from indexer.query.symbols.written import last_name, tidy
from indexer.query.triggers import requests_that_may_reach
from indexer.query.wording import count


class Branch(NamedTuple):
    edge: Edge
    depth: int


Tree = list[Branch]  # Each comes before those that its edge leads to.


def callers(
    snapshot: Snapshot, symbol: str, depth: int, references: bool, unresolved: bool, page: Page
) -> Calls:
    try:
        target = find_symbol(snapshot, symbol)
    except UnknownSymbolError:
        # What was deleted has no definition, but may well have calls.
        if not (unresolved and unresolved_named(snapshot, [last_name(snapshot, tidy(symbol))], ())):
            raise
        target = Target(last_name(snapshot, tidy(symbol)), [])
    if unresolved:
        rely_on_all_files(snapshot)
        return _listing(snapshot, target, _unresolved_callers(snapshot, target), page)
    return _answer(snapshot, target, *caller_tree(snapshot, target, depth, references), page)


def callees(
    snapshot: Snapshot, symbol: str, depth: int, references: bool, unresolved: bool, page: Page
) -> Calls:
    target = find_definition(snapshot, symbol)
    if unresolved:
        rely_on_files(snapshot, (chunk.path for chunk in target.chunks))
        edges = one_per_site(edges_from(snapshot, bodies(snapshot, target)))
        return _listing(snapshot, target, [bare(edge) for edge in edges if edge.unresolved], page)
    return _answer(snapshot, target, *callee_tree(snapshot, target, depth, references), page)


def connections(snapshot: Snapshot, symbol: str, depth: int, page: Page) -> Connections:
    target = find_symbol(snapshot, symbol)
    incoming, hidden_callers = caller_tree(snapshot, target, depth, references=False)
    outgoing, hidden_callees = callee_tree(snapshot, target, 1, references=False)
    incoming.sort(key=lambda branch: branch.depth)
    direct = [branch for branch in incoming if branch.depth == 1]
    indirect = incoming[len(direct) :]
    places = [chunk.path for chunk in target.chunks] + [edge.path for edge, _ in incoming]
    files = list(dict.fromkeys(places))
    return Connections(
        name=target.name,
        symbol=target.symbol,
        direct_callers=_calls(snapshot, page.of(direct)),
        indirect_callers=_calls(snapshot, page.of(indirect)),
        direct_callees=_calls(snapshot, page.of(outgoing)),
        affected_files=page.of(files),
        totals={
            "direct_callers": len(direct),
            "indirect_callers": len(indirect),
            "direct_callees": len(outgoing),
            "affected_files": len(files),
        },
        next_offset=page.next_offset(direct, indirect, outgoing, files),
        hidden_callers=hidden_callers,
        hidden_callees=hidden_callees,
    )


def bodies(snapshot: Snapshot, target: Target) -> list[int]:
    """The chunks whose calls are the target's. A class makes the calls of its methods."""
    classes = [chunk for chunk in target.chunks if chunk.kind == "class"]
    return target.ids + [member.id for cls in classes for member in snapshot.children(cls)]


def unresolved_calls_of(snapshot: Snapshot, chunks: Iterable[Chunk]) -> list[Edge]:
    """The unresolved sites that bear the name of any of the chunks, or may request one."""
    chunks = list(chunks)
    targets = (Target(chunk.qualified_name, [chunk]) for chunk in chunks)
    names = {name for target in targets for name in written_names(snapshot, target)}
    return unresolved_named(snapshot, names, chunks) + requests_that_may_reach(snapshot, chunks)


def caller_tree(
    snapshot: Snapshot, target: Target, depth: int, references: bool
) -> tuple[Tree, Hidden]:
    def select(edges: list[Edge]) -> list[Edge]:
        shown = one_per_site(edge for edge in edges if is_shown(snapshot, edge, references))
        return sorted(shown, key=lambda edge: edge.confidence == "possible")

    def above(caller_id: int) -> list[Edge]:
        expanded.append(host := snapshot.host(snapshot.chunk(caller_id)))
        deeper.extend(edges := edges_into(snapshot, {caller_id, host.id}))
        return select(edges)

    edges = edges_to(snapshot, target)
    direct = select(edges)
    listed = {edge.site_id for edge in direct}
    left_out = one_per_site(edge for edge in edges if edge.site_id not in listed)
    hidden = Counter(_why_hidden(snapshot, edge) for edge in left_out)
    sites = {edge.site_id for edge in edges}
    hidden["unresolved"] = sum(
        edge.site_id not in sites and not touches_hidden_test(snapshot, edge)
        for edge in _unresolved_sites(snapshot, target)
    )
    expanded: list[Chunk] = []
    deeper: list[Edge] = []
    tree = _grow(direct, target.ids, depth, lambda edge: edge.caller_id, above)
    deeper += unresolved_calls_of(snapshot, expanded)
    sites.update(edge.site_id for edge, _ in tree)
    _note_deeper(snapshot, [edge for edge in deeper if edge.site_id not in sites])
    rely_on_all_files(snapshot)
    rely_on_files(snapshot, [chunk.path for chunk in target.chunks] + [e.path for e, _ in tree])
    note_unseen_callers(snapshot, target.chunks, expanded)
    return tree, Hidden(**hidden)


def callee_tree(
    snapshot: Snapshot, target: Target, depth: int, references: bool
) -> tuple[Tree, Hidden]:
    def select(edges: list[Edge]) -> list[Edge]:
        shown = (edge for edge in edges if edge.callee_id and is_shown(snapshot, edge, references))
        # Classes that share a constructor give a row each.
        return list({(edge.site_id, edge.callee_id): edge for edge in shown}.values())

    def below(callee_id: int) -> list[Edge]:
        callee = snapshot.chunk(callee_id)
        # Constructing a class does not run its body.
        edges = [] if callee.kind == "class" else edges_from(snapshot, [callee_id])
        deeper.extend(edge for edge in edges if edge.is_open or not is_sure(snapshot, edge))
        return select(edges)

    edges = edges_from(snapshot, bodies(snapshot, target))
    direct = select(edges)
    outside = (bare(edge) for edge in one_per_site(edges) if edge.outside_name)
    direct += [edge for edge in outside if is_shown(snapshot, edge, references)]
    listed = {(edge.site_id, edge.callee_id) for edge in direct}
    left_out = {
        (edge.site_id, _why_hidden(snapshot, edge))
        for edge in edges
        if (edge.site_id, edge.callee_id) not in listed
    }
    # A call that is listed by a guess, or by an outside name, can still run something else.
    counted = {site_id for site_id, _ in left_out}
    left_out |= {(e.site_id, "unresolved") for e in edges if e.is_open and e.site_id not in counted}
    deeper: list[Edge] = []
    tree = _grow(direct, target.ids, depth, lambda edge: edge.callee_id, below)
    _note_deeper(snapshot, deeper)
    rely_on_files(snapshot, (chunk.path for chunk in target.chunks))
    rely_on_files(snapshot, (snapshot.chunk(e.callee_id).path for e, _ in tree if e.callee_id))
    return tree, Hidden(**Counter(why for _, why in left_out))


def _note_deeper(snapshot: Snapshot, edges: list[Edge]) -> None:
    """`Hidden` counts only direct calls."""
    if sites := {e.site_id for e in edges if e.is_call and not touches_hidden_test(snapshot, e)}:
        snapshot.notice(
            f"The deeper levels may lack {count(len(sites), 'unresolved or less sure call')}."
        )


def _why_hidden(snapshot: Snapshot, edge: Edge) -> str:
    """The field of `Hidden` that counts an edge."""
    if touches_hidden_test(snapshot, edge):
        return "in_tests"
    if not edge.is_call:
        return "references"
    return "unresolved" if is_sure(snapshot, edge) else "less_confident"


def _grow(
    direct: list[Edge],
    roots: list[int],
    depth: int,
    far_end: Callable[[Edge], int | None],
    expand: Callable[[int], list[Edge]],
) -> Tree:
    """Expand each definition once, under the first of the edges nearest to the root."""
    if depth <= 1:
        return [Branch(edge, 1) for edge in direct]
    seen, level = set(roots), direct
    branches: dict[int, list[Edge]] = {}  # By identity: a lambda's host can repeat an edge.
    for _ in range(1, depth):
        deeper = []
        for edge in level:
            if (end := far_end(edge)) is not None and end not in seen:
                seen.add(end)
                branches[id(edge)] = expand(end)
                deeper += branches[id(edge)]
        if not (level := deeper):
            break
    tree: Tree = []
    stack = [Branch(edge, 1) for edge in reversed(direct)]
    while stack:
        edge, edge_depth = entry = stack.pop()
        tree.append(entry)
        stack += [Branch(below, edge_depth + 1) for below in reversed(branches.get(id(edge), ()))]
    return tree


def written_names(snapshot: Snapshot, target: Target) -> list[str]:
    """The names that a call of the target bears."""
    if not target.chunks:
        return [last_name(snapshot, target.name)]
    method, owner = target.main, snapshot.parent(target.main)
    if owner and owner.kind == "class" and snapshot.conventions(method).is_called_as_class(method):
        return [method.name, *(cls.name for cls in snapshot.hierarchy.family(owner))]
    return [method.name]


def _unresolved_sites(snapshot: Snapshot, target: Target) -> list[Edge]:
    # An outside name has no language of its own, so its callers' languages count.
    of = target.chunks or [snapshot.chunk(edge.caller_id) for edge in edges_to(snapshot, target)]
    named = unresolved_named(snapshot, written_names(snapshot, target), of)
    if not of:
        family, _ = snapshot.families.unresolved(last_name(snapshot, target.name))
        own = [edge for edge in named if snapshot.chunk(edge.caller_id).language in family]
        if others := len(named) - len(own):
            snapshot.remark(f"Left out: {count(others, 'call')} in other languages (--language).")
        named = own
    return named + requests_that_may_reach(snapshot, target.chunks)


def _unresolved_callers(snapshot: Snapshot, target: Target) -> list[Edge]:
    """The unresolved sites of the target's name, with the target where it is a guess of theirs."""
    guesses = {edge.site_id: edge for edge in edges_into(snapshot, target.ids)}
    edges = _unresolved_sites(snapshot, target)
    return [guesses.get(edge.site_id, edge) for edge in edges]


def _listing(snapshot: Snapshot, target: Target, edges: list[Edge], page: Page) -> Calls:
    tree = [Branch(edge, 1) for edge in edges if not touches_hidden_test(snapshot, edge)]
    return _answer(snapshot, target, tree, Hidden(in_tests=len(edges) - len(tree)), page)


def _answer(snapshot: Snapshot, target: Target, tree: Tree, hidden: Hidden, page: Page) -> Calls:
    note_lack_of_definition(snapshot, target.chunks)
    calls = _calls(snapshot, page.of(tree))
    return Calls(target.name, target.symbol, calls, len(tree), page.next_offset(tree), hidden)


def _calls(snapshot: Snapshot, tree: Iterable[Branch]) -> tuple[Call, ...]:
    return tuple(as_call(snapshot, edge, depth) for edge, depth in tree)
