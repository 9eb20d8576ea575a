"""Respell valid Python that the grammar misreads, so that it parses to a tree of the right shape.

Only the parser sees `respelled` text. It has the offsets of the source, so a reader finds what was
really written under each node:

| Written                      | Parsed as                    |
|------------------------------|------------------------------|
| `lazy import a`              | `();  import a`              |
| `class A[T = B]`             | `class A[T , B]`             |
| `*[a], b`, `{**a for ...}`   | `-[a], b`, `{- a for ...}`   |
| `type A = Map[T][int]`       | `type A = 111[T][int]`       |
| `f"{a:=^9}"`                 | `f"{a: ^9}"`                 |
| `case +1`                    | `case -1`                    |
| An outdented comment         | Spaces                       |
"""

from collections.abc import Iterator
from itertools import pairwise
from keyword import iskeyword

from indexer.languages.python.extract.tokens import Token, tokens

Edit = tuple[int, int, str]  # The start and end of a stretch of text, and what takes its place.

_BEFORE_OPERAND = {"(", "[", "{", ",", "=", ":", ";", "|", "case", "in", "return", "yield"}
_BEFORE_TYPE = {":", ">", "=", ",", "|", "["}
_AFTER_TYPE = {",", ")", "]", "=", ":", "|", ".", ";", ""}


def respelled(text: str) -> str:
    edits: list[Edit] = []
    for statement in _statements(text):
        code = [token for token in statement if token.text[0] not in "#\n"]
        if code:
            edits += _outdented_comments(text, statement, code[0])
            edits += _newer_syntax(text, code)
            edits += _subscripted_types(code)
    return _edited(text, edits)


def with_continuations(text: str) -> str:
    """Join with backslashes each statement that has an outdented line inside its brackets."""
    edits: list[Edit] = []
    for statement in _statements(text):
        first = next((token for token in statement if token.text[0] not in "#\n"), None)
        if first is None or statement[-1].depth:  # An open bracket would swallow the rest.
            continue
        margin = _margin(text, first)
        pairs = list(pairwise(statement))
        breaks = [(one, after) for one, after in pairs if one.text == "\n" and one.depth]
        if any(after.text != "\n" and _margin(text, after) < margin for _, after in breaks):
            for before, end in pairs:
                if end.text == "\n" and end.depth:
                    start = before.start if before.text[0] == "#" else end.start
                    edits.append((start, end.start, " \\"))
    return _edited(text, edits)


def _statements(text: str) -> Iterator[list[Token]]:
    """The tokens of each logical line, after those of the comments above it."""
    statement: list[Token] = []
    has_code = False
    for token in tokens(text):
        statement.append(token)
        has_code = has_code or token.text[0] not in "#\n"
        if has_code and token.text == "\n" and not token.depth:
            yield statement
            statement, has_code = [], False
    yield statement


def _margin(text: str, token: Token) -> int:
    before = text[text.rfind("\n", 0, token.start) + 1 : token.start]
    return len(before.rpartition("\f")[2].expandtabs())


def _outdented_comments(text: str, statement: list[Token], first: Token) -> Iterator[Edit]:
    for token in statement[: statement.index(first)]:
        if token.text != "\n" and _margin(text, token) < _margin(text, first):
            yield token.start, token.start + len(token.text), " " * len(token.text.encode())


def _newer_syntax(text: str, code: list[Token]) -> Iterator[Edit]:
    words = [*(token.text for token in code), "", ""]
    for at, (word, start, _) in enumerate(code):
        before, after = words[at - 1], words[at + 1]
        is_unary = at == 0 or before in _BEFORE_OPERAND
        if word == "lazy" and after in ("import", "from") and before in ("", ";", ":"):
            yield start, start + len(word), "(); "
        elif word in ("def", "class", "type") and after.isidentifier() and words[at + 2] == "[":
            for token in _inside(code, at + 2):
                if token.text == "=":
                    yield token.start, token.start + 1, ","
        elif word == "*" and is_unary and not _is_name(after) and after not in (",", ")"):
            yield start, start + 1, "-"
        elif word == "**" and before == "{":
            if any(token.text == "for" for token in _inside(code, at - 1)):
                yield start, start + 2, "- "
        elif word == ":" and after != "=" and text.startswith(":=", start):
            yield start + 1, start + 2, " "  # No token follows, so this starts a specifier.
        elif word == "+" and is_unary and words[0] == "case" and after[:1].isdigit():
            yield start, start + 1, "-"


def _subscripted_types(code: list[Token]) -> Iterator[Edit]:
    """Where a type stands, the grammar allows little in or after `name[...]`. A number is freer."""
    words = [*(token.text for token in code), ""]
    if words[0] not in ("def", "async", "class", "type") and ":" not in words[1:4]:
        return
    opened: list[int] = []
    sliced = set()
    for at, word in enumerate(words):
        if word == "[":
            opened.append(at)
        elif word == ":" and opened and code[at].depth == code[opened[-1]].depth + 1:
            sliced.add(opened[-1])
        elif word == "]" and opened and (bracket := opened.pop()) > 1:
            name, start, _ = code[bracket - 1]
            is_type = _is_name(name) and words[bracket - 2] in _BEFORE_TYPE
            if is_type and (bracket in sliced or words[at + 1] not in _AFTER_TYPE):
                yield start, start + len(name), "1" * len(name.encode())


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)


def _inside(code: list[Token], bracket: int) -> Iterator[Token]:
    """The tokens directly inside a bracket."""
    depth = code[bracket].depth + 1
    for at in range(bracket + 1, len(code)):
        if code[at].depth < depth:
            return
        if code[at].depth == depth:
            yield code[at]


def _edited(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, replacement in sorted(edits):
        pieces += text[at:start], replacement
        at = end
    return "".join(pieces) + text[at:]
