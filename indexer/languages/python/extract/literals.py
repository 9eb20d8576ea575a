"""What string literals say."""

import inspect
import re

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.grammar import EXPRESSION_STATEMENT, STRING
from indexer.languages.python.extract.syntax import SourceText
from indexer.languages.python.facts import nodes

# Strings worth keeping: a key, a name, or a list of names. Prose would only bloat the Facts.
_KEY = re.compile(r"\S{0,100}|\w+(?:, ?\w+){1,30}")
_MAX_DOCSTRING = 2000

_OPENING = re.compile(r"""(\w*)(\"\"\"|'''|"|'|`)""")
_NAME_PART = re.compile(r"\w*")


def split_string(text: str) -> tuple[str, str]:
    """A literal's prefix, in lower case, and what stands between its quotes."""
    if text[:1] in "\"'" and text[:1] != text[1:2]:
        return "", text[1:-1]
    opening = _OPENING.match(text)
    if not opening:
        return "", text
    return opening[1].lower(), text[opening.end() : -len(opening[2])]


def is_key(content: str) -> bool:
    if " " in content:
        return ", " in content and bool(_KEY.fullmatch(content))
    return (len(content) <= 100 and content.isprintable()) or bool(_KEY.fullmatch(content))


def with_ends(prefix: str, suffix: str) -> nodes.Template | nodes.Constant:
    """A string that is known by its ends. They matter only if it can be an attribute's name."""
    if (prefix or suffix) and _NAME_PART.fullmatch(prefix + suffix):
        return nodes.Template(prefix, suffix)
    return nodes.Constant("str")


def template(content: str, opening: str, closing: str) -> nodes.Template | nodes.Constant:
    return with_ends(content.partition(opening)[0], content.rpartition(closing)[2])


def formatted(source: SourceText, callee: Syntax) -> nodes.Template | nodes.Constant | None:
    """The result of `"...".format()`, if that is the callee."""
    if callee.type != "attribute" or callee.children[0].type != "string":
        return None
    return template(split_string(source.text(callee.children[0]))[1], "{", "}")


def docstring(source: SourceText, statements: list[Syntax]) -> str | None:
    if not statements or statements[0].kind_id != EXPRESSION_STATEMENT:
        return None
    literal = statements[0].named_child(0)
    if literal.kind_id != STRING:
        return None
    content = split_string(source.text(literal))[1][:_MAX_DOCSTRING]
    return (inspect.cleandoc(content) if "\n" in content else content.expandtabs()).strip()
