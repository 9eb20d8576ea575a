"""State what calling a function or class gives, in terms of its positional arguments."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from indexer.languages.python.stdlib.types import UNKNOWN, Type, substitute, union
from typeshed.annotations import OBJECT, Annotations
from typeshed.names import Definition, FunctionNode, Scope, last_name

# How to reach each type parameter from an argument of that class. The first that fits is used, as
# a mapping is also an iterable.
_ACCESS = {
    "builtins.type": ("()",),
    "typing.Callable": ("()",),
    "typing.Mapping": (".key", ".value"),
    "_typeshed.SupportsKeysAndGetItem": (".key", ".value"),
    "_typeshed.SupportsItems": (".key", ".value"),
    "typing.Awaitable": (".await",),
    "typing.Iterable": ("*",),
    "typing.AsyncIterable": ("*",),
    "_typeshed.SupportsNext": ("*",),
    "_typeshed.SupportsAnext": ("*",),
    "_typeshed.SupportsLenAndGetItem": ("*",),
    "builtins._GetItemIterable": ("*",),
    "contextlib.AbstractContextManager": (".enter",),
    "contextlib.AbstractAsyncContextManager": (".enter",),
}
_MANAGERS = {
    "contextmanager": "contextlib._GeneratorContextManager",
    "asynccontextmanager": "contextlib._AsyncGeneratorContextManager",
}
_SELF: Type = ("Self", ())


@dataclass(frozen=True)
class Overload:
    fewest: int  # Only positional-only parameters count, as the others may come by keyword.
    most: int
    variadic: bool
    result: Type
    receiver: Type  # The annotation of self, if any.
    solved: dict[str, Type]

    def accepts(self, count: int) -> bool:
        return self.fewest <= count and (self.variadic or count <= self.most)


class Signatures:
    def __init__(self, annotations: Annotations) -> None:
        self.annotations = annotations

    def results(self, function: Definition) -> list[Type]:
        overloads = []
        for overload in self._overloads(function):
            values = overload.solved | self._receiver_values(function, overload.receiver)
            overloads.append(replace(overload, result=self._closed(overload.result, values)))
        return _by_count(overloads)

    def attribute_type(self, scope: Scope, declared: Type) -> Type:
        return self._closed(declared, self.positions(scope))

    def instances(self, class_name: str) -> list[Type]:
        """What calling the class gives. The nearest `__new__` and `__init__` both have a say."""
        parameters = self.annotations.parameters(class_name)
        lineage: list[Type] = [(class_name, tuple((name, ()) for name in parameters))]
        lineage += self.annotations.ancestors(class_name)
        overloads: list[Overload] = []
        for name in "__new__", "__init__":
            for ancestor in lineage:
                method = self.annotations.stubs.attribute(
                    self.annotations.classes[ancestor[0]], name
                )
                if isinstance(method, Definition) and ancestor != OBJECT:
                    overloads += self._constructors(class_name, ancestor, method)
                    break
        plain = self.annotations.instance(class_name, [])
        return _by_count(overloads) if overloads else [self._closed(plain, {})]

    def positions(self, scope: Scope) -> dict[str, Type]:
        parameters = self.annotations.parameters(scope.name) if scope.node else []
        return {name: (f"${position}", ()) for position, name in enumerate(parameters)}

    def _constructors(self, class_name: str, owner: Type, method: Definition) -> list[Overload]:
        annotations = self.annotations
        overloads = list(self._overloads(method))
        # `dict(x)` has overloads for dict[str, str] and more, which would blur the general one.
        general = [one for one in overloads if one.receiver == UNKNOWN]
        constructors = []
        for overload in overloads:
            if overload not in general and any(one.accepts(overload.most) for one in general):
                continue
            made = overload.result if method.short_name == "__new__" else overload.receiver
            stated = made[0] == owner[0]
            if made[0] in annotations.classes and not stated and owner[0] == class_name:
                result = made  # As `reversed(x)` gives an Iterator.
            else:
                own = tuple((name, ()) for name in annotations.parameters(owner[0]))
                arguments = annotations.lineage(made)[0][1] if stated else own
                passed_up = {
                    name: argument for (name, _), argument in zip(owner[1], arguments, strict=True)
                }
                given = [
                    passed_up.get(name, UNKNOWN) for name in annotations.parameters(class_name)
                ]
                result = annotations.instance(class_name, given)
            constructors.append(replace(overload, result=self._closed(result, overload.solved)))
        return constructors

    def _receiver_values(self, function: Definition, receiver: Type) -> dict[str, Type]:
        values = self.positions(function.scope)
        name, arguments = receiver
        if name == function.scope.name:
            pairs = zip(arguments, list(values.values()), strict=False)
            values |= {one: position for (one, _), position in pairs if one.startswith("~")}
        elif name.startswith("~"):
            values[name] = _SELF
        if function.receiver:
            values["Self"] = self.annotations.instance(function.receiver.name, [])
        return values

    def _overloads(self, function: Definition) -> Iterator[Overload]:
        scope, type_of = function.scope, self.annotations.type_of
        for node in function.nodes:
            if not isinstance(node, FunctionNode):
                continue
            decorators = {last_name(decorator) for decorator in node.decorator_list}
            if decorators & {"setter", "deleter"}:
                continue
            positional = [*node.args.posonlyargs, *node.args.args]
            fewest = min(len(node.args.posonlyargs), len(positional) - len(node.args.defaults))
            receiver = UNKNOWN
            if scope.node and positional and "staticmethod" not in decorators:
                receiver = type_of(scope, positional.pop(0).annotation)
                if receiver[0] == "builtins.type" and (
                    "classmethod" in decorators or node.name == "__new__"
                ):
                    receiver = receiver[1][0]
                fewest -= 1
            result = type_of(scope, node.returns)
            for decorator in decorators & _MANAGERS.keys():
                result = self.annotations.instance(_MANAGERS[decorator], list(result[1][:1]))
            if isinstance(node, ast.AsyncFunctionDef) and not decorators & _MANAGERS.keys():
                result = "typing.Coroutine", (UNKNOWN, UNKNOWN, result)
            solved: dict[str, Type] = {}
            for position, parameter in enumerate([*positional, node.args.vararg]):
                declared = type_of(scope, parameter.annotation if parameter else None)
                for variable, access in self._carried(declared):
                    term: Type = f"@{position}{access}", ()
                    solved[variable] = union([solved.get(variable, term), term])
            # An AnyStr result is text whatever was passed, be it a Path or something unknown.
            constraints = self.annotations.constraints
            solved |= {name: constraints[name] for name in solved if name in constraints}
            variadic = node.args.vararg is not None
            yield Overload(fewest, len(positional), variadic, result, receiver, solved)

    def _carried(self, declared: Type) -> Iterator[tuple[str, str]]:
        """The TypeVars that an argument of this type settles, and how to get at each."""
        name, arguments = declared
        if name.startswith("~"):
            yield name, ""
        elif name == "|":
            for option in arguments:
                yield from self._carried(option)
        elif arguments:
            views = dict(self.annotations.lineage(declared)) | {"builtins.type": ()}
            if name == "builtins.type":
                views[name] = arguments
            protocol = next((one for one in _ACCESS if views.get(one)), None)
            if protocol is None:
                return
            for argument, access in zip(views[protocol], _ACCESS[protocol], strict=False):
                for option in argument[1] if argument[0] == "|" else (argument,):
                    if option[0].startswith("~"):
                        yield option[0], access

    def _closed(self, declared: Type, values: dict[str, Type]) -> Type:
        """The type with no TypeVar left in it."""
        constraints = self.annotations.constraints
        unsolved = {
            name: constraints.get(name, UNKNOWN) for name in _names(declared) if name[0] == "~"
        }
        return substitute(declared, unsolved | values)


def _by_count(overloads: list[Overload]) -> list[Type]:
    results = []
    for count in range(max(overload.most for overload in overloads) + 2):
        fitting = [_given(one.result, count) for one in overloads if one.accepts(count)]
        results.append(union(fitting or (overload.result for overload in overloads)))
    while len(results) > 1 and results[-1] == results[-2]:
        results.pop()
    return results


def _given(result: Type, count: int) -> Type:
    """The result without its mentions of arguments that were not passed by position."""
    absent = (
        name
        for name in _names(result)
        if name[0] == "@" and int("".join(filter(str.isdigit, name))) >= count
    )
    return substitute(result, dict.fromkeys(absent, UNKNOWN))


def _names(declared: Type) -> Iterator[str]:
    yield declared[0]
    for argument in declared[1]:
        yield from _names(argument)
