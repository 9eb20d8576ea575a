"""Index a few changed files, and resolve again only the files that read what changed."""

from collections.abc import Sequence
from pathlib import Path

from indexer.facts.model import Facts
from indexer.resolve import keys
from indexer.resolve.layout import Layout
from indexer.resolve.limits import DEFINITIONS_ROUND, LAST_ROUND
from indexer.resolve.resolver import Resolver
from indexer.sync.batch import Batch, Memory
from indexer.sync.ledger import Ledger
from indexer.sync.reading import read_facts

# With more files than both, resolving everything on all cores is quicker.
_MANY_FILES, _LARGE_SHARE = 200, 0.08


def is_too_many(files: int, total: int) -> bool:
    return files > max(_MANY_FILES, _LARGE_SHARE * total)


class _Sources:
    def __init__(self, memory: Memory, ledger: Ledger) -> None:
        self._memory, self._ledger = memory, ledger

    def facts(self, path: str) -> Facts:
        return self._memory.facts(path)

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        return self._ledger.contributed(key, before_round)


def index_changes(
    batch: Batch, root: Path, stamps: dict[str, str], removed: list[str], old_layout: Layout
) -> list[str] | None:
    """Return the files that were resolved, or None if the change turns out to reach too many.

    The changed files' Facts and chunks are stored in either case.
    """
    memory, layout = batch.memory, batch.layout
    ledger = Ledger(memory.records)
    changed = {keys.ANYTHING}
    if layout is not old_layout:
        changed |= layout.changed_keys(old_layout)
    for path in removed:
        changed |= keys.changed_keys(path, memory.facts(path), Facts())
        ledger.reopen(memory.files[path].id, DEFINITIONS_ROUND)
        batch.remove(path)
    for done, (path, stamp) in enumerate(stamps.items()):
        batch.progress("reading", done, len(stamps))
        extracted, facts = read_facts(root, path, stamp)
        changed |= keys.changed_keys(path, memory.facts(path), facts)
        batch.put_source(extracted)
        memory.decoded[path] = facts

    resolver = Resolver(layout, _Sources(memory, ledger))
    paths = {record.id: path for path, record in memory.files.items()}
    since: dict[str, int] = {}  # The first round that each file goes through again.
    for number in range(LAST_ROUND + 1):
        readers = {paths[file_id] for file_id in memory.readers.of(changed, layout)}
        if is_too_many(len(readers | stamps.keys() | since.keys()), len(layout.paths)):
            return None
        for path in sorted((readers | stamps.keys()) - since.keys()):
            since[path] = number
            ledger.reopen(memory.files[path].id, number)
        if number == LAST_ROUND:
            break
        for done, (path, given) in enumerate(resolver.run_round(number, since)):
            batch.progress("resolving", number * len(since) + done, LAST_ROUND * len(since))
            ledger.add(memory.files[path].id, number, given)
        changed = set(ledger.changed_keys(number))
    for done, resolved in enumerate(resolver.finish(LAST_ROUND, since)):
        batch.progress("writing", done, len(since))
        batch.graph.clear_sites(memory.files[resolved.path].id)
        batch.put_resolved(resolved, keep_reads=since[resolved.path] != DEFINITIONS_ROUND)
    ledger.save()
    return sorted(since)
