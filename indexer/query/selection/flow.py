"""Sets of tests, as bits, flowing through a graph whose edges may have a condition."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

Node = tuple[Hashable, ...]
EVERYTHING = -1  # As a mask, it lets every bit through.


class Flow:
    def __init__(self, completed: Callable[[Node, int], int]) -> None:
        """`completed` adds the bits that follow, at a node, from those that get there."""
        self._completed = completed
        self._given: dict[Node, int] = defaultdict(int)
        # By target: its source, a mask, and the node that must have a bit too, if there is one.
        self._into: dict[Node, set[tuple[Node, int, Node]]] = defaultdict(set)

    def give(self, node: Node, bits: int) -> None:
        self._given[node] |= bits

    def add(self, source: Node, target: Node, mask: int = EVERYTHING, guard: Node = ()) -> None:
        self._into[target].add((source, mask, guard))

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
            copy._into[target] = {(one, mask & limit, guard) for one, mask, guard in into if limit}
        return copy

    def solve(self, wanted: Iterable[Node]) -> dict[Node, int]:
        """The bits that get to each wanted node, and to those that lead to it."""
        order = self._upstream(wanted)
        users: dict[Node, list[Node]] = defaultdict(list)
        for node in order:
            for other in {one for source, _, guard in self._into[node] for one in (source, guard)}:
                users[other].append(node)
        found = dict.fromkeys(order, 0)
        pending, is_pending = deque(order), set(order)
        while pending:
            node = pending.popleft()
            is_pending.discard(node)
            bits = found[node] | self._given[node]
            for source, mask, guard in self._into[node]:
                given = found[source]
                if guard:
                    given &= found[guard]
                bits |= given if mask == EVERYTHING else given & mask
            if (bits := self._completed(node, bits)) != found[node]:
                found[node] = bits
                stale = [user for user in users[node] if user not in is_pending]
                pending += stale
                is_pending.update(stale)
        return found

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
                    stack += [(one, False) for one in (guard, source) if one not in seen]
        return order
