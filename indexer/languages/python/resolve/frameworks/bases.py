"""What holds for the base classes of any third party, and which methods the best known call.

A base calls or constructs what a class attribute names: with `form_class = F`, `get_form()` gives
an `F`, and so does a hook's parameter `form`.
"""

from __future__ import annotations

import re
from collections.abc import Set
from functools import cache
from pathlib import Path

from indexer.languages.python import stdlib

from ..infer import attributes, hierarchy, widening
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, path_of
from ..model.values import Atom, Class, Instance, Outside, Value, known, union
from ..model.world import World
from . import objects
from .interface import Framework

# The names that a family's classes look for although they do not define them.
_SOUGHT = {
    "django model": r"get_absolute_url|natural_key|get_\w+_display|get_(all|group|user)_permissions"
    r"|has_(module_)?perms?|is_(staff|active|superuser)|get_(full|short)_name|email_user",
    "django manager": r"get_by_natural_key|a?create_(super)?user|with_perm|deconstruct",
    "django view": r"head|trace|patch|get_queryset",
    "django form": r"clean_\w+",
    "django command": r"handle_\w+",
    "drf view": r"get_extra_actions|get_view_\w+",
    "drf serializer": r"(validate|get)_\w+",
    "flask view": r"get|post|put|patch|delete|head|options|trace",
    "wtforms form": r"(validate|filter)_\w+",
    "pydantic model": r"model_\w+|settings_customise_sources",
    "sqlalchemy model": r"_sa_\w+",
    "torch module": r"reset_parameters",
}


class Bases(Framework):
    def is_used_by(self, path: str, imported: Set[str]) -> bool:
        return not all(map(stdlib.is_module, imported))

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        if not name.startswith("get_"):
            return ()
        bases, wanted = objects.host_bases(world, receiver.id, receiver.is_open), name[4:]
        if not bases or bases[0] == hierarchy.UNKNOWN_BASE:
            return ()
        value = _set(world, receiver, wanted) or objects.instances(_class(world, receiver, wanted))
        return objects.giving(f"{bases[0]}.{name}", value)

    def argument(self, world: World, function: Id, name: str) -> Value:
        header = world.header(function)
        if header.kind != "method":
            return ()
        owner = id_of(path_of(function), header.parent)
        if not objects.host_bases(world, owner, False):
            return ()
        made = objects.instances(_class(world, Instance(owner, True), name))
        return objects.likely(made)

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is Outside and callee.identity == objects.GIVING:
            return objects.likely(union(callee.arguments))
        return ()

    def calls_method(self, base: str, name: str) -> bool | None:
        return calls_method(base, name)


FRAMEWORK = Bases()


def _set(world: World, receiver: Instance | Class, name: str) -> Value:
    """What the workspace's classes set an attribute to, as far as it is an object of interest."""
    if name.startswith("get_") or not name:
        return ()
    found = known(attributes.attribute(world, (receiver,), name))
    return tuple(atom for atom in found if widening.reaches_workspace((atom,)))


def _class(world: World, receiver: Instance | Class, name: str) -> Value:
    return _set(world, receiver, f"{name}_class")


def calls_method(base: str, name: str) -> bool | None:
    """None for a class that is not in the table."""
    key = base.partition(".")[0], base.rstrip("()").rpartition(".")[2]
    if key not in _families():
        return None
    family, members = _families()[key]
    return name in members or bool(re.fullmatch(_SOUGHT.get(family, ""), name))


@cache
def _families() -> dict[tuple[str, str], tuple[str, frozenset[str]]]:
    """By package and name, a class's family and all that any class of that family defines."""
    found = {}
    for line in Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()[1:]:
        family, classes, names = line.split("\t")
        members = frozenset(names.split())
        for dotted in classes.split():
            found[dotted.partition(".")[0], dotted.rpartition(".")[2]] = family, members
    return found
