"""Which names a module's star imports may bring, and from where."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE

from ..model.ids import id_of
from ..model.limits import MAX_RECORDED_STARS, MAX_SEARCHED_STARS
from ..model.values import Atom, Module, Outside, Value, union
from ..model.world import World
from . import modules

_FEW_STARS = 4


def offering(world: World, path: str, name: str) -> list[Module | Outside]:
    """The modules that a star import may take a name from, in the order of the imports."""
    sources = star_sources(world, path)
    if len(sources) > _FEW_STARS and (count := _count_stars(world, path)) > MAX_SEARCHED_STARS:
        if count > MAX_RECORDED_STARS:
            world.read_anything()
        by_name = _sources_by_name(world, path)
        sources = tuple([sources[at] for at in sorted(by_name.get(name, []) + by_name[""])])
    return [
        one
        for one in sources
        if type(one) is Outside or (type(one) is Module and offers(world, one, name))
    ]


def _behind_stars(world: World, path: str) -> Iterator[Atom]:
    """The modules that a module's star imports read, at any depth."""
    pending, seen = [path], {path}
    while pending:
        for source in star_sources(world, pending.pop()):
            if type(source) is not Module:
                yield source
            elif source.source and source.source not in seen:
                seen.add(source.source)
                yield source
                if not world.exports(source.source).is_closed:
                    pending.append(source.source)


@remembered
def _count_stars(world: World, path: str) -> int:
    return len(list(islice(_behind_stars(world, path), MAX_RECORDED_STARS + 1)))


@remembered
def _sources_by_name(world: World, path: str) -> dict[str, list[int]]:
    """The positions of the star imports that bring each name. Those under "" may bring any."""
    found: dict[str, list[int]] = {"": []}
    for at, source in enumerate(star_sources(world, path)):
        names = {""}
        if type(source) is Module and source.source:
            is_closed = world.exports(source.source).is_closed
            behind = [source, *(() if is_closed else _behind_stars(world, source.source))]
            names = set().union(*[_own_names(world, one) for one in behind])
            names.update(*[_imported_submodules(world, one) for one in behind if not is_closed])
        for name in {""} if "" in names else names:
            found.setdefault(name, []).append(at)
    return found


def _imported_submodules(world: World, package: Atom) -> list[str]:
    """The words of the modules that a package imports. Importing a submodule binds its name."""
    if type(package) is not Module or not package.folders:
        return []
    stars = [world.nodes(package.source)[ref] for ref in world.exports(package.source).stars]
    imported = [*stars, *modules.bound_nodes(world, package.source)]
    return [w for one in imported if type(one) is nodes.Import for w in one.module.split(".") if w]


def _own_names(world: World, module: Atom) -> frozenset[str]:
    """What a star import takes from a module, apart from that one's own star imports."""
    if type(module) is not Module:
        return frozenset(("",))
    exports = world.exports(module.source)
    listed = exports.listed or frozenset()
    if exports.is_closed:
        return listed
    bound = world.bound_names(id_of(module.source, MODULE), "", "")
    return frozenset(name for name in bound if not name.startswith("_")) | listed


@remembered
def star_sources(world: World, path: str) -> Value:
    stars = [world.nodes(path)[ref] for ref in world.exports(path).stars]
    imported = (star for star in stars if type(star) is nodes.Import)
    return union(modules.find(world, path, star.module, star.level) for star in imported)


def offers(world: World, module: Module, name: str) -> bool:
    if not module.source:
        return False
    exports = world.exports(module.source)
    return name in (exports.listed or ()) or not (exports.is_closed or name.startswith("_"))


def starred_names(world: World, path: str) -> set[str]:
    """The names that a module's star imports bring in from the workspace."""
    return set().union(*[_own_names(world, one) for one in _behind_stars(world, path)]) - {""}
