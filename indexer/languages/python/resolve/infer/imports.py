"""Find the module behind an import, and the definition behind a module's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.languages.python.forms import is_test
from indexer.languages.python.resolve.infer import calls, decorators, frames, patches
from indexer.languages.python.resolve.infer.arguments import Arguments
from indexer.languages.python.resolve.model import world as read
from indexer.languages.python.resolve.model.limits import (
    MAX_RECORDED_CHAIN,
    MAX_RECORDED_STARS,
    MAX_SEARCHED_STARS,
)
from indexer.languages.python.resolve.model.values import (
    BY_INFERENCE,
    MISSING,
    STR,
    UNKNOWN,
    Atom,
    Module,
    Outside,
    Text,
    Value,
    known,
    union,
)
from indexer.languages.python.resolve.model.world import World
from indexer.paths import folders_above, join, parent

_SHORT_CHAIN, _LONGEST_LEAP = 8, 16
_FEW_STARS = 4
_MODULE_NAME = re.compile(r"([\w-]+(\.[\w-]+)*)?")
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
        if not found and (beside := _sibling(world, path, words[0])):
            # An installed package of that name would do too, were the file run as a module.
            return union((_below(world, (beside,), tuple(words[1:])), BY_INFERENCE))
        if not found:
            return (Outside(dotted),)
        words.pop(0)
    below = _below(world, found, tuple(words)) if words else found
    if below or level or any(type(module) is Module and module.source for module in found):
        return below or MISSING
    return (Outside(dotted),)  # The namespace package has portions elsewhere.


def _scripts_key(folder: str) -> str:
    return join(folder, "|scripts")


def contribute(world: World, path: str, facts: Facts) -> Iterator[tuple[str, Atom]]:
    """Tell a package's modules that a script among them imports another as its sibling."""
    for node in facts.nodes if facts.scopes and _is_script(world, path) else ():
        is_absolute = type(node) is nodes.Import and not node.level
        if is_absolute and _sibling(world, path, getattr(node, "module", "").partition(".")[0]):
            yield _scripts_key(parent(path)), Module(path)


def _is_script(world: World, path: str) -> bool:
    if path.endswith("/__main__.py") or not path.endswith((".py", ".pyi")):
        return True
    return "main" in read.header(world, f"{path}:{MODULE}").traits


def _sibling(world: World, path: str, name: str) -> Module | None:
    """A module beside a script, whose folder Python imports from even if it is a package."""
    folder = parent(path)
    if not name or stdlib.is_module(name) or not _is_package(world, folder):
        return None
    module = _module_at(world, [join(folder, name)])
    if not module.source or module.source == path:
        return None
    # A module that imports its own name wraps an installed package, as a `celery.py` does.
    if any(_imports(node, name) for node in _imported_names(world, module.source)):
        return None
    is_run = _is_script(world, path) or read.published(world, _scripts_key(folder))
    return module if is_run else None


def _imported_names(world: World, path: str) -> Iterator[nodes.Node | None]:
    scope = f"{path}:{MODULE}"
    return (read.bound_node(world, scope, one) for one in read.bound_names(world, scope, "", ""))


def _imports(node: nodes.Node | None, package: str) -> bool:
    is_absolute = type(node) is nodes.Import and not node.level
    return is_absolute and getattr(node, "module", "").partition(".")[0] == package


def named_modules(frame: frames.Frame, name: Ref, package: Ref = ABSENT) -> Value:
    """The modules that a string names, as `import_module` or `sys.modules` takes it."""
    world, path = frame.world, frame.path
    if frame.nodes[name] == nodes.Variable(MODULE, "__name__"):
        return (_own_module(world, path),)
    if frame.nodes[name] == nodes.Variable(MODULE, "__package__"):
        return (_package_at(world, parent(path)),)
    found = []
    for atom in frame.exact(name):
        written = atom.value if type(atom) is Text and isinstance(atom.value, str) else ""
        dotted = written.lstrip(".")
        if not written or not _MODULE_NAME.fullmatch(dotted):
            found.append(UNKNOWN)
        elif level := len(written) - len(dotted):
            anchors = named_modules(frame, package) if package != ABSENT else UNKNOWN
            found += [_relative(world, anchor, written, level) for anchor in anchors]
        else:
            found.append(modules(world, path, dotted, 0))
    return union(found)


def _own_module(world: World, path: str) -> Module:
    return _package_at(world, parent(path)) if "/__init__." in f"/{path}" else Module(path)


def _relative(world: World, anchor: Atom, written: str, level: int) -> Value:
    if type(anchor) is Module and anchor.folders:
        return modules(world, join(anchor.folders[0], "__init__"), written[level:], level)
    return (Outside(anchor.name + written),) if type(anchor) is Outside and level == 1 else UNKNOWN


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
            if one in world.projects.folders:
                declared = (r for r in layout.declared_roots if world.projects.of(f"{r}/") == one)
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
    found = _defined(world, [(Module(path), name, False)])
    if read.binding(world, f"{path}:{MODULE}", name)[0] != ABSENT and isinstance(found, tuple):
        return found
    return _or_builtin(world, path, name, found)


@remembered
def uncovered(world: World, path: str, name: str) -> Value:
    """What it means before the module binds it. A stub may use a name ahead of its definition."""
    sources = [(source, name, False) for source in _offering(world, path, name)]
    found = _or_builtin(world, path, name, _defined(world, sources, is_exhaustive=True))
    return global_value(world, path, name) if found == MISSING else found


def _or_builtin(world: World, path: str, name: str, starred: Value | str) -> Value:
    found = starred if isinstance(starred, tuple) else ()
    if known(found) and not read.exports(world, path).has_conditional_star:
        return found
    if name in _MODULE_STRINGS:
        return STR
    if stdlib.lookup(f"builtins.{name}"):
        return union((found, (Outside(f"builtins.{name}"),)))
    return found or ((Outside(f"{starred}.{name}"),) if starred else MISSING)


@remembered
def module_attribute(world: World, module: Module, name: str) -> Value:
    found = _defined(world, [(module, name, False)])
    if isinstance(found, tuple) and found:
        return found
    if name in _MODULE_STRINGS:
        return STR
    if found:
        return (Outside(f"{found}.{name}"),)
    if _has_hook(world, module):
        hook = frames.variable(world, f"{module.source}:{MODULE}", "__getattr__")
        return calls.result(world, hook, Arguments(((Text(name),),))) + UNKNOWN
    if not module.source and module.folders and (dotted := _namespace_name(world, module)):
        # An installed package outranks a plain folder of its name, such as `alembic/`.
        return (Outside(f"{dotted}.{name}"),)
    return MISSING


def _namespace_name(world: World, module: Module) -> str:
    """A namespace package's dotted name. Empty for a plain folder inside a regular package."""
    folder = module.folders[0]
    above = list(folders_above(folder))
    root = next((one for one in above if one in world.layout.roots), "")
    is_inner = any(_is_package(world, one) for one in above if len(one) > len(root))
    return "" if is_inner else folder[len(root) :].strip("/").replace("/", ".")


def _has_hook(world: World, module: Module) -> bool:
    return read.binding(world, f"{module.source}:{MODULE}", "__getattr__")[0] != ABSENT


# A module to look in, the name, and whether only a submodule of that name is left to try.
_Step = tuple[Module | Outside, str, bool]


def _defined(world: World, pending: list[_Step], *, is_exhaustive: bool = False) -> Value | str:
    """Follow re-exports to a name's value. Failing that, name an outside module that may hold it.

    This is a loop, so a chain of imports of any length costs no depth. It ends at the first
    binding that is sure, and the last star import is tried first.
    """
    seen = set()
    found: list[Value] = []
    patched: list[Value] = []
    unread = ""
    while pending and (is_exhaustive or not found):
        module, name, is_last_resort = step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if type(module) is Outside:
            if stdlib.lookup(f"{module.name}.{name}"):
                found.append((Outside(f"{module.name}.{name}"),))
            elif module.name.startswith("_") or not stdlib.lookup(module.name):
                unread = unread or module.name  # The table lists a private module only in part.
            continue
        assert type(module) is Module
        if is_last_resort:
            if not found and (below := submodule(world, module, name)):
                found.append((below,))
            continue
        # In a wide tree of star imports, other branches are waiting and no leap would pay.
        if len(seen) > _SHORT_CHAIN and pending and pending[-1][2]:
            module, name = _far_end(world, module, name)
        pending.append((module, name, True))
        if not (path := module.source):
            continue
        patched.append(patches.on_module(world, path, name))
        ref, doubt = read.binding(world, f"{path}:{MODULE}", name)
        if ref == ABSENT or doubt != ABSENT:
            sources = _offering(world, path, name)
            pending += [(source, name, False) for source in sources]
            if ref != ABSENT or (sources and read.exports(world, path).has_conditional_star):
                is_exhaustive = True
        if ref == ABSENT:
            continue
        node = world.nodes(path)[ref]
        if type(node) is nodes.Definition:
            found.append(decorators.defined(world, f"{path}:{node.scope}"))
        elif origin := _reexported(world, path, node):
            pending.append((*origin, False))
        else:
            found.append(frames.variable(world, f"{path}:{MODULE}", name) or UNKNOWN)
    if not found and (unread or not any(patched)):
        return unread
    return union([*found, *patched, BY_INFERENCE if unread else ()])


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
    ref, doubt = read.binding(world, f"{path}:{MODULE}", name)
    if module.folders or doubt != ABSENT or patches.PATCHED in patches.notes(world, name):
        return here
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
    if others or type(source) is not Module or source.source == path or _has_hook(world, source):
        return None
    return source, node.name


def _offering(world: World, path: str, name: str) -> list[Module | Outside]:
    """The modules that a star import may take a name from, in the order of the imports."""
    sources = _star_sources(world, path)
    if len(sources) > _FEW_STARS and (count := _count_stars(world, path)) > MAX_SEARCHED_STARS:
        if count > MAX_RECORDED_STARS:
            read.anything(world)
        by_name = _sources_by_name(world, path)
        sources = tuple([sources[at] for at in sorted(by_name.get(name, []) + by_name[""])])
    return [
        one
        for one in sources
        if type(one) is Outside or (type(one) is Module and _offers(world, one, name))
    ]


def _behind_stars(world: World, path: str) -> Iterator[Atom]:
    """The modules that a module's star imports read, at any depth."""
    pending, seen = [path], {path}
    while pending:
        for source in _star_sources(world, pending.pop()):
            if type(source) is not Module:
                yield source
            elif source.source and source.source not in seen:
                seen.add(source.source)
                yield source
                exports = read.exports(world, source.source)
                if exports.listed is None or exports.has_more:
                    pending.append(source.source)


@remembered
def _count_stars(world: World, path: str) -> int:
    return len(list(islice(_behind_stars(world, path), MAX_RECORDED_STARS + 1)))


@remembered
def _sources_by_name(world: World, path: str) -> dict[str, list[int]]:
    """The positions of the star imports that bring each name. Those under "" may bring any."""
    found: dict[str, list[int]] = {"": []}
    for at, source in enumerate(_star_sources(world, path)):
        names = {""}
        if type(source) is Module and source.source:
            exports = read.exports(world, source.source)
            is_closed = exports.listed is not None and not exports.has_more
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
    stars = [world.nodes(package.source)[ref] for ref in read.exports(world, package.source).stars]
    imported = [*stars, *_imported_names(world, package.source)]
    return [w for one in imported if type(one) is nodes.Import for w in one.module.split(".") if w]


def _own_names(world: World, module: Atom) -> frozenset[str]:
    """What a star import takes from a module, apart from that one's own star imports."""
    if type(module) is not Module:
        return frozenset(("",))
    _, listed, has_more, _ = read.exports(world, module.source)
    if listed is not None and not has_more:
        return listed
    bound = read.bound_names(world, f"{module.source}:{MODULE}", "", "")
    return frozenset(name for name in bound if not name.startswith("_")).union(listed or ())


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
    return set().union(*[_own_names(world, one) for one in _behind_stars(world, path)]) - {""}
