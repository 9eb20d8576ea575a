"""Decode source as Python would, and refuse what is past our limits."""

import codecs
import re

# Both are far above real code: CPython itself refuses 200 nested brackets.
MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_NESTING = 4000

_CODING = re.compile(rb"(?:[ \t\f]*(?:#[^\n]*)?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
# Random bytes hold about 800 control characters in a sample, and source holds next to none.
_CONTROLS = bytes([*range(0x01, 0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_SAMPLE_CHARACTERS, _MOST_CONTROLS = 8000, 400
_EDITOR_SUFFIX = re.compile(r"-(unix|dos|mac)$")
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class UnreadableSource(Exception):
    """The file is skipped, for the reason in the message."""


def decode_source(data: bytes) -> str:
    """The text of a file, with `\\n` for every line end."""
    return _decode(data)[0]


def read_source(data: bytes) -> tuple[str, str | None]:
    """The text to parse, and a warning if it had to be guessed."""
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableSource(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    text, warning = _decode(data)
    if "\0" in text:
        raise UnreadableSource("binary: it holds NUL bytes")
    sample = text[:_SAMPLE_CHARACTERS].encode()
    if len(sample) - len(sample.translate(None, _CONTROLS)) > _MOST_CONTROLS:
        raise UnreadableSource("binary: it is full of control characters")
    return text, warning


def _decode(data: bytes) -> tuple[str, str | None]:
    encoding = _declared_encoding(data)
    warning = None
    try:
        text = data.decode(encoding)
        if b"coding" in data[:2000] and "coding" not in text[:2000]:
            raise ValueError("the encoding garbles the line that names it")
        if encoding != "utf-8":
            text.encode()  # Some codecs yield lone surrogates, which nothing later can hold.
    except (LookupError, ValueError):
        try:
            text, fallback = data.decode("utf-8-sig"), "UTF-8"
        except UnicodeDecodeError:
            text, fallback = data.removeprefix(codecs.BOM_UTF8).decode("latin-1"), "Latin-1"
        warning = f"not valid {encoding}, so read as {fallback}; add or correct its coding line"
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, warning


def _declared_encoding(data: bytes) -> str:
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    coding = _CODING.match(data[:2000].replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return _EDITOR_SUFFIX.sub("", coding[1].decode()) if coding else "utf-8"
