"""Conventions that no analysis can see: one module for each framework, behind `Framework`."""

from __future__ import annotations

from functools import lru_cache

from indexer.graph.rows import Outcome
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.resolve.frameworks.django import Django
from indexer.languages.python.resolve.frameworks.pytest import Pytest
from indexer.languages.python.resolve.infer.arguments import Arguments
from indexer.languages.python.resolve.model.values import Atom, Builtin, Class, Id, Instance, Value
from indexer.languages.python.resolve.model.world import World

_FRAMEWORKS = (Django(), Pytest())


def contribute(world: World, path: str, facts: Facts) -> list[tuple[str, Atom]]:
    return [pair for one in _FRAMEWORKS for pair in one.contribute(world, path, facts)]


def outcomes(world: World, path: str, facts: Facts) -> dict[str, list[Outcome]]:
    found: dict[str, list[Outcome]] = {}
    for one in _FRAMEWORKS:
        for key, outcome in one.outcomes(world, path, facts):
            found.setdefault(key, []).append(outcome)
    return found


@lru_cache(1 << 14)
def knows(function: Id) -> bool:
    """Whether a function is part of a framework that lies in the workspace."""
    return any(folder in function for one in _FRAMEWORKS for folder in one.folders)


def argument(world: World, function: Id, name: str) -> Value:
    for one in _FRAMEWORKS:
        if found := one.argument(world, function, name):
            return found
    return ()


def attribute(world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
    for one in _FRAMEWORKS:
        if found := one.attribute(world, receiver, name):
            return found
    return ()


def result(world: World, callee: Atom, arguments: Arguments) -> Value:
    for one in _FRAMEWORKS:
        if found := one.result(world, callee, arguments):
            return found
    return ()


def contents(world: World, receiver: Instance | Builtin) -> Value:
    for one in _FRAMEWORKS:
        if found := one.contents(world, receiver):
            return found
    return ()
