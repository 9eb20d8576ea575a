"""What a warm engine does between batches."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress

from indexer.incremental.warm import Interrupted
from indexer.languages.interface import Environment
from indexer.sync.contributions import Contributions
from indexer.sync.layouts import Layouts
from indexer.sync.mirror import KEPT_FACTS, Mirror
from indexer.sync.warm import WarmResolvers


def warm_up(
    connection: sqlite3.Connection,
    mirror: Mirror,
    layouts: Layouts,
    environment: Environment | None,
    is_interrupted: Callable[[], bool],
    seconds: float,
) -> bool:
    """Store the reads that batches put off, then visit the other files. Say whether that ended."""
    put_off = mirror.readers.put_off_ids()

    def afresh() -> WarmResolvers:
        """This frees what was looked up so far, and keeps the answers."""
        mirror.resolvers(layouts, environment, Contributions(mirror.records))
        assert mirror.warm
        return mirror.warm

    warm = mirror.warm or afresh()
    end = time.monotonic() + seconds
    paths = [path for path, record in mirror.files.items() if record.id in put_off]
    reads, has_ended = {}, False
    with suppress(Interrupted):
        while not (has_ended or is_interrupted() or time.monotonic() > end):
            if paths:
                path = paths.pop()
                reads[mirror.files[path].id] = warm.reads(path, is_interrupted)
            else:
                has_ended = not warm.warm_up_next(is_interrupted)
    findings = warm.finish_up()
    if reads or mirror.dependencies.lacks(findings):
        connection.execute("BEGIN IMMEDIATE")
        for file_id, packed in reads.items():
            mirror.readers.put(file_id, packed)
        mirror.dependencies.add(findings)
        connection.execute("COMMIT")
    # Starting afresh waits for the reads if it can, or the next save would resolve their files.
    # It follows only a batch, or a warm-up that overshoots would start over without end.
    if put_off and warm.overgrowth > (1 if len(reads) == len(put_off) else 2):
        del warm
        mirror.cool()
        return False
    if has_ended or len(mirror.decoded) > 2 * KEPT_FACTS:
        afresh()
    return has_ended
