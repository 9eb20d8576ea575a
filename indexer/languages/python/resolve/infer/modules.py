"""Find the module behind an import."""

from __future__ import annotations

import re
from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages import border
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.paths import folders_above, join, parent

from ..model import channels
from ..model.arguments import Evaluator
from ..model.ids import id_of
from ..model.values import BY_INFERENCE, MISSING, UNKNOWN, Atom, Module, Outside, Text, Value, union
from ..model.world import World

_MODULE_NAME = re.compile(r"([\w-]+(\.[\w-]+)*)?")


def is_name(dotted: str) -> bool:
    return bool(_MODULE_NAME.fullmatch(dotted))


@remembered
def find(world: World, path: str, dotted: str, level: int) -> Value:
    words = dotted.split(".") if dotted else []
    if level:
        above = list(folders_above(path))
        package = (_package_at(world, above[level - 1]),) if level <= len(above) else ()
        return _below(world, package, tuple(words)) or MISSING
    found = _on_search_path(world, path, words)
    is_outside = found == (Outside(dotted),)
    is_run = _is_script(world, path) or channels.SCRIPTS.at(parent(path)).read(world)
    beside = _sibling(world, path, words[0]) if is_outside or is_run else None
    if not beside or not (own := _below(world, (beside,), tuple(words[1:]))):
        return found
    # Which one Python takes depends on whether the file is run as a script or as a module.
    if is_outside:
        return (*own, *(BY_INFERENCE if is_run else found))
    return union((found, own))


def _on_search_path(world: World, path: str, words: list[str]) -> Value:
    top = _top_level(world, parent(path), words[0], world.is_test(path), len(words) > 1)
    # `import json` in a `json.py` does not mean itself.
    top = tuple([module for module in top if module != Module(path)])
    found = _below(world, top, tuple(words[1:]))
    if found or any(type(module) is Module and module.source for module in top):
        return found or MISSING
    return (Outside(".".join(words)),)  # A namespace package may have portions elsewhere.


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """Tell a package's modules that a script among them imports another as its sibling."""
    for node in facts.nodes if facts.scopes and _is_script(world, path) else ():
        is_absolute = type(node) is nodes.Import and not node.level
        if is_absolute and _sibling(world, path, getattr(node, "module", "").partition(".")[0]):
            yield channels.SCRIPTS.at(parent(path)).put(path)


def _is_script(world: World, path: str) -> bool:
    if path.endswith("/__main__.py") or not path.endswith((".py", ".pyi")):
        return True
    return "main" in world.header(id_of(path, MODULE)).traits


def _sibling(world: World, path: str, name: str) -> Module | None:
    """A module in the same package, which Python finds by its bare name when it runs a script."""
    folder = parent(path)
    if not name or stdlib.is_module(name) or not _is_package(world, folder):
        return None
    module = _module_at(world, [join(folder, name)])
    if not module.source or module.source == path:
        return None
    # A module that imports its own name wraps an installed package, as a `celery.py` does.
    if any(_imports(node, name) for node in bound_nodes(world, module.source)):
        return None
    return module


def bound_nodes(world: World, path: str) -> Iterator[nodes.Node | None]:
    scope = id_of(path, MODULE)
    return (world.bound_node(scope, one) for one in world.bound_names(scope, "", ""))


def _imports(node: nodes.Node | None, package: str) -> bool:
    is_absolute = type(node) is nodes.Import and not node.level
    return is_absolute and getattr(node, "module", "").partition(".")[0] == package


def named(world: World, frame: Evaluator, name: Ref, package: Ref = ABSENT) -> Value:
    """The modules that a string names, as `import_module` or `sys.modules` takes it."""
    path = frame.path
    if frame.nodes[name] == nodes.Variable(MODULE, "__name__"):
        return (_own_module(world, path),)
    if frame.nodes[name] == nodes.Variable(MODULE, "__package__"):
        return (_package_at(world, parent(path)),)
    found = []
    for atom in frame.exact(name):
        written = atom.value if type(atom) is Text and isinstance(atom.value, str) else ""
        dotted = written.lstrip(".")
        if not written or not is_name(dotted):
            found.append(UNKNOWN)
        elif level := len(written) - len(dotted):
            anchors = named(world, frame, package) if package != ABSENT else UNKNOWN
            found += [_relative(world, anchor, written, level) for anchor in anchors]
        else:
            found.append(find(world, path, dotted, 0))
    return union(found)


def _own_module(world: World, path: str) -> Module:
    return _package_at(world, parent(path)) if "/__init__." in f"/{path}" else Module(path)


def _relative(world: World, anchor: Atom, written: str, level: int) -> Value:
    if type(anchor) is Module and anchor.folders:
        return find(world, join(anchor.folders[0], "__init__"), written[level:], level)
    return (Outside(anchor.name + written),) if type(anchor) is Outside and level == 1 else UNKNOWN


@remembered
def _below(world: World, packages: Value, words: tuple[str, ...]) -> Value:
    for word in words:
        below = [submodule(world, one, word) for one in packages if type(one) is Module]
        below += [Outside(f"{one.name}.{word}") for one in packages if type(one) is Outside]
        packages = tuple(filter(None, below))
    return packages


def _module_at(world: World, stems: list[str]) -> Module:
    """The first module or package among these places, else the namespace that they form."""
    places = [(stem, world.location(stem)) for stem in stems]
    folders = tuple(stem for stem, place in places if place and place.is_folder)
    for _, place in places:
        if place and place.source:
            return Module(place.source, folders if place.is_folder else ())
    return Module("", folders)


def _package_at(world: World, folder: str) -> Module:
    """The package in a folder. A namespace package takes in its portions in other projects."""
    own = _module_at(world, [folder])
    root = next((one for one in folders_above(folder) if one in world.roots), None)
    if own.source or root is None:
        return own
    first, *rest = folder[len(root) :].strip("/").split("/")
    portions = ("/".join((stem, *rest)) for stem in world.providers(first))
    whole = _module_at(world, list(dict.fromkeys((folder, *portions))))
    return own if whole.source else whole


@remembered
def submodule(world: World, package: Module, name: str) -> Module | Outside | None:
    module = _module_at(world, [join(folder, name) for folder in package.folders])
    if not module.source and package.folders and border.extensions(world, name):
        return Outside(name)  # A build puts it there.
    return module if module.source or module.folders else None


def _is_package(world: World, folder: str) -> bool:
    return world.location(join(folder, "__init__")) is not None


@remembered
def _search_path(world: World, folder: str) -> list[tuple[str, bool]]:
    """The folders that a file here imports from, nearest first, and whether each is sure."""
    above = list(folders_above(f"{folder}/")) if folder else [""]
    found = []
    for index, one in enumerate(above):
        if one in world.roots or not _is_package(world, one):
            in_package = any(_is_package(world, outer) for outer in above[index:])
            found.append((one, not in_package and (index == 0 or one in world.roots)))
            if one in world.projects.folders:
                declared = (r for r in world.declared_roots if world.projects.of(f"{r}/") == one)
                found += [(root, True) for root in (*declared, join(one, "src"))]
    return found


@remembered
def _top_level(world: World, folder: str, name: str, from_test: bool, is_dotted: bool) -> Value:
    if name == world.root_name:
        return (_module_at(world, [""]),)
    is_standard = stdlib.is_module(name)
    portions = []
    for root, is_sure in _search_path(world, folder):
        stem = join(root, name)
        place = world.location(stem) if is_sure or not is_standard else None
        # A plain module beside the importer cannot be the package of `import a.b`.
        if place and is_dotted and not place.is_folder and root not in world.roots:
            continue
        if place and place.source:
            return (_module_at(world, [stem]),)
        if place:
            portions.append(stem)
    if is_standard:
        return ()
    stems = [stem for stem in world.providers(name) if from_test or not world.is_test(f"{stem}/")]
    rooted = [stem for stem in stems if parent(stem) in world.roots]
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


def namespace_name(world: World, module: Module) -> str:
    """A namespace package's dotted name. Empty for a plain folder inside a regular package."""
    folder = module.folders[0]
    above = list(folders_above(folder))
    root = next((one for one in above if one in world.roots), "")
    is_inner = any(_is_package(world, one) for one in above if len(one) > len(root))
    return "" if is_inner else folder[len(root) :].strip("/").replace("/", ".")
