"""Phrases that messages share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indexer.query.answers import Hidden


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: Sequence[str], limit: int = 5) -> str:
    """The first few items, and how many follow."""
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def left_out(hidden: "Hidden") -> str:
    """What an answer hides, in words. Empty if nothing."""
    counts = [
        (hidden.less_confident, count(hidden.less_confident, "less sure result")),
        (hidden.unresolved, count(hidden.unresolved, "unresolved call")),
        (hidden.references, count(hidden.references, "reference")),
        (hidden.in_tests, f"{hidden.in_tests:,} in tests"),
    ]
    return ", ".join(words for number, words in counts if number)
