"""An editor for the tests: pygls's own client, talking to a real `indexer lsp`."""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

_PATIENCE_SECONDS = 120


class Editor:
    def __init__(self, *folders, arguments=(), encoding="utf-16", process_id=None, cwd=None):
        self.root = folders[0] if folders else cwd
        self.encoding = encoding
        self.buffers = {}
        self.heard = defaultdict(list)
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("test", "1")
        for method in (
            types.WINDOW_SHOW_MESSAGE,
            types.WINDOW_LOG_MESSAGE,
            types.PROGRESS,
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            types.WINDOW_WORK_DONE_PROGRESS_CREATE,
            types.WORKSPACE_CODE_LENS_REFRESH,
        ):
            self._listen(method, lambda _: None)
        self._listen(types.WINDOW_SHOW_MESSAGE_REQUEST, lambda params: params.actions[-1])
        self._listen(types.WINDOW_SHOW_DOCUMENT, lambda _: types.ShowDocumentResult(success=True))
        command = sys.executable, "-m", "indexer", "lsp", *map(str, arguments)
        self.run(self.client.start_io(*command, cwd=cwd))
        self.process = self.client._server
        abilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            window=types.WindowClientCapabilities(work_done_progress=True),
            workspace=types.WorkspaceClientCapabilities(
                code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
            ),
        )
        opened = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders]
        hello = types.InitializeParams(abilities, process_id, workspace_folders=opened)
        self.capabilities = self.request(types.INITIALIZE, hello).capabilities
        self.notify(types.INITIALIZED, types.InitializedParams())

    def _listen(self, method, reply):
        @self.client.feature(method)
        def hear(params):
            self.heard[method].append(params)
            return reply(params)

    def run(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, _PATIENCE_SECONDS))

    def wait_until(self, condition):
        async def wait():
            while not condition():
                await asyncio.sleep(0.05)

        self.run(wait())

    def request(self, method, params):
        async def send():
            return await self.client.protocol.send_request_async(method, params)

        self._old_messages = len(self.heard[types.WINDOW_SHOW_MESSAGE])
        return self.run(send())

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    def quit(self):
        self.request(types.SHUTDOWN, None)
        self.notify(types.EXIT, None)
        return self.end()

    def end(self):
        """The server's exit code and standard error."""
        self.run(self.client.stop())
        complaints = self.run(self.process.stderr.read())
        self.loop.close()
        return self.process.returncode, complaints.decode()

    @property
    def shown(self):
        """The messages that came with the last request."""
        new = self.heard[types.WINDOW_SHOW_MESSAGE][self._old_messages :]
        return " ".join(one.message for one in new)

    @property
    def warnings(self):
        messages = self.heard[types.WINDOW_SHOW_MESSAGE]
        return [one.message for one in messages if one.type == types.MessageType.Warning]

    def document(self, name):
        return types.TextDocumentIdentifier((self.root / name).as_uri())

    def text(self, name):
        return self.buffers.get(self.root / name) or (self.root / name).read_bytes().decode()

    def open(self, name):
        self.buffers[self.root / name] = text = self.text(name)
        item = types.TextDocumentItem(self.document(name).uri, "python", 1, text)
        self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))

    def type(self, name, old, new):
        if self.root / name not in self.buffers:
            self.open(name)
        assert old in self.text(name)
        self.buffers[self.root / name] = text = self.text(name).replace(old, new, 1)
        version = types.VersionedTextDocumentIdentifier(2, self.document(name).uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.notify(
            types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(version, [change])
        )

    def save(self, name):
        (self.root / name).write_bytes(self.text(name).encode())
        params = types.DidSaveTextDocumentParams(self.document(name))
        self.notify(types.TEXT_DOCUMENT_DID_SAVE, params)

    def close(self, name):
        del self.buffers[self.root / name]
        params = types.DidCloseTextDocumentParams(self.document(name))
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, params)

    def _units(self, text):
        return (
            len(text.encode("utf-16-le")) // 2 if self.encoding == "utf-16" else len(text.encode())
        )

    def at(self, name, marked):
        """The document, and the position of the `|` in a piece of its text."""
        text = self.text(name)
        before = text[: text.index(marked.replace("|", "")) + marked.index("|")]
        position = types.Position(before.count("\n"), self._units(before.rpartition("\n")[2]))
        return {"text_document": self.document(name), "position": position}

    def see(self, uri, span):
        """A range within one line, as `path:line text`, with brackets around the range."""
        name = Path(to_fs_path(uri)).relative_to(self.root).as_posix()
        line = self.text(name).split("\n")[span.start.line]
        ends = [self._units(line[:at]) for at in range(len(line) + 1)]
        start, end = ends.index(span.start.character), ends.index(span.end.character)
        marked = f"{line[:start]}[{line[start:end]}]{line[end:]}".strip()
        return f"{name}:{span.start.line + 1} {marked}"

    def prepare(self, name, marked):
        params = types.CallHierarchyPrepareParams(**self.at(name, marked))
        return self.request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, params)

    def incoming(self, name, marked):
        (item,) = self.prepare(name, marked)
        params = types.CallHierarchyIncomingCallsParams(item)
        return {
            call.from_.name: [self.see(call.from_.uri, span) for span in call.from_ranges]
            for call in self.request(types.CALL_HIERARCHY_INCOMING_CALLS, params)
        }

    def places(self, method, params):
        return [self.see(one.uri, one.range) for one in self.request(method, params)]

    def references(self, name, marked, *, with_definition=False):
        context = types.ReferenceContext(with_definition)
        params = types.ReferenceParams(context=context, **self.at(name, marked))
        return self.places(types.TEXT_DOCUMENT_REFERENCES, params)

    def implementations(self, name, marked):
        params = types.ImplementationParams(**self.at(name, marked))
        return self.places(types.TEXT_DOCUMENT_IMPLEMENTATION, params)

    def lenses(self, name):
        params = types.CodeLensParams(self.document(name))
        return self.request(types.TEXT_DOCUMENT_CODE_LENS, params)

    def hints(self, name):
        published = self.heard[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]
        own = [one.diagnostics for one in published if one.uri == self.document(name).uri]
        return own[-1] if own else []
