"""What queries need to know of C and C++. `Conventions` says what each method gives."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from indexer.languages.conventions import (
    Chunk,
    Conventions,
    Mention,
    PastedCall,
    Role,
    Subject,
    Unlisted,
)
from indexer.languages.cpp.conventions import implicit, names, overloads, roles
from indexer.languages.cpp.source import text_of, without_comments
from indexer.languages.edits import Edits


class CppConventions(Conventions):
    separators = ("::", ".")
    accessors = ("->", "::", ".")
    self_names = ("this",)
    comment_starts = ("//", "/*")
    has_implicit_members = True
    why_library = "no Makefile or CMakeLists.txt is read to tell, and `project-kind` is not set"

    # Names

    def full_name(self, chunk: Chunk) -> str:
        return chunk.path if chunk.kind == "module" else chunk.qualified_name

    def respell(self, name: str) -> str:
        return names.respell(name).replace(".", "::").removeprefix("::")

    def find(self, text: str, named: names.Named, is_in_file: bool) -> list[Chunk]:
        return names.find(self.index, text, named, is_in_file)

    def unlisted(self, text: str, paths: Collection[str]) -> list[Unlisted]:
        from indexer.languages.cpp.conventions.unlisted import unlisted

        return unlisted(self.index, self.respell(text), paths)

    def without_types(self, text: str) -> str:
        return overloads.split(text)[0]

    def parameter_types(self, chunk: Chunk) -> str:
        return str(names.parameters_of(self.index, chunk) or "") if chunk.language != "c" else ""

    def are_one(self, chunks: list[Chunk]) -> bool:
        return names.are_one(self.index, chunks)

    def names_once_removed(self, path: str, qualified_name: str) -> Iterable[str]:
        parts = qualified_name.split("::")
        return ("::".join(parts[at:]) for at in range(len(parts)))

    # Source

    def source_text(self, path: str, data: bytes) -> str:
        return text_of(data)

    def parsed_text(self, path: str, data: bytes) -> str:
        return without_comments(text_of(data))

    def parse_call(self, text: str) -> PastedCall:
        from indexer.languages.cpp.conventions.expressions import parse_call

        return parse_call(text)

    @cached_property
    def edits(self) -> Edits:
        from indexer.languages.cpp.conventions.edits import CppEdits

        return CppEdits(self.index)

    # Classes

    def is_constructor(self, chunk: Chunk) -> bool:
        return "constructor" in chunk.traits

    def is_called_as_class(self, method: Chunk) -> bool:
        return self.is_constructor(method) and not self.is_special(method)

    def is_member(self, child: Chunk, is_inherited: bool) -> bool:
        is_own = self.is_constructor(child) or self.is_destructor(child)
        return child.kind != "function" and not (is_inherited and is_own)  # A function is a friend.

    def overrides(self, method: Chunk, inherited: Chunk) -> bool:
        if "virtual" not in inherited.traits:
            return False
        if self.is_destructor(method) or method.name != inherited.name:
            return self.is_destructor(method) and self.is_destructor(inherited)
        own, other = (names.parameters_of(self.index, one) for one in (method, inherited))
        if own == other or own is None or other is None:
            return True
        # An alias can make equal types look different, so the lack of a rival has to decide.
        owners = filter(None, map(self.index.parent, (method, inherited)))
        rivals = [
            one for cls in owners for one in self.index.children(cls) if one.name == method.name
        ]
        return (
            "virtual" in method.traits and len(rivals) == 2 and len(own.types) == len(other.types)
        )

    # What runs with no call

    def is_special(self, chunk: Chunk) -> bool:
        return chunk.kind == "method" and (
            self.is_destructor(chunk)
            or implicit.is_operator(chunk)
            or implicit.may_construct_unseen(self.index, chunk)
        )

    def active_decorators(self, chunk: Chunk) -> list[str]:
        return []

    def unseen_caller(self, chunk: Chunk) -> str | None:
        return implicit.unseen_caller(self.index, chunk) or super().unseen_caller(chunk)

    def tests_served(self, chunk: Chunk) -> Iterable[Chunk]:
        return implicit.tests_served(self.index, chunk)

    # Entry points and dead code

    def role(self, chunk: Chunk) -> Role | None:
        return roles.role(chunk)

    def can_be_dead(self, chunk: Chunk) -> bool:
        return roles.can_be_dead(self.index, chunk)

    def public_role(self, chunk: Chunk) -> Role | None:
        return roles.public_role(self.index, chunk)

    def doubt(self, chunk: Chunk) -> str | None:
        return roles.doubt(self.index, chunk)

    def mentions(self, subjects: Sequence[Subject], modules: list[Chunk]) -> Iterable[Mention]:
        from indexer.languages.cpp.conventions.mentions import mentions

        return mentions(self.index, subjects, modules)

    # Tests

    def is_test_case(self, chunk: Chunk) -> bool:
        return "test" in chunk.traits

    def is_test_hook(self, chunk: Chunk) -> bool:
        return implicit.is_test_hook(chunk)

    def native_test_id(self, chunk: Chunk) -> str | None:
        if self.is_test_case(chunk):
            return f"{chunk.path}::{chunk.name}"
        if not (chunk.is_test and roles.starts_program(chunk)):
            return None
        # A program with no test blocks is one test.
        return None if any(map(self.is_test_case, self.index.chunks_in(chunk))) else chunk.path
