"""Read `[tool.indexer]`, and the source folders that a `pyproject.toml` declares to other tools."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from indexer.errors import IndexerError
from indexer.workspace.patterns import parse_pattern

_KEYS = ("include", "exclude", "import-roots", "entry-points")

# Where other tools are told of source folders. `*` stands for each value of a table or list.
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


class SettingsError(IndexerError):
    """`[tool.indexer]` cannot be read or makes no sense."""


@dataclass(frozen=True, slots=True)
class Settings:
    include: tuple[str, ...] = ()  # Patterns to index although they are ignored.
    exclude: tuple[str, ...] = ()
    import_roots: tuple[str, ...] = ()  # Normalised folders; "" is the root.
    entry_points: tuple[str, ...] = ()  # Globs for symbols that are never dead code.


def load_settings(root: Path) -> Settings:
    path = root / "pyproject.toml"
    if not os.path.isfile(path):
        return Settings()
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise SettingsError(
            f"Cannot read {path}: {error.strerror}. Make it readable, as it may hold settings."
        ) from error
    # A broken file that holds nothing of ours is no reason to stop. UTF-16 pads ASCII with zeros.
    if b"indexer" not in content.replace(b"\0", b""):
        return Settings()
    try:
        return _validate(next(_follow(_parse(content), ("tool", "indexer")), {}))
    except ValueError as error:
        raise SettingsError(f"Cannot use {path}: {error}. Correct it and try again.") from error


def declared_import_roots(project: str, content: bytes) -> list[str]:
    """List the source folders that the `pyproject.toml` in the folder `project` names."""
    try:
        tools = _parse(content).get("tool")
    except ValueError:
        return []
    folders: list[object] = []
    for keys in _DECLARATIONS:
        for value in _follow(tools, keys):
            folders += value if isinstance(value, list) else [value]
    for package in _follow(tools, ("hatch", "build", "targets", "wheel", "packages", "*")):
        if isinstance(package, str):
            folders.append(posixpath.dirname(package.rstrip("/")))
    inside = (_inside(project, folder) for folder in folders if isinstance(folder, str))
    return [folder for folder in inside if folder is not None]


@lru_cache(maxsize=256)
def _parse(content: bytes) -> dict[str, Any]:
    import tomllib

    if b"\0" in content:
        raise ValueError("it holds zero bytes, as UTF-16 does, but TOML must be saved as UTF-8")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"TOML must be saved as UTF-8, and byte {error.start} is not") from error
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid TOML ({error})") from error


def _follow(value: object, keys: tuple[str, ...]) -> Iterator[object]:
    if not keys:
        yield value
    elif keys[0] == "*" and isinstance(value, list):
        for member in value:
            yield from _follow(member, keys[1:])
    elif isinstance(value, dict) and keys[0] in value:
        yield from _follow(value[keys[0]], keys[1:])


def _validate(table: object) -> Settings:
    if not isinstance(table, dict):
        raise ValueError("tool.indexer must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise ValueError(f"[tool.indexer] has no setting {key!r}, only {', '.join(_KEYS)}")
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValueError(f'[tool.indexer] {key} must be a list of strings, such as ["name"]')
    include, exclude, folders, entry_points = (tuple(table.get(key, ())) for key in _KEYS)
    import_roots = []
    for folder in folders:
        if (inside := _inside("", folder)) is None:
            raise ValueError(
                f"[tool.indexer] import-roots holds {folder!r}, "
                "which is not a relative path inside the workspace"
            )
        import_roots.append(inside)
    return Settings(
        _patterns("include", include),
        _patterns("exclude", exclude),
        tuple(import_roots),
        entry_points,
    )


def _patterns(key: str, lines: tuple[str, ...]) -> tuple[str, ...]:
    # To git, `./build` matches nothing; whoever writes it in a setting means `/build`.
    patterns = tuple(line[1:] if line.startswith("./") else line for line in lines)
    for line, pattern in zip(lines, patterns, strict=True):
        if parse_pattern(pattern) is None:
            raise ValueError(f"[tool.indexer] {key} holds {line!r}, which is no .gitignore pattern")
    return patterns


def _inside(base: str, folder: str) -> str | None:
    """Normalise `folder`, given relative to `base`. Return None if it leaves the workspace."""
    path = posixpath.normpath(posixpath.join(base, folder.replace("\\", "/")))
    if PureWindowsPath(folder).anchor or path.partition("/")[0] == "..":
        return None
    return "" if path == "." else path
