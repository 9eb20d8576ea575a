"""The bindings of pybind11 and nanobind, which spell nearly everything alike."""

from __future__ import annotations

from indexer.languages.border import Bound
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..bodies.body import Body
from ..model import library
from ..model.types import UNKNOWN, Type, core
from ..names import classes
from ..names.lookup import associated
from ..names.overloads import choose, overload_set, takes
from ..preprocessor.units import Item
from . import extensions
from .callables import class_scope, constructors, defined
from .reader import Reader

_MODULES = ("module", "module_")
_UNTYPED = ("handle", "object")  # A helper may take a module or a class as one of these.
_CONSTRUCTORS = ("init", "init_alias", "init_implicit", "new_")
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod"}
_BITWISE = {"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"}
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_IN_PLACE = {f"{symbol}=": f"i{name}" for symbol, name in (_ARITHMETIC | _BITWISE).items()}
_OPERATORS = _ARITHMETIC | _BITWISE | _COMPARISONS | _IN_PLACE


class Pybind(Reader):
    def __init__(self, body: Body, item: Item) -> None:
        super().__init__(body, item)
        self._block = extensions.MODULE_BLOCK.match(item.entry.signature)
        self._scopes: dict[Ref, str] = {}  # The expressions that are a module or a class.
        self._classes: dict[str, Type] = {}  # By scope.

    def read(self) -> None:
        for ref, node in enumerate(self.body.nodes):
            scope = ""
            if type(node) is nodes.Named:
                if self._block and node.name == nodes.plain_name(self._block[2]):
                    scope = extensions.block_scope(self.body.path, self._block[1])
            elif type(node) is nodes.MethodCall:
                scope = self._method_call(ref, node)
            elif isinstance(node, nodes.Local | nodes.Construct):
                scope = self._object(ref, self.body.lookup.type_of(node.type), node.arguments)
            elif type(node) is nodes.Call and node.name[-1].name == "class_":
                scope = self._object(ref, self.body.lookup.named_type(node.name), node.arguments)
            elif isinstance(node, nodes.Call | nodes.ValueCall):
                scope = self._call(ref, node.arguments)
            elif type(node) is nodes.Operator:
                scope = self._operator(node)
            elif type(node) is nodes.LocalAlias:  # The body's own pass has dropped these again.
                self.body.lookup.add_alias(node.name, node.target, is_type=node.is_type)
            elif type(node) is nodes.EndOfAliases:
                self.body.lookup.drop_aliases(node.count)
            if scope:
                self._scopes[ref] = scope

    def _object(self, ref: Ref, type_: Type, arguments: nodes.Arguments) -> str:
        """A local, a parameter or a temporary."""
        node, kind = self.body.nodes[ref], library.last(type_)
        arguments = arguments or []
        if arguments and type(braces := self.node(arguments[0])) is nodes.Braces:
            arguments = braces.items
        if kind == "class_" and type_.arguments and len(arguments) != 1:
            return self._class(ref, type_, arguments)
        if type(node) is nodes.Local and node.initialization == "parameter":
            could_be = kind in (*_MODULES, *_UNTYPED) or type_.is_open
            return self.local_scope(ref) if could_be else ""
        return self._call(ref, arguments) or (
            self._scopes.get(arguments[0], "") if arguments else ""
        )

    def _class(self, ref: Ref, wrapper: Type, arguments: list[Ref]) -> str:
        cls, *options = wrapper.arguments
        scope = class_scope(cls) or self.local_scope(ref)
        self._classes[scope] = cls
        if arguments:
            self.put(
                self._scopes.get(arguments[0], ""), self.text(arguments[1]), Bound("class", scope)
            )
            name = self.node(arguments[1])
            given = name.receiver if type(name) is nodes.MethodCall else arguments[1]  # `.c_str()`
            if type(self.node(given)) is nodes.Local:
                self.add_part(self.local_scope(given), scope)
            # The other options are a holder, and a subclass that lets Python override methods.
            above = classes.ancestors(self.body.world, core(cls)) if cls.sort == "class" else {}
            for one in options:
                if any(one.name == ancestor.name for ancestor in above):
                    self.add_base(scope, class_scope(one))
            for base in arguments[2:]:
                self.add_base(scope, self._scopes.get(base, ""))
        return scope

    def _call(self, ref: Ref, arguments: nodes.Arguments) -> str:
        """Hand scopes to a helper. One that gives a `class_` back can be chained on."""
        handed = [(at, one) for at, one in enumerate(arguments or ()) if one in self._scopes]
        for position, one in handed:
            self.hand_over(self._scopes[one], ref, position)
        for position, one in enumerate(arguments or ()):
            # A helper that is handed a name may give it to a class. If not, this scope stays empty.
            for parameter in self.receivers(ref, position) if handed and self.text(one) else ():
                self.put(self._scopes[handed[0][1]], self.text(one), Bound("class", parameter))
        result = self.body.type(ref) if handed else UNKNOWN
        is_class = library.last(result) == "class_" and result.arguments
        return self._class(ref, result, []) if is_class else ""

    def _operator(self, node: nodes.Operator) -> str:
        left = self.node(node.operands[0]) if node.symbol == "=" else None
        if type(left) is nodes.MethodCall and left.name[-1].name == "attr" and left.arguments:
            scope, name = self._scopes.get(left.receiver, ""), self.text(left.arguments[0])
            self.bind(scope, name, node.operands[1])
        return self._scopes.get(node.operands[0], "") if len(node.operands) == 1 else ""

    def _method_call(self, ref: Ref, node: nodes.MethodCall) -> str:
        scope, method = self._scopes.get(node.receiver, ""), node.name[-1].name
        if not (scope and node.arguments and method.partition("_")[0] == "def"):
            return self._call(ref, node.arguments)
        first, *rest = node.arguments
        name = self.text(first)
        if method == "def_submodule":
            inner = f"{scope}.{name}" if name else ""
            self.put(scope, name, Bound("module", inner))
            return inner
        if method == "def" and not name:
            self._special(scope, first)
        elif method in ("def", "def_static") and rest:
            self.bind(scope, name, rest[0])
        elif method.startswith("def_prop") and rest:
            self.bind(scope, name, rest[0], "getter")
            if len(rest) > 1 and not method.startswith(("def_property_readonly", "def_prop_ro")):
                self.bind(scope, name, rest[1], "setter")
        return scope

    def _special(self, scope: str, ref: Ref) -> None:
        """A `def` with no name: a constructor, pickling or an operator."""
        body, node, cls = self.body, self.node(ref), self._classes.get(scope, UNKNOWN)
        if type(node) is nodes.Operator and node.symbol in _OPERATORS and cls.sort == "class":
            if len(node.operands) == 2:
                self._bind_operator(scope, cls, node.symbol)
        elif isinstance(node, nodes.Call | nodes.Construct):
            last = (node.name if isinstance(node, nodes.Call) else node.type.name)[-1]
            given = node.arguments or []
            if last.name == "pickle":
                for name, one in zip(("__getstate__", "__setstate__"), given, strict=False):
                    self.bind(scope, name, one)
            elif last.name in _CONSTRUCTORS and given and isinstance(node, nodes.Call):
                self.bind(scope, "__init__", given[0])
            elif last.name in _CONSTRUCTORS:
                for function in constructors(body, cls, body.lookup.arguments_of(last)):
                    self.put(scope, "__init__", Bound("function", "", function))

    def _bind_operator(self, scope: str, cls: Type, symbol: str) -> None:
        world, name = self.body.world, f"operator{symbol}"
        found = [
            one for one in overload_set(world, classes.members(world, cls, name)) if takes(one, 1)
        ]
        if not found:
            free = self.body.lookup.in_namespaces(associated(world, core(cls)), name)
            choice = choose(
                world, overload_set(world, tuple(free)), None, None, (cls, UNKNOWN), False
            )
            found = list(choice.functions) if choice.fits else []
        for function, result in defined(self.body, found):
            self.put(scope, f"__{_OPERATORS[symbol]}__", Bound("function", result, function))
