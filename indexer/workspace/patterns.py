"""Match paths against patterns in the syntax of `.gitignore`. The tests compare this with git.

git is not asked, as it may be missing, and settings use the same syntax. No library is used, as
every query scans: a path must cost two matches however many patterns there are, and `include` must
know whether a pattern can match below a folder, so that the others are never entered.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_NAMED_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_CLASS_MEMBER = re.compile(r"\[:(\w+):\]|(\\.|[^\\])(?:-(\\.|[^]\\]))?", re.DOTALL)
_ANY_FOLDERS = "(?:[^/]+/)*"


class Pattern(NamedTuple):
    segments: tuple[str, ...]  # A regular expression for each part of the path, or "**".
    is_negated: bool
    is_anchored: bool  # It matches the whole path, rather than a name at any depth.
    folders_only: bool

    @property
    def expression(self) -> str:
        *folders, last = self.segments
        head = "".join(_ANY_FOLDERS if part == "**" else f"{part}/" for part in folders)
        return head + (".+" if last == "**" else last)

    def reaches_into(self, folder: str) -> bool:
        """Say whether the pattern spells a way to something below `folder`."""
        if not self.is_anchored or self.is_negated or self.segments[0] == "**":
            return False
        names = folder.split("/")
        for segment, name in zip(self.segments, names, strict=False):
            if segment == "**":
                return True
            if not re.fullmatch(segment, name, re.DOTALL):
                return False
        return len(self.segments) > len(names)


class Patterns:
    """A list of patterns, of which the last one that matches decides."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns = [pattern for line in lines if (pattern := parse_pattern(line))]
        self._for_files = list(self._combine(is_folder=False))
        self._for_folders = list(self._combine(is_folder=True))

    def match(self, path: str, is_folder: bool) -> bool | None:
        """Return True for a match, False for a negated match and None for neither."""
        last = -1
        for expression, is_anchored, positions in (
            self._for_folders if is_folder else self._for_files
        ):
            found = expression.fullmatch(path, 0 if is_anchored else path.rfind("/") + 1)
            if found and found.lastindex:
                last = max(last, positions[found.lastindex - 1])
        return None if last < 0 else not self._patterns[last].is_negated

    def reach_into(self, folder: str) -> bool:
        return any(pattern.reaches_into(folder) for pattern in self._patterns)

    def spell_out(self, path: str) -> bool:
        """Whether one matches a path, and spells the way to it from the root."""
        reaching = (one for one in self._patterns if one.reaches_into(path.rpartition("/")[0]))
        return any(re.fullmatch(one.expression, path, re.DOTALL) for one in reaching)

    def _combine(self, is_folder: bool) -> Iterator[tuple[re.Pattern[str], bool, list[int]]]:
        """Join the patterns, last first, so that a path costs two matches however many they are."""
        for is_anchored in (False, True):
            positions = [
                position
                for position, pattern in enumerate(self._patterns)
                if pattern.is_anchored == is_anchored and (is_folder or not pattern.folders_only)
            ][::-1]
            if positions:
                choices = (f"{self._patterns[position].expression}()" for position in positions)
                yield re.compile("|".join(choices), re.DOTALL), is_anchored, positions


@lru_cache(maxsize=1024)
def parse_ignore_file(content: bytes) -> Patterns:
    text = content.decode("utf-8-sig", "surrogateescape")
    return Patterns(line.removesuffix("\r") for line in text.split("\n"))


def parse_pattern(line: str) -> Pattern | None:
    """Return None for a blank line, a comment, or a malformed pattern, which git passes over."""
    text = line.rstrip(" ")
    if (len(text) - len(text.rstrip("\\"))) % 2 and text != line:
        text += " "
    if text.startswith("#"):
        return None
    is_negated, folders_only = text.startswith("!"), text.endswith("/")
    text = text.removeprefix("!").removesuffix("/")
    is_anchored = "/" in text
    try:
        segments = [_translate(part) for part in text.removeprefix("/").split("/")]
    except ValueError:
        return None
    if not is_anchored and segments == ["**"]:
        segments = [_translate("*")]
    # Neighbouring `**` folders say no more than one, and would multiply the backtracking.
    kept = [
        segment
        for position, segment in enumerate(segments)
        if segments[position : position + 2] != ["**", "**"]
    ]
    return Pattern(tuple(kept), is_negated, is_anchored, folders_only)


def _translate(glob: str) -> str:
    """Turn the glob for one name into a regular expression."""
    if not glob:
        raise ValueError("empty name")
    if len(glob) > 1 and not glob.strip("*"):
        return "**"
    runs = [""]  # What stands between the stars.
    position = 0
    while position < len(glob):
        character = glob[position]
        position += 1
        if character == "*":
            runs.append("")
        elif character == "?":
            runs[-1] += "[^/]"
        elif character == "[":
            expression, position = _translate_class(glob, position)
            runs[-1] += expression
        elif character != "\\":
            runs[-1] += re.escape(character)
        elif position < len(glob):
            runs[-1] += re.escape(glob[position])
            position += 1
        else:
            raise ValueError("nothing to escape")
    if len(runs) == 1:
        return runs[0]
    # Atomic groups keep a pattern with many stars from taking exponential time.
    middle = "".join(f"(?>[^/]*?{run})" for run in runs[1:-1])
    return f"{runs[0]}{middle}[^/]*{runs[-1]}"


def _translate_class(glob: str, position: int) -> tuple[str, int]:
    """Translate the bracket expression whose members start at `position`; also return its end."""
    negation = "^" if glob.startswith(("!", "^"), position) else ""
    position += len(negation)
    members = ""
    while not (members and glob.startswith("]", position)):
        member = _CLASS_MEMBER.match(glob, position)
        if member is None:
            raise ValueError("unclosed bracket")
        name, low, high = member.groups()
        if name is None:
            members += re.escape(low[-1])
            if high and high[-1] > low[-1]:
                members += f"-{re.escape(high[-1])}"
        elif name in _NAMED_CLASSES:
            members += _NAMED_CLASSES[name]
        else:
            raise ValueError("unknown class")
        position = member.end()
    return f"(?!/)[{negation}{members}]", position + 1
