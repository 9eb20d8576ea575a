"""Where a workspace's modules lie. A pure function of its paths and settings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from indexer.languages.interface import EntryPoint, Layout, Tree
from indexer.languages.python.forms import (
    MODULE_SUFFIXES,
    form_of,
    is_template,
    is_test,
    root_package,
    stem_of,
    template_names,
)
from indexer.languages.python.pytest_settings import Settings, matches_name
from indexer.paths import folders_above, join, parent


class Location(NamedTuple):
    """What stands at a path without its suffix."""

    source: str  # The module's file, or the package's `__init__`. Empty for a plain folder.
    is_folder: bool
    has_stub: bool = False


def location_key(stem: str) -> str:
    return f"{stem}|location"


def providers_key(top_level_name: str) -> str:
    return f"|providers|{top_level_name}"


class PythonLayout(Layout):
    def __init__(self, tree: Tree) -> None:
        self.paths = tree.paths
        self.projects = tree.projects
        self.declared_roots = tree.import_roots
        self.root_name = root_package(tree.paths, tree.root_name)
        self.entry_points: dict[str, list[EntryPoint]] = {}  # By their module's last name.
        for one in tree.entry_points:
            last = one.target.partition(":")[0].rpartition(".")[2]
            self.entry_points.setdefault(last, []).append(one)
        self._test_settings: dict[str, Settings] = {
            one.folder: one.value for one in tree.test_settings if one.language == "python"
        }
        self.locations: dict[str, Location] = {}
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
        conventional = (
            folder for one in self.projects.folders for folder in (one, join(one, "src"))
        )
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

    def is_test(self, path: str) -> bool:
        return is_test(path) or any(
            settings.marks_as_test(inside) for settings, inside in self._settings_above(path)
        )

    def is_named_as_test(self, path: str, function: str) -> bool:
        return function.startswith("test") or any(
            matches_name(function, settings.python_functions)
            for settings, _ in self._settings_above(path)
        )

    def _settings_above(self, path: str) -> Iterator[tuple[Settings, str]]:
        """Each with the path as its folder sees it."""
        for folder in folders_above(path) if self._test_settings and path.endswith(".py") else ():
            if folder in self._test_settings:
                yield self._test_settings[folder], path.removeprefix(join(folder, ""))

    def module_name(self, path: str) -> str:
        if is_template(path):
            return (template_names(path) or [path])[-1]
        above = list(folders_above(path))
        root = next(folder for folder in above if folder in self.roots)
        packages = [f for f in above if len(f) > len(root) and self.is_package(f)]
        # A folder of packages is a root of its own, unless a source root says otherwise.
        if packages and root in self.projects.folders:
            root = parent(packages[-1])
        words = stem_of(path)[len(root) :].strip("/").split("/")
        if not root and self.root_name:
            words.insert(0, self.root_name)
        return ".".join(words[:-1] if words[-1] == "__init__" and words[:-1] else words)

    def changed_keys(self, old: PythonLayout) -> set[str]:
        stems = {stem for stem, _ in self.locations.items() ^ old.locations.items()}
        names = self.providers.keys() | old.providers.keys()
        return {location_key(stem) for stem in stems} | {
            providers_key(name)
            for name in names
            if self.providers.get(name) != old.providers.get(name)
        }

    def keeps_module_names(self, old: PythonLayout) -> bool:
        return not any("__init__." in path for path in self.paths ^ old.paths)
