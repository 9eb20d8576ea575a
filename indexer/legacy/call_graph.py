"""Read a call-graph JSON of claude-context-local into the rows of revision 0001.

Invariant: every edge is accounted for, as a row, a repeat, a skip with its reason, or no call.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import splitext
from typing import Any, NamedTuple

from indexer.languages import language_of
from indexer.legacy.nodes import Definition, Node, definitions_of, parse_id
from indexer.legacy.results import OldIndexError
from indexer.query.surrogates import without_surrogates

NEWEST_SCHEMA = 2


class ChunkRow(NamedTuple):
    id: int
    path: str
    kind: str
    name: str
    parent_name: str
    start_line: int
    end_line: int


class EdgeRow(NamedTuple):
    caller_id: int
    line: int
    callee_name: str
    callee_path: str | None


class _Call(NamedTuple):
    caller: Node
    line: int
    target: str


@dataclass(slots=True)
class Account:
    """What became of an old index's edges on the way to revision 0001."""

    format: str
    call_edges: int = 0
    merged: int = 0
    other_edges: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class CallGraph:
    chunks: list[ChunkRow]
    edges: list[EdgeRow]
    account: Account


def read_call_graph(path: Path) -> CallGraph:
    document = _load(path)
    edges = [edge if isinstance(edge, dict) else {} for edge in document["edges"]]
    # A later edge overwrote `type`, but only ever added to the keys.
    calls = [edge for edge in edges if "is_method" in edge or edge.get("type") in ("calls", None)]
    account = Account(_format(document, calls), len(calls), other_edges=len(edges) - len(calls))

    languages = _languages(document["nodes"], calls)
    python = (node for node, language in languages.items() if language == "python")
    definitions = definitions_of(node for node in python if not node.is_outside)
    ids = {one: number for number, one in enumerate(dict.fromkeys(definitions.values()), 1)}

    usable = []
    for edge in calls:
        node, target = parse_id(_text(edge.get("source"))), _text(edge.get("target"))
        if node is None or not target:
            account.skipped["the edge lacks a well-formed caller or target"] += 1
        elif node.is_outside:
            account.skipped["the caller's path leads out of the workspace"] += 1
        elif node not in definitions:
            account.skipped["the caller is not Python"] += 1
        else:
            line = edge.get("line")
            usable.append(_Call(node, line if isinstance(line, int) else 1, target))

    rows: dict[EdgeRow, None] = {}
    seen: set[tuple[Definition, str, str | None]] = set()
    # Stale nodes come last: their edges count only if the newest node lacks them.
    for node, line, target in sorted(usable, key=lambda call: _is_stale(call.caller, definitions)):
        caller, callee = definitions[node], _callee(target, definitions)
        if not (_is_stale(node, definitions) and (caller, *callee) in seen):
            rows[EdgeRow(ids[caller], caller.file_line(node, line), *callee)] = None
        seen.add((caller, *callee))
    account.merged = len(usable) - len(rows)
    return CallGraph([_chunk_row(ids[one], one) for one in ids], list(rows), account)


def _load(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())  # This also reads a BOM, and UTF-16.
    except (ValueError, RecursionError) as error:
        raise OldIndexError(
            f"{path} is cut short or is not valid JSON ({error}). Nothing was changed. "
            "Use a whole copy of it, or run `indexer rebuild` to index the source instead."
        ) from error
    if not isinstance(document, dict) or not all(
        isinstance(document.get(key), list) for key in ("nodes", "edges")
    ):
        raise OldIndexError(
            f"{path} is JSON, but not a call graph with lists of `nodes` and `edges`. "
            "Name the old index's file that ends in `_call_graph.json`."
        )
    version = _schema_version(document)
    if version not in range(1, NEWEST_SCHEMA + 1):
        raise OldIndexError(
            f"{path} has graph schema {version}, and the newest that this indexer reads is "
            f"{NEWEST_SCHEMA}. Upgrade callgraph-indexer, or run `indexer rebuild` to index the "
            "source instead."
        )
    ids = (_text(node.get("id")) for node in document["nodes"] if isinstance(node, dict))
    if (document["nodes"] or document["edges"]) and not any(map(parse_id, ids)):
        raise OldIndexError(
            f"{path} is a graph, but no node's id has the form `path:first-last:kind:name`. "
            "Name the old index's file that ends in `_call_graph.json`."
        )
    return document


def _schema_version(document: dict[str, Any]) -> object:
    graph = document.get("graph")
    return graph.get("schema_version", 1) if isinstance(graph, dict) else 1


def _format(document: dict[str, Any], calls: list[dict[str, Any]]) -> str:
    if _schema_version(document) == 2:
        return "multigraph JSON"
    return "qualified JSON" if any("is_resolved" in edge for edge in calls) else "bare JSON"


def _languages(nodes: list[Any], calls: list[dict[str, Any]]) -> dict[Node, str]:
    """Each chunk's language, oldest first. A Windows id and its twin with `/` are one chunk."""
    described = [(node.get("id"), node.get("language")) for node in nodes if isinstance(node, dict)]
    ends = (_text(edge.get(end)) for edge in calls for end in ("source", "target"))
    mentioned = [(text, None) for text in dict.fromkeys(ends)]
    languages: dict[Node, str] = {}
    for text, language in described + mentioned:
        if node := parse_id(_text(text)):
            claimant = language_of(node.path) if splitext(node.path)[1] else None
            by_suffix = claimant.name if claimant else ""
            languages[node] = _text(language) or languages.get(node, by_suffix)
    return languages


def _is_stale(node: Node, definitions: dict[Node, Definition]) -> bool:
    return node not in definitions[node].nodes


def _callee(target: str, definitions: dict[Node, Definition]) -> tuple[str, str | None]:
    node = parse_id(target)
    if node is None:
        return target, None
    if node in definitions:
        return definitions[node].qualified_name, node.path
    return node.name or target, None


def _chunk_row(number: int, definition: Definition) -> ChunkRow:
    parent_name, _, name = definition.qualified_name.rpartition(".")
    span = definition.start, definition.end
    # An empty parent, unlike NULL, tells the migration that the search for a class is over.
    return ChunkRow(number, definition.path, definition.kind, name, parent_name, *span)


def _text(value: object) -> str:
    return without_surrogates(value) if isinstance(value, str) else ""
