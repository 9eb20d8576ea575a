"""What a file's path says of it."""

import re
from typing import Literal

Form = Literal["c", "cpp", "h"]  # A `.h` file may be in either language.

_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++")
SUFFIXES = (*_UNITS, ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".inc")

_TEST = re.compile(
    r"(^|/)(unit_?)?tests?/|(^|[/_.-])(unit)?tests?([_-][^/]*)?\.[^./]+$|[a-z0-9]Tests?\.[^./]+$"
)


def starts_as_c(data: bytes) -> bool:
    """Other languages have `.inc` files too."""
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*(//|/\*|#\s*(if|include|define|pragma|undef))", data))


def form_of(path: str) -> Form:
    return "c" if path.endswith(".c") else "h" if path.endswith((".h", ".inc")) else "cpp"


def is_header(path: str) -> bool:
    return not path.endswith(_UNITS)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))
