"""The definitions that a module offers by `__all__`, or a package by importing them."""

from __future__ import annotations

from indexer.graph.rows import ExportRow
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE

from ..infer import imports, stars
from ..model.ids import id_of, symbol_of
from ..model.values import Class, Function, Module
from ..model.world import World


def exported(world: World, path: str) -> list[ExportRow]:
    if not world.exists(id_of(path, MODULE)):
        return []
    found = {
        (name, atom.id): None
        for name in _names(world, path)
        for atom in imports.module_attribute(world, Module(path), name)
        if (type(atom) is Class or type(atom) is Function) and world.exists(atom.id)
    }
    return [ExportRow(name, symbol_of(definition)) for name, definition in sorted(found)]


def _names(world: World, path: str) -> set[str]:
    exports = world.exports(path)
    names = set(exports.listed or ())
    if path.rpartition("/")[2].startswith("__init__.") and not exports.is_closed:
        facts = world.facts(path)
        for name, ref in facts.scopes[MODULE].names.items():
            if not name.startswith("_") and type(facts.nodes[ref]) is not nodes.Definition:
                names.add(name)
        names |= stars.starred_names(world, path)
    return names
