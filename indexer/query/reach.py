"""Count what each root of a graph reaches, without walking the graph once for each root."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")

# Sets of nodes are integers with a bit for each. Taking this many nodes at a time bounds their
# size, and so keeps memory in proportion to the graph.
_WINDOW = 8192

Successors = Mapping[int, Iterable[int]]


def reach_sizes(successors: Successors, roots: list[int]) -> dict[int, int]:
    """How many nodes other than itself each root reaches."""
    components = list(strong_components(successors, roots))
    component_of = {node: number for number, nodes in enumerate(components) for node in nodes}
    below = [
        {component_of[next_] for node in nodes for next_ in successors.get(node, ())}
        for nodes in components
    ]
    called = {next_ for node in component_of for next_ in successors.get(node, ())}
    counted = [node for nodes in components for node in nodes if node in called]
    sizes = {root: -(root in called) for root in roots}
    for start in range(0, len(counted), _WINDOW):
        reached = [0] * len(components)
        for bit, node in enumerate(counted[start : start + _WINDOW]):
            reached[component_of[node]] |= 1 << bit
        for number in range(component_of[counted[start]], len(components)):
            for other in below[number]:
                reached[number] |= reached[other]
        for root in sizes:
            sizes[root] += reached[component_of[root]].bit_count()
    return sizes


def strong_components(successors: Mapping[T, Iterable[T]], roots: Iterable[T]) -> Iterator[list[T]]:
    """Tarjan's strongly connected components, each after all those that it reaches."""
    entered: dict[T, int] = {}
    lowest: dict[T, int] = {}  # Only for the nodes on the stack.
    stack: list[T] = []
    for root in roots:
        walk = [] if root in entered else [(root, iter(successors.get(root, ())))]
        while walk:
            node, onward = walk[-1]
            if node not in entered:
                entered[node] = lowest[node] = len(entered)
                stack.append(node)
            for next_ in onward:
                if next_ not in entered:
                    walk.append((next_, iter(successors.get(next_, ()))))
                    break
                if next_ in lowest:
                    lowest[node] = min(lowest[node], entered[next_])
            else:
                walk.pop()
                if lowest[node] < entered[node]:
                    lowest[walk[-1][0]] = min(lowest[walk[-1][0]], lowest[node])
                    continue
                component: list[T] = []
                while node in lowest:
                    component.append(stack.pop())
                    del lowest[component[-1]]
                yield component
