"""Turn the index's lines and byte columns into an editor's positions, and back."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from indexer.query.editing.alignment import Alignment, Point
from indexer.query.editing.answers import Cursor, Item, Position, Span
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.sources import Sources

_WORD = re.compile(r"\w+|[-+*/%=<>!&|^]+|\S?")


def split_lines(text: str) -> list[str]:
    """As editors do. `splitlines` would also break at form feeds."""
    return re.split(r"\r\n?|\n", text)


class Texts:
    """`buffers` has the text of each open file, by its path."""

    def __init__(self, snapshot: Snapshot, buffers: Mapping[str, str]) -> None:
        self._snapshot = snapshot
        self._buffers = buffers
        self._sources = Sources(snapshot)
        self._shown: dict[str, tuple[list[str], Alignment | None]] = {}
        self.placed: dict[str, set[int]] = defaultdict(set)  # The lines that were asked for.

    def unsaved(self) -> list[str]:
        """The indexed files whose buffers differ from them."""
        sql = "SELECT 1 FROM files WHERE path = ? AND status != 'skipped'"
        indexed = (path for path in sorted(self._buffers) if self._snapshot.value(sql, path))
        return [path for path in indexed if self._view(path)[1]]

    def saved_line(self, path: str, line: int) -> str:
        """The line counts from 1, as the index's do."""
        return "".join(self._sources.lines(path)[line - 1 : line])

    def saved_place(self, cursor: Cursor) -> tuple[int, int] | None:
        """The index's line and column of the word at, or just before, a cursor. None if unsaved."""
        lines, alignment = self._view(cursor.path)
        text, column = "".join(lines[cursor.line : cursor.line + 1]), cursor.column
        words = (word for word in re.finditer(r"\w+", text) if word.start() <= column <= word.end())
        point = cursor.line, next((word.start() for word in words), column)
        if (saved := alignment.in_saved(point) if alignment else point) is None:
            return None
        return saved[0] + 1, len(self.saved_line(cursor.path, saved[0] + 1)[: saved[1]].encode())

    def word(self, path: str, line: int, col: int | None) -> Span | None:
        """What starts at a place of the index. None if an unsaved edit has removed it."""
        self.placed[path].add(line)
        text = self.saved_line(path, line)
        if col is None:
            return self._span(path, line - 1, len(text) - len(text.lstrip()))
        column = col if text.isascii() else len(text.encode()[:col].decode(errors="ignore"))
        return self._span(path, line - 1, column)

    def name_place(self, chunk: Chunk) -> tuple[int, int] | None:
        """The index's line and column of a definition's name. A module or a lambda has none."""
        if chunk.kind in ("module", "lambda"):
            return None
        conventions = self._snapshot.conventions(chunk)
        for line in range(chunk.start_line, chunk.end_line + 1):
            text = self.saved_line(chunk.path, line)
            col = _column_of(chunk.name, text, conventions.separators[0])
            if col is not None and conventions.starts_definition(text):
                return line, col
        return None

    def name(self, chunk: Chunk) -> Span | None:
        place = self.name_place(chunk)
        if not (span := place and self.word(chunk.path, *place)):
            return None
        # A name can be more than one word, as an operator's is.
        text, whole = self._view(chunk.path)[0][span.start.line], span.start.before + chunk.name
        return (
            span._replace(end=span.end._replace(before=whole)) if text.startswith(whole) else span
        )

    def assigned(self, path: str, line: int, name: str) -> Span | None:
        """A variable's name, on the line of its assignment."""
        separator = self._snapshot.conventions_at(path).separators[0]
        return self.word(path, line, _column_of(name, self.saved_line(path, line), separator))

    def item(self, chunk: Chunk) -> Item:
        """One whose name has no place is found at its start."""
        path = chunk.path
        lines, alignment = self._view(path)
        first, last = (
            min(alignment.line_near(line - 1) if alignment else line - 1, len(lines) - 1)
            for line in (max(chunk.start_line, 1), max(chunk.end_line, 1))
        )
        start, end = Position(first, ""), Position(last, lines[last])
        name = self.name(chunk) or Span(path, start, start)
        # Editors refuse a name that lies outside its definition, as a moved line could.
        whole = Span(path, min(start, name.start), max(end, name.end))
        types = self._snapshot.conventions(chunk).parameter_types(chunk)
        return Item(as_symbol(chunk), whole, name, types)

    def _span(self, path: str, line: int, column: int) -> Span | None:
        lines, alignment = self._view(path)
        point: Point | None = (line, column)
        if (point := alignment.in_buffer((line, column)) if alignment else point) is None:
            return None
        line, column = point
        text = "".join(lines[line : line + 1])
        word = _WORD.match(text, min(column, len(text)))
        assert word
        return Span(path, Position(line, text[: word.start()]), Position(line, text[: word.end()]))

    def _view(self, path: str) -> tuple[list[str], Alignment | None]:
        """The lines that the editor has, and how they match the saved ones if they differ."""
        if path not in self._shown:
            saved = self._sources.lines(path) or [""]
            self._shown[path] = saved, None
            if path in self._buffers:
                buffer = split_lines(self._buffers[path])
                # Some editors add a last line end to what they send.
                old, new = ("\n".join(lines).rstrip("\n") for lines in (saved, buffer))
                self._shown[path] = buffer, None if old == new else _aligned(old, new)
        return self._shown[path]


@lru_cache(maxsize=16)
def _aligned(saved: str, buffer: str) -> Alignment:
    return Alignment(saved.split("\n"), buffer.split("\n"))


def _column_of(name: str, text: str, separator: str) -> int | None:
    """A qualifier or a type may be spelled as the name is, but has no parameters after it."""
    # No pattern: compiling one for each of thousands of names would take longer than the question.
    starts, start = [], text.find(name)
    while name and start >= 0:
        before, after = text[start - 1 : start], text[start + len(name) :]
        if not re.search(r"\w", before + after[:1]) and not after.startswith(separator):
            starts.append((not after.lstrip().startswith("("), start))
        start = text.find(name, start + 1)
    return len(text[: min(starts)[1]].encode()) if starts else None
