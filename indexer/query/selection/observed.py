"""Choose tests by what they were seen to run, and by the graph wherever that says too little.

The flow is that of `Reach`, with one difference. A *vouched* function has the tests that were seen
to run it, and of those that the graph leads to it only the *doubtful* ones. All else, such as a
variable, a template, or a new or unmeasured function, still gets what flows to it.

A test that runs nothing which has changed since the record does what it did then. So a test is
doubtful if it comes to such a change, if the record lacks it, or if it starts a thread or process.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from indexer.languages.conventions import Test
from indexer.query.change import Change
from indexer.query.coverage.drift import Drift
from indexer.query.selection import nodes, static
from indexer.query.selection.flow import IMPORTING, RUNNING, Flow, Halves, bits_of, intersection
from indexer.query.selection.nodes import Node
from indexer.query.selection.reach import Reach, Reached, merged
from indexer.query.snapshot import Chunk, Snapshot
from indexer.store.observed import Record, load_record
from indexer.store.rows import ObservedDefinition

_IS_READ = "SELECT 1 FROM variable_uses WHERE variable_id = ? AND access IN ('read', 'call')"


def select(
    snapshot: Snapshot, change: Change, sites: list[tuple[int, int]]
) -> tuple[static.Selection, set[str]]:
    """As `static.select`, with the ids of the tests that were seen to run what changed."""
    record = load_record(snapshot.connection)
    assert record
    drift = Drift(snapshot, record)
    # A record from after the change lacks the tests that a new header keeps out of the body.
    drift.redeclared |= set(change.redeclared).difference(drift.edited)
    selection = static.select(
        snapshot, change, sites, lambda _, tests: _ObservedReach(snapshot, tests, record, drift)
    )
    changed = (one for one in change.changed + change.also_affected if one.parent_id is not None)
    labels = {one.label for one in change.removed}
    rows = [drift.recorded[one] for one in changed if one in drift.recorded]
    rows += [row for row in drift.removed if f"{row.path}:{row.qualified_name}" in labels]
    ran = 0
    for row in rows:
        ran |= _tests_of(row)
    seen = [test for test in record.tests if ran >> test.position & 1]
    known = {test.id: test for test in static.all_tests(snapshot)}
    chosen = {test.id: test for test in selection.tests}
    for test in seen:
        if test.name in known:
            chosen[test.name] = known[test.name]
        elif not test.is_collected and snapshot.root and (snapshot.root / test.path).is_file():
            chosen[test.name] = Test(test.name, test.path, (), is_sure=False)
    tests = [chosen[test_id] for test_id in sorted(chosen)]
    return selection._replace(tests=tests), {test.name for test in seen} & chosen.keys()


def _tests_of(row: ObservedDefinition) -> int:
    """At their positions in the record."""
    return int.from_bytes(row.tests, "little")


class _ObservedReach(Reach):
    def __init__(
        self, snapshot: Snapshot, tests: Sequence[Test], record: Record, drift: Drift
    ) -> None:
        super().__init__(snapshot, tests)
        self._drift, self._graph, self._count = drift, self._flow, len(tests)
        self._bits = self._given(self._starts)
        positions = {test.id: position for position, test in enumerate(tests)}
        # The record's tests, by how far each has moved. Both lists are sorted, so few differ.
        self._moves: dict[int, int] = defaultdict(int)
        for one in record.tests:
            if one.name in positions:
                self._moves[positions[one.name] - one.position] |= 1 << one.position
        self._vouched = {
            nodes.runs(chunk.id): row
            for chunk, row in drift.recorded.items()
            if self._is_vouched(chunk, row)
        }
        self._shared = list(self._shared_runs())
        for chunk, row in drift.recorded.items():
            if row.tests:
                self._bits[self._node(chunk)] |= self._current(_tests_of(row))
        doubtful = ~self._current(sum(1 << one.position for one in record.tests if one.is_whole))
        for row in drift.removed:
            doubtful |= self._current(_tests_of(row))
        doubtful &= bits_of(RUNNING, self._count)
        self._flow = self._narrowed(doubtful)
        wider = doubtful | self.of([*self._changes(), *self._escapes()]).tests
        if wider != doubtful:
            self._flow = self._narrowed(wider)

    def of(self, wanted: Collection[Node], among: int | None = None) -> Reached:
        """The record tells the tests of a file apart, so here they all go one by one."""
        found = self._flow.towards(wanted).solve(self._bits, self._count, wanted)
        if among is not None:
            found = {n: Halves(f.running & among, f.importing & among) for n, f in found.items()}
        return merged(found)

    def _narrowed(self, doubtful: int) -> Flow:
        flow = self._graph.limited(self._vouched, doubtful | doubtful << self._count, self._count)
        for source, target, mask in self._shared:
            flow.add(source, target, mask)
        return flow

    def _current(self, recorded: int) -> int:
        """A set of the record's tests, at the positions that they have now."""
        moved = ((recorded & tests, by) for by, tests in self._moves.items())
        return sum(tests << by if by >= 0 else tests >> -by for tests, by in moved)

    def _node(self, chunk: Chunk) -> Node:
        is_imported = self._snapshot.conventions(chunk).runs_on_import(chunk)
        return nodes.imported(chunk.id) if is_imported else self.origins.used(chunk)

    def _is_vouched(self, chunk: Chunk, row: ObservedDefinition) -> bool:
        if not row.is_measured or row.ran_outside or row.sharing in ("setup", "cache"):
            return False
        # A decorator can compile a function, which is then never seen to run.
        is_hidden = not row.ran and self._snapshot.conventions(chunk).active_decorators(chunk)
        return not is_hidden and chunk not in self._drift.redeclared

    def _shared_runs(self) -> Iterator[tuple[Node, Node, int]]:
        """Edges from what runs once for several tests to all that may have run under it."""
        following = defaultdict(list)
        for source, target, mask in self._graph.edges():
            following[source].append((target, mask))
        rows = {nodes.runs(chunk.id): row for chunk, row in self._drift.recorded.items()}
        for chunk, row in self._drift.recorded.items():
            start = self._node(chunk)
            is_import = nodes.is_import(start)
            # An import is shared if it happened during a test, or may have.
            if is_import and (row.tests or not (row.ran or chunk.is_test)):
                mask = IMPORTING
            elif row.sharing and (row.tests or not row.is_measured):
                mask = RUNNING
            else:
                continue
            served = mask
            if row.sharing == "state" and start in self._vouched:
                served = self._current(int.from_bytes(row.served, "little"))
            seen, pending = {start}, [start] if served else []
            for node in pending:
                for target, passed in following[node]:
                    is_other_import = is_import and nodes.is_import(target)
                    if target in seen or not intersection(passed, mask) or is_other_import:
                        continue
                    seen.add(target)
                    other = rows.get(target)
                    if other is None or not other.is_measured or _may_run_under(other, row):
                        pending.append(target)
                        if target in self._vouched:
                            yield start, target, served

    def _changes(self) -> Iterator[Node]:
        """Where a test may have begun to do something else."""
        drift, snapshot = self._drift, self._snapshot
        for chunk in drift.edited:
            yield self._node(chunk)
            if chunk.kind == "module":
                yield nodes.runs(chunk.id)
        for row, scopes in drift.scopes_of_removed():
            is_seen = row.is_measured and not (row.ran_outside or row.sharing)
            yield from () if is_seen else map(self._node, scopes)
        for module, name, is_new in drift.rebound:
            sql = "SELECT id FROM variables WHERE scope_id = ? AND name = ?"
            variable_id = snapshot.value(sql, module.id, name)
            if variable_id and snapshot.value(_IS_READ, variable_id):
                yield nodes.read(variable_id)
            elif variable_id or not is_new:  # Outside code may read it, as it does a setting.
                yield self._node(module)
        # A new import may bring in code that had never run.
        for module in {module for module, _, is_new in drift.rebound if is_new}:
            sql = "SELECT imported_id FROM imports WHERE file_id = ? AND runs != 'typing'"
            for file_id in snapshot.column(sql, module.file_id):
                imported = self.origins.modules.get(file_id)
                if imported and not (imported in drift.recorded and drift.recorded[imported].ran):
                    yield self._node(imported)

    def _escapes(self) -> Iterator[Node]:
        """Where a test may run code that is not credited to it."""
        snapshot = self._snapshot
        conventions = list(map(snapshot.conventions_of, snapshot.languages))
        for name in filter(None, snapshot.column("SELECT DISTINCT outside_name FROM call_sites")):
            if any(one.escapes_measurement(name) for one in conventions):
                sql = "SELECT caller_id, line FROM call_sites WHERE outside_name = ?"
                for site in snapshot.rows(sql, name):
                    yield from (origin.node for origin in self.origins.of(*site))
        for class_id, name in snapshot.rows("SELECT class_id, outside_name FROM bases"):
            if name and any(one.escapes_measurement(name) for one in conventions):
                yield nodes.object_of(class_id)


def _may_run_under(callee: ObservedDefinition, shared: ObservedDefinition) -> bool:
    if shared.sharing == "setup" and not callee.ran_in_setup and not shared.tests:
        return False
    if shared.tests:
        return bool(_tests_of(callee) & _tests_of(shared))
    return callee.ran
