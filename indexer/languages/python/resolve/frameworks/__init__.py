"""Conventions that no analysis can see. Each module here with a `FRAMEWORK` is found by itself.

Invariant: a framework is consulted only in a workspace that uses it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts

from ..infer.frames import Frame
from ..model import channels, rounds
from ..model.world import Hooks, World
from .calls import Call, watched_name
from .interface import Framework

_CONTRIBUTING = {
    rounds.DEFINITIONS_ROUND: Framework.contribute,
    **dict.fromkeys(range(rounds.FIRST_FLOW_ROUND, rounds.LAST_FLOW_ROUND + 1), Framework.supply),
    rounds.REGISTRATIONS_ROUND: Framework.declare,
    rounds.PUBLICATIONS_ROUND: Framework.publish,
}


Contributor = Callable[[World, str, Facts], Iterable[Contribution]]
ByName = dict[str, list[Framework]]


@cache
def known() -> dict[str, Framework]:
    """By the name of its module. A large framework is a package of several."""
    names = sorted(module.name for module in walk_packages(__path__, f"{__name__}."))
    modules = {name.removeprefix(f"{__name__}."): import_module(name) for name in names}
    return {name: one.FRAMEWORK for name, one in modules.items() if hasattr(one, "FRAMEWORK")}


class InUse:
    """The frameworks that a workspace uses, sorted by what each wants to be asked."""

    def __init__(self, frameworks: list[Framework]) -> None:
        self.all = frameworks
        self.hooks = Hooks(frameworks)
        self.followers = self._by_name("followed")
        self.registrars = self._by_name("registering")
        self.namers = self._by_name("naming")
        self.watchers = self._by_name("dispatching")
        self.contributors: dict[int, tuple[Contributor, ...]] = defaultdict(tuple)
        for number, hook in _CONTRIBUTING.items():
            having = (one for one in frameworks if getattr(type(one), hook.__name__) is not hook)
            self.contributors[number] = tuple(getattr(one, hook.__name__) for one in having)

    def watchers_in(self, world: World, path: str) -> ByName:
        found = self.watchers
        for framework in self.all:
            for name in framework.dispatching_in(world, path) - framework.dispatching:
                found = found | {name: [*found.get(name, ()), framework]}
        return found

    def _by_name(self, names: str) -> ByName:
        found: ByName = {}
        for framework in self.all:
            for name in getattr(framework, names):
                found.setdefault(name, []).append(framework)
        return found


def contribute_uses(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    imports = (node for node in facts.nodes if type(node) is nodes.Import and not node.level)
    packages = {node.module.partition(".")[0] for node in imports}
    for name, framework in known().items():
        if framework.is_used_by(path, packages):
            yield channels.FRAMEWORKS.at("").put(name)


def contribute_registrations(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    registrars, frame = used(world).registrars, Frame(world, path)
    for operation in facts.operations if registrars else ():
        if operation.action == "call" or operation.action == "decorate":
            name, node = watched_name(facts.nodes, operation), facts.nodes[operation.ref]
            for framework in registrars.get(name, ()):
                assert type(node) is nodes.Call
                yield from framework.register(Call(frame, node, name))


def find_used(world: World, root: str = "") -> InUse:
    """The same frameworks always give the same object."""
    names = channels.FRAMEWORKS.at(root).read(world)
    return _in_use(
        *[one for name, one in known().items() if name in names or one.is_used_in(world)]
    )


@cache
def _in_use(*frameworks: Framework) -> InUse:
    return InUse(list(frameworks))


_used = remembered(find_used)


def used(world: World) -> InUse:
    return _used(world, "")
