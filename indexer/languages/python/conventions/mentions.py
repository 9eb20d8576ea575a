"""Find uses of a name that leave no call site: in strings, attributes and templates."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.incremental.channels import encode_item
from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.python.forms import is_template
from indexer.languages.python.resolve.frameworks.templates import engines
from indexer.languages.python.resolve.model.channels import FRAMEWORKS
from indexer.paths import join

# A string that is one name, such as "save", "app.views.index", "app.cli:main" or "app:create(1)".
_NAME_IN_STRING = re.compile(r"""["'](?:[\w.]*[.:])?(\w+)(?:["']|\(.*\)\s*["'])""")
# The start of a name that is completed at run time: "visit_" + kind, "do_%s", f"on_{event}".
_PREFIX_IN_STRING = re.compile(r"""["'](_*[A-Za-z]\w*_)(?:["']\s*\+|%s["']|\{[^{}"']*\}["'])""")
_ATTRIBUTE_READ = re.compile(r"\.(?<=[\w)\]]\.)(\w+)\b(?!\(|\s*=[^=])")
_TEMPLATE_TAG = re.compile(r"\{[{%][^{}]*[}%]\}")


class _Place(NamedTuple):
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def _template_attributes(index: IndexView) -> Iterator[tuple[str, str]]:
    """The attributes that templates read, each with its path, where no sites stand for them."""
    has_engine = encode_item(engines.ANY) in index.contributed(FRAMEWORKS.at("").text)
    for folder in index.folders():
        for path in index.files_below(join(folder, "templates")):
            if has_engine and is_template(path):
                continue
            tags = _TEMPLATE_TAG.findall(index.read(path).decode(errors="replace"))
            for attribute in re.findall(r"\.(\w+)", " ".join(tags)):
                yield attribute, path


class Mentions:
    """A scan of the source text, by pattern, for the names of definitions that seem unused."""

    def __init__(self, index: IndexView, names: set[str], texts: Iterable[tuple[str, str]]) -> None:
        self._strings: dict[str, _Place] = {}
        self._attributes: dict[str, _Place] = {}
        self._prefixes: dict[str, _Place] = {}
        spellings = names | {name.upper() for name in names}
        starts = {name[: match.end()] for name in names for match in re.finditer("_", name)}
        for path, text in texts:
            _record(_NAME_IN_STRING, spellings, self._strings, path, text)
            _record(_ATTRIBUTE_READ, names, self._attributes, path, text)
            _record(_PREFIX_IN_STRING, starts, self._prefixes, path, text)
        for name, path in _template_attributes(index):
            self._attributes.setdefault(name, _Place(path))

    def of(self, chunk: Chunk) -> str | None:
        """Why the definition may be used after all."""
        if place := self._strings.get(chunk.name):
            return f"named in a string at {place}"
        # Verbs of a protocol are often dispatched as `getattr(self, verb.lower())`.
        if chunk.kind == "method" and (place := self._strings.get(chunk.name.upper())):
            return f"named in capitals in a string at {place}"
        if chunk.kind == "method" and (place := self._attributes.get(chunk.name)):
            return f"an attribute of its name is read at {place}"
        for prefix, place in self._prefixes.items():
            # A module's functions are looked up by name from near by, a class's from anywhere.
            is_near = chunk.kind == "method" or place.path == chunk.path
            if is_near and chunk.name.startswith(prefix):
                return f"names that start with {prefix} are built at {place}"
        return None


def _record(
    pattern: re.Pattern[str], wanted: set[str], places: dict[str, _Place], path: str, text: str
) -> None:
    for match in pattern.finditer(text):
        if match[1] in wanted and match[1] not in places:
            line = text.count("\n", 0, match.start()) + 1
            places[match[1]] = _Place(path, line)
