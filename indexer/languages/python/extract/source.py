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
    encoding = "utf-8-sig"
    try:
        encoding, _ = detect_encoding(io.BytesIO(data).readline)
        return data.decode(encoding), None
    except LookupError as error:  # Such as `hex`, which is a codec but not of text.
        encoding, why = "utf-8-sig", str(error).partition(";")[0]
    except (SyntaxError, UnicodeDecodeError) as error:
        why = str(error)
    advice = "save it as UTF-8, or correct its coding line"
    return data.decode(encoding, "replace"), f"Python refuses it ({why}): {advice}"
