"""The source folders that a `pyproject.toml` declares to Python's tools."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

# Where each tool is told of them. `*` stands for each member of a list.
_DECLARATIONS = (
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
    ("hatch", "build", "sources"),
    ("hatch", "build", "targets", "wheel", "sources"),
    ("pytest", "pythonpath"),
    ("pytest", "ini_options", "pythonpath"),
)


@lru_cache(maxsize=256)
def declared_import_roots(pyproject: bytes) -> tuple[str, ...]:
    """The folders as they are written. A broken file declares none."""
    import tomllib

    try:
        tools = tomllib.loads(pyproject.decode("utf-8-sig")).get("tool")
    except (ValueError, RecursionError):
        return ()
    folders: list[object] = []
    for keys in _DECLARATIONS:
        for value in _follow(tools, keys):
            folders += value if isinstance(value, list) else [value]
    for package in _follow(tools, ("hatch", "build", "targets", "wheel", "packages", "*")):
        if isinstance(package, str):
            folders.append(posixpath.dirname(package.rstrip("/")))
    return tuple(folder for folder in folders if isinstance(folder, str))


def _follow(value: object, keys: tuple[str, ...]) -> Iterator[object]:
    if not keys:
        yield value
    elif keys[0] == "*" and isinstance(value, list):
        for member in value:
            yield from _follow(member, keys[1:])
    elif isinstance(value, dict) and keys[0] in value:
        yield from _follow(value[keys[0]], keys[1:])
