"""C and C++. They share headers and call each other, so they are one language with two names."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from indexer.languages.cpp import paths
from indexer.languages.cpp.rounds import BODIES_ROUND
from indexer.languages.interface import Analysis, Build, Language

if TYPE_CHECKING:
    from indexer.languages.conventions import Conventions, IndexView

_BUILD_FOLDERS = ("", "build/", "out/", "cmake-build-*/", "build/*/", "out/*/", "out/build/*/")


class Cpp(Language):
    name = "cpp"
    dialects = ("c",)
    rounds = BODIES_ROUND + 1
    resolves_chunks = True
    parsers = ("tree_sitter", "tree_sitter_c", "tree_sitter_cpp")
    build_folders = (("", "CMakeFiles"), ("CMakeCache.txt", "_deps"))
    build_files = tuple(f"{folder}compile_commands.json" for folder in _BUILD_FOLDERS)

    def claims(self, path: str) -> bool:
        return path.endswith(paths.SUFFIXES)

    def name_at(self, path: str) -> str:
        return "c" if path.endswith(".c") else self.name

    def choices(self) -> tuple[str, ...]:
        return ("c", "cpp")

    def is_chosen(self, path: str, chosen: Collection[str]) -> bool:
        form = paths.form_of(path)
        return "c" in chosen or "cpp" in chosen if form == "h" else form in chosen

    def build(self, data: bytes, folder: str) -> Build:
        from indexer.languages.cpp import compile_commands

        return compile_commands.read(data, folder)

    def needs_first_line(self, path: str) -> bool:
        return path.endswith(".inc")

    def accepts_first_line(self, data: bytes) -> bool:
        return paths.starts_as_c(data)

    def form_of(self, path: str) -> str:
        return paths.form_of(path)

    def is_test(self, path: str) -> bool:
        return paths.is_test(path)

    def analysis(self) -> Analysis[Any, Any]:
        from indexer.languages.cpp.analysis import ANALYSIS

        return ANALYSIS

    def conventions(self, index: "IndexView") -> "Conventions":
        from indexer.languages.cpp.conventions import CppConventions

        return index.once(CppConventions)  # Both dialects share it, and so share their names.


LANGUAGE = Cpp()
