"""Sets of tests, as bits, flowing through a graph whose edges may have a condition.

Of N tests, the one at position P has bit P for what it runs, and bit N + P for what runs as it
imports its modules.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from indexer.query.selection import nodes
from indexer.query.selection.nodes import Node

# A mask is the bits that an edge lets through, or one of these, which fit any number of tests.
EVERYTHING, RUNNING, IMPORTING = -1, -2, -3

_MANY = 3  # From this many sources on, a condition costs less once than for each.


class Halves(NamedTuple):
    """Two sets of tests. In each, bit P stands for the test at position P."""

    running: int
    importing: int


def bits_of(mask: int, count: int) -> int:
    """What a mask lets through, of this many tests."""
    if mask not in (RUNNING, IMPORTING):
        return mask
    return ((1 << count) - 1) << (count if mask == IMPORTING else 0)


def intersection(mask: int, other: int) -> int:
    """Of two of the masks that have names."""
    if mask == EVERYTHING:
        return other
    return mask if other in (EVERYTHING, mask) else 0


class Flow:
    def __init__(self) -> None:
        self._plain: dict[Node, list[Node]] = defaultdict(list)  # By target: the sources.
        # By target: a source, a mask, and the node that must have a bit too, if there is one.
        self._conditional: dict[Node, list[tuple[Node, int, Node]]] = defaultdict(list)
        self.twins: dict[Node, Node] = {}

    def add(self, source: Node, target: Node, mask: int = EVERYTHING, guard: Node = ()) -> None:
        if mask == EVERYTHING and not guard:
            self._plain[target].append(source)
        else:
            self._conditional[target].append((source, mask, guard))

    def add_all(
        self, sources: Sequence[Node], target: Node, mask: int = EVERYTHING, guard: Node = ()
    ) -> None:
        if mask == EVERYTHING and not guard:
            self._plain[target] += sources
        elif len(sources) < _MANY:
            self._conditional[target] += [(source, mask, guard) for source in sources]
        else:
            junction = nodes.junction(len(self._plain))
            self._plain[junction] += sources
            self._conditional[target].append((junction, mask, guard))

    def add_twin(self, node: Node, twin: Node) -> None:
        """What leads to the node so far, or starts at it, also leads to the twin."""
        self.twins[node] = twin
        self._plain[twin] = list(self._plain[node])
        self._conditional[twin] = list(self._conditional[node])

    def edges(self) -> Iterator[tuple[Node, Node, int]]:
        """The source, target and mask of each."""
        for target, sources in self._plain.items():
            yield from ((source, target, EVERYTHING) for source in sources)
        for target, into in self._conditional.items():
            yield from ((source, target, mask) for source, mask, _ in into)

    def limited(self, targets: Iterable[Node], limit: int, count: int) -> "Flow":
        """A copy in which the edges into these nodes carry at most these bits, of `count` tests."""
        copy = Flow()
        copy._plain.update((node, list(own)) for node, own in self._plain.items())
        copy._conditional.update((node, list(own)) for node, own in self._conditional.items())
        masks = {mask: bits_of(mask, count) & limit for mask in (EVERYTHING, RUNNING, IMPORTING)}
        for target in targets:
            into = [(source, EVERYTHING, ()) for source in copy._plain.pop(target, ())]
            for source, mask, guard in into + copy._conditional.pop(target, []) if limit else ():
                copy.add(source, target, masks[mask], guard)
        return copy

    def towards(self, wanted: Iterable[Node]) -> "Course":
        order = self._upstream(wanted)
        course = Course(order)
        places, plain, conditional = course.places, course.plain, course.conditional
        for target, node in enumerate(order):
            for source in self._plain.get(node, ()):
                plain[places[source]].append(target)
            for source, mask, guard in self._conditional.get(node, ()):
                own, other = places[source], places.get(guard)
                conditional[own].append((target, mask, other))
                if other is not None:
                    conditional[other].append((target, mask, own))
        return course

    def _upstream(self, wanted: Iterable[Node]) -> list[Node]:
        """Each node after those that lead to it, as far as cycles allow."""
        order: list[Node] = []
        seen: set[Node] = {()}
        stack: list[tuple[Node, Iterator[Node]]] = [((), iter(wanted))]
        while stack:
            for node in stack[-1][1]:
                if node not in seen:
                    seen.add(node)
                    sources = list(self._plain.get(node, ()))
                    for source, _, guard in self._conditional.get(node, ()):
                        sources += guard, source
                    stack.append((node, reversed(sources)))
                    break
            else:
                order.append(stack.pop()[0])
        return order[:-1]


class Course:
    """The part of a flow that leads to some nodes. It can be solved for any set of tests."""

    def __init__(self, order: list[Node]) -> None:
        self.places = {node: place for place, node in enumerate(order)}
        self._lasting = set(map(self.places.get, filter(nodes.is_lasting, order)))
        self.plain: list[list[int]] = [[] for _ in order]  # By each node's place: its targets'.
        # Likewise, each with a mask and the place of the other node that needs a bit.
        self.conditional: list[list[tuple[int, int, int | None]]] = [[] for _ in order]

    def solve(
        self, given: Mapping[Node, int], count: int, wanted: Iterable[Node]
    ) -> dict[Node, Halves]:
        """The tests that get to each wanted node. `given` says where the `count` tests start."""
        found = [0] * len(self.places)
        running, importing = bits_of(RUNNING, count), bits_of(IMPORTING, count)
        for node in given.keys() & self.places.keys():
            found[self.places[node]] = given[node]
        is_stale = list(map(bool, found))
        # A sweep goes through the order once. What changes behind it waits for the next.
        pending = [(0, place) for place, bits in enumerate(found) if bits]
        while pending:
            sweep, place = heappop(pending)
            is_stale[place], bits = False, found[place]
            if place in self._lasting:
                tests = (bits | bits >> count) & running
                bits = found[place] = tests | tests << count
            changed = []
            for target in self.plain[place]:
                if (more := found[target] | bits) != found[target]:
                    found[target] = more
                    changed.append(target)
            for target, mask, other in self.conditional[place]:
                passed = bits if other is None else bits & found[other]
                if mask != EVERYTHING:
                    passed &= (
                        running if mask == RUNNING else importing if mask == IMPORTING else mask
                    )
                if passed and (more := found[target] | passed) != found[target]:
                    found[target] = more
                    changed.append(target)
            for target in changed:
                if not is_stale[target]:
                    is_stale[target] = True
                    heappush(pending, (sweep + (target <= place), target))
        reached = ((node, found[self.places[node]]) for node in wanted)
        return {node: Halves(bits & running, bits >> count) for node, bits in reached}
