"""What a scope passes to others: arguments, attributes of other objects, container contents."""

from __future__ import annotations

from indexer.facts import nodes
from indexer.resolve import (
    attributes,
    containers,
    decorators,
    frames,
    hierarchy,
    library,
    parameters,
    returns,
    targets,
    widening,
)
from indexer.resolve import world as read
from indexer.resolve.arguments import Arguments
from indexer.resolve.limits import MAX_FOLLOWED
from indexer.resolve.memo import remembered
from indexer.resolve.targets import Target
from indexer.resolve.values import (
    Atom,
    Builtin,
    Class,
    Entry,
    Function,
    Id,
    Instance,
    Key,
    Method,
    Outside,
    Text,
    Value,
    is_workspace,
    known,
)
from indexer.resolve.world import World

_ADDS_ONE = {"append": 0, "add": 0, "appendleft": 0, "put": 0, "put_nowait": 0, "insert": 1}
_ADDS_ALL = ("extend", "update", "extendleft")
_SETS = ("__setitem__", "setdefault")
# Outside functions that call back: the position of the callback, and of what it is given.
_TAKES_ELEMENTS = {"builtins.map": 1, "builtins.filter": 1}
_TAKES_KEY = ("builtins.sorted", "builtins.min", "builtins.max", "itertools.groupby")
_TAKES_ARGUMENTS = ("functools.partial", "atexit.register", "asyncio.to_thread")


class Flow:
    """Collects the contributions of one scope."""

    def __init__(self, frame: frames.Frame) -> None:
        self.frame = frame
        self.world = frame.world
        self.found: dict[tuple[str, Atom], None] = {}

    def _atoms(self, value: Value) -> Value:
        return widening.limit(self.world, known(widening.generalise(self.world, value)))

    def _put(self, key: str, value: Value) -> None:
        for atom in self._atoms(value):
            self.found[key, atom] = None

    def _put_entry(self, key: str, entry_key: Key | None, value: Value) -> None:
        for atom in self._atoms(value):
            self.found[key, Entry(entry_key, atom)] = None

    def call(self, reached: tuple[Target, ...], arguments: Arguments) -> None:
        if not (arguments.positional or arguments.keywords) or len(reached) > MAX_FOLLOWED:
            return
        world = self.world
        spread = None
        for target in reached:
            if target.function and not _takes_flow(world, target.function):
                continue
            spread = spread or arguments.spread()
            given = spread.shifted(target.shift) if target.shift else spread
            if target.function is None:
                self._fields(target.id, given)
                continue
            wanted = parameters.open_parameters(world, target.id)
            listed = returns.unbound_parameters(read.header(world, target.id), target.function)
            for name, key, argument in given.match(listed):
                if name in wanted:
                    flow_key, value = parameters.flow_key(target.id, name), given.value(argument)
                    if key is None:
                        self._put(flow_key, value)
                    elif widening.reaches_workspace(value):
                        self._put_entry(flow_key, key, value)

    def _fields(self, class_id: Id, arguments: Arguments) -> None:
        if targets.generated_init(self.world, class_id):
            order = reversed(hierarchy.mro(self.world, class_id))
            headers = [read.header(self.world, owner) for owner in order if is_workspace(owner)]
            fields = dict.fromkeys(name for header in headers for name in header.fields)
            for name, one in (*zip(fields, arguments.positional, strict=False), *arguments.keywords):
                self.write((Instance(class_id),), name, arguments.value(one))

    def outside_call(self, callee: Value, call: nodes.Call) -> None:
        """Follow the standard-library calls that store a value or hand it on."""
        frame = self.frame
        arguments = frame.arguments(call)
        for atom in callee:
            if isinstance(atom, Method):
                self._mutation(atom, arguments)
            elif isinstance(atom, Outside):
                self._outside_function(atom.name, arguments)
        method = frame.nodes[call.callee]
        if isinstance(method, nodes.Call):  # `@f.register(int)`
            method = frame.nodes[method.callee]
        if isinstance(method, nodes.Attribute) and method.name == "register" and call.arguments:
            for atom in frame.value(method.target):
                if isinstance(atom, Function) and decorators.is_dispatcher(atom):
                    given = frame.value(call.arguments[-1])
                    functions = tuple(Function(f.id) for f in given if isinstance(f, Function))
                    self._put(decorators.registry_key(atom.id), functions)

    def _outside_function(self, name: str, arguments: Arguments) -> None:
        world = self.world
        if name == "builtins.setattr":
            for attribute in arguments.at(1):
                if isinstance(attribute, Text):
                    self.write(arguments.at(0), str(attribute.value), arguments.at(2))
        elif name in _TAKES_ARGUMENTS:
            self.call(targets.reach(world, arguments.at(0)).targets, arguments.shifted(-1))
        elif name in _TAKES_ELEMENTS or name in _TAKES_KEY:
            callback = arguments.at(0) if name in _TAKES_ELEMENTS else arguments.named("key")
            if reached := targets.reach(world, callback).targets:
                items = containers.elements(world, arguments.at(_TAKES_ELEMENTS.get(name, 0)))
                self.call(reached, Arguments((items,)))

    def _mutation(self, method: Method, arguments: Arguments) -> None:
        name, world = method.name, self.world
        if name not in _ADDS_ONE and name not in _ADDS_ALL and name not in _SETS:
            return
        receiver = library.as_builtin(world, method.receiver, method.owner)
        if receiver is None or not receiver.origin:
            return
        key = containers.contents_key(receiver.origin)
        if name in _ADDS_ONE:
            self._put_entry(key, None, arguments.at(_ADDS_ONE[name]))
        elif name in _SETS:
            self.store((receiver,), arguments.at(0), arguments.at(1))
        elif not library.is_mapping(receiver.name):
            self._put_entry(key, None, containers.elements(world, arguments.at(0)))
        else:
            self._put_entry(key, None, containers.mapping_values(world, arguments.at(0)))
            for keyword, argument in arguments.keywords:
                if keyword:
                    self.store((receiver,), (Text(keyword),), arguments.value(argument))

    def store(self, receiver: Value, index: Value, value: Value) -> None:
        """`receiver[index] = value`."""
        for atom in receiver:
            if isinstance(atom, Instance):
                atom = library.as_builtin(self.world, atom) or atom
            if isinstance(atom, Builtin) and atom.origin:
                key = containers.contents_key(atom.origin)
                constant = index[0].value if len(index) == 1 and isinstance(index[0], Text) else None
                is_keyed = library.is_mapping(atom.name)
                is_telling = is_keyed and widening.reaches_workspace(value)
                self._put_entry(key, constant if is_telling else None, value)
                if is_keyed and widening.reaches_workspace(index):
                    self._put_entry(key, containers.AS_KEY, index)

    def write(self, receiver: Value, name: str, value: Value) -> None:
        """`receiver.name = value`, from outside the receiver's class."""
        owners = [atom.id for atom in receiver if isinstance(atom, Instance | Class | Function)]
        for owner in owners:
            self._put_entry(attributes.written_key(self.world, owner, name), owner, value)
        if widening.reaches_workspace(value) and not known(receiver):
            key = attributes.written_key(self.world, self.frame.path, name)
            self._put_entry(key, None, value)


@remembered
def _takes_flow(world: World, function: Function) -> bool:
    wanted = parameters.open_parameters(world, function.id)
    listed = returns.unbound_parameters(read.header(world, function.id), function)
    return any(parameter.name in wanted for parameter in listed)
