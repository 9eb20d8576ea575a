"""Rows that name definitions by `SymbolId`. The store's own ids depend on the history of edits."""

from msgspec import Struct

from indexer.graph.sites import Sites
from indexer.vocabulary import (
    Access,
    CallKind,
    Cause,
    ChunkKind,
    Confidence,
    Evidence,
    HookGrounds,
    ImportTime,
    ReasonName,
    Syntax,
    TriggerKind,
    VariableKind,
)


class SymbolId(Struct, frozen=True, gc=False, cache_hash=True):
    """A definition. It is never joined into one string, so its parts may hold any character."""

    path: str
    qualified_name: str
    ordinal: int = 0  # How many earlier definitions in the file have that qualified name.


class ChunkRow(Struct, gc=False):
    """A definition, as its file's bytes describe it. The first of a file is its module."""

    qualified_name: str
    name: str
    kind: ChunkKind
    start_line: int
    end_line: int
    parent: int | None = None  # The position, among the file's chunks, of an earlier one.
    signature: str | None = None
    docstring: str | None = None
    decorators: str | None = None
    traits: str | None = None
    ordinal: int = 0  # The engine counts it, as `SymbolId` says.


class VariableRow(Struct, array_like=True, gc=False):
    """A module's or class's variable, or an instance's field."""

    scope: int  # The position of the module or class among the file's chunks.
    name: str
    kind: VariableKind
    line: int


class Use(Struct, frozen=True, gc=False, cache_hash=True):
    """A row of `variable_uses` without its place."""

    scope: SymbolId | None  # The variable's module or class. None if the receiver is unknown.
    name: str
    access: Access
    confidence: Confidence


class Candidate(Struct, frozen=True, gc=False, cache_hash=True):
    """A row of `resolutions`."""

    callee: SymbolId
    confidence: Confidence
    reason: ReasonName
    evidence: Evidence
    score: float
    via: SymbolId | None = None  # The interface method or the constructed class.
    collection: str | None = None
    access: str | None = None


class Outcome(Struct, frozen=True, gc=False, cache_hash=True):
    """A row of `call_sites` without its place, which lets many sites share it."""

    name: str
    syntax: Syntax
    kind: CallKind
    candidates: tuple[Candidate, ...] = ()
    outside_name: str | None = None
    unresolved: Cause | None = None


class BaseRow(Struct, frozen=True, gc=False):
    """A class's direct base. One that is not known has neither `base` nor `outside_name`."""

    subclass: SymbolId
    position: int
    base: SymbolId | None = None
    outside_name: str | None = None


class ExportRow(Struct, frozen=True, gc=False):
    name: str
    definition: SymbolId


class TriggerRow(Struct, frozen=True, gc=False):
    """A way in from outside."""

    definition: SymbolId
    kind: TriggerKind
    name: str


class ImportRow(Struct, frozen=True, gc=False):
    """An import has a `path` or an `outside_name`, or neither if it leads nowhere."""

    scope: SymbolId
    line: int
    runs: ImportTime
    path: str | None = None
    outside_name: str | None = None


class DeclarationRow(Struct, frozen=True, gc=False):
    """A function's declaration, whose definition stands elsewhere."""

    scope: SymbolId
    line: int
    end_line: int
    definition: SymbolId


class HookRow(Struct, frozen=True, gc=False):
    """A method that a third party's base class can call."""

    method: SymbolId
    base: str
    grounds: HookGrounds


class Resolved(Struct, gc=False):
    """One file's part of the graph."""

    path: str
    sites: dict[SymbolId, Sites]  # By caller.
    outcomes: list[tuple[Outcome, ...]]  # By operation. A site gets a row for each.
    reads: dict[str, bytes] | None  # As `Reads.packed` gives them. A warm resolver puts that off.
    bases: list[BaseRow] = []
    exports: list[ExportRow] = []
    fault: str | None = None  # What a fault of ours left unresolved.
    triggers: list[TriggerRow] = []
    hooks: list[HookRow] = []
    users: dict[SymbolId, Sites] = {}  # The places of each, with an index into `uses`.
    uses: list[tuple[Use, ...]] = []  # A place gets a row for each.
    imports: list[ImportRow] = []
    declarations: list[DeclarationRow] = []
    limit: str | None = None  # What a stated limit left out.
    is_whole: bool = True  # Else the sites and uses of callers that `sites` lacks are as they were.
