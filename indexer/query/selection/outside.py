"""Lead tests from the calls that leave the workspace, or whose callee is not known."""

from collections.abc import Sequence
from functools import cache

from indexer.languages.conventions import Chunk, OutsideEffect
from indexer.query.ids import id_list, ids_in
from indexer.query.selection import nodes
from indexer.query.selection.graph import CALLER, Graph
from indexer.query.selection.nodes import Node
from indexer.query.sources import Sources

_SITES_BY_NAME = """
    SELECT outside_name, group_concat(id) FROM call_sites WHERE outside_name NOT NULL GROUP BY 1
"""


def add_outside_calls(graph: Graph) -> None:
    snapshot, sources = graph.snapshot, Sources(graph.snapshot)

    @cache
    def effect_of(language: str, name: str) -> OutsideEffect | None:
        return snapshot.conventions_of(language).outside_effect(name)

    site_ids = [
        site_id
        for name, sites in snapshot.rows(_SITES_BY_NAME)
        if any(effect_of(language, name) for language in snapshot.languages)
        for site_id in ids_in(sites)
    ]
    for caller_id, name, line, col, end_line, end_col in snapshot.rows(
        "SELECT caller_id, outside_name, line, col, end_line, end_col FROM call_sites"
        f" WHERE id IN {id_list(site_ids)}"
    ):
        caller = graph.chunks[caller_id]
        effect = effect_of(caller.language, name)
        if effect == "checks":
            graph.checks[caller_id].append(((line, col), (end_line, end_col)))
        elif effect == "stores":
            graph.stored.add(caller_id)
        elif effect:
            lines = sources.lines(caller.path)
            call = "\n".join(lines[line - 1 : end_line]).encode()[col:].decode(errors="replace")
            for target in _targets(graph, caller, effect, call, lines):
                graph.add(caller_id, line, target)


def _targets(
    graph: Graph, caller: Chunk, effect: OutsideEffect, call: str, lines: Sequence[str]
) -> list[Node]:
    conventions = graph.snapshot.conventions(caller)
    # What the product itself requests or starts is something else, unless it names a script.
    if effect == "requests":
        return [nodes.ANY_ROUTE] if caller.is_test else []
    if effect == "spawns" and not caller.is_test:
        started = conventions.started_by(call, graph.origins.modules.values())
        return [nodes.runs(one.id) for one in started]
    if effect == "spawns" and conventions.starts_other_program(call):
        return []
    if effect == "fetches":
        if not (owner := conventions.fetched_from(call, lines)):
            return []
        cls = caller
        while cls.kind != "class" and cls.parent_id:
            cls = graph.chunks[cls.parent_id]
        if owner == "self" and cls.kind == "class":
            hierarchy = graph.snapshot.hierarchy
            relatives = {
                one.id for heir in hierarchy.family(cls) for one in hierarchy.lineage(heir)
            }
            return list(map(nodes.any_member, relatives))
        return [nodes.effect(effect), *map(nodes.named, conventions.names_given(call))]
    return [nodes.effect(effect)]


def add_unresolved_calls(graph: Graph) -> None:
    source = (
        f"call_sites s {CALLER} WHERE s.unresolved IN ('unknown_receiver', 'missing_attribute')"
    )
    for places, (name,) in graph.places_by("+s.name", "s.line", source):
        graph.add_all(places, nodes.named(name))
