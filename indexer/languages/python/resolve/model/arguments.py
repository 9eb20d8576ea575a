"""A call's arguments, evaluated only when someone asks, and their match to parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Parameter
from indexer.languages.python.facts.nodes import ABSENT, NodeTable, Ref

from .values import DICT, TUPLE, UNKNOWN, Builtin, ItemKey, Value, container, union

Argument = Ref | Value

_MAX_SPREAD = 8


class Evaluator(Protocol):
    """What evaluates one file's nodes. Inference's `Frame` does."""

    path: str
    nodes: NodeTable

    def value(self, ref: Ref) -> Value: ...

    def exact(self, ref: Ref) -> Value: ...


class Match(Struct, gc=False):
    parameter: str
    key: ItemKey | None  # Within `*args` or `**kwargs`.
    argument: Argument


class Arguments(Struct, gc=False):
    positional: Sequence[Argument] = ()
    keywords: Sequence[tuple[str, Argument]] = ()
    frame: Evaluator | None = None
    is_spread: bool = False  # A `*` or `**` may give more than is listed.
    origin: str = ""  # The name that the call's result is stored as, if it may be a new object.

    def value(self, argument: Argument, *, exact: bool = False) -> Value:
        if isinstance(argument, tuple):
            return argument
        assert self.frame
        return self.frame.exact(argument) if exact else self.frame.value(argument)

    def at(self, position: int, *, exact: bool = False) -> Value:
        if position >= len(self.positional):
            return ()
        return self.value(self.positional[position], exact=exact)

    def named(self, name: str) -> Value:
        return union(self.value(argument) for keyword, argument in self.keywords if keyword == name)

    def given(self, position: int, name: str) -> Value:
        """An argument that may come by position or by keyword."""
        return self.at(position) or self.named(name)

    def written(self, position: int, name: str) -> Ref:
        """The same argument's node, or ABSENT. A negative position stands for none."""
        found = dict(self.keywords).get(name, ABSENT)
        found = self.positional[position] if 0 <= position < len(self.positional) else found
        return found if isinstance(found, int) else ABSENT

    def shifted(self, count: int) -> Arguments:
        """With unknown arguments in front or, for a negative count, without the first ones."""
        positional = [UNKNOWN] * count + list(self.positional[max(0, -count) :])
        return Arguments(positional, self.keywords, self.frame)

    def _star(self, argument: Argument) -> Ref | None:
        node = self.frame.nodes[argument] if self.frame and isinstance(argument, int) else None
        return node.source if type(node) is nodes.Derived and node.step == "star" else None

    def has_stars(self) -> bool:
        if self.frame:
            table = self.frame.nodes
            for one in self.positional:
                if (
                    type(one) is int
                    and type(table[one]) is nodes.Derived
                    and self._star(one) is not None
                ):
                    return True
        return bool(self.keywords) and "" in [keyword for keyword, _ in self.keywords]

    def spread(self) -> Arguments:
        """With `*` and `**` replaced by the entries that are known."""
        if not self.has_stars():
            return self
        positional: list[Argument] = []
        for argument in self.positional:
            source = self._star(argument)
            if source is not None:
                entries = _entries(self.value(source))
                count = max((k + 1 for k in entries if isinstance(k, int)), default=0)
                positional += [entries.get(at, ()) for at in range(min(count, _MAX_SPREAD))]
                break
            positional.append(argument)
        keywords = [pair for pair in self.keywords if pair[0]]
        for keyword, argument in self.keywords:
            if not keyword:
                entries = _entries(self.value(argument))
                keywords += [(key, value) for key, value in entries.items() if isinstance(key, str)]
        return Arguments(positional, keywords, self.frame, is_spread=True)

    def match(self, parameters: Sequence[Parameter]) -> list[Match]:
        matched: list[Match] = []
        for position, argument in enumerate(self.positional):
            if position < len(parameters) and parameters[position].kind == "positional":
                matched.append(Match(parameters[position].name, None, argument))
                continue
            start = next((at for at, p in enumerate(parameters) if p.kind == "*"), None)
            if start is not None:
                matched.append(Match(parameters[start].name, position - start, argument))
        names = [parameter.name for parameter in parameters] if self.keywords else ()
        for keyword, argument in self.keywords:
            if keyword in names:
                matched.append(Match(keyword, None, argument))
            elif parameters and parameters[-1].kind == "**":
                matched.append(Match(parameters[-1].name, keyword, argument))
        return matched


def gathered(parameter: Parameter, entries: dict[ItemKey, Value], rest: Value) -> Value:
    """The tuple or dict that `*args` or `**kwargs` holds."""
    keys, items = tuple(entries), tuple(entries.values())
    if parameter.kind == "*":
        return (container(TUPLE, (rest,), keys, items),)
    return (container(DICT, ((Builtin("builtins.str"),), rest), keys, items),)


def _entries(value: Value) -> dict[ItemKey, Value]:
    found: dict[ItemKey, Value] = {}
    for atom in value:
        if type(atom) is Builtin:
            for key, item in zip(atom.keys, atom.items, strict=True):
                found[key] = union((found[key], item)) if key in found else item
    return found
