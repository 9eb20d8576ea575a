"""Which tests can come to each definition, from source alone.

A test flows from where it starts along calls, references and uses. It passes to an override, or to
a method that is only known by its name, if it has also come to an object of that class. Where the
graph has no edge, a rule says what may happen all the same.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from indexer.languages.conventions import Test
from indexer.query.selection import nodes, outside, requests, unseen, written
from indexer.query.selection.flow import RUNNING, Course, Flow, Halves, bits_of
from indexer.query.selection.graph import Graph
from indexer.query.selection.nodes import Node
from indexer.query.selection.origins import Origins
from indexer.query.selection.shortcut import runs_on_every_import
from indexer.query.snapshot import Snapshot

# Each may use what those before it have noted in the Graph.
_RULES = (
    written.add_imports,
    outside.add_outside_calls,
    outside.add_unresolved_calls,
    written.add_references,
    written.add_calls,
    written.add_variables,
    unseen.add_definitions,
    requests.add_open_requests,
)


class Reached(NamedTuple):
    """The tests that come to any of some nodes. Bit N stands for the test at position N."""

    tests: int
    importing: int  # Those of them that get there as they import a module.
    on_import: set[Node]  # The nodes that they get to in that way.


class Reach:
    def __init__(self, snapshot: Snapshot, tests: Sequence[Test]) -> None:
        self._snapshot, self._tests = snapshot, tests
        self.origins = Origins(snapshot)

    def of(self, wanted: Collection[Node], among: int | None = None) -> Reached:
        """Of the tests `among`, those that come to the wanted nodes."""
        everyone = bits_of(RUNNING, len(self._tests))
        if among is None and runs_on_every_import(
            self._snapshot, self.origins, self._tests, wanted
        ):
            return Reached(everyone, everyone, set(wanted))
        by_file = defaultdict(list)
        for position in positions_in(everyone if among is None else among & everyone):
            by_file[self._tests[position].path].append(position)
        return self._by_files(wanted, list(by_file.values())) if by_file else Reached(0, 0, set())

    @cached_property
    def _flow(self) -> Flow:
        graph = Graph(self._snapshot, self.origins, Flow())
        for rule in _RULES:
            rule(graph)
        return graph.flow

    def _by_files(self, wanted: Collection[Node], files: list[list[int]]) -> Reached:
        """`files` holds the positions of each file's tests.

        Sets with a bit for every test are slow, so the tests of a file first stand together. Each
        comes at least as far as the starts that all share, and at most as far as all their starts.
        Only where those bounds differ do the tests go one by one.
        """
        course = self._flow.towards(wanted)
        starts = [[self._starts[position] for position in own] for own in files]
        least = [set.intersection(*own) for own in starts]
        most = [set.union(*own) for own in starts]
        sure, unsure = _settled(self._solve(course, least + most, wanted), len(files))
        single = [position for number in positions_in(unsure) for position in files[number]]
        rest = merged(self._solve(course, [self._starts[one] for one in single], wanted))

        def spelt_out(of_files: int, of_single: int) -> int:
            whole = (position for number in positions_in(of_files) for position in files[number])
            return _as_bits([*whole, *(single[number] for number in positions_in(of_single))])

        return Reached(
            spelt_out(sure.tests, rest.tests),
            spelt_out(sure.importing, rest.importing),
            sure.on_import | rest.on_import,
        )

    @cached_property
    def _starts(self) -> list[set[Node]]:
        """Those of each test."""
        return list(map(self._starts_of, self._tests))

    def _starts_of(self, test: Test) -> set[Node]:
        used = self.origins.used
        found = {nodes.imported(c.id) if c.kind == "module" else used(c) for c in test.starts}
        if test.reads:
            sql = "SELECT id FROM variables WHERE name IN (SELECT value FROM json_each(?))"
            found.update(map(nodes.read, self._snapshot.column(sql, json.dumps(list(test.reads)))))
        twins = self._flow.twins
        return found.union(twins[node] for node in found if node in twins) if twins else found

    def _given(self, starts: Sequence[set[Node]]) -> dict[Node, int]:
        given: dict[Node, int] = defaultdict(int, {nodes.START: bits_of(RUNNING, len(starts))})
        for position, own in enumerate(starts):
            bit = 1 << position
            for node in own:
                given[node] |= bit
        return given

    def _solve(
        self, course: Course, starts: Sequence[set[Node]], wanted: Collection[Node]
    ) -> dict[Node, Halves]:
        return course.solve(self._given(starts), len(starts), wanted)


def positions_in(bits: int) -> list[int]:
    return [position for position, bit in enumerate(reversed(f"{bits:b}")) if bit == "1"]


def merged(found: dict[Node, Halves]) -> Reached:
    running = importing = 0
    for one in found.values():
        running, importing = running | one.running, importing | one.importing
    on_import = {node for node, one in found.items() if one.importing}
    return Reached(running | importing, importing, on_import)


def _as_bits(positions: Iterable[int]) -> int:
    return sum(1 << position for position in set(positions))


def _settled(bounds: dict[Node, Halves], count: int) -> tuple[Reached, int]:
    """What is sure of `count` files, and those that it leaves open. The lower bounds come first."""
    lower = bits_of(RUNNING, count)
    least = merged({n: Halves(b.running & lower, b.importing & lower) for n, b in bounds.items()})
    most = merged({n: Halves(b.running >> count, b.importing >> count) for n, b in bounds.items()})
    unsure = (least.tests ^ most.tests) | (least.importing ^ most.importing)
    for node in most.on_import - least.on_import:
        unsure |= bounds[node].importing >> count
    return least, unsure
