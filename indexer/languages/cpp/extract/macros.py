"""The code in a macro's body and in its arguments, and the tests that macros declare."""

import re

from indexer.languages.cpp.extract.code import Code, File
from indexer.languages.cpp.extract.grammar import IN_FUNCTION, best_parse, parse
from indexer.languages.cpp.extract.loose import add_missed_calls, add_names
from indexer.languages.cpp.facts.entries import Macro
from indexer.languages.cpp.facts.nodes import UNKNOWN, ValueCall

_HAS_CALL = re.compile(rb"[\w)\]]\s*\(")
_PASTED = re.compile(rb"\w++(?:\s*##\s*\w+)+")
_STRINGIFIED = re.compile(rb"(?<!#)#\s*\w+")
_DECLARES_TEST = re.compile(r"(^|_)(TEST|SCENARIO)(_|$)|^Test$")
_TEST_TITLE = re.compile(r'"((?:[^"\\]|\\.)*)"')


def body_code(file: File, macro: Macro, start: int, body: bytes) -> bytes:
    """The calls that a macro makes. Its parameters and pasted names may stand for anything."""
    if not _HAS_CALL.search(body):
        return b""
    body, pasted = without_pasting(body)
    parsed = parse(body, start, IN_FUNCTION, file.is_c)
    code = Code(file, parsed.base, is_macro=True)
    for name in (*(macro.parameters or ()), *pasted, "__VA_ARGS__"):
        code.bind(name.rstrip(". "), UNKNOWN)
    for syntax in parsed.nodes:
        code.read(syntax)
    add_missed_calls(code, body, start)
    return code.encoded() if any(map(_is_call, code.nodes)) else b""


def without_pasting(body: bytes) -> tuple[bytes, set[str]]:
    """Replace what `#` and `##` make. Return also the names that now stand for pasted ones."""
    body = _STRINGIFIED.sub(lambda m: b'""'.ljust(len(m[0])), body)
    pasted = {"_" * len(found) for found in _PASTED.findall(body)}
    return _PASTED.sub(lambda m: b"_" * len(m[0]), body).replace(b"##", b"  "), pasted


def _is_call(node: object) -> bool:
    return hasattr(node, "arguments") and not (type(node) is ValueCall and node.callee == UNKNOWN)


def use_code(file: File, text: bytes, start: int) -> Code:
    """A macro's use where a declaration could stand, with what its arguments call or name."""
    name, opener, arguments = text.partition(b"(")
    code = Code(file, 0)
    if b"(" in arguments or b"{" in arguments:
        parsed = best_parse(text, start, 0, IN_FUNCTION, b"", [file.is_c])
        code.base = parsed.base
        for syntax in () if parsed.has_error else parsed.nodes:
            code.read(syntax)
    elif opener:
        add_names(code, arguments, start + len(name) + 1)
    else:
        add_names(code, name, start)
    add_missed_calls(code, text, start)
    return code


def test_name(macro: str, written: str) -> str:
    """`Suite.Case` for `TEST(Suite, Case)`, or the title in quotes. Empty if it is no test."""
    if not _DECLARES_TEST.search(macro):
        return ""
    arguments = written.partition("(")[2].rpartition(")")[0]
    if title := _TEST_TITLE.search(arguments):
        return title[1]
    names = re.findall(r"(?:^|,)\s*(\w+)\s*(?=,|$)", arguments)
    return ".".join(names[:1] if macro.startswith("BOOST") else names[:2])
