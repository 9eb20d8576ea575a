"""The workspace's modules as text, for what the graph no longer holds or never did."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from indexer.languages.conventions import IndexView
from indexer.languages.python.extract import decode_source
from indexer.languages.python.forms import form_of, stem_of


@dataclass(frozen=True)
class Import:
    """One name of an import statement."""

    level: int
    module: str
    name: str  # Empty for a plain `import`.
    alias: str
    line: int = field(compare=False)

    @property
    def source(self) -> str:
        return "." * self.level + self.module

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def whole(self) -> str:
        """The module that it imports if its name is a submodule's."""
        return self.source + ("." if self.module and self.name else "") + self.name


def imports_of(node: ast.AST) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(0, one.name, "", one.asname or "", node.lineno) for one in node.names]
    if isinstance(node, ast.ImportFrom):
        source = node.level, node.module or ""
        return [Import(*source, one.name, one.asname or "", node.lineno) for one in node.names]
    return []


def parse(text: str, *, must_compile: bool = False) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            if must_compile:  # Only the compiler refuses a stray `return`. Nothing is run.
                compile(tree, "", "exec", dont_inherit=True)
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parts_of(path: str) -> list[str]:
    """The words of a module's name, if it were imported from the workspace's root."""
    return stem_of(path).removesuffix("/__init__").split("/")


def may_name(importer: str, source: str, path: str) -> bool:
    """Whether a module's name, as a file writes it, can mean a path. Any folder may be a root."""
    dotted, wanted = source.lstrip("."), parts_of(path)
    words = dotted.split(".") if dotted else []
    if level := len(source) - len(dotted):
        return (importer.split("/")[:-level] + words or ["__init__"]) == wanted
    # A workspace that is itself a package adds its own name in front.
    return bool(words) and (wanted[-len(words) :] == words or words[1:] == wanted)


class Modules:
    def __init__(self, index: IndexView) -> None:
        self._index = index
        self._trees: dict[str, ast.Module | None] = {}

    @cached_property
    def paths(self) -> set[str]:
        return set(self._index.paths())

    @cached_property
    def texts(self) -> dict[str, str]:
        forms = ((path, form_of(path)) for path in sorted(self.paths))
        return {
            path: decode_source(self._index.read(path), form)
            for path, form in forms
            if form and form != "template"
        }

    def containing(self, word: str) -> list[str]:
        return [path for path, text in self.texts.items() if word in text]

    def tree(self, path: str) -> ast.Module | None:
        if path not in self._trees:
            self._trees[path] = parse(self.texts.get(path, ""))
        return self._trees[path]

    def named_by(self, importer: str, source: str) -> list[str]:
        """The files that an import can mean."""
        last = source.rpartition(".")[2]
        paths = [one for one in self.texts if last in one and may_name(importer, source, one)]
        if source.startswith("."):
            return paths
        # A module inside a package has no shorter name.
        above = ((one, parts_of(one)[: -len(source.split("."))]) for one in paths)
        return [
            one
            for one, folder in above
            if not folder or "/".join([*folder, "__init__.py"]) not in self.texts
        ]

    def has_name(self, importer: str, one: Import) -> bool:
        """Whether the module that an import names surely has the name, and runs nothing for it."""
        if not one.name:
            return True
        if paths := self.named_by(importer, one.source):
            return all(one.name in self._surely_bound(path) for path in paths)
        return False

    def _surely_bound(self, path: str) -> Iterator[str]:
        tree = self.tree(path)
        for node in tree.body if tree else ():
            yield from (one.bound for one in imports_of(node))
            match node:
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                    yield name
                case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), _, ast.expr()):
                    yield name
