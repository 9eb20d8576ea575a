"""Walk a workspace, wholly or only where hints point.

Invariant: given a hint for every path that changed, a scan equals a full walk.
"""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import IndexerError
from indexer.languages.interface import EntryPoint, TestSettings
from indexer.paths import parent
from indexer.workspace.checkout import Checkout
from indexer.workspace.listing import Inherited, Lister, Listing, Project
from indexer.workspace.scripts import Scripts
from indexer.workspace.settings import Settings, load_settings
from indexer.workspace.stamps import size_of

# Told how many bytes of source a walk has met so far.
OnSource = Callable[[int], None] | None


class WorkspaceError(IndexerError):
    """The workspace's own folder is gone or unreadable."""


@dataclass(frozen=True, slots=True)
class Scan:
    """A workspace at one moment. Paths are relative, with `/`, in no order; "" is the root."""

    files: dict[str, str]  # The stamp of each source file.
    projects: frozenset[str]  # Folders with one of a language's `project_markers`.
    import_roots: tuple[str, ...]  # From the settings, then as the projects declare them.
    entry_points: tuple[EntryPoint, ...]
    test_settings: tuple[TestSettings, ...]
    skipped: dict[str, str]  # Why a file or folder that a user might expect is left out.
    folders: frozenset[str]  # Those to watch.
    settings: Settings
    git_failure: str | None  # A notice, if git could not say which ignored files it tracks.


class Scanner:
    def __init__(self, root: Path, database: Path | None = None) -> None:
        self._scripts = Scripts(database)
        self._root = Path(os.path.realpath(root))
        self._checkout = Checkout(self._root)
        self._lister: Lister | None = None
        self._clear()

    def scan(self, hints: Collection[str] | None = None, on_source: OnSource = None) -> Scan:
        """Walk everything, or only the hinted files and folders, which need not exist."""
        try:
            return self._scan(hints, on_source)
        except BaseException:
            self._clear()  # The hints are spent, so only a full walk can be trusted next.
            raise

    def _scan(self, hints: Collection[str] | None, on_source: OnSource) -> Scan:
        settings = load_settings(self._root)
        tracking_changed = self._checkout.refresh(afresh=hints is None)
        inherited = Inherited(self._checkout.rules)
        lister = self._lister
        if (
            hints is None
            or tracking_changed is None
            or lister is None
            or lister.settings != settings
        ):
            self._clear()
            self._scripts.begin_walk()
            lister = self._lister = Lister(self._root, settings, self._checkout, self._scripts)
            self._visit(lister, "", inherited, (), on_source)
        else:
            stale = {self._holder(path) for path in (*hints, *tracking_changed)} | self._volatile
            if inherited != self._listings[""].inherited:
                self._visit(lister, "", inherited, ())
            # A hinted folder may be another folder of the same name, so all below it is forgotten.
            replaced = {hint for hint in hints if hint in self._listings}
            for folder in sorted(stale):
                if folder in self._listings:
                    self._visit(lister, folder, self._listings[folder].inherited, replaced)
        self._require_root()
        projects = [self._projects[folder] for folder in sorted(self._projects)]
        declared = (root for project in projects for root in project.import_roots)
        return Scan(
            files=self._files.copy(),
            projects=frozenset(self._projects),
            import_roots=tuple(dict.fromkeys((*settings.import_roots, *declared))),
            entry_points=tuple(one for project in projects for one in project.entry_points),
            test_settings=tuple(one for _, own in sorted(self._tested.items()) for one in own),
            skipped=self._skipped.copy(),
            folders=frozenset(self._folders),
            settings=settings,
            git_failure=self._checkout.failure,
        )

    def _clear(self) -> None:
        self._lister = None
        self._listings: dict[str, Listing] = {}
        # The rest sums the listings up, so that a hinted scan need not go through them all.
        self._files: dict[str, str] = {}
        self._skipped: dict[str, str] = {}
        self._projects: dict[str, Project] = {}
        self._tested: dict[str, tuple[TestSettings, ...]] = {}
        self._folders: set[str] = set()
        self._volatile: set[str] = set()

    def _holder(self, path: str) -> str:
        """Return the nearest known folder above `path` that is still there."""
        while path := parent(path):
            if path in self._listings and os.path.isdir(os.path.join(self._root, path)):
                break
        return path

    def _visit(
        self,
        lister: Lister,
        start: str,
        inherited: Inherited,
        replaced: Collection[str],
        on_source: OnSource = None,
    ) -> None:
        """List a folder, and the folders below it that are new, replaced or under other rules."""
        if start == "" and "" in replaced:
            self._forget_tree("")
        stack, bytes_met = [(start, inherited)], 0
        while stack:
            folder, inherited = stack.pop()
            listing = lister.list(folder, inherited)
            children = listing.folders if listing else {}
            for child in self._forget(folder):
                if child not in children or child in replaced:
                    self._forget_tree(child)
            if listing:
                self._remember(folder, listing)
                if on_source and listing.files:
                    bytes_met += sum(map(size_of, listing.files.values()))
                    on_source(bytes_met)
            for child, passed_on in children.items():
                known = self._listings.get(child)
                if known is None or known.inherited != passed_on:
                    stack.append((child, passed_on))

    def _remember(self, folder: str, listing: Listing) -> None:
        self._listings[folder] = listing
        self._files.update(listing.files)
        self._skipped.update(listing.skipped)
        if listing.project is not None:
            self._projects[folder] = listing.project
        if listing.test_settings:
            self._tested[folder] = listing.test_settings
        if listing.is_entered:
            self._folders.add(folder)
        if listing.is_volatile:
            self._volatile.add(folder)

    def _forget(self, folder: str) -> Collection[str]:
        """Drop one listing, and return the folders that it held."""
        listing = self._listings.pop(folder, None)
        if listing is None:
            return ()
        for path in listing.files:
            del self._files[path]
        for path in listing.skipped:
            self._skipped.pop(path, None)
        self._projects.pop(folder, None)
        self._tested.pop(folder, None)
        self._folders.discard(folder)
        self._volatile.discard(folder)
        return listing.folders

    def _forget_tree(self, folder: str) -> None:
        stack = [folder]
        while stack:
            stack.extend(self._forget(stack.pop()))

    def _require_root(self) -> None:
        # An empty scan would empty the index, although the files may only be out of reach.
        if "" not in self._folders:
            why = self._skipped.get("", "there is no such folder")
            raise WorkspaceError(
                f"Cannot index {self._root}: {why}. Check the path and its rights."
            )
