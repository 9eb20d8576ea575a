"""Read `# type:` comments, which declare what annotations do."""

import re

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.operators import OperatorReader
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

_COMMENT = re.compile(rb"#[ \t]*type:(?![ \t]*ignore\b)([^#\n]+)")
_SIGNATURE = re.compile(r"\((.*)\)\s*->(.+)")
_BEFORE_COMMENT = re.compile(rb"[ \t]*[,:]?[ \t]*")
_SPACE = re.compile(rb"\s*")


class TypeCommentReader(OperatorReader):
    # By where each starts, its syntax and what follows `type:`.
    type_comments: dict[int, tuple[Syntax, str]]

    def find_type_comments(self, root: Syntax) -> None:
        self.type_comments = {}
        for match in _COMMENT.finditer(self.source):
            comment = root.descendant_for_byte_range(*match.span())
            if comment and comment.type == "comment" and comment.start_byte == match.start():
                self.type_comments[match.start()] = comment, match[1].decode().strip()

    def commented_type(self, syntax: Syntax) -> Ref:
        """The type in the comment that follows a statement, a header or a parameter."""
        gap = _BEFORE_COMMENT.match(self.source, syntax.end_byte) if self.type_comments else None
        if not gap or gap.end() not in self.type_comments:
            return ABSENT
        comment, written = self.type_comments[gap.end()]
        return ABSENT if _SIGNATURE.fullmatch(written) else self._type(written, comment)

    def commented_signature(self, colon: Syntax) -> tuple[tuple[Ref, ...], Ref]:
        """The types of a function's parameters and of its result, from the comment at its colon."""
        gap = _SPACE.match(self.source, colon.end_byte)
        if not gap or gap.end() not in self.type_comments:
            return (), ABSENT
        comment, written = self.type_comments[gap.end()]
        if not (signature := _SIGNATURE.fullmatch(written)):
            return (), ABSENT
        given = signature[1].replace("*", "").strip(" ,.")
        listed = self.nodes[self._type(f"{given},", comment)] if given else None
        items = listed.items if type(listed) is nodes.Display else ()
        return items, self._type(signature[2], comment)

    def _type(self, written: str, comment: Syntax) -> Ref:
        before, self.in_annotation = self.in_annotation, True
        ref = self.quoted_type(written, comment)
        self.in_annotation = before
        return ref
