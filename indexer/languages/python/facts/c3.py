"""The order in which Python searches a class's ancestors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def merge(orders: Iterable[Sequence[T]]) -> list[T]:
    """C3's merge. Where Python would refuse the class, the leftmost base wins."""
    stacks = [list(reversed(order)) for order in orders]
    in_tails = Counter(item for stack in stacks for item in stack[:-1])
    merged: dict[T, None] = {}
    while stacks := [stack for stack in stacks if stack]:
        head = next((stack[-1] for stack in stacks if not in_tails[stack[-1]]), stacks[0][-1])
        merged[head] = None
        for stack in stacks:
            while stack and stack[-1] in merged:
                stack.pop()
                if stack:
                    in_tails[stack[-1]] -= 1
    return list(merged)
