"""Find the functions that memoise by hand: they fill in a lasting place if it is empty."""

import re
from functools import cache
from typing import NamedTuple

from tree_sitter import Node as Syntax
from tree_sitter import Query, QueryCursor

from indexer.languages.outline import Sharing
from indexer.languages.python.extract.grammar import LANGUAGE
from indexer.languages.python.extract.lasting_state import changers, function_around
from indexer.languages.python.extract.syntax import SourceText, parts

_CAPTURES = """
    (global_statement) @global
    (nonlocal_statement) @nonlocal
    (assignment left: [(attribute) (subscript)] @store)
    (call function: (identifier) @name (#eq? @name "setattr")) @store
"""


class Memo(NamedTuple):
    sharing: Sharing
    fills: int = 0  # The line that fills the place, if it is a single one and has no keys.


def find_memos(source: SourceText, root: Syntax) -> dict[int, Memo]:
    """By the first byte of each function."""
    found: dict[int, Memo] = {}
    captured = QueryCursor(_query()).captures(root)
    for store in captured.get("store", ()):
        if (function := function_around(store)) and _fills_in(source, function, store):
            is_single = store.type != "subscript" and function.start_byte not in found
            found[function.start_byte] = Memo("state", is_single << store.start_point[0])
    for statement in captured.get("nonlocal", ()):
        names = "|".join(map(source.text, parts(statement)))
        function = function_around(statement)
        if function and re.search(rf"\bif (not )?({names})\b", source.text(function)):
            found[function.start_byte] = Memo("state")
    # With these, it may be a caller that asks whether the place is empty.
    for function in changers(source, root):
        found.setdefault(function.start_byte, Memo("cache"))
    for statement in captured.get("global", ()):
        if function := function_around(statement):
            found[function.start_byte] = Memo("cache")
    return found


@cache
def _query() -> Query:
    return Query(LANGUAGE, _CAPTURES)


def _fills_in(source: SourceText, function: Syntax, store: Syntax) -> bool:
    """Whether the place outlasts the call, and the function has asked what it holds."""
    before = source.data[function.start_byte : store.start_byte].decode()
    target = source.text(
        next(iter(parts(store.children[1])), store) if store.type == "call" else store
    )
    owner = re.split(r"\W", target)[0]
    binds = rf"(?m)^\s*{owner}\s*(:.*)?=|\bas {owner}\b"
    header = before[: function.children[-1].start_byte - function.start_byte]
    if owner not in ("self", "cls", "instance", "obj") and (
        re.search(rf"[(,*]\s*{owner}\s*[,:)]", header) or re.search(binds, before)
    ):
        return False  # It belongs to this call, or to the caller.
    value = store.parent.child_by_field_name("right") if store.parent else None
    if value and not _is_worked_out(source.text(value), before):
        return False
    if store.type == "subscript":
        word = re.escape(source.text(store.children[0]))
        asks = rf"\bin\s+{word}(?![\w.])|{word}\.get\(|try:\s+.*{word}\["
        return bool(re.search(asks, before))
    if store.type == "call":
        name = "".join(map(source.text, parts(store.children[1])[1:2]))
        return bool(name and re.search(rf"(has|get)attr\(.*{re.escape(name)}", before))
    if function.children[1].text in (b"__init__", b"__post_init__"):
        return False
    place, name = re.escape(source.text(store)), re.escape(source.text(store.children[-1]))
    # The test may be of the place itself, of a local copy, or by name.
    asks = (
        rf"\bif\b.*{place}\b(?![.(\[])|try:\s+.*{place}\b|(\w+) = {place}\s+if\b.*\b\1\b"
        rf"""|(attr\(.*|\bif\b.*)["']{name}["']"""
    )
    return bool(re.search(asks, before))


def _is_worked_out(value: str, before: str) -> bool:
    """Whether a value comes from a call, or is a flag that may guard one."""
    if value.isidentifier() and value != "True":
        return bool(re.search(rf"\b{value}\b[^=\n]*:?=(?!=)|\bas {value}\b", before))
    return not re.fullmatch(r"[\w.]+\.__\w+__|\d+", value)
