"""The forms in which files hold Python, and how a file's name and first line tell them apart."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from indexer.languages.interface import FIRST_LINE_BYTES

# Only a module can be imported. A script counts only with a Python shebang.
SourceForm = Literal["module", "script", "notebook", "template"]

# Of two modules with one stem, the earlier suffix is the one that an import means.
MODULE_SUFFIXES = (".py", ".pyi", ".pyw")
NOTEBOOK_SUFFIX = ".ipynb"
_SERVER_SUFFIXES = frozenset({"wsgi", "cgi", "fcgi"})  # Of the scripts that web servers run.
# With its outputs. Its code has the limit of any other file.
MAX_NOTEBOOK_BYTES = 200 * 1024 * 1024

# Jinja's suffixes mark a template anywhere, and the others only below one of the folders.
JINJA_SUFFIXES = (".jinja", ".jinja2", ".j2")
TEMPLATE_SUFFIXES = (
    *JINJA_SUFFIXES,
    *(".html", ".htm", ".xhtml", ".djhtml", ".txt", ".text", ".xml", ".svg", ".md", ".rst"),
    *(".csv", ".tex", ".ics", ".eml", ".email", ".mjml", ".rss", ".atom", ".tpl", ".tmpl"),
)
_TEMPLATE_FOLDERS = ("templates", "jinja2")

_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!([^\r\n#]*)")
# The rest match its command. They are compiled at first use, as many scans meet no shebang.
_INTERPRETER = rb"[\w-]*(?:python|pypy)[\d.]*[dmtw]*(?!\S)"
_ENV = rb"(?:\S*/)?env\s+(?:-[uC]\s+\S+\s+|-\S*\s+|\w+=\S*\s+)*"
_DIRECT = rb"^\s*(?:%b)?(?:[^\s=]*/)?%b" % (_ENV, _INTERPRETER)
# After any launcher. If a plain word follows the interpreter, that was only an option's value.
_LAUNCHED = rb"\s(?:[^\s=]*/)?%b\s*(?:$|-)" % _INTERPRETER
# These take the file for Python if `run` names no command. `deno run` and `go run` do not.
_RUNNER = rb"""(?x) (?:^|[\s/]|-S) (?:
    uv (?:\s+-\S+)* \s+run (?!\S)
    | (?:pipx|pdm|pipenv|hatch|poetry|conda) (?:\s+-\S+)* \s+run (?:\s+-\S+ (?:\s+[^-\s]\S*)?)* \s*$
)"""
_TEST_FILE = re.compile(r"(^|/)(tests/|test_[^/]*$|[^/]*_tests?\.pyi?$|(tests|conftest)\.pyi?$)")


def form_of(path: str) -> SourceForm | None:
    """What a file at this path holds, if it is one of Python's."""
    if path.endswith(MODULE_SUFFIXES):
        return "module"
    if path.endswith(NOTEBOOK_SUFFIX):
        return "notebook"
    if is_template(path):
        return "template"
    name = path.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    if stem:
        ends_in_version = suffix.isdigit() and stem[-1].isdigit()  # `tool-1.2`, but not `tool.1`.
        return "script" if ends_in_version or suffix in _SERVER_SUFFIXES else None
    is_editors_copy = name.endswith(("~", "#"))
    return None if is_editors_copy or not name else "script"


def is_template(path: str) -> bool:
    return path.endswith(TEMPLATE_SUFFIXES) and (
        path.endswith(JINJA_SUFFIXES) or bool(template_names(path))
    )


def template_names(path: str) -> list[str]:
    """A path from each folder of templates above it, outermost first: what a loader is asked."""
    parts = path.split("/")
    starts = (at + 1 for at, part in enumerate(parts[:-1]) if part in _TEMPLATE_FOLDERS)
    return ["/".join(parts[start:]) for start in starts]


def has_python_shebang(data: bytes) -> bool:
    shebang = _SHEBANG.match(data[:FIRST_LINE_BYTES])
    return shebang is not None and any(
        re.search(one, shebang[1]) for one in (_DIRECT, _LAUNCHED, _RUNNER)
    )


def stem_of(path: str) -> str:
    """The path of a source file, without its suffix."""
    return path if form_of(path) == "script" else path.rpartition(".")[0]


@lru_cache(1 << 16)
def is_test(path: str) -> bool:
    """Judge by the path alone. A `test` folder inside a package is usually a shipped tool kit."""
    if is_template(path):
        return "/tests/" in f"/{path}" or path.startswith("test/")
    return bool(_TEST_FILE.search(path)) or path.startswith("test/")


def root_package(paths: Collection[str], root_name: str) -> str:
    """A workspace that is itself a package is imported under its folder's name."""
    return root_name if "__init__.py" in paths else ""
