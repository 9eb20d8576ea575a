"""What a language says of a file, for lines that were measured to be credited to definitions.

A set of lines is an integer, in which bit N stands for line N.
"""

from hashlib import blake2b
from typing import Literal, NamedTuple

# How one run of a function can serve tests for which it, or what it calls, does not run again.
Sharing = Literal[
    "setup",  # The runner calls it once for several tests.
    "cache",  # It is called once, and its result or effect is kept.
    "state",  # It is called each time, but may keep what it has worked out.
]


class Part(NamedTuple):
    """A definition without those inside it. The digests ignore positions and comments."""

    header: str  # The digest of what matters even if its body does not run, such as decorators.
    body: str
    lines: int = 0  # These run when it does.
    is_exact: bool = False  # One of them runs every time, and none at any other time.
    sharing: Sharing | None = None
    fills: int = 0  # A test that runs one of these lines has worked out the kept state itself.
    cases: int = 0  # As a test, it has at least so many. 0 if the source does not say.


class Outline(NamedTuple):
    parts: dict[int, Part]  # By chunk id.
    # The digest of what binds each top-level name, where that statement does nothing else.
    bindings: dict[str, str]
    code: int = 0  # The lines that can run. 0 if the file cannot be measured.
    # The lines of each top-level definition's header. An import runs one of each, in order.
    headers: tuple[int, ...] = ()


def digest(data: bytes) -> str:
    """Empty for no data."""
    return blake2b(data, digest_size=8).hexdigest() if data else ""
