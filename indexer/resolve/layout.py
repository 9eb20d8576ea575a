"""Where a workspace's modules lie. A pure function of its paths and settings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from indexer.forms import MODULE_SUFFIXES, form_of, stem_of
from indexer.resolve import keys

_TEST_FILE = re.compile(r"(^|/)(tests/|test_[^/]*$|[^/]*_tests?\.pyi?$|(tests|conftest)\.pyi?$)")


class Location(NamedTuple):
    """What stands at a path without its suffix."""

    source: str  # The module's file, or the package's `__init__`. Empty for a plain folder.
    is_folder: bool
    has_stub: bool = False


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """From the path's own folder up to the root, which is ""."""
    while path:
        path = parent(path)
        yield path


class Layout:
    def __init__(
        self,
        paths: Collection[str],
        projects: Collection[str],
        import_roots: Collection[str],
        root_name: str,
    ) -> None:
        self.paths = frozenset(paths)
        self.projects = frozenset(projects) | {""}
        self.declared_roots = tuple(import_roots)
        # A workspace that is itself a package is imported under its folder's name.
        self.root_name = root_name if "__init__.py" in self.paths else ""
        self.locations: dict[str, Location] = {}
        self._projects_by_folder: dict[str, str] = {}
        modules = [path for path in self.paths if form_of(path) == "module"]
        for stem in map(stem_of, modules):
            source = next(stem + end for end in MODULE_SUFFIXES if stem + end in self.paths)
            has_code = source.endswith(".py")
            self.locations[stem] = Location(source, False, has_code and f"{stem}.pyi" in self.paths)
        for folder in {f for one in set(map(parent, modules)) for f in folders_above(f"{one}/")}:
            init = self.locations.get(join(folder, "__init__"))
            if init or folder not in self.locations:
                self.locations[folder] = Location(init.source if init else "", True)

    @cached_property
    def roots(self) -> frozenset[str]:
        """The folders whose modules any file may import."""
        conventional = (folder for one in self.projects for folder in (one, join(one, "src")))
        return frozenset((*conventional, *self.declared_roots))

    @cached_property
    def providers(self) -> dict[str, list[str]]:
        """For each top-level name, where it may come from besides the importer's own folders."""
        found: dict[str, list[str]] = {}
        for stem, location in self.locations.items():
            folder, _, name = stem.rpartition("/")
            is_package = location.is_folder and location.source
            if name and (folder in self.roots or (is_package and not self.is_package(folder))):
                found.setdefault(name, []).append(stem)
        return {name: sorted(stems) for name, stems in found.items()}

    def is_package(self, folder: str) -> bool:
        return join(folder, "__init__") in self.locations

    def project_of(self, key: str) -> str:
        """The project that holds a path, or the path at the start of a key."""
        folder = key.rpartition("/")[0]
        project = self._projects_by_folder.get(folder)
        if project is None:
            project = next(f for f in folders_above(f"{folder}/") if f in self.projects)
            self._projects_by_folder[folder] = project
        return project

    def projects_of(self, keys: Collection[str]) -> list[str]:
        if len(self.projects) == 1:
            return [""] if keys else []
        return sorted(set(map(self.project_of, keys)))

    def module_name(self, path: str) -> str:
        above = list(folders_above(path))
        root = next(folder for folder in above if folder in self.roots)
        packages = [f for f in above if len(f) > len(root) and self.is_package(f)]
        # A folder of packages is a root of its own, unless a source root says otherwise.
        if packages and root in self.projects:
            root = parent(packages[-1])
        words = stem_of(path)[len(root) :].strip("/").split("/")
        if not root and self.root_name:
            words.insert(0, self.root_name)
        return ".".join(words[:-1] if words[-1] == "__init__" and words[:-1] else words)

    def changed_keys(self, old: Layout) -> set[str]:
        stems = {stem for stem, _ in self.locations.items() ^ old.locations.items()}
        names = self.providers.keys() | old.providers.keys()
        return {keys.location(stem) for stem in stems} | {
            keys.providers(name)
            for name in names
            if self.providers.get(name) != old.providers.get(name)
        }


@lru_cache(1 << 16)
def is_test(path: str) -> bool:
    """Judge by the path alone. A `test` folder inside a package is usually a shipped tool kit."""
    return bool(_TEST_FILE.search(path)) or path.startswith("test/")
