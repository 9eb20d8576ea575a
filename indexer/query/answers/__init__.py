"""What the queries return. `--json` and the MCP tools give the same fields by the same names.

Paths are relative to the workspace. Lines count from 1 and columns are UTF-8 bytes from 0.
A paged answer has `next_offset`: the `offset` of its next page, or None on the last.

This module has what `callers` needs and what answers share. The rest is imported by the question
that returns it, since each dataclass takes about a millisecond to define.
"""

from dataclasses import dataclass
from typing import Literal

from indexer.languages.conventions import Category as Category
from indexer.vocabulary import (
    CallKind,
    Cause,
    ChunkKind,
    Confidence,
    Evidence,
    ReasonName,
    Syntax,
    TriggerKind,
    VariableKind,
)

Direction = Literal["both", "callers", "callees"]
MemberKind = Literal[
    "method",
    "constructor",
    "destructor",
    "property",
    "classmethod",
    "staticmethod",
    "abstract",
    "class",
]


@dataclass(frozen=True, kw_only=True)
class Answer:
    notices: tuple[str, ...] = ()  # Why the answer may be stale or incomplete. Show these.
    complete: bool = True  # False if a notice or a hidden count says that something may be missing.


@dataclass(frozen=True)
class Symbol:
    """A definition in the workspace. Its `chunk_id` names it in any query."""

    qualified_name: str
    kind: ChunkKind
    path: str
    start_line: int
    end_line: int
    chunk_id: str


@dataclass(frozen=True)
class Call:
    """A call and one of its candidates. `path`, `line` and `col` are those of the call."""

    path: str
    line: int
    col: int | None
    syntax: Syntax
    kind: CallKind
    caller: str
    callee: str  # With no `callee_path`: a dotted outside name, or an unresolved name as written.
    callee_path: str | None
    callee_line: int | None
    confidence: Confidence | None
    reason: ReasonName | None
    evidence: Evidence | None
    via: str | None  # The declared method or the constructed class, if that is not the callee.
    unresolved: Cause | None
    depth: int = 1


@dataclass(frozen=True)
class Hidden:
    """How many direct calls an answer leaves out, or cannot follow to their end."""

    less_confident: int = 0
    unresolved: int = 0
    references: int = 0
    in_tests: int = 0


@dataclass(frozen=True)
class Calls(Answer):
    """Callers or callees. A deeper call follows the call that leads to it, as in a tree."""

    name: str
    symbol: Symbol | None  # None for a name that the workspace does not define.
    calls: tuple[Call, ...]
    total: int
    next_offset: int | None
    hidden: Hidden


@dataclass(frozen=True)
class Variable:
    """A module's or class's variable, or an instance's field. `line` is its first assignment's."""

    qualified_name: str
    kind: VariableKind
    path: str
    line: int


@dataclass(frozen=True)
class Connections(Answer):
    name: str
    symbol: Symbol | None
    direct_callers: tuple[Call, ...]
    indirect_callers: tuple[Call, ...]
    direct_callees: tuple[Call, ...]
    affected_files: tuple[str, ...]
    totals: dict[str, int]  # The full length of each list.
    next_offset: int | None
    hidden_callers: Hidden
    hidden_callees: Hidden


@dataclass(frozen=True)
class Chain(Answer):
    found: bool
    hops: tuple[Call, ...]


@dataclass(frozen=True)
class Trigger:
    """A way in from outside. A route's name is its method and path: `GET /tides/{port}`."""

    kind: TriggerKind
    name: str


@dataclass(frozen=True)
class Rows(Answer):
    columns: tuple[str, ...]
    rows: tuple[tuple[int | float | str | bytes | None, ...], ...]
    total: int
    next_offset: int | None
