"""Find uses of a name that leave no call site: in packaging, strings, attributes, templates."""

import configparser
import io
import os
import posixpath
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.sources import read_inside, read_text

# A string that is one name, such as "save", "app.views.index", "app.cli:main" or "app:create(1)".
_NAME_IN_STRING = re.compile(r"""["'](?:[\w.]*[.:])?(\w+)(?:["']|\(.*\)\s*["'])""")
# The start of a name that is completed at run time: "visit_" + kind, "do_%s", f"on_{event}".
_PREFIX_IN_STRING = re.compile(r"""["'](_*[A-Za-z]\w*_)(?:["']\s*\+|%s["']|\{[^{}"']*\}["'])""")
_ATTRIBUTE_READ = re.compile(r"\.(?<=[\w)\]]\.)(\w+)\b(?!\(|\s*=[^=])")
_TEMPLATE_TAG = re.compile(r"\{[{%][^{}]*[}%]\}")
_OBJECT_REFERENCE = re.compile(r"([\w.]+)\s*:\s*([\w.]+)")


def packaged_entry_points(snapshot: Snapshot) -> set[str]:
    """The dotted names that the workspace's projects declare as scripts or plug-ins."""
    values: list[str] = []
    for folder in _folders(snapshot):
        values += _declared(read_inside(snapshot.root, posixpath.join(folder, "pyproject.toml")))
        values += _configured(read_inside(snapshot.root, posixpath.join(folder, "setup.cfg")))
        script = read_inside(snapshot.root, posixpath.join(folder, "setup.py")) or b""
        values += re.findall(r"= *([\w.]+:[\w.]+)", script.decode(errors="replace"))
    return {
        ".".join(match.groups()) for value in values if (match := _OBJECT_REFERENCE.match(value))
    }


def _folders(snapshot: Snapshot) -> list[str]:
    """Every folder that holds source, at any depth."""
    folders = {""}
    for (path,) in snapshot.rows("SELECT path FROM files"):
        while (path := posixpath.dirname(path)) not in folders and path.strip("/"):
            folders.add(path)
    return sorted(folders)


def _template_attributes(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """The attributes that Django's and Jinja's templates read, each with the template's path."""
    if (root := snapshot.root) is None:
        return
    for folder in _folders(snapshot):
        top = Path(os.path.realpath(root / folder / "templates"))
        for parent, subfolders, names in os.walk(top) if top.is_relative_to(root) else ():
            subfolders.sort()
            for name in sorted(names):
                path = Path(parent, name).relative_to(root).as_posix()
                text = (read_inside(root, path) or b"").decode(errors="replace")
                for attribute in re.findall(r"\.(\w+)", " ".join(_TEMPLATE_TAG.findall(text))):
                    yield attribute, path


def _declared(pyproject: bytes | None) -> Iterator[str]:
    try:
        settings = tomllib.loads((pyproject or b"").decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return
    tables = [("", settings)]
    for trail, table in tables:
        for key, value in table.items():
            if isinstance(value, dict):
                tables.append((f"{trail}/{key}", value))
            elif isinstance(value, str) and re.search("scripts|entry-points|plugins", trail):
                yield value


def _configured(setup_cfg: bytes | None) -> Iterator[str]:
    """The entry points of setuptools, and of pbr, whose section has no prefix."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_file(io.StringIO((setup_cfg or b"").decode("utf-8-sig", "replace"), None))
    except configparser.Error:
        return
    for section in {"options.entry_points", "entry_points"}.intersection(parser.sections()):
        for group in parser[section].values():
            yield from (line.partition("=")[2].strip() for line in group.split("\n"))


class Mentions:
    """A scan of the source text, by pattern, for the names of definitions that seem unused."""

    def __init__(self, snapshot: Snapshot, names: set[str]) -> None:
        self._strings: dict[str, str] = {}
        self._attributes: dict[str, str] = {}
        self._prefixes: dict[str, str] = {}
        spellings = names | {name.upper() for name in names}
        starts = {name[: match.end()] for name in names for match in re.finditer("_", name)}
        sql = (
            "SELECT path FROM files WHERE status != 'skipped' AND (? OR NOT is_test) ORDER BY path"
        )
        for (path,) in snapshot.rows(sql, snapshot.tests) if names else ():
            text = read_text(snapshot.root, path) or ""
            _record(_NAME_IN_STRING, spellings, self._strings, path, text)
            _record(_ATTRIBUTE_READ, names, self._attributes, path, text)
            _record(_PREFIX_IN_STRING, starts, self._prefixes, path, text)
        for name, path in _template_attributes(snapshot) if names else ():
            self._attributes.setdefault(name, path)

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
            is_near = chunk.kind == "method" or place.startswith(f"{chunk.path}:")
            if is_near and chunk.name.startswith(prefix):
                return f"names that start with {prefix} are built at {place}"
        return None


def _record(
    pattern: re.Pattern[str], wanted: set[str], places: dict[str, str], path: str, text: str
) -> None:
    for match in pattern.finditer(text):
        if match[1] in wanted and match[1] not in places:
            line = text.count("\n", 0, match.start()) + 1
            places[match[1]] = f"{path}:{line}"
