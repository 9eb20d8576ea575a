"""Split source into tokens, whatever its version and however broken it is.

`tokenize` knows only the f-strings of the Python that runs it, and stops at the first error.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_CODE = re.compile(
    r"""(?:(?P<template>[fFtT][rR]?|[rR][fFtT])|[bBrRuU]{0,2})(?P<quotes>'''|\"\"\"|'|")"""
    r"|#.*|\w+|\\\n|\*\*|[=!<>]=|[^ \t\f]"
)
_FORMAT_SPECIFIER = re.compile(r"[^{}\n]*")
_FIELD, _SPECIFIER = "field", "specifier"


class Token(NamedTuple):
    text: str  # Of a string, the prefix and opening quotes. The fields of an f-string follow it.
    start: int
    depth: int  # Brackets, strings and fields around it. A bracket is not inside itself.


def tokens(text: str) -> Iterator[Token]:
    """The tokens, with comments and line ends."""
    opened: list[str] = []  # Brackets, the quotes of f-strings, fields and their specifiers.
    at = 0
    while at < len(text):
        inside = opened[-1] if opened else "("
        if inside == _SPECIFIER or inside[0] in "'\"":
            at = _skip_literal_part(text, at, opened)
            continue
        match = _CODE.search(text, at)
        if match is None:
            return
        word, at = match[0], match.end()
        if word in (")", "]", "}") and opened:
            opened.pop()
        if word != "\\\n":
            yield Token(word, match.start(), len(opened))
        if match["template"]:
            opened.append(match["quotes"])
        elif quotes := match["quotes"]:
            at = _end_of(_content(quotes, False), text, at)
            at += len(quotes) * text.startswith(quotes, at)
        elif word in ("(", "[", "{"):
            opened.append(word)
        elif word == ":" and inside == _FIELD:
            opened[-1] = _SPECIFIER


def _skip_literal_part(text: str, at: int, opened: list[str]) -> int:
    """Pass the text of an f-string or a specifier, and enter the next field or leave."""
    is_specifier = opened[-1] == _SPECIFIER
    at = _end_of(_FORMAT_SPECIFIER if is_specifier else _content(opened[-1], True), text, at)
    if text.startswith("{", at):
        opened.append(_FIELD)
        return at + 1
    closing = opened.pop().replace(_SPECIFIER, "}")
    return at + len(closing) * text.startswith(closing, at)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


@cache
def _content(quotes: str, is_template: bool) -> re.Pattern[str]:
    stops = "\n" * (len(quotes) == 1) + "{" * is_template
    escape = r"\\[^{]?|\{\{" if is_template else r"\\."
    return re.compile(rf"(?:{escape}|(?!{quotes})[^\\{stops}])*+", re.DOTALL)
