"""Find the outermost call in a pasted line of Python."""

import ast
import re
import warnings
from collections.abc import Callable

from indexer.languages.conventions import PastedCall

_LEADING_NOISE = re.compile(r"(?:(?:>>>|@)\s*|(?:return|await|yield|from|raise|assert)\s+)+")


def parse_call(text: str, if_invalid: Callable[[str], PastedCall]) -> PastedCall:
    if noise := _LEADING_NOISE.match(text):
        text = text[noise.end() :]
    if re.match(r"del\s", text):
        return PastedCall(text, text, "__del__")
    try:
        with warnings.catch_warnings(action="ignore"):
            (statement,) = ast.parse(re.sub(r"^(if|elif|while)\s+(not\s+)?", "", text)).body
        node = getattr(statement, "value", None) or statement
        node = node.value if isinstance(node, ast.Await) else node
        return PastedCall(text, ast.unparse(node.func if isinstance(node, ast.Call) else node))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return if_invalid(text)
