"""Parse a type that an installed module has written."""

from __future__ import annotations

import ast
import warnings
from typing import NamedTuple

from indexer.incremental.memo import pure

# The names of the terms that are no dotted name.
UNION, STAR, LITERAL, ELLIPSIS, NONE, OTHER = "|", "*", "=", "...", "None", "?"


class Term(NamedTuple):
    """A dotted name with its arguments. A literal's only argument is named by its `repr`."""

    name: str
    arguments: tuple[Term, ...] = ()


@pure
def parse(written: str) -> Term:
    try:
        with warnings.catch_warnings(action="ignore"):  # A bad escape is not ours to report.
            return _term(ast.parse(f"({written}\n,)", mode="eval").body.elts[0])  # type: ignore[attr-defined]
    except (SyntaxError, ValueError, RecursionError, MemoryError, AttributeError, IndexError):
        return Term(OTHER)


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Name(name):
            return Term(name)
        case ast.Attribute(owner, name) if (above := _term(owner)).name[0].isidentifier():
            return Term(f"{above.name}.{name}")
        case ast.Subscript(generic, index):
            name = _term(generic).name
            items = index.elts if isinstance(index, ast.Tuple) else [index]
            is_literal = name.rpartition(".")[2] == "Literal"
            if is_literal:
                return Term(LITERAL, tuple(Term(ast.unparse(item)) for item in items))
            return Term(name, tuple(map(_term, items)))
        case ast.BinOp(left, ast.BitOr(), right):
            return Term(UNION, (_term(left), _term(right)))
        case ast.Starred(inner):
            return Term(STAR, (_term(inner),))
        case ast.Constant(str(quoted)):
            return parse(quoted)
        case ast.Constant(value) if value is None or value is Ellipsis:
            return Term(NONE if value is None else ELLIPSIS)
    return Term(OTHER)
