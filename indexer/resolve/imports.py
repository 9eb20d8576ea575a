"""Find the module behind an import, and the definition behind a module's name."""

from __future__ import annotations

from indexer import stdlib
from indexer.facts import nodes
from indexer.facts.model import MODULE
from indexer.facts.nodes import ABSENT
from indexer.resolve import calls, decorators, frames
from indexer.resolve import world as read
from indexer.resolve.arguments import Arguments
from indexer.resolve.layout import folders_above, is_test, join, parent
from indexer.resolve.limits import MAX_RECORDED_CHAIN
from indexer.resolve.memo import inferred, remembered
from indexer.resolve.values import (
    MISSING,
    STR,
    UNKNOWN,
    Module,
    Outside,
    Text,
    Value,
    known,
    union,
)
from indexer.resolve.world import World

_SHORT_CHAIN, _LONGEST_LEAP = 8, 16
_MODULE_STRINGS = ("__name__", "__file__", "__doc__", "__package__")


def imported(world: World, path: str, node: nodes.Import) -> Value:
    found: list[Value] = []
    for module in modules(world, path, node.module, node.level):
        if not node.name:
            found.append((module,))
        elif type(module) is Module:
            # In a package's own `__init__`, `from . import x` means the submodule.
            own = submodule(world, module, node.name) if module.source == path else None
            found.append((own,) if own else module_attribute(world, module, node.name))
        else:
            found.append(
                (outside_attribute(module, node.name) if type(module) is Outside else module,)
            )
    return found[0] if len(found) == 1 else union(found)


def outside_attribute(owner: Outside, name: str) -> Outside:
    if owner.name == "typing_extensions":
        return Outside(f"typing.{name}")
    # A chain of calls on a third party's object would otherwise grow its name without end.
    prefix = owner.name if owner.name.count("()") < 2 else owner.name.partition("()")[0] + "()"
    return Outside(f"{prefix}.{name}" if len(prefix) < 200 else prefix)


@remembered
def modules(world: World, path: str, dotted: str, level: int) -> Value:
    words = dotted.split(".") if dotted else []
    found: Value
    if level:
        above = list(folders_above(path))
        found = (_package_at(world, above[level - 1]),) if level <= len(above) else ()
    else:
        found = _top_level(world, parent(path), words[0], is_test(path), len(words) > 1)
        # `import json` in a `json.py` does not mean itself.
        if Module(path) in found:
            found = tuple([module for module in found if module != Module(path)])
        if not found:
            return (Outside(dotted),)
        words.pop(0)
    below = _below(world, found, tuple(words)) if words else found
    if below or level or any(type(module) is Module and module.source for module in found):
        return below or MISSING
    return (Outside(dotted),)  # The namespace package has portions elsewhere.


@remembered
def _below(world: World, packages: Value, words: tuple[str, ...]) -> Value:
    for word in words:
        below = [submodule(world, one, word) for one in packages if type(one) is Module]
        packages = tuple(filter(None, below))
    return packages


def _module_at(world: World, stems: list[str]) -> Module:
    """The first module or package among these places, else the namespace that they form."""
    places = [(stem, read.location(world, stem)) for stem in stems]
    folders = tuple(stem for stem, place in places if place and place.is_folder)
    for _, place in places:
        if place and place.source:
            return Module(place.source, folders if place.is_folder else ())
    return Module("", folders)


def _package_at(world: World, folder: str) -> Module:
    """The package in a folder. A namespace package takes in its portions in other projects."""
    own = _module_at(world, [folder])
    root = next((one for one in folders_above(folder) if one in world.layout.roots), None)
    if own.source or root is None:
        return own
    first, *rest = folder[len(root) :].strip("/").split("/")
    portions = ("/".join((stem, *rest)) for stem in read.providers(world, first))
    whole = _module_at(world, list(dict.fromkeys((folder, *portions))))
    return own if whole.source else whole


@remembered
def submodule(world: World, package: Module, name: str) -> Module | None:
    module = _module_at(world, [join(folder, name) for folder in package.folders])
    return module if module.source or module.folders else None


def _is_package(world: World, folder: str) -> bool:
    return read.location(world, join(folder, "__init__")) is not None


@remembered
def _search_path(world: World, folder: str) -> list[tuple[str, bool]]:
    """The folders that a file here imports from, nearest first, and whether each is sure."""
    layout = world.layout
    above = list(folders_above(f"{folder}/")) if folder else [""]
    found = []
    for index, one in enumerate(above):
        if one in layout.roots or not _is_package(world, one):
            in_package = any(_is_package(world, outer) for outer in above[index:])
            found.append((one, not in_package and (index == 0 or one in layout.roots)))
            if one in layout.projects:
                declared = (r for r in layout.declared_roots if layout.project_of(f"{r}/") == one)
                found += [(root, True) for root in (*declared, join(one, "src"))]
    return found


@remembered
def _top_level(world: World, folder: str, name: str, from_test: bool, is_dotted: bool) -> Value:
    if name == world.layout.root_name:
        return (_module_at(world, [""]),)
    is_standard = stdlib.is_module(name)
    portions = []
    for root, is_sure in _search_path(world, folder):
        stem = join(root, name)
        place = read.location(world, stem) if is_sure or not is_standard else None
        # A plain module beside the importer cannot be the package of `import a.b`.
        if place and is_dotted and not place.is_folder and root not in world.layout.roots:
            continue
        if place and place.source:
            return (_module_at(world, [stem]),)
        if place:
            portions.append(stem)
    if is_standard:
        return ()
    stems = [stem for stem in read.providers(world, name) if from_test or not is_test(f"{stem}/")]
    rooted = [stem for stem in stems if parent(stem) in world.layout.roots]
    for group in (rooted, stems):
        whole = [stem for stem in group if _module_at(world, [stem]).source]
        if whole:
            here = set(folders_above(f"{folder}/"))
            nearness = [len(here.intersection(folders_above(f"{stem}/"))) for stem in whole]
            nearest = (s for s, near in zip(whole, nearness, strict=True) if near == max(nearness))
            return tuple(_module_at(world, [stem]) for stem in nearest)
        if portions or group:
            return (_module_at(world, list(dict.fromkeys(portions + group))),)
    return ()


@remembered
def global_value(world: World, path: str, name: str) -> Value:
    """What a name means in a module's code."""
    found = _defined(world, Module(path), name)
    if isinstance(found, tuple) and found:
        return found
    if name in _MODULE_STRINGS:
        return STR
    if stdlib.lookup(f"builtins.{name}"):
        return (Outside(f"builtins.{name}"),)
    return (Outside(f"{found}.{name}"),) if found else MISSING


@remembered
def module_attribute(world: World, module: Module, name: str) -> Value:
    found = _defined(world, module, name)
    if isinstance(found, tuple) and found:
        return found
    if name in _MODULE_STRINGS:
        return STR
    if found:
        return (Outside(f"{found}.{name}"),)
    if _has_hook(world, module):
        hook = frames.variable(world, f"{module.source}:{MODULE}", "__getattr__")
        return calls.result(world, hook, Arguments(((Text(name),),))) + UNKNOWN
    return MISSING


def _has_hook(world: World, module: Module) -> bool:
    return read.binding(world, f"{module.source}:{MODULE}", "__getattr__")[0] != ABSENT


def _defined(world: World, start: Module, name: str) -> Value | str:
    """Follow re-exports to a name's value. Failing that, name an outside module that may hold it.

    This is a loop, so a chain of imports of any length costs no depth.
    """
    pending = [(start, name, False)]
    seen = set()
    outside = ""
    while pending:
        module, name, is_last_resort = step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if is_last_resort:
            if below := submodule(world, module, name):
                return (below,)
            continue
        # In a wide tree of star imports, other branches are waiting and no leap would pay.
        if len(seen) > _SHORT_CHAIN and pending and pending[-1][2]:
            module, name = _far_end(world, module, name)
        pending.append((module, name, True))
        path = module.source
        if not path:
            continue
        ref = read.binding(world, f"{path}:{MODULE}", name)[0]
        if ref == ABSENT:
            for source in _star_sources(world, path):
                if type(source) is Module and _offers(world, source, name):
                    pending.append((source, name, False))
                elif type(source) is Outside and stdlib.lookup(f"{source.name}.{name}"):
                    return (Outside(f"{source.name}.{name}"),)
                elif type(source) is Outside and not stdlib.lookup(source.name):
                    outside = source.name
            continue
        if name in read.exports(world, path).before_stars and (
            later := _starred(world, path, name)
        ):
            return union((later, frames.variable(world, f"{path}:{MODULE}", name)))
        node = world.nodes(path)[ref]
        if type(node) is nodes.Definition:
            return decorators.defined(world, f"{path}:{node.scope}")
        if origin := _reexported(world, path, node):
            pending.append((*origin, False))
            continue
        return frames.variable(world, f"{path}:{MODULE}", name) or UNKNOWN
    return outside


def _far_end(world: World, module: Module, name: str) -> tuple[Module, str]:
    """Skip a run of modules that only hand a name on, in leaps that its other users share."""
    here = module, name
    for level in range(_LONGEST_LEAP):
        here, before = _leap(world, *here, level), here
        if here == before:
            break
        if 2**level >= MAX_RECORDED_CHAIN:
            read.anything(world)
    return here


@remembered
def _leap(world: World, module: Module, name: str, level: int) -> tuple[Module, str]:
    """Where a name leads after at most 2 ** level such modules."""
    here, path = (module, name), module.source
    if level:
        half = _leap(world, module, name, level - 1)
        return half if half == here else _leap(world, *half, level - 1)
    if module.folders or name in read.exports(world, path).before_stars:
        return here
    ref = read.binding(world, f"{path}:{MODULE}", name)[0]
    if ref != ABSENT:
        return _reexported(world, path, world.nodes(path)[ref]) or here
    source, *others = _star_sources(world, path) or UNKNOWN
    if type(source) is Module and not others and _offers(world, source, name):
        return source, name
    return here


def _reexported(world: World, path: str, node: nodes.Node) -> tuple[Module, str] | None:
    """The one module and name that a binding imports, if it is that plain."""
    if type(node) is not nodes.Import or not node.name:
        return None
    source, *others = modules(world, path, node.module, node.level)
    if others or type(source) is not Module or _has_hook(world, source):
        return None
    return source, node.name


def _starred(world: World, path: str, name: str) -> Value:
    sources = (one for one in _star_sources(world, path) if type(one) is Module)
    return union(_offered(world, one, name) for one in sources if _offers(world, one, name))


@inferred(on_exhaustion=())
def _offered(world: World, module: Module, name: str) -> Value:
    return known(module_attribute(world, module, name))


@remembered
def _star_sources(world: World, path: str) -> Value:
    stars = [world.nodes(path)[ref] for ref in read.exports(world, path)[0]]
    return union(imported(world, path, star) for star in stars if type(star) is nodes.Import)


def _offers(world: World, module: Module, name: str) -> bool:
    if not module.source:
        return False
    _, listed, has_more, _ = read.exports(world, module.source)
    if listed is not None and name in listed:
        return True
    return (listed is None or has_more) and not name.startswith("_")


def starred_names(world: World, path: str) -> set[str]:
    """The names that a module's star imports bring in from the workspace."""
    names: set[str] = set()
    pending, seen = [path], {path}
    while pending:
        for source in _star_sources(world, pending.pop()):
            if type(source) is Module and source.source and source.source not in seen:
                seen.add(source.source)
                listed = read.exports(world, source.source)[1]
                if listed is None:
                    pending.append(source.source)
                    bound = read.bound_names(world, f"{source.source}:{MODULE}", "", "")
                    listed = frozenset(name for name in bound if not name.startswith("_"))
                names |= listed
    return names
