"""The nodes of one piece of code while they are gathered, and the locals that are in scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from indexer.languages.cpp.extract.grammar import Syntax
from indexer.languages.cpp.extract.text import Span, Text
from indexer.languages.cpp.facts.entries import Entry
from indexer.languages.cpp.facts.nodes import (
    UNKNOWN,
    Either,
    EndOfAliases,
    LocalAlias,
    Node,
    Ref,
    encode_nodes,
)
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


class _Block(Struct, gc=False):
    outer: _Block | None
    first: Ref  # Its first node.
    hidden: int  # How many bindings were made before it.
    aliases: int = 0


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
        self._block = _Block(None, 0, 0)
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

    def declare(self, name: str, ref: Ref) -> None:
        """Only another `#if` branch can declare a name that the block already has."""
        if (earlier := self.locals.get(name, UNKNOWN)) >= self._block.first:
            ref = self.add(Either(earlier, ref, are_rivals=True))
        self.bind(name, ref)

    def add_alias(self, alias: LocalAlias) -> Ref:
        self._block.aliases += 1
        return self.add(alias)

    def enter(self) -> None:
        """Open a block."""
        self._block = _Block(self._block, len(self.nodes), len(self._hidden))

    def leave(self) -> None:
        block = self._block
        while len(self._hidden) > block.hidden:
            name, ref = self._hidden.pop()
            if ref is None:
                del self.locals[name]
            else:
                self.locals[name] = ref
        if block.aliases:
            self.add(EndOfAliases(block.aliases))
        self._block = block.outer or block

    def encoded(self) -> bytes:
        return encode_nodes(self.nodes) if self.nodes else b""
