"""The resolver's view of the workspace: what is declared where, and which files see which."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from indexer.incremental.memo import Memo, remembered
from indexer.incremental.reads import Read, Reads
from indexer.languages.cpp.facts.written import joined

from . import channels
from .channels import Declaration, Declared
from .layout import CppLayout, nearest

D = TypeVar("D", bound=Declared[object])

MAX_DEPTH = 40  # Of aliases, bases and conditions that lead to further ones.
MISSING = (
    "<missing>"  # Stands among a file's includes for a header in quotes that the workspace lacks.
)


class World(Memo):
    def __init__(
        self, layout: CppLayout, contributed: Callable[[str, int], Sequence[bytes]]
    ) -> None:
        super().__init__(Reads(layout.projects.of), contributed, MAX_DEPTH)
        self.layout = layout
        self.sees = _Closure(self, _included).holds
        self.surely_sees = _Closure(self, _surely_included).holds

    def preferred(self, path: str, found: Sequence[D]) -> list[D]:
        """Of rival definitions of one name, those that a file most likely means."""
        tests: list[Callable[[D], object]] = [
            lambda one: one.likelihood > channels.NEVER,
            lambda one: one.path == path,
            lambda one: self.sees(path, one.path),
            lambda one: self.surely_sees(path, one.path),
            lambda one: one.likelihood >= channels.LIKELY,
            lambda one: one.path in nearest([other.path for other in kept], path),
        ]
        kept = list(found)
        for test in tests:
            if len(kept) > 1:
                kept = [one for one in kept if test(one)] or kept
        return kept


@remembered
def declared(world: World, scope: str, name: str) -> tuple[Declaration, ...]:
    return channels.DECLARED.at("", joined(scope, name)).read(world)


def _included(world: World, path: str) -> Sequence[str]:
    return channels.INCLUDED.at(path).read(world)


def _surely_included(world: World, path: str) -> Sequence[str]:
    unused = channels.UNUSED_INCLUDES.at(path).read(world)
    return [one for one in _included(world, path) if one not in unused]


class _Closure:
    """The files that each file includes, at any depth, as the bits of a number.

    Headers include each other in cycles, which `remembered` does not allow.
    """

    def __init__(self, world: World, included: Callable[[World, str], Sequence[str]]) -> None:
        self._world, self._included = world, included
        self._bits: dict[str, int] = {}
        self._direct: dict[str, tuple[Sequence[str], Read]] = {}
        self._known: dict[str, tuple[int, Read]] = {}

    def holds(self, path: str, other: str) -> bool:
        if path == other:
            return True
        bits, read = self._known.get(path) or self._close(path)
        self._world.read.append(read)
        return other in self._bits and bool(bits >> self._bits[other] & 1)

    def _close(self, path: str) -> tuple[int, Read]:
        # Closing the headers first lets each walk stop at its own includes, cycles aside.
        for header in self._includes(path)[0]:
            if header not in self._direct:
                self._close(header)
        bits, reads, pending, seen = 0, [], [path], {path}
        while pending:
            one = pending.pop()
            if known := self._known.get(one):
                bits |= known[0]
                reads.append(known[1])
                continue
            bits |= 1 << self._bits.setdefault(one, len(self._bits))
            headers, read = self._includes(one)
            reads.append(read)
            pending += [header for header in headers if header not in seen]
            seen.update(headers)
        self._known[path] = bits, self._world.reads.group(reads)
        return self._known[path]

    def _includes(self, path: str) -> tuple[Sequence[str], Read]:
        if path not in self._direct:
            reads = self._world.read
            mark = len(reads)
            headers = self._included(self._world, path) if path != MISSING else ()
            self._direct[path] = headers, self._world.reads.group(reads[mark:])
            del reads[mark:]
        return self._direct[path]
