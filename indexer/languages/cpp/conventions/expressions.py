"""Find the call that a pasted line stands for."""

import re

from indexer.languages.conventions import PastedCall
from indexer.languages.cpp.conventions.names import respell
from indexer.languages.cpp.source import without_comments

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'""")
_CONDITION = re.compile(r"(?:\}?\s*else\s+)?(?:if|while|switch)\s*\((.*)\)\s*\{?", re.DOTALL)
_BEFORE = re.compile(r"(?:(?:co_)?(?:return|await|yield)\b|throw\b|new\b|[!*&\s])*")
_ASSIGNMENT = re.compile(r"(?<![=!<>])(?<!operator)=(?!=)")
_ARGUMENTS = r"(?:\s*<[^=]*(?<!-)>)?"
_NAME = r"(\boperator\b.*|~?\b\w+)"
# `Type name`, which calls the type's constructor.
_DECLARATION = re.compile(rf"(?:(?:const|static)\s+)*((?:\w*::)*(\w+){_ARGUMENTS}(?<!->)\s+\w+)")


def parse_call(text: str) -> PastedCall:
    text = without_comments(text).strip().rstrip(";")
    if condition := _CONDITION.fullmatch(text):
        text = condition[1].strip()
    if assignment := _ASSIGNMENT.search(_outermost(text)):
        right = text[assignment.end() :].strip()
        text = right if right.endswith((")", "}")) else text
    if before := _BEFORE.match(text):
        text = text[before.end() :]
    if text.startswith(("delete ", "delete[")):
        return PastedCall(text, "delete", "delete")
    masked = _outermost(text)
    end = max(masked.rfind("("), masked.rfind("{")) if masked.endswith((")", "}")) else len(text)
    if masked.count("(") > masked.count(")"):  # The first line of a longer call.
        end = masked.rfind("(")
    written = text[:end].rstrip()
    if declared := _DECLARATION.fullmatch(written):
        return PastedCall(text, declared[1], declared[2])
    start = _start_of_callee(masked[: len(written)])
    named = re.search(rf"{_NAME}{_ARGUMENTS}$", masked[start : len(written)])
    name = named and respell(written[start:][named.start(1) : named.end(1)])
    is_call = end < len(text) or not start
    return PastedCall(text, written[start:] if is_call else written, name)


def _start_of_callee(masked: str) -> int:
    """Where the last chain of names and members starts."""
    operator = re.search(r"\boperator\b", masked)
    chain = masked[: operator.start()] if operator else masked
    while (blank := re.sub(r"<[^<>]*(?<!-)>", lambda found: "_" * len(found[0]), chain)) != chain:
        chain = blank
    backwards = re.match(r"(?:[\w~:()\[\]{}]|(?:\.|>-)\s*)*", chain[::-1])
    return len(chain) - (backwards.end() if backwards else 0)


def _outermost(text: str) -> str:
    """The text with `_` for all that lies in brackets or quotes."""
    depth, kept = 0, []
    for character in _STRING.sub(lambda found: "_" * len(found[0]), text):
        depth -= character in ")]}"
        kept.append("_" if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)
