"""Put row ids into SQL."""

from collections.abc import Iterable


def id_list(ids: Iterable[int]) -> str:
    """Row ids as an SQL list. SQLite limits the number of parameters, but not of literals."""
    return f"({','.join(f'{number:d}' for number in ids)})"
