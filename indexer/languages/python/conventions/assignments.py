"""Tell which variables and fields have other values after an edit."""

import ast
import warnings
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)

_Statements = dict[str, list[str]]  # The code that makes each value, by qualified name.


def changed_variables(old: str, new: str) -> set[str] | None:
    """None if a version cannot be parsed."""
    before: _Statements = {}
    after: _Statements = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            _read_scope(ast.parse(old).body, "", before)
            _read_scope(ast.parse(new).body, "", after)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return {name for name, code in after.items() if code != before.get(name)}


def _read_scope(body: list[ast.stmt], prefix: str, found: _Statements, guard: str = "") -> None:
    """`guard` is the code of the conditions around the statements."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            _read_scope(node.body, f"{prefix}{node.name}.", found)
        elif isinstance(node, _FUNCTIONS):
            for name, statement in _fields(node) if prefix else ():
                found.setdefault(prefix + name, []).append(ast.unparse(statement))
        elif isinstance(node, ast.If):
            test = ast.unparse(node.test)
            _read_scope(node.body, prefix, found, f"{guard}if {test}: ")
            _read_scope(node.orelse, prefix, found, f"{guard}unless {test}: ")
        elif names := set(_changed_by(node)):
            code = guard + ast.unparse(node)
            for name in names:
                found.setdefault(prefix + name, []).append(code)


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    """The names that it assigns, or may change in place as `X[0] = 1` and `X.append(1)` do."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if not isinstance(target := node.value.func, ast.Attribute):
                continue
        elif isinstance(node, ast.expr) and isinstance(
            getattr(node, "ctx", 0), ast.Store | ast.Del
        ):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id


def _fields(method: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[tuple[str, ast.stmt]]:
    """A method's assignments to attributes of its first parameter."""
    receivers = [one.arg for one in (method.args.posonlyargs + method.args.args)[:1]]
    for statement in ast.walk(method):
        for node in ast.walk(statement) if isinstance(statement, _ASSIGNMENTS) else ():
            match node:
                case ast.Attribute(ast.Name(owner), name, ast.Store()) if owner in receivers:
                    assert isinstance(statement, ast.stmt)
                    yield name, statement
