"""Lead tests from the requests that the index could not follow to their end."""

from indexer.languages.conventions import Redirect
from indexer.query.causes import IS_OPEN_REQUEST
from indexer.query.selection import nodes
from indexer.query.selection.graph import Graph
from indexer.query.selection.nodes import Node


def add_open_requests(graph: Graph) -> None:
    following = set()  # The languages of the requests that follow redirects.
    for caller_id, line, cause in graph.snapshot.rows(
        f"SELECT DISTINCT caller_id, line, unresolved FROM call_sites s WHERE {IS_OPEN_REQUEST}"
    ):
        graph.add(caller_id, line, nodes.ANY_ROUTE if cause == "unknown_route" else nodes.FOLLOWING)
        if cause == "unknown_redirect":
            following.add(graph.chunks[caller_id].language)
    for language in following:
        redirects = graph.snapshot.conventions_of(language).redirects()
        if redirects is None:
            graph.flow.add(nodes.FOLLOWING, nodes.ANY_ROUTE)
        else:
            _add_redirects(graph, list(redirects))


def _add_redirects(graph: Graph, redirects: list[Redirect]) -> None:
    """A test that follows redirects goes on from each one that it comes to."""
    unchained = [
        r for r in redirects if not r.may_be_chained and r.scope.kind in ("function", "method")
    ]
    for scope_id in {one.scope.id for one in unchained}:
        graph.flow.add_twin(nodes.runs(scope_id), nodes.asked(scope_id))
    for one in redirects:
        for target in _targets(graph, one):
            if one in unchained:
                graph.flow.add(nodes.asked(one.scope.id), target, guard=nodes.FOLLOWING)
            else:
                graph.add(one.scope.id, one.line, target, guard=nodes.FOLLOWING)


def _targets(graph: Graph, redirect: Redirect) -> set[Node]:
    if redirect.runs is None:
        return {nodes.ANY_ROUTE}
    classes = (one.parent_id or 0 for one in redirect.runs if one.kind == "method")
    return {*map(graph.origins.used, redirect.runs), *map(nodes.object_of, classes)}
