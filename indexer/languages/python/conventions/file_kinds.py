"""The files that configure Python's tests and dependencies, by their names."""

import configparser
import re
import tomllib

from indexer.languages.edits import FileKind

# Each is matched at the end of a path that starts with a slash.
_KINDS: dict[FileKind, str] = {
    "settings": r"/(\.?pytest\.(ini|toml)|tox\.(ini|toml)|setup\.(cfg|py)|pyproject\.toml"
    r"|\.coveragerc|noxfile\.py|(site|user)customize\.py|MANIFEST\.in|[^/]*\.pth)",
    "pins": r"/([^/]*(requirements|constraints)[^/]*\.(txt|in|pip)|requirements/.*\.(txt|in|pip)"
    r"|(poetry|uv|pdm|pixi|Pipfile)\.lock|Pipfile|pylock[^/]*\.toml|pixi\.toml"
    r"|(environment|conda-lock)[^/]*\.ya?ml|\.python-version|runtime\.txt)",
    "native": r"\.(pyx|pxd|pxi|pyd)",
    "tooling": r"/(\.flake8|\.?pylintrc|\.?ruff\.toml|\.?mypy\.ini|\.isort\.cfg|py\.typed"
    r"|pyrightconfig\.json|\.coverage(\.[^/]*)?|[^/]*\.egg-info/.*)",
}
# No test run reads their settings.
_IDLE_TOOLS = (
    "ruff", "black", "isort", "mypy", "pyright", "pylint", "flake8", "codespell", "towncrier",
    "importlinter", "indexer",
)  # fmt: skip


def kind_of(path: str) -> FileKind | None:
    return next((kind for kind, end in _KINDS.items() if re.search(f"{end}$", f"/{path}")), None)


def is_idle_edit(path: str, old: bytes, new: bytes) -> bool:
    name = path.rpartition("/")[2]
    if name not in ("pyproject.toml", "setup.cfg", "tox.ini"):
        return False
    essence = _of_toml if name.endswith(".toml") else _of_ini
    try:
        return essence(old.decode()) == essence(new.decode())
    except (ValueError, RecursionError, configparser.Error):
        return False


def _of_toml(text: str) -> dict[str, object]:
    tables = tomllib.loads(text)
    if isinstance(tools := tables.setdefault("tool", {}), dict):
        tables["tool"] = {name: one for name, one in tools.items() if name not in _IDLE_TOOLS}
    return tables


def _of_ini(text: str) -> dict[str, object]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    sections = (one for one in parser.sections() if re.split("[-.]", one)[0] not in _IDLE_TOOLS)
    return {name: dict(parser[name]) for name in sections}
