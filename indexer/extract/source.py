"""Decode source as Python would, and refuse what is past our limits."""

import io

from indexer.forms import SourceForm

# Both are far above real code: CPython itself refuses 200 nested brackets.
MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_NESTING = 4000
# With its outputs. Its code has the limit of any other file.
MAX_NOTEBOOK_BYTES = 200 * 1024 * 1024


class UnreadableSource(Exception):
    """The file is skipped, for the reason in the message."""


def size_limit(form: SourceForm | None) -> int:
    return MAX_NOTEBOOK_BYTES if form == "notebook" else MAX_FILE_BYTES


def check_size(size: int, limit: int, subject: str = "") -> None:
    if size > limit:
        raise UnreadableSource(f"{subject}larger than the limit of {limit >> 20} MB")


def read_source(data: bytes) -> tuple[str, str | None]:
    """The text to parse, and why Python would refuse the file, if its encoding is at fault."""
    check_size(len(data), MAX_FILE_BYTES)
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
