"""The state of one extraction: the node table, the open scope and what its names hold."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass, field
from functools import lru_cache

from tree_sitter import Node as Syntax

from indexer.facts import nodes, sites
from indexer.facts.model import MODULE, Action, Chunk, Facts, Form, Operation, Scope
from indexer.facts.nodes import ABSENT, OPAQUE, Node, Ref
from indexer.vocabulary import ChunkKind

Bindings = dict[str, Ref]

_PLAIN_VALUES = (nodes.Opaque, nodes.Constant, nodes.Text, nodes.Template, nodes.Display)


@dataclass(slots=True)
class OpenScope:
    key: str
    scope: Scope
    parent: OpenScope | None
    bindings: Bindings = field(default_factory=dict)  # As of the statement being read.
    trail: list[tuple[str, Ref]] = field(default_factory=list)  # To undo a branch.
    assigned: dict[str, list[Ref]] = field(default_factory=dict)  # Every value, for closures.
    annotations: Bindings = field(default_factory=dict)
    foreign: dict[str, OpenScope] = field(default_factory=dict)  # `global` and `nonlocal` names.
    captured: Bindings = field(default_factory=dict)  # Comprehension and type variables around it.
    attributes: dict[str, list[Ref]] = field(default_factory=dict)
    returns: list[Ref] = field(default_factory=list)
    yields: list[Ref] = field(default_factory=list)
    sites: list[int] = field(default_factory=list)  # The fields of each in turn.
    receiver: Ref = ABSENT
    in_comprehension: bool = False  # Past its first iterable, where a class's names are hidden.


class Builder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.nodes: list[Node] = [nodes.Opaque()]
        self.facts = Facts(nodes=self.nodes)
        self.saw_dangling_line = False
        self.scopes: dict[str, OpenScope] = {}
        # Bodies wait until the scope around them is complete, since they run after it.
        self.deferred: deque[tuple[OpenScope, Syntax]] = deque()
        self.additions: dict[Ref, list[tuple[Ref, Ref]]] = {}
        self.closed_over: dict[tuple[str, str], None] = {}
        self.tracked: set[Ref] = set()  # Attributes that some scope assigns or narrows.
        self.before_stars: Bindings = {}  # The module's, as of its last star import.
        self._refs: dict[Node, Ref] = {}
        self._operations: dict[Operation, int] = {}
        self._ordinals: Counter[str] = Counter()
        self.module = self.current = self._register(MODULE, "module", None)

    def text(self, syntax: Syntax) -> str:
        return self.source[syntax.start_byte : syntax.end_byte].decode(errors="replace")

    def name(self, syntax: Syntax) -> str:
        """An identifier. Equal names share one string."""
        return _identifier(self.source[syntax.start_byte : syntax.end_byte])

    def add(self, node: Node) -> Ref:
        ref = self._refs.get(node)
        if ref is None:
            ref = self._refs[node] = len(self.nodes)
            self.nodes.append(node)
        return ref

    def add_unshared(self, node: Node) -> Ref:
        """Add a node that is completed later."""
        self.nodes.append(node)
        return len(self.nodes) - 1

    def constant(self, type_name: str) -> Ref:
        return self.add(nodes.Constant(type_name))

    def choice(self, options: list[Ref]) -> Ref:
        distinct = tuple(ref for ref in dict.fromkeys(options) if ref != ABSENT)
        if len(distinct) > 1:
            return self.add(nodes.Choice(distinct))
        return distinct[0] if distinct else ABSENT

    def called_name(self, ref: Ref) -> str:
        """The last name of a call's callee. Empty for any other node."""
        node = self.nodes[max(ref, OPAQUE)]
        callee = self.nodes[node.callee] if type(node) is nodes.Call else None
        is_named = isinstance(callee, nodes.Variable | nodes.Attribute | nodes.Import)
        return getattr(callee, "name", "") if is_named else ""

    def is_plain(self, ref: Ref) -> bool:
        """Whether no workspace method can be found on the value."""
        return isinstance(self.nodes[ref], _PLAIN_VALUES)

    def site(
        self,
        action: Action,
        ref: Ref,
        name: str,
        start: Syntax,
        end: Syntax,
        form: Form = "other",
        other: Ref = ABSENT,
    ) -> None:
        row, col = start.start_point
        end_row, end_col = end.end_point
        operations = self._operations
        number = operations.setdefault(Operation(action, ref, name, form, other), len(operations))
        self.current.sites += number, row + 1, col, end_row + 1, end_col

    def open_scope(self, name: str, kind: ChunkKind, syntax: Syntax) -> tuple[OpenScope, Chunk]:
        parent = self.current
        if parent is not self.module:
            name = f"{parent.key.partition('#')[0]}.{name}"
        ordinal = self._ordinals[name]
        self._ordinals[name] += 1
        opened = self._register(f"{name}#{ordinal}" if ordinal else name, kind, parent)
        opened.captured = dict(parent.captured)
        chunk = Chunk(opened.key, parent.key, kind, syntax.start_point[0] + 1, _last_line(syntax))
        self.facts.outline.append(chunk)
        return opened, chunk

    def _register(self, key: str, kind: ChunkKind, parent: OpenScope | None) -> OpenScope:
        scope = self.facts.scopes[key] = Scope(kind, parent.key if parent else "")
        opened = self.scopes[key] = OpenScope(key, scope, parent)
        return opened

    def look_up(self, name: str) -> Ref:
        """What a name holds at this point."""
        opened = self.current
        if name in opened.captured:
            return opened.captured[name]
        is_hidden = opened.in_comprehension and opened.scope.kind == "class"
        ref = ABSENT if is_hidden else opened.bindings.get(name, ABSENT)
        # A class body runs in place, so it sees the variables around it as they are now.
        while ref == ABSENT and opened.scope.kind == "class" and opened.parent:
            opened = opened.parent
            if opened.scope.kind != "class":
                ref = opened.bindings.get(name, ABSENT)
        if ref == ABSENT:
            owner = opened.foreign.get(name) or self.owner_of(name, opened.parent)
            if owner is self.module:
                return self.add(nodes.Variable(MODULE, name))
            if owner.assigned[name] == [owner.receiver]:
                return owner.receiver
            self.closed_over[owner.key, name] = None
            return self.add(nodes.Variable(owner.key, name))
        return ref

    def owner_of(self, name: str, opened: OpenScope | None) -> OpenScope:
        while opened:
            if name in opened.assigned and opened.scope.kind != "class":
                return opened
            opened = opened.parent
        return self.module

    def assign_name(self, name: str, ref: Ref) -> None:
        opened = self.current
        opened.captured.pop(name, None)
        owner = opened.foreign.get(name, opened)
        if owner is not opened:
            owner.attributes.setdefault(name, []).append(ref)
        else:
            opened.assigned.setdefault(name, []).append(ref)
        self.bind(name, ref)

    def bind(self, key: str, ref: Ref) -> None:
        opened = self.current
        opened.trail.append((key, opened.bindings.get(key, ABSENT)))
        opened.bindings[key] = ref

    def attribute_key(self, ref: Ref, syntax: Syntax) -> str:
        """The key under which `a.b` is bound. It changes when `a` does."""
        self.tracked.add(ref)
        return f"{ref}:{self.text(syntax)}"

    def begin_branch(self, known: Bindings | None = None) -> int:
        mark = len(self.current.trail)
        for key, ref in (known or {}).items():
            self.bind(key, ref)
        return mark

    def changes_since(self, mark: int) -> Bindings:
        bindings = self.current.bindings
        return {key: bindings[key] for key, _ in self.current.trail[mark:]}

    def end_branch(self, mark: int) -> Bindings:
        """Undo a branch, and return what it bound."""
        changes = self.changes_since(mark)
        trail, bindings = self.current.trail, self.current.bindings
        while len(trail) > mark:
            key, ref = trail.pop()
            bindings[key] = ref
        return changes

    def merge(self, branches: list[Bindings]) -> None:
        """Go on after branches, any of which may have been taken."""
        opened = self.current
        options_by_key: dict[str, list[Ref]] = {}
        for branch in branches:
            for key, ref in branch.items():
                options_by_key.setdefault(key, []).append(ref)
        for key, options in options_by_key.items():
            before = opened.bindings.get(key, ABSENT)
            if before == ABSENT and key[:1].isdigit():
                before = int(key.partition(":")[0])
            elif before == ABSENT and (key in opened.foreign or key not in opened.assigned):
                before = self.look_up(key)
            if len(options) < len(branches):
                options.append(before)
            if len(options) > 1 and self._narrowings_cancel(options, before):
                continue
            self.bind(key, self.choice(options))

    def _narrowings_cancel(self, options: list[Ref], before: Ref) -> bool:
        has_remainder = False
        for ref in options:
            passed = False
            while ref != before:
                node = self.nodes[ref]
                if not isinstance(node, nodes.Narrowed):
                    return False
                passed, ref = passed or node.passed, node.value
            has_remainder = has_remainder or not passed
        return has_remainder

    def finish(self) -> Facts:
        for ref, added in self.additions.items():
            node = self.nodes[ref]
            assert isinstance(node, nodes.Collection)
            self.nodes[ref] = nodes.Collection(node.origin, node.value, tuple(dict.fromkeys(added)))
        for key, name in self.closed_over:
            opened = self.scopes[key]
            values = opened.assigned[name] + opened.attributes.get(name, [])
            opened.scope.names[name] = max(self.choice(values), OPAQUE)
        for opened in self.scopes.values():
            scope = opened.scope
            scope.sites = sites.pack(opened.sites)
            if scope.kind in ("module", "class"):
                bound = opened.bindings.items()
                scope.names = {n: r for n, r in bound if r != ABSENT and n in opened.assigned}
            if scope.kind == "class":
                scope.attributes = {n: self.choice(v) for n, v in opened.attributes.items()}
            elif scope.kind == "module":
                for name, values in opened.attributes.items():
                    scope.names[name] = self.choice([scope.names.get(name, ABSENT), *values])
            else:
                scope.returns = self.choice(opened.returns)
                scope.yields = self.choice(opened.yields)
        self.facts.operations = list(self._operations)
        names = self.module.scope.names
        self.facts.before_stars = [n for n, r in self.before_stars.items() if names.get(n) == r]
        return self.facts


@lru_cache(1 << 16)
def _identifier(written: bytes) -> str:
    return written.decode(errors="replace")


def _last_line(syntax: Syntax) -> int:
    """The line of a definition's last code. The grammar counts trailing comments in."""
    while count := syntax.child_count:
        last: Syntax | None = syntax.child(count - 1)
        while last and last.is_extra:
            last = last.prev_sibling
        if last is None:
            break
        syntax = last
        if syntax.type in ("expression_statement", "return_statement"):
            break
    return syntax.end_point[0] + 1


def parts(syntax: Syntax) -> list[Syntax]:
    """The named children, without comments and line continuations."""
    return [child for child in syntax.named_children if not child.is_extra]
