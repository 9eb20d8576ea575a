"""Hand each expression to the reader of its kind, and refuse those that nest too deeply."""

from collections.abc import Callable
from typing import Any

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.builder import parts
from indexer.languages.python.extract.grammar import IDENTIFIER, KINDS
from indexer.languages.python.extract.names import NameTracker
from indexer.languages.python.extract.source import MAX_NESTING, UnreadableSource
from indexer.languages.python.facts.nodes import OPAQUE, Ref

# A level of the tree counts twice at most, and a quoted type can add 1,000.
_SAFE_DEPTH = MAX_NESTING // 4


class Dispatcher(NameTracker):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # The busiest loops call these themselves, which saves a call of `value` for each node.
        self.handlers = HANDLERS
        self.nesting = 0
        self.is_deep = False

    def value(self, syntax: Syntax | None) -> Ref:
        return OPAQUE if syntax is None else self.handlers[syntax.kind_id](self, syntax)

    def other(self, syntax: Syntax) -> Ref:
        for child in parts(syntax):
            self.value(child)
        return OPAQUE

    def limit_nesting(self, root: Syntax) -> None:
        """Count the levels of expressions too, if the tree is deep enough to reach the limit."""
        self.is_deep = _is_deeper(root, _SAFE_DEPTH)
        if self.is_deep:
            self.handlers = dict.fromkeys(KINDS, Dispatcher._counted)
            self.handlers[IDENTIFIER] = HANDLERS[IDENTIFIER]

    def _counted(self, syntax: Syntax) -> Ref:
        self.descend()
        ref = HANDLERS[syntax.kind_id](self, syntax)
        self.nesting -= 1
        return ref

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise UnreadableSource(f"nested deeper than the limit of {MAX_NESTING:,} levels")


# By kind of syntax. The subclasses add their own.
HANDLERS: dict[int, Callable[[Any, Syntax], Ref]] = dict.fromkeys(KINDS, Dispatcher.other)


def _is_deeper(root: Syntax, depth: int) -> bool:
    level = [root]
    for left in range(depth, 0, -1):
        level = [child for node in level if node.descendant_count > left for child in node.children]
        if not level:
            return False
    return True
