"""The answers of `hierarchy`, `overview` and `graph`."""

from dataclasses import dataclass
from typing import Literal

from indexer.query.answers import Answer, Symbol
from indexer.vocabulary import Confidence, ImportTime, TriggerKind

WayInKind = Literal["script", TriggerKind, "export"]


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
