"""Read `[tool.indexer]`."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

from indexer.errors import IndexerError
from indexer.languages import languages
from indexer.vocabulary import ProjectKind
from indexer.workspace.patterns import parse_pattern

SETTINGS_FILE = "pyproject.toml"
_KEYS = (
    "include",
    "exclude",
    "import-roots",
    "entry-points",
    "include-paths",
    "defines",
    "languages",
)


class SettingsError(IndexerError):
    """`[tool.indexer]` cannot be read or makes no sense."""


@dataclass(frozen=True, slots=True)
class Settings:
    include: tuple[str, ...] = ()  # Patterns to index although they are ignored.
    exclude: tuple[str, ...] = ()
    import_roots: tuple[str, ...] = ()  # Normalised folders; "" is the root.
    entry_points: tuple[str, ...] = ()  # Globs for symbols that are never dead code.
    environment: str = ""  # The folder with the dependencies, as it was written.
    # Patterns for files, each with the files and folders whose tests a change to those selects.
    affects: tuple[tuple[str, tuple[str, ...]], ...] = ()
    project_kind: ProjectKind | None = None  # None leaves it to each project's packaging.
    languages: tuple[str, ...] = ()  # None chosen means all.
    include_paths: tuple[str, ...] = ()  # Normalised folders, in the order of search.
    defines: tuple[str, ...] = ()  # Each is `NAME=VALUE`.


def load_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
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
        tools = _parse(content).get("tool")
        return _validate(tools.get("indexer", {}) if isinstance(tools, dict) else {})
    except ValueError as error:
        raise SettingsError(f"Cannot use {path}: {error}. Correct it and try again.") from error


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


def _validate(table: object) -> Settings:
    if not isinstance(table, dict):
        raise ValueError("tool.indexer must be a table")
    for key, value in table.items():
        if key == "environment":
            if not isinstance(value, str) or not value or "\0" in value:
                raise ValueError('[tool.indexer] environment must be a folder, such as ".venv"')
        elif key == "affects":
            continue
        elif key == "project-kind":
            if value not in get_args(ProjectKind):
                raise ValueError('[tool.indexer] project-kind must be "application" or "library"')
        elif key not in _KEYS:
            known = ", ".join((*_KEYS, "environment", "affects", "project-kind"))
            raise ValueError(f"[tool.indexer] has no setting {key!r}, only {known}")
        elif not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValueError(f'[tool.indexer] {key} must be a list of strings, such as ["name"]')
    include, exclude, roots, entry_points, headers, defines, chosen = (
        tuple(table.get(key, ())) for key in _KEYS
    )
    return Settings(
        _patterns("include", include),
        _patterns("exclude", exclude),
        tuple(_folders("import-roots", roots)),
        entry_points,
        table.get("environment", ""),
        affects=tuple(_affects(table.get("affects", {}))),
        project_kind=table.get("project-kind"),
        languages=_languages(chosen) if "languages" in table else (),
        include_paths=tuple(_folders("include-paths", headers)),
        defines=tuple(map(_define, defines)),
    )


def _folders(key: str, folders: tuple[str, ...]) -> Iterator[str]:
    for folder in folders:
        if (inside := folder_inside("", folder)) is None:
            raise ValueError(
                f"[tool.indexer] {key} holds {folder!r}, "
                "which is not a relative path inside the workspace"
            )
        yield inside


def _languages(chosen: tuple[str, ...]) -> tuple[str, ...]:
    known = [name for language in languages() for name in language.choices()]
    unknown = [name for name in chosen if name not in known]
    if unknown or not chosen:
        fault = f"holds {unknown[0]!r}" if unknown else "is empty"
        raise ValueError(
            f"[tool.indexer] languages {fault}, but must list some of {', '.join(known)}"
        )
    return chosen


def _define(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*(=.*)?", text):
        raise ValueError(
            f'[tool.indexer] defines holds {text!r}, which is not "NAME" or "NAME=VALUE"'
        )
    return text if "=" in text else f"{text}=1"


def _affects(table: object) -> Iterator[tuple[str, tuple[str, ...]]]:
    example = 'such as "schemas/*.json" = ["tests/api"]'
    if not isinstance(table, dict):
        raise ValueError(f"tool.indexer.affects must be a table, with entries {example}")
    for glob, paths in table.items():
        if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
            raise ValueError(
                f"[tool.indexer.affects] {glob!r} must be a quoted pattern with a list of paths, "
                f"{example}"
            )
        if glob.startswith("!"):
            raise ValueError(
                f"[tool.indexer.affects] cannot negate {glob!r}; an empty list selects no test"
            )
        inside = [folder_inside("", path) for path in paths]
        for path, normalised in zip(paths, inside, strict=True):
            if normalised is None or not path or any(sign in path for sign in ("*", "::", "\0")):
                raise ValueError(
                    f"[tool.indexer.affects] {glob!r} holds {path!r}, "
                    "which is not the relative path of a file or folder inside the workspace"
                )
        yield _patterns("affects", (glob,))[0], tuple(path or "" for path in inside)


def _patterns(key: str, lines: tuple[str, ...]) -> tuple[str, ...]:
    # To git, `./build` matches nothing; whoever writes it in a setting means `/build`.
    patterns = tuple(line[1:] if line.startswith("./") else line for line in lines)
    for line, pattern in zip(lines, patterns, strict=True):
        if parse_pattern(pattern) is None:
            raise ValueError(f"[tool.indexer] {key} holds {line!r}, which is no .gitignore pattern")
    return patterns


def folder_inside(base: str, folder: str) -> str | None:
    """Normalise `folder`, given relative to `base`. Return None if it leaves the workspace."""
    path = posixpath.normpath(posixpath.join(base, folder.replace("\\", "/")))
    if PureWindowsPath(folder).anchor or path.partition("/")[0] == "..":
        return None
    return "" if path == "." else path
