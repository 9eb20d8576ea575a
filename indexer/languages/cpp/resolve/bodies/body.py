"""One piece of code while it is resolved.

Each node that may run something has an effect, and the effects take place in order. A node's type
is worked out only if something asks for it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from indexer.graph.rows import Outcome, SymbolId
from indexer.languages.cpp.facts.entries import Entry
from indexer.languages.cpp.facts.nodes import THIS, Arguments, Node, Ref

from ..model.channels import ALWAYS, NEVER, Source
from ..model.types import CONSTANTS, UNKNOWN, Entity, Type
from ..model.world import World
from ..names.lookup import Lookup
from ..preprocessor.macros import Macros
from ..preprocessor.units import Unit
from .sites import FileSites

F = TypeVar("F", bound=Callable[..., Any])

EFFECTS: dict[type, Callable[[Body, Ref, Any], None]] = {}
TYPES: dict[type, Callable[[Body, Ref, Any], Type]] = {}


def _registering(table: dict[type, Any]) -> Callable[[type], Callable[[F], F]]:
    def decorator(kind: type) -> Callable[[F], F]:
        return lambda function: table.setdefault(kind, function)

    return decorator


effect_of, type_of = _registering(EFFECTS), _registering(TYPES)


class File(NamedTuple):
    world: World
    unit: Unit
    macros: Macros
    sites: FileSites


class Store(NamedTuple):
    slot: str
    value: Ref
    collection: str = ""


class Body:
    def __init__(self, file: File, lookup: Lookup, nodes: list[Node], caller: int) -> None:
        self.world, self.unit, self.macros, self.sites = file
        self.path, self.is_c = file.unit.path, file.unit.facts.is_c
        self.lookup, self.nodes = lookup, nodes
        self.callers = [caller]  # The chunks of its function and of the lambdas that are open.
        self.lambdas: Sequence[int] = ()
        self.this: Type | None = None
        self.use: Entry | None = None  # The macro's use that this code is the expansion of.
        self.macro = ""  # The name of the macro that this is the body of.
        self.nesting = 0  # Above 0, it is a macro's body that is only asked for its type.
        self.function: SymbolId | None = None
        self.returns_function = False
        self.makes_or_ends_this = False
        self._settled = 0
        self.parameters: dict[str, Type] = {}  # Those that a macro's head declares for a block.
        self.types: list[Type | Callable[[], Type] | None] = [None] * len(nodes)
        self.outcomes: dict[Ref, Outcome] = {}
        # What `flows` needs to tell which functions an expression may hold.
        self.held: dict[Ref, Sequence[Source]] = {}
        self.variables: dict[Ref, Entity] = {}
        self.assigned: dict[Ref, list[Store]] = {}  # By local.
        self.stores: list[Store] = []
        self.pointer_calls: list[tuple[int, str, Ref, int | None]] = []

    def silent(self, nodes: list[Node], macro: str) -> Body:
        """A macro's body where this code uses it. It adds no site: those are the macro's own."""
        inner = Body(File(self.world, self.unit, self.macros, self.sites), self.lookup, nodes, 0)
        inner.this, inner.macro, inner.nesting = self.this, macro, self.nesting + 1
        return inner

    def run(self) -> None:
        for ref, node in enumerate(self.nodes):
            if effect := EFFECTS.get(type(node)):
                effect(self, ref, node)

    def close(self) -> None:
        """The types still to be worked out refer back to it, and no collector is running."""
        self.types.clear()

    def type(self, ref: Ref) -> Type:
        if ref < 0:
            return (self.this or UNKNOWN) if ref == THIS else CONSTANTS[ref]
        known = self.types[ref]
        if not isinstance(known, Type):
            node = self.nodes[ref]
            rule = TYPES.get(type(node))
            known = known() if known else rule(self, ref, node) if rule else UNKNOWN
            self.types[ref] = known
        return known

    def settle_types(self, end: Ref) -> None:
        """Work out those of the nodes so far, before the names that they use change meaning."""
        for ref in range(self._settled, end):
            self.type(ref)
        self._settled = end

    @property
    def has_exact_this(self) -> bool:
        """In a constructor or a destructor it is of no subclass, but a lambda there runs later."""
        return self.makes_or_ends_this and len(self.callers) == 1

    def argument_types(self, arguments: Arguments) -> tuple[Type, ...]:
        return tuple([self.type(one) for one in arguments or ()])

    def line(self, offset: int) -> int:
        """0 in a macro's body, which takes effect wherever it is used."""
        return 0 if self.macro else self.sites.line(offset, self.use)

    def likelihood(self, offset: int) -> int:
        is_placed = self.unit.facts.branches and not self.nesting
        return self.unit.likelihood(self.sites.line(offset, self.use)) if is_placed else ALWAYS

    def is_foreign(self, offset: int) -> bool:
        """Whether the code there is for another platform."""
        return self.likelihood(offset) == NEVER

    def add_site(self, ref: Ref, outcome: Outcome, start: int, end: int) -> None:
        self.outcomes.setdefault(ref, outcome)
        if not self.nesting:
            self.sites.add(self.callers[-1], self.sites.operation(outcome), start, end, self.use)

    def add_pointer_call(
        self, name: str, callee: Ref, count: int | None, start: int, end: int
    ) -> None:
        if not self.nesting:
            operation = self.sites.operation(None)
            self.sites.add(self.callers[-1], operation, start, end, self.use)
            self.pointer_calls.append((operation, name, callee, count))
