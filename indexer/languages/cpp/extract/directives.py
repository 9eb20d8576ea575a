"""Read the preprocessor's lines: includes, macros, and which `#if` branches the parser can have."""

import re
from dataclasses import dataclass, field

from indexer.languages.cpp.extract.text import Span, Text, directive_code
from indexer.languages.cpp.facts.entries import Branch, Include, Macro

_DIRECTIVE = re.compile(rb"#\s*(\w*)\s*")
_INCLUDE = re.compile(rb'"([^"\n]+)"|<([^>\n]+)>')
_DEFINE = re.compile(rb"(\w+)(?:\(([^)]*)\))?")
_GUARD = re.compile(r"!\s*defined\s*\(?\s*(\w+)\s*\)?")
_FOREIGN = re.compile(r"(defined\s*\(?\s*)?(_WIN32|_WIN64|WIN32|_MSC_VER|__APPLE__)\b[^|]*")
_MAX_CONDITIONS = 24  # Without a limit, a chain of `#elif` would cost its length squared.
_UNDECIDED = "__undecided__"  # Nothing defines it, so it reads as an option that is off.


@dataclass
class _Group:
    """From an `#if` to its `#endif`."""

    outer: tuple[str, ...]
    branches: list[tuple[int, str]] = field(default_factory=list)  # Each one's offset and test.
    guarded: str = ""  # The name in `#ifndef`, until it is known whether a `#define` follows.
    is_guard: bool = False

    def conditions(self) -> tuple[str, ...]:
        """Those of its latest branch."""
        if self.is_guard:
            return self.outer if len(self.branches) == 1 else (*self.outer, _UNDECIDED)
        failed = [f"!({test})" for _, test in self.branches[-_MAX_CONDITIONS:-1]]
        return (*self.outer, *failed, *filter(None, [self.branches[-1][1]]))[-_MAX_CONDITIONS:]


class Directives:
    def __init__(self, text: Text) -> None:
        self.includes: list[Include] = []
        self.macros: list[tuple[Macro, int, bytes]] = []  # With the offset and code of the body.
        self.branches: list[Branch] = []
        self.removals: list[tuple[str, int]] = []
        self.dead: list[Span] = []  # Under `#if 0`.
        self.rivals: list[Span] = []  # Branches that are another version of half a construct.
        self._text = text
        self._open: list[_Group] = []
        self._defined: dict[str, list[Macro]] = {}
        for start, end in text.directives:
            self._read(start, end)
        while self._open:
            self._close(len(text.code))
        self.branches.sort(key=lambda branch: (branch.line, -branch.end_line))

    def _read(self, start: int, end: int) -> None:
        code = directive_code(self._text.source[start:end])
        head = _DIRECTIVE.match(code)
        assert head
        word, rest = head[1].decode(), code[head.end() :]
        if word == "define":
            self._define(start, end, rest)
        if self._open:
            self._open[-1].guarded = ""
        if word in ("if", "ifdef", "ifndef"):
            test = _test(word[2:], rest)
            outer = self._open[-1].conditions() if self._open else ()
            guard = _GUARD.fullmatch(test)
            self._open.append(_Group(outer, [(start, test)], guard[1] if guard else ""))
        elif word in ("elif", "elifdef", "elifndef", "else") and self._open:
            self._end_branch(start)
            self._open[-1].branches.append((start, "" if word == "else" else _test(word[4:], rest)))
        elif word == "endif" and self._open:
            self._close(start)
        elif word in ("include", "include_next", "import") and not self._is_dead():
            if found := _INCLUDE.search(self._text.source, start, end):
                name = (found[1] or found[2]).decode(errors="replace").replace("\\", "/")
                self.includes.append(Include(name, not found[1], self._text.line(start)))
        elif word == "undef" and not self._is_dead():
            self._remove(rest.strip().decode(errors="replace"), self._text.line(start))

    def _remove(self, name: str, line: int) -> None:
        for macro in self._defined.pop(name, ()):
            macro.removed_at = line
        conditions = self._open[-1].conditions() if self._open else ()
        if set(conditions) <= {f"defined({name})"}:
            self.removals.append((name, line))

    def _is_dead(self) -> bool:
        return bool(self._open) and "0" in self._open[-1].conditions()

    def _define(self, start: int, end: int, rest: bytes) -> None:
        if self._is_dead() or not (head := _DEFINE.match(rest)):
            return
        name, body, text = head[1].decode(), rest[head.end() :], self._text
        if self._open and self._open[-1].guarded == name:
            self._open[-1].is_guard = True
        listed = None if head[2] is None else head[2].decode(errors="replace").split(",")
        parameters = None if listed is None else tuple(filter(None, map(str.strip, listed)))
        words = b" ".join(body.split()).decode(errors="replace")
        macro = Macro(name, parameters, words, text.line(start), text.line(end - 1))
        if parameters is not None:
            macro.comment = text.comment_above(start)
        self.macros.append((macro, end - len(body), body))
        self._defined.setdefault(name, []).append(macro)

    def _end_branch(self, end: int) -> None:
        group, line = self._open[-1], self._text.line
        if (conditions := group.conditions()) != group.outer:
            self.branches.append(Branch(line(group.branches[-1][0]), line(end), conditions))

    def _close(self, end: int) -> None:
        self._end_branch(end)
        branches = self._open.pop().branches
        ends = [*(start for start, _ in branches[1:]), end]
        live = []
        for (start, test), stop in zip(branches, ends, strict=True):
            if test == "0":
                self.dead.append((start, stop))
            else:
                live.append((bool(_FOREIGN.fullmatch(test)), start, stop))
        if len(live) > 1 and not all(_is_whole(self._text.code[a:b]) for _, a, b in live):
            self.rivals += [(start, stop) for _, start, stop in sorted(live)[1:]]


def _test(ending: str, rest: bytes) -> str:
    text = b" ".join(rest.split()).decode(errors="replace")
    return {"def": f"defined({text})", "ndef": f"!defined({text})"}.get(ending, text)


def _is_whole(code: bytes) -> bool:
    """Whether another branch can follow it and still parse."""
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    if code.lstrip()[:1] in (b".", b"-", b"<", b"+", b"|", b"&", b"?", b":"):
        return False  # It goes on with what stands above.
    return is_balanced and (code.rstrip()[-1:] in b";},:" or b";" in code)
