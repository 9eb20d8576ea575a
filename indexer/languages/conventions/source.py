"""How a language writes its names, its source and its classes."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from indexer.languages.conventions.rows import Chunk, Line, PastedCall, Unlisted
from indexer.languages.conventions.views import IndexView

if TYPE_CHECKING:
    from indexer.languages.edits import Edits
    from indexer.languages.outline import Outline

T = TypeVar("T")


class SourceConventions:
    # What can join the parts of a name. The first one follows a module's name.
    separators: tuple[str, ...] = (".", "::", ":", "#")
    accessors: tuple[str, ...] = (".",)  # What code writes between a receiver and its member.
    builtins_prefix = ""  # Starts the outside names that code writes without it.
    self_names: tuple[str, ...] = ("self", "this")
    comment_starts: tuple[str, ...] = ("//",)
    has_implicit_members = False  # A class may have a constructor and destructor with no source.

    def __init__(self, index: IndexView) -> None:
        self.index = index

    # Names

    def full_name(self, chunk: Chunk) -> str:
        """The name that includes its module's."""
        if chunk.kind == "module":
            return chunk.module
        return f"{chunk.module}{self.separators[0]}{chunk.qualified_name}"

    def respell(self, name: str) -> str:
        """A name that a user gave, as `full_name` would write it."""
        return name

    def find(
        self, text: str, named: Callable[[Collection[str]], list[Chunk]], is_in_file: bool
    ) -> list[Chunk] | None:
        """What a user's name means, or None to go by modules and exports.

        `named` gives the definitions, of one file or of all, that have one of some own names.
        """
        return None

    def unlisted(self, text: str, paths: Collection[str]) -> list[Unlisted]:
        """What a name that finds no chunk may mean, in some files or, with none, in all."""
        return []

    def without_types(self, text: str) -> str:
        """A user's name without the parameter types that pick an overload."""
        return text

    def parameter_types(self, chunk: Chunk) -> str:
        """What tells it from its overloads, as a user may write it after the name."""
        return ""

    def are_one(self, chunks: list[Chunk]) -> bool:
        """Whether what a name finds in several files is one symbol."""
        return False

    def is_importable(self, chunk: Chunk) -> bool:
        """Whether other files can name it. Of two with one full name, such a one is meant."""
        return True

    def name_in_test_id(self, path: str, test_id: str) -> str | None:
        """The qualified name, if a test runner would name a definition of the file like this."""
        return None

    def names_once_removed(self, path: str, qualified_name: str) -> Iterable[str]:
        """The outside names that a definition's calls can get when its file is deleted."""
        return ()

    def aliased_names(self, source: str, alias: str) -> Iterable[str]:
        """The names that a file brings in under this other name."""
        return ()

    def third_party_imports(self) -> Iterable[str]:
        """The names under which the environment should have what the workspace imports."""
        return ()

    # Source

    def source_text(self, path: str, data: bytes) -> str:
        """A file's code as it was typed, at the index's lines, with `\\n` for every line end."""
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def parsed_text(self, path: str, data: bytes) -> str:
        """The same, as the parser was given it."""
        return self.source_text(path, data)

    def listing(self, chunk: Chunk, lines: list[str]) -> list[Line]:
        """What to show of a chunk, given the lines of its file."""
        shown = lines[chunk.start_line - 1 : chunk.end_line]
        return [Line(number, text) for number, text in enumerate(shown, chunk.start_line)]

    def explain_lines(self, path: str, lines: Collection[int]) -> str | None:
        """A remark on where to find these lines, if the file's editor numbers them otherwise."""
        return None

    def parse_call(self, text: str) -> PastedCall:
        """Reduce a pasted line to its outermost call."""
        return PastedCall(text, re.split(r"=|\s(?=\w)", text.partition("(")[0].strip())[-1])

    @cached_property
    def edits(self) -> "Edits":
        from indexer.languages.edits import Edits

        return Edits(self.index)

    def outline(self, chunks: list[Chunk], data: bytes) -> "Outline | None":
        """How the lines of one file divide among its chunks, if their runs can be measured."""
        return None

    def escapes_measurement(self, outside_name: str) -> bool:
        """Whether calling it may run code that coverage credits to another test, or to none."""
        return False

    # Classes

    def is_setter(self, method: Chunk) -> bool:
        """Whether assigning to an attribute runs it."""
        return False

    def merge_ancestors(self, orders: Sequence[Sequence[T]]) -> list[T]:
        """The order of a class's ancestors, from that of each base and, last, the list of bases."""
        return list(dict.fromkeys(ancestor for order in orders for ancestor in order))

    def is_constructor(self, chunk: Chunk) -> bool:
        """Whether constructing its class runs it."""
        return False

    def is_destructor(self, chunk: Chunk) -> bool:
        return "destructor" in chunk.traits

    def is_member(self, child: Chunk, is_inherited: bool) -> bool:
        """Whether what a class holds is its member or, if `is_inherited`, its subclasses'."""
        return True

    def is_called_as_class(self, method: Chunk) -> bool:
        """Whether the calls of it bear the name of its class."""
        return self.is_constructor(method)

    def construction(self, cls: Chunk, callee: Chunk) -> list[Chunk]:
        """All that constructing a class runs. `callee` is the candidate that the call has."""
        return [callee]

    def is_declaration(self, method: Chunk, cls: Chunk) -> bool:
        """Whether it only describes what other classes define, and so never runs."""
        return "abstract" in method.traits

    def can_override(self, method: Chunk) -> bool:
        return True

    def overrides(self, method: Chunk, inherited: Chunk) -> bool:
        """Whether it takes the place of a method that its class inherits."""
        return method.name == inherited.name

    def has_members(self, outside_base: str) -> bool:
        """Whether a class inherits anything of interest from it."""
        return True
