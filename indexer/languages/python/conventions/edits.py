"""What an edit to Python source can affect, beyond the functions whose lines it changes."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator

from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.edits import Edit, Edits, FileKind, Place
from indexer.languages.python.conventions import file_kinds, inert, module_code, name_uses
from indexer.languages.python.conventions.assignments import changed_variables
from indexer.languages.python.conventions.modules import Modules, imports_of, parse
from indexer.paths import parent

# Outside bases that do nothing with the body of a subclass while it is being defined.
_PLAIN_BASES = re.compile(
    r"builtins\.|abc\.ABC$|typing\.Generic$|.*TestCase$|django\.views\.|flask\.views\."
    r"|rest_framework\.(views|generics|viewsets|mixins)\."
)
# A comment, a string in triple quotes, or another string.
_TOKEN = re.compile(
    r"""#[^\n]*|("{3}|'{3})((?:\\.|[^\\])*?)\1|(["'])((?:\\.|(?!\3)[^\\\n])*)\3""", re.DOTALL
)


class PythonEdits(Edits):
    def __init__(self, index: IndexView) -> None:
        super().__init__(index)
        self._modules = Modules(index)
        self._uses = name_uses.NameUses(self._modules)

    def compare(self, path: str, old: str, new: str) -> Edit | None:
        return module_code.compare(self._modules, path, old, new)

    def changed_variables(self, old: str, new: str) -> Collection[str] | None:
        return changed_variables(old, new)

    def is_plain_class(self, cls: Chunk) -> bool:
        hierarchy = self.index.hierarchy
        if not all(map(_PLAIN_BASES.match, hierarchy.outside_bases(cls))):
            return False
        for one in hierarchy.lineage(cls):
            lines = self._modules.texts[one.path].split("\n")[one.start_line - 1 : one.end_line]
            code = "\n".join(lines)
            if re.search(r"\bmetaclass\s*=|__init_subclass__|__slots__", code):
                return False
            if one.decorators and not one.is_test:
                return False
        return True

    def only_passes_on(self, place: Place) -> bool:
        tree = self._modules.tree(place.path)
        here = [one for one in (tree.body if tree else ()) if _holds(one, place.line)]
        return bool(here) and all(map(inert.only_passes_on, here))

    def is_in_header(self, function: Chunk, line: int) -> bool:
        tree = self._modules.tree(function.path)
        pending: list[ast.AST] = [tree] if tree else []
        for node in pending:
            is_same = getattr(node, "name", "") == function.name
            if is_same and isinstance(node, inert.Function) and _holds(node, function.end_line):
                header = (node.args, *node.decorator_list, *filter(None, [node.returns]))
                parts = (one for part in header for one in ast.walk(part))
                return any(isinstance(one, ast.expr) and _holds(one, line) for one in parts)
            pending += (one for one in ast.iter_child_nodes(node) if not isinstance(one, ast.expr))
        return True

    def uses_of_name(self, path: str, name: str, heirs: Collection[str]) -> Iterable[Place]:
        return self._uses.of_name(path, name, heirs)

    def uses_of_module(self, path: str) -> Iterable[Place]:
        return self._uses.of_module(path)

    def uses_of_namespace(self, path: str) -> Iterable[Place]:
        return self._uses.of_namespace(path)

    def imports(self, importer: str, text: str, path: str) -> bool:
        tree = parse(text)
        found = (one for node in (ast.walk(tree) if tree else ()) for one in imports_of(node))
        return any(name_uses.imports(importer, one, path) for one in found)

    def governed_folder(self, path: str) -> str | None:
        is_governing = f"/{path}".endswith(("/__init__.py", "/conftest.py"))
        return parent(path) if is_governing else None

    def is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self._modules.paths

    def strings(self, text: str) -> Iterator[tuple[int, str]]:
        for match in _TOKEN.finditer(text):
            if match[4]:
                yield match.start(), match[4]
            elif match[2]:
                before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
                is_docstring = before.strip() in ("", "r") and ">>>" not in match[2]
                if not is_docstring or text[: match.start()].rstrip().endswith(("(", ",", "[")):
                    yield match.start(), match[2]

    def kind_of_file(self, path: str) -> FileKind | None:
        return file_kinds.kind_of(path)

    def is_idle_edit(self, path: str, old: bytes, new: bytes) -> bool:
        return file_kinds.is_idle_edit(path, old, new)


def _holds(node: ast.stmt | ast.expr, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)
