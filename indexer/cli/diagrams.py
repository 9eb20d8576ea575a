"""Write a graph in Mermaid or DOT. Names and paths stay text, whatever they hold."""

import re
from typing import Literal, NamedTuple

from indexer.cli.asking import one_line, place_of
from indexer.query.answers.structure import Dependency, Graph, Link, Part
from indexer.query.wording import count

Stroke = Literal["solid", "dashed", "dotted"]

_STROKES: dict[str, Stroke] = {"certain": "solid", "probable": "dashed", "possible": "dotted"}
_MERMAID_DASHES = {"dashed": "8 4", "dotted": "2 4"}
_HIGHLIGHT = "#ffe9a8"
_WARNING = "red"


class _Arrow(NamedTuple):
    start: int
    end: int
    label: str
    stroke: Stroke
    is_warning: bool = False


class _Drawing(NamedTuple):
    boxes: list[tuple[str, str]]  # The two lines of each.
    arrows: list[_Arrow]
    has_centre: bool  # The first box is what was asked for.


def as_mermaid(graph: Graph) -> str:
    boxes, arrows, has_centre = _drawing(graph)
    lines = ["flowchart LR"]
    for number, box in enumerate(boxes):
        lines.append(f'    n{number}["{"<br/>".join(map(_mermaid_text, box))}"]')
    for arrow in arrows:
        line = "-->" if arrow.stroke == "solid" else "-.->"
        lines.append(f'    n{arrow.start} {line}|"{arrow.label}"| n{arrow.end}')
    styles: dict[str, list[str]] = {}
    for number, arrow in sorted(enumerate(arrows), key=lambda pair: pair[1].stroke):
        dashes = _MERMAID_DASHES.get(arrow.stroke)
        style = [f"stroke-dasharray:{dashes}"] * bool(dashes)
        style += [f"stroke:{_WARNING}"] * arrow.is_warning
        if style:
            styles.setdefault(",".join(style), []).append(str(number))
    lines += (f"    linkStyle {','.join(numbers)} {style}" for style, numbers in styles.items())
    if has_centre:
        lines.append(f"    style n0 fill:{_HIGHLIGHT},color:#000")
    return "\n".join(lines)


def as_dot(graph: Graph) -> str:
    boxes, arrows, has_centre = _drawing(graph)
    lines = [
        "digraph calls {",
        "    rankdir=LR;",
        '    node [shape=box, fontname="Helvetica", fontsize=11];',
        '    edge [fontname="Helvetica", fontsize=9];',
    ]
    for number, box in enumerate(boxes):
        label = "\\n".join(map(_dot_text, box))
        style = f', style=filled, fillcolor="{_HIGHLIGHT}"' * (has_centre and not number)
        lines.append(f'    n{number} [label="{label}"{style}];')
    for arrow in arrows:
        attributes = f'label="{arrow.label}", style={arrow.stroke}'
        attributes += f', color="{_WARNING}"' * arrow.is_warning
        lines.append(f"    n{arrow.start} -> n{arrow.end} [{attributes}];")
    return "\n".join([*lines, "}"])


def _drawing(graph: Graph) -> _Drawing:
    # A package's module with no calls would only repeat one of the parts.
    nodes = graph.nodes if graph.links or not graph.parts else ()
    positions = {part.path: number for number, part in enumerate(graph.parts, len(nodes))}
    boxes = [(node.qualified_name, place_of(node)) for node in nodes]
    boxes += map(_of_part, graph.parts)
    arrows = list(map(_of_link, graph.links))
    arrows += (_of_dependency(one, positions) for one in graph.dependencies)
    return _Drawing(boxes, arrows, has_centre=bool(nodes))


def _of_link(link: Link) -> _Arrow:
    label = link.confidence if link.calls == 1 else f"{link.confidence} x{link.calls}"
    return _Arrow(link.caller, link.callee, label, _STROKES[link.confidence])


def _of_part(part: Part) -> tuple[str, str]:
    if part.kind == "file":
        return part.path, count(part.lines, "line")
    return f"{part.path}/", f"{count(part.lines, 'line')} in {count(part.files, 'file')}"


def _of_dependency(one: Dependency, positions: dict[str, int]) -> _Arrow:
    words = [
        one.imports and count(one.imports, "import"),
        one.later_imports and f"{one.later_imports:,} lazy",
        one.typing_imports and f"{one.typing_imports:,} for typing",
    ]
    label = ", ".join(word for word in words if word) or count(one.calls, "call")
    label += ", closes a cycle" * one.closes_cycle
    stroke: Stroke = "solid" if one.imports else "dashed"
    return _Arrow(positions[one.user], positions[one.used], label, stroke, one.closes_cycle)


def _mermaid_text(text: str) -> str:
    # Labels are read as Markdown and HTML, in which the underscores of `__init__` are markup too.
    markup = r"[^\w ./:-]|(?<![^\W_])_|_(?![^\W_])|:(?!\d)|^-"
    return re.sub(markup, lambda match: f"#{ord(match[0])};", one_line(text))


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
