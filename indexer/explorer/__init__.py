"""The local page: the Python API as JSON, and the files in `static` that draw it.

Invariants: the server listens on loopback, answers only under its token, and changes nothing. It
reads the workspace only through `Index`, and sends source as tokens, never as markup.
"""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.parse import urlencode

from indexer.api import Index
from indexer.daemon import background
from indexer.errors import IndexerError
from indexer.legacy import is_old_index

_LOOPBACK = "127.0.0.1"


def serve(
    root: Path,
    database: Path | None,
    symbol: str | None,
    port: int,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. `announce` is given the URL as soon as it can be opened."""
    token = secrets.token_urlsafe(16)
    fragment = f"#/symbol?{urlencode({'q': symbol}, errors='replace')}" if symbol else ""
    is_old = database is not None and is_old_index(database)
    index = Index(root, database=database)
    daemon = nullcontext() if is_old else background(root, index.database, "explore")
    with _listen(port) as listener, daemon, suppress(KeyboardInterrupt):
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{token}/{fragment}")
        # The browser and the first build can use the time that these take to import.
        import uvicorn

        from indexer.explorer.answerer import Answerer
        from indexer.explorer.app import make_app

        app = make_app(Answerer(root, database), token)
        # An access log would hold the token.
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise IndexerError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Name another with --port, or leave that out."
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
