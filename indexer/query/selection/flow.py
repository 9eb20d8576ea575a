"""Sets of tests, as bits, flowing through a graph whose edges may have a condition."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from heapq import heappop, heappush

Node = tuple[Hashable, ...]
EVERYTHING = -1  # As a mask, it lets every bit through.


class Flow:
    def __init__(self, completed: Callable[[Node, int], int]) -> None:
        """`completed` adds the bits that follow, at a node, from those that get there."""
        self._completed = completed
        self._given: dict[Node, int] = defaultdict(int)
        # By target: its source, a mask, and the node that must have a bit too, if there is one.
        self._into: dict[Node, list[tuple[Node, int, Node]]] = defaultdict(list)

    def give(self, node: Node, bits: int) -> None:
        self._given[node] |= bits

    def add(self, source: Node, target: Node, mask: int = EVERYTHING, guard: Node = ()) -> None:
        self._into[target].append((source, mask, guard))

    def add_twin(self, node: Node, twin: Node) -> None:
        """What leads to the node so far also leads to the twin."""
        self._given[twin], self._into[twin] = self._given[node], list(self._into[node])

    def edges(self) -> Iterator[tuple[Node, Node, int]]:
        """The source, target and mask of each."""
        for target, into in self._into.items():
            yield from ((source, target, mask) for source, mask, _ in into)

    def limited(self, limits: Mapping[Node, int]) -> "Flow":
        """A copy in which the edges into these nodes carry at most these bits."""
        copy = Flow(self._completed)
        copy._given.update(self._given)
        for target, into in self._into.items():
            limit = limits.get(target, EVERYTHING)
            copy._into[target] = [(one, mask & limit, guard) for one, mask, guard in into if limit]
        return copy

    def solve(self, wanted: Iterable[Node]) -> dict[Node, int]:
        """The bits that get to each wanted node, and to those that lead to it."""
        order = self._upstream(wanted)
        places = {node: place for place, node in enumerate(order)}
        # By each node's place: a target, a mask, and the place of the other node that needs a bit.
        onward: list[list[tuple[int, int, int | None]]] = [[] for _ in order]
        for target, node in enumerate(order):
            for source, mask, guard in self._into[node]:
                onward[places[source]].append((target, mask, places.get(guard)))
                if guard:
                    onward[places[guard]].append((target, mask, places[source]))
        found = [self._given.get(node, 0) for node in order]
        is_stale = list(map(bool, found))
        # A sweep goes through the order once. What changes behind it waits for the next.
        pending = [(0, place) for place, bits in enumerate(found) if bits]
        while pending:
            sweep, place = heappop(pending)
            is_stale[place] = False
            bits = found[place] = self._completed(order[place], found[place])
            for target, mask, other in onward[place]:
                given = bits if other is None else bits & found[other]
                known = found[target]
                if (more := known | (given if mask == EVERYTHING else given & mask)) != known:
                    found[target] = more
                    if not is_stale[target]:
                        is_stale[target] = True
                        heappush(pending, (sweep + (target <= place), target))
        return dict(zip(order, found, strict=True))

    def _upstream(self, wanted: Iterable[Node]) -> list[Node]:
        """Each node after those that lead to it, as far as cycles allow."""
        order: list[Node] = []
        seen: set[Node] = {()}
        stack = [(node, False) for node in wanted]
        while stack:
            node, is_done = stack.pop()
            if is_done:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                for source, _, guard in self._into[node]:
                    if guard not in seen:
                        stack.append((guard, False))
                    if source not in seen:
                        stack.append((source, False))
        return order
