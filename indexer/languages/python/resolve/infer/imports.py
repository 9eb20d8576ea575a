"""Find the definition behind a module's name."""

from __future__ import annotations

from typing import NamedTuple

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.known import MODULE_STRINGS
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT

from ..model.arguments import Arguments
from ..model.ids import id_of
from ..model.limits import MAX_RECORDED_CHAIN
from ..model.values import (
    BY_INFERENCE,
    MISSING,
    STR,
    UNKNOWN,
    Module,
    Outside,
    Text,
    Value,
    known,
    union,
)
from ..model.world import World
from . import attributes, calls, decorators, frames, modules, patches, stars

_SHORT_CHAIN, _LONGEST_LEAP = 8, 16


def imported(world: World, path: str, node: nodes.Import) -> Value:
    found: list[Value] = []
    for module in modules.find(world, path, node.module, node.level):
        if not node.name:
            found.append((module,))
        elif type(module) is Module:
            # In a package's own `__init__`, `from . import x` means the submodule.
            own = modules.submodule(world, module, node.name) if module.source == path else None
            found.append((own,) if own else module_attribute(world, module, node.name))
        else:
            is_outside = type(module) is Outside
            found.append(
                attributes.lookup(world, (module,), node.name) if is_outside else (module,)
            )
    return found[0] if len(found) == 1 else union(found)


@remembered
def global_value(world: World, path: str, name: str) -> Value:
    """What a name means in a module's code."""
    found = _defined(world, [_Step(Module(path), name)])
    if world.binding(id_of(path, MODULE), name).member != ABSENT and isinstance(found, tuple):
        return found
    return _or_builtin(world, path, name, found)


@remembered
def uncovered(world: World, path: str, name: str) -> Value:
    """What it means before the module binds it. A stub may use a name ahead of its definition."""
    sources = [_Step(source, name) for source in stars.offering(world, path, name)]
    found = _or_builtin(world, path, name, _defined(world, sources, is_exhaustive=True))
    return global_value(world, path, name) if found == MISSING else found


def _or_builtin(world: World, path: str, name: str, starred: Value | str) -> Value:
    found = starred if isinstance(starred, tuple) else ()
    if known(found) and not world.exports(path).has_conditional_star:
        return found
    if name in MODULE_STRINGS:
        return STR
    if stdlib.lookup(f"builtins.{name}"):
        return union((found, (Outside(f"builtins.{name}"),)))
    return found or ((Outside(f"{starred}.{name}"),) if starred else MISSING)


@remembered
def module_attribute(world: World, module: Module, name: str) -> Value:
    found = _defined(world, [_Step(module, name)])
    if isinstance(found, tuple) and found:
        return found
    if name in MODULE_STRINGS:
        return STR
    if found:
        return (Outside(f"{found}.{name}"),)
    if _has_hook(world, module):
        hook = frames.variable(world, id_of(module.source, MODULE), "__getattr__")
        return calls.result(world, hook, Arguments(((Text(name),),))) + UNKNOWN
    if not module.source and module.folders and (dotted := modules.namespace_name(world, module)):
        # An installed package outranks a plain folder of its name, such as `alembic/`.
        return (Outside(f"{dotted}.{name}"),)
    return MISSING


def _has_hook(world: World, module: Module) -> bool:
    return world.binding(id_of(module.source, MODULE), "__getattr__").member != ABSENT


class _Step(NamedTuple):
    module: Module | Outside
    name: str
    is_last_resort: bool = False  # Only a submodule of that name is left to try.


def _defined(world: World, pending: list[_Step], *, is_exhaustive: bool = False) -> Value | str:
    """Follow re-exports to a name's value. Failing that, name an outside module that may hold it.

    This is a loop, so a chain of imports of any length costs no depth. It ends at the first
    binding that is sure, and the last star import is tried first.
    """
    seen = set()
    found: list[Value] = []
    patched: list[Value] = []
    unread = ""
    while pending and (is_exhaustive or not found):
        module, name, is_last_resort = step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if type(module) is Outside:
            if stdlib.lookup(f"{module.name}.{name}"):
                found.append((Outside(f"{module.name}.{name}"),))
            elif module.name.startswith("_") or not stdlib.lookup(module.name):
                unread = unread or module.name  # The table lists a private module only in part.
            continue
        assert type(module) is Module
        if is_last_resort:
            if not found and (below := modules.submodule(world, module, name)):
                found.append((below,))
            continue
        # In a wide tree of star imports, other branches are waiting and no leap would pay.
        if len(seen) > _SHORT_CHAIN and pending and pending[-1].is_last_resort:
            module, name = far_end(world, module, name)
        pending.append(_Step(module, name, is_last_resort=True))
        if not (path := module.source):
            continue
        patched.append(patches.on_module(world, path, name))
        binding = world.binding(id_of(path, MODULE), name)
        ref = binding.member
        if ref == ABSENT or binding.assigned != ABSENT:
            sources = stars.offering(world, path, name)
            pending += [_Step(source, name) for source in sources]
            if ref != ABSENT or (sources and world.exports(path).has_conditional_star):
                is_exhaustive = True
        if ref == ABSENT:
            continue
        node = world.nodes(path)[ref]
        if type(node) is nodes.Definition:
            found.append(decorators.defined(world, id_of(path, node.scope)))
        elif origin := _reexported(world, path, node):
            pending.append(_Step(*origin))
        else:
            found.append(frames.variable(world, id_of(path, MODULE), name) or UNKNOWN)
    if not found and (unread or not any(patched)):
        return unread
    return union([*found, *patched, BY_INFERENCE if unread else ()])


def far_end(world: World, module: Module, name: str) -> tuple[Module, str]:
    """Skip a run of modules that only hand a name on, in leaps that its other users share."""
    here = module, name
    for level in range(_LONGEST_LEAP):
        here, before = _leap(world, *here, level), here
        if here == before:
            break
        if 2**level >= MAX_RECORDED_CHAIN:
            world.read_anything()
    return here


@remembered
def _leap(world: World, module: Module, name: str, level: int) -> tuple[Module, str]:
    """Where a name leads after at most 2 ** level such modules."""
    here, path = (module, name), module.source
    if level:
        half = _leap(world, module, name, level - 1)
        return half if half == here else _leap(world, *half, level - 1)
    binding = world.binding(id_of(path, MODULE), name)
    ref = binding.member
    if module.folders or binding.assigned != ABSENT or patches.is_patched(world, name):
        return here
    if ref != ABSENT:
        return _reexported(world, path, world.nodes(path)[ref]) or here
    source, *others = stars.star_sources(world, path) or UNKNOWN
    if type(source) is Module and not others and stars.offers(world, source, name):
        return source, name
    return here


def _reexported(world: World, path: str, node: nodes.Node) -> tuple[Module, str] | None:
    """The one module and name that a binding imports, if it is that plain."""
    if type(node) is not nodes.Import or not node.name:
        return None
    source, *others = modules.find(world, path, node.module, node.level)
    if others or type(source) is not Module or source.source == path or _has_hook(world, source):
        return None
    return source, node.name
