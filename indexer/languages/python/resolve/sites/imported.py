"""The modules that a file's import statements name."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.graph.rows import ImportRow
from indexer.languages.python.facts import nodes

from ..infer import modules
from ..model.ids import id_of, symbol_of
from ..model.values import Module, Outside, Unknown
from ..model.world import World


def imports(world: World, path: str) -> list[ImportRow]:
    found = (
        ImportRow(symbol_of(id_of(path, one.scope)), one.line, one.runs, *target)
        for one in world.facts(path).imports
        for target in _targets(world, path, one.imported)
    )
    return list(dict.fromkeys(found))


def _targets(
    world: World, path: str, node: nodes.Import
) -> Iterator[tuple[str | None, str | None]]:
    for atom in modules.find(world, path, node.module, node.level):
        if type(atom) is Module:
            # `from package import name` may name a submodule, and then runs both.
            below = modules.submodule(world, atom, node.name) if node.name else None
            if source := (below.source if type(below) is Module else "") or atom.source:
                yield source, None
        elif type(atom) is Outside:
            yield None, atom.name
        elif type(atom) is Unknown:
            yield None, None
