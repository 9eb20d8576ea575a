"""Write a graph in Mermaid or DOT. Names and paths stay text, whatever they hold."""

import re

from indexer.cli.asking import one_line, place_of
from indexer.query.answers import Graph, Link

_DOT_STYLES = {"certain": "solid", "probable": "dashed", "possible": "dotted"}
_MERMAID_DASHES = {"probable": "8 4", "possible": "2 4"}
_HIGHLIGHT = "#ffe9a8"


def as_mermaid(graph: Graph) -> str:
    lines = ["flowchart LR"]
    for number, node in enumerate(graph.nodes):
        label = f"{_mermaid_text(node.qualified_name)}<br/>{_mermaid_text(place_of(node))}"
        lines.append(f'    n{number}["{label}"]')
    for link in graph.links:
        arrow = "-->" if link.confidence == "certain" else "-.->"
        lines.append(f'    n{link.caller} {arrow}|"{_label(link)}"| n{link.callee}')
    for confidence, dashes in _MERMAID_DASHES.items():
        numbers = [str(n) for n, link in enumerate(graph.links) if link.confidence == confidence]
        if numbers:
            lines.append(f"    linkStyle {','.join(numbers)} stroke-dasharray:{dashes}")
    lines.append(f"    style n0 fill:{_HIGHLIGHT},color:#000")
    return "\n".join(lines)


def as_dot(graph: Graph) -> str:
    lines = [
        "digraph calls {",
        "    rankdir=LR;",
        '    node [shape=box, fontname="Helvetica", fontsize=11];',
        '    edge [fontname="Helvetica", fontsize=9];',
    ]
    for number, node in enumerate(graph.nodes):
        label = f"{_dot_text(node.qualified_name)}\\n{_dot_text(place_of(node))}"
        style = "" if number else f', style=filled, fillcolor="{_HIGHLIGHT}"'
        lines.append(f'    n{number} [label="{label}"{style}];')
    for link in graph.links:
        attributes = f'label="{_label(link)}", style={_DOT_STYLES[link.confidence]}'
        lines.append(f"    n{link.caller} -> n{link.callee} [{attributes}];")
    return "\n".join([*lines, "}"])


def _label(link: Link) -> str:
    return link.confidence if link.calls == 1 else f"{link.confidence} x{link.calls}"


def _mermaid_text(text: str) -> str:
    # Labels are read as Markdown and HTML, in which the underscores of `__init__` are markup too.
    markup = r"[^\w ./:-]|(?<![^\W_])_|_(?![^\W_])|:(?!\d)|^-"
    return re.sub(markup, lambda match: f"#{ord(match[0])};", one_line(text))


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
