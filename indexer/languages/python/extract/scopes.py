"""A file's scopes and their chunks, while they are being read."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node as Syntax

from indexer.graph import sites
from indexer.graph.rows import ChunkRow, VariableRow
from indexer.languages.python.extract.node_table import OpenNodeTable
from indexer.languages.python.extract.syntax import SourceText
from indexer.languages.python.facts.model import MODULE, Scope, scope_key
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.vocabulary import ChunkKind

Bindings = dict[str, Ref]


class OpenLoop(NamedTuple):
    mark: int  # Where its part of the trail starts.
    jumps: list[Bindings]  # What has changed at each point where a turn can end.


class OpenScope:
    """The Scope that goes into the Facts, and what is needed only to fill it."""

    def __init__(self, key: str, kind: ChunkKind, parent: OpenScope | None) -> None:
        self.key = key
        self.scope = Scope(kind, parent.key if parent else "")
        self.parent = parent
        self.is_class = kind == "class"
        self.runs_in_place = self.is_class or parent is None  # A function's body runs later.
        self.chunk = 0  # Its index among the chunks.
        self.outermost_chunk = 0  # That of the outermost function that it is or lies in.
        # The functions around it, from the inside out.
        self.functions: tuple[OpenScope, ...] = parent.functions if parent else ()
        if parent and not parent.runs_in_place:
            self.functions = (parent, *self.functions)

        # Its names, which the NameTracker keeps.
        self.bindings: Bindings = {}  # As of the statement being read.
        self.trail: list[tuple[str, Ref]] = []  # What each binding replaced, to undo a branch.
        self.assigned: dict[str, list[Ref]] = {}  # Every value, for closures.
        self.assigned_within: dict[str, list[Ref]] = {}  # By inner scopes, as `global` allows.
        self.history: list[tuple[str, Ref]] = []  # Every value in order: an error may stop at any.
        self.volatile: Collection[str] = ()  # The names that can change between its statements.
        self.class_locals: Collection[str] = ()  # All that a class inside a function will bind.
        self.foreign: dict[str, OpenScope] = {}  # The owners of `global` and `nonlocal` names.
        self.overlay: Bindings = {}  # Comprehension and type variables, which hide all others.
        self.annotations: Bindings = {}
        self.in_comprehension = False  # Past its first iterable, where a class's names are hidden.
        self.loops: list[OpenLoop] = []

        # What it does.
        self.receiver = ABSENT
        self.attributes: dict[str, list[Ref]] = {}  # What a class's methods assign to `self.x`.
        self.returns: list[Ref] = []
        self.yields: list[Ref] = []
        self.sites: list[int] = []  # The fields of each in turn.

        # What the VariableRecorder keeps.
        self.variables: dict[str, VariableRow] = {}
        self.imported: Bindings = {}  # The names that `from ... import` binds.
        self.mentions: list[int] = []  # The fields of each in turn.


class ScopeTree:
    def __init__(self, source: SourceText, module_chunk: ChunkRow) -> None:
        self._source = source
        self._ordinals: dict[str, int] = {}
        self.module = self.current = OpenScope(MODULE, "module", None)
        self.by_key = {MODULE: self.module}
        self.chunks = [module_chunk]
        # Bodies wait until the scope around them is complete, since they run after it.
        self.deferred: deque[tuple[OpenScope, Syntax]] = deque()

    def open(self, name: str, kind: ChunkKind, syntax: Syntax) -> tuple[OpenScope, ChunkRow]:
        """Add a scope inside the current one, without entering it."""
        parent = self.current
        outer = self.chunks[parent.chunk].qualified_name
        qualified_name = name if parent is self.module else f"{outer}.{name}"
        ordinal = self._ordinals.get(qualified_name, 0)
        self._ordinals[qualified_name] = ordinal + 1
        opened = OpenScope(scope_key(qualified_name, ordinal), kind, parent)
        self.by_key[opened.key] = opened
        opened.chunk = len(self.chunks)
        is_inner = parent.functions or not parent.runs_in_place
        opened.outermost_chunk = parent.outermost_chunk if is_inner else opened.chunk
        if parent.overlay:
            opened.overlay = dict(parent.overlay)
        lines = syntax.start_point[0], self._source.last_line(syntax)
        chunk = ChunkRow(qualified_name, name, kind, *lines, parent.chunk)
        self.chunks.append(chunk)
        return opened, chunk

    def finish(self, table: OpenNodeTable) -> dict[str, Scope]:
        for opened in self.by_key.values():
            scope = opened.scope
            scope.sites = sites.pack(opened.sites)
            if scope.kind == "class":
                scope.attributes = {n: table.choice(v) for n, v in opened.attributes.items()}
            elif scope.kind != "module":
                scope.returns = table.choice(opened.returns)
                scope.yields = table.choice(opened.yields)
            if scope.traits:
                self.chunks[opened.chunk].traits = " ".join(sorted(set(scope.traits)))
        return {key: opened.scope for key, opened in self.by_key.items()}
