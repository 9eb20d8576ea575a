"""The sites of one file, as they are gathered."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from typing import Any, NamedTuple

from indexer.graph.rows import Outcome, SymbolId
from indexer.graph.sites import Sites, pack
from indexer.incremental.channels import Contribution
from indexer.languages.cpp.facts.entries import Entry

from ..model.channels import Source
from ..model.types import Type
from ..preprocessor.units import Unit


class PointerCall(NamedTuple):
    """A call whose outcome waits until every file has said what it stores."""

    operation: int
    name: str
    sources: tuple[Source, ...]
    argument_count: int | None


class FileSites:
    def __init__(self, unit: Unit) -> None:
        self.outcomes: list[tuple[Outcome, ...]] = []
        self.pointer_calls: list[PointerCall] = []
        self.stored: set[Contribution] = set()
        self.known: dict[Any, Outcome] = {}  # By what a site asked. Many ask the same.
        self.macro_types: dict[Any, Type] = {}
        self._unit = unit
        self._starts = memoryview(unit.facts.line_starts).cast("I").tolist()
        self._operations: dict[Outcome, int] = {}
        self._places: dict[int, array[int]] = {}  # By the caller's chunk.

    def line(self, offset: int, use: Entry | None) -> int:
        """Code that a macro's `use` expands to stands on the lines of that."""
        return use.line if use else bisect_right(self._starts, offset)

    def operation(self, outcome: Outcome | None) -> int:
        """With no outcome, a new one that is to be filled in."""
        if outcome is None or (number := self._operations.get(outcome)) is None:
            number = len(self.outcomes)
            self.outcomes.append((outcome,) if outcome else ())
            if outcome:
                self._operations[outcome] = number
        return number

    def add(self, caller: int, operation: int, start: int, end: int, use: Entry | None) -> None:
        if use:
            place = operation, use.line, 0, use.end_line, 0
        else:
            starts = self._starts
            line = bisect_right(starts, start)
            end_line = bisect_right(starts, end, line)
            place = operation, line, start - starts[line - 1], end_line, end - starts[end_line - 1]
        (self._places.get(caller) or self._places.setdefault(caller, array("I"))).extend(place)

    def close(self) -> None:
        """Free all that only adding sites needs. Every file's are kept until the last round."""
        self.known, self.macro_types, self._operations, self._starts = {}, {}, {}, []

    def packed(self) -> dict[SymbolId, Sites]:
        return {self._unit.symbol(chunk): pack(places) for chunk, places in self._places.items()}
