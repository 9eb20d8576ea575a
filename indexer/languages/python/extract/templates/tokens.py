"""Find a template's tags, and cut each into tokens."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

Kind = Literal["name", "number", "string", "sign", "end"]

_OPENING = re.compile(rb"\{[{%#]")
# An escape outside a string is one token, so that a run of them is not searched again and again.
_TOKEN = re.compile(
    rb"""(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*) | (?P<number>\d+)
    | (?P<string>"(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+')
    | (?P<sign>[-+]?%\} | \{[{%] | [=!<>]= | \*\* | // | \\. | \S)""",
    re.VERBOSE,
)
_FOREIGN = frozenset("#/^>&$!.")  # What starts the tags of Handlebars, Vue and Go.
# The tags whose content is no code, each with what ends it.
_LITERAL = {
    name: re.compile(rb"\{%[-+]?\s*+end" + name.encode() + rb"\b")
    for name in ("comment", "raw", "verbatim")
}


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int


class Tag(NamedTuple):
    is_statement: bool  # `{% ... %}`, and not `{{ ... }}`.
    tokens: list[Token]


def decode(data: bytes) -> str:
    """Both engines read UTF-8. In other 8-bit encodings the tags still read the same."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def tags_in(text: bytes) -> Iterator[Tag]:
    at, comment_end = 0, 0
    unended = set()
    while opening := _OPENING.search(text, at):
        at = opening.end()
        if opening[0] == b"{#":
            if 0 <= comment_end < at:
                comment_end = text.find(b"#}", at)
            if comment_end >= 0 and _is_comment(text, at, comment_end):
                at = comment_end + 2
            continue
        tag, at = _tag(text, at, is_statement=opening[0] == b"{%")
        if not tag.tokens or tag.tokens[0].text in _FOREIGN:
            continue
        name = tag.tokens[0].text
        if not tag.is_statement or name not in _LITERAL:
            yield tag
        elif name not in unended and (end := _LITERAL[name].search(text, at)):
            at = end.end()
        else:
            unended.add(name)


def _is_comment(text: bytes, start: int, end: int) -> bool:
    """Jinja's may span lines. In Django, the `{#` of CSS's `{#id` is text."""
    later = text.find(b"{#", start, end)
    return later < 0 or text.find(b"\n", start, later) < 0


def _tag(text: bytes, at: int, *, is_statement: bool) -> tuple[Tag, int]:
    """The tag that is open at a place, and where it ends. One that never closes has no tokens."""
    tokens: list[Token] = []
    braces = 0
    for match in _TOKEN.finditer(text, at + text.startswith((b"-", b"+"), at)):
        word, start = match[0], match.start()
        if word in (b"{{", b"{%"):
            return Tag(is_statement, []), start
        if is_statement and word.endswith(b"%}"):
            return Tag(is_statement, tokens), match.end()
        if not is_statement and not braces and text.startswith(b"}}", start):
            return Tag(is_statement, tokens), start + 2
        braces = max(0, braces + (word == b"{") - (word == b"}"))
        kind = cast(Kind, match.lastgroup)
        tokens.append(Token(kind, word.decode(errors="replace"), start, match.end()))
    return Tag(is_statement, []), len(text)
