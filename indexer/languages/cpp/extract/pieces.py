"""Cut a scope's text into declarations by its braces, before the parser sees any.

Each piece is parsed alone, so that an error costs its own declaration and no more.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from indexer.languages.cpp.extract.text import MACRO_WORD, after_angles, after_parentheses


class Piece(Struct, frozen=True, gc=False):
    kind: Literal["namespace", "linkage", "macro", "block", "class", "other"]
    start: int
    end: int
    body: int = 0  # The offset of its `{`, or of its last one if it is a function.


_BRACES = re.compile(rb"[{}]")
_BRACES_AND_BREAKS = re.compile(rb"[{}]|\n\s*\n(?=[A-Za-z_](?!\w*\s*:(?!:)))")
_ENDS_FUNCTION_HEAD = re.compile(rb"(?:\)|\bconst|\boverride|\bnoexcept)\s*\Z")
_FILLER = re.compile(
    rb"(?:[\s;}]++|(?:public|protected|private|signals|Q_SIGNALS)(?:\s+\w+)?\s*:(?!:))*+"
)
_SCOPE = re.compile(rb'(?:inline\s+)?namespace\b[^;{}=]*\{|(extern)\s*""\s*\{')
_WORD = re.compile(rb"([A-Za-z_]\w*)(\s*\()?")
_IS_MACRO = re.compile(MACRO_WORD).fullmatch
_KEYWORDS = frozenset(
    b"alignas _Alignas decltype explicit operator requires template typeof __typeof__ __attribute__"
    b" __declspec _Atomic void int char bool long short unsigned float double auto".split()
)
_AFTER_USE = re.compile(rb"[ \t]*(\n)?\s*(.?)", re.DOTALL)
_DECLARATOR = re.compile(rb"(?:const\b|[\s*&])*([\w:]+)\s*[(;=,\[]")
_CONTINUES_FUNCTION = re.compile(rb"(?:const|noexcept|override|final|try|throw|requires)\b")
_PIECE_MARKS = re.compile(rb"[;{]")
_AFTER_BRACES = re.compile(rb"\s*(catch\b|::|.?)", re.DOTALL)
_TEMPLATE = re.compile(rb"\s*template\s*(?=<)")
_ATTRIBUTE = rb"(?:\[\[[^\]]*\]\]|(?:%s|__attribute__|__declspec|alignas)(?:\s*%s)?)" % (
    MACRO_WORD,
    rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)",
)
_CLASS_KEY = re.compile(
    rb"\s*(?:(?:(?:typedef|static|const|extern|inline|constexpr|volatile|__extension__)\b|%s)\s*)*"
    rb"(?:class|struct|union|enum)\b(?:\s*%s(?=\s*[\w\[]|\s*\Z))*" % (_ATTRIBUTE, _ATTRIBUTE)
)
_ENDS_CLASS_NAME = re.compile(rb"[(=<\[*&]|(?<!:):(?!:)|\Z")


class Cutter:
    def __init__(self, code: bytes) -> None:
        self._code = code
        self.is_balanced = code.count(b"{") == code.count(b"}")
        self._closers = self._matched_braces()

    def closer(self, opener: int) -> int:
        """The offset of the `}` for a `{`, or of where it is missing."""
        return self._closers.get(opener, len(self._code))

    def pieces(self, start: int, limit: int, class_name: bytes = b"") -> Iterator[Piece]:
        code = self._code
        while (start := _FILLER.match(code, start, limit).end()) < limit:  # type: ignore[union-attr]
            if scope := _SCOPE.match(code, start, limit):
                end = self.closer(scope.end() - 1) + 1
                piece = Piece("linkage" if scope[1] else "namespace", start, end, scope.end() - 1)
            else:
                piece = self._macro_use(start, limit, class_name) or self._declaration(start, limit)
            yield piece
            start = piece.end

    def _macro_use(self, start: int, limit: int, class_name: bytes) -> Piece | None:
        """A word, perhaps with arguments, that cannot be the start of a declaration."""
        code = self._code
        word = _WORD.match(code, start, limit)
        if not word or word[1] == class_name or word[1] in _KEYWORDS:
            return None
        if not (word[2] or _IS_MACRO(word[1]) or word[1].startswith(b"Py")):
            return None
        end = after_parentheses(code, word.end() - 1, limit) if word[2] else word.end()
        if not end:
            return None
        after = _AFTER_USE.match(code, end, limit)
        assert after
        follower, at = after[2], after.start(2)
        if follower == b"{" and word[2]:
            return Piece("block", start, self.closer(at) + 1, at)
        if follower in (b";", b""):
            return Piece("macro", start, end)
        if not after[1] or follower in b"(:=,.<{-" or _CONTINUES_FUNCTION.match(code, at, limit):
            return None
        # A type on a line of its own, above the name that it declares.
        name = _DECLARATOR.match(code, at, limit)
        if name and name[1] != class_name and not _IS_MACRO(name[1]) and name[1] not in _KEYWORDS:
            return None
        return Piece("macro", start, end)

    def _declaration(self, start: int, limit: int) -> Piece:
        code, at, body, is_class = self._code, start, 0, False
        while mark := _PIECE_MARKS.search(code, at, limit):
            if mark[0] == b";":
                return Piece("class" if is_class else "other", start, mark.end(), body)
            is_class = is_class or (not body and self._is_class_head(start, mark.start()))
            body = body if is_class and body else mark.start()
            at = min(self.closer(mark.start()) + 1, limit)
            after = _AFTER_BRACES.match(code, at, limit)
            assert after
            follower = after[1]
            goes_on = follower == b"catch" or (follower and follower in b",{;)(.>=?:+-|&")
            if not (is_class or (goes_on and follower != b"::")):
                return Piece("other", start, at, body)
        return Piece("class" if is_class else "other", start, limit, body)

    def _is_class_head(self, start: int, end: int) -> bool:
        code = self._code
        while template := _TEMPLATE.match(code, start, end):
            start = after_angles(code, template.end(), end) or end
        if not (key := _CLASS_KEY.match(code, start, end)):
            return False
        at = key.end()
        while (mark := _ENDS_CLASS_NAME.search(code, at, end)) and mark[0] == b"<":
            at = after_angles(code, mark.start(), end) or end
        return bool(mark) and mark[0] in (b":", b"")  # type: ignore[index]

    def _matched_braces(self) -> dict[int, int]:
        """In a half-typed file, a function also ends where a new paragraph has no indent."""
        code, closers = self._code, {}
        opened: list[int] = []
        for mark in (_BRACES if self.is_balanced else _BRACES_AND_BREAKS).finditer(code):
            at = mark.start()
            if code[at] == 123:
                opened.append(at)
            elif code[at] == 125:
                if opened:
                    closers[opened.pop()] = at
            else:
                for depth, opener in enumerate(opened[:100]):
                    if _ENDS_FUNCTION_HEAD.search(code, max(0, opener - 80), opener):
                        closers.update(dict.fromkeys(opened[depth:], at))
                        del opened[depth:]
                        break
        return closers
