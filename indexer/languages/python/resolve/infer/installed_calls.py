"""What a call of an installed function gives, by the signatures that fit its arguments."""

from __future__ import annotations

from msgspec.structs import replace

from indexer.languages.python.facts import declarations
from indexer.languages.python.facts.declarations import Signature
from indexer.languages.python.facts.model import Parameter
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE

from ..model.arguments import Arguments
from ..model.limits import MAX_OVERLOADS
from ..model.values import (
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Instance,
    TypeVariable,
    Value,
    container,
    known,
    union,
)
from ..model.world import World
from . import installed, installed_types, typings
from .installed_types import Fit


def result(world: World, function: str, receiver: Value, arguments: Arguments) -> Value:
    return union([call.result() for call in signatures(world, function, receiver, arguments)])


def signatures(world: World, function: str, receiver: Value, arguments: Arguments) -> list[_Call]:
    """The signatures that a call may mean: those that may fit, up to the first that surely does."""
    member = installed.entry(world, function)
    if type(member) is not declarations.Function or len(member.signatures) > MAX_OVERLOADS:
        return []
    every = [_Call(world, function, member, one, receiver, arguments) for one in member.signatures]
    if len(every) == 1:
        return every
    found = []
    for call in every:
        if fit := call.fit():
            found.append(call)
            if fit is Fit.YES:
                break
    return found


class _Call:
    """One signature, with what it is given."""

    def __init__(
        self,
        world: World,
        function: str,
        member: declarations.Function,
        signature: Signature,
        receiver: Value,
        arguments: Arguments,
    ) -> None:
        self._world, self._scope = world, installed.scope_of(function)
        self._member, self._signature, self._arguments = member, signature, arguments
        self._receiver = () if member.kind == "staticmethod" else receiver
        listed = signature.parameters
        is_bound = bool(self._receiver and listed) and listed[0].kind == "positional"
        self._self, self._parameters = (listed[0] if is_bound else None), listed[is_bound:]

    def _type(self, written: str) -> Value:
        listed = self._signature.type_parameters + type_parameters(self._world, self._scope)
        return installed_types.evaluated(self._world, self._scope, written, listed)

    def _given(self) -> list[tuple[declarations.Parameter, Value | int]]:
        by_name = {one.name: one for one in self._parameters}
        shapes = [Parameter(one.name, one.kind, ABSENT, OPAQUE) for one in self._parameters]
        return [(by_name[m.parameter], m.argument) for m in self._arguments.spread().match(shapes)]

    def fit(self) -> Fit:
        arguments, given = self._arguments, self._given()
        if arguments.has_stars():
            return Fit.MAYBE
        names = {parameter.name for parameter, _ in given}
        if len(given) < len(arguments.positional) + len(arguments.keywords) or any(
            "*" not in one.kind and not one.has_default and one.name not in names
            for one in self._parameters
        ):
            return Fit.NO
        found = Fit.YES
        if self._self and self._self.annotation and self._member.kind != "classmethod":
            found = installed_types.fit(
                self._world, self._type(self._self.annotation), self._receiver
            )
        for parameter, argument in given:
            if found and (wanted := self._type(parameter.annotation)) != UNKNOWN:
                found = min(
                    found, installed_types.fit(self._world, wanted, arguments.value(argument))
                )
        return found

    def solve(self, solved: dict[str, Value]) -> None:
        for parameter, argument in self._given():
            wanted = self._type(parameter.annotation)
            if typings.has_variables(wanted):
                value = self._arguments.value(argument)
                if not any(getattr(atom, "name", "").startswith("*") for atom in wanted):
                    installed_types.solve(self._world, wanted, value, solved)

    def result(self) -> Value:
        world, signature = self._world, self._signature
        value = self._type(signature.returns)
        if names := {variable.name for variable in typings.variables(value)}:
            own: dict[str, Value] = {}
            for receiver in self._receiver:
                own = of_receiver(world, receiver, self._scope)
                if self._self and self._self.annotation:
                    self._solve_self(self._self.annotation, own)
            solved: dict[str, Value] = {}
            if not all(known(own.get(name, ())) for name in names):
                self.solve(solved)
            value = installed_types.substitute(
                value, solved | {n: v for n, v in own.items() if known(v)}
            )
        if manager := self._member.manager:
            yielded = union(a.arguments[0] for a in value if type(a) is Builtin and a.arguments)
            return (container(manager, (yielded or UNKNOWN,)),)
        is_generator = any(getattr(atom, "name", "").startswith("typing.Async") for atom in value)
        if signature.is_async and not is_generator:
            return (container("typing.Coroutine", ((), (), value)),)
        return value

    def _solve_self(self, annotation: str, own: dict[str, Value]) -> None:
        """`self: T`, `cls: type[T]` and `self: Box[list[T]]` say more than the class does."""
        wanted = self._type(annotation)
        if self._member.kind == "classmethod":
            wanted = tuple(replace(a, is_class=False) for a in wanted if type(a) is TypeVariable)
        solved: dict[str, Value] = {}
        installed_types.solve(self._world, wanted, own[typings.SELF], solved)
        own |= solved


def type_parameters(world: World, scope: str) -> tuple[str, ...]:
    member = installed.entry(world, scope)
    return member.type_parameters if type(member) is declarations.Class else ()


def of_receiver(world: World, receiver: Atom, owner: str) -> dict[str, Value]:
    names = installed_types.parameters_of(world, owner)
    given = installed_types.seen_as(world, receiver, owner) if names else ()
    if type(receiver) is Class:
        receiver = Instance(receiver.id, receiver.is_open, receiver.arguments)
    return {**installed_types.bound(names, given or ()), typings.SELF: (receiver,)}
