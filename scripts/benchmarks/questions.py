"""Time the questions about a whole workspace, each as a process of its own."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.tools import INDEXER, parse_floor, run

TARGET = 0.5  # In floors.
_EDITED = "django/utils/text.py"
_QUESTIONS = {
    "`impact` of `Model.save`": ("impact", "django/db/models/base.py:Model.save"),
    "`entry-points --unused`": ("entry-points", "--unused"),
}


class Asked(NamedTuple):
    name: str
    seconds: float
    floors: float


def question_times(root: Path, repeat: int) -> Iterator[Asked]:
    """On an indexed Django, with no daemon. The first after an edit includes the update.

    The floor takes turns with the questions, as the speed of a machine drifts.
    """
    source = (edited := root / _EDITED).read_bytes()
    numbers = count()
    try:
        for name, arguments in _QUESTIONS.items():
            turns = []
            for _ in range(repeat):
                edited.write_bytes(source + b"\n\ndef added%d(): ...\n" % next(numbers))
                first, again = (run([INDEXER, *arguments], root) for _ in range(2))
                turns.append((first, again, parse_floor(root)))
            first, again, floor = map(median, zip(*turns, strict=True))
            yield Asked(f"{name}, first after an edit", first, first / floor)
            yield Asked(f"{name}, asked again", again, again / floor)
    finally:
        edited.write_bytes(source)
        run([INDEXER, "update"], root)
