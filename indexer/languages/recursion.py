"""Room on the stack for walks whose depth the walker limits itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 40_000


@contextmanager
def deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
