"""Conventions that no analysis can see. Each module here with a `FRAMEWORK` is found by itself.

Invariant: a framework is consulted only in a workspace that uses it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts

from ..model import channels
from ..model.world import World
from .interface import Framework


@cache
def known() -> dict[str, Framework]:
    """By the name of its module."""
    names = sorted(module.name for module in iter_modules(__path__))
    modules = {name: import_module(f"{__name__}.{name}") for name in names}
    return {name: one.FRAMEWORK for name, one in modules.items() if hasattr(one, "FRAMEWORK")}


def contribute_uses(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    imports = (node for node in facts.nodes if type(node) is nodes.Import and not node.level)
    packages = {node.module.partition(".")[0] for node in imports}
    for name, framework in known().items():
        if framework.is_used_by(path, packages):
            yield channels.FRAMEWORKS.at("").put(name)


@remembered
def _used(world: World, root: str) -> list[Framework]:
    names = channels.FRAMEWORKS.at(root).read(world)
    return [framework for name, framework in known().items() if name in names]


def used(world: World) -> list[Framework]:
    return _used(world, "")


def watching_calls(world: World) -> list[Framework]:
    """Those in use that want to be shown each call."""
    unwatched = Framework.follow, Framework.callees
    return [one for one in used(world) if (type(one).follow, type(one).callees) != unwatched]
