"""Take files through the rounds, and hand over what they contribute and what they resolve to."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from indexer.graph.rows import Resolved
from indexer.incremental.channels import Contribution, encode_item
from indexer.incremental.keys import Contributed
from indexer.languages.faults import Faults
from indexer.languages.interface import Inputs
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.recursion import deep_stack

from . import frameworks
from .flow import borrowing, definitions, passing, patching, subclassing
from .frameworks import packaging
from .infer import class_statements, decorators, modules, overriding, registries, subclasses
from .model.layout import PythonLayout
from .model.rounds import (
    DEFINITIONS_ROUND,
    DESCENDANTS_ROUND,
    FIRST_FLOW_ROUND,
    IMPORTS_ROUND,
    LAST_FLOW_ROUND,
    PUBLICATIONS_ROUND,
    REGISTRATIONS_ROUND,
)
from .model.world import World
from .sites import blocks, exports, files, hooks, imported

_Contributor = Callable[[World, str, Facts], Iterable[Contribution]]

_CONTRIBUTORS: dict[int, tuple[_Contributor, ...]] = {
    IMPORTS_ROUND: (frameworks.contribute_uses, modules.contribute),
    DEFINITIONS_ROUND: (definitions.contribute, patching.contribute_notes),
    DESCENDANTS_ROUND: (
        subclasses.contribute,
        overriding.contribute,
        decorators.contribute_wrappers,
        patching.contribute_classes,
        subclassing.contribute,
        borrowing.contribute,
        registries.contribute,
    ),
    REGISTRATIONS_ROUND: (frameworks.contribute_registrations,),
    PUBLICATIONS_ROUND: (packaging.contribute,),
}

# Most answers for sites serve only one folder's files. They are freed each time that they have
# added this much to `Reads.size`, and so about 10 MB to the process.
_MAX_SITE_GROWTH = 100_000


class FileState:
    def __init__(self) -> None:
        self.reads = array("q")
        self.faults = Faults()
        self.flows: dict[str, object] | None = None  # By scope, as of the last round.
        self.given: passing.Found = set()  # In the flow rounds so far.


class PythonResolver:
    def __init__(
        self, layout: PythonLayout, inputs: Inputs[Facts], kind: type[World] = World
    ) -> None:
        frameworks.known()  # Their remembered functions must exist before the memo does.
        self._world = kind(layout, inputs, class_statements.written_bases)
        self._files: dict[str, FileState] = {}

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributed]]:
        self._enter(number)
        encode = cache(encode_item)  # Equal items share their bytes.
        with deep_stack():
            for path in paths:
                found: Contributed = {}
                for key, item in self._contributed(path):
                    found.setdefault(key, []).append(encode(item))
                yield path, found

    def finish(self, number: int, paths: Iterable[str]) -> Iterator[Resolved]:
        self._enter(number)
        with deep_stack():
            for path in self._freeing(paths):
                resolved = self._resolved(path)
                resolved.reads = self._packed_reads(self._files.pop(path))
                yield resolved

    def _contributed(self, path: str) -> list[Contribution]:
        world, state = self._world, self._open(path)
        if FIRST_FLOW_ROUND <= world.round <= LAST_FLOW_ROUND:
            given = _new_flows(world, path, state)
        else:
            given = _structure(world, path, state.faults)
        self._close(path, state)
        return given

    def _resolved(self, path: str) -> Resolved:
        world, state = self._world, self._open(path)
        faults = state.faults
        sites, keys = self._sites(path, faults)
        resolved = Resolved(
            path,
            sites.packed(keys),
            sites.outcomes,
            reads=None,
            is_whole=len(keys) == len(sites.by_caller),
            users=sites.users(keys),
            uses=sites.uses,
            bases=faults.guarded(MODULE, files.bases, world, path) or [],
            exports=faults.guarded(MODULE, exports.exported, world, path) or [],
            triggers=faults.guarded(MODULE, files.triggers, world, path) or [],
            hooks=faults.guarded(MODULE, hooks.hooks, world, path) or [],
            imports=faults.guarded(MODULE, imported.imports, world, path) or [],
            fault=faults.last,
        )
        self._close(path, state)
        return resolved

    def _sites(self, path: str, faults: Faults) -> tuple[files.FileSites, Collection[str]]:
        """With the scopes whose rows are to be written."""
        sites = files.FileSites(self._world, path, faults, blocks.resolve)
        return sites, sites.by_caller.keys()

    def _enter(self, number: int) -> None:
        world = self._world
        if world.round < FIRST_FLOW_ROUND:
            world.forget()  # The hierarchy was still incomplete.
        world.advance(number)

    def _open(self, path: str) -> FileState:
        # Asked anew for each file, so that each one depends on which frameworks are in use.
        self._world.frameworks = frameworks.used(self._world).hooks
        return self._files.get(path) or self._files.setdefault(path, FileState())

    def _close(self, path: str, state: FileState) -> None:
        if state.faults.last:
            self._world.read_anything()  # The fault may have come before some of its reads.
        self._keep_reads(path, state)

    def _keep_reads(self, path: str, state: FileState) -> None:
        state.reads.extend(self._world.take())

    def _packed_reads(self, state: FileState) -> dict[str, bytes] | None:
        return self._world.reads.packed(state.reads)

    def _freeing(self, paths: Iterable[str]) -> Iterable[str]:
        """Go through the files, and free the answers that those to come are unlikely to need."""
        world = self._world
        for function in passing.ONLY_FOR_FLOWS:
            world.drop(function)
        for state in self._files.values():
            state.flows, state.given = None, set()
        counts, size = world.counts(), world.reads.size
        for path in paths:
            yield path
            if world.reads.size > size + _MAX_SITE_GROWTH:
                world.forget_since(counts)
                size = world.reads.size


def _structure(world: World, path: str, faults: Faults) -> list[Contribution]:
    contributors = (
        _CONTRIBUTORS.get(world.round, ()) + frameworks.used(world).contributors[world.round]
    )

    def run(contribute: _Contributor) -> list[Contribution]:
        return list(contribute(world, path, world.facts(path)))

    # Each is guarded alone: other files would call an edge certain if a subclass went missing.
    return [item for one in contributors for item in faults.guarded(MODULE, run, one) or ()]


def _new_flows(world: World, path: str, state: FileState) -> list[Contribution]:
    """What a file passes on in this round, beyond what it did in this run's earlier ones."""
    if state.flows is None:
        scopes = state.faults.guarded(MODULE, passing.passing_operations, world, path)
        state.flows = dict.fromkeys(scopes or ())
    fresh: passing.Found = set()
    for key, before in state.flows.items():
        found = state.flows[key] = state.faults.guarded(
            key, passing.contributions, world, path, key
        )
        if found and found is not before:
            fresh.update(found)
    fresh |= state.faults.guarded(MODULE, patching.contribute, world, path) or set()
    fresh.update(_structure(world, path, state.faults))
    fresh -= state.given
    state.given |= fresh
    return list(fresh)
