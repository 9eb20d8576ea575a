"""Which functions are stored where, and so what a call through a pointer may run.

A slot is a variable, a field of every object of a class, a parameter or a function's result. A
container is one slot with all that it holds. The order of stores is ignored.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from indexer.graph.rows import Outcome, SymbolId
from indexer.incremental.memo import remembered
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Arguments, Ref

from ..model import library
from ..model.channels import STORED, Declaration, Function, Source, qualified_name
from ..model.types import UNKNOWN, Entity, Type, pointee
from ..model.world import World
from ..names import classes
from ..names.functions import function_of, signature
from ..names.grading import Reach, Target, graded
from .body import Body, Store
from .sites import PointerCall

_MAX_STEPS = 400  # Expressions that one value is traced through, inside its function.
_FIELD, _ANY_OBJECT = "field|", "any|"  # What these kinds of slot start with.
_RESULT = -1  # As a parameter's position.


def slot_of(variable: Declaration, is_member: bool) -> str:
    """A global's declarations in several files are one slot."""
    place = variable.path if variable.is_internal or is_member else ""
    return f"{_FIELD * is_member}{place}|{qualified_name(variable)}"


def _namesakes(field: str) -> str:
    """Holds the slots of all the fields of this name, for an object of unknown type."""
    return f"{_ANY_OBJECT}{field}"


def parameter_slot(function: SymbolId, position: int) -> str:
    return f"{function.path}|{function.qualified_name}|{function.ordinal}|{position}"


def can_hold_function(type_: Type) -> bool:
    return type_.sort == "function" or any(map(can_hold_function, type_.arguments))


@remembered
def _receiving(world: World, function: Function) -> tuple[int, ...]:
    """The positions of the parameters that a function can be passed for."""
    parameters = signature(world, function).parameters
    return tuple(
        at
        for at, one in enumerate(parameters)
        if can_hold_function(one)
        or one.is_open
        or (one.sort == "outside" and not library.is_known(one))
    )


def passes(body: Body, chosen: Sequence[Entity], outcome: Outcome, arguments: Arguments) -> None:
    for position in _receiving(body.world, function_of(chosen[0])) if arguments else ():
        if arguments and position < len(arguments) and _is_function(body, arguments[position]):
            for one in outcome.candidates:
                body.stores.append(Store(parameter_slot(one.callee, position), arguments[position]))


def returns(body: Body, value: Ref) -> None:
    if body.function and _is_function(body, value):
        body.stores.append(Store(parameter_slot(body.function, _RESULT), value))


def _is_function(body: Body, ref: Ref) -> bool:
    """Whether a value is a function, or holds some."""
    if ref < 0:
        return False
    node = body.nodes[ref]
    if type(node) is nodes.Cast and _is_function(body, node.operand):
        return True
    if type(node) is nodes.Local and node.initialization == "parameter":
        return can_hold_function(body.type(ref)) or body.type(ref).sort == "parameter"
    return ref in body.held or can_hold_function(body.type(ref))


def assigns(body: Body, target: Ref, value: Ref) -> None:
    if value >= 0 and type(body.nodes[value]) is nodes.Braces:
        is_stored = bool(body.held)
    else:
        is_stored = _is_function(body, value)
    if not is_stored:
        return
    type_ = body.type(target)
    while (
        target >= 0 and target not in body.variables and type(body.nodes[target]) is not nodes.Local
    ):
        target = _origin(body, target)
    if variable := body.variables.get(target):
        slot = slot_of(variable.declaration, variable.owner is not None)
        body.stores += fills(body, slot, type_, value)
    elif target >= 0:
        for store in fills(body, "", type_, value):
            (body.stores if store.slot else body.assigned.setdefault(target, [])).append(store)


def fills(body: Body, slot: str, type_: Type, value: Ref, table: str = "") -> Iterator[Store]:
    """What a value, which may be in braces, puts in a slot or in the fields of its type."""
    node = body.nodes[value] if value >= 0 else None
    if type(node) is not nodes.Braces:
        if _is_function(body, value):
            yield Store(slot, value, table)
        return
    table = table or slot.rpartition("|")[2]
    if type_.sort == "class" and not type_.pointers and (fields := fields_of(body.world, type_)):
        at = 0
        for position, item in enumerate(node.items):
            name = node.fields[position] if node.fields else ""
            at = fields.index(name) if name in fields else at
            if at < len(fields) and (field := classes.field_named(body.world, type_, fields[at])):
                inner = classes.type_of_variable(body.world, field)
                yield from fills(body, slot_of(field.declaration, True), inner, item, table)
            at += 1
        return
    for position, item in enumerate(node.items):
        if type_.pointers:
            inner = pointee(type_)
        elif library.last(type_) in ("pair", "tuple"):
            inner = library.binding(type_, position)
        else:
            inner = library.element(type_) if type_.sort == "outside" else UNKNOWN
        yield from fills(body, slot, inner, item, table)


def fields_of(world: World, cls: Type) -> tuple[str, ...]:
    found = [one.declaration.spec for one in classes.members(world, cls, specs.FIELDS)]
    return found[0].names if found and isinstance(found[0], specs.Fields) else ()


def _origin(body: Body, ref: Ref) -> Ref:
    """The expression that this one is a part or another form of."""
    node = body.nodes[ref]
    if isinstance(node, nodes.Operator):
        return node.operands[0]
    if isinstance(node, nodes.Cast):
        return node.operand
    if isinstance(node, nodes.Binding):
        return node.whole
    if isinstance(node, nodes.Member | nodes.MethodCall):
        return node.receiver if ref not in body.variables else nodes.UNKNOWN
    if isinstance(node, nodes.Call | nodes.Construct) and node.arguments:
        outcome = body.outcomes.get(ref)
        is_wrapper = (
            not outcome or not outcome.candidates or outcome.kind in ("constructor", "macro")
        )
        return node.arguments[0] if is_wrapper else nodes.UNKNOWN
    return nodes.UNKNOWN


def sources(
    body: Body, ref: Ref, seen: set[Ref] | None = None, table: str = ""
) -> Iterator[Source]:
    seen = set() if seen is None else seen
    if ref < 0 or ref in seen or len(seen) > _MAX_STEPS:
        return
    seen.add(ref)
    body.type(ref)  # That finds the variable which it names.
    node = body.nodes[ref]
    for one in body.held.get(ref, ()):
        yield Source(one.function, "", one.arity, table)
    if variable := body.variables.get(ref):
        yield Source(None, slot_of(variable.declaration, variable.owner is not None))
    elif isinstance(node, nodes.Member | nodes.MethodCall) and body.type(node.receiver).is_open:
        name = node.name if isinstance(node.name, str) else node.name[-1].name
        yield Source(None, _namesakes(name))
    for store in body.assigned.get(ref, ()):
        yield from sources(body, store.value, seen, store.collection or table)
    if isinstance(node, nodes.Local) and node.initialization == "parameter":
        if body.function and (position := position_of(body, ref)) is not None:
            yield Source(None, parameter_slot(body.function, position))
    elif isinstance(node, nodes.Local) and node.initialization == "element":
        yield from sources(body, node.arguments[0], seen, table)
    elif isinstance(node, nodes.Either):
        yield from sources(body, node.first, seen, table)
        yield from sources(body, node.second, seen, table)
    elif (outcome := body.outcomes.get(ref)) and ref not in body.held:
        for candidate in outcome.candidates if outcome.syntax == "call" else ():
            yield Source(None, parameter_slot(candidate.callee, _RESULT))
    yield from sources(body, _origin(body, ref), seen, table)


def position_of(body: Body, parameter: Ref) -> int | None:
    """None for a lambda's parameter."""
    position = 0
    for node in body.nodes[:parameter]:
        if type(node) is nodes.LambdaStart:
            return None
        position += type(node) is nodes.Local and node.initialization == "parameter"
    return position


def conclude(body: Body) -> None:
    """At the end of a body, when all that its locals hold is known."""
    for store in body.stores:
        for source in sources(body, store.value, table=store.collection):
            if source.slot != store.slot:
                body.sites.stored.add(STORED.at("", store.slot).put(source))
        if store.slot.startswith(_FIELD):
            key = STORED.at("", _namesakes(store.slot.rpartition("::")[2]))
            body.sites.stored.add(key.put(Source(None, store.slot)))
    for operation, name, callee, count in body.pointer_calls:
        found = tuple(dict.fromkeys(sources(body, callee)))
        body.sites.pointer_calls.append(PointerCall(operation, name, found, count))


@remembered
def _stored(world: World, slot: str) -> tuple[Source, ...]:
    return STORED.at("", slot).read(world)


@remembered
def pointer_outcome(
    world: World, name: str, start: tuple[Source, ...], count: int | None
) -> Outcome:
    pending, seen = list(start), set(start)
    for one in pending:
        held = _stored(world, one.slot) if one.slot else ()
        if one.slot.startswith(_ANY_OBJECT) and len(held) > 1:
            continue  # Several classes have such a field, and nothing says which is meant.
        fresh = [more for more in held if more not in seen]
        seen.update(fresh)
        pending += fresh
    targets = [
        Target(
            one.function,
            "collection_member" if one.collection else "argument_flow",
            None,
            one.collection or None,
        )
        for one in pending
        if one.function and (count is None or one.arity in (-1, count))
    ]
    candidates = graded(Reach(tuple(targets)), False, "assignment")
    return Outcome(
        name, "call", "function_pointer", candidates, None, None if targets else "unknown_callee"
    )
