"""Turn one file's bytes into Facts.

Invariant: nothing here sees a path or another file, so equal bytes give equal Facts.
"""

import re
from array import array

from indexer.languages.cpp.extract.code import Code
from indexer.languages.cpp.extract.directives import Directives
from indexer.languages.cpp.extract.grammar import IN_FUNCTION, parse
from indexer.languages.cpp.extract.macros import body_code, without_pasting
from indexer.languages.cpp.extract.scopes import FileReader
from indexer.languages.cpp.extract.text import Text, blanked
from indexer.languages.cpp.facts.entries import Entry, Facts
from indexer.languages.cpp.facts.nodes import UNKNOWN, Node, Ref
from indexer.languages.cpp.paths import Form
from indexer.languages.cpp.source import text_of
from indexer.languages.interface import Extraction
from indexer.languages.recursion import deep_stack

_ONLY_IN_CPP = re.compile(rb"::|\b(?:class|namespace)\s+\w|\btemplate\s*<")
_LINES_NAMED = 5
_LONGEST_EXPRESSION = 1000


def extract(data: bytes, form: Form) -> Extraction[Facts]:
    if b"\0" in data:
        return Extraction(None, problem="it holds zero bytes, as UTF-16 does; save it as UTF-8")
    text = Text(text_of(data).encode())
    directives = Directives(text)
    if directives.dead:
        text.code = blanked(text.code, directives.dead)
    may_be_c = form == "h" and not _ONLY_IN_CPP.search(text.code)
    reader = FileReader(text, form == "c", may_be_c, directives.rivals)
    with deep_stack():
        entries = reader.entries(0, len(text.code))
        for macro, start, body in directives.macros:
            macro.code = body_code(reader, macro, start, body)
    facts = Facts(
        form == "c",
        array("I", text.line_starts).tobytes(),
        directives.includes,
        [macro for macro, _, _ in directives.macros],
        directives.branches,
        entries,
        directives.removals,
    )
    return Extraction(facts, None, _problem(reader), dialect="c" if may_be_c else None)


def expanded_entries(expansion: str, class_name: str | None, is_c: bool) -> list[Entry]:
    """What a macro's expansion declares. Its places mean nothing in the file."""
    text = Text(expansion.encode())
    return FileReader(text, is_c, False, []).entries(0, len(text.code), class_name)


def expression_nodes(body: str, is_c: bool) -> tuple[list[Node], Ref]:
    """A macro's body as nodes, with the one that is its value. Statements have none.

    In `else a = b`, that is `b`, as that is what an operator after the macro's use applies to.
    """
    body = body.rpartition(" else ")[2]
    if ";" in body or "{" in body or len(body) > _LONGEST_EXPRESSION:
        return [], UNKNOWN
    text = Text(without_pasting(body.encode())[0])
    parsed = parse(text.code, 0, IN_FUNCTION, is_c)
    if parsed.has_error or not parsed.nodes or parsed.nodes[0].type != "expression_statement":
        return [], UNKNOWN
    code = Code(FileReader(text, is_c, False, []), parsed.base, is_macro=True)
    value = parsed.nodes[0].children[0]
    return code.nodes, code.read(
        value.children[-1] if value.type == "assignment_expression" else value
    )


def _problem(reader: FileReader) -> str | None:
    problems = [] if reader.cutter.is_balanced else ["its braces do not match"]
    if lines := sorted(set(reader.unread)):
        more = f" and {len(lines) - _LINES_NAMED} more" if len(lines) > _LINES_NAMED else ""
        listed = ", ".join(map(str, lines[:_LINES_NAMED]))
        problems.append(f"syntax not understood at line {listed}{more}")
    return "; ".join(problems) or None
