"""Record the variables of modules and classes, the fields of instances, and names that use them.

A use through an attribute needs nothing here, since it is a site already.
"""

from functools import lru_cache

from tree_sitter import Node as Syntax

from indexer.graph import sites
from indexer.graph.rows import VariableRow
from indexer.languages.python import stdlib
from indexer.languages.python.extract.names import NameTracker
from indexer.languages.python.extract.scopes import OpenScope, ScopeTree
from indexer.languages.python.facts.model import MODULE, Facts, Mention
from indexer.languages.python.facts.nodes import Ref
from indexer.vocabulary import Access, VariableKind


class VariableRecorder:
    def __init__(self, scopes: ScopeTree, names: NameTracker, facts: Facts) -> None:
        self._scopes, self._names, self._facts = scopes, names, facts
        self._mentions: dict[Mention, int] = {}
        self.assignment: Syntax | None = None  # The latest to be entered.
        self.in_own_scope = False  # While the target of a comprehension is bound.
        self.rows: list[VariableRow] = []

    def use(self, access: Access, name: str, syntax: Syntax) -> None:
        opened = self._scopes.current
        if name in opened.overlay:
            return
        owner = opened if name in opened.assigned and not opened.is_class else self._owner(name)
        if owner is self._scopes.module:
            if self._may_be_variable(name):
                is_early = opened.runs_in_place and not (opened.functions or name in owner.assigned)
                self._add(Mention(access, MODULE, name, is_early=is_early), syntax)
        elif name in owner.imported:
            self._add(Mention(access, "", "", owner.imported[name]), syntax)
        elif name in owner.variables:
            self._add(Mention(access, owner.key, name), syntax)

    def _owner(self, name: str) -> OpenScope:
        opened = self._scopes.current
        if name in opened.foreign:
            return opened.foreign[name]
        if name in opened.assigned and not opened.in_comprehension:
            return opened
        return self._names.owner_of(name, opened)

    def _may_be_variable(self, name: str) -> bool:
        module = self._scopes.module
        if name in module.variables or name in module.imported or self._facts.star_imports:
            return True
        # A function that is read later may yet assign it, by `global`.
        return name not in module.assigned and not _is_builtin(name)

    def assign(self, name: str, target: Syntax) -> None:
        opened = self._scopes.current
        owner = opened.foreign.get(name, opened)
        if not owner.runs_in_place or self.in_own_scope:
            return
        line = end_line = target.start_point[0]
        if name not in owner.variables:
            kind: VariableKind = "class" if owner.is_class else "module"
            owner.variables[name] = VariableRow(owner.chunk, name, kind, line)
        if owner is opened and self.assignment:
            end_line = max(line, self.assignment.end_point[0])
        self._add(Mention("write", owner.key, name), target, end_line)

    def assign_field(self, owner: OpenScope, name: str, line: int, *, on_class: bool) -> None:
        known = owner.variables.get(name)
        if known is None and name in owner.assigned:
            return  # It is a property's, or replaces a method.
        # A reader looks for a field in the constructor, wherever in the class that stands.
        is_first_in_constructor = (
            known is not None
            and known.kind == "instance"
            and known.line < self._constructor_line(owner) <= line
        )
        if known is None or is_first_in_constructor:
            kind: VariableKind = "class" if on_class else "instance"
            owner.variables[name] = VariableRow(owner.chunk, name, kind, line)

    def _constructor_line(self, owner: OpenScope) -> int:
        """Where the current function starts, if it is the class's constructor."""
        opened = self._scopes.current
        return opened.scope.place[0] if opened.key == f"{owner.key}.__init__" else 0

    def import_(self, alias: str, imported: Ref, syntax: Syntax) -> None:
        self._scopes.current.imported[alias] = imported
        self._add(Mention("import", "", "", imported), syntax)

    def _add(self, mention: Mention, syntax: Syntax, end_line: int = 0) -> None:
        line, column = syntax.start_point
        number = self._mentions.setdefault(mention, len(self._mentions))
        self._scopes.current.mentions += number, line, column, end_line or line, 0

    def move(self, first: int, syntax: Syntax) -> None:
        """Put the scope's mentions from the given offset on at another place."""
        mentions, (line, column) = self._scopes.current.mentions, syntax.start_point
        for at in range(first, len(mentions), sites.WIDTH):
            mentions[at + 1 : at + 4] = line, column, line

    def finish(self) -> list[Mention]:
        """Call it once the scopes have their names."""
        for opened in self._scopes.by_key.values():
            scope = opened.scope
            if opened.mentions:
                scope.mentions = sites.pack(opened.mentions)
            if opened.variables:
                # What is assigned only on the way to a `raise` is never there to be used.
                kept = [n for n in opened.variables if n in scope.names or n in scope.attributes]
                scope.variables = tuple(kept)
                self.rows += [opened.variables[name] for name in kept]
        return list(self._mentions)


@lru_cache(1 << 10)
def _is_builtin(name: str) -> bool:
    return bool(stdlib.lookup(f"builtins.{name}"))
