"""The failures of writers and daemons."""

from indexer.errors import IndexerError


class DaemonError(IndexerError):
    """A daemon or a lock failed, or the daemon could not do what it was asked."""


class BusyError(DaemonError):
    """Another process holds the writer lock, and waiting for it would not help."""


def describe(error: BaseException) -> str:
    """Put any failure into one line for a user."""
    if isinstance(error, IndexerError):
        return str(error)
    return (
        f"Indexing failed with {type(error).__name__}: {error}. "
        "Run `indexer rebuild`, and report this if it happens again."
    )
