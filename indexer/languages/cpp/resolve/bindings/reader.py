"""What the readers of both kinds of binding share."""

from __future__ import annotations

from indexer.languages import border
from indexer.languages.border import Bound, Role
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Node, Ref

from ..bodies.body import Body
from ..bodies.flows import parameter_slot, position_of
from ..preprocessor.units import Item
from .callables import callables


class Reader:
    """An empty scope stands for one that is not known. Nothing is said of it."""

    def __init__(self, body: Body, item: Item) -> None:
        self.body, self.item = body, item
        self._give = body.sites.stored.add

    def node(self, ref: Ref) -> Node | None:
        return self.body.nodes[ref] if ref >= 0 else None

    def text(self, ref: Ref) -> str:
        node = self.node(ref)
        return node.value if type(node) is nodes.Text else ""

    def local_scope(self, ref: Ref) -> str:
        """A parameter's is one that callers can name. Any other is this body's own."""
        body = self.body
        for end, node in enumerate(body.nodes[ref:], ref):
            if type(node) is nodes.LambdaEnd and ref in node.parameters:
                function = body.held[end][0].function
                return parameter_slot(function, node.parameters.index(ref)) if function else ""
        own, node = body.unit.symbol(self.item.chunk), body.nodes[ref]
        if type(node) is not nodes.Local or node.initialization != "parameter":
            return f"{parameter_slot(own, ref)} local"
        return parameter_slot(own, position_of(body, ref) or 0)

    def put(self, scope: str, name: str, bound: Bound) -> None:
        if scope and name and (bound.scope or bound.function):
            self._give(border.BOUND.at("", border.name_in(scope, name)).put(bound))

    def bind(self, scope: str, name: str, value: Ref, role: Role = "function") -> None:
        for function, result in callables(self.body, value):
            self.put(scope, name, Bound(role, result, function))

    def add_part(self, scope: str, part: str) -> None:
        if scope and part and scope != part:
            self._give(border.PARTS.at("", scope).put(part))

    def add_base(self, scope: str, base: str) -> None:
        if scope and base:
            self._give(border.BASES.at("", scope).put(base))

    def receivers(self, call: Ref, position: int) -> list[str]:
        """The scopes of the parameters that a call's argument goes to."""
        outcome = self.body.outcomes.get(call)
        found = outcome.candidates if outcome and outcome.kind != "macro" else ()
        return [
            parameter_slot(one.callee, position) for one in found if one.confidence != "possible"
        ]

    def hand_over(self, scope: str, call: Ref, position: int) -> None:
        """What the callee binds in its parameter, it binds in the scope."""
        for parameter in self.receivers(call, position):
            self.add_part(scope, parameter)
