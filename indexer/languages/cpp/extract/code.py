"""The nodes of one piece of code while they are gathered, and the locals that are in scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from indexer.languages.cpp.extract.grammar import Syntax
from indexer.languages.cpp.extract.text import Span, Text
from indexer.languages.cpp.facts.entries import Entry
from indexer.languages.cpp.facts.nodes import UNKNOWN, Node, Ref, encode_nodes
from indexer.languages.cpp.facts.written import Written

Handler = Callable[["Code", Syntax], Ref]

# By kind of syntax node. Any other is only searched for those inside it.
HANDLERS: dict[str, Handler] = {}


def handles(*kinds: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


class File(Protocol):
    """What code needs of the file that it is in."""

    text: Text
    is_c: bool

    def local_type(self, specifier: Syntax, base: int, entries: list[Entry]) -> Written:
        """Declare a class or an enum that a body defines."""


class Code:
    def __init__(self, file: File, base: int, *, is_macro: bool = False) -> None:
        self.file = file
        self.base = base  # Add it to a syntax node's offset to get the file's.
        self.is_macro = is_macro  # Its classes and lambdas are defined only where it is used.
        self.nodes: list[Node] = []
        self.entries: list[Entry] = []
        self.classes: list[Span] = []  # Where its local classes stand, which are read apart.
        self.locals: dict[str, Ref] = {}
        self.lambdas: list[int] = []  # The numbers of those that are open.
        self.lambda_count = 0
        self.results: list[Ref] = []  # What the open lambda returns.
        self._hidden: list[tuple[str, Ref | None]] = []

    def read(self, syntax: Syntax | None) -> Ref:
        if syntax is None:
            return UNKNOWN
        if handler := HANDLERS.get(syntax.type):
            return handler(self, syntax)
        for child in syntax.named_children:
            self.read(child)
        return UNKNOWN

    def read_all(self, syntax: Syntax | None) -> list[Ref]:
        return [self.read(child) for child in syntax.named_children] if syntax else []

    def add(self, node: Node) -> Ref:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def bind(self, name: str, ref: Ref) -> None:
        self._hidden.append((name, self.locals.get(name)))
        self.locals[name] = ref

    def enter(self) -> int:
        """Open a block. Give the result to `leave`."""
        return len(self._hidden)

    def leave(self, mark: int) -> None:
        while len(self._hidden) > mark:
            name, ref = self._hidden.pop()
            if ref is None:
                del self.locals[name]
            else:
                self.locals[name] = ref

    def encoded(self) -> bytes:
        return encode_nodes(self.nodes) if self.nodes else b""
