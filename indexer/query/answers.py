"""What the queries return. `--json` and the MCP tools give the same fields by the same names.

Paths are relative to the workspace. Lines count from 1 and columns are UTF-8 bytes from 0.
A paged answer has `next_offset`: the `offset` of its next page, or None on the last.
"""

from dataclasses import dataclass, field
from typing import Literal

from indexer.languages.conventions import Category as Category
from indexer.vocabulary import (
    Access,
    CallKind,
    Cause,
    ChunkKind,
    Confidence,
    Evidence,
    ImportTime,
    ProjectKind,
    ReasonName,
    Syntax,
    TriggerKind,
    VariableKind,
)

Direction = Literal["both", "callers", "callees"]
WayInKind = Literal["script", TriggerKind, "export"]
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


@dataclass(frozen=True)
class Dependent:
    """A definition that a change reaches. `line` is where it uses `through`."""

    qualified_name: str
    path: str
    line: int
    through: str
    depth: int
    confidence: Confidence  # That of the weakest hop.


@dataclass(frozen=True)
class Trigger:
    """A way in from outside. A route's name is its method and path: `GET /tides/{port}`."""

    kind: TriggerKind
    name: str


@dataclass(frozen=True)
class AffectedTrigger(Trigger):
    """A trigger that a change reaches, with the definition that it runs."""

    symbol: Symbol
    confidence: Confidence  # That of the weakest hop.


@dataclass(frozen=True)
class Widening:
    """Why more tests are selected than the calls lead to."""

    paths: tuple[str, ...]  # The files and folders whose tests all run. "" is the workspace.
    why: str


@dataclass(frozen=True)
class Coverage(Answer):
    """The record of which tests ran what, as imported from coverage.py's data."""

    source: str  # The data's file.
    recorded_at: str
    tests: int
    unrecorded_tests: int  # Those of the workspace that it lacks, or lacks some cases of.
    files: int  # Those in which anything was seen to run.
    functions: int  # Those that ran.
    changed_since: int  # The definitions that were edited, added or removed.


@dataclass(frozen=True)
class Impact(Answer):
    triggers: tuple[AffectedTrigger, ...] = field(default=(), kw_only=True)
    changed: tuple[Symbol, ...]
    changed_variables: tuple[Variable, ...] = field(default=(), kw_only=True)
    removed: tuple[str, ...]
    broken_calls: tuple[Call, ...]
    direct_callers: tuple[Dependent, ...]
    indirect_callers: tuple[Dependent, ...]
    affected_files: tuple[str, ...]
    affected_tests: tuple[str, ...]  # As their runner names them.
    # Those of this page that coverage data saw run what changed. The others are inferred.
    observed_tests: tuple[str, ...] = field(default=(), kw_only=True)
    # What to give the runner: those ids, or in their place whole files and folders.
    selection: tuple[str, ...] = field(default=(), kw_only=True)
    widened: tuple[Widening, ...] = field(default=(), kw_only=True)
    totals: dict[str, int]  # The full length of each list.
    next_offset: int | None
    lower_bound: bool = False  # The opposite of `complete`: the notices say what else.


@dataclass(frozen=True)
class EntryPoint:
    symbol: Symbol
    category: Category
    why: str
    reach: int  # How many other definitions its call tree holds.
    triggers: tuple[Trigger, ...] = ()
    used_by: tuple[str, ...] = ()  # Of dead code: the other dead code that uses it, as `path:name`.


@dataclass(frozen=True)
class UnusedConstant:
    variable: Variable
    why: str
    used_by: tuple[str, ...]  # The dead code that reads it, as `path:name`.


@dataclass(frozen=True)
class Project:
    """What the code in a folder was taken for. "" is the workspace."""

    path: str
    kind: ProjectKind
    why: str


@dataclass(frozen=True)
class EntryPoints(Answer):
    entry_points: tuple[EntryPoint, ...]
    total: int
    next_offset: int | None
    by_category: dict[Category, int]  # Over the whole workspace.
    constants: tuple[UnusedConstant, ...] = ()  # Only in an answer for the category `unused`.
    total_constants: int = 0
    in_baseline: int = 0  # How many findings the baseline file holds. No list or total has them.
    projects: tuple[Project, ...] = ()


@dataclass(frozen=True)
class Relative:
    """A base or a subclass, or a method that overrides or is overridden."""

    name: str
    symbol: Symbol | None  # None for one outside the workspace.
    depth: int  # 1 for a direct one. A deeper one follows the one that leads to it, as in a tree.
    mixed_in: str | None = None  # The subclass that joins two methods of unrelated classes.


@dataclass(frozen=True)
class Relatives(Answer):
    name: str
    symbol: Symbol | None  # None for a class outside the workspace.
    ancestors: tuple[Relative, ...]  # Bases, or the methods that it overrides.
    descendants: tuple[Relative, ...]  # Subclasses, or the methods that override it.
    totals: dict[str, int]  # The full length of each list.
    next_offset: int | None


@dataclass(frozen=True)
class Part:
    """A folder or a file, with the size of the source in it. Its `path` names it in `overview`."""

    path: str
    kind: Literal["folder", "file"]
    files: int
    definitions: int
    lines: int
    is_test: bool  # All its files are test files.
    cycles: int  # How many cycles run on import between its own parts, at any depth.


@dataclass(frozen=True)
class Dependency:
    """One part imports another, or certainly calls it. The ends are paths. Imports count lines."""

    user: str
    used: str
    imports: int  # Those that run on import.
    later_imports: int
    typing_imports: int
    calls: int  # Of what the code names: neither of its overrides nor of callbacks.
    cycle: ImportTime | None  # The `runs` of the first cycle that it is in.
    closes_cycle: bool  # Some of its lines are among a cycle's `closed_by`.


@dataclass(frozen=True)
class Import:
    path: str
    line: int
    imported: str  # The file's path.


@dataclass(frozen=True)
class Cycle:
    """Parts of which each leads to every other by imports."""

    parts: tuple[str, ...]
    runs: ImportTime  # `later` and `typing`: it is a cycle only if such imports count.
    closed_by: tuple[Import, ...]  # Without these lines it is gone. At most `limit` are given.
    total: int  # Of those lines.


@dataclass(frozen=True)
class HotSpot:
    """A definition, and how many files besides its own call it or refer to it."""

    symbol: Symbol
    files: int
    test_files: int


@dataclass(frozen=True)
class WayIn:
    """A trigger, a script or an exported name, with the definition that it leads to."""

    kind: WayInKind
    name: str
    symbol: Symbol


@dataclass(frozen=True)
class Overview(Answer):
    whole: Part  # What was asked about. The workspace's path is "".
    parts: tuple[Part, ...]  # Largest first, and tests last. A file has none.
    dependencies: tuple[Dependency, ...]  # Between the parts, strongest first.
    uses: tuple[Dependency, ...]  # Of the whole, on the rest of the workspace.
    used_by: tuple[Dependency, ...]
    cycles: tuple[Cycle, ...]
    hot_spots: tuple[HotSpot, ...]
    ways_in: tuple[WayIn, ...]
    ways_in_by_kind: dict[WayInKind, int]
    totals: dict[str, int]  # The full length of each list.
    next_offset: int | None


@dataclass(frozen=True)
class Link:
    """The calls from one node of a graph to another. The ends are positions in `Graph.nodes`."""

    caller: int
    callee: int
    confidence: Confidence  # That of the surest call, which is the one at `line`.
    line: int
    calls: int


@dataclass(frozen=True)
class Graph(Answer):
    nodes: tuple[Symbol, ...]  # The symbol asked for comes first.
    links: tuple[Link, ...]
    total: int  # The nodes within the depth, drawn or not. With no nodes, the parts.
    # Those of a folder or a package. A package's nodes and links are its own module's.
    parts: tuple[Part, ...] = ()
    dependencies: tuple[Dependency, ...] = ()


@dataclass(frozen=True)
class Stats(Answer):
    """Written calls are resolved, outside or unresolved. Only `by_syntax` counts other sites."""

    files: int
    definitions: int
    calls: int
    resolved: int
    outside: int
    unresolved: int
    share_with_several_candidates: float  # Of the resolved calls, as is the mean.
    mean_candidates: float
    by_confidence: dict[Confidence, int]  # Candidates, whatever the minimum confidence.
    by_reason: dict[ReasonName, int]  # Candidates.
    by_kind: dict[CallKind, int]
    by_cause: dict[Cause, int]
    by_syntax: dict[Syntax, int]


@dataclass(frozen=True)
class Rows(Answer):
    columns: tuple[str, ...]
    rows: tuple[tuple[int | float | str | bytes | None, ...], ...]
    total: int
    next_offset: int | None
