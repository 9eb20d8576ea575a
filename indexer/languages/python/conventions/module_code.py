"""Tell which definitions an edit to a module's top-level statements affects."""

import ast
import re
import warnings

from indexer.languages.conventions import Chunk

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def users_of_module_code(chunks: list[Chunk], old: str, new: str) -> list[Chunk] | None:
    """The definitions that mention what the changed statements bind; None if none changed."""
    before, after = _statements(old), _statements(new)
    if before is None or after is None:
        return chunks
    differing = [(before | after)[code] for code in before.keys() ^ after.keys()]
    if not differing:
        return None
    if not all(differing):  # It binds nothing, so it has an effect that cannot be followed.
        return chunks
    names: set[str] = set().union(*differing)
    for code, bound in after.items():
        if not names.isdisjoint(re.findall(r"\w+", code)):
            names |= bound
    lines = new.split("\n")
    return [
        chunk
        for chunk in chunks
        if chunk.kind != "module"
        and not names.isdisjoint(
            re.findall(r"\w+", "\n".join(lines[chunk.start_line - 1 : chunk.end_line]))
        )
    ]


def _statements(text: str) -> dict[str, set[str]] | None:
    """A module's statements, definitions and docstrings aside, with the names that each binds."""
    statements: dict[str, set[str]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                # One entry a name, so that adding a name to an import changes only that name.
                for alias in node.names:
                    origin = f"{getattr(node, 'level', 0)} {getattr(node, 'module', '')}"
                    statements[f"{origin} {ast.unparse(alias)}"] = _bound_by(alias)
            elif not isinstance(node, _DEFINITIONS) and not _is_docstring(node):
                statements[ast.unparse(node)] = _bound_by(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return statements


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bound_by(statement: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias) and node.name != "*":
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, _DEFINITIONS):
            names.add(node.name)
    return names
