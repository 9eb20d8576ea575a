"""Split names into the words that `chunk_search` holds and that a search looks for."""

import re

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_MIXED_CASE = re.compile(r"\b\w*?(?:[a-z0-9][A-Z]|[A-Z][A-Z][a-z])\w*")


def searchable(text: str) -> str:
    """The text followed by the parts of its camelCase names. FTS5 splits snake_case itself."""
    names = _MIXED_CASE.findall(text)
    return f"{text} {_HUMP.sub(' ', ' '.join(names))}" if names else text
