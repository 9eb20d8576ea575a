"""Find the string literals that may name a file."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from indexer.languages.edits import Place
from indexer.query.disk import read_inside
from indexer.query.snapshot import Snapshot

_FIELD = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[sd]")  # What formatting fills in.
_BETWEEN_PATHS = re.compile(r"""[\s"'=,;:()<>`|#]+""")
_PATH_WORDS = re.compile(r"/|path|dir|folder|glob|walk|open|files\(|resource", re.IGNORECASE)


class Literals:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._alone: dict[str, list[tuple[Place, str]]] = {}  # Many files share a folder.
        self._strings: dict[str, list[tuple[int, str]]] = {}

    def naming(self, name: str) -> Iterator[tuple[Place, str]]:
        """Those in which a path has a part of this name, each with its text."""
        word = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
        return self._matching(name, lambda text: bool(word.search(text)))

    def naming_alone(self, name: str) -> list[tuple[Place, str]]:
        """The same for an everyday word, which counts only in a literal that is no prose."""
        if name not in self._alone:
            found = self._matching(name, lambda text: name in re.split(r"[/\\]", text))
            self._alone[name] = list(found)
        return self._alone[name]

    def fitting(self, name: str) -> Iterator[Place]:
        """The globs, the formats and the bare suffixes that a file's name fits."""
        suffix = "." + name.rpartition(".")[2]

        def fits(text: str) -> bool:
            paths = _BETWEEN_PATHS.split(_FIELD.sub("*", text))
            globs = (path.rpartition("/")[2] for path in paths)
            is_glob = (one for one in globs if one != name and one.endswith(suffix))
            return any(fnmatchcase(name, one) or one == suffix for one in is_glob)

        return (place for place, _ in self._matching(suffix, fits))

    def computing(self, path: str) -> Iterator[Place]:
        """The formats, such as `f"mail/{kind}.txt"`, that can give the end of a path."""
        suffix = "." + path.rpartition(".")[2]

        def can_give(text: str) -> bool:
            glob = _FIELD.sub("*", text)
            return (glob != text or text == suffix) and fnmatchcase(f"/{path}", f"*{glob}")

        return (place for place, _ in self._matching(suffix, can_give))

    def is_in_path(self, place: Place) -> bool:
        """Whether a line looks as if it builds or opens a path."""
        return bool(_PATH_WORDS.search(self._texts[place.path].split("\n")[place.line - 1]))

    @cached_property
    def _texts(self) -> dict[str, str]:
        snapshot = self._snapshot
        return {
            path: snapshot.conventions_of(language).parsed_text(
                path, read_inside(snapshot.root, path) or b""
            )
            for path, language in snapshot.rows(
                "SELECT path, language FROM files WHERE status != 'skipped' ORDER BY path"
            )
            if language in snapshot.families.main  # Only its tests are selected.
        }

    def _matching(self, part: str, matches: Callable[[str], bool]) -> Iterator[tuple[Place, str]]:
        for path, source in self._texts.items():
            if part not in source:
                continue
            if path not in self._strings:
                self._strings[path] = list(
                    self._snapshot.conventions_at(path).edits.strings(source)
                )
            for offset, text in self._strings[path]:
                if part in text and matches(text):
                    yield Place(path, source.count("\n", 0, offset) + 1), text
