"""What each name can hold at the point that is being read.

Invariant: every value that a name can hold there is among its node's. A resolver that finds one
target calls it certain.
"""

from indexer.languages.python import stdlib
from indexer.languages.python.extract.node_table import OpenNodeTable
from indexer.languages.python.extract.scopes import Bindings, OpenScope, ScopeTree
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

# Before a module's or class's name, these make keys that are bound while a doubt about it holds.
# Branches then merge the doubts as they merge values.
MAYBE_UNBOUND, MAYBE_STARRED = "?", "*"
_DOUBTS = MAYBE_UNBOUND + MAYBE_STARRED


class NameTracker:
    """Looks names up and binds them, in the current scope.

    A branch is read between `begin_branch` and `end_branch`, which undoes it. `merge` then binds
    each name to a Choice of what the branches left in it.
    """

    def __init__(self, table: OpenNodeTable, scopes: ScopeTree) -> None:
        self._table = table
        self._scopes = scopes
        self._module = scopes.module
        self.in_annotation = False  # Where a name may stand before its definition.
        self.tracked: set[Ref] = set()  # Attributes that some scope assigns or narrows.
        self._has_star_import = False
        self._closed_over: dict[tuple[str, str], None] = {}
        self._globals: Bindings = {}
        self._read_early: Bindings = {}  # By the module's own code, before it bound them.
        self._read_starred: dict[str, None] = {}
        self._last_bound: dict[str, int] = {}  # The number of chunks at that time.

    def look_up(self, name: str) -> Ref:
        opened = self._scopes.current
        if name in opened.overlay:
            return opened.overlay[name]
        if opened.runs_in_place:
            return self._look_up_in(opened, name)
        ref = opened.bindings.get(name, ABSENT)
        if ref != ABSENT and name not in opened.volatile:
            return ref
        return self._look_up_in(opened, name)

    def _look_up_in(self, opened: OpenScope, name: str) -> Ref:
        ref = opened.bindings.get(name, ABSENT)
        if opened.is_class:
            return self._look_up_in_class(opened, name, ref)
        if ref != ABSENT and type(self._table.nodes[ref]) is nodes.Narrowed:
            return ref
        if name in opened.volatile and name in opened.assigned:
            return self._any_value(opened, name)
        if opened is self._module:
            return self._look_up_in_module(name, ref)
        if ref != ABSENT and name not in opened.volatile:
            return ref
        if opened.functions or opened.foreign:
            owner = opened.foreign.get(name) or self.owner_of(name, opened)
            if owner is not self._module:
                return self._any_value(owner, name)
        return self._global(name, opened)

    def _look_up_in_class(self, opened: OpenScope, name: str, ref: Ref) -> Ref:
        if opened.in_comprehension or name in opened.foreign:
            ref = ABSENT
        if ref != ABSENT and not self._has_doubt(opened, MAYBE_UNBOUND, name):
            return ref
        if opened.functions and self._skips_functions(opened, name):
            return self._table.choice([self._global(name, opened), ref])
        # A class body runs in place, so it sees the variables around it as they are now.
        while opened.is_class and opened.parent:
            opened = opened.parent
        return self._table.choice([self._look_up_in(opened, name), ref])

    def _skips_functions(self, opened: OpenScope, name: str) -> bool:
        """Until a class body binds a name of its own, Python reads it from the module."""
        if opened.in_comprehension or self.in_annotation:
            return False
        if name in opened.foreign:
            return opened.foreign[name] is self._module
        return name in opened.class_locals

    def _look_up_in_module(self, name: str, ref: Ref) -> Ref:
        module = self._module
        if ref == ABSENT:
            if self.in_annotation or name in module.volatile:
                return self._table.add(nodes.Variable(MODULE, name))
            if name not in self._read_early:
                self._read_early[name] = self._table.add_distinct(nodes.Variable(MODULE, name))
            return self._read_early[name]
        if self._has_star_import and self._is_in_doubt(name):
            if name not in module.assigned:  # A loop has yet to bind it, or only deletes it.
                return self._table.choice([self._table.add(nodes.Uncovered(name)), ref])
            self._read_starred[name] = None
            ref = self._any_value(module, name)
        return self._or_builtin(name, ref)

    def _global(self, name: str, function: OpenScope) -> Ref:
        """A module's name, as a function sees it. The module's own code has been read."""
        ref = self._globals.get(name)
        if ref is None:
            ref = self._or_builtin(name, self._table.add(nodes.Variable(MODULE, name)))
            self._globals[name] = ref
        if self._last_bound.get(name, 0) > function.outermost_chunk:
            return self._table.choice([*self._replaced_values(name), ref])
        return ref

    def _replaced_values(self, name: str) -> list[Ref]:
        """What a function finds under a name if it is called before the module has run out."""
        last = self._module.bindings.get(name, ABSENT)
        kept = {last, *self._table.options(last)}
        return [
            r for r in self._module.assigned[name] if r not in kept and not self._is_overload(r)
        ]

    def _is_overload(self, ref: Ref) -> bool:
        node = self._table.nodes[max(ref, OPAQUE)]
        if type(node) is not nodes.Definition:
            return False
        return "overload" in self._scopes.by_key[node.scope].scope.traits

    def _or_builtin(self, name: str, ref: Ref) -> Ref:
        if self._has_doubt(self._module, MAYBE_UNBOUND, name) and stdlib.lookup(f"builtins.{name}"):
            return self._table.choice([self._table.add(nodes.Uncovered(name)), ref])
        return ref

    def _any_value(self, owner: OpenScope, name: str) -> Ref:
        if owner.assigned[name] == [owner.receiver] and name not in owner.volatile:
            return owner.receiver
        self._closed_over[owner.key, name] = None
        return self._table.add(nodes.Variable(owner.key, name))

    @staticmethod
    def _has_doubt(opened: OpenScope, prefix: str, name: str) -> bool:
        return opened.bindings.get(prefix + name, ABSENT) != ABSENT

    def _is_in_doubt(self, name: str) -> bool:
        return any(self._has_doubt(self._module, prefix, name) for prefix in _DOUBTS)

    def owner_of(self, name: str, inner: OpenScope) -> OpenScope:
        """The scope around `inner` that a name belongs to."""
        for opened in inner.functions:
            if name in opened.assigned:
                return opened
            if name in opened.foreign:
                return opened.foreign[name]
        return self._module

    def assign_name(self, name: str, ref: Ref) -> None:
        opened = self._scopes.current
        if opened.overlay:
            opened.overlay.pop(name, None)
        if name in opened.foreign and opened.foreign[name] is not opened:
            opened.foreign[name].assigned_within.setdefault(name, []).append(ref)
        else:
            if opened is self._module and name in opened.assigned:
                self._last_bound[name] = len(self._scopes.chunks)
            opened.assigned.setdefault(name, []).append(ref)
        opened.history.append((name, ref))
        self.bind(name, ref)
        if opened.runs_in_place:
            for prefix in _DOUBTS:
                if prefix + name in opened.bindings:
                    self.bind(prefix + name, ABSENT)

    def assign_definition(self, name: str, defined: OpenScope) -> None:
        earlier = self._module.assigned.get(name, ())[-1:]
        last_bound = self._last_bound.get(name, 0)
        self.assign_name(name, self._table.add(nodes.Definition(defined.key)))
        if self._scopes.current is self._module and earlier:
            # A definition's own code cannot run before the definition has its name.
            self._last_bound[name] = (
                last_bound if self._is_overload(*earlier) else defined.outermost_chunk
            )

    def delete(self, name: str) -> None:
        is_starred = self._has_star_import and self._scopes.current is self._module
        if is_starred and stdlib.lookup(f"builtins.{name}"):
            # The builtin comes back, even where a star import had covered it.
            before = self._module.bindings.get(name, ABSENT)
            self.assign_name(name, self._table.choice([before, OPAQUE]))
        self.doubt(MAYBE_UNBOUND, name)

    def doubt(self, prefix: str, name: str) -> None:
        """Note that a name may be unbound or starred from here on. In a function that is moot."""
        if self._scopes.current.runs_in_place and not self._has_doubt(
            self._scopes.current, prefix, name
        ):
            self._scopes.current.history.append((prefix + name, OPAQUE))
            self.bind(prefix + name, OPAQUE)

    def note_star_import(self) -> None:
        self._has_star_import = True
        for name in self._module.assigned:
            self.doubt(MAYBE_STARRED, name)

    def bind_all(self, bindings: Bindings) -> None:
        for key, ref in bindings.items():
            self.bind(key, ref)

    def bind(self, key: str, ref: Ref) -> None:
        opened = self._scopes.current
        opened.trail.append((key, opened.bindings.get(key, ABSENT)))
        opened.bindings[key] = ref

    def attribute_key(self, ref: Ref, written: str) -> str:
        """The key under which `a.b` is bound. It changes when `a` does."""
        self.tracked.add(ref)
        return f"{ref}:{written}"

    def refined(self, ref: Ref, written: str) -> Ref:
        """What a tracked attribute holds at this point."""
        bound = self._scopes.current.bindings.get(self.attribute_key(ref, written), ABSENT)
        return ref if bound == ABSENT else bound

    def begin_branch(self, known: Bindings | None = None) -> int:
        """Start a branch in which `known` holds, and return the mark that ends it."""
        mark = len(self._scopes.current.trail)
        if known:
            self.bind_all(known)
        return mark

    def changes_since(self, mark: int) -> Bindings:
        bindings = self._scopes.current.bindings
        return {key: bindings[key] for key, _ in self._scopes.current.trail[mark:]}

    def end_branch(self, mark: int) -> Bindings:
        """Undo a branch, and return what it bound."""
        trail, bindings = self._scopes.current.trail, self._scopes.current.bindings
        if len(trail) == mark:
            return {}
        changes = self.changes_since(mark)
        while len(trail) > mark:
            key, ref = trail.pop()
            bindings[key] = ref
        return changes

    def merge(self, branches: list[Bindings]) -> None:
        """Go on after branches, any of which may have been taken."""
        opened = self._scopes.current
        options_by_key: dict[str, list[Ref]] = {}
        for branch in branches:
            for key, ref in branch.items():
                options_by_key.setdefault(key, []).append(ref)
        unbound = []
        for key, options in options_by_key.items():
            before = opened.bindings.get(key, ABSENT)
            if before == ABSENT and key[:1].isdigit():
                before = int(key.partition(":")[0])  # An attribute's key starts with its Ref.
            elif before == ABSENT and key[:1] not in _DOUBTS:
                if key in opened.foreign or key not in opened.assigned:
                    before = self.look_up(key)
                elif len(options) < len(branches):
                    unbound.append(key)
            if len(options) < len(branches):
                options.append(before)
            if len(options) > 1 and self._narrowings_cancel(options, before):
                continue
            self.bind(key, self._table.choice(options))
        for key in unbound:
            self.doubt(MAYBE_UNBOUND, key)

    def stops_since(self, start: int) -> list[Bindings]:
        """As branches, each point in the history at which an error may have ended the code."""
        return [*({name: ref} for name, ref in self._scopes.current.history[start:]), {}]

    def _narrowings_cancel(self, options: list[Ref], before: Ref) -> bool:
        """Whether the branches only narrowed a value, and together leave it as it was."""
        has_remainder = False
        for ref in options:
            passed = False
            while ref != before:
                node = self._table.nodes[max(ref, OPAQUE)]
                if type(node) is not nodes.Narrowed:
                    return False
                passed, ref = passed or node.passed, node.value
            has_remainder = has_remainder or not passed
        return has_remainder

    def finish(self) -> None:
        for opened in self._scopes.by_key.values():
            if opened.runs_in_place:
                bound, own = opened.bindings.items(), opened.assigned
                opened.scope.names = {n: r for n, r in bound if r != ABSENT and n in own}
                (self._finish_class if opened.is_class else self._finish_module)(opened)
        for key, name in self._closed_over:
            opened = self._scopes.by_key[key]
            values = opened.assigned[name] + opened.assigned_within.get(name, [])
            opened.scope.names[name] = max(self._table.choice(values), OPAQUE)

    def _finish_class(self, opened: OpenScope) -> None:
        names = opened.scope.names
        for name, ref in names.items():
            is_declared = type(self._table.nodes[ref]) is nodes.Declared
            if self._has_doubt(opened, MAYBE_UNBOUND, name) and not is_declared:
                names[name] = self._table.choice(
                    [ref, self._table.add(nodes.Inherited(opened.key, name))]
                )

    def _finish_module(self, module: OpenScope) -> None:
        scope = module.scope
        unsure = [n for n in scope.names if n in self._read_starred or self._is_in_doubt(n)]
        for name, values in module.assigned_within.items():
            unsure += [] if name in scope.names else [name]
            scope.names[name] = self._table.choice([scope.names.get(name, ABSENT), *values])
        scope.attributes = {name: self._table.add(nodes.Uncovered(name)) for name in unsure}
        for name, ref in self._read_early.items():
            if name in scope.names:
                self._table.nodes[ref] = nodes.Uncovered(name)
