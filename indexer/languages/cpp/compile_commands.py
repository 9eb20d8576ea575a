"""Read a `compile_commands.json`: where its compiler looks for headers, and what it defines."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache

from msgspec import DecodeError, Struct, json

from indexer.languages.interface import Build

_SAMPLES = 64  # Of its source files. They are enough to tell where its checkout lay.
_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]|\\.)*+"|'[^']*+')+""")
_OPTION = re.compile(r"(-I|-iquote|-isystem|-D|-U)(.*)", re.DOTALL)
_WINDOWS_OPTION = re.compile(r"[-/](I|external:I|iquote|isystem|D|U)(.*)", re.DOTALL)
_DRIVE = re.compile(r"[A-Za-z]:[/\\]")


class _Entry(Struct, gc=False):
    directory: str
    file: str
    arguments: list[str] | None = None
    command: str = ""


def read(data: bytes, folder: str) -> Build:
    """`folder` holds the file. Raise a ValueError that says what is wrong with it."""
    try:
        entries = json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=list[_Entry])
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"it is no list of compile commands ({error})") from error
    searched: dict[tuple[str, str], None] = {}
    agreed: set[tuple[str, str]] | None = None
    sources = set()
    for entry in entries:
        directory = _absolute(folder, entry.directory)
        sources.add(_absolute(directory, entry.file))
        defines = {}
        for option, value in _options(entry):
            name, is_given, text = value.partition("=")
            if option == "D":
                defines[name] = text if is_given else "1"
            elif option == "U":
                defines.pop(name, None)
            else:
                searched[directory, value] = None
        agreed = set(defines.items()) if agreed is None else agreed & defines.items()
    return Build(
        tuple(dict.fromkeys(_absolute(*one) for one in searched)),
        tuple(sorted(f"{name}={text}" for name, text in agreed or ())),
        tuple(sorted(sources)[:: len(sources) // _SAMPLES + 1]),
    )


def _options(entry: _Entry) -> Iterator[tuple[str, str]]:
    """Each option that matters, without its dash, and its value."""
    is_windows = bool(_DRIVE.match(entry.directory))
    # There a backslash separates folders, and escapes only a quote.
    command = re.sub(r'\\(?!")', "/", entry.command) if is_windows else entry.command
    words = iter(entry.arguments or map(_unquoted, _WORD.findall(command)))
    pattern = _WINDOWS_OPTION if is_windows else _OPTION
    for word in words:
        if option := pattern.match(word):
            yield option[1].lstrip("-"), option[2] or next(words, "")


@lru_cache(maxsize=4096)
def _unquoted(word: str) -> str:
    """`shlex` is too slow for whole commands, and few words need it."""
    return "".join(shlex.split(word)) if '"' in word or "'" in word or "\\" in word else word


def _absolute(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path if _DRIVE.match(path) else posixpath.join(folder, path))
