"""The table of a file's nodes, while it is being filled."""

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Node, Ref


class OpenNodeTable:
    """A node's Ref is its index. Equal nodes share one, unless they are added as distinct."""

    def __init__(self) -> None:
        self.nodes: list[Node] = [nodes.Opaque()]
        self._refs: dict[Node, Ref] = {}
        self._constants: dict[str, Ref] = {}
        self._additions: dict[Ref, list[tuple[Ref, Ref]]] = {}  # Keys and items, by Collection.

    def add(self, node: Node) -> Ref:
        count = len(self.nodes)
        ref = self._refs.setdefault(node, count)
        if ref == count:
            self.nodes.append(node)
        return ref

    def add_distinct(self, node: Node) -> Ref:
        """Add a node that shares its Ref with no other, so that it can be completed later."""
        self.nodes.append(node)
        return len(self.nodes) - 1

    def constant(self, type_name: str) -> Ref:
        ref = self._constants.get(type_name)
        if ref is None:
            ref = self._constants[type_name] = self.add(nodes.Constant(type_name))
        return ref

    def choice(self, options: list[Ref]) -> Ref:
        if len(options) < 2:
            return options[0] if options else ABSENT
        distinct = dict.fromkeys(options)
        distinct.pop(ABSENT, None)
        if len(distinct) > 1:
            return self.add(nodes.Choice(tuple(distinct)))
        return next(iter(distinct), ABSENT)

    def last_name(self, ref: Ref) -> str:
        """The name of a variable, attribute or import. Empty for any other node."""
        node = self.nodes[ref]
        if type(node) is nodes.Attribute or type(node) is nodes.Variable:
            return node.name
        return node.name if type(node) is nodes.Import else ""

    def called_name(self, ref: Ref) -> str:
        """The last name of a call's callee. Empty for any other node."""
        node = self.nodes[max(ref, OPAQUE)]
        return self.last_name(node.callee) if type(node) is nodes.Call else ""

    def options(self, ref: Ref) -> tuple[Ref, ...]:
        """Those of a Choice. Any other node has none."""
        node = self.nodes[max(ref, OPAQUE)]
        return node.options if type(node) is nodes.Choice else ()

    def is_star(self, ref: Ref) -> bool:
        node = self.nodes[ref]
        return isinstance(node, nodes.Derived) and node.step == "star"

    def note_addition(self, target: Ref, key: Ref, item: Ref) -> None:
        if type(self.nodes[target]) is nodes.Collection:
            self._additions.setdefault(target, []).append((key, item))

    def finish(self) -> list[Node]:
        for ref, added in self._additions.items():
            node = self.nodes[ref]
            assert isinstance(node, nodes.Collection)
            self.nodes[ref] = nodes.Collection(node.origin, node.value, tuple(dict.fromkeys(added)))
        return self.nodes
