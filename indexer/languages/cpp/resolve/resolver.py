"""Take files through the rounds, and hand over what they contribute and what they resolve to."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator

from indexer.graph.rows import ChunkRow, Resolved
from indexer.incremental.channels import Contribution, encode_item
from indexer.incremental.keys import ANYTHING, Contributed
from indexer.languages.cpp import rounds
from indexer.languages.cpp.facts.entries import Facts
from indexer.languages.interface import Inputs
from indexer.languages.recursion import deep_stack

from .files import FileResolution
from .model.layout import CppLayout
from .model.world import World
from .preprocessor.units import MODULE

_CONTRIBUTORS: dict[int, Callable[[FileResolution], Iterator[Contribution]]] = {
    rounds.DIRECTIVES_ROUND: FileResolution.directives,
    rounds.DECLARATIONS_ROUND: FileResolution.declarations,
    rounds.MEMBERS_ROUND: FileResolution.members,
    rounds.BODIES_ROUND: FileResolution.bodies,
}


class CppResolver:
    def __init__(self, layout: CppLayout, inputs: Inputs[Facts]) -> None:
        self._world = World(layout, inputs.contributed)
        self._facts = inputs.facts
        self._files: dict[str, FileResolution] = {}
        self._reads: dict[str, array[int]] = {}

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributed]]:
        for file in self._each(number, paths):
            found: Contributed = {}
            for key, item in file.faults.guarded(MODULE, list, _CONTRIBUTORS[number](file)) or ():
                found.setdefault(key, []).append(encode_item(item))
            yield file.path, found

    def chunks(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, list[ChunkRow]]]:
        for file in self._each(number, paths):
            if self._facts(file.path):
                yield file.path, file.faults.guarded(MODULE, file.chunks) or file.unit.chunks

    def finish(self, number: int, paths: Iterable[str]) -> Iterator[Resolved]:
        world = self._world
        for file in self._each(number, paths):
            is_read = self._facts(file.path) is not None
            resolved = file.faults.guarded(MODULE, file.resolved) if is_read else None
            resolved = resolved or Resolved(file.path, {}, [], {})
            if file.faults.last:
                world.record(ANYTHING)  # The fault may have come before some of its reads.
            resolved.fault = file.faults.last
            resolved.reads = world.reads.packed(world.take().union(self._reads.pop(file.path)))
            del self._files[file.path]
            yield resolved

    def _each(self, number: int, paths: Iterable[str]) -> Iterator[FileResolution]:
        """Whatever is read until the next file is taken counts as this file's."""
        world = self._world
        world.round = number  # No channel grows, so no answer goes stale.
        with deep_stack():
            for path in paths:
                if path not in self._files:
                    self._files[path] = FileResolution(world, path, self._facts(path) or Facts())
                    self._reads[path] = array("q")
                yield self._files[path]
                if reads := world.take():
                    self._reads[path].extend(reads)
