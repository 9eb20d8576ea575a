"""The entry points that a project's packaging files declare. A broken file declares none."""

import io
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from indexer.languages.interface import EntryPoint

_Declared = tuple[str, str, str]  # A group, a name, and what follows the `=`.

_COMMAND_GROUPS = ("console_scripts", "gui_scripts", "scripts", "gui-scripts")
_PLUGIN_TABLES = ("entry-points", "entrypoints", "plugins")
# `module:object` with whatever follows, or a module alone. These are compiled at first use.
_TARGET = r"([\w.]+)(?:\s*:\s*([\w.]+)|\s*(?:\[.*\]\s*)?$)"
_IN_SETUP_PY = r"""(?xm)
    ["'](?P<key>[\w.-]++)["'] \s*+ (?::|\]\s*+=) \s*+ (?=[\[("'])
    | ^[ \t]*+ \[(?P<section>[\w.-]++)\]
    | \b(?P<keyword>\w++) \s*+ = \s*+ \[
    | (?<![\w.-]) (?P<name>[\w.-]++) \ *+=\ *+ (?P<target>[\w.]++:[\w.]++)
"""


def declared(read: Callable[[str], bytes]) -> list[EntryPoint]:
    """`read` gives the content of a file in the project's folder."""
    return list(_parsed(read("pyproject.toml"), read("setup.cfg"), read("setup.py")))


@lru_cache(maxsize=256)
def _parsed(pyproject: bytes, setup_cfg: bytes, setup_py: bytes) -> tuple[EntryPoint, ...]:
    found = set()
    for group, name, value in (*_in_toml(pyproject), *_in_cfg(setup_cfg), *_in_code(setup_py)):
        if not (match := re.match(_TARGET, value.strip())):
            continue
        target = ":".join(filter(None, match.groups()))
        if group not in _COMMAND_GROUPS:
            found.add(EntryPoint("plugin", f"{group}: {name}" if group else name, target))
        elif match[2]:  # A task runner's `scripts` also hold shell commands.
            found.add(EntryPoint("command", name, target))
    return tuple(sorted(found))


def _in_toml(pyproject: bytes) -> Iterator[_Declared]:
    """The standard tables, and those like them of Poetry, Flit, PDM and other tools."""
    if not any(word.encode() in pyproject for word in ("scripts", *_PLUGIN_TABLES)):
        return
    import tomllib

    try:
        settings = tomllib.loads(pyproject.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return
    tables: list[tuple[tuple[str, ...], dict[str, object]]] = [((), settings)]
    for trail, table in tables:
        start = next((at + 1 for at, key in enumerate(trail) if key in _PLUGIN_TABLES), 0)
        for key, value in table.items():
            if isinstance(value, dict):
                tables.append(((*trail, key), value))
            elif not isinstance(value, str) or not trail:
                continue
            elif start:
                yield ".".join(trail[start:]), key, value
            elif trail[-1] in _COMMAND_GROUPS:
                yield "scripts", key, value
            elif "scripts" in trail:  # `name = { callable = "module:object" }`
                yield "scripts", trail[-1], value


def _in_cfg(setup_cfg: bytes) -> Iterator[_Declared]:
    """The section of setuptools, and that of pbr, which has no prefix."""
    if b"entry_points" not in setup_cfg:
        return
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_file(io.StringIO(setup_cfg.decode("utf-8-sig", "replace"), None))
    except configparser.Error:
        return
    for section in {"options.entry_points", "entry_points"}.intersection(parser.sections()):
        for group, lines in parser[section].items():
            for line in lines.split("\n"):
                name, _, value = line.partition("=")
                yield group, name.strip(), value


def _in_code(setup_py: bytes) -> Iterator[_Declared]:
    """It is never run, so each `name = module:object` is taken for the last group before it."""
    group = ""
    text = re.sub(r"(?m)^[ \t]*#.*", "", setup_py.decode(errors="replace")) if setup_py else ""
    for match in re.finditer(_IN_SETUP_PY, text) if text else ():
        if match["target"]:
            yield group, match["name"], match["target"]
        else:
            group = match["key"] or match["section"] or match["keyword"].lower()
