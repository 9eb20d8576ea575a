"""Reword errors and notices, which name commands and flags, for a reader that has tools."""

import json
import re
from collections.abc import Collection, Mapping

# Each command's tool, the arguments that its words fill, and those that it implies.
_TOOLS: dict[str, tuple[str, tuple[str, ...], dict[str, object]]] = {
    "callers": ("list_calls", ("symbol",), {}),
    "callees": ("list_calls", ("symbol",), {"direction": "callees"}),
    "references": ("find_references", ("symbol",), {}),
    "path": ("find_path", ("start", "end"), {}),
    "graph": ("find_connections", ("symbol",), {}),
    "overview": ("show_overview", ("path",), {}),
    "hierarchy": ("show_hierarchy", ("symbol",), {}),
    "definition": ("find_definition", ("location",), {}),
    "show": ("show_symbol", ("symbol",), {}),
    "search": ("search_symbols", ("words",), {}),
    "impact": ("find_impact", ("symbol",), {}),
    "entry-points": ("find_entry_points", (), {}),
    "sql": ("run_sql", ("query",), {}),
    "status": (
        "run_sql",
        (),
        {"query": "SELECT path, status, detail FROM files WHERE status != 'indexed'"},
    ),
}
_SWITCHES: dict[str, tuple[str, object]] = {
    "references": ("references", True),
    "unresolved": ("unresolved", True),
    "members": ("members", True),
    "no-tests": ("tests", False),
    "unused": ("category", "unused"),
}
_RENAMED = {"in": "caller", "diff": "revision"}
_OF_THE_SERVER = {"db": "the server's `--db` option", "workspace": "the server's WORKSPACE"}

_MENTION = re.compile(
    r"""
    `indexer\ (?P<command>[a-z-]+)(?P<words>[^`]*)`
    | (?<![^\s(])(?P<tick>`)?--(?P<flag>[a-z]+(?:-[a-z]+)*)
        (?:\ (?P<value>certain|probable|possible|\d+|[A-Z]+|(?<=language\ )\w+(?:,\w+)*)\b)?
        (?(tick)`|(?=[.,:;)]*(?:\s|$)))
    | `[^`\n]*` | \ngit\ says:[\s\S]*  # Other programs' words, which are kept.
    """,
    re.VERBOSE,
)


class Wording:
    """For one call. `known` holds the arguments of each tool, and `given` this call's values."""

    def __init__(
        self, known: Mapping[str, Collection[str]], tool: str, given: Collection[object]
    ) -> None:
        self._known = known
        self._tool = tool
        self._texts = [value for value in given if isinstance(value, str)]

    def __call__(self, message: str) -> str:
        return _MENTION.sub(self._reword, message)

    def _reword(self, mention: re.Match[str]) -> str:
        if any(mention[0] in text for text in self._texts):
            return mention[0]  # The message quotes the caller.
        if mention["command"]:
            return self._command(mention["command"], mention["words"]) or (
                f"{mention[0]} in a shell"
            )
        if mention["flag"]:
            return self._flag(mention["flag"], mention["value"]) or mention[0]
        return mention[0]

    def _command(self, command: str, words: str) -> str | None:
        if command not in _TOOLS:
            return None
        tool, positions, implied = _TOOLS[command]
        subject, *flags = words.split(" --")
        values = subject.strip().split(maxsplit=len(positions) - 1)
        arguments: dict[str, object] = dict(zip(positions, values, strict=False)) | implied
        for flag in flags:
            name, _, value = flag.partition(" ")
            argument, setting = _argument(name, value or None)
            if argument in self._known[tool] and setting is not None:
                arguments[argument] = setting
        settings = ", ".join(_setting(*pair) for pair in arguments.items())
        return f"`{tool}({settings})`" if settings else f"`{tool}`"

    def _flag(self, flag: str, value: str | None) -> str | None:
        argument, setting = _argument(flag, value)
        owners = [tool for tool, arguments in self._known.items() if argument in arguments]
        if not owners:
            return _OF_THE_SERVER.get(flag)
        text = f"`{_setting(argument, setting)}`"
        return text if self._tool in owners else f"{text} (of `{owners[0]}`)"


def _argument(flag: str, value: str | None) -> tuple[str, object]:
    if flag in _SWITCHES:
        return _SWITCHES[flag]
    name = _RENAMED.get(flag) or flag.replace("-", "_")
    return name, int(value) if value and value.isdecimal() else value


def _setting(argument: str, value: object) -> str:
    return argument if value is None else f"{argument}={json.dumps(value, ensure_ascii=False)}"
