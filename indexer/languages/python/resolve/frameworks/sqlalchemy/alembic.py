"""Alembic runs the `upgrade` and `downgrade` of each module that names its revision."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts

from ...model.ids import id_of
from ...model.world import World
from .. import objects
from ..calls import trigger
from ..interface import Framework


class Alembic(Framework):
    packages = ("alembic",)

    def declare(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        names = facts.scopes[MODULE].names if facts.scopes else {}
        if "revision" not in names or "down_revision" not in names:
            return
        revision = "".join(objects.written_strings(facts.nodes, names["revision"])[:1])
        for name, ref in names.items():
            # A revision for several databases has an `upgrade_<name>` for each.
            node = facts.nodes[ref]
            if name.startswith(("upgrade", "downgrade")) and type(node) is nodes.Definition:
                named = f"{name} {revision}".rstrip()
                yield trigger(path, id_of(path, node.scope), "migration", named)


FRAMEWORK = Alembic()
