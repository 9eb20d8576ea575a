"""One pass over a syntax tree: what it has gathered, and where it sends each kind of syntax."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.grammar import IDENTIFIER, KINDS
from indexer.languages.python.extract.names import NameTracker
from indexer.languages.python.extract.node_table import OpenNodeTable
from indexer.languages.python.extract.scopes import ScopeTree
from indexer.languages.python.extract.sites import SiteRecorder
from indexer.languages.python.extract.source import MAX_NESTING, UnreadableSource
from indexer.languages.python.extract.syntax import SourceText
from indexer.languages.python.extract.variables import VariableRecorder
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import OPAQUE, Ref

# By kind of syntax. A statement's handler returns True if control cannot reach the next statement.
ExpressionHandlers = dict[int, Callable[["Walk", Syntax], Ref]]
StatementHandlers = dict[int, Callable[["Walk", Syntax], bool | None]]

# A level of the tree counts twice at most, and a quoted type can add 1,000.
_SAFE_DEPTH = MAX_NESTING // 4


class TypeComment(NamedTuple):
    syntax: Syntax
    written: str  # What follows `type:`.


class Walk:
    """The handlers are plain functions of a Walk. They recurse through `value` and `block`."""

    def __init__(
        self,
        root: Syntax,
        source: SourceText,
        scopes: ScopeTree,
        expressions: ExpressionHandlers,
        statements: StatementHandlers,
    ) -> None:
        self.source = source
        self.scopes = scopes
        self.table = OpenNodeTable()
        self.names = NameTracker(self.table, scopes)
        self.sites = SiteRecorder(scopes)
        self.facts = Facts()
        self.variables = VariableRecorder(scopes, self.names, self.facts)
        self.type_comments: dict[int, TypeComment] = {}  # By where each starts.
        # Numbers and plain strings, as they are written. Reading each once saves 1.5%.
        self.literals: dict[bytes, Ref] = {}
        self.saw_dangling_line = False  # The grammar joined an unfinished line to the next.
        self.is_only_for_typing = False  # Under `if TYPE_CHECKING`.
        self.nesting = 0
        # Counting the levels of expressions costs 3%, so it is done only near the limit.
        is_deep = _is_deeper(root, _SAFE_DEPTH)
        # The busiest loops call these themselves instead of `value`, which saves 1%.
        self.handlers = _counting_levels(expressions) if is_deep else expressions
        self._statements = statements

    def value(self, syntax: Syntax | None) -> Ref:
        """Read an expression."""
        return OPAQUE if syntax is None else self.handlers[syntax.kind_id](self, syntax)

    def block(self, syntax: Syntax | None) -> bool:
        """Read statements, and return True if control cannot reach their end."""
        exits = False
        self.descend()
        for child in syntax.named_children if syntax else ():
            if handler := self._statements.get(child.kind_id):
                exits = handler(self, child) or exits
            elif child.is_error or not child.is_extra:
                self.value(child)
        self.nesting -= 1
        return exits

    def descend(self) -> None:
        """Count one more level. The caller takes it off `nesting` when it is done."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise UnreadableSource(f"nested deeper than the limit of {MAX_NESTING:,} levels")

    def finish(self) -> Facts:
        self.names.finish()
        self.facts.scopes = self.scopes.finish(self.table)
        self.facts.nodes = self.table.finish()
        self.facts.operations = self.sites.finish()
        self.facts.mentions = self.variables.finish()
        return self.facts


def _counting_levels(handlers: ExpressionHandlers) -> ExpressionHandlers:
    def counted(walk: Walk, syntax: Syntax) -> Ref:
        walk.descend()
        ref = handlers[syntax.kind_id](walk, syntax)
        walk.nesting -= 1
        return ref

    return {**dict.fromkeys(KINDS, counted), IDENTIFIER: handlers[IDENTIFIER]}


def _is_deeper(root: Syntax, depth: int) -> bool:
    level = [root]
    for left in range(depth, 0, -1):
        level = [child for node in level if node.descendant_count > left for child in node.children]
        if not level:
            return False
    return True
