"""Turn annotations into types, and work out each class's parameters and ancestors.

A TypeVar is written `~name` here. `signatures` replaces it before anything is stored.
"""

import ast
from collections.abc import Iterator

from indexer.languages.python.stdlib.types import MORE, NONE, UNKNOWN, Type, substitute, union
from typeshed.names import Definition, Scope, Stubs, alias_value, last_name

TUPLE = "builtins.tuple"
OBJECT: Type = ("builtins.object", ())

_FIXED: dict[str, Type] = {
    "typing.Any": UNKNOWN,
    "builtins.object": UNKNOWN,
    "typing.Self": ("Self", ()),
    "typing.LiteralString": ("builtins.str", ()),
    "typing.TypeGuard": ("builtins.bool", ()),
    "typing.TypeIs": ("builtins.bool", ()),
}
_WRAPPERS = {
    f"typing.{name}"
    for name in ("Annotated", "ClassVar", "Final", "NotRequired", "ReadOnly", "Required")
}
_MARKERS = ("typing.Generic", "typing.Protocol")


class Annotations:
    def __init__(self, stubs: Stubs) -> None:
        self.stubs = stubs
        self.classes: dict[str, Scope] = {}
        for cls in stubs.classes:
            assert cls.parent and cls.node
            if stubs.attribute(cls.parent, cls.node.name) is cls:
                self.classes[cls.name] = cls
        self.defaults: dict[str, Type] = {}
        self.constraints: dict[str, Type] = {}
        self._expanding: set[str] = set()
        self._parameters: dict[str, list[str]] = {}
        self._ancestors: dict[str, list[Type]] = {}

    def type_of(self, scope: Scope, node: ast.expr | None) -> Type:
        match node:
            case ast.Constant(None):
                return NONE
            case ast.BinOp(left, ast.BitOr(), right):
                # `X | Any` is typeshed's way to say "nearly always X". `Any | X` promises nothing.
                first = self.type_of(scope, left)
                return first if first == UNKNOWN else union([first, self.type_of(scope, right)])
            case ast.Subscript(head, ast.Tuple(items)):
                return self._applied(scope, head, items)
            case ast.Subscript(head, item):
                return self._applied(scope, head, [item])
            case ast.Name() | ast.Attribute():
                return self._applied(scope, node, None)
        return UNKNOWN

    def type_of_value(self, scope: Scope, node: ast.expr | None) -> Type:
        match node:
            case ast.Constant(value) if value is not ...:
                return NONE if value is None else (f"builtins.{type(value).__name__}", ())
            case ast.UnaryOp(operand=operand):
                return self.type_of_value(scope, operand)
            case ast.Attribute(owner):  # An enum's member.
                return self.type_of(scope, owner)
        return UNKNOWN

    def parameters(self, class_name: str) -> list[str]:
        if class_name not in self._parameters:
            cls = self.classes[class_name]
            assert cls.node
            bases = [base for base in cls.node.bases if isinstance(base, ast.Subscript)]
            explicit = [base for base in bases if last_name(base) in ("Generic", "Protocol")]
            self._parameters[class_name] = self._variables(cls, *(explicit or bases))
        return self._parameters[class_name]

    def ancestors(self, class_name: str) -> list[Type]:
        """The C3 order after the class itself, with arguments in terms of its own TypeVars."""
        if class_name not in self._ancestors:
            chains = [self.lineage(base) for base in self._bases(self.classes[class_name])]
            merged = _merge([*chains, [chain[0] for chain in chains]])
            self._ancestors[class_name] = merged or ([] if class_name == OBJECT[0] else [OBJECT])
        return self._ancestors[class_name]

    def lineage(self, instance: Type) -> list[Type]:
        """An instance as each class of its C3 order, with one argument for each parameter."""
        name, arguments = instance
        parameters = self.parameters(name)
        if name == TUPLE:
            arguments = (union(item for item in arguments if item != MORE),)
        values = dict(zip(parameters, arguments, strict=False))
        inherited = (substitute(ancestor, values) for ancestor in self.ancestors(name))
        return [(name, arguments[: len(parameters)]), *inherited]

    def instance(self, class_name: str, given: list[Type]) -> Type:
        """The class with the given arguments, and defaults for the rest."""
        if class_name == "builtins.type":
            return class_name, (given[0] if given else UNKNOWN,)
        parameters = self.parameters(class_name)
        values = dict(zip(parameters, given, strict=False))
        for parameter in parameters[len(given) :]:
            values[parameter] = substitute(self.defaults.get(parameter, UNKNOWN), values)
        return class_name, (*values.values(), MORE) if class_name == TUPLE else (*values.values(),)

    def _bases(self, cls: Scope) -> Iterator[Type]:
        assert cls.node and cls.parent
        for node in cls.node.bases:
            base = self.type_of(cls.parent, node)
            if last_name(node) == "TypedDict":
                yield "builtins.dict", (("builtins.str", ()), UNKNOWN)
            elif base[0] in self.classes and base[0] not in (*_MARKERS, cls.name):
                yield base

    def _applied(self, scope: Scope, head: ast.expr, items: list[ast.expr] | None) -> Type:
        target = self.stubs.resolve(scope, head)
        if isinstance(target, Definition) and target.scope.node:
            # In `class date: def date(self) -> date`, the annotation does not mean the method.
            target = self.stubs.resolve(scope, head, outer=True) or target
        if target is None:
            return UNKNOWN
        if target.name in _FIXED:
            return _FIXED[target.name]
        if target.name == "typing.Literal":
            return union(self.type_of_value(scope, item) for item in items or ())
        given = [self.type_of(scope, item) for item in items or ()]
        if target.name in _WRAPPERS:
            return given[0] if given else UNKNOWN
        if target.name in ("typing.Optional", "typing.Union"):
            return union([*given, NONE] if target.name == "typing.Optional" else given)
        if target.name == "typing.Callable":
            given = given[-1:]
        if target.name == TUPLE and items is not None:
            if any(isinstance(item, ast.Starred) or last_name(item) == "Unpack" for item in items):
                return TUPLE, (UNKNOWN, MORE)
            variadic = items and ast.unparse(items[-1]) == "..."
            return TUPLE, (given[0], MORE) if variadic else tuple(given)
        if isinstance(target, Definition):
            return self._expanded(target, given)
        return self.instance(target.name, given) if target.name in self.classes else UNKNOWN

    def _expanded(self, alias: Definition, given: list[Type]) -> Type:
        if is_type_variable(alias):
            return self._variable(alias), ()
        value = alias_value(alias.nodes[0])
        if value is None or alias.name in self._expanding:
            return UNKNOWN
        if isinstance(value, ast.Call) and last_name(value) == "NewType":
            value = value.args[1]
        self._expanding.add(alias.name)
        expansion = self.type_of(alias.scope, value)
        self._expanding.remove(alias.name)
        variables = self._variables(alias.scope, value)
        values = dict.fromkeys(variables, UNKNOWN) | dict(zip(variables, given, strict=False))
        return substitute(expansion, values)

    def _variables(self, scope: Scope, *nodes: ast.expr) -> list[str]:
        names = [one for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name)]
        names.sort(key=lambda name: (name.lineno, name.col_offset))
        targets = (self.stubs.resolve(scope, name) for name in names)
        variables = (
            one for one in targets if isinstance(one, Definition) and is_type_variable(one)
        )
        return list(dict.fromkeys(map(self._variable, variables)))

    def _variable(self, definition: Definition) -> str:
        name = f"~{definition.name}"
        if name not in self.defaults:
            self.defaults[name] = UNKNOWN
            call = alias_value(definition.nodes[0])
            assert isinstance(call, ast.Call)
            default = next((one.value for one in call.keywords if one.arg == "default"), None)
            self.defaults[name] = self.type_of(definition.scope, default)
            if options := call.args[1:]:
                types = (self.type_of(definition.scope, option) for option in options)
                self.constraints[name] = union(types)
        return name


def is_type_variable(definition: Definition) -> bool:
    value = alias_value(definition.nodes[0])
    makers = "TypeVar", "ParamSpec", "TypeVarTuple"
    return isinstance(value, ast.Call) and last_name(value) in makers


def _merge(chains: list[list[Type]]) -> list[Type]:
    order: list[Type] = []
    while chains := [chain for chain in chains if chain]:
        later = {name for chain in chains for name, _ in chain[1:]}
        # Stubs invent bases, so a few have no C3 order. Leftmost first is near enough for those.
        head = next((chain[0] for chain in chains if chain[0][0] not in later), chains[0][0])
        order.append(head)
        chains = [[one for one in chain if one[0] != head[0]] for chain in chains]
    return order
