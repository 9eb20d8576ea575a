"""Resolve one file's uses of variables and fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from indexer.graph.rows import Use
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Mention, Operation
from indexer.languages.python.forms import is_template
from indexer.vocabulary import Access, Confidence

from .. import frameworks
from ..frameworks.calls import Call
from ..frameworks.interface import NamedVariable
from ..infer import overriding, variables
from ..infer.frames import Frame
from ..infer.variables import Found, Variable
from ..model.ids import id_of, symbol_of
from ..model.values import BY_INFERENCE, NONE, Class, Instance, Module, Outside, Super, Value
from ..model.world import World
from . import fields

Uses = tuple[Use, ...]

_ACCESS: dict[str, Access] = {"read": "read", "write": "write", "erase": "delete"}
_DOTTED = ("name.name", "attribute")


def of_operations(frame: Frame, operations: list[Operation]) -> list[Uses]:
    """`frame` has resolved their sites, so it knows their receivers already."""
    return list(map(_UseResolver(frame).of_operation, operations))


@remembered
def of_mentions(world: World, path: str) -> list[Uses]:
    facts, resolver = world.facts(path), _UseResolver(Frame(world, path))
    declared = resolver.declared(facts)
    return [
        resolver.of_mention(one)
        + (declared.get((one.scope, one.name), ()) if one.access == "write" else ())
        for one in facts.mentions
    ]


class _UseResolver:
    def __init__(self, frame: Frame) -> None:
        self._frame, self._world = frame, frame.world
        self._project = frame.world.projects.of(frame.path)
        self._frameworks = frameworks.used(frame.world)
        # Any code may render a template with any context.
        self._doubt = BY_INFERENCE if is_template(frame.path) else ()

    def of_mention(self, mention: Mention) -> Uses:
        world, path, name = self._world, self._frame.path, mention.name
        if mention.imported != nodes.ABSENT:
            node = self._frame.nodes[mention.imported]
            assert type(node) is nodes.Import
            found = variables.imported(world, path, node)
        elif mention.scope != MODULE or mention.access == "write":
            scope = id_of(path, mention.scope)
            found = Found((Variable(scope, name),) * world.binding(scope, name).is_variable)
        elif mention.is_early:
            found = variables.before_binding(world, path, name)
        else:
            found = variables.in_module(world, Module(path), name)
        return _graded(found, mention.access) if found.variables else ()

    def of_operation(self, operation: Operation) -> Uses:
        action, frame = operation.action, self._frame
        frame.nesting = 0
        if action in _ACCESS:
            return self._attribute(frame.nodes[operation.ref], _ACCESS[action])
        if action != "call" and action != "decorate":
            return ()
        node = frame.nodes[operation.ref]
        assert type(node) is nodes.Call
        found: Uses = ()
        if operation.spelling in _DOTTED:
            found = self._attribute(frame.nodes[node.callee], "call")
        if action == "call" and (node.arguments or node.keywords):
            found += self._named_by(node, operation.name)
        return found

    def _attribute(self, node: nodes.Node, access: Access) -> Uses:
        # What its scope has assigned to or tested is wrapped in what that tells.
        while type(node) is not nodes.Attribute:
            match node:
                case nodes.Stored(inner) | nodes.Narrowed(inner) | nodes.Loop(inner):
                    node = self._frame.nodes[inner]
                case nodes.Choice(options):
                    node = self._frame.nodes[options[0]]
                case _:
                    return ()
        receiver = self._frame.value(node.target) + self._doubt
        return _on(self._world, self._project, receiver, node.name, access)

    def _named_by(self, node: nodes.Call, name: str) -> Uses:
        callee = self._frame.value(node.callee)
        constructs = Class in map(type, callee)
        namers = self._frameworks.namers.get(name, ())
        if not (constructs or namers or name in fields.NAMING):
            return ()
        call = Call(self._frame, node, name)
        named = list(fields.constructed(call, callee))
        if name in fields.NAMING:
            named += fields.named(call)
        for framework in namers:
            named += _doubted(framework.variables_named(call))
        return self._resolved(named)

    def declared(self, facts: Facts) -> dict[tuple[str, str], Uses]:
        """What frameworks find named in the value of a variable, by its scope and name."""
        found: dict[tuple[str, str], Uses] = {}
        for framework in self._frameworks.all:
            for key, name, named in framework.variables_listed(self._frame, facts):
                found[key, name] = found.get((key, name), ()) + self._resolved(_doubted([named]))
        return found

    def _resolved(self, named: Iterable[NamedVariable]) -> Uses:
        return tuple([use for one in named for use in _on(self._world, self._project, *one)])


def _doubted(named: Iterable[NamedVariable]) -> Iterator[NamedVariable]:
    """What only a framework's convention says is at most probable."""
    return (one._replace(owner=one.owner + BY_INFERENCE) for one in named)


@remembered
def _on(world: World, project: str, receiver: Value, name: str, access: Access) -> Uses:
    found: list[Found] = []
    is_unknown = False
    for atom in receiver:
        if type(atom) is Super:
            atom = atom.receiver
        if type(atom) is Instance or type(atom) is Class:
            found.append(variables.in_class(world, atom.id, atom.is_open, name))
        elif type(atom) is Module:
            found.append(variables.in_module(world, atom, name))
        elif type(atom) is Outside and (homed := _in_frameworks(world, atom, name)):
            found.append(Found(homed, is_sure=False))
        elif atom != NONE[0]:
            found.append(Found(is_sure=False))
            is_unknown = is_unknown or overriding.may_have_any(world, atom, name)
    distinct = tuple(dict.fromkeys(one for some in found for one in some.variables))
    is_sure = len(distinct) == 1 and all(some.is_sure and some.variables for some in found)
    uses = _graded(Found(distinct, is_sure), access)
    if is_unknown and variables.is_field(world, project, name):
        uses += (Use(None, name, access, "possible"),)
    return uses


def _in_frameworks(world: World, receiver: Outside, name: str) -> tuple[Variable, ...]:
    homes = (
        home
        for framework in frameworks.used(world).all
        for home in framework.variable_homes(world, receiver, name)
    )
    return tuple([Variable(home, name) for home in homes if world.binding(home, name).is_variable])


def _graded(found: Found, access: Access) -> Uses:
    confidence: Confidence = "certain" if found.is_sure else "probable"
    return tuple(
        [Use(symbol_of(scope), name, access, confidence) for scope, name in found.variables]
    )
