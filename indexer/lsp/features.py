"""What the server does for each of an editor's requests and notifications."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from indexer.api.editing import EditorIndex
from indexer.errors import IndexerError
from indexer.lsp.errors import describe
from indexer.lsp.server import Server
from indexer.lsp.session import Session
from indexer.lsp.translation import CHOOSE_CALLER, OWN_SYMBOL, label
from indexer.query.editing.answers import Found, Spot

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[object]])
AtCursor = (
    types.CallHierarchyPrepareParams
    | types.TypeHierarchyPrepareParams
    | types.ReferenceParams
    | types.ImplementationParams
)

_MAX_CHOICES = 15
_REQUESTS: dict[str, Callable[..., Awaitable[object]]] = {}


def register(server: Server) -> None:
    for method, handler in _REQUESTS.items():
        server.feature(method)(handler)
    server.command(CHOOSE_CALLER)(_choose_caller)

    def note_edit(params: Any) -> None:
        if located := server.locate(params.text_document.uri):
            located[0].note_edit(located[1])

    def note_save(params: types.DidSaveTextDocumentParams) -> None:
        if located := server.locate(params.text_document.uri):
            located[0].note_save()

    def shut_down(_: None) -> None:
        server.is_shut_down = True
        server.close()

    # pygls marks the functions that it is given, so each notification needs one of its own.
    for method, notice in {
        types.INITIALIZED: lambda _: server.begin(),
        types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lambda _: server.follow_folders(),
        types.TEXT_DOCUMENT_DID_OPEN: lambda params: note_edit(params),
        types.TEXT_DOCUMENT_DID_CHANGE: lambda params: note_edit(params),
        types.TEXT_DOCUMENT_DID_CLOSE: lambda params: note_edit(params),
        types.TEXT_DOCUMENT_DID_SAVE: note_save,
        types.SHUTDOWN: shut_down,
    }.items():
        server.feature(method)(notice)


def _request(method: str) -> Callable[[Handler], Handler]:
    """A failure reaches the editor as a sentence, where pygls would send a traceback."""

    def keep(handler: Handler) -> Handler:
        @wraps(handler)
        async def answer(ls: Server, params: object) -> object:
            try:
                return await handler(ls, params)
            except Exception as error:
                code = types.LSPErrorCodes.RequestFailed
                raise JsonRpcException(describe(error), code.value) from error

        _REQUESTS[method] = answer
        return handler

    return keep


def _locate(server: Server, uri: str) -> tuple[Session, str]:
    if located := server.locate(uri):
        return located
    raise IndexerError("This file lies outside the workspace, so it is not indexed.")


async def _symbol_of(
    server: Server, node: types.CallHierarchyItem | types.TypeHierarchyItem
) -> tuple[Session, str]:
    """An editor that merges its servers' answers sends this one the others' items too."""
    session, _ = _locate(server, node.uri)
    if isinstance(node.data, dict) and OWN_SYMBOL in node.data:
        return session, node.data[OWN_SYMBOL]
    document, name = types.TextDocumentIdentifier(node.uri), node.selection_range.start
    at_name = types.CallHierarchyPrepareParams(document, name)
    _, found = await _ask_at(server, at_name, EditorIndex.items_at)
    if not found.items:
        raise IndexerError(" ".join(found.notices))
    return session, found.items[0].symbol.chunk_id


async def _ask_at(
    server: Server, params: AtCursor, question: Callable[..., Found[Any]], *arguments: object
) -> tuple[Session | None, Found[Any]]:
    """Another server may know a file that this one does not, so that is no error."""
    if (located := server.locate(params.text_document.uri)) is None:
        return None, Found([], notices=("This file lies outside the workspace.",))
    session, path = located
    text = server.workspace.get_text_document(params.text_document.uri).source
    cursor = session.translation.cursor(path, text, params.position)
    return session, await session.ask(question, cursor, *arguments)


@_request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
async def _prepare_calls(
    ls: Server, params: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    session, found = await _ask_at(ls, params, EditorIndex.items_at)
    ls.messages.explain(found)
    if session is None or not found.items:
        return None
    return [session.translation.node(types.CallHierarchyItem, item) for item in found.items]


@_request(types.CALL_HIERARCHY_INCOMING_CALLS)
async def _incoming_calls(
    ls: Server, params: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    session, symbol = await _symbol_of(ls, params.item)
    found, to = await session.ask(EditorIndex.incoming, symbol), session.translation
    ls.messages.explain(found)
    return [
        types.CallHierarchyIncomingCall(
            to.node(types.CallHierarchyItem, item), list(map(to.range, item.calls))
        )
        for item in found.items
    ]


@_request(types.CALL_HIERARCHY_OUTGOING_CALLS)
async def _outgoing_calls(
    ls: Server, params: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    session, symbol = await _symbol_of(ls, params.item)
    found, to = await session.ask(EditorIndex.outgoing, symbol), session.translation
    ls.messages.explain(found, is_quiet=True)
    return [
        types.CallHierarchyOutgoingCall(
            to.node(types.CallHierarchyItem, item), list(map(to.range, item.calls))
        )
        for item in found.items
    ]


@_request(types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY)
async def _prepare_types(
    ls: Server, params: types.TypeHierarchyPrepareParams
) -> list[types.TypeHierarchyItem] | None:
    session, found = await _ask_at(ls, params, EditorIndex.items_at)
    ls.messages.explain(found)
    items = [item for item in found.items if item.symbol.kind in ("class", "method")]
    if found.items and not items:
        ls.messages.show("Only a class or a method has a hierarchy.")
    if session is None or not items:
        return None
    return [session.translation.node(types.TypeHierarchyItem, item) for item in items]


@_request(types.TYPE_HIERARCHY_SUPERTYPES)
async def _supertypes(
    ls: Server, params: types.TypeHierarchySupertypesParams
) -> list[types.TypeHierarchyItem]:
    return await _related(ls, params.item, upwards=True)


@_request(types.TYPE_HIERARCHY_SUBTYPES)
async def _subtypes(
    ls: Server, params: types.TypeHierarchySubtypesParams
) -> list[types.TypeHierarchyItem]:
    return await _related(ls, params.item, upwards=False)


async def _related(
    server: Server, node: types.TypeHierarchyItem, *, upwards: bool
) -> list[types.TypeHierarchyItem]:
    session, symbol = await _symbol_of(server, node)
    found = await session.ask(EditorIndex.related, symbol, upwards)
    server.messages.explain(found)
    return [session.translation.node(types.TypeHierarchyItem, item) for item in found.items]


@_request(types.TEXT_DOCUMENT_REFERENCES)
async def _references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    with_definition = params.context.include_declaration
    return _locations(ls, *await _ask_at(ls, params, EditorIndex.uses, with_definition))


@_request(types.TEXT_DOCUMENT_IMPLEMENTATION)
async def _implementations(ls: Server, params: types.ImplementationParams) -> list[types.Location]:
    return _locations(ls, *await _ask_at(ls, params, EditorIndex.implementations))


def _locations(server: Server, session: Session | None, found: Found[Spot]) -> list[types.Location]:
    server.messages.explain(found, [spot.confidence for spot in found.items])
    return [session.translation.location(spot.span) for spot in found.items] if session else []


@_request(types.WORKSPACE_SYMBOL)
async def _symbols(
    ls: Server, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    return [
        session.translation.symbol(item)
        for session in ls.sessions()
        for item in await _items_if_indexed(ls, session, EditorIndex.symbols, params.query)
    ]


@_request(types.TEXT_DOCUMENT_CODE_LENS)
async def _lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    if (located := ls.locate(params.text_document.uri)) is None:
        return []
    session, path = located
    usages = await _items_if_indexed(ls, session, EditorIndex.usages, path)
    return [lens for pair in usages for lens in session.translation.lenses(*pair)]


async def _items_if_indexed(
    server: Server, session: Session, question: Callable[..., Found[Any]], argument: str
) -> list[Any]:
    """For what an editor asks at every keystroke, where an error each time would be a nuisance."""
    try:
        return (await session.ask(question, argument)).items
    except IndexerError as error:
        server.messages.warn_once(error)
        return []


async def _choose_caller(ls: Server, uri: str, symbol: str, tests: bool) -> None:
    """What a lens does. The protocol has no request that opens a list of places."""
    try:
        session, _ = _locate(ls, uri)
        found = await session.ask(EditorIndex.users, symbol, tests)
    except IndexerError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error
    ls.messages.explain(found, is_quiet=True)
    choices = {
        f"{label(item)}  {item.calls[0].path}:{item.calls[0].start.line + 1}": item.calls[0]
        for item in found.items[:_MAX_CHOICES]
    }
    title = next(iter(choices), None)
    if len(choices) > 1:
        question = "Go to which test?" if tests else "Go to which caller?"
        if len(found.items) > len(choices):
            question += f" These are {len(choices)} of {len(found.items):,}: see incoming calls."
        actions = list(map(types.MessageActionItem, choices))
        request = types.ShowMessageRequestParams(types.MessageType.Info, question, actions)
        chosen = await ls.window_show_message_request_async(request)
        title = chosen.title if chosen else None
    if title in choices:
        place = session.translation.location(choices[title])
        await ls.window_show_document_async(
            types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
        )
