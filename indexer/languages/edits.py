"""What a diff needs to know of a language. Every default is safe, and errs towards more tests."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from indexer.graph.rows import ChunkRow
    from indexer.languages.conventions import Chunk, IndexView

FileKind = Literal["settings", "pins", "native", "translations", "tooling"]


class Place(NamedTuple):
    path: str
    line: int


@dataclass
class Edit:
    """How two versions of a file differ, the bodies of their functions aside."""

    changes_top_level: bool = False  # In a statement that is no definition.
    affects_import: bool = False  # Importing the file may now fail, or have another effect.
    is_settings: bool = False  # A framework reads the file's variables for every test.
    classes: set[str] = field(default_factory=set)  # Those whose own statements differ.
    assigned: set[str] = field(default_factory=set)  # The top-level variables that differ.
    retyped: set[str] = field(default_factory=set)  # Those of them that may have another type.
    lost: set[str] = field(default_factory=set)  # Names that are gone, or mean something else.
    import_lines: set[int] = field(default_factory=set)  # Of the new imports.


class Edits:
    """One is made for each question. Names are qualified ones, and texts are as parsed."""

    # Its files are compiled with those that they include, and other languages may run them unseen.
    is_native = False

    def __init__(self, index: IndexView) -> None:
        self.index = index

    def compare(self, path: str, old: str, new: str) -> Edit | None:
        """None if it cannot be told."""
        return None

    def parameter_types(self, row: ChunkRow) -> str:
        """As `Conventions.parameter_types`, for a version that the index need not hold."""
        return ""

    def takes_same_arguments(self, old: ChunkRow, new: ChunkRow) -> bool:
        """Whether two versions of a function fit the same calls, as far as is known."""
        return True

    def changed_variables(self, old: str, new: str) -> Collection[str] | None:
        """The variables and fields whose values an edit changes. None for all."""
        return None

    def is_plain_class(self, cls: Chunk) -> bool:
        """Whether no code looks at its attributes while it is being defined."""
        return False

    def only_passes_on(self, place: Place) -> bool:
        """Whether a top-level statement only assigns, and works for all values of a type."""
        return False

    def is_in_header(self, function: Chunk, line: int) -> bool:
        """Whether a line of a function runs when that is defined."""
        return False

    def uses_of_name(self, path: str, name: str, heirs: Collection[str]) -> Iterable[Place]:
        """Where source spells a name that a file had. `heirs` name its class's subclasses."""
        return ()

    def uses_of_module(self, path: str) -> Iterable[Place]:
        """Where source imports or names a file that is gone."""
        return ()

    def uses_of_namespace(self, path: str) -> Iterable[Place]:
        """Where code may read a file's variables without naming them."""
        return ()

    def imports(self, importer: str, text: str, path: str) -> bool:
        """Whether a version of one file imports another."""
        return False

    def governed_folder(self, path: str) -> str | None:
        """The folder for whose files this one runs, with no import that says so."""
        return None

    def is_package(self, folder: str) -> bool:
        """Whether what lies in it ships with the code."""
        return False

    def strings(self, text: str) -> Iterator[tuple[int, str]]:
        """The string literals, each after its offset."""
        return ((m.start(), m[0]) for m in re.finditer(r"""(?<=["'])[^"'\n]+(?=["'])""", text))

    def kind_of_file(self, path: str) -> FileKind | None:
        """What the language's tools use a file for, if its name tells."""
        return None

    def is_idle_edit(self, path: str, old: bytes, new: bytes) -> bool:
        """Whether an edit to a file of settings changes nothing that a test run reads."""
        return False
