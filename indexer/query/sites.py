"""Find the call sites that a position or a pasted expression points at."""

import re
from typing import NamedTuple

from indexer.languages.conventions import Conventions
from indexer.query.edges import Edge, edges_where
from indexer.query.snapshot import Snapshot
from indexer.query.sources import Sources
from indexer.query.surrogates import without_surrogates

_CONTEXT_LINES = 20  # How far back the receiver of a call is looked for.


class Expression(NamedTuple):
    text: str  # Tidied.
    callee: str  # Without the last arguments, and squeezed.
    name: str  # The identifier to search for.
    accessors: tuple[str, ...]  # What may stand between a receiver and its member.


def parse_expression(conventions: Conventions, text: str) -> Expression:
    """Reduce a pasted line to its outermost call."""
    call = conventions.parse_call(without_surrogates(text).strip().strip("`").strip().rstrip(";:,"))
    callee = _squeeze(call.callee)
    words = re.findall(r"[^\W\d]\w*", re.sub(r"\[[^]]*\]|\([^)]*\)", "", callee))
    name = call.name or (words[-1] if words else "")
    return Expression(call.text, callee, name, conventions.accessors)


def sites_between(snapshot: Snapshot, path: str, first: int, last: int) -> list[Edge]:
    return edges_where(snapshot, "f.path = ? AND s.line BETWEEN ? AND ?", path, first, last)


def sites_at(
    snapshot: Snapshot, sources: Sources, path: str, line: int, col: int | None
) -> list[Edge]:
    """The calls on a line, or the one at a column. A line of arguments gives their call."""
    condition = "f.path = ?1 AND ?2 BETWEEN s.line AND coalesce(s.end_line, s.line)"
    around = edges_where(snapshot, condition, path, line)
    on_line = [edge for edge in around if edge.line == line]
    if col is None:
        return _calls_first(on_line) or _innermost(around)
    # Counting the end of the name in lets an editor's columns, which start at 1, hit too.
    on_name = [edge for edge in on_line if 0 <= col - (edge.col or 0) <= len(edge.name.encode())]
    text = "".join(sources.lines(path)[line - 1 : line]).encode()
    on_receiver = [
        edge for edge in on_line if re.fullmatch(rb"[\w.\x80-\xff]+", text[col : edge.col or 0])
    ]
    enclosing = [
        edge
        for edge in around
        if (edge.line, edge.col or 0) <= (line, col) < (edge.end_line or line, edge.end_col or 0)
    ]
    return on_name or _innermost(on_receiver) or _innermost(enclosing) or _calls_first(on_line)


def sites_like(sources: Sources, edges: list[Edge], expression: Expression) -> list[Edge]:
    """The sites that are written as the expression is, in full if any is, else in part."""
    fits = [(_fit(sources.lines(edge.path), edge, expression), edge) for edge in edges]
    best = max((fit for fit, _ in fits), default=0)
    return _calls_first([edge for fit, edge in fits if fit == best and best])


def receiver_of(sources: Sources, edge: Edge, conventions: Conventions) -> str:
    """The dotted names written before a site's own name."""
    before, _ = _text_around(sources.lines(edge.path), edge)
    for accessor in conventions.accessors:
        before = before.replace(accessor, ".")
    match = re.match(r"\.[\w.]*", before[::-1])
    return match[0][::-1] if match else ""


def _fit(lines: list[str], edge: Edge, expression: Expression) -> int:
    """0 if the site is not the expression, and the higher the more of it agrees."""
    if not lines or edge.col is None:
        return int(edge.name == expression.name)
    if edge.syntax in ("operator", "with", "iteration", "delete"):
        written = re.escape(_squeeze(expression.text))
        statement = _squeeze(" ".join(lines[edge.line - 1 : edge.end_line]))
        # A bare literal is an operand at most.
        is_written = expression.name and re.search(rf"(?<!\w){written}(?!\w)", statement)
        return int(edge.name == expression.name or bool(is_written))
    if not edge.name.isidentifier() and expression.callee:
        # A call of what has no name may stand at its arguments.
        before, after = _text_around(lines, edge)
        if before.endswith(expression.callee) and after.startswith("("):
            return 4 + _squeeze(expression.text).endswith(after)
    # A site's name can be more than one word, as `a#b` is.
    is_longer = edge.name.endswith(expression.name) and expression.callee.endswith(edge.name)
    if edge.name not in ("", expression.name) and not (expression.name and is_longer):
        return 0
    before, after = _text_around(lines, edge)
    start = expression.callee.rfind(edge.name) if edge.name else 0
    receiver, rest = expression.callee[:start], expression.callee[start:]
    if not after.startswith(rest if edge.name else f"{rest}("):
        return 0
    if not re.search(rf"(?<!\w){re.escape(receiver)}$", before[-len(receiver) - 1 :]):
        return 0
    is_whole = not before[: len(before) - len(receiver)].endswith(expression.accessors)
    return 2 + 2 * is_whole + _squeeze(expression.text).endswith(after)


def _text_around(lines: list[str], edge: Edge) -> tuple[str, str]:
    """The squeezed source before a site's position, and from there to its end."""
    data = [line.encode() for line in lines[edge.line - 1 : edge.end_line or edge.line]] or [b""]
    head = data[0][: edge.col or 0].decode(errors="replace")
    data[-1] = data[-1][: edge.end_col]
    data[0] = data[0][edge.col or 0 :]
    earlier = lines[max(0, edge.line - _CONTEXT_LINES) : edge.line - 1]
    # The `x` stands in for the name, so that a space between a keyword and the name is kept.
    before = _squeeze(" ".join([*earlier, head]) + "x")[:-1]
    return before, _squeeze(b" ".join(data).decode(errors="replace"))


def _squeeze(code: str) -> str:
    """Drop differences of quoting and layout. Only words stay apart."""
    return re.sub(r" (?!\w)|(?<!\w) ", "", " ".join(code.replace('"', "'").split()))


def _calls_first(edges: list[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.is_call] or edges


def _innermost(edges: list[Edge]) -> list[Edge]:
    last = max(((edge.line, edge.col or 0) for edge in edges), default=None)
    return [edge for edge in edges if (edge.line, edge.col or 0) == last]
