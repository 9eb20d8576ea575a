"""Read records from the table that scripts/generate_stdlib.py writes.

The table has one `key<TAB>JSON` line per record, sorted, so a lookup is a binary search over its
bytes and decodes one line. A key is a letter and a name:

    m MODULE   {name: item}
    c CLASS    {"arity", "abstract", "ancestors": [type], "results": [type], "members": {...}}
    p NAME     the public spelling of a canonical name
    o NAME     the everyday classes that have a member of that name

An item is ["v", type], ["f", result with 0 positional arguments, with 1, ...], ["c", class],
["m", module] or ["=", module, name]. The last result also serves any larger count. A type is its
name, or [name, argument, ...].
"""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from indexer.languages.python.stdlib.types import Type

TABLE = Path(__file__).with_name("table.tsv")

# Workspaces ask about names without end, and a watcher lives for days.
CACHE_SIZE = 16_384


@lru_cache(CACHE_SIZE)
def record(letter: str, name: str) -> Any:
    """The decoded record, or None."""
    content = _content()
    wanted = f"{letter} {name}".encode(errors="replace")
    low, high = 0, len(content)
    while low < high:
        start = content.rfind(b"\n", 0, (low + high) // 2) + 1
        tab = content.index(b"\t", start)
        end = content.index(b"\n", tab)
        key = content[start:tab]
        if key == wanted:
            return json.loads(content[tab:end])
        if key < wanted:
            low = end + 1
        else:
            high = start
    return None


def decode(encoded: Any) -> Type:
    if isinstance(encoded, str):
        return encoded, ()
    return encoded[0], tuple(map(decode, encoded[1:]))


@cache
def _content() -> bytes:
    return TABLE.read_bytes()
