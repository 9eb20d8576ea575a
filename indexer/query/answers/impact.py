"""The answer of `impact`."""

from dataclasses import dataclass, field

from indexer.query.answers import Answer, Call, Symbol, Trigger, Variable
from indexer.vocabulary import Confidence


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
