"""The ways in which a test comes to run the workspace's code through outside code."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from indexer.languages.conventions import Chunk, OutsideEffect

# Each is matched at the start of an outside name.
_EFFECTS: dict[OutsideEffect, str] = {
    "loads": r"importlib\.(import_module|reload|util\.|metadata\.[eE]ntry)"
    r"|builtins\.(__import__|exec$)"
    r"|pkgutil\.(walk|iter|resolve)|runpy\.|pkg_resources\.|stevedore\.|pluggy\.|venusian\."
    r"|alembic\.command\.|flask_migrate\.(up|down)grade|.*\.(import_string|autodiscover\w*)$",
    "spawns": r"subprocess\.(run|call|check_\w+|get\w*output|Popen)$|os\.(system|popen|spawn|exec)"
    r"|asyncio\.(subprocess\.)?create_subprocess|pexpect\.(spawn|run)|sh\.|plumbum\.",
    "requests": r"(requests|httpx|aiohttp|urllib3|selenium|playwright|splinter|webtest)\."
    r".*\b(get|post|put|patch|delete|head|request|goto|visit)$|urllib\.request\.urlopen",
    "stores": r"django\.db\.models\.\w*(Field|Key)$|.*\.(Column|mapped_column)$|sqlmodel\.Field"
    r"|(peewee|mongoengine|tortoise)\.",
    "lists": r".*\.__subclasses__$|builtins\.(globals|dir|vars|eval)$|inspect\.getmembers",
    "fetches": r"builtins\.(getattr|str\.format(_map)?)$|operator\.(attrgetter|methodcaller)$",
    "checks": r"builtins\.(isinstance|issubclass)$|typing\.(cast|TypeVar)$|pytest\.(raises|warns)$"
    r"|.*\.assert(Raises\w*|Warns\w*|(Not)?IsInstance)$",
}
_OTHER_PROGRAM = r"""[^(]*\(\s*[\[(]?\s*f?["'](git|hg|svn|gpg|openssl|tar|cp|ls|echo|cc|gcc)["' ]"""
_ATTRIBUTE_FIELD = re.compile(r"""[^"']*(?<![fF])["'].*\{\w*\.[A-Za-z_]""")  # As in "{user.name}".
# What files, loggers, serializers and copiers look for.
_DUCK_TYPED = frozenset((
    "close", "fileno", "flush", "isatty", "items", "keys", "read", "read1", "readable", "readinto",
    "readline", "readlines", "seek", "seekable", "tell", "writable", "write", "writelines",
    "closed", "encoding", "buffer", "filter", "format", "get", "send", "throw", "_asdict",
))  # fmt: skip


def of_outside(name: str) -> OutsideEffect | None:
    return next((effect for effect, names in _EFFECTS.items() if re.match(names, name)), None)


def starts_other_program(call: str) -> bool:
    return bool(re.match(_OTHER_PROGRAM, call))


def quoted_words(call: str) -> list[str]:
    return re.findall(r"""["']([\w./]+)["']""", call)


def started_by(call: str, modules: Iterable[Chunk]) -> list[Chunk]:
    """As in `python -m package` or `python tools/script.py`."""
    words = quoted_words(call)
    return [
        one
        for one in modules
        if any(
            word in (one.module, one.module.removesuffix(".__main__"))
            or f"/{one.path}".endswith(f"/{word}")
            for word in words
        )
    ]


def fetched_from(call: str, lines: Sequence[str]) -> Literal["self", "other"] | None:
    if call.startswith("format"):  # Its string may stand anywhere in the file.
        has_field = any(_ATTRIBUTE_FIELD.match(line) for line in lines if "{" in line)
        return "other" if has_field else None
    if re.match(r"""getattr\(\s*[\w.]+,\s*["']\w+["']\s*[,)]""", call):
        return None
    return "self" if re.match(r"getattr\(\s*(self|cls)\s*,", call) else "other"


def is_duck_typed(method_name: str) -> bool:
    return method_name in _DUCK_TYPED


def guarded_lines(source: str) -> set[int]:
    """The lines under `if __name__ == "__main__"`."""
    found, is_inside = set(), False
    for number, line in enumerate(source.split("\n"), 1):
        if re.match(r"\w", line):
            is_inside = bool(re.match(r"""if\s*\(?\s*__name__\s*==\s*["']__main__""", line))
        if is_inside:
            found.add(number)
    return found
