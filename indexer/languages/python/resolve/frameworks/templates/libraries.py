"""The filters, tests and tags that the workspace registers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.forms import stem_of

from ...model.ids import name_of, path_of
from ...model.values import BY_FRAMEWORK, Atom, Class, Function, Partial, Value
from ...model.world import World
from ..interface import imported_name

# Jinja's decorators for a function whose first argument it passes itself.
_PASSING = ("jinja2.pass_", "jinja2.utils.pass_", "jinja2.context", "jinja2.environment")


class _Entry(NamedTuple):
    home: str  # The file that registers it.
    callee: Atom


_ENTRIES = FolderChannel[_Entry]("template libraries", is_growing=True)  # By kind and name.


def register(
    world: World, home: str, kind: str, name: str, callees: Value, own_arguments: int = 0
) -> Iterator[Contribution]:
    """With no name, a function has its own. The engine passes the first `own_arguments`."""
    for callee in callees:
        if type(callee) is Function or type(callee) is Class:
            key = _ENTRIES.at("", f"{kind} {name or name_of(callee.id)}")
            count = own_arguments or _is_passed_context(world, callee)
            yield key.put(_Entry(home, Partial((callee,), int(count)) if count else callee))


def _is_passed_context(world: World, callee: Function | Class) -> bool:
    decorators = world.header(callee.id).decorators
    path = path_of(callee.id)
    return any(imported_name(world, path, ref).startswith(_PASSING) for ref in decorators)


def find(world: World, path: str, node: nodes.Provided) -> Value:
    entries = _ENTRIES.at("", f"{node.kind} {node.names[0]}").read(world)
    project_of = world.projects.of
    # Settings can rename a library or build it in, so one that is not loaded may still be meant.
    loaded = [one for one in entries if stem_of(one.home).rpartition("/")[2] in node.libraries]
    near = [one for one in loaded or entries if project_of(one.home) == project_of(path)]
    found = tuple(dict.fromkeys(one.callee for one in near or loaded or entries))
    return found and found + BY_FRAMEWORK
