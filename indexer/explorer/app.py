"""The web application: its routes, and the guards in front of them."""

import asyncio
import mimetypes
import secrets
from collections.abc import Awaitable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.explorer.answerer import Answerer
from indexer.explorer.questions import QUESTIONS, Reply, refusal

_STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def make_app(answerer: Answerer, token: str) -> Starlette:
    def pulse(_request: Request) -> Response:
        return _response(answerer.pulse())

    async def ask(name: str, request: Request) -> Response:
        work = answerer.answer(name, request.query_params)
        return _response(await _unless_reader_leaves(request, work))

    # Windows takes the types from its registry, where they can be ones that a browser refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    routes = [Route(f"/api/{name}", partial(ask, name)) for name in QUESTIONS]
    files = Mount("/", StaticFiles(directory=_STATIC, html=True))
    return Starlette(
        routes=[Mount(f"/{token}", routes=[Route("/api/pulse", pulse), *routes, files])],
        middleware=[
            # A page elsewhere can have its own name resolve to loopback.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(_Guard, token),
        ],
        exception_handlers={Exception: _apologise},
    )


class _Guard:
    """Lets only requests with the token pass, and adds the headers that confine the page."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if not secrets.compare_digest(scope["raw_path"][1:].partition(b"/")[0], self._token):
            message = "This URL lacks the token. Open the one that `indexer explore` last printed."
            # A browser shows this reply as it is, unless the page's own script asked.
            is_question = "/api/" in scope["path"]
            app = (
                _response(refusal(message, 403)) if is_question else PlainTextResponse(message, 403)
            )
        await app(scope, receive, send_confined)


async def _unless_reader_leaves(request: Request, work: Awaitable[Reply]) -> Reply:
    async def leave() -> Reply:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        return refusal("The request was withdrawn.", 400)

    tasks = asyncio.ensure_future(work), asyncio.create_task(leave())
    try:
        return await next(iter(asyncio.as_completed(tasks)))
    finally:
        for task in tasks:
            task.cancel()


def _apologise(_request: Request, error: Exception) -> Response:
    message = f"Internal error ({type(error).__name__}: {error}). The terminal has its traceback."
    return _response(refusal(message, 500))


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, media_type="application/json")
