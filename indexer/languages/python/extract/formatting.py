"""Keep the parts of a string that is put together, if it looks like a URL or a route's name."""

import re
from collections.abc import Sequence

from indexer.languages.python.extract.node_table import OpenNodeTable
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import OPAQUE, Ref

BRACES = re.compile(r"\{[^{}]*\}")
PERCENTS = re.compile(r"%(?:\(\w+\))?[sdi]")

_MAX_LENGTH = 200
_LIKE_URL = re.compile(r"[^\s?<>]*(?:/|\?|:\w+$)")


def is_like_url(node: nodes.Node) -> bool:
    if type(node) is nodes.Text:
        return isinstance(node.value, str) and bool(_LIKE_URL.match(node.value))
    return type(node) is nodes.Formatted


def filled(
    table: OpenNodeTable, text: str, fields: re.Pattern[str], values: Sequence[Ref]
) -> Ref | None:
    """A format with its values. They count only if there is one for each field."""
    pieces = fields.split(text) if len(text) <= _MAX_LENGTH else ()
    if not _LIKE_URL.match("".join(pieces)):
        return None
    given = values if len(values) == len(pieces) - 1 else [OPAQUE] * (len(pieces) - 1)
    parts = []
    for at, piece in enumerate(pieces):
        parts += [table.add(nodes.Text(piece))] if piece else []
        parts += given[at : at + 1]
    return table.add(nodes.Formatted(tuple(parts)))
