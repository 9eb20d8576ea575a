"""The names that macros can make with `##`."""

import re

from indexer.languages.conventions import IndexView
from indexer.languages.cpp.source import text_of

WORD = re.compile(r"[^\W\d]\w*")
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)\(([^)]*)\)((?:.*\\\n)*.*)", re.MULTILINE)
_PASTED = re.compile(r"\b\w+(?:[\s\\]*##[\s\\]*\w+)+")


class Pasting:
    def __init__(self, index: IndexView) -> None:
        texts = [text_of(index.read(path)) for path in sorted(index.paths())]
        self._patterns: dict[str, str] = {}  # Each with its macro.
        joiners = set()  # The macros that paste nothing but their arguments.
        for name, listed, body in (m for t in texts if "##" in t for m in _DEFINE.findall(t)):
            parameters = {*WORD.findall(listed), "__VA_ARGS__"}
            for parts in (re.findall(r"\w+", one) for one in _PASTED.findall(body)):
                if parameters.issuperset(parts):
                    joiners.add(name)
                else:
                    pattern = "".join(r"\w*" if one in parameters else one for one in parts)
                    self._patterns[pattern] = name
        # What those are given, directly or through other macros, may be the two halves of a name.
        self._pieces: dict[str, str] = {}
        new = joiners
        while new:
            use = re.compile(rf"\b({'|'.join(sorted(new))})\s*\(([^;\n]*)")
            using = [text for text in texts if use.search(text)]
            for name, rest in (found for text in using for found in use.findall(text)):
                self._pieces |= dict.fromkeys(WORD.findall(rest), name)
            macros = (found for text in using for found in _DEFINE.findall(text))
            new = {name for name, _, body in macros if use.search(body)} - joiners
            joiners = joiners | new

    def maker(self, name: str) -> str | None:
        fitting = (m for pattern, m in self._patterns.items() if re.fullmatch(pattern, name))
        cuts = ((name[:at], name[at:]) for at in range(1, len(name)))
        joined = (self._pieces[a] for a, b in cuts if a in self._pieces and b in self._pieces)
        return next(fitting, None) or next(joined, None)
