"""The URLs of a request as it is written. Those of a helper have blanks for its parameters."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..infer import urls
from ..infer.frames import Frame
from ..model.ids import Id, id_of
from ..model.values import HOLE, NONE, Atom, Mark, Outside, Text, Url, Value, union
from . import routes

# By their last names. `resolve_url` and `redirect` take a URL as well, and so are not among them.
_REVERSERS = frozenset(("reverse", "reverse_lazy", "url_for", "url_path_for"))
_BLANK = "\0"  # Stands on each side of a parameter's name.
_MAX_DEPTH = 4  # Of the expression that builds a URL.


def is_reverser(callee: Atom) -> bool:
    if type(callee) is not Outside:
        return False
    return callee.name.rpartition(".")[2] in _REVERSERS and callee.name.startswith(routes.PACKAGES)


def urls_in(value: Value) -> tuple[Url, ...]:
    given = (atom for atom in value if type(atom) is not Mark and atom != NONE[0])
    found = (a if type(a) is Url else Url(str(a.value) if type(a) is Text else HOLE) for a in given)
    return tuple(dict.fromkeys(found)) or (Url(HOLE),)


def named(names: Value) -> tuple[Url, ...]:
    """The URLs of the routes that bear some names."""
    return tuple(Url(HOLE) if HOLE in one.text else Url(one.text, True) for one in urls_in(names))


def has_parameter(url: Url) -> bool:
    return _BLANK in url.text


def _parts(frame: Frame, ref: Ref) -> tuple[Ref, ...]:
    """The expressions that a URL is put together from."""
    match frame.nodes[max(ref, 0)]:
        case nodes.Formatted(parts) | nodes.Choice(parts):
            return parts
        case nodes.Binary("__add__" | "__iadd__", left, right):
            return left, right
        case nodes.Call(callee, (name, *_)) if any(map(is_reverser, frame.value(callee))):
            return (name,)
    return ()


def owners(frame: Frame, ref: Ref, depth: int = _MAX_DEPTH) -> Iterator[str]:
    """The keys of the functions whose parameters a URL is put together from."""
    if type(node := frame.nodes[max(ref, 0)]) is nodes.Argument:
        yield node.scope
    for part in _parts(frame, ref) if depth else ():
        yield from owners(frame, part, depth - 1)


def written(frame: Frame, ref: Ref, helper: Id, depth: int = _MAX_DEPTH) -> tuple[Url, ...]:
    if ref == ABSENT:
        return (Url(HOLE),)
    if not helper or all(id_of(frame.path, key) != helper for key in owners(frame, ref, depth)):
        return urls_in(frame.value(ref))
    if type(node := frame.nodes[ref]) is nodes.Argument:
        return (Url(f"{_BLANK}{node.name}{_BLANK}"),)
    parts: list[Value] = [written(frame, one, helper, depth - 1) for one in _parts(frame, ref)]
    if type(node) is nodes.Call:
        return named(parts[0])
    return urls_in(union(parts) if type(node) is nodes.Choice else urls.joined(parts))


def filled(form: Url, given: dict[str, Value]) -> tuple[Url, ...]:
    """A helper's URL for the arguments of one call."""
    parts: list[Value] = [
        urls_in(given.get(piece, ())) if at % 2 else (Url(piece),)
        for at, piece in enumerate(form.text.split(_BLANK))
        if piece
    ]
    whole = urls.joined(parts) if len(parts) > 1 else union(parts)
    return named(whole) if form.is_route_name else urls_in(whole)
