"""Put row ids into SQL, and take them out."""

from collections.abc import Iterable


def id_list(ids: Iterable[int]) -> str:
    """Row ids as an SQL list. SQLite limits the number of parameters, but not of literals."""
    numbers = tuple(ids)
    return f"({','.join(['%d'] * len(numbers))})" % numbers  # Quicker than formatting each.


def ids_in(concatenated: str | None) -> list[int]:
    """Those that `group_concat` has joined. One such row costs far less than a row for each."""
    return list(map(int, concatenated.split(","))) if concatenated else []
