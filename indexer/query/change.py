"""What has changed, in the terms that `impact` starts from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.query.answers.impact import Widening
from indexer.query.edges import Edge
from indexer.query.snapshot import Chunk
from indexer.query.variables import StoredVariable


class Removed(NamedTuple):
    label: str  # `path:qualified_name`, or as the user wrote it.
    name: str
    outside_names: frozenset[str]  # Once its file is gone, its calls look like outside ones.
    language: str = ""  # Empty if it is not known.
    prototype_ids: tuple[int, ...] = ()  # What is left of it, to which its calls now lead.


@dataclass
class Change:
    changed: list[Chunk] = field(default_factory=list)
    # What a changed class holds, or what uses a changed variable.
    also_affected: list[Chunk] = field(default_factory=list)
    # The changed functions whose signatures, docstrings or decorators may differ.
    redeclared: list[Chunk] = field(default_factory=list, kw_only=True)
    removed: list[Removed] = field(default_factory=list)
    # The calls that no longer lead to a function, since its parameters have changed.
    misfits: list[Edge] = field(default_factory=list, kw_only=True)
    variables: list[StoredVariable] = field(default_factory=list)
    # The modules whose import may now fail, or have another effect.
    on_import: list[Chunk] = field(default_factory=list)
    # What lies outside the graph, such as a data file, with the tests that it may affect.
    widened: list[Widening] = field(default_factory=list)
