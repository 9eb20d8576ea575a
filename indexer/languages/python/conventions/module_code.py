"""Compare what two versions of a module do when they are imported.

A version is read as a list of steps: its top-level statements, the headers of its definitions, and
the statements of its classes. A step that only one version has must be inert, or the edit affects
every importer.
"""

import ast
import builtins
import copy
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import Any, Literal, NamedTuple

from indexer.languages.edits import Edit
from indexer.languages.python import stdlib
from indexer.languages.python.conventions.inert import Function, Scope
from indexer.languages.python.conventions.modules import Import, Modules, imports_of, parse
from indexer.languages.python.facts.known import is_django_settings
from indexer.languages.python.forms import form_of, is_test

# Python or a test runner looks these up in a module, whether or not any code does.
_LOOKED_UP = re.compile(
    r"__(?!version__)\w+__|pytest(mark|_\w+)|collect_ignore\w*|load_tests"
    r"|(setup|teardown)(_module|_function)?|(setUp|tearDown)Module"
)


class _Step(NamedTuple):
    kind: Literal["import", "variable", "function", "class", "docstring", "idle", "main", "other"]
    scope: str  # The qualified name of its class, or "".
    code: str
    names: tuple[str, ...] = ()  # What it binds.
    is_inert: bool = True
    type: str = ""  # Of a variable.
    imported: Import | None = None


class _Version:
    def __init__(self, tree: ast.Module, evaluated: Container[str] | None = None) -> None:
        self.evaluated = {
            ast.unparse(node) for node in _surely_run(tree.body) if isinstance(node, ast.Attribute)
        }
        self.mentioned = {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        scope = Scope(self.evaluated if evaluated is None else evaluated)
        self.steps = list(_steps(tree.body, "", scope, scope))
        self.imports = [step.imported for step in self.steps if step.imported]
        self.sources = {one.source for one in self.imports}
        self.has_star = any(one.name == "*" for one in self.imports)
        self.types = {_qualified(s, name): s.type for s in self.steps for name in s.names}
        # What each name is. Another value for a variable is no other meaning: its reads are known.
        self.meanings: dict[str, set[object]] = defaultdict(set)
        for step in self.steps:
            for name in step.names:
                self.meanings[_qualified(step, name)].add(step.imported or step.kind)


def compare(modules: Modules, path: str, old: str, new: str) -> Edit | None:
    """None if a version cannot be parsed."""
    is_module = form_of(path) == "module"
    old_tree, new_tree = parse(old), parse(new, must_compile=is_module)
    if old_tree is None or new_tree is None:
        return None
    try:
        before = _Version(old_tree)
        after = _Version(new_tree, before.evaluated)
    except RecursionError:
        return None
    kept = Counter(step[:3] for step in before.steps) & Counter(step[:3] for step in after.steps)
    old_order, removed = _split(before.steps, kept)
    new_order, added = _split(after.steps, kept)
    edit = Edit(affects_import=old_order != new_order)
    for step in removed:
        edit.affects_import |= _removal_matters(step, before, after)
    for step in added:
        if step.imported:
            edit.affects_import |= not _is_safe_import(modules, path, step.imported, before, after)
            edit.import_lines.add(step.imported.line)
        else:
            edit.affects_import |= not step.is_inert
    for step in removed + added:
        _note(edit, step, before, after)
    edit.lost = {name for name, was in before.meanings.items() if after.meanings.get(name) != was}
    for name in after.meanings.keys() - before.meanings.keys():
        # A new name hides a built-in one, or one that a star import brings.
        if "." not in name and old and (hasattr(builtins, name) or after.has_star):
            edit.lost.update([name] if name in before.mentioned else [])
    bound = before.meanings.keys() | after.meanings.keys()
    edit.is_settings = is_django_settings(path, bound, after.has_star)
    return edit


def _split(steps: list[_Step], kept: Counter[Any]) -> tuple[list[tuple[str, str]], list[_Step]]:
    """The order of the steps that both versions have, and the other steps."""
    left, order, others = kept.copy(), [], []
    for step in steps:
        left[step[:3]] -= 1
        if left[step[:3]] < 0:
            others.append(step)
        else:
            order.append((step.scope, step.code))
    return order, others


def _note(edit: Edit, step: _Step, before: _Version, after: _Version) -> None:
    if step.scope:
        edit.classes.update([step.scope] if step.kind in ("import", "variable", "other") else [])
        return
    if step.kind == "docstring":
        is_read = ">>>" in step.code or "__doc__" in after.mentioned
        edit.affects_import |= is_read
        edit.changes_top_level |= is_read
    elif step.kind not in ("function", "class"):
        edit.changes_top_level = True
    edit.affects_import |= any(map(_LOOKED_UP.fullmatch, step.names))
    for name in step.names if step.kind == "variable" else ():
        if name in after.types or name not in before.mentioned:
            edit.assigned.add(name)
        if name in before.types and not before.types[name] == after.types.get(name) != "":
            edit.retyped.add(name)


def _removal_matters(step: _Step, before: _Version, after: _Version) -> bool:
    """Whether importers may miss what the step did. The uses of its names are found apart."""
    if one := step.imported:
        if _is_standard(one):
            # Annotations are evaluated from now on, or names that cannot be listed are gone.
            return one.module == "__future__" or one.name == "*"
        # A name that is never used is there for an effect: a submodule, a fixture, a test.
        return one.source not in after.sources or one.bound not in before.mentioned
    if step.kind == "function" and re.search(r"@[\w.]*fixture", step.code):
        return True  # The tests that had it no longer lead to it.
    return not step.is_inert


def _is_safe_import(
    modules: Modules, path: str, one: Import, before: _Version, after: _Version
) -> bool:
    if one.name == "*" or (one.module == "__future__" and bool(before.steps)):
        return False
    if _is_standard(one) and not modules.named_by(path, one.source):
        return True
    if is_test(path) and one.bound not in after.mentioned:
        return False  # It may be a test or a fixture.
    return one.source in before.sources and modules.has_name(path, one)


def _is_standard(one: Import) -> bool:
    dotted = one.module if one.name in ("", "*") else f"{one.module}.{one.name}"
    return not one.level and stdlib.is_module(one.module) and stdlib.lookup(dotted) is not None


def _qualified(step: _Step, name: str) -> str:
    return f"{step.scope}.{name}" if step.scope else name


def _steps(body: list[ast.stmt], owner: str, scope: Scope, module: Scope) -> Iterator[_Step]:
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            # One step a name, so that adding a name to an import changes only that name.
            for one in imports_of(node):
                scope.bind(one.bound)
                scope.has_lazy_annotations |= (one.module, one.name) == (
                    "__future__",
                    "annotations",
                )
                if _is_standard(one):
                    whole = f"{one.module}.{one.name}" if one.name else one.module
                    scope.standard[one.bound] = whole if one.name or one.alias else one.bound
                code = f"{one.source} {one.name} {one.alias}"
                yield _Step("import", owner, code, (one.bound,), imported=one)
            continue
        step = _step(node, owner, scope)
        yield step
        if isinstance(node, ast.ClassDef):
            inner = Scope(module.evaluated, module)
            yield from _steps(node.body, _qualified(step, node.name), inner, module)
        for name in step.names:
            scope.bind(name, step.type)


def _step(node: ast.stmt, owner: str, scope: Scope) -> _Step:
    if isinstance(node, Function):
        return _Step("function", owner, _header(node), (node.name,), scope.is_inert_header(node))
    if isinstance(node, ast.ClassDef):
        is_inert = not (node.bases or node.keywords or node.decorator_list)
        return _Step("class", owner, _header(node), (node.name,), is_inert)
    code = ast.unparse(node)
    if name := scope.mutated(node):
        return _Step("variable", owner, code, (name,), type=scope.kinds[name])
    match node:
        case ast.Expr(ast.Constant()):
            return _Step("docstring", owner, code)
        case ast.Pass():
            return _Step("idle", owner, code)
        case ast.If(test, _, []) if ast.unparse(test).endswith("TYPE_CHECKING"):
            return _Step("idle", owner, code)
        case ast.If(test, _, []) if ast.unparse(test) == "__name__ == '__main__'":
            return _Step("main", owner, code)
        case ast.Assign([ast.Name(name)], value):
            kind = scope.kind_of(value)
        case ast.AnnAssign(ast.Name(name), annotation, given):
            kind = scope.kind_of(given) if scope.is_inert_annotation(annotation) else None
        case ast.AugAssign(ast.Name(name), operator, value):
            kind = scope.kind_of(ast.BinOp(ast.Name(name), operator, value))
        case _:
            outline = _Outline().visit(copy.deepcopy(node))
            return _Step("other", owner, ast.unparse(outline), tuple(_bound_by(outline)), False)
    return _Step("variable", owner, code, (name,), kind is not None, kind or "")


def _header(node: Function | ast.ClassDef) -> str:
    header = copy.copy(node)
    header.body = [ast.Pass()]
    return ast.unparse(header)


class _Outline(ast.NodeTransformer):
    """Empties the functions in a statement, since their bodies are compared one by one."""

    def visit_FunctionDef(self, node: Function) -> Function:
        node.body = [ast.Pass()]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef


def _bound_by(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias) and node.name != "*":
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, Function | ast.ClassDef):
            yield node.name


def _surely_run(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """The nodes of the plain assignments and of the defaults that an import always evaluates."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _surely_run(node.body)
        elif isinstance(node, ast.Assign | Function):
            pending: list[ast.AST] = (
                [node.value] if isinstance(node, ast.Assign) else [*node.args.defaults]
            )
            for one in pending:
                yield one
                if not isinstance(one, ast.Lambda | ast.IfExp | ast.BoolOp):
                    pending += ast.iter_child_nodes(one)
