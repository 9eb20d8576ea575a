"""Read `# type:` comments, which declare what annotations do."""

import re

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.expressions import quoted_type
from indexer.languages.python.extract.walk import TypeComment, Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

_COMMENT = re.compile(rb"#[ \t]*type:(?![ \t]*ignore\b)([^#\n]+)")
_SIGNATURE = re.compile(r"\((.*)\)\s*->(.+)")
_BEFORE_COMMENT = re.compile(rb"[ \t]*[,:]?[ \t]*")
_SPACE = re.compile(rb"\s*")


def find_type_comments(walk: Walk, root: Syntax) -> None:
    for match in _COMMENT.finditer(walk.source.data):
        comment = root.descendant_for_byte_range(*match.span())
        if comment and comment.type == "comment" and comment.start_byte == match.start():
            walk.type_comments[match.start()] = TypeComment(comment, match[1].decode().strip())


def commented_type(walk: Walk, syntax: Syntax) -> Ref:
    """The type in the comment that follows a statement, a header or a parameter."""
    gap = _BEFORE_COMMENT.match(walk.source.data, syntax.end_byte) if walk.type_comments else None
    if not gap or gap.end() not in walk.type_comments:
        return ABSENT
    comment, written = walk.type_comments[gap.end()]
    return ABSENT if _SIGNATURE.fullmatch(written) else _read_type(walk, written, comment)


def commented_signature(walk: Walk, colon: Syntax) -> tuple[tuple[Ref, ...], Ref]:
    """The types of a function's parameters and of its result, from the comment at its colon."""
    gap = _SPACE.match(walk.source.data, colon.end_byte)
    if not gap or gap.end() not in walk.type_comments:
        return (), ABSENT
    comment, written = walk.type_comments[gap.end()]
    if not (signature := _SIGNATURE.fullmatch(written)):
        return (), ABSENT
    given = signature[1].replace("*", "").strip(" ,.")
    listed = walk.table.nodes[_read_type(walk, f"{given},", comment)] if given else None
    items = listed.items if type(listed) is nodes.Display else ()
    return items, _read_type(walk, signature[2], comment)


def _read_type(walk: Walk, written: str, comment: Syntax) -> Ref:
    before, walk.names.in_annotation = walk.names.in_annotation, True
    ref = quoted_type(walk, written, comment)
    walk.names.in_annotation = before
    return ref
