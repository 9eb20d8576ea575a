"""Find templates by the names that a loader is given. Its settings are not read."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from indexer.graph.rows import Candidate, Outcome
from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import remembered
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.forms import TEMPLATE_SUFFIXES, is_template, template_names
from indexer.paths import join, parent

from ...model.ids import id_of, symbol_of
from ...model.values import Builtin, Function, Text, Value
from ...model.world import World
from . import engines

_MAX_NAMESAKES = 20
_SCORE = 0.95


class _Named(NamedTuple):
    path: str
    is_exact: bool  # The name starts at a folder of templates, and is not just the path's end.


_TEMPLATES = FolderChannel[_Named]("templates")  # At the root, by name.


def declare(path: str) -> Iterator[Contribution]:
    exact, parts = template_names(path), path.split("/")
    for start in range(len(parts)):
        name = "/".join(parts[start:])
        yield _TEMPLATES.at("", name).put(_Named(path, name in exact or not exact))


@remembered
def find(world: World, path: str, name: str, only_exact: bool, may_be_own: bool) -> tuple[str, ...]:
    """The templates that a file may mean. One app may override another's, so all of them count."""
    if name.startswith(("./", "../")) and is_template(path):
        name, only_exact = posixpath.normpath(join(parent(path), name)), False
    named = [
        one
        for one in _TEMPLATES.at("", name.lstrip("/")).read(world)
        if may_be_own or one.path != path
    ]
    found = [one.path for one in named if one.is_exact]
    if not found and not only_exact:  # A loader may start deeper.
        found = [one.path for one in named]
    project_of = world.projects.of
    found = [one for one in found if project_of(one) == project_of(path)] or found
    return tuple(found) if len(found) <= _MAX_NAMESAKES else ()


def is_name(atom: object) -> bool:
    return type(atom) is Text and str(atom.value).endswith(TEMPLATE_SUFFIXES)


def written(value: Value) -> list[str]:
    """The names that a value is, or lists."""
    inner = (one for a in value if type(a) is Builtin for one in (*a.arguments, *a.items))
    atoms = (*value, *(atom for one in inner for atom in one))
    return [str(atom.value) for atom in atoms if type(atom) is Text and is_name(atom)]


def named_by(world: World, path: str, value: Value, may_be_own: bool = False) -> list[str]:
    found = (one for name in written(value) for one in find(world, path, name, False, may_be_own))
    return list(dict.fromkeys(found))


def as_callees(templates: list[str]) -> Value:
    return tuple([Function(id_of(one, MODULE)) for one in templates])


def references(world: World, path: str, name: str) -> tuple[Outcome, ...]:
    """The site of a string that is exactly a template's name."""
    templates = find(world, path, name, True, False) if engines.is_any_used(world) else ()
    chunks = [id_of(one, MODULE) for one in templates]
    found = tuple(
        Candidate(symbol_of(one), "probable", "framework", "name", round(_SCORE / len(chunks), 3))
        for one in chunks
        if world.exists(one)
    )
    return (Outcome(name, "reference", "function_pointer", found),) if found else ()
