"""A key names one thing that a resolver can read. It starts with a path, and so has a project."""

from zlib import crc32

ANYTHING = "|anything"  # Every edit changes it.

# The encoded items that one file contributes in one round, by key.
Contributed = dict[str, list[bytes]]


def dependency_key(name: str) -> str:
    """Stands for an installed module, or for its absence."""
    return f"|dependency|{name}"


def hashed(key: str) -> int:
    """A collision only costs a file that is resolved again for nothing."""
    return crc32(key.encode())
