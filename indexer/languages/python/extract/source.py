"""Decode source as Python would, and refuse what is past our limits."""

import io

MAX_NESTING = 4000  # Far above real code: CPython itself refuses 200 nested brackets.


class UnreadableSource(Exception):
    """The file is skipped, for the reason in the message."""


def read_source(data: bytes) -> tuple[str, str | None]:
    """The text to parse, and why Python would refuse the file, if its encoding is at fault."""
    if b"\0" in data:
        raise UnreadableSource("Python refuses it: it holds NUL bytes, so it is binary or UTF-16")
    return decode(data)


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, with `\\n` for every line end, and why Python would refuse the bytes."""
    from tokenize import detect_encoding

    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Unlike `tokenize`, Python itself accepts a coding line with bytes that are not UTF-8.
    lines = (line.decode(errors="replace").encode() for line in io.BytesIO(data))
    try:
        return data.decode(detect_encoding(lines.__next__)[0]), None
    except (LookupError, SyntaxError, UnicodeError) as error:
        why = str(error).partition("; use codecs")[0]
    advice = "save it as UTF-8, or correct its coding line"
    return data.decode("utf-8-sig", "replace"), f"Python refuses it ({why}): {advice}"
