"""Find calls by their text alone, where the parser failed or a mend took code out."""

import re

from indexer.languages.cpp.extract.code import Code
from indexer.languages.cpp.extract.text import after_parentheses, blanked
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.written import Part

_CALL = re.compile(
    rb"(?<![\w:])((?:::\s*)?(?:\w++\s*::\s*)*)([A-Za-z_]\w*+)(?:<[\w\s:,*&]*+>)?\s*\("
)
_BEFORE = re.compile(rb"(\w+(?:[&*](?=\s))?|->|[.~>])?\s*\Z")
_NAME = re.compile(rb"(?<![\w:.>])((?:\w++::)*)([A-Za-z_]\w*+)(?!\s*[(:<])")
_KEYWORDS = frozenset(
    b"if for while switch catch return sizeof alignof alignas decltype typeid noexcept throw new"
    b" delete defined static_assert _Static_assert operator typeof __typeof__ __attribute__ asm"
    b" __asm__ __declspec volatile __volatile__ constexpr requires explicit void int char bool long"
    b" static_cast const_cast dynamic_cast reinterpret_cast template"
    b" short unsigned float double const else do case _Pragma __pragma offsetof".split()
)
_BEFORE_EXPRESSIONS = frozenset(b"return else new throw case do co_return co_await".split())
_LONGEST_CALL = 4000


def add_missed_calls(code: Code, text: bytes, base: int, *, only_macros: bool = False) -> None:
    """Add the calls in `text`, which starts at the offset `base`, that no node stands for."""
    known = {getattr(node, "start", -1) for node in code.nodes if type(node) is not nodes.Named}
    text = blanked(text, [(max(0, a - base), max(0, b - base)) for a, b in code.classes])
    for call in _CALL.finditer(text):
        word, start = call[2], base + call.start(2)
        is_macro = word.isupper()
        if start in known or word in _KEYWORDS or (only_macros and not is_macro):
            continue
        before = _BEFORE.search(text, max(0, call.start() - 40), call.start())[1]  # type: ignore[index]
        limit = min(len(text), call.end() + _LONGEST_CALL)
        end = base + (after_parentheses(text, call.end() - 1, limit) or call.end())
        name = _name(call)
        if before in (b".", b"->"):
            code.add(nodes.MethodCall(nodes.UNKNOWN, before == b"->", name, None, start, end))
        elif (local := code.locals.get(word.decode())) is not None:
            code.add(nodes.ValueCall(local, word.decode(), None, start, end))
        elif before is None or before in _BEFORE_EXPRESSIONS or is_macro:  # Else it is declared.
            code.add(nodes.Call(name, None, start, end))


def add_names(code: Code, text: bytes, base: int) -> None:
    """Add the names in a macro's arguments. One may be a function that the macro registers."""
    for found in _NAME.finditer(text):
        if found[2] not in _KEYWORDS:
            code.add(nodes.Named(_name(found), base + found.start(2), base + found.end(2)))


def _name(found: re.Match[bytes]) -> tuple[Part, ...]:
    return tuple([Part(part.strip()) for part in (found[1] + found[2]).decode().split("::")])
