"""The engine's version: a digest of all that shapes rows. Under another, an index is rebuilt."""

import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

from indexer.languages import languages

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# Whatever is not listed here counts, so a new folder cannot be forgotten.
_NOT_SHAPING = {"api", "cli", "daemon", "explorer", "lsp", "mcp_server", "migrations", "query"}
_CODE = (".py", ".tsv", ".sql", ".so", ".pyd")


@cache
def engine_version() -> str:
    # Python's own parser helps to mend broken files, and differs between minor versions.
    digest = zlib.crc32(f"{sys.version_info.major}.{sys.version_info.minor}".encode())
    # Every query asks, and reading a parser's files is quicker than importing its metadata.
    names = [name for one in languages() for name in (type(one).__module__, *one.parsers)]
    paths = list(_code_in(_PACKAGE, _NOT_SHAPING))
    for spec in map(find_spec, names):
        if spec and spec.origin and not spec.origin.startswith(_PACKAGE + os.sep):
            is_package = spec.submodule_search_locations is not None
            paths += _code_in(os.path.dirname(spec.origin), set()) if is_package else [spec.origin]
    for path in paths:
        with open(path, "rb") as stream:
            digest = zlib.crc32(stream.read(), digest)
    return f"{digest:08x}"


def _code_in(folder: str, left_out: set[str]) -> Iterator[str]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.endswith(_CODE):
            yield entry.path
        elif entry.is_dir() and entry.name not in left_out and entry.name != "__pycache__":
            yield from _code_in(entry.path, set())
