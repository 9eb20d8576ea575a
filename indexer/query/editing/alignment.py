"""Match the text of a saved file, which the index describes, with that of its buffer."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

Point = tuple[int, int]  # A line and a character, both from 0.

_TOKEN = re.compile(r"\w+|\S")
_MAX_TOKENS = 3000  # Matching is quadratic at worst. A longer run of changed lines stays unmatched.


class _Side(NamedTuple):
    """How one text's places lead into the other's."""

    lines: dict[int, int]  # Those that differ at most in their indentation.
    tokens: dict[int, list[tuple[int, int, Point]]]  # By line: the start, the end and the twin.


class Alignment:
    def __init__(self, saved: list[str], buffer: list[str]) -> None:
        self._texts = saved, buffer
        old, new = ([line.strip() for line in text] for text in self._texts)
        lines = dict(_matches(old, new))
        self._in_order = sorted(lines.items())
        lines |= _moved(old, new, lines)
        self._sides = _Side(lines, {}), _Side({twin: line for line, twin in lines.items()}, {})
        bounds = [(-1, -1), *self._in_order, (len(old), len(new))]
        for (old_from, new_from), (old_to, new_to) in pairwise(bounds):
            if old_to - old_from > 1 and new_to - new_from > 1:
                self._match_tokens(range(old_from + 1, old_to), range(new_from + 1, new_to))

    def in_buffer(self, point: Point) -> Point | None:
        """None if the text there has been deleted or changed."""
        return self._across(0, point)

    def in_saved(self, point: Point) -> Point | None:
        """None if the text there has been typed since."""
        return self._across(1, point)

    def line_near(self, line: int) -> int:
        """Where a saved line is in the buffer, or would be if it had been kept."""
        if line in self._sides[0].lines:
            return self._sides[0].lines[line]
        if tokens := self._sides[0].tokens.get(line):
            return tokens[0][2][0]
        at = bisect_right(self._in_order, (line, 0))
        return self._in_order[at - 1][1] + 1 if at else 0

    def _across(self, side: int, point: Point) -> Point | None:
        line, column = point
        lines, tokens = self._sides[side]
        if line in lines:
            own, other = self._texts[side][line], self._texts[1 - side][lines[line]]
            return lines[line], max(0, column - _indent(own) + _indent(other))
        for start, end, (twin_line, twin_start) in tokens.get(line, ()):
            if start <= column < end:
                return twin_line, twin_start + column - start
        return None

    def _match_tokens(self, *changed: range) -> None:
        old, new = (
            [
                (line, token)
                for line in lines
                if line not in side.lines
                for token in _TOKEN.finditer(text[line])
            ]
            for lines, text, side in zip(changed, self._texts, self._sides, strict=True)
        )
        if max(len(old), len(new)) > _MAX_TOKENS:
            return
        for at, twin_at in _matches([one[0] for _, one in old], [one[0] for _, one in new]):
            pair = old[at], new[twin_at]
            for side, (line, token), (twin_line, twin) in zip(
                self._sides, pair, pair[::-1], strict=True
            ):
                side.tokens.setdefault(line, []).append((*token.span(), (twin_line, twin.start())))


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of the items that both have, in order."""
    head = tail = 0
    most = min(len(old), len(new))
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    blocks = [(head + a, head + b, size) for a, b, size in matcher.get_matching_blocks()]
    blocks = [(0, 0, head), *blocks, (len(old) - tail, len(new) - tail, tail)]
    return [(a + step, b + step) for a, b, size in blocks for step in range(size)]


def _moved(old: list[str], new: list[str], matched: dict[int, int]) -> dict[int, int]:
    """The lines that left one place and turned up in one other."""
    taken = set(matched.values())
    gone = [line for line in range(len(old)) if line not in matched]
    come = [line for line in range(len(new)) if line not in taken]
    times_gone, times_come = Counter(old[at] for at in gone), Counter(new[at] for at in come)
    places = {new[at]: at for at in come}
    return {at: places[old[at]] for at in gone if times_gone[old[at]] == times_come[old[at]] == 1}


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
