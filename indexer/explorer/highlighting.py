"""Cut source into tokens, each with its style and the call that it stands for."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from indexer.languages import language_of
from indexer.query.answers import Call
from indexer.query.listing import Listing

# The first that fits. The names are classes in symbol.css.
_STYLES = (
    (token.Comment.Preproc, "keyword"),
    (token.Comment.PreprocFile, "string"),
    (token.Comment, "comment"),
    (token.String.Doc, "comment"),
    (token.String, "string"),
    (token.Number, "constant"),
    (token.Keyword.Constant, "constant"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Tag, "keyword"),
    (token.Name.Function, "defined"),
    (token.Name.Class, "defined"),
)
_LEXERS = {"template": "html+django"}  # Where Pygments has another name for a language.
# The index gives where a call's name starts. A string, an operator or a bracket can stand there.
_NAME = re.compile(r"""~?[\w$]+|"[^"]+"|'[^']+'|[-+*/%^&|<>=!]+|.""")
# Lexers take more than linear time on some generated text.
_MAX_COLOURED_LINE = 2_000


class Token(NamedTuple):
    style: str
    text: str
    site: int | None  # A position in the list of sites.


def highlighted(listing: Listing) -> dict[str, object]:
    """The lines as tokens, and the candidates of each site."""
    # Of two lines with one number, the first is the heading of a notebook's cell.
    position_of = {number: at for at, (number, _) in enumerate(listing.lines)}
    texts = [text for _, text in listing.lines]
    sites: dict[tuple[int, int], list[Call]] = {}
    for call in listing.calls:
        if call.col is not None and call.line in position_of:
            at = position_of[call.line]
            start = len(texts[at].encode(errors="replace")[: call.col].decode(errors="ignore"))
            sites.setdefault((at, start), []).append(call)
    site_at: list[list[int | None]] = [[None] * len(text) for text in texts]
    for site, (at, start) in enumerate(sorted(sites)):
        if name := _NAME.match(texts[at], start):
            site_at[at][start : name.end()] = [site] * len(name[0])
    styles = _styles(_lexer(listing.symbol.path), texts)
    lines = [
        {"number": number, "tokens": list(_tokens(text, styles[at], site_at[at]))}
        for at, (number, text) in enumerate(listing.lines)
    ]
    return {"lines": lines, "sites": [sites[key] for key in sorted(sites)], "total": listing.total}


def _styles(lexer: Lexer, texts: Sequence[str]) -> list[list[str]]:
    """The style of each character of each line."""
    lexed = [f"{text}\n" if len(text) <= _MAX_COLOURED_LINE else "\n" for text in texts]
    styles: list[str] = []
    # Unlike `get_tokens`, this leaves the text as it is.
    for _, kind, text in lexer.get_tokens_unprocessed("".join(lexed)):
        styles += [_style(kind)] * len(text)
    starts = accumulate(map(len, lexed), initial=0)
    return [
        styles[start : start + len(text) - 1] for start, text in zip(starts, lexed, strict=False)
    ]


def _tokens(text: str, styles: list[str], sites: list[int | None]) -> Iterator[Token]:
    styles += [""] * (len(text) - len(styles))
    marks = (
        (style if site is None else "", site) for style, site in zip(styles, sites, strict=True)
    )
    start = 0
    for (style, site), run in groupby(marks):
        end = start + len(list(run))
        yield Token(style, text[start:end], site)
        start = end


@lru_cache
def _style(kind: tuple[str, ...]) -> str:
    return next((style for family, style in _STYLES if kind[: len(family)] == family), "")


def _lexer(path: str) -> Lexer:
    """By the language, as a notebook or a script has no suffix that tells."""
    language = language_of(path)
    name = language.name_at(path) if language else "text"
    try:
        return get_lexer_by_name(_LEXERS.get(name, name))
    except ClassNotFound:
        return get_lexer_by_name("text")
