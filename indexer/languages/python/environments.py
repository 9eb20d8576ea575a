"""Where a virtual or conda environment keeps its modules.

Invariant: this only lists folders and reads text. No interpreter and no line of a `.pth` is run.
"""

import os
from glob import escape, glob

from indexer.languages.interface import Environment
from indexer.languages.python.forms import MODULE_SUFFIXES

_LAYOUTS = (
    "lib/*/site-packages",
    "lib64/*/site-packages",
    "Lib/site-packages",
    "lib/*/dist-packages",
)
_COMPILED = (".so", ".pyd")
_MAX_TEXT = 1 << 16  # Bytes of a `.pth` or `pyvenv.cfg`.


def environment_at(folder: str) -> Environment | None:
    sites = _site_folders(folder)
    lines = _lines(os.path.join(folder, "pyvenv.cfg"))
    if not (sites or lines or os.path.isdir(os.path.join(folder, "conda-meta"))):
        return None
    config = {key.strip(): value.strip() for key, _, value in (s.partition("=") for s in lines)}
    home = config.get("home", "")
    if config.get("include-system-site-packages") == "true" and home and "\0" not in home:
        versions = {os.path.basename(os.path.dirname(site)) for site in sites} | {"python3", "Lib"}
        shared = _site_folders(home) + _site_folders(os.path.dirname(home))
        sites += [site for site in shared if os.path.basename(os.path.dirname(site)) in versions]
    return _Installed(folder, tuple(sites))


def _site_folders(prefix: str) -> list[str]:
    found = (path for one in _LAYOUTS for path in sorted(glob(os.path.join(escape(prefix), one))))
    return list(dict.fromkeys(map(os.path.realpath, found)))


def _lines(path: str) -> list[str]:
    try:
        if not os.path.isfile(path):  # Opening a pipe would wait for ever.
            return []
        with open(path, "rb") as stream:
            return stream.read(_MAX_TEXT).decode("utf-8-sig", "replace").splitlines()
    except OSError:
        return []


class _Installed(Environment):
    def __init__(self, folder: str, sites: tuple[str, ...]) -> None:
        self.folder, self.watched = folder, sites
        self._listings: dict[str, frozenset[str]] = {}
        self._places: dict[str, tuple[list[str], list[str]]] = {}

    def locate(self, name: str) -> tuple[str, str] | None:
        parent, _, word = name.rpartition(".")
        stubs, sources = self._folders(parent)
        for folders, stem in (stubs, word if parent else f"{word}-stubs"), (sources, word):
            for folder in folders:
                if found := self._module_in(folder, stem):
                    return os.path.join(folder, found), found.replace(stem, word, 1)
        portions = [folder for folders in self._folders(name) for folder in folders]
        return (portions[0], f"{word}/") if portions else None

    def is_source(self, path: str) -> bool:
        return path.endswith(MODULE_SUFFIXES)

    def _module_in(self, folder: str, stem: str) -> str:
        names = self._listing(folder)
        if stem in names and (init := self._file(os.path.join(folder, stem), "__init__")):
            return f"{stem}/{init}"
        return self._file(folder, stem)

    def _file(self, folder: str, stem: str) -> str:
        names = self._listing(folder)
        for suffix in (".pyi", *MODULE_SUFFIXES):
            if stem + suffix in names:
                return stem + suffix
        compiled = (one for one in names if one.endswith(_COMPILED) and one.startswith(f"{stem}."))
        # No platform's tag has bytes that are not UTF-8, and the index could not store them.
        return min(filter(str.isprintable, compiled), default="")

    def _folders(self, package: str) -> tuple[list[str], list[str]]:
        """Where a package's stubs lie, and where its modules do."""
        if package not in self._places:
            if package:
                parent, _, word = package.rpartition(".")
                stubs, sources = self._folders(parent)
                stem = word if parent else f"{word}-stubs"
                self._places[package] = self._below(stubs, stem), self._below(sources, word)
            else:
                path = [folder for site in self.watched for folder in (site, *self._added(site))]
                self._places[package] = path, path
        return self._places[package]

    def _below(self, folders: list[str], name: str) -> list[str]:
        found = (os.path.join(one, name) for one in folders if name in self._listing(one))
        return [folder for folder in found if self._listing(folder)]

    def _added(self, site: str) -> list[str]:
        """The folders that `.pth` files list, as editable installs do."""
        return [
            os.path.join(site, line.strip())
            for name in sorted(one for one in self._listing(site) if one.endswith(".pth"))
            for line in _lines(os.path.join(site, name))
            if line.strip() and not line.startswith(("#", "import ", "import\t"))
        ]

    def _listing(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            try:
                # An uninstalled package can leave its `__pycache__` behind.
                self._listings[folder] = frozenset(os.listdir(folder)) - {"__pycache__"}
            except (OSError, ValueError):
                self._listings[folder] = frozenset()
        return self._listings[folder]
