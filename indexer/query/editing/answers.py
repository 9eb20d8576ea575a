"""What an editor's questions take and return. Lines count from 0."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from indexer.query.answers import Answer, Hidden, Symbol, Trigger
from indexer.vocabulary import Confidence

T = TypeVar("T")


class Cursor(NamedTuple):
    path: str
    line: int
    column: int  # In characters.


class Position(NamedTuple):
    line: int
    before: str  # The line's text up to here. Editors differ in the unit that they count it in.


class Span(NamedTuple):
    path: str
    start: Position
    end: Position


class Spot(NamedTuple):
    """A use or a definition's name, and how sure it is to be what was asked for."""

    span: Span
    confidence: Confidence


class Item(NamedTuple):
    """A definition in a hierarchy or a list."""

    symbol: Symbol
    whole: Span
    name: Span
    parameter_types: str  # In a language with overloads.
    confidence: Confidence = "certain"
    calls: tuple[Span, ...] = ()  # Those that link it to the definition that was asked about.
    mixed_in: str | None = None


class Usage(NamedTuple):
    """Who calls a function. Callers and tests count definitions, by their surest call."""

    symbol: Symbol
    callers: dict[Confidence, int]
    tests: dict[Confidence, int]
    other_calls: int  # Less sure ones, and unresolved ones of its name.
    references: int
    triggers: tuple[Trigger, ...]
    may_run_unseen: (
        bool  # It has no caller or trigger, but the language or outside code may be one.
    )


class Finding(NamedTuple):
    """A definition or a constant that is dead."""

    name: str
    why: str


@dataclass(frozen=True)
class Found(Answer, Generic[T]):
    items: list[T]
    hidden: Hidden = field(default_factory=Hidden)
    is_stale: bool = False  # The index could not be brought up to date, as a notice says.
