"""Index a few changed files, and resolve again only the files that read what changed."""

from pathlib import Path
from typing import Any

from indexer.incremental.keys import ANYTHING, dependency_key
from indexer.languages import language_of_source
from indexer.sync.batch import Batch, Mirror
from indexer.sync.contributions import Contributions
from indexer.sync.dependencies import DependencyReader
from indexer.sync.layouts import Layouts, Resolvers, round_count
from indexer.sync.reading import read_facts

# With more files than both, resolving everything on all cores is quicker.
_MANY_FILES, _LARGE_SHARE = 200, 0.08


def is_too_many(files: int, total: int) -> bool:
    return files > max(_MANY_FILES, _LARGE_SHARE * total)


class _Inputs:
    def __init__(self, mirror: Mirror, contributions: Contributions) -> None:
        self.facts = mirror.facts
        self.contributed = contributions.contributed


def index_changes(
    batch: Batch,
    root: Path,
    stamps: dict[str, str],
    removed: list[str],
    installed: list[str],
    old: Layouts,
) -> list[str] | None:
    """Return the files that were resolved, or None if the change turns out to reach too many.

    The changed files' Facts and chunks are stored in either case.
    """
    mirror, layouts = batch.mirror, batch.layouts
    contributions = Contributions(mirror.records)
    changed = {ANYTHING, *layouts.changed_keys(old), *map(dependency_key, installed)}
    for path in removed:
        changed |= _changed_keys(path, mirror.facts(path), None)
        contributions.reopen(mirror.files[path].id, first_round=0)
        batch.remove(path)
    for done, (path, stamp) in enumerate(stamps.items()):
        batch.progress("reading", done, len(stamps))
        extracted, facts = read_facts(root, path, stamp)
        changed |= _changed_keys(path, mirror.facts(path), facts)
        batch.put_source(extracted)
        mirror.decoded[path] = facts

    reader = DependencyReader(batch.environment, mirror.records.facts)
    resolvers = Resolvers(layouts, _Inputs(mirror, contributions), reader)
    paths = {record.id: path for path, record in mirror.files.items()}
    rounds = round_count()
    since: dict[str, int] = {}  # The first round that each file goes through again.
    for number in range(rounds + 1):
        readers = {paths[file_id] for file_id in mirror.readers.of(changed, layouts.projects)}
        if is_too_many(len(readers | stamps.keys() | since.keys()), len(layouts.paths)):
            return None
        for path in sorted((readers | stamps.keys()) - since.keys()):
            since[path] = number
            contributions.reopen(mirror.files[path].id, number)
        if number == rounds:
            break
        for done, (path, given) in enumerate(resolvers.run_round(number, since)):
            batch.progress("resolving", number * len(since) + done, rounds * len(since))
            contributions.add(mirror.files[path].id, number, given)
        changed = set(contributions.changed_keys(number))
    for path, chunks in resolvers.chunks(since):
        batch.put_chunks(path, chunks)
    for done, resolved in enumerate(resolvers.finish(since)):
        batch.progress("writing", done, len(since))
        batch.graph.clear_sites(mirror.files[resolved.path].id)
        # The rounds that a file did not repeat still rest on what they read.
        batch.put_resolved(resolved, keep_reads=since[resolved.path] > 0)
    contributions.save()
    mirror.dependencies.add(reader.findings)
    return sorted(since)


def _changed_keys(path: str, old: Any, new: Any) -> set[str]:
    if old is None and new is None:
        return set()  # What a scan left out may be of no language.
    return set(language_of_source(path).analysis().changed_keys(path, old, new))
