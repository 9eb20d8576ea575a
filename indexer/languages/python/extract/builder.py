"""The state of one extraction: the node table, the sites and the open scopes."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from unicodedata import normalize

from tree_sitter import Node as Syntax

from indexer.graph import sites
from indexer.graph.rows import ChunkRow
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import (
    MODULE,
    Action,
    Facts,
    Form,
    Operation,
    Scope,
    scope_key,
)
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Node, Ref
from indexer.vocabulary import ChunkKind

Bindings = dict[str, Ref]
Point = tuple[int, int]  # A line, counted from 1, and a column.
Span = tuple[int, ...]  # The Point of a start, plus that of an end.


class OpenScope:  # Not a dataclass, whose default factories cost a call each.
    def __init__(self, key: str, scope: Scope, parent: OpenScope | None) -> None:
        self.key = key
        self.scope = scope
        self.parent = parent
        self.is_class = scope.kind == "class"
        self.runs_in_place = self.is_class or parent is None
        self.chunk = 0  # Its position among the chunks.
        self.position = 0  # That of the outermost function that it is or lies in.
        # Those around it, from the inside out.
        self.functions: tuple[OpenScope, ...] = parent.functions if parent else ()
        if parent and parent.parent and not parent.is_class:
            self.functions = (parent, *self.functions)
        self.bindings: Bindings = {}  # As of the statement being read.
        self.trail: list[tuple[str, Ref]] = []  # To undo a branch.
        self.assigned: dict[str, list[Ref]] = {}  # Every value, for closures.
        self.history: list[tuple[str, Ref]] = []  # The same in order: an error may stop at any.
        self.shared: Collection[str] = ()  # The names that can change between its statements.
        self.annotations: Bindings = {}
        self.foreign: dict[str, OpenScope] = {}  # `global` and `nonlocal` names.
        self.captured: Bindings = {}  # Comprehension and type variables around it.
        self.attributes: dict[str, list[Ref]] = {}
        self.returns: list[Ref] = []
        self.yields: list[Ref] = []
        self.sites: list[int] = []  # The fields of each in turn.
        self.receiver = ABSENT
        self.in_comprehension = False  # Past its first iterable, where a class's names are hidden.


class Builder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.nodes: list[Node] = [nodes.Opaque()]
        self.facts = Facts(nodes=self.nodes)
        self.chunks: list[ChunkRow] = []
        self.saw_dangling_line = False
        self.scopes: dict[str, OpenScope] = {}
        # Bodies wait until the scope around them is complete, since they run after it.
        self.deferred: deque[tuple[OpenScope, Syntax]] = deque()
        self.additions: dict[Ref, list[tuple[Ref, Ref]]] = {}
        self.tracked: set[Ref] = set()  # Attributes that some scope assigns or narrows.
        self.in_annotation = False
        self._refs: dict[Node, Ref] = {}
        self._operations: dict[Operation, int] = {}
        self._constants: Bindings = {}
        self._ordinals: dict[str, int] = {}
        self.module = self.current = self._register(MODULE, "module", None)

    def text(self, syntax: Syntax) -> str:
        return self.source[syntax.start_byte : syntax.end_byte].decode()

    def name(self, syntax: Syntax) -> str:
        """An identifier as Python reads it, for which `µ` and `μ` are one letter."""
        name = self.source[syntax.start_byte : syntax.end_byte].decode()
        return name if name.isascii() else normalize("NFKC", name)

    def add(self, node: Node) -> Ref:
        count = len(self.nodes)
        ref = self._refs.setdefault(node, count)
        if ref == count:
            self.nodes.append(node)
        return ref

    def add_unshared(self, node: Node) -> Ref:
        """Add a node that is completed later."""
        self.nodes.append(node)
        return len(self.nodes) - 1

    def constant(self, type_name: str) -> Ref:
        ref = self._constants.get(type_name)
        if ref is None:
            ref = self._constants[type_name] = self.add(nodes.Constant(type_name))
        return ref

    def choice(self, options: list[Ref]) -> Ref:
        if len(options) < 2:
            return options[0] if options else ABSENT
        distinct = dict.fromkeys(options)
        distinct.pop(ABSENT, None)
        if len(distinct) > 1:
            return self.add(nodes.Choice(tuple(distinct)))
        return next(iter(distinct), ABSENT)

    def last_name(self, ref: Ref) -> str:
        """The name of a variable, attribute or import. Empty for any other node."""
        node = self.nodes[ref]
        if type(node) is nodes.Attribute or type(node) is nodes.Variable:
            return node.name
        return node.name if type(node) is nodes.Import else ""

    def called_name(self, ref: Ref) -> str:
        """The last name of a call's callee. Empty for any other node."""
        node = self.nodes[max(ref, OPAQUE)]
        return self.last_name(node.callee) if type(node) is nodes.Call else ""

    def site(
        self,
        action: Action,
        ref: Ref,
        name: str,
        span: Span,
        form: Form = "other",
        other: Ref = ABSENT,
    ) -> None:
        operations, sites = self._operations, self.current.sites
        operation = Operation(action, ref, name, form, other)
        sites.append(operations.setdefault(operation, len(operations)))
        sites += span

    def open_scope(self, name: str, kind: ChunkKind, syntax: Syntax) -> tuple[OpenScope, ChunkRow]:
        parent = self.current
        outer = self.chunks[parent.chunk].qualified_name
        qualified_name = name if parent is self.module else f"{outer}.{name}"
        ordinal = self._ordinals.get(qualified_name, 0)
        self._ordinals[qualified_name] = ordinal + 1
        opened = self._register(scope_key(qualified_name, ordinal), kind, parent)
        opened.chunk = len(self.chunks)
        is_inner = parent.functions or not parent.runs_in_place
        opened.position = parent.position if is_inner else opened.chunk
        if parent.captured:
            opened.captured = dict(parent.captured)
        lines = syntax.start_point[0], self._last_line(syntax)
        chunk = ChunkRow(qualified_name, name, kind, *lines, parent.chunk, ordinal)
        self.chunks.append(chunk)
        return opened, chunk

    def _register(self, key: str, kind: ChunkKind, parent: OpenScope | None) -> OpenScope:
        scope = self.facts.scopes[key] = Scope(kind, parent.key if parent else "")
        opened = self.scopes[key] = OpenScope(key, scope, parent)
        return opened

    def _last_line(self, syntax: Syntax) -> int:
        """The line of a definition's last code. The grammar counts trailing comments in."""
        (line, column), end = syntax.end_point, syntax.end_byte
        if (
            0 < column < 200
            and self.source.find(b"#", end - column, end) < 0
            and not syntax.has_error
        ):
            return line
        while code := [child for child in syntax.children if not child.is_extra]:
            syntax = code[-1]
            if syntax.type in ("expression_statement", "return_statement"):
                break
        return syntax.end_point[0]

    def finish(self) -> Facts:
        for ref, added in self.additions.items():
            node = self.nodes[ref]
            assert isinstance(node, nodes.Collection)
            self.nodes[ref] = nodes.Collection(node.origin, node.value, tuple(dict.fromkeys(added)))
        for opened in self.scopes.values():
            scope = opened.scope
            scope.sites = sites.pack(opened.sites)
            if scope.kind == "class":
                scope.attributes = {n: self.choice(v) for n, v in opened.attributes.items()}
            elif scope.kind != "module":
                scope.returns = self.choice(opened.returns)
                scope.yields = self.choice(opened.yields)
        self.facts.operations = list(self._operations)
        return self.facts


def span_of(syntax: Syntax) -> Span:
    return syntax.start_point + syntax.end_point


def parts(syntax: Syntax) -> list[Syntax]:
    """The named children, without comments and line continuations."""
    children = syntax.named_children
    for child in children:
        if child.is_extra:
            return [child for child in children if not child.is_extra]
    return children
