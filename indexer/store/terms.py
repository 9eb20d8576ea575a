"""Split names into the words that `chunk_search` holds and that a search looks for."""

import re
from functools import lru_cache
from itertools import filterfalse

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z])")
_MIXED_CASE = re.compile(r"\b\w*?(?:[a-z0-9][A-Z]|[A-Z][A-Z][a-z])\w*")


def searchable(text: str) -> str:
    """The text followed by the parts of its camelCase names. FTS5 splits snake_case itself."""
    # Keeping most text from the slow `_MIXED_CASE` saves a third of the time that words take.
    if not _HAS_HUMP.search(text):
        return text
    pieces = filterfalse(str.islower, text.replace(".", " ").split())
    return " ".join((text, *filter(None, map(_parts, pieces))))


@lru_cache(1 << 12)
def _parts(piece: str) -> str:
    if not _HAS_HUMP.search(piece):
        return ""
    return _HUMP.sub(" ", " ".join(_MIXED_CASE.findall(piece)))
