"""Import coverage.py's data into an index, or drop it."""

from dataclasses import replace
from pathlib import Path

from indexer.api.access import Access
from indexer.errors import IndexerError
from indexer.query.answers.counts import Coverage
from indexer.query.coverage.recording import record_of
from indexer.query.coverage.summary import has_record, summary_of
from indexer.query.wording import some
from indexer.store.observed import replace_record
from indexer.sync.changes import content_hash_of


def import_coverage(access: Access, source: Path | None) -> Coverage:
    access.require_index()
    if access.is_old():
        raise IndexerError(f"{access.database} is an old index. Run `indexer migrate` first.")
    access.refresh(rebuild=False)
    root = access.root
    if source is None:
        here = Path(".coverage").absolute()
        source = here if here.is_relative_to(root) and here.exists() else root / here.name
    with access.read(as_is=True) as snapshot:
        record, notices = record_of(snapshot, root, source), tuple(snapshot.notices)
    files = (one for one in record.files if one.content_hash)
    if saved := [one.path for one in files if content_hash_of(root, one.path) != one.content_hash]:
        raise IndexerError(f"{some(saved, 3)} changed during the import. Record the tests again.")
    replace_record(access.database, record)
    with access.read(as_is=True) as snapshot:
        summary = summary_of(snapshot)
    if summary is None:
        raise IndexerError("Another command dropped the coverage data. Import it again.")
    return replace(summary, notices=notices)


def forget_coverage(access: Access) -> bool:
    with access.read(as_is=True) as snapshot:
        had_record = has_record(snapshot)
    if had_record:
        replace_record(access.database, None)
    return had_record
