"""Tell the code that can neither fail nor have an effect when a module is imported."""

import ast
import builtins
import re
from collections.abc import Container, Iterable

from indexer.languages.python import stdlib
from indexer.languages.python.facts.known import MODULE_STRINGS

Function = ast.FunctionDef | ast.AsyncFunctionDef

# They only change how a function is called, or mark it for a test runner.
_DECORATORS = re.compile(
    r"(\w+\.)?((async)?contextmanager|(lru_)?cache|(cached_)?property|(class|static)method|final"
    r"|overload|override|[sg]etter|deleter|fixture|skip(If|Unless)?|expectedFailure"
    r"|override_settings)|(pytest\.)?mark\.\w+|(\w+\.)*patch(\.object|\.dict)?"
)
_DISPLAYS = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set", ast.Dict: "dict"}
# By the container's kind and the method: the kind of each argument, or "" for any.
_MUTATORS = {
    ("list", "append"): [""], ("list", "extend"): ["list"], ("list", "clear"): [],
    ("set", "add"): ["str"], ("set", "clear"): [],
    ("dict", "update"): ["dict"], ("dict", "clear"): [],
}  # fmt: skip


class Scope:
    """What is known of a module's or a class's names, at one point of its code."""

    def __init__(self, evaluated: Container[str], outer: "Scope | None" = None) -> None:
        self.evaluated = evaluated  # The dotted names that the old version got by without failing.
        self.kinds: dict[str, str] = dict(outer.kinds) if outer else {}  # "" if not known.
        self.standard: dict[str, str] = dict(outer.standard) if outer else {}  # Their full names.
        self.has_lazy_annotations: bool = outer.has_lazy_annotations if outer else False

    def bind(self, name: str, kind: str = "") -> None:
        self.kinds[name] = kind
        self.standard.pop(name, None)

    def kind_of(self, node: ast.expr | None) -> str | None:
        """The type of an inert expression, "" if that is not known, and None if it is not inert."""
        match node:
            case None:
                return ""
            case ast.Constant(value):
                return type(value).__name__
            case ast.Name(name):
                is_given = hasattr(builtins, name) or name in MODULE_STRINGS
                return self.kinds.get(name, "" if is_given else None)
            case ast.Attribute():
                return "" if self._is_standard(node) or self._was_evaluated(node) else None
            case ast.List(items) | ast.Tuple(items):
                return _DISPLAYS[type(node)] if self.are_inert(items) else None
            case ast.Set(items):
                return "set" if all(map(self._is_hashable, items)) else None
            case ast.Dict(keys, values):
                return (
                    "dict" if all(map(self._is_hashable, keys)) and self.are_inert(values) else None
                )
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                return kind if (kind := self.kind_of(operand)) in ("int", "float") else None
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.JoinedStr(parts):
                return "str" if self.are_inert(parts) else None
            case ast.FormattedValue(value, _, None):
                return "str" if self.kind_of(value) else None
            case ast.Lambda(arguments):
                return "" if self.are_inert(arguments.defaults + arguments.kw_defaults) else None
        return None

    def are_inert(self, nodes: Iterable[ast.expr | None]) -> bool:
        return all(self.kind_of(node) is not None for node in nodes)

    def mutated(self, statement: ast.stmt) -> str | None:
        """The name of the list, set or dict that a statement changes in place, and no more."""
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), arguments, [])):
                wanted = _MUTATORS.get((self.kinds.get(name, ""), method))
                kinds = list(map(self.kind_of, arguments))
                if (
                    wanted is not None
                    and None not in kinds
                    and wanted in (kinds, [""] * len(kinds))
                ):
                    return name
            case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant())], value):
                if self.kinds.get(name) == "dict" and self.are_inert([value]):
                    return name
        return None

    def is_inert_header(self, function: Function) -> bool:
        arguments = function.args
        parameters = (node for node in ast.walk(arguments) if isinstance(node, ast.arg))
        annotations = [function.returns, *(one.annotation for one in parameters)]
        return (
            self.are_inert(arguments.defaults + arguments.kw_defaults)
            and all(map(self.is_inert_annotation, annotations))
            and all(map(self._is_inert_decorator, function.decorator_list))
        )

    def is_inert_annotation(self, node: ast.expr | None) -> bool:
        match node:
            case _ if self.has_lazy_annotations:
                return True
            case ast.Subscript(generic, inner):
                is_generic = self._is_standard(generic) or (
                    isinstance(generic, ast.Name) and generic.id in (*_DISPLAYS.values(), "type")
                )
                return is_generic and self.is_inert_annotation(inner)
            case ast.BinOp(left, ast.BitOr(), right):
                return all(
                    self.is_inert_annotation(one) and self.kind_of(one) != "str"
                    for one in (left, right)
                )
            case ast.Tuple(items) | ast.List(items):
                return all(map(self.is_inert_annotation, items))
        return self.are_inert([node])

    def _is_inert_decorator(self, node: ast.expr) -> bool:
        arguments: list[ast.expr] = []
        if isinstance(node, ast.Call):
            arguments, node = node.args + [one.value for one in node.keywords], node.func
        name = ast.unparse(node)
        # `@app.patch("/path")` is a route.
        is_route = any(str(getattr(one, "value", "")).startswith("/") for one in arguments[:1])
        return (
            bool(_DECORATORS.fullmatch(name))
            and not (name.endswith(".patch") and (is_route or "mock" not in name))
            and self.are_inert([ast.Name(name.partition(".")[0]), *arguments])
        )

    def _arithmetic(self, node: ast.BinOp) -> str | None:
        left, right = self.kind_of(node.left), self.kind_of(node.right)
        if isinstance(node.op, ast.Add) and left == right and left in ("str", "list", "tuple"):
            return left
        if not {left, right} <= {"int", "float"}:
            return None
        by_literal = isinstance(node.right, ast.Constant) and bool(node.right.value)
        match node.op:
            case ast.Add() | ast.Sub() | ast.Mult():
                return left if left == right else "float"
            case ast.Div() if by_literal:
                return "float"
            case ast.FloorDiv() | ast.Mod() | ast.Pow() if by_literal and left == right == "int":
                return "int"
        return None

    def _is_hashable(self, node: ast.expr | None) -> bool:
        if isinstance(node, ast.Tuple):
            return all(map(self._is_hashable, node.elts))
        return node is not None and self.kind_of(node) not in (None, "list", "set", "dict")

    def _is_standard(self, node: ast.expr) -> bool:
        first, dot, rest = ast.unparse(node).partition(".")
        return first in self.standard and bool(stdlib.lookup(self.standard[first] + dot + rest))

    def _was_evaluated(self, node: ast.Attribute) -> bool:
        dotted = ast.unparse(node)
        return dotted in self.evaluated and dotted.partition(".")[0] in self.kinds


def only_passes_on(statement: ast.stmt) -> bool:
    """Whether it cannot start to fail while the names that it reads keep their types."""
    match statement:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value) if value:
            return all(map(_is_total, ast.walk(value)))
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(), "append" | "extend" | "clear"), given, [])
        ):
            inside = (node for one in given for node in ast.walk(one))
            return all(_is_total(node) and not isinstance(node, ast.Name) for node in inside)
    return False


def _is_total(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        is_sum = isinstance(node.op, ast.Add | ast.Sub | ast.Mult)
        return is_sum or (isinstance(node.op, ast.Div) and isinstance(node.right, ast.Constant))
    holders = (ast.Name, ast.Constant, ast.Attribute, ast.UnaryOp, *_DISPLAYS)
    return not isinstance(node, ast.expr) or isinstance(node, holders)
