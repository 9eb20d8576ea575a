"""The language server: the Python API for editors, over standard input and output.

Invariants: standard output holds only JSON-RPC, no indexing delays the handshake, and whatever is
less than `certain` says so, in its label or in a message.
"""

from pathlib import Path

from indexer.vocabulary import Confidence


def serve(workspace: Path | None, database: Path | None, min_confidence: Confidence) -> int:
    """Answer one editor until it leaves. Return the exit code that the protocol asks for."""
    from indexer.lsp.features import register
    from indexer.lsp.server import Server

    server = Server(workspace, database, min_confidence)
    register(server)
    return server.run()
