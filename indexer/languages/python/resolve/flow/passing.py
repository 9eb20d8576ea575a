"""What a scope passes to others: arguments, attributes of other objects, container contents."""

from __future__ import annotations

from indexer.graph.sites import operations_of
from indexer.incremental.channels import Contribution, Key
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import model, nodes
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.languages.python.forms import is_template

from .. import frameworks
from ..frameworks.calls import Call, watched_name
from ..frameworks.templates import engines
from ..infer import (
    accessors,
    containers,
    decorators,
    frames,
    guesses,
    hierarchy,
    library,
    members,
    outside,
    parameters,
    registries,
    returns,
    targets,
    widening,
)
from ..infer.targets import Target
from ..model import channels
from ..model.arguments import Argument, Arguments
from ..model.channels import HandedOn, Keyed, Passed
from ..model.ids import Id, id_of, is_workspace
from ..model.limits import MAX_PASSED_TO, MAX_UNION
from ..model.values import (
    LIST,
    NONE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    ItemKey,
    Mark,
    Method,
    Module,
    Outside,
    Property,
    Text,
    Unknown,
    Value,
    known,
)
from ..model.world import World
from . import borrowing

_ADDS_ONE = {"append": 0, "add": 0, "appendleft": 0, "put": 0, "put_nowait": 0, "insert": 1}
_ADDS_ALL = ("extend", "update", "extendleft")
_SHIFTS = ("pop", "remove", "reverse", "sort")  # After these, a list's positions mean nothing.
_SETS = ("__setitem__", "setdefault")
# Outside functions that call back: the position of the callback, and of what it is given.
_TAKES_ELEMENTS = {"builtins.map": 1, "builtins.filter": 1}
_TAKES_KEY = ("builtins.sorted", "builtins.min", "builtins.max", "itertools.groupby")
_TAKES_TARGET = ("threading.Thread", "multiprocessing.Process")
_TAKES_ARGUMENTS = ("functools.partial", "atexit.register", "asyncio.to_thread")
_INSERTS = ("heapq.heappush", "bisect.insort")
_SUBMITS = ("submit", "call_soon")
_METHODS = {*_ADDS_ONE, *_ADDS_ALL, *_SHIFTS, *_SETS, *_SUBMITS}
_FUNCTIONS = {
    "builtins.setattr",
    "types.MethodType",
    *_TAKES_ELEMENTS,
    *_TAKES_KEY,
    *_TAKES_TARGET,
    *_TAKES_ARGUMENTS,
    *_INSERTS,
}

# Operators whose operands do not flow: they are many, and seldom kept or called.
_QUERIES = {f"__{name}__" for name in ("contains", "eq", "ge", "getitem", "gt", "le", "lt", "ne")}
_LITERALS = frozenset((nodes.Opaque, nodes.Constant, nodes.Text, nodes.Template, nodes.Formatted))
# Plain data does not flow. It would only tell that a call stays outside, at most of the cost.
_PLAIN_CLASSES = ("bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple", "...")
_PLAIN = {"types.NoneType", *(f"builtins.{name}" for name in _PLAIN_CLASSES)}

Found = set[Contribution]


@remembered
def passing_operations(world: World, path: str) -> dict[str, list[Operation]]:
    """By scope, the operations that may pass on more than a literal. Only that file asks."""
    facts = world.facts(path)
    if is_template(path) and not engines.is_any_used(world):
        return {}
    table = facts.nodes
    literals = {ABSENT}
    for ref, node in enumerate(table):
        if type(node) in _LITERALS or (
            type(node) is nodes.Display and literals.issuperset(node.items + node.keys)
        ):
            literals.add(ref)
    passing, watched = {}, frameworks.used(world).followers
    for number, operation in enumerate(facts.operations):
        action, name, node = operation.action, operation.name, table[operation.ref]
        if action == "call" or action == "decorate":
            assert type(node) is nodes.Call
            # Even an empty list is worth storing, as it may be filled later.
            passes = name in _SETS or name in _SHIFTS or not literals.issuperset(node.arguments)
            passes = passes or watched_name(table, operation) in watched
            if not passes and node.keywords:
                passes = not literals.issuperset([ref for _, ref in node.keywords])
        elif action == "write" or action == "operator":
            passes = operation.other not in literals and name not in _QUERIES
            passes = passes or (action == "operator" and name in _SETS)
        else:
            continue
        if passes:
            passing[number] = operation
    found = {}
    for key, scope in facts.scopes.items() if passing else ():
        numbers = dict.fromkeys(filter(passing.__contains__, operations_of(scope.sites)))
        if numbers:
            found[key] = list(map(passing.__getitem__, numbers))
    return found


@remembered
def contributions(world: World, path: str, key: str) -> tuple[Contribution, ...]:
    flow = _Flow(frames.Frame(world, path))
    for operation in passing_operations(world, path)[key]:
        flow.follow(operation)
    return tuple(flow.found)


def _flows(atom: Atom) -> bool:
    if type(atom) is Builtin:
        return atom.name not in _PLAIN or bool(atom.origin) or atom.holds_code
    return type(atom) is not Unknown and type(atom) is not Mark


@remembered
def _flowing(world: World, value: Value) -> Value:
    if len(value) == 1 and type(value[0]) is Property and not value[0].arguments:
        return value[0].getter  # A decorator is given the function, not what it makes of it.
    found = tuple(filter(_flows, widening.generalise(value)))
    return found if len(found) <= MAX_UNION else known(widening.limit(world, found))


class _Flow:
    def __init__(self, frame: frames.Frame) -> None:
        self.frame = frame
        self.world = frame.world
        self.found: Found = set()
        self._followers = frameworks.used(frame.world).followers
        self._idle: set[Ref] = set()  # The callees to which nothing flows, whatever is passed.

    def follow(self, operation: Operation) -> None:
        frame = self.frame
        node = frame.nodes[operation.ref]
        if operation.action == "operator":
            self._operator(operation)
        elif type(node) is nodes.Call:
            if (name := watched_name(frame.nodes, operation)) in self._followers:
                self._watched(Call(frame, node, name))
            if node.callee in self._idle:
                return
            callee = frame.value(node.callee)
            reach = targets.reach(self.world, callee)
            reached = reach.targets
            if reach.is_open:
                reached = guesses.for_call(frame, node, only_probable=True).probable
            if reached:
                self.call(reached, frame.arguments(node))
                self._label(reached, node)
            if operation.action == "decorate" and reach.targets:
                self._wrapped_method(callee, node.arguments[0])
            if not reach.targets or reach.outside:
                is_followed = self.outside_call(callee, node)
                if not (is_followed or reach.targets or reach.is_open):
                    self._idle.add(node.callee)
        elif type(node) is nodes.Attribute:
            self._assignment(node, operation.other)

    def _label(self, reached: tuple[Target, ...], call: nodes.Call) -> None:
        """Note the name in `register("a", function)`, or in `@register("a")`."""
        frame, world = self.frame, self.world
        subject: Value = ()
        if type(options := frame.nodes[call.callee]) is nodes.Call and len(call.arguments) == 1:
            subject, call = frame.value(call.arguments[0]), options
            reached = targets.reach(world, frame.value(call.callee)).targets
        elif len(call.arguments) + len(call.keywords) < 2:
            return
        for target in reached if len(reached) <= MAX_UNION else ():
            if target.function and registries.keys_of(world, target.id):
                listed = returns.unbound_parameters(world.header(target.id), target.function)
                given = frame.arguments(call)
                self.found.update(registries.labels(world, target.id, listed, given, subject))

    def _watched(self, call: Call) -> None:
        for framework in self._followers[call.name]:
            self.found.update(framework.follow(call))
            for run, arguments in framework.passes(call):
                self.call(targets.reach(self.world, run).targets, arguments)

    def _wrapped_method(self, decorator: Value, ref: Ref) -> None:
        """Calls go to a method as written, but its wrapper is given the receiver too."""
        frame, world = self.frame, self.world
        node = frame.nodes[ref]
        assert type(node) is nodes.Definition
        scope = world.header(id_of(frame.path, node.scope))
        if scope.kind == "method" and not {"staticmethod", "classmethod"} & set(scope.traits):
            wrappers = targets.reach(world, decorators.wrappers_of(world, decorator)).targets
            self.call(wrappers, Arguments(((Instance(id_of(frame.path, scope.parent), True),),)))

    def _operator(self, operation: Operation) -> None:
        frame = self.frame
        given = frame.nodes[operation.other]
        assert type(given) is nodes.Display
        receiver = frame.value(operation.ref)
        if (
            operation.name == "__setitem__"
            and type(frame.nodes[operation.ref]) is not nodes.Collection
        ):
            self.store(receiver, frame.value(given.items[0]), frame.value(given.items[1]))
        for atom in receiver:
            if type(atom) is Instance and (
                run := members.special(self.world, atom, operation.name)
            ):
                self.call(targets.reach(self.world, run).targets, Arguments(given.items, (), frame))

    def _assignment(self, node: nodes.Attribute, ref: Ref) -> None:
        frame, world = self.frame, self.world
        receiver = frame.value(node.target)
        if type(frame.nodes[node.target]) is not nodes.Receiver:
            self.write(receiver, node.name, frame.value(ref))
        for one in accessors.accessed(world, receiver, node.name, "setter").properties:
            given = Arguments([*one.arguments[1:2], ref], (), frame)
            self.call(targets.reach(world, one.setter).targets, given)

    def _put(self, key: Key[Atom], value: Value) -> None:
        self.found.update(map(key.put, _flowing(self.world, value)))

    def _put_entry(
        self, key: Key[Keyed] | Key[Passed], entry_key: ItemKey | None, value: Value
    ) -> None:
        for atom in _flowing(self.world, value):
            self.found.add(key.put(Keyed(entry_key, atom)))

    def call(self, reached: tuple[Target, ...], arguments: Arguments) -> None:
        if not (arguments.positional or arguments.keywords) or len(reached) > MAX_PASSED_TO:
            return
        world = self.world
        spread = None
        for target in reached:
            if target.function and not target.function.receiver and not target.shift:
                self._explicit_receiver(target.function, arguments)
            listed, wanted = _takers(world, target.function) if target.function else ((), None)
            if target.function and not wanted:
                continue
            spread = spread or arguments.spread()
            given = spread.shifted(target.shift) if target.shift else spread
            if wanted is None:
                self._fields(target.id, given)
                continue
            for match in given.match(listed):
                if not (key := wanted.get(match.parameter)):
                    continue
                if match.key is None:
                    self.found.update(map(key.put, self._passed(match.argument)))
                elif widening.reaches_workspace(value := given.value(match.argument)):
                    self._put_entry(key, match.key, value)

    def _explicit_receiver(self, function: Function, arguments: Arguments) -> None:
        """`Cart.total(quote)` gives a method a `self` of any class."""
        header = self.world.header(function.id)
        if header.kind == "method" and header.parameters:
            for atom in arguments.at(0) or arguments.named(header.parameters[0].name):
                if type(atom) is Instance:
                    self.found.update(borrowing.lent_to(self.world, atom.id, (function,)))

    def _passed(self, argument: Argument) -> tuple[Passed, ...]:
        if isinstance(argument, tuple):
            return _flowing(self.world, argument)
        frame = self.frame
        node = frame.nodes[argument]
        if type(node) in _LITERALS:
            return ()
        if type(node) is nodes.Argument:
            function = id_of(frame.path, node.scope)
            if parameters.is_plain(self.world, function, node.name):
                return (HandedOn(function, node.name),)
        return _flowing(self.world, frame.value(argument))

    def _fields(self, class_id: Id, arguments: Arguments) -> None:
        if targets.generated_init(self.world, class_id):
            mro = reversed(hierarchy.mro_of(self.world, class_id))
            headers = [self.world.header(owner) for owner in mro if is_workspace(owner)]
            fields = dict.fromkeys(name for header in headers for name in header.fields)
            for name, one in (
                *zip(fields, arguments.positional, strict=False),
                *arguments.keywords,
            ):
                self.write((Instance(class_id),), name, arguments.value(one))

    def outside_call(self, callee: Value, call: nodes.Call) -> bool:
        """Follow the standard-library calls that store a value or hand it on, if this is one."""
        frame, is_followed = self.frame, False
        for atom in callee:
            if type(atom) is Method and atom.name in _METHODS:
                self._outside_method(atom, frame.arguments(call))
                is_followed = True
            elif type(atom) is Outside and atom.name in _FUNCTIONS:
                self._outside_function(atom.name, frame.arguments(call))
                is_followed = True
        method = frame.nodes[call.callee]
        if type(method) is nodes.Call:  # `@f.register(int)`
            method = frame.nodes[method.callee]
        if type(method) is not nodes.Attribute or method.name != "register":
            return is_followed
        for atom in frame.value(method.target) if call.arguments else ():
            if type(atom) is Function and decorators.is_dispatcher(atom):
                given = frame.value(call.arguments[-1])
                functions = tuple(Function(f.id) for f in given if type(f) is Function)
                self._put(channels.REGISTERED.at(atom.id), functions)
        return True

    def _outside_function(self, name: str, arguments: Arguments) -> None:
        world = self.world
        if name == "builtins.setattr":
            for attribute in arguments.at(1):
                if type(attribute) is Text:
                    self.write(arguments.at(0), str(attribute.value), arguments.at(2))
        elif name in _TAKES_ARGUMENTS or name == "types.MethodType":
            self.call(targets.reach(world, arguments.at(0)).targets, arguments.shifted(-1))
        elif name in _INSERTS:
            self.store(arguments.at(0), UNKNOWN, arguments.at(1))
        elif name in _TAKES_TARGET:
            rows = [atom for atom in arguments.named("args") if type(atom) is Builtin]
            for row in rows:
                reached = targets.reach(world, arguments.named("target")).targets
                self.call(reached, Arguments(row.items or row.arguments))
        elif name in _TAKES_ELEMENTS or name in _TAKES_KEY:
            callback = arguments.at(0) if name in _TAKES_ELEMENTS else arguments.named("key")
            if reached := targets.reach(world, callback).targets:
                items = containers.elements(world, arguments.at(_TAKES_ELEMENTS.get(name, 0)))
                self.call(reached, Arguments((items,)))

    def _outside_method(self, method: Method, arguments: Arguments) -> None:
        name, world = method.name, self.world
        if name in _SUBMITS:
            self.call(targets.reach(world, arguments.at(0)).targets, arguments.shifted(-1))
        elif name == "sort" and (reached := targets.reach(world, arguments.named("key")).targets):
            self.call(reached, Arguments((containers.elements(world, (method.receiver,)),)))
        if name in _SHIFTS and type(table := method.receiver) is Builtin and table.name == LIST:
            if table.keys and table.origin:
                self.found.add(channels.CONTENTS.at(table.origin).put(Keyed(None, NONE[0])))
        elif name in _ADDS_ONE or name in _ADDS_ALL or name in _SETS:
            self._addition(method, arguments)

    def _addition(self, method: Method, arguments: Arguments) -> None:
        name, world = method.name, self.world
        receiver = library.as_builtin(world, method.receiver, method.owner)
        if receiver is None or not receiver.origin:
            return
        key = channels.CONTENTS.at(receiver.origin)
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
            if type(atom) is Instance:
                atom = library.as_builtin(self.world, atom) or atom
            if type(atom) is Builtin and atom.origin:
                key = channels.CONTENTS.at(atom.origin)
                constant = index[0].value if len(index) == 1 and type(index[0]) is Text else None
                is_keyed = library.is_mapping(atom.name)
                is_telling = is_keyed and widening.reaches_workspace(value)
                held = containers.held_by(atom, value)
                self._put_entry(key, constant if is_telling else None, held)
                if is_keyed and widening.reaches_workspace(index):
                    self._put_entry(key, containers.AS_KEY, index)

    def write(self, receiver: Value, name: str, value: Value) -> None:
        """`receiver.name = value`, from outside the receiver's class."""
        project_of = self.world.projects.of
        owners = [atom.id for atom in receiver if isinstance(atom, (Instance, Class, Function))]
        for owner in owners:
            self._put_entry(channels.WRITES.at(project_of(owner), name), owner, value)
        for module in (atom for atom in receiver if type(atom) is Module):
            self._put(channels.REBINDINGS.at(id_of(module.source, model.MODULE), name), value)
        if not widening.reaches_workspace(value):
            return
        # A function is no state: it patches one object, and the package's others keep their own.
        state = tuple([atom for atom in value if type(atom) is not Function])
        for package in filter(None, (outside.maker(a) for a in receiver if type(a) is Outside)):
            self._put_entry(channels.STATE.at("", name), package, state)
        if not known(receiver):
            key = channels.WRITES.at(project_of(self.frame.path), name)
            self._put_entry(key, None, value)


@remembered
def _takers(
    world: World, function: Function
) -> tuple[tuple[model.Parameter, ...], dict[str, Key[Passed]]]:
    """The parameters that a call fills, and the keys of those whose type leaves something open."""
    listed = returns.unbound_parameters(world.header(function.id), function)
    names = [one.name for one in listed if parameters.is_open(world, function.id, one.name)]
    return listed, {name: channels.ARGUMENTS.at(function.id, name) for name in names}


# Their answers are of no use once the rounds are over.
ONLY_FOR_FLOWS = passing_operations, contributions, _flowing, _takers
