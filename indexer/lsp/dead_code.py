"""Find a workspace's dead code in a child process, which runs this same module.

That reads the whole graph. In the server it would slow every request, and could not be broken off.
"""

import asyncio
import json
import os
import sys
import threading
from collections import defaultdict
from contextlib import closing, suppress

from indexer.api import Index
from indexer.children import Child, Pipe
from indexer.errors import IndexerError
from indexer.lsp.errors import describe
from indexer.query.editing.answers import Finding

_LOW_PRIORITY = 10


async def find_dead_code(index: Index) -> dict[str, list[Finding]]:
    """The findings by path. Cancelling this ends the child."""
    loop = asyncio.get_running_loop()
    replies: asyncio.Queue[bytes | None] = asyncio.Queue()

    def receive(message: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            loop.call_soon_threadsafe(replies.put_nowait, message)

    with closing(Child("indexer.lsp.dead_code", receive)) as child:
        child.send(json.dumps([str(index.root), str(index.database)]).encode())
        reply = await replies.get()
        answer = json.loads(reply) if reply else await asyncio.to_thread(child.cause_of_end)
    if isinstance(answer, str):
        raise IndexerError(f"Unused code is not marked: {answer}")
    return {path: [Finding(*one) for one in own] for path, own in answer.items()}


def _findings(index: Index) -> dict[str, list[Finding]]:
    answer, findings = index.entry_points(category="unused", limit=None), defaultdict(list)
    for one in answer.entry_points:
        findings[one.symbol.path].append(Finding(one.symbol.qualified_name, one.why))
    for constant in answer.constants:
        variable = constant.variable
        findings[variable.path].append(Finding(variable.qualified_name, constant.why))
    return findings


def _serve() -> None:
    pipe = Pipe()
    requests = pipe.requests()
    root, database = json.loads(next(requests))

    def end_with_server() -> None:
        next(requests, None)
        os._exit(0)

    threading.Thread(target=end_with_server).start()
    if sys.platform != "win32":
        os.nice(_LOW_PRIORITY)
    answer: object
    try:
        answer = _findings(Index(root, database=database, auto_update=False))
    except Exception as error:
        answer = describe(error)
    pipe.send(json.dumps(answer).encode())


if __name__ == "__main__":
    _serve()
