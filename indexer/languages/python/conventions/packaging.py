"""Read the entry points that a project's packaging files declare."""

import configparser
import io
import re
import tomllib
from collections.abc import Iterator

from indexer.languages.conventions import IndexView
from indexer.paths import join

_OBJECT_REFERENCE = re.compile(r"([\w.]+)\s*:\s*([\w.]+)")


def entry_points(index: IndexView) -> set[str]:
    """The dotted names that the workspace's projects declare as scripts or plug-ins."""
    values: list[str] = []
    for folder in index.folders():
        values += _declared(index.read(join(folder, "pyproject.toml")))
        values += _configured(index.read(join(folder, "setup.cfg")))
        script = index.read(join(folder, "setup.py")).decode(errors="replace")
        values += re.findall(r"= *([\w.]+:[\w.]+)", script)
    return {
        ".".join(match.groups()) for value in values if (match := _OBJECT_REFERENCE.match(value))
    }


def _declared(pyproject: bytes) -> Iterator[str]:
    try:
        settings = tomllib.loads(pyproject.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return
    tables = [("", settings)]
    for trail, table in tables:
        for key, value in table.items():
            if isinstance(value, dict):
                tables.append((f"{trail}/{key}", value))
            elif isinstance(value, str) and re.search("scripts|entry-points|plugins", trail):
                yield value


def _configured(setup_cfg: bytes) -> Iterator[str]:
    """The entry points of setuptools, and of pbr, whose section has no prefix."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_file(io.StringIO(setup_cfg.decode("utf-8-sig", "replace"), None))
    except configparser.Error:
        return
    for section in {"options.entry_points", "entry_points"}.intersection(parser.sections()):
        for group in parser[section].values():
            yield from (line.partition("=")[2].strip() for line in group.split("\n"))
