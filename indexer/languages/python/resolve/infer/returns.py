"""What a call of a workspace function gives back, for its receiver and arguments."""

from __future__ import annotations

from msgspec import Struct

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts.model import Header, Parameter
from indexer.languages.python.facts.nodes import ABSENT

from ..model.arguments import Arguments, Match, gathered
from ..model.ids import Id, id_of, key_of, path_of
from ..model.limits import MAX_CONTEXT, MAX_OVERLOADS
from ..model.values import (
    BY_INFERENCE,
    NONE,
    UNKNOWN,
    Atom,
    Builtin,
    Function,
    Instance,
    Mark,
    Outside,
    Text,
    TypeVariable,
    Value,
    container,
    known,
    union,
)
from ..model.world import World
from . import (
    frames,
    generics,
    hierarchy,
    narrowing,
    parameters,
    registries,
    stubs,
    typings,
    widening,
)

_MANAGERS = {
    Outside("contextlib.contextmanager"): "contextlib._GeneratorContextManager",
    Outside("contextlib.asynccontextmanager"): "contextlib._AsyncGeneratorContextManager",
}


def unbound_parameters(scope: Header, function: Function) -> tuple[Parameter, ...]:
    """The parameters that a call's arguments fill."""
    is_bound = function.receiver and scope.parameters and scope.parameters[0].kind == "positional"
    return scope.parameters[1:] if is_bound else scope.parameters


def result(world: World, function: Function, arguments: Arguments) -> Value:
    scope, signatures = _signatures(world, function.id)
    call = _Call(world, function, arguments, scope)
    value: Value = UNKNOWN
    if signatures:
        listed = signatures if len(signatures) <= MAX_OVERLOADS else call.shortlist()
        fitting = [one for one in listed if len(listed) == 1 or call.fits(one)]
        value = union([call.declared_result(one) for one in fitting or listed]) if listed else value
    if not signatures or typings.has_hole(world, value):
        context: frames.Context = ()
        while type(found := _inferred(world, function.id, context)) is frames.Need:
            context += (
                (found.name, call.supply(found.name) if len(context) < MAX_CONTEXT else ()),
            )
        value = typings.fill(value, found) if signatures else found
        if arguments.positional and widening.reaches_workspace(value):
            for key in registries.keys_of(world, function.id):
                if names := call.supply(frames.EXACT + key.parameter):
                    value = registries.selected(world, key.registry, names, value)
    traits = scope.traits
    if (
        function.wrapper
        and _may_alter_result(function.wrapper)
        and widening.reaches_workspace(value)
    ):
        value = union((value, BY_INFERENCE))
    for wrapper in function.wrapper:
        if type(wrapper) is Outside and wrapper in _MANAGERS:
            yielded = union(a.arguments[0] for a in value if type(a) is Builtin and a.arguments)
            return (container(_MANAGERS[wrapper], (yielded or UNKNOWN,)),)
    if "async" in traits and "generator" not in traits:
        return (container("typing.Coroutine", ((), (), value)),)
    return value


def _may_alter_result(wrapper: Value) -> bool:
    """Only the standard library's decorators are known to hand a function's result on."""
    return any(type(atom) is not Outside or atom.name.endswith(")") for atom in wrapper)


@remembered
def _signatures(world: World, function: Id) -> tuple[Header, tuple[Id, ...]]:
    """A function's header, and the definitions whose annotations say what it returns."""
    own = world.header(function)
    for source in (function, stubs.stub_of(world, function)):
        if source:
            scope = world.header(source)
            overloads = tuple([id_of(path_of(source), key) for key in scope.overloads])
            if overloads and "overload" not in scope.traits:
                return own, overloads
            if scope.annotation != ABSENT:
                return own, (*overloads, source)
    return own, ()


@remembered
def _overloads_by_type(world: World, function: Id) -> dict[str, dict[Atom | None, list[int]]]:
    """For each parameter, the overloads' positions by the literal or class taken. None is any."""
    signatures = _signatures(world, function)[1]
    found: dict[str, dict[Atom | None, list[int]]] = {}
    for parameter in world.header(signatures[0]).parameters:
        by_type = found[parameter.name] = {}
        for at, signature in enumerate(signatures):
            for atom in parameters.declared_type(world, signature, parameter.name) or UNKNOWN:
                key: Atom | None = atom if type(atom) is Text else None
                if type(atom) is Instance and not hierarchy.is_protocol(world, atom.id):
                    key = Instance(atom.id)
                by_type.setdefault(key, []).append(at)
    return found


def _type_keys(world: World, value: Value) -> list[Atom]:
    """The literals and classes that take a value. Empty if it is not known that well."""
    found: list[Atom] = []
    for atom in value:
        if type(atom) is Instance:
            found += map(Instance, hierarchy.inside(hierarchy.mro_of(world, atom.id)))
        elif type(atom) is Text:
            found.append(atom)
        elif type(atom) is not Mark:
            return []
    return found


@inferred(on_exhaustion=UNKNOWN)
def _annotation(world: World, function: Id) -> Value:
    ref = world.header(function).annotation
    frame = frames.Frame(world, path_of(function))
    return UNKNOWN if ref == ABSENT else typings.declared(frame, ref)


@inferred(on_exhaustion=UNKNOWN)
def _inferred(world: World, function: Id, context: frames.Context) -> Value | frames.Need:
    scope = world.header(function)
    body = world.body(function)
    returns, yields = body.returns, body.yields
    owner = scope.parent if scope.kind == "method" else ""
    frame = frames.Frame(world, path_of(function), context, key_of(function), owner)
    try:
        if yields != ABSENT:
            kind = "typing.AsyncGenerator" if "async" in scope.traits else "typing.Generator"
            return (container(kind, (widening.limit(world, frame.value(yields)),)),)
        return NONE if returns == ABSENT else widening.limit(world, frame.value(returns))
    except frames.Need as need:
        return frames.Need(need.name)  # A fresh one, which keeps no stack alive.


class _Call(Struct, gc=False):
    world: World
    function: Function
    arguments: Arguments
    scope: Header

    def receiver(self) -> Value:
        if self.function.receiver:
            return (self.function.receiver,)
        return widening.generalise(known(self.arguments.at(0)))

    def supply(self, name: str) -> Value:
        world, function = self.world, self.function
        if name == frames.RECEIVER:
            return self.receiver()
        is_exact = name[0] == frames.EXACT
        name = name[is_exact:]
        listed = unbound_parameters(self.scope, function)
        for parameter in listed:
            if parameter.name == name:
                break
        else:
            return self.receiver()
        arguments = self.arguments.spread()
        matched = [(m.key, m.argument) for m in arguments.match(listed) if m.parameter == name]
        if is_exact:
            value = union([arguments.value(one, exact=True) for key, one in matched if key is None])
            return value if all(type(atom) is Text for atom in value) else ()
        if parameter.kind in ("*", "**"):
            entries = {key: arguments.value(one) for key, one in matched if key is not None}
            value = gathered(parameter, entries, UNKNOWN if arguments.is_spread else ())
        elif len(matched) == 1:
            value = arguments.value(matched[0][1])
        elif matched:
            value = union([arguments.value(one) for _, one in matched])
        elif parameter.default != ABSENT and not arguments.is_spread:
            value = parameters.default(world, function.id, name)
        else:
            return ()
        return widening.as_context(value)

    def shortlist(self) -> list[Id]:
        """Of very many overloads, those that the most telling argument allows. None if many do."""
        world, arguments = self.world, self.arguments
        by_parameter = _overloads_by_type(world, self.function.id)
        signatures = _signatures(world, self.function.id)[1]
        listed = unbound_parameters(world.header(signatures[0]), self.function)
        lists = []
        for match in () if arguments.has_stars() else arguments.match(listed):
            by_type = by_parameter.get(match.parameter)
            keys = _type_keys(world, arguments.value(match.argument))
            if by_type and keys:
                groups = [by_type.get(key, ()) for key in (*keys, None)]
                if sum(map(len, groups)) <= MAX_OVERLOADS:
                    lists.append([signatures[at] for at in sorted(set().union(*groups))])
        return min(lists, key=len, default=[])

    def fits(self, signature: Id) -> bool:
        """Whether an overload may accept the arguments."""
        arguments = self.arguments
        if arguments.has_stars():
            return True
        listed = unbound_parameters(self.world.header(signature), self.function)
        matched = arguments.match(listed)
        given = {match.parameter for match in matched}
        required = {p.name for p in listed if p.default == ABSENT and p.kind not in ("*", "**")}
        if len(matched) < len(arguments.positional) + len(arguments.keywords) or required - given:
            return False
        return all(
            self._may_accept(signature, match.parameter, arguments.value(match.argument))
            for match in matched
            if match.key is None
        )

    def _may_accept(self, signature: Id, name: str, value: Value) -> bool:
        world = self.world
        declared = parameters.declared_type(world, signature, name) or UNKNOWN
        if all(type(atom) is Text for atom in declared + value):
            return not set(declared).isdisjoint(value)
        declared, value = widening.generalise(declared), widening.generalise(value)
        if not all(type(atom) is Instance or type(atom) is Builtin for atom in declared + value):
            return True
        return any(narrowing.may_be(world, one, other) for one in value for other in declared)

    def declared_result(self, signature: Id) -> Value:
        value = _annotation(self.world, signature)
        if not typings.has_variables(value):
            return value
        return typings.substitute(value, lambda variable: self.solve(signature, variable))

    def solve(self, signature: Id, variable: TypeVariable) -> Value:
        world = self.world
        scope = world.header(signature)
        if scope.kind == "method" and "staticmethod" not in scope.traits:
            owner = id_of(path_of(self.function.id), self.scope.parent)
            found = generics.receiver_solution(world, variable, owner, self.receiver())
            if known(found):
                return found
        matched = self.arguments.match(unbound_parameters(scope, self.function))
        if self.function.receiver and scope.parameters:
            matched.append(Match(scope.parameters[0].name, None, self.receiver()))
        solutions = []
        for match in matched:
            name, key = match.parameter, match.key
            pattern = parameters.declared_type(world, signature, name) or ()
            if any(v.name == variable.name for v in typings.variables(pattern)):
                value = self.arguments.value(match.argument)
                if key is not None:
                    value = gathered(parameters.find(world, signature, name), {key: value}, ())
                solutions.append(generics.match(world, pattern, value, variable.name))
        return widening.generalise(union(solutions))


def type_arguments(
    world: World, init: Function, arguments: Arguments, names: tuple[str, ...]
) -> tuple[Value, ...]:
    """A generic class's type arguments, from what its constructor is given."""
    call = _Call(world, init, arguments, world.header(init.id))
    solved = [typings.shallow(call.solve(init.id, TypeVariable(name))) for name in names]
    return tuple(solved) if any(map(known, solved)) else ()
