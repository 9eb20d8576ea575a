"""The server's life: which workspaces it serves, and when it ends."""

import asyncio
import os
import sys
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from indexer.lsp.messages import Messages
from indexer.lsp.session import Session
from indexer.vocabulary import Confidence
from indexer.workspace import find_root

_EDITOR_POLL_SECONDS = 2.0


class Server(LanguageServer):
    def __init__(
        self, workspace: Path | None, database: Path | None, min_confidence: Confidence
    ) -> None:
        # pygls would apply a partial change to the wrong line of a text that holds a form feed.
        whole_texts = types.TextDocumentSyncKind.Full
        super().__init__("indexer", version("callgraph-indexer"), whole_texts)
        self.messages = Messages(self)
        self.is_shut_down = False
        self._named = workspace
        self._database = database
        self._min_confidence: Confidence = min_confidence
        self._sessions: dict[Path, Session] = {}  # By their real roots.
        self._watch: asyncio.Task[None] | None = None

    def run(self) -> int:
        self.start_io()
        return 0 if self.is_shut_down else 1

    def begin(self) -> None:
        self.follow_folders()
        self._watch = asyncio.ensure_future(self._end_with_editor())

    def follow_folders(self) -> None:
        """Serve the editor's folders as they now are."""
        roots = {folder.resolve(): folder for folder in self._roots()}
        for root in self._sessions.keys() - roots.keys():
            self._sessions.pop(root).withdraw()
        for root in roots.keys() - self._sessions.keys():
            self._sessions[root] = Session(
                self, self.messages, roots[root], self._database, self._min_confidence
            )

    def close(self) -> None:
        while self._sessions:
            self._sessions.popitem()[1].close()

    def sessions(self) -> list[Session]:
        """The innermost first."""
        return [self._sessions[root] for root in sorted(self._sessions, reverse=True)]

    def locate(self, uri: str) -> tuple[Session, str] | None:
        """The session of a file, and its path there."""
        paths = ((session, session.workspace.path_of(uri)) for session in self.sessions())
        return next(((session, path) for session, path in paths if path), None)

    def _roots(self) -> list[Path]:
        # Not the keys of the folders, which pygls has unquoted: a `#` there would end the path.
        uris = [one.uri for one in self.workspace.folders.values()]
        uris = uris or [self.workspace.root_uri or ""]
        folders = [Path(path) for uri in uris if (path := to_fs_path(uri))]
        if self._named:
            return [_as_spelled(self._named, folders)]
        roots = []
        for folder in folders or [Path.cwd()]:
            if indexed := find_root(folder):
                roots.append(_as_spelled(indexed, [folder]))
            elif folders and folder.is_dir() and not Path.home().is_relative_to(folder):
                roots.append(folder)
            else:
                self.messages.show(
                    f"{folder} is not taken for a project, so it is not indexed. Open the "
                    "project's folder, or run `indexer rebuild` there.",
                    types.MessageType.Warning,
                )
        return roots

    async def _end_with_editor(self) -> None:
        """An editor's end closes standard input, unless another of its children holds that too."""
        try:
            was_alive = _is_alive(self.process_id)  # In a container, its id means nothing.
            while not was_alive or _is_alive(self.process_id):
                await asyncio.sleep(_EDITOR_POLL_SECONDS)
        finally:
            self.close()  # The loop cancels this task as it ends, whatever the cause.
        os._exit(1)  # A thread is still reading, and cannot be interrupted.


def _as_spelled(root: Path, folders: list[Path]) -> Path:
    """The root by way of the editor's folders, which may lead through a link."""
    around = (above for folder in folders for above in (folder, *folder.parents))
    return next((one for one in around if one.resolve() == root.resolve()), root)


def _is_alive(process_id: int | None) -> bool:
    if not process_id or sys.platform == "win32":  # There, any signal ends the process.
        return False
    try:
        os.kill(process_id, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True
