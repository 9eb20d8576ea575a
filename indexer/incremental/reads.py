"""Number the keys that are read, so that an answer can hand all of its reads on as one number."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence

from indexer.incremental.keys import ANYTHING, hashed

# A key is its project's number followed by its hash. A negative number is a group of reads.
Read = int
NOTHING: Read = -1


class Reads:
    def __init__(self, project_of: Callable[[str], str]) -> None:
        self._project_of = project_of
        self._bases: dict[str, int] = {}  # By folder.
        self._projects: dict[str, int] = {}
        # A group is the place where it ends, followed by its parts. It is known by its own place.
        self._groups = array("q", (0, 2))

    def of(self, key: str) -> Read:
        return self.base_of(key) | hashed(key)

    def base_of(self, key: str) -> int:
        """The part of a key's number that its project decides."""
        folder = key.rpartition("/")[0]
        base = self._bases.get(folder)
        if base is None:
            number = self._projects.setdefault(self._project_of(key), len(self._projects))
            base = self._bases[folder] = number << 32
        return base

    def group(self, parts: list[Read]) -> Read:
        groups = self._groups
        start = len(groups)
        groups.append(start + 1 + len(parts))
        groups.fromlist(parts)
        return -start

    def forward(self, group: Read, parts: list[Read]) -> None:
        """Let a group that is not empty stand for other parts, in every group that holds it."""
        self._groups[1 - group] = self.group(parts)
        self._groups[-group] = 2 - group

    @property
    def size(self) -> int:
        """How many groups and parts there are, together."""
        return len(self._groups)

    def parts(self, group: Read) -> Sequence[Read]:
        return self._groups[1 - group : self._groups[-group]]

    def packed(self, reads: Collection[Read]) -> dict[str, bytes]:
        """By project, the sorted hashes of all the keys that these reads stand for."""
        groups, found = self._groups, set(reads)
        frontier, anything = found, self.of(ANYTHING)
        while frontier:
            if anything in frontier:
                found = {anything}  # It covers the rest.
                break
            below = array("q")
            for one in frontier:
                if one < 0:
                    below += groups[1 - one : groups[-one]]
            frontier = set(below) - found
            found |= frontier
        ordered, packed = sorted([one for one in found if one >= 0]), {}
        names, start = list(self._projects), 0
        while start < len(ordered):
            number = ordered[start] >> 32
            end = bisect_left(ordered, (number + 1) << 32)
            halves = array("I", array("Q", ordered[start:end]).tobytes())
            packed[names[number]] = halves[sys.byteorder == "big" :: 2].tobytes()
            start = end
        return packed
