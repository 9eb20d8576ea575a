"""Whether a URL can lead to a route. Parts of either may be unknown.

A path is compared segment by segment. Converters and regular expressions only tell one segment from
several, so a match says "may", never "must".
"""

from __future__ import annotations

import re

from indexer.incremental.memo import pure

from ..model.values import HOLE

ONE, MANY = "\1", "\2"  # Any text within a segment, and any number of segments.

Segments = tuple[str, ...]

_MAX_NESTING = 8  # Of groups.
_ESCAPE = re.compile(r"\\([^\w()])")
_INNERMOST_GROUP = re.compile(r"\([^()]*\)[?*+]?")
_CROSSES_SLASHES = re.compile(rf"{MANY}|\.[*+]|(?<!\^)/")
_TAIL = re.compile(rf"<path:[^<>]*>|\{{\w+:path\}}|\.[*+]|{HOLE}")
_PARAMETER = re.compile(r"<[^<>]*>|\{[^{}]*\}|\[[^\][]*\][?*+]?|\\\w[?*+]?|[^/]\?")
_ORIGIN = re.compile(r"^\w+://[^/]*")


@pure
def of_route(path: str) -> Segments:
    """A path may hold `<int:pk>`, `{name}`, or the groups of a regular expression."""
    for _ in range(_MAX_NESTING):
        path = _INNERMOST_GROUP.sub(_wildcard, path)
    if _INNERMOST_GROUP.search(path):
        return (MANY,)
    path = _PARAMETER.sub(ONE, _TAIL.sub(MANY, _ESCAPE.sub(r"\1", path.replace("/?", "/"))))
    return _split(path)


def _split(path: str) -> Segments:
    """A MANY that starts or ends a segment leaves the rest of that segment known."""
    found: list[str] = []
    for segment in filter(None, path.split("/")):
        start, end = segment.partition(MANY)[0], segment.rpartition(MANY)[2]
        if MANY not in segment:
            found.append(segment)
        elif bool(start) == bool(end):
            found.append(MANY)
        else:
            found += (start + ONE, MANY) if start else (MANY, ONE + end)
    return tuple(found)


def _wildcard(group: re.Match[str]) -> str:
    return MANY if _CROSSES_SLASHES.search(group[0]) else ONE


@pure
def of_url(url: str, hole: str = ONE) -> Segments:
    path = re.split(r"[?#]", _ORIGIN.sub("", url, count=1))[0]
    if path.startswith(HOLE):  # What stands in front may be a whole URL.
        path = MANY + path[1:]
    return _split(path.replace(HOLE, hole))


def has_wildcard(segments: Segments) -> bool:
    return any(ONE in one or one == MANY for one in segments)


def is_telling(segments: Segments) -> bool:
    """Whether any of it is known. One that is all wildcards would fit everything."""
    return not segments or any(one.strip(ONE + MANY) for one in segments) or MANY not in segments


def match(route: Segments, url: Segments) -> bool:
    if MANY not in route and MANY not in url:
        return len(route) == len(url) and all(map(_fits, route, url))
    pending, seen = [(0, 0)], set()
    while pending:
        if (place := pending.pop()) in seen:
            continue
        seen.add(place)
        at, to = place
        if place == (len(route), len(url)):
            return True
        wanted, given = route[at : at + 1], url[to : to + 1]
        if MANY in wanted + given:
            pending += [(at + 1, to)] * len(wanted) + [(at, to + 1)] * len(given)
        elif wanted and given and _fits(*wanted, *given):
            pending.append((at + 1, to + 1))
    return False


def _fits(first: str, second: str) -> bool:
    """Segments with wildcards fit if their known starts agree, and their known ends."""
    if ONE not in first and ONE not in second:
        return first == second
    ends = []
    for one, other in (first, second), (second, first):
        start, end = one.partition(ONE)[0], one.rpartition(ONE)[2]
        ends.append((ONE in one and other.startswith(start), ONE in one and other.endswith(end)))
    return all(map(any, zip(*ends, strict=True)))
