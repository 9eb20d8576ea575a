"""A file's bytes, prepared for the parser, and the brackets in them.

Invariant: whatever is taken out is replaced by spaces, so every offset and line stays as it is.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from indexer.languages.cpp.source import COMMENT_OR_LITERAL

Span = tuple[int, int]

# A word that is written as macros usually are.
MACRO_WORD = rb"_*[A-Z][A-Z0-9]*(?:_[A-Z0-9_]*|[A-Z0-9]{2})\b"

_MAX_COMMENT = 2000
_MAX_BRACKETS = 64  # That are open at once. It keeps a search short where none is closed.
_TO_SPACES = bytes(byte if byte == 10 else 32 for byte in range(256))
_INERT = re.compile(COMMENT_OR_LITERAL, re.DOTALL)
_DIRECTIVE = (
    rb"""\#(?:[^\n\\/"]++|\\[ \t]*\n|/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:[^"\\\n]|\\.)*+"|[\\/"])*+"""
)
_INERT_OR_DIRECTIVE = re.compile(rb"%s|%s|\\\n" % (COMMENT_OR_LITERAL, _DIRECTIVE), re.DOTALL)
_COMMENT_MARKS = re.compile(r"^[ \t]*(?://[/!]*|/\*[*!]*|\*+(?!/))[ \t]?|[ \t]*\*+/\s*$", re.M)
_PARENTHESES = re.compile(rb"[()]")
_ANGLES = re.compile(rb"->|<[<=]|[<>(;{]")
_ARGUMENT_MARKS = re.compile(rb"[(),]")


class Text:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))][:-1]
        self.directives: list[Span] = []
        self._comments: list[Span] = []
        # Without comments and directives, and with empty literals.
        self.code = _INERT_OR_DIRECTIVE.sub(self._masked, source)

    def _masked(self, match: re.Match[bytes]) -> bytes:
        first = match[0][0]
        if first == 35:
            self.directives.append(match.span())
        elif first == 47:
            self._comments.append(match.span())
        return _masked(match)

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def phrase(self, start: int, end: int) -> str:
        """Source on one line, without its comments."""
        source = self.source[start:end]
        if b"/" in source or b"#" in source:
            source = _INERT_OR_DIRECTIVE.sub(lambda m: m[0] if m[0][0] in b"\"'" else b" ", source)
        return b" ".join(source.split()).decode(errors="replace")

    def comment_above(self, offset: int) -> str:
        """The comments that end on the line above, unless they follow code on theirs."""
        at = bisect_right(self._comments, (offset,))
        start = offset
        while at and offset - start < _MAX_COMMENT:
            at -= 1
            first, last = self._comments[at]
            between = self.source[last:start] if start - last < 200 else b"far"
            line_start = self.line_starts[self.line(first) - 1]
            if between.strip() or between.count(b"\n") > 1 or self.code[line_start:first].strip():
                break
            start = first
        if start == offset:
            return ""
        text = self.source[start:offset][:_MAX_COMMENT].decode(errors="replace")
        return _COMMENT_MARKS.sub("", text).strip()


def _masked(match: re.Match[bytes]) -> bytes:
    text = match[0]
    blank = text.translate(_TO_SPACES)
    if text[0] == 34:
        prefix = b'""' if match["tag"] is None else b'"()"'
        return (
            prefix + blank[len(prefix) :] if text[1] != 10 and len(text) >= len(prefix) else blank
        )
    return b"'0'" + blank[3:] if text[0] == 39 else blank


def directive_code(directive: bytes) -> bytes:
    """A directive's code, with its continued lines joined."""
    return re.sub(rb"\\(?=[ \t]*\n)", b" ", _INERT.sub(_masked, directive))


def blanked(code: bytes, spans: Iterable[Span]) -> bytes:
    out = bytearray(code)
    for start, end in spans:
        out[start:end] = code[start:end].translate(_TO_SPACES)
    return bytes(out)


def after_parentheses(code: bytes, start: int, limit: int) -> int:
    """The offset after the `)` that closes the `(` at `start`, or 0 if none does."""
    depth = 0
    for mark in _PARENTHESES.finditer(code, start, limit):
        depth += 1 if mark[0] == b"(" else -1
        if not depth:
            return mark.end()
        if depth > _MAX_BRACKETS:
            break
    return 0


def after_angles(code: bytes, start: int, limit: int) -> int:
    """The same for `<` and `>`."""
    depth, at = 0, start
    while mark := _ANGLES.search(code, at, limit):
        at = mark.end()
        if mark[0] == b"(":
            at = after_parentheses(code, mark.start(), limit) or limit
        elif mark[0] == b";" or depth > _MAX_BRACKETS:
            break
        elif mark[0] in (b"<", b">"):
            depth += 1 if mark[0] == b"<" else -1
            if not depth:
                return at
    return 0


def argument_spans(code: bytes, start: int, end: int) -> list[Span]:
    """Divide what stands between the parentheses at `start` and `end - 1`, as a macro would."""
    spans, depth, first = [], 0, start + 1
    for mark in _ARGUMENT_MARKS.finditer(code, first, end - 1):
        if mark[0] != b",":
            depth += 1 if mark[0] == b"(" else -1
        elif not depth:
            spans.append((first, mark.start()))
            first = mark.end()
    return [*spans, (first, end - 1)]
