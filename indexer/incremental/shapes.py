"""Compare what two versions of a file say, where that refers into a table of nodes.

An edit renumbers the table, so references are compared by the shape of what they lead to. The
comparison is derived from the types, so a new field cannot be left out of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from msgspec import Struct

Ref = Annotated[int, "an index into the table of nodes"]
Number = Annotated[int, "no index into the table of nodes"]
ABSENT: Ref = -1

# Moves a value's references to a list, and returns the rest of it.
_Splitter = Callable[[Any, list[Ref]], Any]


class Comparison:
    def __init__(self, old_nodes: Sequence[Struct], new_nodes: Sequence[Struct]) -> None:
        self._old_nodes, self._new_nodes = old_nodes, new_nodes

    def are_alike(self, old: Struct, new: Struct) -> bool:
        """Whether two values are equal but for numbering, also in which nodes they share."""
        forward, backward = {ABSENT: ABSENT}, {ABSENT: ABSENT}
        pending = [(old, new)]
        while pending:
            left, right = pending.pop()
            left_refs: list[Ref] = []
            right_refs: list[Ref] = []
            if _split(left, left_refs) != _split(right, right_refs):
                return False
            for one, other in zip(left_refs, right_refs, strict=True):
                if one not in forward and other not in backward:
                    forward[one], backward[other] = other, one
                    pending.append((self._old_nodes[one], self._new_nodes[other]))
                elif forward.get(one) != other:
                    return False
        return True


def holds_references(hints: Iterable[Any]) -> bool:
    """Whether a value of one of these types can hold a `Ref`, at any depth."""
    pending, seen = list(hints), set()
    for hint in pending:
        if hint == Ref:
            return True
        if not isinstance(hint, type) or get_args(hint):
            pending += get_args(hint)
        elif issubclass(hint, Struct | tuple) and hint not in seen:
            seen.add(hint)
            pending += get_type_hints(hint, include_extras=True).values()
    return False


def _split(value: Struct, refs: list[Ref]) -> Any:
    fields = _fields(type(value))
    return type(value), [split(getattr(value, name), refs) for name, split in fields]


@cache
def _fields(struct: type[Struct]) -> list[tuple[str, _Splitter]]:
    hints = get_type_hints(struct, include_extras=True)
    return [(name, _splitter(hints[name])) for name in struct.__struct_fields__]


def _splitter(hint: Any) -> _Splitter:
    if hint == Ref:
        return lambda ref, refs: refs.append(ref)
    if isinstance(hint, type) and issubclass(hint, Struct):
        return _split
    origin, inner = get_origin(hint), get_args(hint)
    if origin is list or (origin is tuple and inner[-1] is ...):
        each = _splitter(inner[0])
        return lambda items, refs: [each(item, refs) for item in items]
    if origin is tuple:
        parts = [_splitter(one) for one in inner]
        return lambda items, refs: [f(item, refs) for f, item in zip(parts, items, strict=True)]
    if _may_hold_references(hint):
        raise TypeError(
            f"{hint} cannot be compared. Declare an `int` as `Ref` or as `Number`, "
            "and keep a `Ref` in a tuple, a list or a Struct."
        )
    return lambda value, refs: value


def _may_hold_references(hint: Any) -> bool:
    if hint == Number:
        return False
    is_struct = isinstance(hint, type) and issubclass(hint, Struct)
    return is_struct or hint is int or any(map(_may_hold_references, get_args(hint)))
