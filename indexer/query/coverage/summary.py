"""The age and reach of the record."""

from indexer.query.answers.counts import Coverage
from indexer.query.snapshot import Snapshot


def summary_of(snapshot: Snapshot) -> Coverage | None:
    if not has_record(snapshot):
        return None
    from indexer.query.coverage.drift import Drift
    from indexer.query.selection.static import all_tests
    from indexer.store.observed import load_record

    record = load_record(snapshot.connection)
    assert record
    drift, tests = Drift(snapshot, record), {test.id for test in all_tests(snapshot)}
    functions = (row for chunk, row in drift.recorded.items() if chunk.parent_id is not None)
    return Coverage(
        source=record.origin.source,
        recorded_at=record.origin.recorded_at,
        tests=len(record.tests),
        unrecorded_tests=len(tests - {test.name for test in record.tests if test.is_whole}),
        files=sum(file.is_measured for file in record.files),
        functions=sum(row.ran for row in functions),
        changed_since=len(drift),
    )


def has_record(snapshot: Snapshot) -> bool:
    """An old index that is read as it is may lack the table."""
    has_table = snapshot.value("SELECT 1 FROM sqlite_master WHERE name = 'observed_record'")
    return bool(has_table and snapshot.value("SELECT 1 FROM observed_record"))
