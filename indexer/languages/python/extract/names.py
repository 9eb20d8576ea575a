"""What each name can hold at the point that is being read.

Invariant: every value that a name can hold there is among its node's. A resolver that finds one
target calls it certain.
"""

from indexer.languages.python import stdlib
from indexer.languages.python.extract.builder import Bindings, Builder, OpenScope
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

# Before a module's or class's name, these make keys that are bound while a doubt about it holds.
# Branches then merge the doubts as they merge values.
MAYBE_UNBOUND, MAYBE_STARRED = "?", "*"
_DOUBTS = MAYBE_UNBOUND + MAYBE_STARRED


class NameTracker(Builder):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._closed_over: dict[tuple[str, str], None] = {}
        self._globals: Bindings = {}
        self._read_early: Bindings = {}  # By the module's own code, before it bound them.
        self._read_starred: dict[str, None] = {}
        self._last_bound: dict[str, int] = {}  # The number of chunks at that time.

    def look_up(self, name: str) -> Ref:
        opened = self.current
        if name in opened.captured:
            return opened.captured[name]
        if opened.runs_in_place:
            return self._look_up_in(opened, name)
        ref = opened.bindings.get(name, ABSENT)
        if ref != ABSENT and name not in opened.shared:
            return ref
        return self._look_up_in(opened, name)

    def _look_up_in(self, opened: OpenScope, name: str) -> Ref:
        ref = opened.bindings.get(name, ABSENT)
        if opened.is_class:
            return self._look_up_in_class(opened, name, ref)
        if ref != ABSENT and type(self.nodes[ref]) is nodes.Narrowed:
            return ref
        if name in opened.shared and name in opened.assigned:
            return self._any_value(opened, name)
        if opened is self.module:
            return self._look_up_in_module(name, ref)
        if ref != ABSENT and name not in opened.shared:
            return ref
        if opened.functions or opened.foreign:
            owner = opened.foreign.get(name) or self.owner_of(name, opened)
            if owner is not self.module:
                return self._any_value(owner, name)
        return self._global(name, opened)

    def _look_up_in_class(self, opened: OpenScope, name: str, ref: Ref) -> Ref:
        if opened.in_comprehension or name in opened.foreign:
            ref = ABSENT
        if ref != ABSENT and not self._has_doubt(opened, MAYBE_UNBOUND, name):
            return ref
        # A class body runs in place, so it sees the variables around it as they are now.
        while opened.is_class and opened.parent:
            opened = opened.parent
        return self.choice([self._look_up_in(opened, name), ref])

    def _look_up_in_module(self, name: str, ref: Ref) -> Ref:
        module = self.module
        if ref == ABSENT:
            if self.in_annotation or name in module.shared:
                return self.add(nodes.Variable(MODULE, name))
            if name not in self._read_early:
                self._read_early[name] = self.add_unshared(nodes.Variable(MODULE, name))
            return self._read_early[name]
        if self.facts.star_imports and self._is_in_doubt(name):
            self._read_starred[name] = None
            ref = self._any_value(module, name)
        return self._or_builtin(name, ref)

    def _global(self, name: str, reader: OpenScope) -> Ref:
        """A module's name, as a function sees it. The module's own code has been read."""
        ref = self._globals.get(name)
        if ref is None:
            ref = self._or_builtin(name, self.add(nodes.Variable(MODULE, name)))
            self._globals[name] = ref
        if self._last_bound.get(name, 0) > reader.position:
            return self.choice([*self._replaced_values(name), ref])
        return ref

    def _replaced_values(self, name: str) -> list[Ref]:
        """What a function finds under a name if it is called before the module has run out."""
        last = self.module.bindings.get(name, ABSENT)
        node = self.nodes[max(last, OPAQUE)]
        kept = {last, *(node.options if type(node) is nodes.Choice else ())}
        return [r for r in self.module.assigned[name] if r not in kept and not self._is_overload(r)]

    def _is_overload(self, ref: Ref) -> bool:
        node = self.nodes[max(ref, OPAQUE)]
        return type(node) is nodes.Definition and "overload" in self.facts.scopes[node.scope].traits

    def _or_builtin(self, name: str, ref: Ref) -> Ref:
        if self._has_doubt(self.module, MAYBE_UNBOUND, name) and stdlib.lookup(f"builtins.{name}"):
            return self.choice([self.add(nodes.Uncovered(name)), ref])
        return ref

    def _any_value(self, owner: OpenScope, name: str) -> Ref:
        if owner.assigned[name] == [owner.receiver] and name not in owner.shared:
            return owner.receiver
        self._closed_over[owner.key, name] = None
        return self.add(nodes.Variable(owner.key, name))

    @staticmethod
    def _has_doubt(opened: OpenScope, doubt: str, name: str) -> bool:
        return opened.bindings.get(doubt + name, ABSENT) != ABSENT

    def _is_in_doubt(self, name: str) -> bool:
        return any(self._has_doubt(self.module, doubt, name) for doubt in _DOUBTS)

    def owner_of(self, name: str, inner: OpenScope) -> OpenScope:
        """The scope around `inner` that a name belongs to."""
        for opened in inner.functions:
            if name in opened.assigned:
                return opened
            if name in opened.foreign:
                return opened.foreign[name]
        return self.module

    def assign_name(self, name: str, ref: Ref) -> None:
        opened = self.current
        if opened.captured:
            opened.captured.pop(name, None)
        if name in opened.foreign and opened.foreign[name] is not opened:
            opened.foreign[name].attributes.setdefault(name, []).append(ref)
        else:
            if opened is self.module and name in opened.assigned:
                self._last_bound[name] = len(self.chunks)
            opened.assigned.setdefault(name, []).append(ref)
        opened.history.append((name, ref))
        self.bind(name, ref)
        if opened.runs_in_place:
            for doubt in _DOUBTS:
                if doubt + name in opened.bindings:
                    self.bind(doubt + name, ABSENT)

    def assign_definition(self, name: str, defined: OpenScope) -> None:
        earlier = self.module.assigned.get(name, ())[-1:]
        last_bound = self._last_bound.get(name, 0)
        self.assign_name(name, self.add(nodes.Definition(defined.key)))
        if self.current is self.module and earlier:
            # A definition's own code cannot run before the definition has its name.
            self._last_bound[name] = last_bound if self._is_overload(*earlier) else defined.position

    def doubt(self, kind: str, name: str) -> None:
        """Note that a name may be unbound or starred from here on. In a function that is moot."""
        if self.current.runs_in_place and not self._has_doubt(self.current, kind, name):
            self.current.history.append((kind + name, OPAQUE))
            self.bind(kind + name, OPAQUE)

    def bind(self, key: str, ref: Ref) -> None:
        opened = self.current
        opened.trail.append((key, opened.bindings.get(key, ABSENT)))
        opened.bindings[key] = ref

    def attribute_key(self, ref: Ref, written: str) -> str:
        """The key under which `a.b` is bound. It changes when `a` does."""
        self.tracked.add(ref)
        return f"{ref}:{written}"

    def begin_branch(self, known: Bindings | None = None) -> int:
        mark = len(self.current.trail)
        if known:
            for key, ref in known.items():
                self.bind(key, ref)
        return mark

    def changes_since(self, mark: int) -> Bindings:
        bindings = self.current.bindings
        return {key: bindings[key] for key, _ in self.current.trail[mark:]}

    def end_branch(self, mark: int) -> Bindings:
        """Undo a branch, and return what it bound."""
        trail, bindings = self.current.trail, self.current.bindings
        if len(trail) == mark:
            return {}
        changes = self.changes_since(mark)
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
        unbound = []
        for key, options in options_by_key.items():
            before = opened.bindings.get(key, ABSENT)
            if before == ABSENT and key[:1].isdigit():
                before = int(key.partition(":")[0])
            elif before == ABSENT and key[:1] not in _DOUBTS:
                if key in opened.foreign or key not in opened.assigned:
                    before = self.look_up(key)
                elif len(options) < len(branches):
                    unbound.append(key)
            if len(options) < len(branches):
                options.append(before)
            if len(options) > 1 and self._narrowings_cancel(options, before):
                continue
            self.bind(key, self.choice(options))
        for key in unbound:
            self.doubt(MAYBE_UNBOUND, key)

    def stops_since(self, start: int) -> list[Bindings]:
        """As branches, each point in the history at which an error may have ended the code."""
        return [*({name: ref} for name, ref in self.current.history[start:]), {}]

    def _narrowings_cancel(self, options: list[Ref], before: Ref) -> bool:
        has_remainder = False
        for ref in options:
            passed = False
            while ref != before:
                node = self.nodes[max(ref, OPAQUE)]
                if type(node) is not nodes.Narrowed:
                    return False
                passed, ref = passed or node.passed, node.value
            has_remainder = has_remainder or not passed
        return has_remainder

    def finish(self) -> Facts:
        for opened in self.scopes.values():
            if opened.runs_in_place:
                bound, own = opened.bindings.items(), opened.assigned
                opened.scope.names = {n: r for n, r in bound if r != ABSENT and n in own}
                (self._finish_class if opened.is_class else self._finish_module)(opened)
        for key, name in self._closed_over:
            opened = self.scopes[key]
            values = opened.assigned[name] + opened.attributes.get(name, [])
            opened.scope.names[name] = max(self.choice(values), OPAQUE)
        return super().finish()

    def _finish_class(self, opened: OpenScope) -> None:
        names = opened.scope.names
        for name, ref in names.items():
            is_declared = type(self.nodes[ref]) is nodes.Declared
            if self._has_doubt(opened, MAYBE_UNBOUND, name) and not is_declared:
                names[name] = self.choice([ref, self.add(nodes.Inherited(opened.key, name))])

    def _finish_module(self, module: OpenScope) -> None:
        scope = module.scope
        unsure = [n for n in scope.names if n in self._read_starred or self._is_in_doubt(n)]
        for name, values in module.attributes.items():
            unsure += [] if name in scope.names else [name]
            scope.names[name] = self.choice([scope.names.get(name, ABSENT), *values])
        scope.attributes = {name: self.add(nodes.Uncovered(name)) for name in unsure}
        for name, ref in self._read_early.items():
            if name in scope.names:
                self.nodes[ref] = nodes.Uncovered(name)
