"""The lines of a Flask view that no GET request comes to."""

import ast

_SUBMITTED = ("validate_on_submit", "is_submitted")  # Of Flask-WTF's forms.
_FETCHING = frozenset(("GET", "HEAD"))


def lines_for_submissions(source: str) -> set[int]:
    """Those under `if request.method == "POST"` and the like. A function there may run later."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return set()
    found: set[int] = set()
    for node in ast.walk(tree):  # Outer nodes come first.
        if isinstance(node, ast.If) and _rules_out_fetching(node.test):
            found.update(_lines(node.body[0], node.body[-1]))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            found.difference_update(_lines(node, node))
    return found


def _lines(first: ast.stmt | ast.expr, last: ast.stmt | ast.expr) -> range:
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)


def _rules_out_fetching(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(ast.And(), values):
            return any(map(_rules_out_fetching, values))
        case ast.Call(ast.Attribute(attr=name)):
            return name in _SUBMITTED
        case ast.Compare(left, [ast.Eq() | ast.In()], [right]):
            methods = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
            return ast.unparse(left) in ("request.method", "flask.request.method") and all(
                isinstance(one, ast.Constant) and one.value not in _FETCHING for one in methods
            )
    return False
