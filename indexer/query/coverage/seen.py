"""Which definitions the imported coverage data saw run."""

from indexer.query.snapshot import Snapshot


def seen_to_run(snapshot: Snapshot) -> set[int]:
    """The ids of the functions and modules whose own code ran, even if it was edited since."""
    sql = """
        SELECT c.id FROM observed_definitions o
        JOIN files f ON f.path = o.path JOIN chunks c ON c.file_id = f.id
        WHERE o.ran AND c.qualified_name = o.qualified_name AND c.ordinal = o.ordinal
    """
    return set(snapshot.column(sql))
