"""Read text, places and children off the syntax tree."""

from sys import intern
from unicodedata import normalize

from tree_sitter import Node as Syntax

Point = tuple[int, int]  # A line, counted from 1, and a column.
Span = tuple[int, ...]  # The Point of a start, plus that of an end.

_MAX_SEARCHED_COLUMNS = 200  # One long line may hold any number of lambdas.


class SourceText:
    """The code as it was written. The tree's own text will not do, since it may be respelled."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def text(self, syntax: Syntax) -> str:
        return self.data[syntax.start_byte : syntax.end_byte].decode()

    def name(self, syntax: Syntax) -> str:
        """An identifier as Python reads it, for which `µ` and `μ` are one letter."""
        name = self.data[syntax.start_byte : syntax.end_byte].decode()
        # Facts stay in memory, and repeat names often.
        return intern(name if name.isascii() else normalize("NFKC", name))

    def starts_with(self, syntax: Syntax, prefix: bytes) -> bool:
        return self.data.startswith(prefix, syntax.start_byte)

    def last_line(self, syntax: Syntax) -> int:
        """The line of a definition's last code. The grammar counts trailing comments in."""
        # Most last lines hold no comment, and seeing that in the text saves 1%.
        (line, column), end = syntax.end_point, syntax.end_byte
        if (
            0 < column < _MAX_SEARCHED_COLUMNS
            and self.data.find(b"#", end - column, end) < 0
            and not syntax.has_error
        ):
            return line
        while code := [child for child in syntax.children if not child.is_extra]:
            syntax = code[-1]
            if syntax.type in ("expression_statement", "return_statement"):
                break
        return syntax.end_point[0]


def span_of(syntax: Syntax) -> Span:
    return syntax.start_point + syntax.end_point


def parts(syntax: Syntax) -> list[Syntax]:
    """The named children, without comments and line continuations."""
    children = syntax.named_children
    for child in children:
        if child.is_extra:
            return [child for child in children if not child.is_extra]
    return children
