"""Where a Flask or Quart application may send a client that follows redirects.

Flask itself redirects only to the route that was asked for. So every other target is written in the
workspace, unless an extension or another framework makes it up.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from indexer.graph.sites import unpack
from indexer.languages.conventions import Chunk, Redirect
from indexer.languages.python.conventions.collection.namespaces import (
    MAX_DEPTH,
    Definition,
    Namespaces,
    Source,
)
from indexer.languages.python.conventions.submissions import lines_for_submissions
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Operation
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.languages.python.resolve.frameworks import objects, request_urls, routes
from indexer.languages.python.resolve.infer import urls
from indexer.languages.python.resolve.model.ids import key_of, path_of
from indexer.languages.python.resolve.model.values import HOLE, Url

_WEB = re.compile(r"django|rest_framework|fastapi|starlette|.*(flask|quart)|invenio")
# These redirect nowhere, or only to the same URL. Flask-Login's targets are in `_SETTINGS`.
_TAME = re.compile(
    r"(pytest_)?(flask|quart)(_(apscheduler|assets|babel|bcrypt|bootstrap|caching|compress|cors"
    r"|httpauth|jwt_extended|limiter|login|mail|marshmallow|migrate|moment|restful|session|smorest"
    r"|socketio|sqlalchemy|talisman|testing|wtf))?"
)
_REDIRECTING = re.compile(r"(.*[._])?redirect|(.*\.)?RequestRedirect")
_SETTINGS = ("login_view", "refresh_view")
# The other ways to say where a response leads. Their targets are not read.
_BY_HAND = re.compile(
    r"""(?i:["']location["'])|\.location\s*=[^=]|\b(Location|redirect_to)=|blueprint_login_views"""
)
# After any other redirect, a client sends a GET.
_KEEPS_METHOD = re.compile(
    r"\b30[78]\b|(TEMPORARY|PERMANENT)_REDIRECT|RequestRedirect|redirect_to="
)
_UNKNOWN = Url(HOLE)


class _Place(NamedTuple):
    scope: Chunk
    line: int


def redirects(
    names: Namespaces, packages: Iterable[str], text_of: Callable[[str], str]
) -> list[Redirect] | None:
    """None if the workspace uses a package that may redirect to routes of its own choosing."""
    web = set(filter(_WEB.match, packages))
    if not (web and all(map(_TAME.fullmatch, web))):
        return None
    finder, texts = _Finder(names), {path: text_of(path) for path in names.sources}
    found = [r for path, one in names.sources.items() for r in finder.in_source(one, texts[path])]
    if any(map(_KEEPS_METHOD.search, texts.values())):
        return found
    submitted = cache(lambda path: lines_for_submissions(texts[path]))
    return [r._replace(may_be_chained=r.line not in submitted(r.scope.path)) for r in found]


class _Finder:
    def __init__(self, names: Namespaces) -> None:
        self._names, self._index = names, names.index
        self._endpoints = cache(self._read_endpoints)
        self._followed: set[tuple[Source, Ref]] = set()

    def in_source(self, source: Source, text: str) -> Iterator[Redirect]:
        for line, written in enumerate(text.split("\n"), 1):
            if _BY_HAND.search(written):
                holding = _chunks_at(source, line)
                named = (one for one in holding if one.kind != "lambda")
                host = max(named, key=_start, default=source.module)
                lambdas = (one for one in holding if one.kind == "lambda")
                yield from (Redirect(one, line, None) for one in (host, *lambdas))
        for place, operation in _sites(source):
            node = source.facts.nodes[operation.ref]
            if operation.action == "write" and operation.name in _SETTINGS:
                yield self._to(place, map(_as_setting, self._urls(source, operation.other)))
            elif type(node) is nodes.Call and operation.action in ("call", "raise"):
                if self._redirects(source, node.callee):
                    given = (*node.arguments, dict(node.keywords).get("location", ABSENT))
                    yield from self._traced(place, source, given[0])
            elif operation.action in ("name", "read") and self._redirects(source, operation.ref):
                yield self._to(place, [_UNKNOWN])

    def _redirects(self, source: Source, ref: Ref) -> bool:
        """Whether it is an outside function that redirects, or may be one by its name."""
        node = source.facts.nodes[ref]
        things = self._names.resolve(source, ref).things
        if any(isinstance(one, str) and _REDIRECTING.fullmatch(one) for one in things):
            return True
        is_method = type(node) is nodes.Attribute and _REDIRECTING.fullmatch(node.name)
        return bool(is_method) and not any(type(one) is Definition for one in things)

    def _traced(self, place: _Place, source: Source, ref: Ref) -> Iterator[Redirect]:
        """A URL that is passed in counts where it is written, and so only for that caller."""
        for option in _options(source, ref):
            node = source.facts.nodes[option]
            if (source, option) in self._followed:
                continue
            origins = None
            if type(node) is nodes.Argument:
                origins = self._passed(Definition(source, node.scope), node.name)
            elif type(node) is nodes.Attribute:
                origins = self._assigned(source, node)
            if origins is None:
                yield self._to(place, self._urls(source, option))
                continue
            self._followed.add((source, option))
            for origin in origins:
                yield from self._traced(*origin)

    def _passed(self, function: Definition, name: str) -> list[tuple[_Place, Source, Ref]] | None:
        """What each call gives a parameter. None if not all calls are seen."""
        chunk, scope, index = function.chunk, function.scope, self._index
        conventions, cls = index.conventions(chunk), index.parent(chunk)
        uses = index.uses(chunk)
        if cls and conventions.is_constructor(chunk):
            # Outside code constructs only a class that it is handed, which is a use too.
            uses, is_hidden = uses + index.uses(cls), bool(cls.decorators)
        else:
            is_hidden = bool(scope.decorators or conventions.unseen_caller(chunk))
            is_hidden |= scope.kind == "lambda"
        named = [one for one in scope.parameters if one.kind in ("positional", "keyword")]
        named = named[scope.kind == "method" :]
        parameter = next((one for one in named if one.name == name), None)
        if is_hidden or not (uses and parameter):
            return None
        position = named.index(parameter) if parameter.kind == "positional" else None
        found = []
        for caller, span in uses:
            source = self._names.sources.get(caller.path)
            if not (source and (site := self._call_at(source, caller, span))):
                return None
            place, call = site
            given = dict(call.keywords).get(name, ABSENT)
            if position is not None and position < len(call.arguments):
                given = call.arguments[position]
            is_default = given == ABSENT
            found.append(
                (place, function.source, parameter.default)
                if is_default
                else (place, source, given)
            )
        return found

    def _call_at(
        self, source: Source, caller: Chunk, span: tuple[int, ...]
    ) -> tuple[_Place, nodes.Call] | None:
        """The call there, if its arguments line up with the callee's parameters."""
        table = source.facts.nodes
        for key in (key for key, chunk in source.chunks.items() if chunk == caller):
            for number, *own in unpack(source.facts.scopes[key].sites):
                operation = source.facts.operations[number]
                call = table[operation.ref]
                is_call = operation.action in ("call", "raise") and tuple(own) == span
                if not is_call or type(call) is not nodes.Call:
                    continue
                callee = table[call.callee]
                owner = callee.target if type(callee) is nodes.Attribute else ABSENT
                is_unbound = any(
                    c.is_class for c in self._names.resolve(source, owner).definitions()
                )
                has_stars = "" in dict(call.keywords) or any(
                    getattr(table[one], "step", "") == "star" for one in call.arguments
                )
                if not (is_unbound or has_stars):
                    return _Place(caller, span[0]), call
        return None

    def _assigned(
        self, source: Source, node: nodes.Attribute
    ) -> list[tuple[_Place, Source, Ref]] | None:
        """For `self.x` that its class assigns: what any code assigns to an `x`."""
        receiver = source.facts.nodes[node.target]
        if type(receiver) is not nodes.Receiver or node.name in self._class_members:
            return None
        if node.name not in source.facts.scopes[receiver.owner].attributes:
            return None
        return [
            (place, other, operation.other)
            for other in self._names.sources.values()
            for place, operation in _sites(other)
            if operation.action == "write" and operation.name == node.name
        ]

    @cached_property
    def _class_members(self) -> set[str]:
        scopes = (one for s in self._names.sources.values() for one in s.facts.scopes.values())
        return {name for scope in scopes if scope.kind == "class" for name in scope.names}

    def _urls(self, source: Source, ref: Ref, depth: int = MAX_DEPTH) -> tuple[Url, ...]:
        found: list[Url] = []
        for option in _options(source, ref):
            match source.facts.nodes[option] if depth else None:
                case nodes.Text(str(text)):
                    found.append(Url(text))
                case nodes.Formatted(parts):
                    joined = urls.joined([self._urls(source, one, depth - 1) for one in parts])
                    found += request_urls.urls_in(joined)
                case nodes.Call(callee, (name, *_)) if self._is_url_for(source, callee):
                    found += request_urls.named(self._urls(source, name, depth - 1))
                case _:
                    found.append(_UNKNOWN)
        return tuple(found)

    def _is_url_for(self, source: Source, ref: Ref) -> bool:
        things = self._names.resolve(source, ref).things
        return things in (("flask.url_for",), ("flask.helpers.url_for",), ("quart.url_for",))

    def _to(self, place: _Place, targets: Iterable[Url]) -> Redirect:
        run: list[Chunk] = []
        for url in targets:
            # What is left is relative, or may begin with anything.
            is_whole = url.is_route_name or url.text.startswith(("/", "http://", "https://"))
            if not (found := routes.matching(self._endpoints, url) if is_whole else ()):
                return Redirect(place.scope, place.line, None)
            for one in (atom for endpoint in found for atom in objects.definitions(endpoint.runs)):
                if source := self._names.sources.get(path_of(one.id)):
                    run.append(Definition(source, key_of(one.id)).chunk)
        return Redirect(place.scope, place.line, tuple(run))

    def _read_endpoints(self, name: str) -> tuple[routes.Endpoint, ...]:
        key = routes.ENDPOINTS.at("", name)
        return tuple(map(key.channel.decode, sorted(self._index.contributed(key.text))))


def _sites(source: Source) -> Iterator[tuple[_Place, Operation]]:
    for key, scope in source.facts.scopes.items():
        own = [Definition(source, key).chunk]
        for number, line, *_ in unpack(scope.sites):
            if scope.kind == "lambda":  # Those of one function share a name.
                own = [one for one in _chunks_at(source, line) if one.kind == "lambda"]
            yield from ((_Place(one, line), source.facts.operations[number]) for one in own)


def _chunks_at(source: Source, line: int) -> list[Chunk]:
    return [one for one in source.all_chunks if one.start_line <= line <= one.end_line]


def _options(source: Source, ref: Ref) -> Iterator[Ref]:
    """The expressions that one may be. One that is absent is unknown."""
    match source.facts.nodes[ref := max(ref, nodes.OPAQUE)]:
        case nodes.Choice(options):
            for one in options:
                yield from _options(source, one)
        case nodes.Declared(_, value):
            yield from _options(source, value)
        case _:
            yield ref


def _as_setting(url: Url) -> Url:
    """Flask-Login takes a route's name or a URL."""
    is_name = not ("/" in url.text or HOLE in url.text)
    return Url(url.text, True) if is_name else url


def _start(chunk: Chunk) -> tuple[int, bool]:
    return chunk.start_line, chunk.qualified_name != MODULE
