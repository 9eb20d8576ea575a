"""Put any failure as a sentence for the editor's user."""

from indexer.errors import IndexerError


def describe(error: BaseException) -> str:
    if isinstance(error, IndexerError | OSError):
        return str(error)
    return f"Internal error ({type(error).__name__}: {error}). Try `indexer rebuild`."
