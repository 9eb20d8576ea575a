"""The names that a call's keywords and a dict's keys spell out.

Inference drops the keys of a dict that holds plain data, so these read how it is written.
"""

from __future__ import annotations

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, NodeTable, Ref

from .calls import Call


def keywords(call: Call) -> list[str]:
    """With the keys of what `**` spreads."""
    found: list[str] = []
    for keyword, value in call.arguments.keywords:
        found += (
            [keyword]
            if keyword
            else keys(call.frame.nodes, value if type(value) is int else ABSENT)
        )
    return found


def keys(table: NodeTable, ref: Ref) -> list[str]:
    """Those of a dict, with what its own scope adds to it."""
    found: list[str] = []
    pending, seen = [ref], {ABSENT}
    while pending:
        if (ref := pending.pop()) in seen:
            continue
        seen.add(ref)
        written: list[Ref] = []
        match table[ref]:
            case nodes.Collection(_, value, added):
                pending.append(value)
                written = [key for key, _ in added]
            case nodes.Display("dict", items, own):
                pending += [item for key, item in zip(own, items, strict=True) if key == ABSENT]
                written = list(own)
            case nodes.Call(callee, _, given) if getattr(table[callee], "name", "") == "dict":
                found += [keyword for keyword, _ in given if keyword]
            case nodes.Choice(options):
                pending += options
            case nodes.Declared(_, value):
                pending.append(value)
        texts = (table[key] for key in written if key != ABSENT)
        found += [str(text.value) for text in texts if type(text) is nodes.Text]
    return found
