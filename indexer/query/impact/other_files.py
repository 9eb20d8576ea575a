"""Choose the tests for a change to a file that is not indexed source."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from indexer.languages import language_of
from indexer.languages.edits import FileKind, Place
from indexer.paths import folders_above, parent
from indexer.query.disk import read_inside
from indexer.query.impact.literals import Literals
from indexer.query.impact.widening import Widener, is_among_tests
from indexer.query.impact.worktree import OtherFile
from indexer.workspace.patterns import Patterns
from indexer.workspace.settings import SETTINGS_FILE, SettingsError, load_settings

# Each is matched at the end of a path that starts with a slash.
_KINDS: dict[FileKind, str] = {
    "settings": r"/(\.env(\.[^/]*|rc)?|[^/]*\.env|\.github/(workflows|actions)/.*|\.gitlab-ci\.yml"
    r"|\.circleci/.*|Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|Makefile|\.gitattributes)",
    "pins": r"/(\.gitmodules|Cargo\.(toml|lock))",
    "native": r"(\.(c|cc|cpp|cxx|h|hh|hpp|cu|rs|f|f90|so|dll|dylib)"
    r"|/CMakeLists\.txt|/meson\.build)",
    "translations": r"\.(po|mo)",
    "tooling": r"(/(\.gitignore|\.editorconfig|\.mailmap|\.git-blame-ignore-revs|CODEOWNERS"
    r"|\.pre-commit-config\.yaml|\.?readthedocs\.ya?ml|mkdocs\.yml|\.?codecov\.yml|CITATION\.cff"
    r"|\.(github|vscode|idea)/.*)|\.pot)",
}
_WHY: dict[FileKind, str] = {
    "settings": "it sets how tests run",
    "pins": "it sets what is installed",
    "native": "any test may run native code",
    "translations": "any text may be translated",
}
_ABOUT_THE_PROJECT = re.compile(
    r"(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT(ING|ORS)|CHANGE(S|LOG)|HISTORY|NEWS"
    r"|SECURITY|CODE_OF_CONDUCT)([-_][A-Za-z0-9-]+)?(\.(md|rst|txt))?"
    r"|(readme|license|changelog)\.(md|rst|txt)"
)
_ENDS_IN_FILE = re.compile(r"/[\w.-]+\.\w+$")
_PROSE = (".md", ".rst", ".adoc", ".mdx")
_DOCS_FOLDERS = frozenset(("docs", "doc", "changelog.d", "newsfragments"))


class OtherFiles:
    def __init__(self, widener: Widener, root: Path) -> None:
        self._widener, self._snapshot, self._root = widener, widener.snapshot, root
        self._edits = [self._snapshot.conventions_of(one).edits for one in self._snapshot.languages]
        self._literals = Literals(self._snapshot)
        self._rules = [(g, Patterns([g]), paths) for g, paths in load_settings(root).affects]

    def follow_settings(self, path: str) -> bool:
        """Select what `[tool.indexer.affects]` says for a file, if it says anything."""
        is_listed = False
        for glob, patterns, paths in self._rules:
            folders = filter(None, folders_above(path))
            if patterns.match(path, False) or any(patterns.match(one, True) for one in folders):
                is_listed = True
                if missing := [one for one in paths if not os.path.exists(self._root / one)]:
                    raise SettingsError(
                        f"[tool.indexer.affects] lists {missing[0]!r} for {glob!r}, but there is "
                        f"no such file or folder. Correct it in {self._root / SETTINGS_FILE}."
                    )
                if paths:
                    self._widener.widen(path, f"[tool.indexer.affects] has {glob!r}", paths)
        return is_listed

    def add(self, changed: OtherFile) -> None:
        widener, path = self._widener, changed.path
        if self.follow_settings(path):
            return
        if path in widener.test_files:
            widener.widen(path, "it is collected as a test", [path])
            self._as_docs(path)
        elif changed.is_submodule:
            widener.widen(path, "a submodule that is not indexed has changed")
        elif self.is_docs(path) or (kind := self._kind_of(path)) == "tooling":
            self._as_docs(path)
        elif kind and not self._is_sample(path, kind):
            new = read_inside(self._root, path) or b""
            if not any(edits.is_idle_edit(path, changed.old, new) for edits in self._edits):
                widener.widen(path, _WHY[kind])
        elif self._is_source(path):
            widener.widen(path, "it is source that is not indexed")
        elif changed.is_untracked and not parent(path):
            # As a rule it is what a job has written, such as a report or the list of tests.
            widener.widen_to(path, "it is named", self._by_name(path))
        else:
            self._as_data(path)

    def add_native(self, path: str) -> None:
        """Another language's tests may run it unseen, as part of a library that they load."""
        if not self._edits[0].is_native:
            self.add(OtherFile(path))
        else:
            self.follow_settings(path)

    def add_source(self, path: str, is_docs: bool) -> None:
        """A source file may also be read as text, or be run by a tool."""
        self.follow_settings(path)
        widener = self._widener
        if path in widener.imported:
            return
        if is_docs:
            self._as_docs(path)
        elif self._snapshot.conventions_at(path).is_loaded_by_name(path):
            widener.widen_to(path, "it fits a computed name", self._literals.computing(path))
        elif self._kind_of(path) == "settings" and not self._is_sample(path, "settings"):
            widener.widen(path, _WHY["settings"])
        elif path not in widener.test_files and not self._governs(path):
            places = list(self._by_name(path))
            if is_among_tests(path) and parent(path) not in widener.test_folders:
                places += self._by_folder(path)
            widener.widen_to(path, "it is named", places)

    def is_docs(self, path: str) -> bool:
        *folders, name = path.split("/")
        if is_among_tests(path) and not name.startswith("README"):
            return False
        if _ABOUT_THE_PROJECT.fullmatch(name):
            return True
        if any(edits.is_package(one) for one in folders_above(path) for edits in self._edits):
            return False
        is_prose = name.endswith(_PROSE) and language_of(path) is None
        return is_prose or not _DOCS_FOLDERS.isdisjoint(folders)

    def _kind_of(self, path: str) -> FileKind | None:
        own = (kind for kind, end in _KINDS.items() if re.search(f"{end}$", f"/{path}"))
        return next(filter(None, (*(one.kind_of_file(path) for one in self._edits), *own)), None)

    def _governs(self, path: str) -> bool:
        return any(edits.governed_folder(path) is not None for edits in self._edits)

    def _is_sample(self, path: str, kind: FileKind) -> bool:
        """Whether it is data for tests, such as a project that they work on."""
        folder = parent(path)
        has_tests = folder in self._widener.test_folders
        return kind in ("settings", "pins") and is_among_tests(path) and not has_tests

    def _is_source(self, path: str) -> bool:
        language = language_of(path)
        if language is None or not language.needs_first_line(path):
            return language is not None
        return language.accepts_first_line(read_inside(self._root, path) or b"")

    def _as_docs(self, path: str) -> None:
        """Only tests are taken to read the docs by folder or by glob."""
        name = path.rpartition("/")[2]
        places = [
            place
            for place, text in self._literals.naming(name)
            if _can_end_with(path, text) or is_among_tests(place.path)
        ]
        loosely = (*self._literals.fitting(name), *self._by_folder(path))
        places += (place for place in loosely if place.path in self._test_code)
        self._widener.widen_to(path, "it is named", filter(self._is_used, places))

    def _as_data(self, path: str) -> None:
        name = path.rpartition("/")[2]
        places, in_folder = list(self._by_name(path)), self._by_folder(path)
        # A folder's name is often an everyday word, such as the key "data".
        if not any(map(self._is_used, (*places, *filter(self._literals.is_in_path, in_folder)))):
            self._widener.widen_around(path, "no code names it or its folder")
            return
        # A file that is named may lead to those beside it, as a style sheet does to its images.
        places += (*self._by_folder(path, or_sibling=True), *self._literals.fitting(name))
        places += (
            place for place, _ in self._literals.naming_alone(name.partition(".")[0] or name)
        )
        self._widener.widen_to(path, "it may be read", places)

    def _by_name(self, path: str) -> Iterable[Place]:
        return (place for place, _ in self._literals.naming(path.rpartition("/")[2]))

    def _by_folder(self, path: str, *, or_sibling: bool = False) -> Iterable[Place]:
        """The folders up to the code around it. Their names may be all that a reader spells."""
        for folder in filter(None, folders_above(path)):
            if folder in self._widener.test_folders or folder in self._imported_from:
                return
            for place, text in self._literals.naming_alone(folder.rpartition("/")[2]):
                if or_sibling or not _ENDS_IN_FILE.search(text):
                    yield place

    @cached_property
    def _imported_from(self) -> set[str]:
        return {folder for path in self._widener.imported for folder in folders_above(path)}

    @cached_property
    def _test_code(self) -> set[str]:
        return set(self._snapshot.column("SELECT path FROM files WHERE is_test"))

    def _is_used(self, place: Place) -> bool:
        """Whether a test may run it. A build script names files that it never reads for one."""
        path = place.path
        return (
            path in self._test_code
            or path in self._widener.imported
            or self._snapshot.conventions_at(path).is_loaded_by_name(path)
            or any(edits.is_package(parent(path)) for edits in self._edits)
        )


def _can_end_with(path: str, text: str) -> bool:
    """Whether a literal is the end of a path, or the path with something in front."""
    written = "/" + re.sub(r"^(.*\}|(\.\.?/)+)/?", "", text).lstrip("/")
    return f"/{path}".endswith(written) or (written.endswith(f"/{path}") and "://" not in text)
