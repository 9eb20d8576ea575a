"""The forms in which files hold Python, and how a file's name and first line tell them apart."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from indexer.languages.interface import FIRST_LINE_BYTES

# Only a module can be imported. A script has no suffix, and counts only with a Python shebang.
SourceForm = Literal["module", "script", "notebook"]

# Of two modules with one stem, the earlier suffix is the one that an import means.
MODULE_SUFFIXES = (".py", ".pyi", ".pyw")
NOTEBOOK_SUFFIX = ".ipynb"
# With its outputs. Its code has the limit of any other file.
MAX_NOTEBOOK_BYTES = 200 * 1024 * 1024

_SHEBANG = re.compile(
    rb"""(?:\xef\xbb\xbf)?\#![ \t]*
    (?:(?:\S*/)?env[ \t]+ (?:-[uC][ \t]+\S+[ \t]+ | -\S*[ \t]+ | \w+=\S*[ \t]+ | -S)*)?
    (?:\S*/)?
    (?:(?:python|pypy)[\d.]*[dmtw]* | uv[ \t]+(?:-\S+[ \t]+)*run)(?!\S)""",
    re.VERBOSE,
)
_TEST_FILE = re.compile(r"(^|/)(tests/|test_[^/]*$|[^/]*_tests?\.pyi?$|(tests|conftest)\.pyi?$)")


def form_of(path: str) -> SourceForm | None:
    """What a file of this name holds, if it holds Python."""
    if path.endswith(MODULE_SUFFIXES):
        return "module"
    if path.endswith(NOTEBOOK_SUFFIX):
        return "notebook"
    name = path.rpartition("/")[2]
    is_editors_copy = name.endswith(("~", "#"))
    return None if "." in name[1:] or is_editors_copy or not name else "script"


def has_python_shebang(data: bytes) -> bool:
    return _SHEBANG.match(data[:FIRST_LINE_BYTES]) is not None


def stem_of(path: str) -> str:
    """The path of a source file, without its suffix."""
    return path if form_of(path) == "script" else path.rpartition(".")[0]


@lru_cache(1 << 16)
def is_test(path: str) -> bool:
    """Judge by the path alone. A `test` folder inside a package is usually a shipped tool kit."""
    return bool(_TEST_FILE.search(path)) or path.startswith("test/")


def root_package(paths: Collection[str], root_name: str) -> str:
    """A workspace that is itself a package is imported under its folder's name."""
    return root_name if "__init__.py" in paths else ""
