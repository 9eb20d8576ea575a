"""Parse the stubs and follow each name to its definition.

Every platform and version branch is read. Where branches disagree, the newest Python on Linux wins.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_PREFERRED = {"sys.version_info": (3, 99), "sys.platform": "linux"}
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.GtE: operator.ge,
}
_TYPING_ALIASES = {
    "List": ("builtins", "list"),
    "Dict": ("builtins", "dict"),
    "Set": ("builtins", "set"),
    "FrozenSet": ("builtins", "frozenset"),
    "Tuple": ("builtins", "tuple"),
    "Type": ("builtins", "type"),
    "DefaultDict": ("collections", "defaultdict"),
    "Deque": ("collections", "deque"),
    "Counter": ("collections", "Counter"),
    "ChainMap": ("collections", "ChainMap"),
    "OrderedDict": ("collections", "OrderedDict"),
    "ContextManager": ("contextlib", "AbstractContextManager"),
    "AsyncContextManager": ("contextlib", "AbstractAsyncContextManager"),
}
# Typeshed leaves these special forms to type checkers. Here they act as the classes they look like.
_TYPING_CLASSES = """
class Callable(Protocol[_T_co]):
    def __call__(self, *args: Any) -> _T_co: ...
class Generic: ...
class Protocol: ...
"""


@dataclass(frozen=True)
class Import:
    module: str
    name: str | None  # None imports the module itself.
    exported: bool


@dataclass(eq=False)
class Scope:
    """A module or a class."""

    name: str
    parent: "Scope | None" = None
    node: ast.ClassDef | None = None
    # Each binding has a rank: the number of enclosing conditions that the preferred Python fails.
    bindings: dict[str, list[tuple[int, ast.stmt | Import]]] = field(default_factory=dict)
    stars: list[tuple[int, str]] = field(default_factory=list)
    listed: set[str] = field(default_factory=set)  # By `__all__`.
    classes: dict[ast.ClassDef, "Scope"] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    """A function with its overloads, or an assignment."""

    scope: Scope
    short_name: str
    nodes: tuple[ast.stmt, ...]
    receiver: Scope | None = None  # The class of `x`, when this was reached as `x.method`.

    @property
    def name(self) -> str:
        return f"{self.scope.name}.{self.short_name}"


Target = Scope | Definition


class Stubs:
    def __init__(self, folder: Path) -> None:
        self.modules: dict[str, Scope] = {}
        self.classes: list[Scope] = []
        self._following: set[tuple[Scope, str]] = set()
        self._exports: dict[Scope, set[str]] = {}
        for path in sorted(folder.rglob("*.pyi")):
            *package, stem = path.relative_to(folder).with_suffix("").parts
            name = ".".join(package if stem == "__init__" else [*package, stem])
            self.modules[name] = Scope(name)
            self._bind(self.modules[name], ast.parse(path.read_bytes()).body, 0, package)
        typing = self.modules["typing"]
        self._bind(typing, ast.parse(_TYPING_CLASSES).body, -1, [])
        for alias, (module, name) in _TYPING_ALIASES.items():
            typing.bindings[alias] = [(0, Import(module, name, exported=True))]
        for name in typing.listed & self.exports(self.modules["typing_extensions"]):
            backport = Import("typing", name, exported=True)
            self.modules["typing_extensions"].bindings[name] = [(0, backport)]
        for module_scope in self.modules.values():
            for rank, source in module_scope.stars:
                for name in self._starred(source):
                    binding = rank, Import(source, name, exported=True)
                    module_scope.bindings.setdefault(name, []).append(binding)

    def exports(self, module: Scope) -> set[str]:
        """The names that exist at run time: a stub's plain imports are its own business."""
        if module not in self._exports:
            names = self._exports[module] = set(module.listed)
            for name, bindings in module.bindings.items():
                if any(not isinstance(one, Import) or one.exported for _, one in bindings):
                    names.add(name)
            for _, source in module.stars:
                names |= self._starred(source)
        return self._exports[module]

    def attribute(self, scope: Scope, name: str) -> Target | None:
        """What `scope.name` is, through imports and plain aliases."""
        if (scope, name) not in self._following:
            self._following.add((scope, name))
            try:
                for target in self._targets(scope, name):
                    if target is not None:
                        return target
            finally:
                self._following.remove((scope, name))
        return self.modules.get(f"{scope.name}.{name}")

    def resolve(self, scope: Scope, node: ast.expr, *, outer: bool = False) -> Target | None:
        """What a name or a dotted name means in `scope`."""
        if isinstance(node, ast.Name):
            around = scope.parent if outer else scope
            while around is not None:
                if node.id in around.bindings and (found := self.attribute(around, node.id)):
                    return found
                around = around.parent
            return self.attribute(self.modules["builtins"], node.id)
        if not isinstance(node, ast.Attribute):
            return None
        owner = self.resolve(scope, node.value)
        if isinstance(owner, Scope):
            return self.attribute(owner, node.attr)
        if owner is not None and isinstance(owner.nodes[0], ast.AnnAssign):
            receiver = self.resolve(owner.scope, owner.nodes[0].annotation)
            if isinstance(receiver, Scope):
                method = self._inherited(receiver, node.attr)
                if isinstance(method, Definition):
                    return Definition(method.scope, method.short_name, method.nodes, receiver)
        return None

    def _inherited(self, cls: Scope, name: str) -> Target | None:
        found = self.attribute(cls, name)
        for base in cls.node.bases if cls.node else ():
            if found is None and isinstance(parent := self.resolve(cls, base, outer=True), Scope):
                found = self._inherited(parent, name)
        return found

    def _targets(self, scope: Scope, name: str) -> Iterator[Target | None]:
        bindings = sorted(scope.bindings.get(name, ()), key=lambda binding: binding[0])
        for rank, binding in bindings:
            if isinstance(binding, Import):
                module = self.modules.get(binding.module)
                yield self.attribute(module, binding.name) if module and binding.name else module
            elif isinstance(binding, ast.ClassDef):
                yield scope.classes[binding]
            elif isinstance(binding, FunctionNode):
                overloads = (one for at, one in bindings if at == rank)
                yield Definition(
                    scope, name, tuple(one for one in overloads if isinstance(one, FunctionNode))
                )
            else:
                aliased = alias_value(binding)
                yield self.resolve(scope, aliased) if aliased else None
                yield Definition(scope, name, (binding,))

    def _starred(self, source: str) -> set[str]:
        module = self.modules[source]
        return module.listed or {name for name in self.exports(module) if not name.startswith("_")}

    def _bind(self, scope: Scope, body: list[ast.stmt], rank: int, package: list[str]) -> None:
        def bind(name: str, binding: ast.stmt | Import) -> None:
            scope.bindings.setdefault(name, []).append((rank, binding))

        for node in body:
            match node:
                case ast.If(test, yes, no):
                    holds = _holds(test)
                    self._bind(scope, yes, rank + (not holds), package)
                    self._bind(scope, no, rank + holds, package)
                case ast.Import(names):
                    for alias in names:
                        name = alias.asname or alias.name.partition(".")[0]
                        imported = alias.name if alias.asname else name
                        bind(name, Import(imported, None, alias.asname == alias.name))
                case ast.ImportFrom(module, names, level):
                    start = package[: len(package) - level + 1] if level else []
                    source = ".".join([*start, module] if module else start)
                    for alias in names:
                        if alias.name == "*":
                            scope.stars.append((rank, source))
                        elif alias.name != "__all__":
                            exported = alias.asname == alias.name
                            bind(alias.asname or alias.name, Import(source, alias.name, exported))
                case ast.ClassDef(name):
                    cls = scope.classes[node] = Scope(f"{scope.name}.{name}", scope, node)
                    self.classes.append(cls)
                    self._bind(cls, node.body, 0, package)
                    bind(name, node)
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                    bind(name, node)
                case ast.Assign(
                    [ast.Name("__all__")], ast.List(items) | ast.Tuple(items)
                ) | ast.AugAssign(ast.Name("__all__"), _, ast.List(items) | ast.Tuple(items)):
                    scope.listed.update(map(ast.literal_eval, items))
                case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                    bind(name, node)


def alias_value(node: ast.stmt) -> ast.expr | None:
    """The right side of `X = ...` or `X: TypeAlias = ...`."""
    if isinstance(node, ast.Assign):
        return node.value
    if isinstance(node, ast.AnnAssign) and last_name(node.annotation) in ("TypeAlias", "Final"):
        return node.value
    return None


def last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
    return ""


def _holds(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(ast.And(), values):
            return all(map(_holds, values))
        case ast.BoolOp(ast.Or(), values):
            return any(map(_holds, values))
        case ast.Compare(left, [comparison], [right]):
            compare = _COMPARISONS[type(comparison)]
            return compare(_PREFERRED[ast.unparse(left)], ast.literal_eval(right))
    raise ValueError(f"Teach _holds the condition `{ast.unparse(test)}`.")
