"""Read the declarations of a file, a namespace or a class."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from indexer.languages.cpp.extract import macros
from indexer.languages.cpp.extract.code import Code
from indexer.languages.cpp.extract.declarations import Declarations, Place
from indexer.languages.cpp.extract.grammar import (
    IN_CLASS,
    TOP_LEVEL,
    Parsed,
    Syntax,
    best_parse,
    first_error,
    parse,
)
from indexer.languages.cpp.extract.loose import add_missed_calls
from indexer.languages.cpp.extract.mends import tidied
from indexer.languages.cpp.extract.pieces import Cutter, Piece
from indexer.languages.cpp.extract.text import Span, Text, blanked
from indexer.languages.cpp.facts.entries import Entry, MacroUse, Namespace, Stray
from indexer.languages.cpp.facts.written import Written

_MAX_NESTING = 100
_LARGE_TABLE = 400
_HAS_NAME = re.compile(rb"(?<![\w.])[A-Za-z_]")
_TAKES_FUNCTION = re.compile(rb"[(,]\s*[\w:]+[\s*]*\(\s*\*\s*\w*\)\s*\(")
_FUNCTION_HEAD = re.compile(rb"\A[^=(]*(?:operator[^(]*)?\([^;]*\)")
_NAMESPACE = re.compile(rb"(inline\s+)?namespace\s+(?:\[\[.*?\]\]\s*)?([\w:\s]*)")


@dataclass
class FileReader:
    text: Text
    is_c: bool
    may_be_c: bool
    rivals: list[Span]  # Left out of what is parsed, and still searched for calls.

    def __post_init__(self) -> None:
        self.code = blanked(self.text.code, self.rivals) if self.rivals else self.text.code
        self.cutter = Cutter(self.code)
        self.unread: list[int] = []  # The line of the first error in each piece that has any.
        self._grammars = [self.is_c, True] if self.may_be_c else [self.is_c]
        self._depth = 0

    def entries(self, start: int, end: int, class_name: str | None = None) -> list[Entry]:
        """`class_name` is None outside a class."""
        found: list[Entry] = []
        if self._depth >= _MAX_NESTING:
            self.unread.append(self.text.line(start))
            return found
        self._depth += 1
        for piece in self.cutter.pieces(start, end, (class_name or "").encode()):
            if piece.kind == "linkage":
                found += self.entries(piece.body + 1, min(piece.end - 1, end))
            elif piece.kind == "namespace":
                found.append(self._namespace(piece, end))
            elif piece.kind in ("macro", "block"):
                found += self._macro_use(piece)
            else:
                found += self._declarations(piece, class_name)
        self._depth -= 1
        return found

    def local_type(self, specifier: Syntax, base: int, entries: list[Entry]) -> Written:
        start, end = base + specifier.start_byte, base + specifier.end_byte
        return Declarations(self, Place(start, end, base, None), entries).defined_type(
            specifier, f"<unnamed {self.text.line(start)}>"
        )

    def lines(self, start: int, end: int) -> tuple[int, int]:
        return self.text.line(start), self.text.line(max(start, end - 1))

    def _namespace(self, piece: Piece, limit: int) -> Entry:
        head = _NAMESPACE.match(self.code, piece.start, piece.body)
        # A word after the name is an attribute.
        parts = [part.split() for part in (head[2].decode() if head else "").split("::")]
        entries = self.entries(piece.body + 1, min(piece.end - 1, limit))
        lines = self.lines(piece.start, piece.end)
        for words in reversed(parts):
            is_inline = bool(head and head[1]) or words[:1] == ["inline"]
            name = next((word for word in words if word != "inline"), "")
            entries = [Entry(Namespace(name, is_inline), *lines, entries=entries)]
        return entries[0]

    def _macro_use(self, piece: Piece) -> list[Entry]:
        start, head_end = piece.start, piece.body or piece.end
        text, lines = self.code[start:head_end], self.lines(start, piece.end)
        name = text.partition(b"(")[0].strip().decode()
        if name in ("static_assert", "_Static_assert"):
            return self._stray(macros.use_code(self, text, start), lines)
        spec = MacroUse(name, b" ".join(text.split()).decode(errors="replace"))
        entry = Entry(spec, *lines, signature=self.text.phrase(start, head_end))
        if piece.kind == "block":
            test_name = macros.test_name(name, entry.signature)
            entry.spec = replace(spec, has_body=True, test_name=test_name)
            entry.comment = self.text.comment_above(start)
            self._read_block(entry, piece)
        return [*self._stray(macros.use_code(self, text, start), lines), entry]

    def _read_block(self, entry: Entry, piece: Piece) -> None:
        text = b"void _()" + self.code[piece.body : piece.end]
        start = piece.body - len(b"void _()")
        parsed = best_parse(text, start, piece.body - start, TOP_LEVEL, b"", self._grammars)
        code = Code(self, parsed.base)
        for syntax in parsed.nodes:
            code.read(syntax)
        if parsed.has_error:
            self.unread.append(self.text.line(first_error(parsed)))
        written = self.text.code[piece.body : piece.end]
        if parsed.has_error or not parsed.text.endswith(written):
            add_missed_calls(code, written, piece.body)
        entry.code, entry.entries = code.encoded(), code.entries

    def _declarations(self, piece: Piece, class_name: str | None) -> list[Entry]:
        start, end = piece.start, piece.end
        text, name = self.code[start:end], (class_name or "").encode()
        head = (piece.body or end) - start
        if piece.body and (piece.kind == "class" or self._is_data(piece)):
            inside = head + 1, self.cutter.closer(piece.body) - start
            text = blanked(text, [inside])
        written = text
        # Outside a class, the grammar would take such a prototype for an object with arguments.
        is_prototype = not piece.body and _TAKES_FUNCTION.search(text)
        wrapper = IN_CLASS if is_prototype or class_name is not None else TOP_LEVEL
        parsed = best_parse(tidied(text, head, name), start, head, wrapper, name, self._grammars)
        if parsed.has_error:
            self.unread.append(self.text.line(first_error(parsed)))
            if piece.kind == "other" and piece.body:
                parsed = self._despite_errors(parsed, piece, class_name)
        is_exact = not parsed.has_error and parsed.text == written
        is_exact = is_exact and (
            not self.rivals or self.text.code[start:end] == self.code[start:end]
        )
        found: list[Entry] = []
        reader = Declarations(self, Place(start, end, parsed.base, class_name, is_exact), found)
        for syntax in parsed.nodes:
            reader.read(syntax)
        if not is_exact:
            stray = Code(self, 0)
            stop = reader.code_start if found else end
            stop = min(stop, piece.body) if piece.kind == "class" else stop
            add_missed_calls(stray, self.text.code[start:stop], start, only_macros=bool(found))
            stray.nodes = [one for one in stray.nodes if not reader.has_read(one)]
            found += self._stray(stray, self.lines(start, end))
        return found

    def _is_data(self, piece: Piece) -> bool:
        """Whether its braces hold a table of literals, which is slow to parse and calls nothing."""
        is_large = piece.end - piece.body > _LARGE_TABLE
        return is_large and not _HAS_NAME.search(self.code, piece.body, piece.end)

    def _despite_errors(self, parsed: Parsed, piece: Piece, class_name: str | None) -> Parsed:
        """If errors in its body hide that a piece is a function, parse its head alone."""
        head = parsed.text[: piece.body - piece.start]
        last = parsed.nodes[-1] if len(parsed.nodes) == 1 else None
        while last is not None and last.type in ("template_declaration", "friend_declaration"):
            last = last.children[-1]
        if (last and last.type == "function_definition") or not _FUNCTION_HEAD.search(head):
            return parsed
        text = (head + b"{").ljust(len(parsed.text) - 1) + b"}"
        wrapper = TOP_LEVEL if class_name is None else IN_CLASS
        return replace(parse(text, piece.start, wrapper, self.is_c), has_error=True)

    def _stray(self, code: Code, lines: tuple[int, int]) -> list[Entry]:
        return [Entry(Stray(), *lines, code.encoded(), entries=code.entries)] if code.nodes else []
