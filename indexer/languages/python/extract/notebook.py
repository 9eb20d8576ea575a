"""Find the code cells of a Jupyter notebook, and the lines of its file on which they stand."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from indexer.languages.interface import MAX_FILE_BYTES
from indexer.languages.python.extract.source import UnreadableSource

_PYTHON = re.compile(r"python|pyspark", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\s,:]*")
_UNPARSABLE = re.compile(r"[\0\ud800-\udfff]")
_DECODER = json.JSONDecoder()


class NotebookCell(NamedTuple):
    number: int  # From 1, counting cells of every type.
    first_line: int
    lines: list[str]


def code_cells(data: bytes) -> list[NotebookCell]:
    """A cell starts on the line of its first string, unless the cell above runs past that line."""
    text = _with_plain_line_ends(data.decode("utf-8-sig", "replace"))
    listed = _cells_of(text)
    cells = []
    line, counted, free_line = 1, 0, 1
    starts = _members(text, dict(_members(text, text.index("{")))["cells"])
    for number, (cell, (_, start)) in enumerate(zip(listed, starts, strict=True), 1):
        if code := _code_of(cell, number):
            at = text.index('"', dict(_members(text, start))["source"])
            line, counted = line + text.count("\n", counted, at), at
            cells.append(NotebookCell(number, max(line, free_line), code.split("\n")))
            free_line = cells[-1].first_line + len(cells[-1].lines)
    size = sum(len(line.encode()) + 1 for cell in cells for line in cell.lines)
    if size > MAX_FILE_BYTES:
        raise UnreadableSource(f"its code is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return cells


def text_of(cells: Iterable[NotebookCell]) -> str:
    """The cells at their lines, with blank lines between them."""
    pieces: list[str] = []
    line = 1
    for cell in cells:
        pieces += "\n" * (cell.first_line - line), "\n".join(cell.lines), "\n"
        line = cell.first_line + len(cell.lines)
    return "".join(pieces)


def _cells_of(text: str) -> list[Any]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableSource(f"not a notebook: its JSON is not valid ({error})") from None
    version = _field(notebook, "nbformat")
    if not isinstance(version, int):
        raise UnreadableSource("not a notebook: it has no `nbformat`")
    if version != 4:
        raise UnreadableSource(f"nbformat {version} is not read; save it with Jupyter as version 4")
    language = _field(notebook, "metadata", "kernelspec", "language") or _field(
        notebook, "metadata", "language_info", "name"
    )
    if language and not _PYTHON.search(str(language)):
        raise UnreadableSource(f"its kernel's language is {language!a:.40}, not Python")
    cells = _field(notebook, "cells")
    if not isinstance(cells, list):
        raise UnreadableSource("not a notebook: it has no list of `cells`")
    return cells


def _code_of(cell: object, number: int) -> str:
    if not (kind := _field(cell, "cell_type")):
        raise UnreadableSource(f"not a notebook: cell {number} has no `cell_type`")
    if kind != "code":
        return ""
    try:
        code = "".join(_field(cell, "source") or "")
    except TypeError:
        raise UnreadableSource(f"not a notebook: the source of cell {number} is no text") from None
    return _UNPARSABLE.sub("\ufffd", _with_plain_line_ends(code)).rstrip()


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _members(text: str, at: int) -> Iterator[tuple[str, int]]:
    """The key and start of each value in the valid object or array at an offset."""
    is_object, key = text[at] == "{", ""
    at = _next_value(text, at + 1)
    while text[at] not in "]}":
        if is_object:
            key, at = _DECODER.raw_decode(text, at)
            at = _next_value(text, at)
        yield key, at
        at = _next_value(text, _DECODER.raw_decode(text, at)[1])


def _next_value(text: str, at: int) -> int:
    match = _PUNCTUATION.match(text, at)
    return match.end() if match else at


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
