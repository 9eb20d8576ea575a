"""Put URLs together, so that a test's request can be matched with a route."""

from __future__ import annotations

from itertools import product

from indexer.languages.python.facts import nodes

from ..model.arguments import Evaluator
from ..model.values import HOLE, NONE, STR, Atom, Mark, Text, Url, Value

_MAX_SPELLINGS = 16
_MAX_LENGTH = 300
# Working out a field's value is dear, and what one of these gives is seldom a constant.
_COMPUTED = (nodes.Call, nodes.Subscript, nodes.Binary)


def formatted(frame: Evaluator, node: nodes.Formatted) -> Value:
    first, *rest = node.parts
    later = [STR if isinstance(frame.nodes[ref], _COMPUTED) else frame.value(ref) for ref in rest]
    return joined([frame.value(first), *later])


def joined(parts: list[Value]) -> Value:
    options, count = [], 1
    for part in parts:
        known = dict.fromkeys(_url(a) for a in part if type(a) is not Mark and a != NONE[0])
        if not known or count * len(known) > _MAX_SPELLINGS:
            known = {Url(HOLE): None}
        options.append(known)
        count *= len(known)
    return tuple(dict.fromkeys(_concatenated(*urls) for urls in product(*options)))


def _url(atom: Atom) -> Url:
    return atom if type(atom) is Url else Url(str(atom.value) if type(atom) is Text else HOLE)


def _concatenated(first: Url, *others: Url) -> Url:
    rest = "".join(HOLE if one.is_route_name else one.text for one in others)
    if first.is_route_name:
        if first.text.endswith("?") or not rest:
            return first
        return Url(f"{first.text}?", True) if rest[0] in "?#" else Url(HOLE + rest)
    return Url(first.text + rest if len(first.text + rest) <= _MAX_LENGTH else HOLE)
