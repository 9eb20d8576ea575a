"""Find the definitions in which the working tree differs from a revision."""

import ast
import re
import warnings

from indexer.errors import IndexerError
from indexer.languages.python.extract import decode_source, extract
from indexer.languages.python.forms import SourceForm, form_of
from indexer.query.answers import Impact
from indexer.query.baseline import Baseline
from indexer.query.impact import Change, impact_of_change, with_contents
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def impact_of_diff(snapshot: Snapshot, revision: str, depth: int | None, page: Page) -> Impact:
    if (root := snapshot.root) is None:
        raise IndexerError("The index's workspace is not known. Name it with --workspace.")
    indexed = {
        path for (path,) in snapshot.rows("SELECT path FROM files WHERE status != 'skipped'")
    }
    baseline = Baseline(root, revision, indexed)
    change = Change([], [], [])
    for path, old, new in baseline.differences():
        _compare(snapshot, path, old, new, change)
    for notice in baseline.notices:
        snapshot.remark(notice)
    for gap in baseline.gaps:
        snapshot.notice(f"Lower bound: {gap}")
    return impact_of_change(snapshot, change, depth, page)


def _compare(snapshot: Snapshot, path: str, old: bytes, new: bytes, change: Change) -> None:
    form = form_of(path)
    old_text, new_text = decode_source(old, form), decode_source(new, form)
    if old_text == new_text:  # Only the line ends differ.
        return
    before, after = _own_lines(old, old_text, form), _own_lines(new, new_text, form)
    removed = [name for name in before if name not in after and name != "<module>"]
    change.removed.extend(f"{path}:{name}" for name in removed)
    # Callers of a removed override now run the base's method, with no change in their own file.
    bereft = {name.rpartition(".")[0] for name in removed}
    chunks = snapshot.chunks("f.path = ? AND c.kind != 'lambda'", path)
    for chunk in chunks:
        name = chunk.qualified_name
        if chunk.kind == "module" and before.get(name, []) != after.get(name, []):
            users = _users_of_module_code(chunks, old_text, new_text)
            if users is not None:
                # Listing a test module as changed would name all its tests for one new import.
                change.changed.extend([] if chunk.is_test and users != chunks else [chunk])
                change.also_affected.extend(users)
        elif chunk.kind != "module" and before.get(name) != after.get(name):
            change.changed.append(chunk)
            change.also_affected.extend(with_contents(snapshot, [chunk]))
        elif name in bereft:
            change.also_affected.append(chunk)


def _own_lines(data: bytes, text: str, form: SourceForm | None) -> dict[str, list[str]]:
    """The lines of each definition, less those of the definitions inside it."""
    lines = text.split("\n")
    owners = [("<module>", "module")] * len(lines)
    items = [item for item in extract(data, form).chunks if item.kind not in ("module", "lambda")]
    for item in sorted(items, key=lambda item: (item.start_line, -item.end_line)):
        span = slice(item.start_line - 1, item.end_line)
        owners[span] = [(item.qualified_name, item.kind)] * len(owners[span])
    own: dict[str, list[str]] = {}
    for line, (name, kind) in zip(lines, owners, strict=True):
        # Adding a definition adds blank lines and comments to the scope around it.
        if kind not in ("module", "class") or line.strip()[:1] not in ("", "#"):
            own.setdefault(name, []).append(line)
    return own


def _users_of_module_code(chunks: list[Chunk], old: str, new: str) -> list[Chunk] | None:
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
