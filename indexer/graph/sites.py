"""A scope's sites: the places where code may run or be referred to.

They are most of a file's Facts, and resolution needs only their operations. So they stay packed
from extraction to the store.
"""

from array import array
from collections.abc import Iterator, Sequence

Sites = bytes

# The index of its operation, then its line, column, end line and end column.
Site = tuple[int, int, int, int, int]
WIDTH = 5


def pack(numbers: Sequence[int]) -> Sites:
    """From the fields of each Site in turn."""
    return array("I", numbers).tobytes()


def unpack(sites: Sites) -> Iterator[Site]:
    numbers = iter(memoryview(sites).cast("I"))
    return zip(numbers, numbers, numbers, numbers, numbers, strict=True)


def operations_of(sites: Sites) -> Sequence[int]:
    return memoryview(sites).cast("I")[::WIDTH]


def renumbered(sites: Sites, first: int) -> Sites:
    """The same places, each with an operation of its own, counted from `first`."""
    numbers = array("I", sites)
    numbers[::WIDTH] = array("I", range(first, first + len(numbers) // WIDTH))
    return numbers.tobytes()
