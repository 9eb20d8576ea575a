"""Find the classes that have subclasses whose members cannot be listed."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE

from ..infer import containers, frames, hierarchy
from ..model import channels
from ..model.ids import id_of, is_workspace
from ..model.values import Atom, Class, Outside, Value
from ..model.world import World

_TYPE = nodes.Variable(MODULE, "type")
_MAKERS = ("new_class", "make_dataclass")


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    for base in _bases(frames.Frame(world, path), facts) if not world.is_test(path) else ():
        for one in hierarchy.mro_of(world, base.id) if type(base) is Class else ():
            if is_workspace(one):
                yield channels.UNSEEN_SUBCLASSES.at(one).put(True)


def _bases(frame: frames.Frame, facts: Facts) -> Iterator[Atom]:
    world = frame.world
    for key, scope in facts.scopes.items():
        # Of several possible bases, `hierarchy` knows the subclass under the first one only.
        if scope.bases and hierarchy.UNKNOWN_BASE in hierarchy.bases(world, id_of(frame.path, key)):
            yield from (a for v in map(frame.value, scope.bases) if len(v) > 1 for a in v)
    for operation in facts.operations:
        call = facts.nodes[operation.ref]
        if type(call) is nodes.Call and operation.action in ("call", "decorate"):
            yield from _subclassed_by(frame, operation.name, call)


def _subclassed_by(frame: frames.Frame, name: str, call: nodes.Call) -> Value:
    world, given, callee = frame.world, call.arguments, frame.nodes[call.callee]
    if name == "register" and type(callee) is nodes.Attribute and len(given) == 1:
        classes = (atom for atom in frame.value(callee.target) if type(atom) is Class)
        return tuple(one for one in classes if not hierarchy.has_attribute(world, one.id, name))
    bases = ABSENT
    if name in _MAKERS:
        second = given[1] if name == "new_class" and len(given) > 1 else ABSENT
        bases = dict(call.keywords).get("bases", second)
    elif len(given) == 3 and _is_metaclass(frame, call) and not _is_written_out(frame, call):
        bases = given[1]
    return containers.elements(world, frame.value(bases))


def _is_metaclass(frame: frames.Frame, call: nodes.Call) -> bool:
    callee = frame.nodes[call.callee]
    if callee == _TYPE or (type(callee) is nodes.Call and frame.nodes[callee.callee] == _TYPE):
        return True
    # Evaluating every callee with three arguments would be dear.
    if getattr(frame.nodes[call.arguments[1]], "type", "") != "tuple":
        return False
    for atom in frame.value(call.callee):
        if type(atom) is Class and hierarchy.inherits(frame.world, atom.id, "builtins.type"):
            return True
        entry = stdlib.lookup(atom.name) if type(atom) is Outside else None
        if entry and "builtins.type" in stdlib.ancestors(entry.name):
            return True
    return False


def _is_written_out(frame: frames.Frame, call: nodes.Call) -> bool:
    """Whether this is a `type(name, (base,), {"name": value})`, which `assignments` follows."""
    _, bases, members = (frame.nodes[ref] for ref in call.arguments)
    if frame.nodes[call.callee] != _TYPE or type(members) is not nodes.Display:
        return False
    keys = (frame.nodes[max(ref, OPAQUE)] for ref in members.keys)
    is_single = type(bases) is nodes.Display and len(bases.items) == 1
    return is_single and all(type(key) is nodes.Text for key in keys)
