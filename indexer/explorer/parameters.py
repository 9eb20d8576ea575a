"""The parameters of a request, checked."""

import re
from collections.abc import Mapping
from typing import TypedDict, cast

from indexer.query.errors import QueryError
from indexer.vocabulary import Confidence


class Filters(TypedDict):
    min_confidence: Confidence
    tests: bool


class Parameters:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def text(self, name: str, default: str = "") -> str:
        return self._values.get(name) or default

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name, str(default))
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise QueryError(f"The {name} must be a whole number, not {text!r}. Mend the URL.")
        return int(text)

    def flag(self, name: str) -> bool:
        return self.text(name, "0") != "0"

    @property
    def tests(self) -> bool:
        return self.text("tests") != "0"

    @property
    def filters(self) -> Filters:
        """`Index` refuses a confidence that it does not know."""
        confidence = cast(Confidence, self.text("confidence", "probable"))
        return {"min_confidence": confidence, "tests": self.tests}
