"""Put one slow question to a process of its own, for a server.

In a thread it would hold up every other request, and could not be broken off.
"""

import asyncio
import json
import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from indexer.children import Child, Pipe


class ChildFailed(Exception):
    """The process ended with no answer. The message says how."""


async def ask_child(module: str, *arguments: object) -> Any:
    """Run `module`, which calls `answer_parent`. Cancelling this ends the process.

    The arguments and the answer travel as JSON.
    """
    loop = asyncio.get_running_loop()
    replies: asyncio.Queue[bytes | None] = asyncio.Queue()

    def receive(message: bytes | None) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            loop.call_soon_threadsafe(replies.put_nowait, message)

    with closing(Child(module, receive)) as child:
        child.send(json.dumps(arguments).encode())
        if (reply := await replies.get()) is None:
            raise ChildFailed(await asyncio.to_thread(child.cause_of_end))
        return json.loads(reply)


def answer_parent(question: Callable[..., object]) -> None:
    """The process ends with its parent, even in the middle of the question."""
    pipe = Pipe()
    requests = pipe.requests()
    arguments = json.loads(next(requests))

    def end_with_parent() -> None:
        next(requests, None)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    pipe.send(json.dumps(question(*arguments)).encode())
