"""pytest's settings, read with its own precedence. A broken file holds none."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase, translate
from functools import lru_cache
from typing import Any, NamedTuple

from indexer.paths import folders_above

# In a folder, the first of these that has a section for pytest is the only one that counts.
FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_OPTIONS = {
    "--ignore": "ignore",
    "--ignore-glob": "ignore_glob",
    "--doctest-glob": "doctest_glob",
    "-p": "plugins",
}

Words = tuple[str, ...]


class Settings(NamedTuple):
    """Under pytest's names. Every path here, and every one asked about, starts at their folder."""

    python_files: Words = ("test_*.py", "*_test.py")
    python_classes: Words = ("Test",)
    python_functions: Words = ("test",)
    testpaths: Words = ()
    norecursedirs: Words = (
        *("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"),
    )
    usefixtures: Words = ()
    collect_imported_tests: bool = True
    # The rest come from `addopts`.
    ignore: Words = ()
    ignore_glob: Words = ()
    doctest_modules: bool = False
    doctest_glob: Words = ()
    plugins: Words = ()

    def start_of(self, path: str) -> str | None:
        """The innermost of `testpaths` that holds a path."""
        places = (path, *folders_above(path))
        return next((one for one in places if _is_among(one, self.testpaths or ("",))), None)

    def walks_to(self, path: str, start: str, *, is_folder: bool = False) -> bool:
        """Whether pytest gets from a folder that it is given to a path in it."""
        steps = [one for one in (path, *folders_above(path)) if len(one) > len(start)]
        return not any(
            one in self.ignore
            or any(fnmatchcase(one, glob) for glob in self.ignore_glob)
            or ((is_folder or one != path) and matches_path(one, self.norecursedirs))
            for one in steps
        )

    def marks_as_test(self, path: str) -> bool:
        """A pattern that fits any module, as `*.py` does, says nothing about one."""
        patterns = tuple(one for one in self.python_files if not fnmatchcase("module.py", one))
        start = self.start_of(path) if matches_path(path, patterns) else None
        return start is not None and self.walks_to(path, start)


def matches_path(path: str, patterns: Words) -> bool:
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{path}", f"*/{one}") if "/" in one else fnmatchcase(name, one)
        for one in patterns
    )


def matches_name(name: str, patterns: Words) -> bool:
    """Each pattern is a prefix or a glob."""
    return name.startswith(patterns) or _as_globs(patterns).match(name) is not None


@lru_cache(maxsize=256)
def _as_globs(patterns: Words) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


@lru_cache(maxsize=4096)
def _is_among(path: str, globs: Words) -> bool:
    return any(_fits(path.split("/") if path else [], one.split("/")) for one in globs)


def _fits(names: list[str], glob: list[str]) -> bool:
    if glob in ([], [""]):
        return not names
    if glob[0] == "**":
        return any(_fits(names[at:], glob[1:]) for at in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], glob[0]) and _fits(names[1:], glob[1:])


def read_settings(read: Callable[[str], bytes | None]) -> Settings | None:
    """`read` gives the content of a file in one folder, or None if there is no such file."""
    found = (_parsed(name, data) for name in FILES if (data := read(name)) is not None)
    return next((one for one in found if one is not None), None)


def read_names(read: Callable[[str], bytes | None]) -> Settings | None:
    """Only what says which files and functions are tests, if that is not the default."""
    is_set = any(b"python_f" in (read(name) or b"") for name in FILES)
    found = read_settings(read) if is_set else None
    kept = ("python_files", "python_functions", "testpaths", "norecursedirs", "ignore")
    return found and Settings(**{key: getattr(found, key) for key in (*kept, "ignore_glob")})


@lru_cache(maxsize=256)
def _parsed(name: str, data: bytes) -> Settings | None:
    is_own = "pytest" in name  # It counts even if it is empty.
    if b"pytest" not in data:
        return Settings() if is_own else None
    text = data.decode("utf-8-sig", "replace")
    try:
        table = _toml_table(name, text) if name.endswith(".toml") else _ini_section(name, text)
        return _settings(table or {}) if is_own or table is not None else None
    except (ValueError, RecursionError, AttributeError, TypeError):
        return None


def _toml_table(name: str, text: str) -> Any:
    import tomllib

    document = tomllib.loads(text)
    if name != "pyproject.toml":
        return document.get("pytest")
    table = document.get("tool", {}).get("pytest", {})
    return {k: v for k, v in table.items() if k != "ini_options"} or table.get("ini_options")


def _ini_section(name: str, text: str) -> dict[str, str] | None:
    """As `iniconfig` reads it: only a whole line can be a comment, and `%` is plain."""
    wanted = "tool:pytest" if name == "setup.cfg" else "pytest"
    found: dict[str, str] | None = None
    section = key = ""
    for line in text.splitlines():
        if line.lstrip()[:1] in ("", "#", ";"):
            continue
        if header := re.match(r"\[([^#;]*)\]", line):
            section, key = header[1], ""
            found = {} if section == wanted else found
        elif section != wanted or found is None:
            continue
        elif line[0].isspace():
            found[key] = f"{found.get(key, '')}\n{line}"
        else:
            key, found[key] = map(str.strip, re.split("[=:]", line, maxsplit=1))
    return found


def _settings(table: dict[str, Any]) -> Settings:
    import posixpath

    lists = Settings._fields[: Settings._fields.index("collect_imported_tests")]
    found: dict[str, Any] = {key: _words(table[key]) for key in lists if key in table}
    imported = str(table.get("collect_imported_tests", True)).strip().lower()
    found["collect_imported_tests"] = imported in ("y", "yes", "t", "true", "on", "1")
    options = _words(table.get("addopts", ""))
    for key, value in _valued(options):
        found[key] = (*found.get(key, ()), value)
    is_doctest_on = "no:doctest" not in found.get("plugins", ())
    found["doctest_modules"] = is_doctest_on and "--doctest-modules" in options
    if "--pyargs" in options and "testpaths" in found:  # They may be the names of packages.
        packages = [one.replace(".", "/") for one in found["testpaths"] if one.strip(".")]
        found["testpaths"] += (*packages, *(f"src/{one}" for one in packages))
    for key in found.keys() & {"testpaths", "ignore", "ignore_glob"}:
        found[key] = tuple(re.sub(r"^\.$", "", posixpath.normpath(one)) for one in found[key])
    return Settings(**found)


def _words(value: object) -> Words:
    import shlex

    return tuple(map(str, value) if isinstance(value, list) else shlex.split(str(value)))


def _valued(options: Words) -> Iterator[tuple[str, str]]:
    for option, following in zip(options, (*options[1:], ""), strict=False):
        flag, _, value = option.partition("=")
        if option.startswith("-p"):
            flag, value = "-p", option[2:].removeprefix("=")
        if flag in _OPTIONS:
            yield _OPTIONS[flag], value or following
