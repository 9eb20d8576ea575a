"""The answer of `entry-points`."""

from dataclasses import dataclass

from indexer.languages.conventions import Category
from indexer.query.answers import Answer, Symbol, Trigger, Variable
from indexer.vocabulary import ProjectKind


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
