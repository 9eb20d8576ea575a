"""The resolver of a daemon, which keeps its answers from batch to batch."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from collections.abc import Set as AbstractSet

from indexer.incremental.memo import remembered
from indexer.incremental.warm import WarmMemo
from indexer.languages.faults import Faults
from indexer.languages.interface import Inputs
from indexer.languages.python.facts.model import Facts
from indexer.languages.recursion import deep_stack

from . import frameworks
from .model.layout import PythonLayout
from .model.rounds import FIRST_FLOW_ROUND, IMPORTS_ROUND, PUBLICATIONS_ROUND
from .model.world import World
from .resolver import FileState, PythonResolver
from .sites import blocks
from .sites.files import FileSites

_resolve_block = remembered(blocks.resolve)


class WarmPythonResolver(PythonResolver):
    _world: _WarmWorld

    def __init__(self, layout: PythonLayout, inputs: Inputs[Facts], last_round: int) -> None:
        class OwnWorld(_WarmWorld):
            # Until the flow rounds, the hierarchy is still incomplete.
            eras = (
                *[range(number, number + 1) for number in range(FIRST_FLOW_ROUND)],
                range(FIRST_FLOW_ROUND, last_round + 1),
            )

        super().__init__(layout, inputs, OwnWorld)
        self._last_round = last_round
        # Another language may have more rounds, which Python sits out.
        self._own_rounds = (*range(PUBLICATIONS_ROUND + 1), last_round)
        self._in_use: frameworks.InUse | None = None
        self._written: dict[str, FileSites] = {}  # By path, what the index holds.

    @property
    def size(self) -> int:
        return self._world.reads.size

    def take_in(self, layout: PythonLayout, inputs: Inputs[Facts]) -> None:
        self._files.clear()
        self._world.take_in(layout, inputs)
        self._world.drop_references()

    def forget_rows(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._written.pop(path, None)

    def invalidate(self, keys: Iterable[str], first_round: int) -> None:
        self._world.invalidate(keys, first_round)

    def unchanged(self, number: int) -> AbstractSet[str]:
        self._enter(number)
        faulty = [path for path, state in self._files.items() if state.faults.last]
        visited = self._world.visits[number].keys()
        return visited - faulty if faulty else visited

    def warmed(self) -> Collection[str]:
        visits = self._world.visits
        return set(visits[self._last_round]).intersection(*[visits[n] for n in self._own_rounds])

    def warm_up(self, path: str, is_interrupted: Callable[[], bool]) -> None:
        world = self._world
        world.is_interrupted = is_interrupted
        try:
            for number in self._own_rounds:
                if path not in self.unchanged(number):
                    with deep_stack():
                        work = self._resolved if number == self._last_round else self._contributed
                        work(path)
        finally:
            world.is_interrupted = None
            world.take()
            self._files.pop(path, None)

    def reads(self, path: str) -> dict[str, bytes]:
        visits = self._world.visits
        return self._world.reads.packed([visits[number][path] for number in self._own_rounds])

    def _enter(self, number: int) -> None:
        world = self._world
        world.enter(number)
        in_use = frameworks.find_used(world)
        if number > IMPORTS_ROUND:
            if self._in_use not in (None, in_use):
                world.forget()  # The frameworks changed, and no key covers the use of their hooks.
            self._in_use = in_use
        world.frameworks = in_use.hooks
        world.take()
        with deep_stack():
            world.advance(number)

    def _sites(self, path: str, faults: Faults) -> tuple[FileSites, Collection[str]]:
        old = self._written.get(path)
        new = self._written[path] = FileSites(self._world, path, faults, _resolve_block)
        if self._world.is_interrupted:
            return new, ()  # A warm-up writes nothing.
        return new, new.scopes_unlike(old) if old else new.by_caller.keys()

    def _freeing(self, paths: Iterable[str]) -> Iterable[str]:
        return paths  # The next batch needs the answers.

    def _keep_reads(self, path: str, state: FileState) -> None:
        self._world.end_visit(path)

    def _packed_reads(self, state: FileState) -> None:
        """Packing them would take as long as the visit did, so it is left for a quiet moment."""


class _WarmWorld(World, WarmMemo):
    pass
