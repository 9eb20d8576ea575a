"""List one folder: decide which of its entries belong to the workspace."""

import os
import stat
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from indexer.languages import language_of, languages, needs_folder
from indexer.languages.interface import EntryPoint, Language, TestSettings
from indexer.workspace.checkout import Checkout, IgnoreFile, is_ignored, read_if_regular
from indexer.workspace.names import CHECKOUT_MARKERS, special_names
from indexer.workspace.patterns import Patterns, parse_ignore_file
from indexer.workspace.scripts import Scripts
from indexer.workspace.settings import Settings, folder_inside
from indexer.workspace.stamps import stamp_of

# How a path stands. An ignored or excluded folder is entered only to reach something wanted in it.
Standing = Literal["plain", "named", "included", "ignored", "excluded"]


class Inherited(NamedTuple):
    """What a folder inherits. If that is equal, equal entries give an equal listing."""

    rules: tuple[IgnoreFile, ...]
    standing: Standing = "plain"
    built: frozenset[str] = frozenset()  # The languages whose files here are a build's.


class Project(NamedTuple):
    """What a folder's project files declare."""

    import_roots: list[str]
    entry_points: list[EntryPoint]


@dataclass(slots=True)
class Listing:
    inherited: Inherited
    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, Inherited] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    unwanted: dict[str, Standing | Literal["built"]] = field(default_factory=dict)
    project: Project | None = None
    test_settings: tuple[TestSettings, ...] = ()
    is_entered: bool = True
    # It can change with no event in a watched folder, so every scan lists it again.
    is_volatile: bool = False


class Lister:
    def __init__(
        self, root: Path, settings: Settings, checkout: Checkout, scripts: Scripts
    ) -> None:
        self._scripts = scripts
        self.settings = settings
        self._root = os.path.join(root, "")
        self._checkout = checkout
        self._special = special_names()
        self._language_of = cache(language_of)  # Names recur from folder to folder.
        self._needs_folder = cache(needs_folder)
        self._include = Patterns(settings.include) if settings.include else None
        self._exclude = Patterns(settings.exclude) if settings.exclude else None

    def list(self, folder: str, inherited: Inherited) -> Listing | None:
        """Return None if the folder is gone."""
        listing = Listing(inherited)
        try:
            with os.scandir(self._root + folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            listing.skipped[folder] = f"the folder cannot be read: {error.strerror}"
            listing.is_entered, listing.is_volatile = False, True
            return listing

        prefix = f"{folder}/" if folder else ""
        if not self._special.markers.isdisjoint(entries):
            inherited = self._read_markers(folder, entries, listing)
            if not listing.is_entered:
                return listing
        for name, entry in entries.items():
            try:
                if entry.is_dir(follow_symlinks=False):
                    if name not in self._special.tool_folders:
                        self._add_folder(prefix + name, inherited, listing)
                    if name in self._special.build_folders:
                        self._mark_built(prefix, name, entries, listing)
                elif (language := self._claimant(prefix, name)) or entry.is_symlink():
                    self._add_file(prefix + name, language, entry, inherited, listing)
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.skipped[_printable(prefix + name)] = f"cannot be read: {error.strerror}"
        return listing

    def _claimant(self, prefix: str, name: str) -> Language | None:
        language = self._language_of(name)
        if not language and self._needs_folder(name):
            language = language_of(prefix + name)
        chosen = self.settings.languages
        return None if language and chosen and not language.is_chosen(name, chosen) else language

    def _read_markers(
        self, folder: str, entries: dict[str, os.DirEntry[str]], listing: Listing
    ) -> Inherited:
        """Note what kind of folder this is, and return what its entries inherit."""
        rules, standing, built = listing.inherited
        is_checkout = not CHECKOUT_MARKERS.isdisjoint(entries)
        is_environment = not self._special.environment_markers.isdisjoint(entries)
        if folder and standing != "named" and (is_checkout or is_environment):
            if not self._leads_to_included(folder):
                if is_checkout:
                    listing.skipped[folder] = "a nested checkout; name it in `include` to index it"
                listing.is_entered, listing.is_volatile = False, True
                return listing.inherited
            standing = "excluded"
        listing.project = _project(folder, entries)
        listing.test_settings = _test_settings(folder, entries)
        if ".gitignore" in entries and (content := read_if_regular(entries[".gitignore"].path)):
            drop = len(folder) + 1 if folder else 0
            rules = (IgnoreFile(parse_ignore_file(content), drop), *rules)
        return Inherited(rules, standing, built)

    def _standing(self, path: str, is_folder: bool, inherited: Inherited) -> Standing:
        """Settings outrank ignore files, and the match on the deepest path outranks the others."""
        if self._exclude and self._exclude.match(path, is_folder):
            return "excluded"
        if self._include and self._include.match(path, is_folder):
            return "named"
        if inherited.standing != "plain":
            return "included" if inherited.standing == "named" else inherited.standing
        return (
            "ignored"
            if inherited.rules and is_ignored(inherited.rules, path, is_folder)
            else "plain"
        )

    def _is_wanted(self, path: str, standing: Standing) -> bool:
        return path in self._checkout.tracked if standing == "ignored" else standing != "excluded"

    def _leads_to_included(self, folder: str) -> bool:
        return self._include is not None and self._include.reach_into(folder)

    def _add_folder(self, path: str, inherited: Inherited, listing: Listing) -> None:
        standing = self._standing(path, True, inherited)
        is_wanted = self._is_wanted(path, standing) or self._leads_to_included(path)
        if not is_wanted:
            listing.unwanted[path] = standing
        elif path.isascii() or _has_valid_name(path, listing):
            if inherited.built and self._is_spelled_out(path, standing):
                inherited = inherited._replace(built=frozenset())
            same = standing == inherited.standing
            listing.folders[path] = inherited if same else inherited._replace(standing=standing)

    def _mark_built(
        self, prefix: str, name: str, entries: dict[str, os.DirEntry[str]], listing: Listing
    ) -> None:
        marker, language = self._special.build_folders[name]
        own = listing.folders.get(prefix + name)
        if own and own.standing != "named" and (not marker or marker in entries):
            listing.folders[prefix + name] = own._replace(built=own.built | {language})

    def _is_spelled_out(self, path: str, standing: Standing) -> bool:
        return standing == "named" and self._include is not None and self._include.spell_out(path)

    def _add_file(
        self,
        path: str,
        language: Language | None,
        entry: os.DirEntry[str],
        inherited: Inherited,
        listing: Listing,
    ) -> None:
        standing = self._standing(path, False, inherited)
        if not self._is_wanted(path, standing):
            listing.unwanted[path] = standing
            return
        is_built = language is not None and language.name in inherited.built
        if is_built and not self._is_spelled_out(path, standing):
            listing.unwanted[path] = "built"
            return
        is_source = language is not None and not language.needs_first_line(path)
        if entry.is_symlink() and not self._is_followed(path, is_source, entry, listing):
            return
        if language and not is_source:
            self._add_script(path, language, entry, listing)
        elif path.isascii() or _has_valid_name(path, listing):
            status = entry.stat()
            if stat.S_ISREG(status.st_mode):
                listing.files[path] = stamp_of(status)
            else:
                listing.skipped[path] = "not a regular file"

    def _add_script(
        self, path: str, language: Language, entry: os.DirEntry[str], listing: Listing
    ) -> None:
        """Most files that could be scripts are not, so nothing is said of those left out."""
        status = entry.stat()
        stamp = stamp_of(status)
        try:
            is_script = stat.S_ISREG(status.st_mode) and self._scripts.is_script(
                entry.path, stamp, language
            )
        except OSError:
            if status.st_mode & stat.S_IXUSR:
                raise
            return
        if is_script and _has_valid_name(path, listing):
            listing.files[path] = stamp

    def _is_followed(
        self, path: str, is_source: bool, link: os.DirEntry[str], listing: Listing
    ) -> bool:
        """Follow links to source files inside the root only. That rules out loops."""
        listing.is_volatile = True
        is_folder = os.path.isdir(link.path)
        if not is_folder and not is_source:
            return False
        if link.name.startswith(".#"):
            return False  # Emacs marks a file that is being edited with such a link.
        if not os.path.join(os.path.realpath(link.path), "").startswith(self._root):
            why = "a symbolic link that leads out of the workspace"
        elif is_folder:
            why = "a symbolic link to a folder, which is indexed under its own path only"
        elif not os.path.exists(link.path):
            why = "a symbolic link that leads nowhere"
        else:
            return True
        listing.skipped[_printable(path)] = why
        return False


def _project(folder: str, entries: dict[str, os.DirEntry[str]]) -> Project | None:
    @cache
    def read(name: str) -> bytes:
        return read_if_regular(entries[name].path) if name in entries else b""

    owners = [one for one in languages() if not one.project_markers.isdisjoint(entries)]
    roots = (folder_inside(folder, root) for one in owners for root in one.import_roots(read))
    ways_in = [way._replace(project=folder) for one in owners for way in one.entry_points(read)]
    return Project([root for root in roots if root is not None], ways_in) if owners else None


def _test_settings(folder: str, entries: dict[str, os.DirEntry[str]]) -> tuple[TestSettings, ...]:
    @cache
    def read(name: str) -> bytes | None:
        return read_if_regular(entries[name].path) if name in entries else None

    found = (TestSettings(folder, one.name, one.test_settings(read)) for one in languages())
    return tuple(one for one in found if one.value is not None)


def _has_valid_name(path: str, listing: Listing) -> bool:
    printable = _printable(path)
    if printable != path:
        listing.skipped[printable] = "its name is not valid UTF-8"
    return printable == path


def _printable(path: str) -> str:
    """Escape the bytes that are not UTF-8, which SQLite and terminals refuse."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
