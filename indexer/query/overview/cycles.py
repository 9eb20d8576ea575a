"""Find the import cycles between parts, and the imports that close them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

from indexer.query.reach import strong_components
from indexer.vocabulary import ImportTime

Pair = tuple[str, str]  # The importing part and the imported one.


class Loop(NamedTuple):
    parts: frozenset[str]
    runs: ImportTime
    closing: list[Pair]


def loops(weights: Mapping[ImportTime, Mapping[Pair, int]]) -> Iterator[Loop]:
    """The cycles on import, then those that later imports add, then those that typing adds.

    `weights` says how many lines make each import.
    """
    earlier: set[Pair] = set()
    merged: dict[str, str] = {}  # The parts of an earlier cycle count as one.
    for runs in get_args(ImportTime):
        own = weights.get(runs, {})
        groups = knots(earlier.union(own))
        for group in groups:
            if len({merged.get(part, part) for part in group}) > 1:
                fixed = [pair for pair in earlier if group.issuperset(pair)]
                new = [pair for pair in own if group.issuperset(pair)]
                # The strongest imports are taken for the intended direction.
                new.sort(key=lambda pair: (-own[pair], pair))
                yield Loop(group, runs, _closing(group, merged, fixed, new))
        earlier.update(own)
        for group in groups:
            merged.update(dict.fromkeys(group, min(group)))


def _closing(
    group: frozenset[str], merged: Mapping[str, str], fixed: list[Pair], new: list[Pair]
) -> list[Pair]:
    """Add the pairs in order, and return those that would close a cycle. None can be spared."""
    bits = {part: 1 << at for at, part in enumerate({merged.get(one, one) for one in group})}
    reach = dict(bits)
    closing = []
    for pair in fixed + new:
        user, used = (merged.get(part, part) for part in pair)
        if reach[user] & bits[used]:
            continue
        if reach[used] & bits[user]:
            closing.append(pair)
            continue
        for part, reached in reach.items():
            if reached & bits[user]:
                reach[part] = reached | reach[used]
    return closing


def knots(pairs: Iterable[Pair]) -> list[frozenset[str]]:
    """The groups of two or more parts in which each leads to every other, largest first."""
    successors: dict[str, list[str]] = {}
    for user, used in pairs:
        successors.setdefault(user, []).append(used)
    groups = [frozenset(one) for one in strong_components(successors, successors) if len(one) > 1]
    return sorted(groups, key=lambda group: (-len(group), min(group)))
