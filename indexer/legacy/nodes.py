"""Work out which definitions the nodes of a call-graph JSON stand for.

A node's id is `path:first-last:kind[:name]`. Old writers never removed a node, so one definition
can have several, and the order of the nodes is the only sign of which is the newest.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from posixpath import normpath
from typing import NamedTuple

_ID = re.compile(r"(.+?):(\d{1,9})-(\d{1,9}):(\w+)(?::(.*))?")
_MODULE_NAME = "<module>"  # The migration from revision 0001 knows a module by this name.
_MODULE_KINDS = ("module", "module_preamble")
# One pass can write several of these under one name: a property and its setter, or a long body.
_PART_KINDS = ("decorated_definition", "split_block")


class Node(NamedTuple):
    path: str
    start: int
    end: int
    kind: str
    name: str  # Bare or qualified. Empty for a module.

    @property
    def is_outside(self) -> bool:
        return bool(re.match(r"/|\.\./|[A-Za-z]:/", self.path))


@dataclass(eq=False, slots=True)
class Definition:
    path: str
    kind: str
    qualified_name: str
    nodes: list[Node]  # Those that describe it now, in line order.

    @property
    def start(self) -> int:
        return 1 if self.kind == "module" else self.nodes[0].start

    @property
    def end(self) -> int:
        return max(node.end for node in self.nodes)

    def file_line(self, node: Node, line: int) -> int:
        """An edge's line counts from its node's start, which for a stale node has moved."""
        start, end = (node.start, node.end) if node in self.nodes else (self.start, self.end)
        return max(start, min(start + line - 1, end))


@lru_cache(1024)  # A caller's edges are adjacent.
def parse_id(text: str) -> Node | None:
    match = _ID.fullmatch(text)
    if match is None:
        return None
    path, start, end, kind, name = match.groups()
    name = "" if kind in _MODULE_KINDS else name or ""
    return Node(normpath(path.replace("\\", "/")), int(start), int(end), kind, name)


def definitions_of(nodes: Iterable[Node]) -> dict[Node, Definition]:
    by_path: dict[str, list[Node]] = {}
    for node in nodes:
        by_path.setdefault(node.path, []).append(node)
    found = {}
    for members in by_path.values():
        found.update(_definitions_in_file(members))
    return found


def _definitions_in_file(nodes: list[Node]) -> dict[Node, Definition]:
    order = {node: position for position, node in enumerate(nodes)}
    classes = [node for node in nodes if node.kind == "class" and node.name]
    names: dict[Node, str] = {}
    # Widest first, so that a class has its name before its members need it.
    for node in sorted(nodes, key=lambda node: (node.start - node.end, node.kind != "class")):
        names[node] = node.name or _MODULE_NAME
        if node.name and "." not in node.name and node.kind != "function":
            named = [cls for cls in classes if cls in names]
            if owner := _owner(node, named, order):
                names[node] = f"{names[owner]}.{node.name}"

    by_name: dict[str, Definition] = {}
    for node in nodes:
        name = names[node]
        definition = by_name.setdefault(name, Definition(node.path, "", name, []))
        definition.kind = _kind(node, name)
        if definition.nodes and not _continues(definition.nodes[-1], node, order):
            definition.nodes.clear()
        definition.nodes.append(node)
    return {node: by_name[names[node]] for node in nodes}


def _owner(node: Node, classes: list[Node], order: dict[Node, int]) -> Node | None:
    around = [cls for cls in classes if cls.start < node.start <= node.end <= cls.end]
    if node.kind != "method":
        # Unlike a method, this may be at the top level, on lines where a class used to be.
        around = [cls for cls in around if not _has_left(cls, node, order)]
    # A pass writes a class just before its members, which tells it from a stale one on those lines.
    if earlier := [cls for cls in around if order[cls] < order[node]]:
        return max(earlier, key=lambda cls: order[cls])
    return min(around, key=lambda cls: cls.end - cls.start, default=None)


def _has_left(cls: Node, node: Node, order: dict[Node, int]) -> bool:
    """Whether the class was not at the node's lines when the node was written."""
    if node.kind == "class" and (node.name == cls.name or order[node] < order[cls]):
        return True
    return any(
        other.kind == "method" and other.start <= node.end and node.start <= other.end
        for other in islice(order, order[cls], order[node])
    )


def _continues(previous: Node, node: Node, order: dict[Node, int]) -> bool:
    if not node.name:
        return True
    is_next = order[node] == order[previous] + 1 and node.start > previous.end
    return is_next and node.kind in _PART_KINDS and previous.kind in _PART_KINDS


def _kind(node: Node, qualified_name: str) -> str:
    if not node.name:
        return "module"
    if node.kind in ("class", "function", "method"):
        return node.kind
    # The id does not say what was decorated, so go by the naming convention.
    if qualified_name.rpartition(".")[2].lstrip("_")[:1].isupper():
        return "class"
    return "method" if "." in qualified_name else "function"
