"""The definitions that a module offers by `__all__`, or a package by importing them."""

from __future__ import annotations

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.resolve.infer import imports
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.values import Class, Function, Id, Module
from indexer.languages.python.resolve.model.world import World


def exported(world: World, path: str) -> list[tuple[str, Id]]:
    found = {
        (name, atom.id): None
        for name in _names(world, path)
        for atom in imports.module_attribute(world, Module(path), name)
        if (type(atom) is Class or type(atom) is Function) and read.exists(world, atom.id)
    }
    return sorted(found)


def _names(world: World, path: str) -> set[str]:
    _, listed, has_more, _ = read.exports(world, path)
    names = set(listed or ())
    if path.rpartition("/")[2].startswith("__init__.") and (listed is None or has_more):
        facts = world.facts(path)
        for name, ref in facts.scopes[MODULE].names.items():
            if not name.startswith("_") and type(facts.nodes[ref]) is not nodes.Definition:
                names.add(name)
        names |= imports.starred_names(world, path)
    return names
