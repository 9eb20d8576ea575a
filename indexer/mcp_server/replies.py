"""Turn a question into a reply that is small, and that comes before the client gives up."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from mcp.server.mcpserver.exceptions import ToolError

from indexer.errors import IndexerError
from indexer.query.answers import Answer
from indexer.query.plain import plain
from indexer.query.user_sql import cancellable

# With JSON-RPC's quoting and envelope, the whole reply stays under 15,000 characters.
MAX_CHARACTERS = 14_000
PATIENCE_SECONDS = 50.0  # Clients commonly wait for a minute.

Form = Callable[[Answer], object]  # Gives what JSON can hold.

_reword: ContextVar[Callable[[str], str]] = ContextVar("reword", default=str)


@contextmanager
def worded(reword: Callable[[str], str]) -> Iterator[None]:
    """Within this block, the errors and notices of each reply pass through `reword`."""
    token = _reword.set(reword)
    try:
        yield
    finally:
        _reword.reset(token)


class _Closed(Exception):
    """Ends the indexing that an abandoned question is waiting for."""


class Replies:
    def __init__(self, form: Form = plain) -> None:
        self._form = form
        self._activity = ""
        self._is_closed = False

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._is_closed:
            raise _Closed
        self._activity = f" The workspace is being indexed ({stage}: {done:,} of {total:,})."

    def close(self) -> None:
        self._is_closed = True

    async def to(self, question: Callable[[int], Answer], limit: int = 1) -> str:
        """The answer as JSON. `question` is given a limit, lowered until the answer fits."""
        self._activity = ""
        reword, abandoned = _reword.get(), threading.Event()

        def work() -> str:
            with cancellable(abandoned):
                return _fit(question, limit, reword, self._form)

        reply = asyncio.wrap_future(_in_background(work))
        try:
            await asyncio.wait([reply], timeout=PATIENCE_SECONDS)
            if reply.done():
                return reply.result()
        except (IndexerError, OSError) as error:
            raise ToolError(reword(str(error))) from error
        except Exception as error:  # The SDK would send no detail at all.
            advice = reword("Try `indexer rebuild`.")
            raise ToolError(
                f"Internal error ({type(error).__name__}: {error}). {advice}"
            ) from error
        finally:
            abandoned.set()
            reply.cancel()
        raise ToolError(f"No answer yet.{self._activity} Ask again in a moment.")


def _in_background(work: Callable[[], str]) -> Future[str]:
    """Run on a daemon thread. A pool's would keep the process alive while it waits for a writer."""
    future: Future[str] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _fit(
    question: Callable[[int], Answer], limit: int, reword: Callable[[str], str], form: Form
) -> str:
    while True:
        answer = question(limit)
        answer = replace(answer, notices=tuple(map(reword, answer.notices)))
        text = json.dumps(form(answer), ensure_ascii=False, separators=(",", ":"))
        size = len(json.dumps(text, ensure_ascii=False))
        if size <= MAX_CHARACTERS or limit <= 1:  # One definition is given whole, however long.
            return text
        limit = max(1, limit * MAX_CHARACTERS * 9 // (size * 10))
