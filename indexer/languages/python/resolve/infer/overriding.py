"""Whether an object of an installed class can have a method of the workspace."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import declarations, nodes
from indexer.languages.python.facts.model import Facts

from ..model import channels
from ..model.ids import Id, id_of, is_workspace
from ..model.rounds import DESCENDANTS_ROUND
from ..model.values import CALLABLE, Atom, Outside
from ..model.world import World
from . import hierarchy, installed, installed_types, modules, outside, subclasses


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """Tell which packages a file needs, and which of their classes it extends."""
    for module in {n.module for n in facts.nodes if type(n) is nodes.Import and not n.level}:
        package = module.partition(".")[0]
        is_third_party = package not in ("", "__main__") and not stdlib.is_module(package)
        if is_third_party and modules.find(world, path, module, 0) == (Outside(module),):
            yield channels.PACKAGES.at("").put(package)
    for key, scope in facts.scopes.items():
        for base in hierarchy.bases(world, id_of(path, key)) if scope.bases else ():
            if not is_workspace(base) and (found := installed.class_named(world, base)):
                for ancestor in filter(installed.is_installed, installed.mro_of(world, found)):
                    yield channels.EXTENDED.at("", ancestor).put(True)


@remembered
def is_foreign(world: World, class_id: str) -> bool:
    """Whether an object of a class can have no method of the workspace."""
    if not installed.is_installed(class_id):
        return not stdlib.is_abstract(class_id) and class_id not in (CALLABLE, installed_types.TYPE)
    return _is_closed(world, class_id) and not channels.EXTENDED.at("", class_id).read(world)


def _is_closed(world: World, class_id: str) -> bool:
    """Whether only a subclass can give an installed class's object a method of the workspace."""
    return (
        world.round > DESCENDANTS_ROUND
        and not _is_workspaces_copy(world, class_id)
        and not installed.is_protocol(world, class_id)
        and not installed.owner_of(world, class_id, "__getattr__")
        and not installed.owner_of(world, class_id, "__getattribute__")
    )


def may_have_any(world: World, atom: Atom, name: str) -> bool:
    """Whether an attribute of an atom may be that of any of the workspace's classes."""
    if not outside.is_unknown(atom):
        return False
    class_id = atom.declared.id if type(atom) is Outside and atom.declared else ""
    return not (installed.is_installed(class_id) and _is_never_overridden(world, class_id, name))


@remembered
def _is_never_overridden(world: World, class_id: str, name: str) -> bool:
    """Whether an installed class has a member, and no subclass in the workspace has its own."""
    if type(installed.entry(world, class_id)) is not declarations.Class:
        return False
    owner = installed.owner_of(world, class_id, name)
    if owner == installed.UNREAD or not (owner and _is_closed(world, class_id)):
        return False
    projects = sorted(world.projects.folders)
    definers = (one for project in projects for one in hierarchy.definers(world, project, name))
    return not hierarchy.is_special(name) and all(
        class_id not in (above := _installed_above(world, one)) and installed.UNREAD not in above
        for one in definers
    )


@remembered
def _installed_above(world: World, class_id: Id) -> frozenset[str]:
    """The installed ancestors of a class, and of the classes that mix it in."""
    mros = (hierarchy.mro_of(world, class_id), *subclasses.joined_mros(world, class_id))
    bases = {one for mro in mros for one in hierarchy.outside(mro) if not stdlib.lookup(one)}
    found = (installed.class_named(world, one) or installed.UNREAD for one in sorted(bases))
    return frozenset(above for one in found for above in installed.mro_of(world, one))


def _is_workspaces_copy(world: World, class_id: str) -> bool:
    """A plugin of the project leads to the project's own classes, as they are installed."""
    package, *rest = class_id.partition(":")[0].split(".")
    return any(world.location("/".join((stem, *rest))) for stem in world.providers(package))
