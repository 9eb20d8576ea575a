"""Evaluate a file's expression nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, final

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ..model import channels
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, path_of
from ..model.limits import MAX_NESTING
from ..model.values import (
    BY_ARGUMENT,
    BY_INFERENCE,
    MISSING,
    NONE,
    STR,
    UNKNOWN,
    Builtin,
    Class,
    Instance,
    Super,
    Template,
    Text,
    TypeVariable,
    Url,
    Value,
    known,
    union,
)
from ..model.world import World
from . import (
    attributes,
    calls,
    containers,
    decorators,
    generics,
    hierarchy,
    imports,
    narrowing,
    parameters,
    stubs,
    typings,
    urls,
    widening,
)

RECEIVER = ""  # Stands for `self` or `cls` among a context's parameter names.
EXACT = "="  # Starts the name of a parameter whose constants are wanted.

_CONSTANTS = {"None": NONE, **dict.fromkeys(("True", "False"), (Builtin("builtins.bool"),))}
_WRITTEN_OUT = (nodes.Collection, nodes.Display)

Context = tuple[tuple[str, Value], ...]


@final
class Need(Exception):
    """An answer depends on an argument that its context lacks. The caller supplies it and retries.

    Asking only for what is used lets most calls of a function share one answer.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Need) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)


class Frame:
    """One evaluation. With a context, `function` and `owner` have a caller to ask."""

    __slots__ = ("context", "function", "nesting", "nodes", "owner", "path", "values", "world")

    def __init__(
        self, world: World, path: str, context: Context = (), function: str = "", owner: str = ""
    ) -> None:
        self.world = world
        self.path = path
        self.nodes = world.nodes(path)
        self.context = dict(context)
        self.function = function
        self.owner = owner
        self.values: dict[Ref, Value] = {ABSENT: ()}
        self.nesting = 0

    def value(self, ref: Ref) -> Value:
        value = self.values.get(ref)
        if value is None:
            if self.nesting >= MAX_NESTING:
                return UNKNOWN
            node = self.nodes[ref]
            self.nesting += 1
            value = self.values[ref] = _HANDLERS[type(node)](self, node, ref)
            self.nesting -= 1
        return value

    def exact(self, ref: Ref) -> Value:
        """A value with its constants, even if it is an argument."""
        node = self.nodes[ref]
        if type(node) is nodes.Argument and node.scope == self.function:
            return self.supplied(EXACT + node.name) or self.value(ref)
        return self.value(ref)

    def supplied(self, name: str) -> Value:
        """What the caller gave. Empty if it cannot say."""
        if name not in self.context:
            raise Need(name)
        return self.context[name]

    def widen(self, ref: Ref, others: Value) -> None:
        """Let a node hold other objects too. Do so before evaluating anything."""
        self.values[ref] = union((self.value(ref), others))

    def arguments(self, call: nodes.Call) -> Arguments:
        return Arguments(call.arguments, call.keywords, self, False, call.origin)

    def through_cycle(self, ref: Ref, first: Value, complete: Callable[[], Value]) -> Value:
        """Evaluate a node that may lead back to itself, where it counts as `first`."""
        values = self.values
        values[ref] = first
        count = len(values)
        value = complete()
        if value != first:
            # What was worked out from `first` is too narrow. Other cycles stay, to bound the work.
            later = [values.popitem() for _ in range(len(values) - count)]
            for other, kept in later:
                if type(self.nodes[other]) is nodes.Loop:
                    values[other] = union((kept, BY_INFERENCE))
                elif type(self.nodes[other]) is nodes.Collection:
                    values[other] = kept
        return value


@inferred(on_exhaustion=UNKNOWN)
def variable(world: World, scope: Id, name: str) -> Value:
    """What a module's or enclosing function's variable holds."""
    value = Frame(world, path_of(scope)).value(world.binding(scope, name).member)
    # A variable that starts as None waits for another module to fill it.
    if NONE[0] in value and (given := channels.REBINDINGS.at(scope, name).read(world)):
        value = union((value, widening.limit(world, given), BY_ARGUMENT))
    return declared_in_stub(world, scope, name) or value


def declared_in_stub(world: World, scope: Id, name: str) -> Value:
    """The type that a stub declares for a module's or class's variable."""
    stub = stubs.stub_of(world, scope)
    if not stub or type(world.bound_node(stub, name)) is not nodes.Declared:
        return ()
    return known(Frame(world, path_of(stub)).value(world.binding(stub, name).member))


def _variable(frame: Frame, node: nodes.Variable, _ref: Ref) -> Value:
    if node.scope == MODULE:
        return imports.global_value(frame.world, frame.path, node.name)
    return variable(frame.world, id_of(frame.path, node.scope), node.name)


def _constant(_frame: Frame, node: nodes.Constant, _ref: Ref) -> Value:
    return _CONSTANTS.get(node.type) or (Builtin(f"builtins.{node.type}"),)


def _receiver(frame: Frame, node: nodes.Receiver, _ref: Ref) -> Value:
    if node.owner == frame.owner:
        kind = Class if node.is_class else Instance
        given = frame.supplied(RECEIVER)
        if len(given) == 1 and type(given[0]) is kind:
            return given
        objects = [a for a in given if type(a) is Class or type(a) is Instance]
        if objects:
            return tuple([kind(a.id, a.is_open, a.arguments) for a in objects])
    owner = id_of(frame.path, node.owner)
    return (Class(owner, True),) if node.is_class else _any_instance(frame.world, owner)


@remembered
def _any_instance(world: World, owner: Id) -> Value:
    return (Instance(owner, True), *hierarchy.made_by(world, owner))


def _loop(frame: Frame, node: nodes.Loop, ref: Ref) -> Value:
    def turned(start: Value) -> Value:
        def complete() -> Value:
            return widening.limit(frame.world, union((start, frame.value(node.later))))

        return frame.through_cycle(ref, start, complete)

    first = frame.value(node.first)
    value = turned(first)
    if value == first or not widening.reaches_workspace(value):
        return value
    again = turned(value)
    return value if again == value else union((again, BY_INFERENCE))  # It may grow on.


def _inherited(frame: Frame, node: nodes.Inherited, ref: Ref) -> Value:
    owner = id_of(frame.path, node.owner)
    given = frame.supplied(RECEIVER) if frame.owner == node.owner else ()
    receivers = [atom for atom in given if type(atom) is Instance or type(atom) is Class]
    above = tuple([Super(owner, one) for one in receivers or [Instance(owner, True)]])
    found = attributes.lookup(frame.world, above, node.name)
    return () if found == MISSING else found


def _interrupted(frame: Frame, node: nodes.Interrupted, _ref: Ref) -> Value:
    managers = frame.value(node.manager)
    may_swallow = any(containers.may_swallow(frame.world, atom) for atom in managers)
    return frame.value(node.value) if may_swallow else ()


def _stored(frame: Frame, node: nodes.Stored, _ref: Ref) -> Value:
    value = frame.value(node.value)
    if not widening.reaches_workspace(value):
        return value
    is_sole = all(atom in value or atom == NONE[0] for atom in frame.value(node.attribute))
    return value if is_sole else union((value, BY_INFERENCE))


def _declared(frame: Frame, node: nodes.Declared, _ref: Ref) -> Value:
    declared = typings.declared(frame, node.annotation)
    written = frame.nodes[max(node.value, 0)]
    if (
        node.is_local
        and type(written) is nodes.Call
        and not any(getattr(atom, "arguments", ()) for atom in declared)
    ):
        # A new object's own class says more than the variable's type does.
        callee = frame.value(written.callee)
        if callee and all(type(atom) is Class and not atom.is_open for atom in callee):
            return frame.value(node.value)
    if declared == STR and type(written) is nodes.Text and str(written.value).startswith("/"):
        return (Url(str(written.value)),)  # A prefix of routes, as a class of settings has it.
    if typings.has_variables(declared):
        receiver = frame.supplied(RECEIVER) if frame.owner else ()
        owner = id_of(frame.path, frame.owner)
        declared = generics.for_receiver(frame.world, declared, owner, receiver)
    if not typings.has_hole(frame.world, declared):
        # A table that is written out says more than the type of its entries does.
        table = frame.value(node.value) if type(written) in _WRITTEN_OUT else ()
        return table if table and all(getattr(a, "holds_code", False) for a in table) else declared
    return typings.fill(declared, frame.value(node.value))


def _type_parameter(frame: Frame, node: nodes.TypeParameter, _ref: Ref) -> Value:
    bound = frame.nodes[max(node.bound, 0)]
    refs = bound.items if type(bound) is nodes.Display else (node.bound,)
    return (TypeVariable(node.name, union([typings.declared(frame, ref) for ref in refs])),)


_HANDLERS: dict[type, Callable[[Frame, Any, Ref], Value]] = {
    nodes.Opaque: lambda frame, node, ref: UNKNOWN,
    nodes.Constant: _constant,
    nodes.Text: lambda frame, node, ref: (Text(node.value),),
    nodes.Template: lambda frame, node, ref: (Template(node.prefix, node.suffix),),
    nodes.Variable: _variable,
    nodes.Import: lambda frame, node, ref: imports.imported(frame.world, frame.path, node),
    nodes.Definition: lambda frame, node, ref: decorators.defined(
        frame.world, id_of(frame.path, node.scope)
    ),
    nodes.Argument: lambda frame, node, ref: parameters.argument(frame, node),
    nodes.Receiver: _receiver,
    nodes.Attribute: lambda frame, node, ref: attributes.attribute(
        frame.world, frame.value(node.target), node.name
    ),
    nodes.Call: lambda frame, node, ref: calls.result(
        frame.world, frame.value(node.callee), frame.arguments(node)
    ),
    nodes.Subscript: lambda frame, node, ref: containers.subscript(frame, node),
    nodes.Choice: lambda frame, node, ref: union([frame.value(one) for one in node.options]),
    nodes.Loop: _loop,
    nodes.Display: lambda frame, node, ref: containers.display(frame, node),
    nodes.Collection: lambda frame, node, ref: containers.collection(frame, node, ref),
    nodes.Derived: lambda frame, node, ref: containers.derived(
        frame.world, node.step, frame.value(node.source)
    ),
    nodes.Unpacked: lambda frame, node, ref: containers.unpacked(
        frame.world, frame.value(node.source), node.index
    ),
    nodes.Binary: lambda frame, node, ref: calls.binary(frame, node),
    nodes.Declared: _declared,
    nodes.Narrowed: lambda frame, node, ref: narrowing.narrowed(
        frame.world, frame.value(node.value), frame.value(node.classes), node.passed, node.is_class
    ),
    nodes.TypeParameter: _type_parameter,
    nodes.Uncovered: lambda frame, node, ref: imports.uncovered(frame.world, frame.path, node.name),
    nodes.Inherited: _inherited,
    nodes.Interrupted: _interrupted,
    nodes.Stored: _stored,
    nodes.Formatted: lambda frame, node, ref: urls.formatted(frame, node),
    nodes.Provided: lambda frame, node, ref: frame.world.frameworks.in_template(frame, node),
    nodes.Dotted: lambda frame, node, ref: frame.world.frameworks.in_template(frame, node),
}
