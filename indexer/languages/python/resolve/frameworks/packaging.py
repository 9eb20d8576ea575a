"""Packaging's entry points as triggers. The module that one names holds its row."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.forms import stem_of
from indexer.paths import join

from ..infer import modules
from ..model.ids import id_of
from ..model.values import Module
from ..model.world import World
from . import objects
from .calls import trigger


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    stem = f"/{world.root_name}/{stem_of(path)}".removesuffix("/__init__")
    for declared in world.entry_points.get(stem.rpartition("/")[2], ()):
        asker = join(declared.project, "setup.py")  # Whether or not there is one.
        module, _, name = declared.target.partition(":")
        sources = modules.find(world, asker, module, 0)
        if not any(type(one) is Module and one.source == path for one in sources):
            continue
        named = objects.named(world, asker, declared.target) if name else ()
        found = [one.id for one in objects.definitions(named)]
        # An object, such as a Typer application, has no chunk. Its module stands for it.
        is_bound = not name or (facts.scopes and name.split(".")[0] in facts.scopes[MODULE].names)
        for definition in found or ([id_of(path, MODULE)] if is_bound else []):
            yield trigger(path, definition, declared.kind, declared.name)
