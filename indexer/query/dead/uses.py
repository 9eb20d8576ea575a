"""Which definition or constant uses which.

Both are nodes: a definition by its chunk's id, and a constant by its variable's id, negated.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from indexer.query.ids import id_list, ids_in
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.variables import StoredVariable, variables_where

_ASSIGNMENTS = """
    SELECT v.id, v.scope_id, u.line, u.end_line
    FROM variables v JOIN variable_uses u ON u.variable_id = v.id
    WHERE v.kind = 'module' AND u.user_id = v.scope_id AND u.access = 'write'
"""
_TOP_LEVEL_CALLS = """
    SELECT s.caller_id, s.line, s.outside_name FROM chunks c JOIN call_sites s ON s.caller_id = c.id
    WHERE c.parent_id IS NULL AND s.syntax != 'reference'
"""
_EDGES = """
    chunks c CROSS JOIN call_sites s ON s.caller_id = c.id
    CROSS JOIN resolutions r ON r.site_id = s.id
    WHERE c.id NOT IN {left_out} AND r.callee_id NOT IN {left_out}
"""
# In a function the line makes no difference, so all its sites take one row.
_USES_OF_FUNCTIONS = f"""
    SELECT c.id, group_concat(r.callee_id), group_concat(r.via_id)
    FROM {_EDGES} AND c.kind NOT IN ('module', 'class', 'lambda') GROUP BY c.id
"""
_OTHER_USES = f"""
    SELECT c.id, s.line, s.syntax != 'reference', r.callee_id, r.via_id, r.reason = 'framework'
    FROM {_EDGES} AND c.kind IN ('module', 'class', 'lambda')
"""


class Constant(NamedTuple):
    variable: StoredVariable
    spans: list[tuple[int, int]]  # The first and last line of each assignment.


class Uses:
    def __init__(self, snapshot: Snapshot, languages: Iterable[str]) -> None:
        self._snapshot = snapshot
        wanted = set(languages)
        chunks = [
            chunk
            for chunk in snapshot.read_all_chunks().values()
            if chunk.language in wanted and (snapshot.tests or not chunk.is_test)
        ]
        self._chunks = {chunk.id: chunk for chunk in chunks}
        # Overloads, accessors and conditional definitions are one symbol, used if any part is.
        by_name: dict[tuple[int, str], Chunk] = {}
        for chunk in sorted(chunks, key=lambda chunk: "overload" in chunk.traits):
            if chunk.kind != "lambda":
                by_name.setdefault((chunk.file_id, chunk.qualified_name), chunk)
        self.symbols = {chunk.id: chunk for chunk in by_name.values()}
        self.symbol_of = {
            chunk.id: by_name[host.file_id, host.qualified_name].id
            for chunk, host in zip(chunks, map(snapshot.host, chunks), strict=True)
        }
        self.modules = {chunk.path: chunk for chunk in chunks if chunk.parent_id is None}
        self.parts: dict[int, list[Chunk]] = defaultdict(list)
        for chunk in chunks:
            if chunk.parent_id is not None and chunk.kind != "lambda":
                self.parts[self.symbol_of[chunk.id]].append(chunk)
        self.constants: dict[int, Constant] = {}
        self._constant_at: dict[tuple[int, int], int] = {}  # By module and line.
        self.used: dict[int, set[int]] = defaultdict(set)  # By user, at any confidence.
        if snapshot.has_newer_tables:
            self._read_constants()
        self._read_sites()
        self._read_bases()

    def owner(self, node: int) -> int | None:
        """The symbol that a node is written in."""
        if node < 0:
            return self.constants[node].variable.scope.id
        parent_id = self.symbols[node].parent_id
        return None if parent_id is None else self.symbol_of[parent_id]

    def user_at(self, path: str, line: int) -> int:
        scope = self.modules[path]
        while inner := self._snapshot.header_at(scope, line):
            scope = inner
        return self._constant_at.get((scope.id, line)) or self.symbol_of[scope.id]

    def user(self, scope_id: int, line: int, *, runs: bool = False) -> int:
        """The node whose removal takes a use away. What `runs` on import does so in any case."""
        scope = self._chunks[scope_id]
        if scope.kind == "lambda":
            host = self._snapshot.host(scope)
            return self.user(host.id, line)
        if scope.kind not in ("module", "class"):
            return self.symbol_of[scope_id]
        if runs:
            return self.symbol_of[(self._snapshot.maker(scope) or self.modules[scope.path]).id]
        if header := self._snapshot.header_at(scope, line):
            return self.symbol_of[header.id]
        return self._constant_at.get((scope_id, line)) or self.symbol_of[scope_id]

    def _read_constants(self) -> None:
        """Only a variable that is assigned alone, and to no other effect, could be removed."""
        snapshot = self._snapshot
        spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
        statements: Counter[tuple[int, int]] = Counter()  # By module and line.
        for variable_id, scope_id, first, last in snapshot.rows(_ASSIGNMENTS):
            spans[variable_id].append((first, last))
            statements.update((scope_id, line) for line in range(first, last + 1))

        @cache
        def is_pure(language: str, name: str) -> bool:
            return snapshot.conventions_of(language).is_pure(name)

        for scope_id, line, name in snapshot.rows(_TOP_LEVEL_CALLS):
            scope = self._chunks.get(scope_id)
            if scope and (scope_id, line) in statements and not is_pure(scope.language, name or ""):
                statements[scope_id, line] += 1
        for variable in variables_where(snapshot, "v.kind = 'module'"):
            scope, own = variable.scope, sorted(spans[variable.id])
            places = [(scope.id, line) for first, last in own for line in range(first, last + 1)]
            if (
                places
                and scope.id in self._chunks
                and snapshot.conventions(scope).is_constant(variable.name)
                and all(statements[place] == 1 for place in places)
            ):
                self.constants[-variable.id] = Constant(variable, own)
                self._constant_at |= dict.fromkeys(places, -variable.id)
        for variable_id, user_id, line in snapshot.rows(
            "SELECT v.id, u.user_id, u.line FROM variables v"
            " JOIN variable_uses u ON u.variable_id = v.id"
            " WHERE v.kind = 'module' AND u.access != 'import'"
        ):
            if -variable_id in self.constants and user_id in self._chunks:
                self.used[self.user(user_id, line)].add(-variable_id)

    def _read_sites(self) -> None:
        snapshot, symbol_of = self._snapshot, self.symbol_of
        left_out = id_list(snapshot.read_all_chunks().keys() - symbol_of.keys())
        for caller_id, callees, vias in snapshot.rows(_USES_OF_FUNCTIONS.format(left_out=left_out)):
            targets = map(symbol_of.get, ids_in(f"{callees},{vias}" if vias else callees))
            self.used[symbol_of[caller_id]].update(filter(None, targets))
        rows = snapshot.rows(_OTHER_USES.format(left_out=left_out))
        for caller_id, line, runs, callee_id, via_id, is_by_framework in rows:
            user, callee = self.user(caller_id, line, runs=runs), symbol_of[callee_id]
            self.used[user].update((callee, symbol_of.get(via_id, callee)))
            if user < 0 and is_by_framework:  # A constant that names code in a string is a setting.
                self.used[symbol_of[caller_id]].add(user)

    def _read_bases(self) -> None:
        for class_id, base_id in self._snapshot.rows("SELECT class_id, base_id FROM bases"):
            if class_id in self.symbol_of and base_id in self.symbol_of:
                self.used[self.symbol_of[class_id]].add(self.symbol_of[base_id])
