"""What a parameter holds: its declared type, or what callers pass."""

from __future__ import annotations

from indexer.incremental.memo import inferred, remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Parameter
from indexer.languages.python.facts.nodes import ABSENT

from ..model import channels
from ..model.arguments import gathered
from ..model.channels import HandedOn, Keyed, Passed
from ..model.ids import Id, id_of, path_of
from ..model.limits import MAX_HANDED_ON
from ..model.values import BY_ARGUMENT, UNKNOWN, Atom, ItemKey, Value, known, union
from ..model.world import World
from . import frames, generics, stubs, typings, widening


def find(world: World, function: Id, name: str) -> Parameter:
    for parameter in world.header(function).parameters:
        if parameter.name == name:
            return parameter
    raise KeyError(name)


def argument(frame: frames.Frame, node: nodes.Argument) -> Value:
    world = frame.world
    function = id_of(frame.path, node.scope)
    if node.scope == frame.function:
        declared = declared_type(world, function, node.name)
        if declared is None or typings.has_hole(world, declared):
            given = frame.supplied(node.name)
            if given:
                return given if declared is None else typings.fill(_bare(declared), given)
    if frame.owner and (declared := declared_type(world, function, node.name)):
        return _for_receiver(frame, declared) or _from_any_caller(world, function, node.name)
    return _from_any_caller(world, function, node.name)


def _for_receiver(frame: frames.Frame, declared: Value) -> Value:
    """A type that depends on the class's type parameters, if the receiver settles them."""
    if not typings.has_variables(declared):
        return ()
    receiver = frame.supplied(frames.RECEIVER)
    solved = generics.for_receiver(frame.world, declared, id_of(frame.path, frame.owner), receiver)
    is_settled = any(getattr(atom, "arguments", ()) for atom in receiver)
    return solved if is_settled and not typings.has_hole(frame.world, solved) else ()


def _bare(declared: Value) -> Value:
    """Without type variables, for which an actual argument is the better answer."""
    return tuple(atom for atom in declared if not typings.has_variables((atom,))) or UNKNOWN


def declared_type(world: World, function: Id, name: str) -> Value | None:
    source = _annotated(world, function).get(name)
    return _annotation(world, source, name) if source else None


@remembered
def _annotated(world: World, function: Id) -> dict[str, Id]:
    """For each annotated parameter, the function or its stub, whichever has the annotation."""
    found = {}
    for source in filter(None, (stubs.stub_of(world, function), function)):
        for parameter in world.header(source).parameters:
            if parameter.annotation != ABSENT:
                found[parameter.name] = source
    return found


@inferred(on_exhaustion=UNKNOWN)
def _annotation(world: World, function: Id, name: str) -> Value:
    parameter = find(world, function, name)
    value = typings.declared(frames.Frame(world, path_of(function)), parameter.annotation)
    return gathered(parameter, {}, value) if parameter.kind in ("*", "**") else value


@inferred(on_exhaustion=UNKNOWN)
def default(world: World, function: Id, name: str) -> Value:
    return frames.Frame(world, path_of(function)).value(find(world, function, name).default)


def is_open(world: World, function: Id, name: str) -> bool:
    """Whether a parameter's declared type does not say all that matters."""
    declared = declared_type(world, function, name)
    return declared is None or typings.has_hole(world, declared)


@remembered
def _from_any_caller(world: World, function: Id, name: str) -> Value:
    parameter = find(world, function, name)
    declared = declared_type(world, function, name)
    if declared is not None:
        owner = id_of(path_of(function), world.header(function).parent)
        declared = generics.for_receiver(world, declared, owner, ())
        if not is_open(world, function, name):
            return declared
    if parameter.kind in ("*", "**"):
        entries = channels.ARGUMENTS.at(function, name).read(world)
        found = gathered(parameter, _by_key(world, entries), UNKNOWN) + BY_ARGUMENT
    else:
        passed = _handed_down(world, HandedOn(function, name))
        found = world.frameworks.argument(world, function, name)
        if known(passed):
            found = union((found, widening.limit(world, passed), BY_ARGUMENT))
    if declared is not None:
        return typings.fill(declared, found)
    return found or UNKNOWN


@remembered
def is_plain(world: World, function: Id, name: str) -> bool:
    """Whether a parameter holds only its default and what callers in the workspace pass."""
    if find(world, function, name).kind in ("*", "**"):
        return False
    return declared_type(world, function, name) is None and not world.frameworks.argument(
        world, function, name
    )


def _handed_down(world: World, start: HandedOn) -> Value:
    """What callers pass, and what they were passed. A loop, so a chain of calls costs no round."""
    found: list[Value] = []
    seen = {start}
    sources = [start]
    while sources:
        level, sources = sources, []
        for one in level:
            given, above = _passed(world, one)
            found.append(given)
            for source in above:
                if source not in seen:
                    seen.add(source)
                    sources.append(source)
        if len(seen) > MAX_HANDED_ON:
            found.append(UNKNOWN)
            break
    return union(found)


@remembered
def _passed(world: World, to: HandedOn) -> tuple[Value, tuple[HandedOn, ...]]:
    function, name = to.function, to.name
    atoms = channels.ARGUMENTS.at(function, name).read(world)
    given: Value = tuple([atom for atom in atoms if not isinstance(atom, (HandedOn, Keyed))])
    if find(world, function, name).default != ABSENT:
        given += default(world, function, name)
    return widening.limit(world, given), tuple([a for a in atoms if type(a) is HandedOn])


def _by_key(world: World, entries: tuple[Passed, ...]) -> dict[ItemKey, Value]:
    found: dict[ItemKey, list[Atom]] = {}
    for entry in entries:
        if type(entry) is Keyed and entry.key is not None:
            found.setdefault(entry.key, []).append(entry.atom)
    return {key: widening.limit(world, tuple(atoms)) for key, atoms in found.items()}
