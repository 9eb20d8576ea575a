"""Show in the editor that an index is being built or updated."""

import time
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_QUIET_SECONDS = 0.5  # A save's update is over sooner, and a bar for it would only flicker.


class ProgressBar:
    """Use it only on the event loop's thread."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._since: float | None = None
        self._token: str | None = None
        self._is_begun = False
        self._last: tuple[str, int] | None = None

    def advance(self, stage: str, done: int, total: int, *, at_once: bool = False) -> None:
        self._since = self._since or time.monotonic()
        window = self._server.client_capabilities.window
        if not (window and window.work_done_progress):
            return
        state = stage, 100 * done // total if total else 0
        if self._token is None:
            if at_once or time.monotonic() - self._since > _QUIET_SECONDS:
                self._token = token = uuid4().hex
                self._server.work_done_progress.create(token, lambda _: self._begin(token, stage))
        elif self._is_begun and state != self._last:
            self._last = state
            message = f"{stage}: {done:,} of {total:,}" if total else stage
            # The protocol's percentage may not fall, and each stage starts again from nothing.
            report = types.WorkDoneProgressReport(message=message)
            self._server.work_done_progress.report(self._token, report)

    def end(self) -> None:
        if self._token and self._is_begun:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._since = self._token = self._last = None
        self._is_begun = False

    def _begin(self, token: str, stage: str) -> None:
        progress = self._server.work_done_progress
        progress.begin(token, types.WorkDoneProgressBegin(title="Indexing", message=stage))
        if token == self._token:
            self._is_begun = True
        else:  # The work ended before the editor replied.
            progress.end(token, types.WorkDoneProgressEnd())
