"""Find the variable that a name or an attribute stands for, without working out what it holds."""

from __future__ import annotations

from typing import NamedTuple

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, NodeTable, Ref

from ..model.ids import Id, id_of
from ..model.values import Module, Outside
from ..model.world import World
from . import hierarchy, imports, modules, stars, subclasses

_SHORT_CHAIN = 8


class Variable(NamedTuple):
    scope: Id  # Its module or class.
    name: str


class Found(NamedTuple):
    variables: tuple[Variable, ...] = ()
    is_sure: bool = True  # It can be nothing else.


@remembered
def in_module(world: World, module: Module, name: str) -> Found:
    """Follow imports, as `imports.module_attribute` does."""
    return _followed(world, [(module, name)])


@remembered
def before_binding(world: World, path: str, name: str) -> Found:
    """What a name means in a module's own code, above its first assignment there."""
    found = _followed(world, _starred(world, path, name))
    return found if found.variables else in_module(world, Module(path), name)


def imported(world: World, path: str, node: nodes.Import) -> Found:
    sources = modules.find(world, path, node.module, node.level)
    if len(sources) == 1:
        return in_module(world, sources[0], node.name) if type(sources[0]) is Module else Found()
    found = _followed(world, [(one, node.name) for one in sources if type(one) is Module])
    return Found(found.variables, is_sure=False)


def _starred(world: World, path: str, name: str) -> list[tuple[Module | Outside, str]]:
    sources = stars.offering(world, path, name)
    return [(one, name) for one in sources if type(one) is not Outside or _may_have(one, name)]


def _may_have(module: Outside, name: str) -> bool:
    is_listed = not module.name.startswith("_") and stdlib.lookup(module.name)
    return not is_listed or bool(stdlib.lookup(f"{module.name}.{name}"))


def _followed(world: World, pending: list[tuple[Module | Outside, str]]) -> Found:
    """The last star import is tried first, and the first binding that is sure ends the search."""
    found: list[Variable] = []
    seen = set()
    is_exhaustive = False
    has_rival = False  # The name may also mean a definition, or something outside.
    while pending:
        module, name = step = pending.pop()
        if isinstance(module, Outside):
            has_rival = True
            continue
        if step in seen or not module.source:
            continue
        seen.add(step)
        if len(seen) > _SHORT_CHAIN and not pending:
            module, name = imports.far_end(world, module, name)
        path = module.source
        binding = world.binding(scope := id_of(path, MODULE), name)
        if binding.member == ABSENT or binding.assigned != ABSENT:
            pending += (sources := _starred(world, path, name))
            if sources and (binding.member != ABSENT or world.exports(path).has_conditional_star):
                is_exhaustive = True
        if binding.member == ABSENT:
            continue
        if binding.is_variable:
            found.append(Variable(scope, name))
        # `X = imported` makes a variable of its own. `try: from a import X` stays an import.
        origins = []
        for node in _ways(world.nodes(path), binding.member):
            if type(node) is not nodes.Import or not node.name:
                has_rival |= not binding.is_variable
            elif node.name == name or not binding.is_variable:
                homes = modules.find(world, path, node.module, node.level)
                origins += [(one, node.name) for one in homes if type(one) is Module]
                has_rival |= not binding.is_variable and Outside in map(type, homes)
        pending += origins
        is_exhaustive = is_exhaustive or len(origins) > 1
        if not origins and not is_exhaustive:
            break
    return Found(tuple(dict.fromkeys(found)), len(found) == 1 and not (is_exhaustive or has_rival))


def _ways(table: NodeTable, ref: Ref) -> list[nodes.Import | nodes.Definition]:
    """The imports and definitions among the ways in which a name is bound."""
    found: list[nodes.Import | nodes.Definition] = []
    pending, seen = [ref], set()
    while pending:
        if (ref := pending.pop()) not in seen:
            seen.add(ref)
            node = table[ref]
            if type(node) is nodes.Choice:
                pending += node.options
            elif type(node) is nodes.Import or type(node) is nodes.Definition:
                found.append(node)
    return found


@remembered
def in_class(world: World, class_id: Id, is_open: bool, name: str) -> Found:
    """The nearest class's. Queries take a subclass's variable of that name to be the same one."""
    mro = hierarchy.mro_of(world, class_id)
    owners = hierarchy.owners(world, mro, name)
    having = {owners.first, *owners.assigners}
    nearest = next((one for one in hierarchy.inside(mro) if one in having), None)
    is_own = nearest is not None and world.binding(nearest, name).is_variable
    others: list[Id] = []
    if is_open and not is_own:
        others += [one.owner for one in subclasses.redefiners(world, class_id, name)]
    if is_open and name in hierarchy.protocol_members(world, class_id):
        others += subclasses.implementers(world, class_id, name)
    scopes = [nearest] if nearest and is_own else []
    scopes += [one for one in others if world.binding(one, name).is_variable]
    return Found(tuple([Variable(scope, name) for scope in dict.fromkeys(scopes)]), not others)


@remembered
def is_field(world: World, project: str, name: str) -> bool:
    """Whether any class of a project has a variable of this name."""
    owners = hierarchy.definers(world, project, name)
    return any(world.binding(owner, name).is_variable for owner in owners)
