"""Answer a slow question in a process of its own.

In a thread it would hold up every search, and could not be stopped when the reader moves on.
"""

import asyncio
import json
import os
import threading
from contextlib import closing, suppress
from typing import NamedTuple

from indexer.api.browsing import PageIndex
from indexer.children import Child, Pipe
from indexer.explorer.parameters import Parameters
from indexer.explorer.questions import QUESTIONS, Reply, refusal, reply_to


class Job(NamedTuple):
    root: str
    database: str | None
    auto_update: bool
    question: str
    parameters: tuple[tuple[str, str], ...]

    def run(self) -> Reply:
        index = PageIndex(self.root, database=self.database, auto_update=self.auto_update)
        return reply_to(QUESTIONS[self.question], index, Parameters(dict(self.parameters)))


async def run_apart(job: Job) -> Reply:
    """Cancelling this ends the process."""
    loop = asyncio.get_running_loop()
    messages: asyncio.Queue[bytes | None] = asyncio.Queue()

    def receive(message: bytes | None) -> None:
        with suppress(RuntimeError):  # The server has stopped.
            loop.call_soon_threadsafe(messages.put_nowait, message)

    with closing(Child("indexer.explorer.apart", receive)) as child:
        child.send(json.dumps(job).encode())
        if (message := await messages.get()) is None:
            return refusal(f"The question failed ({child.cause_of_end()}). Try again.", 500)
        return Reply(*json.loads(message))


def _main() -> None:
    def end_with_parent() -> None:
        next(requests, None)
        os._exit(0)

    pipe = Pipe()
    requests = pipe.requests()
    job = Job(*json.loads(next(requests)))
    threading.Thread(target=end_with_parent, daemon=True).start()
    pipe.send(json.dumps(job.run()).encode())


if __name__ == "__main__":
    _main()
