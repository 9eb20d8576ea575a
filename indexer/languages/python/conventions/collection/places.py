"""Which files a plain `pytest` collects, and what to give it for one of them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from indexer.languages.python.conventions import testing
from indexer.languages.python.conventions.collection.doubts import Doubts
from indexer.languages.python.conventions.collection.namespaces import Namespaces, Source
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.pytest_settings import Settings, matches_path
from indexer.paths import folders_above, join, parent

_DOCTEST_GLOB = ("test*.txt",)


class Suite(NamedTuple):
    """What pytest runs when it is started in a folder with no arguments."""

    folder: str
    settings: Settings

    def inside(self, path: str) -> str:
        return "" if path == self.folder else path.removeprefix(join(self.folder, ""))

    def start_of(self, path: str, *, is_folder: bool = False) -> str | None:
        """The one of its test paths from which it gets to a path."""
        inside = self.inside(path)
        start = self.settings.start_of(inside)
        if start is None or not self.settings.walks_to(inside, start, is_folder=is_folder):
            return None
        return join(self.folder, start).rstrip("/")

    def takes_as_module(self, path: str) -> bool:
        return matches_path(path, self.settings.python_files) or self.start_of(path) == path

    def takes_as_doctest(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        if name.endswith(".py"):
            return self.settings.doctest_modules and name not in ("__main__.py", "setup.py")
        is_named = name.endswith((".txt", ".rst")) and self.start_of(path) == path
        return is_named or matches_path(path, self.settings.doctest_glob or _DOCTEST_GLOB)


class _Ignored(NamedTuple):
    """What a conftest leaves out, as globs."""

    surely: list[str]
    maybe: list[str]


class Places:
    def __init__(self, names: Namespaces, doubts: Doubts) -> None:
        self._names, self._doubts, self._index = names, doubts, names.index
        self._ignored_by = cache(self._read_ignored)
        self.suites_above = cache(self._suites_above)
        self._suite_at = cache(self._read_suite)
        self.start_of = cache(self._start_of)
        self.stand_in = cache(self._stand_in)

    def _read_suite(self, folder: str) -> Suite | None:
        settings = self._index.once(testing.SettingsReader).at(folder)
        if settings is None:
            return None
        if settings.testpaths and not self._has_any(Suite(folder, settings)):
            settings = settings._replace(testpaths=())
        return Suite(folder, settings)

    def _has_any(self, suite: Suite) -> bool:
        """Whether any of its test paths exists. If none does, pytest looks everywhere."""
        below = (path for path in self._names.sources if path.startswith(join(suite.folder, "")))
        return any(
            suite.settings.start_of(suite.inside(path)) is not None for path in below
        ) or any(
            self._index.is_file(path) or any(self._index.files_below(path))
            for path in (join(suite.folder, one) for one in suite.settings.testpaths)
        )

    def _suites_above(self, folder: str) -> list[Suite]:
        """Outermost first. There is always one."""
        found = filter(None, map(self._suite_at, folders_above(join(folder, "file"))))
        return list(found)[::-1] or [Suite("", Settings())]

    def suite_of(self, path: str) -> Suite | None:
        """The outermost suite that reaches a file, or rather one that takes it for a test file."""
        if any(_fits(path, self._ignored_by(one).surely) for one in self._deciding(path)):
            return None
        reaching = [s for s in self.suites_above(parent(path)) if s.start_of(path) is not None]
        taking = (one for one in reaching if one.takes_as_module(path))
        return next(taking, reaching[0] if reaching else None)

    def _start_of(self, path: str, *, is_folder: bool = False) -> str | None:
        """That of the outermost suite, which is the one that a plain `pytest` runs."""
        suite = self.suites_above(path if is_folder else parent(path))[0]
        return suite.start_of(path, is_folder=is_folder)

    def conftests(self, path: str) -> list[Source]:
        """Nearest first."""
        paths = (join(folder, "conftest.py") for folder in folders_above(path))
        return [self._names.sources[one] for one in paths if one in self._names.sources]

    def _deciding(self, path: str) -> list[Source]:
        """The conftests that pytest asks about a path. It asks none about a test path."""
        return [] if self.start_of(path) == path else self.conftests(path)

    def _stand_in(self, path: str) -> str:
        """The path or, if pytest may leave it out unless it is named, a folder above it."""
        found, start = path, self.start_of(path) or ""
        for conftest in self.conftests(path):
            folder = parent(conftest.path)
            # A conftest that skips is an error if pytest loads it first, as for an argument.
            is_first = len(folder) <= len(start) or folder.startswith(join(start, "test"))
            is_first = is_first and len(parent(folder)) <= len(start)
            if not is_first and self._doubts.may_skip(conftest):
                found = parent(folder)
            elif _fits(path, self._ignored_by(conftest).maybe) and len(folder) < len(found):
                found = folder
        return max(found, start, key=len)

    def _read_ignored(self, conftest: Source) -> _Ignored:
        names, folder = self._names, parent(conftest.path)
        everything = join(folder, "*")
        bound = names.names(conftest.definition)
        found = _Ignored([], [everything] if "pytest_ignore_collect" in bound else [])
        for variable in {"collect_ignore", "collect_ignore_glob"}.intersection(bound):
            held = names.member(conftest.definition, variable)
            # Facts do not say under which conditions a list is changed.
            is_changed = any(map(_changes_variable, conftest.on_import))
            for text in names.texts(held.things):
                if text is None:
                    found.maybe.append(everything)
                    continue
                glob = text if variable.endswith("glob") else text.replace("[", "[[]")
                listed = found.surely if held.is_sure and not is_changed else found.maybe
                listed.append(posixpath.normpath(join(folder, glob)))
        return found

    def other_files(self) -> Iterator[tuple[str, Suite]]:
        """The files that are no modules, and that a suite takes for doctests."""
        for path in self._index.files_below("", self._may_hold_doctests):
            suites = self.suites_above(parent(path))
            if not path.endswith(".py") and any(one.takes_as_doctest(path) for one in suites):
                suite = self.suite_of(path)
                yield from [(path, suite)] if suite and suite.takes_as_doctest(path) else ()

    def _may_hold_doctests(self, folder: str) -> bool:
        """Without a setting that asks for them, they are sought only beside code and tests."""
        if folder in self._code_folders:
            return True
        for suite in self.suites_above(parent(folder)):
            inside, settings = suite.inside(folder), suite.settings
            is_test_path = any(f"{one}/".startswith(f"{inside}/") for one in settings.testpaths)
            is_sought = settings.doctest_glob or "/test" in f"/{inside}"
            if is_test_path or (is_sought and suite.start_of(folder, is_folder=True) is not None):
                return not self._index.is_file(join(folder, "pyvenv.cfg"))
        return False

    @cached_property
    def _code_folders(self) -> set[str]:
        return set(self._index.folders())


def _changes_variable(operation: Operation) -> bool:
    is_changing = operation.name in ("append", "extend", "insert", "remove", "__iadd__")
    return is_changing and operation.spelling != "attribute"  # As `sys.path.insert` is spelled.


def _fits(path: str, globs: list[str]) -> bool:
    return any(fnmatchcase(one, glob) for glob in globs for one in (path, *folders_above(path)))
