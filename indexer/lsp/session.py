"""Follow one workspace for the editor: show its indexing, and renew hints and lenses after it."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from indexer.api.editing import Buffers, EditorIndex
from indexer.api.pulse import version_of, work_on
from indexer.errors import IndexerError
from indexer.lsp.dead_code import find_dead_code
from indexer.lsp.messages import Messages
from indexer.lsp.progress import ProgressBar
from indexer.lsp.translation import Translation
from indexer.lsp.workspace import Workspace
from indexer.query.editing.answers import Finding
from indexer.vocabulary import Confidence

T = TypeVar("T")

_POLL_SECONDS = 1.0
_TYPING_SECONDS = 0.3


class Session:
    def __init__(
        self,
        server: LanguageServer,
        messages: Messages,
        folder: Path,
        database: Path | None,
        min_confidence: Confidence,
    ) -> None:
        self._server, self._messages = server, messages
        self._loop = asyncio.get_running_loop()
        self._bar = ProgressBar(server)
        self._version: str | None = None
        self._findings: dict[str, list[Finding]] = {}
        self._searched: str | None = None  # The version whose dead code is known, or being sought.
        self._hinted: set[str] = set()  # The files for which the editor has hints.
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()
        self.workspace = Workspace(folder, database, min_confidence, self._advance)
        self.translation = Translation(self.workspace, server.workspace.position_codec)
        self._restart("follow", self._follow())

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self.workspace.close()

    def withdraw(self) -> None:
        """Close while the editor stays, and take back what it shows of this workspace."""
        self.close()
        self._bar.end()
        for path in self._hinted:
            self._send_hints(path, [])

    async def ask(self, question: Callable[..., T], *arguments: object) -> T:
        """`question` is a method of `EditorIndex`. It sees the buffers as they are now."""
        buffers = self._buffers()

        def put(index: EditorIndex) -> T:
            return question(index, buffers, *arguments)

        return await self.workspace.ask(put)

    def note_save(self) -> None:
        self.workspace.note_save()
        self._restart("save", self._catch_up())

    def note_edit(self, path: str) -> None:
        """The file was opened, typed in or closed."""
        self._restart(f"hints {path}", self._publish(path, _TYPING_SECONDS))
        self._wake.set()

    def _buffers(self) -> Buffers:
        documents = self._server.workspace.text_documents.values()
        paths = ((self.workspace.path_of(one.uri), one) for one in documents)
        return {path: document.source for path, document in paths if path}

    def _restart(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        def report(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._messages.warn_once(error)

        if name in self._tasks:
            self._tasks[name].cancel()
        self._tasks[name] = asyncio.ensure_future(work)
        self._tasks[name].add_done_callback(report)

    def _advance(self, stage: str, done: int, total: int) -> None:
        """Called on the thread that waits for the index."""
        self._loop.call_soon_threadsafe(self._bar.advance, stage, done, total)

    async def _catch_up(self) -> None:
        try:
            await asyncio.shield(self.workspace.catch_up())
        except (IndexerError, OSError) as error:
            self._messages.warn_once(error)
        self._wake.set()

    async def _follow(self) -> None:
        """Other clients, and git, change the index too."""
        root, database = self.workspace.index.root, self.workspace.index.database
        # Requests wait from now on, and the daemon may finish before it reports any stage.
        self._bar.advance("Starting", 0, 0, at_once=True)
        await self._catch_up()
        while True:
            self._wake.clear()
            if (work := work_on(database)).stage:
                self._bar.advance(work.stage, work.done, work.total)
            else:
                self._bar.end()
                self._note_version(await asyncio.to_thread(version_of, root, database))
            timer = self._loop.call_later(_POLL_SECONDS, self._wake.set)
            await self._wake.wait()
            timer.cancel()

    def _note_version(self, version: str | None) -> None:
        if version != self._version:
            self._version = version
            abilities = self._server.client_capabilities.workspace
            if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
                self._server.workspace_code_lens_refresh(None)
        if version and version != self._searched and self._buffers():
            self._searched = version
            self._restart("dead code", self._mark_dead_code())

    async def _mark_dead_code(self) -> None:
        self._findings = await find_dead_code(self.workspace.index)
        for path in self._hinted.union(self._buffers()):
            self._restart(f"hints {path}", self._publish(path, 0))

    async def _publish(self, path: str, delay: float) -> None:
        await asyncio.sleep(delay)
        hints = []
        if path in self._findings and path in self._buffers():
            found = await self.ask(EditorIndex.dead_names, path, self._findings[path])
            hints = [self.translation.hint(*pair) for pair in found.items]
        if hints or path in self._hinted:
            (self._hinted.add if hints else self._hinted.discard)(path)
            self._send_hints(path, hints)

    def _send_hints(self, path: str, hints: list[types.Diagnostic]) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(self.workspace.uri_of(path), hints)
        )
