"""The two sides of a comparison, each as sets of callers.

Callers and callees are (path, qualified name) pairs: that is all that an old index shares with a
new one, as lines move. Definitions of one name in one file, such as overloads, count as one.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

_SURE = "confidence != 'possible' AND reason != 'bare_name'"


class Identity(NamedTuple):
    path: str
    qualified_name: str


class OldEdge(NamedTuple):
    path: str
    caller: str
    line: int
    target: str
    target_path: str | None


class Site(NamedTuple):
    line: int
    runs: str | None  # None if that is not known.


@dataclass(frozen=True, slots=True)
class Chunk:
    key: Identity
    name: str
    dotted_name: str
    kind: str
    line: int
    has_source: bool


class OldGraph:
    """Whom an old index would list as the callers of a definition."""

    def __init__(self, edges: Iterable[OldEdge]) -> None:
        self._callers: dict[tuple[str, str | None], dict[Identity, int]] = defaultdict(dict)
        self.paths: set[str] = set()
        for path, caller, line, target, target_path in edges:
            self.paths.add(path)
            self._callers[target, target_path].setdefault(Identity(path, caller), line)

    def callers(self, callee: Chunk) -> dict[Identity, int]:
        """Each with the line of its call. A recorded name matches the end of the dotted name."""
        path, qualified_name = callee.key
        found = dict(self._callers.get((qualified_name, path), {}))
        for start in re.finditer(r"^|\.|::", callee.dotted_name):
            found.update(self._callers.get((callee.dotted_name[start.end() :], None), {}))
        return found


class NewGraph:
    """The resolved calls of an index: all of them, or those that bear on one name."""

    def __init__(self, connection: sqlite3.Connection, name: str | None) -> None:
        self.chunks = {
            chunk_id: Chunk(
                Identity(path, qualified), short, f"{module}.{qualified}", kind, line, is_live
            )
            for chunk_id, path, module, qualified, short, kind, line, is_live in connection.execute(
                "SELECT chunks.id, path, module, qualified_name, name, kind, start_line,"
                " status != 'legacy' FROM chunks JOIN files ON files.id = file_id"
                " ORDER BY path, start_line"
            )
        }
        self._enclosing = {
            self.chunks[inner].key: self.chunks[outer].key
            for inner, outer in connection.execute("SELECT id, parent_id FROM chunks")
            if outer is not None and self.chunks[outer].kind != "module"
        }
        self.paths_without_source = {
            path
            for (path,) in connection.execute(
                "SELECT path FROM files WHERE status IN ('legacy', 'skipped')"
            )
        }
        self.callers: dict[Identity, dict[Identity, int]] = defaultdict(dict)
        self._read_callers(connection, name)
        # By called name, then by caller.
        self.calls: dict[str, dict[Identity, list[Site]]] = defaultdict(dict)
        self._read_calls(connection, name)

    def credited(self, caller: Identity) -> Iterator[Identity]:
        """Whom an old index may credit with a call: the caller, then the definitions around it."""
        yield caller
        while (outer := self._enclosing.get(caller, caller)) != caller:
            yield (caller := outer)

    def _read_callers(self, connection: sqlite3.Connection, name: str | None) -> None:
        named = "SELECT id FROM chunks WHERE name = :name"
        only = f"AND (callee_id IN ({named}) OR via_id IN ({named}))" if name else ""
        for caller_id, line, *callee_ids in connection.execute(
            "SELECT caller_id, line, callee_id, via_id FROM resolutions"
            f" JOIN call_sites ON id = site_id WHERE {_SURE} AND syntax != 'reference' {only}"
            " ORDER BY line",
            {"name": name},
        ):
            for callee_id in callee_ids:
                if callee_id is not None:
                    callers = self.callers[self.chunks[callee_id].key]
                    callers.setdefault(self.chunks[caller_id].key, line)

    def _read_calls(self, connection: sqlite3.Connection, name: str | None) -> None:
        for caller_id, called, line, outside_name, unresolved, callee_id in connection.execute(
            "SELECT caller_id, name, line, outside_name, unresolved, callee_id FROM call_sites"
            f" LEFT JOIN resolutions ON site_id = id AND {_SURE}"
            f" WHERE syntax = 'call' {'AND name = :name' if name else ''} ORDER BY line, rank",
            {"name": name},
        ):
            if unresolved and (callee_id is None or unresolved != "bare_name"):
                runs = None  # Neither a guess nor an outside name says what else it can run.
            elif callee_id is not None:
                runs = ":".join(self.chunks[callee_id].key)
            else:
                runs = outside_name or "outside code"
            for caller in self.credited(self.chunks[caller_id].key):
                self.calls[called].setdefault(caller, []).append(Site(line, runs))


def imported_edges(connection: sqlite3.Connection, name: str | None) -> list[OldEdge]:
    rows = connection.execute(
        "SELECT path, caller, line, target, target_path FROM imported_edges"
        f" {'WHERE name = :name' if name else ''} ORDER BY line",
        {"name": name},
    )
    return list(map(OldEdge._make, rows))


def edges_by_name(
    connection: sqlite3.Connection, name: str | None, paths: Container[str]
) -> list[OldEdge]:
    """The edges that a bare-name index of these files would hold."""
    rows = connection.execute(
        "SELECT path, qualified_name, line, site.name, NULL FROM call_sites AS site"
        " JOIN chunks ON chunks.id = caller_id JOIN files ON files.id = site.file_id"
        f" WHERE syntax = 'call' {'AND site.name = :name' if name else ''} ORDER BY line",
        {"name": name},
    )
    return [edge for edge in map(OldEdge._make, rows) if edge.path in paths]
