"""The answers of `definition`, `show`, `search` and `references`."""

from dataclasses import dataclass

from indexer.query.answers import Answer, Call, Hidden, Symbol, Variable
from indexer.vocabulary import Access, Confidence


@dataclass(frozen=True)
class Reference:
    """A use of a variable or a definition, by the scope `user`."""

    path: str
    line: int
    col: int | None
    user: str
    access: Access
    confidence: Confidence


@dataclass(frozen=True)
class References(Answer):
    name: str
    symbol: Symbol | None  # None for a variable or an outside name.
    variables: tuple[Variable, ...]  # A field, then those of its name in bases and subclasses.
    references: tuple[Reference, ...]
    total: int
    next_offset: int | None
    hidden: Hidden


@dataclass(frozen=True)
class Definition:
    symbol: Symbol
    source: str | None  # None if the file cannot be read.
    confidence: Confidence
    depth: int  # 0 for what the call itself runs.


@dataclass(frozen=True)
class Definitions(Answer):
    definitions: tuple[Definition, ...]
    guess: bool  # The definitions were found by name, as resolution had nothing.
    outside: tuple[str, ...]  # The code outside the workspace that the call runs.
    total: int
    next_offset: int | None
    calls: tuple[Call, ...]  # The calls that the input matched, each with its first candidate.
    search_terms: tuple[str, ...]


@dataclass(frozen=True)
class Source(Answer):
    symbol: Symbol
    source: str
    first_line: int
    total: int  # In lines, as are the offsets.
    next_offset: int | None


@dataclass(frozen=True)
class Match:
    symbol: Symbol
    signature: str | None
    summary: str | None  # The docstring's first line.


@dataclass(frozen=True)
class Matches(Answer):
    matches: tuple[Match, ...]
    total: int
    next_offset: int | None
