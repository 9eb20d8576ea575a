"""Whether a project has a public API, and what a module offers as part of it."""

import re

from indexer.languages.conventions import IndexView
from indexer.languages.python.entry_points import declared
from indexer.paths import join
from indexer.vocabulary import ProjectKind

# An `__all__` that is a plain list of names.
ALL = re.compile(r"""(?m)^__all__\s*(?::[^=\n]*)?=\s*[\[(](?:[\s"'\w,]|#.*+)*+[\])](?= *(#|$))""")

_PACKAGING = ("pyproject.toml", "setup.cfg", "setup.py")
_IS_BUILT = re.compile(
    r"(?m)^\[(project|tool\.poetry|tool\.flit\.metadata|metadata)[\].]|\bsetup\("
)
_IS_PRIVATE = re.compile(r"(?m)^package(-mode)? *= *false")
_FOR_DEVELOPERS = re.compile(r"Topic :: Software Development :: Libraries|Typing :: Typed")
# What one site has, and a reusable app does not.
LAUNCHERS = ("manage.py", "wsgi.py", "asgi.py", "main.py", "__main__.py")


def packaged_as(index: IndexView, folder: str) -> tuple[ProjectKind, str] | None:
    """In doubt it is a library, which lists less as dead."""

    def read(name: str) -> bytes:
        return index.read(join(folder, name))

    text = b"\n".join(map(read, _PACKAGING)).decode("utf-8", "replace")
    if not _IS_BUILT.search(text):
        return None
    if match := _IS_PRIVATE.search(text):
        return "application", f"its packaging says {match[0]}"
    if match := _FOR_DEVELOPERS.search(text):
        return "library", f"it is classified as {match[0]}"
    packages = [
        one for one in index.modules(folder) if one.module.isidentifier() and not one.is_test
    ]
    packages = [one for one in packages if one.path.endswith("/__init__.py")]
    for package in packages:
        if re.search(
            rb"(?m)^__all__\b|^from (\.|%b\b)" % package.module.encode(), index.read(package.path)
        ):
            return "library", f"it is packaged, and {package.path} exports names"
    if any(one.kind == "command" for one in declared(read)):
        return "application", "its packaging declares a command, and its package exports nothing"
    if launcher := next((name for name in LAUNCHERS if read(name)), None):
        return "application", f"it has a {launcher}, and its package exports nothing"
    return "library", "it is packaged, and declares no command"


def exports(path: str, source: str, name: str) -> bool:
    """`__all__` bounds what a module offers. With none, a package offers its public names."""
    listed = ALL.search(source) if "__all__" in source else None
    if listed and source.count("__all__") == 1:
        return name in re.findall(r"""["'](\w+)["']""", listed[0])
    return not name.startswith("_") and (path.endswith("/__init__.py") or "__all__" in source)
