"""Read expressions into nodes, noting each site on the way."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, ClassVar, Literal

from tree_sitter import Node as Syntax

from indexer.extract import literals
from indexer.extract.builder import Builder, parts
from indexer.extract.repair import parse
from indexer.extract.source import MAX_NESTING, UnreadableSource
from indexer.facts import nodes
from indexer.facts.model import Form
from indexer.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.facts.sites import WIDTH

_NAMED_VALUES = (nodes.Variable, nodes.Import, nodes.Definition)
_GENERIC_NAMES = re.compile(
    r"Optional|Union|Callable|ClassVar|Final|Annotated|Generic|Sequence|Mapping|Itera(ble|tor)"
    r"|[Tt]ype|[Ll]ist|[Dd]ict|[Ss]et|[Tt]uple"
)
_ADDERS = {"append": 1, "add": 1, "appendleft": 1, "insert": 2}


class ExpressionReader(Builder):
    """Names, attributes, calls, subscripts and strings. Subclasses add to `handlers`."""

    handlers: ClassVar[dict[str, Callable[[Any, Syntax], Ref]]] = {}
    nesting = 0
    in_annotation = False

    def value(self, syntax: Syntax | None) -> Ref:
        if syntax is None:
            return OPAQUE
        kind = syntax.type
        if kind == "identifier":
            name = self.name(syntax)
            ref = self.look_up(name)
            node = self.nodes[ref]
            if type(node) is nodes.Choice:  # Such as one `def` in each branch.
                node = self.nodes[node.options[-1]]
            if type(node) in _NAMED_VALUES:
                self.site("name", ref, name, syntax, syntax, "name")
            return ref
        self.descend()
        handler = self.handlers.get(kind)
        ref = handler(self, syntax) if handler else self.other(syntax)
        self.nesting -= 1
        return ref

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise UnreadableSource(f"nested deeper than the limit of {MAX_NESTING:,} levels")

    def field(self, syntax: Syntax, name: str) -> Ref:
        return self.value(syntax.child_by_field_name(name))

    def other(self, syntax: Syntax) -> Ref:
        if syntax.type in literals.CONSTANTS:
            return self.constant(literals.CONSTANTS[syntax.type])
        for child in parts(syntax):
            self.value(child)
        return self.constant("slice") if syntax.type == "slice" else OPAQUE

    def annotation(self, syntax: Syntax | None) -> Ref:
        """Read an expression in which a string stands for a type."""
        if syntax is None:
            return ABSENT
        before, self.in_annotation = self.in_annotation, True
        ref = self.value(syntax)
        self.in_annotation = before
        return ref

    def inner(self, syntax: Syntax) -> Ref:
        children = parts(syntax)
        return self.value(children[0]) if children else OPAQUE

    def operand(self, syntax: Syntax | None) -> Ref:
        # In `[*a.b()]` the grammar binds the star to `a`; `item` finds it there.
        if syntax and syntax.type == "list_splat":
            return self.inner(syntax)
        return self.value(syntax)

    def item(self, syntax: Syntax) -> Ref:
        """An element of a display or an argument, which may be starred."""
        if self.source[syntax.start_byte : syntax.start_byte + 1] != b"*":
            return self.value(syntax)
        ref = self.operand(syntax)
        self.implicit("iteration", ref, "__iter__", syntax)
        return self.add(nodes.Derived("star", ref))

    def implicit(
        self,
        action: Literal["operator", "iteration", "with", "delete"],
        ref: Ref,
        method: str,
        syntax: Syntax,
        *arguments: Ref,
    ) -> None:
        if not self.is_plain(ref) and not self.in_annotation:
            other = self.add(nodes.Display("tuple", arguments)) if arguments else ABSENT
            self.site(action, ref, method, syntax, syntax, other=other)

    def plain_attribute(self, syntax: Syntax) -> tuple[Ref, str, Syntax, Form]:
        """`a.b` without a site of its own: the node, `b` as text and as syntax, and the form."""
        children = syntax.children
        target, last = children[0], children[-1]
        start = last.start_byte
        if self.source[start - 1] != 46 and last.start_point[0] != target.end_point[0]:
            self.saw_dangling_line = True  # The grammar joins `self.` to the next line.
        name = self.name(last)
        if target.type == "identifier":
            return self.add(nodes.Attribute(self.value(target), name)), name, last, "name.name"
        return self.add(nodes.Attribute(self.operand(target), name)), name, last, "attribute"

    def attribute(self, syntax: Syntax) -> Ref:
        ref, name, last, form = self.plain_attribute(syntax)
        self.site("read", ref, name, last, syntax, form)
        return self.refined(ref, syntax)

    def refined(self, ref: Ref, syntax: Syntax) -> Ref:
        if ref in self.tracked:
            bound = self.current.bindings.get(self.attribute_key(ref, syntax), ABSENT)
            if bound != ABSENT:
                return bound
        return ref

    def callee(self, syntax: Syntax) -> tuple[Ref, str, Syntax, Form]:
        """What is called, its last identifier, where that starts, and how it is written."""
        kind = syntax.type
        if kind == "attribute":
            ref, name, last, form = self.plain_attribute(syntax)
            return self.refined(ref, syntax), name, last, form
        if kind == "identifier":
            name = self.name(syntax)
            return self.look_up(name), name, syntax, "name"
        if kind in ("list_splat", "parenthesized_expression") and len(parts(syntax)) == 1:
            self.descend()
            found = self.callee(parts(syntax)[0])
            self.nesting -= 1
            return found
        return self.value(syntax), "", syntax, "subscript" if kind == "subscript" else "other"

    def call(self, syntax: Syntax) -> Ref:
        children = syntax.children
        callee, name, start, form = self.callee(children[0])
        listed = children[-1]
        before, self.in_annotation = self.in_annotation, False
        arguments, keywords = self.arguments(listed, name)
        self.in_annotation = before
        if name == "super" and not arguments:
            arguments = self._implicit_super_arguments()
        elif _ADDERS.get(name) == len(arguments):
            method = self.nodes[callee]
            if isinstance(method, nodes.Attribute):
                self.note_addition(method.target, ABSENT, arguments[-1])
        ref = self.add(nodes.Call(callee, tuple(arguments), tuple(keywords)))
        self.site("call", ref, name, start, syntax, form)
        if name == "format" and (template := literals.formatted(self, children[0])):
            return self.add(template)
        return ref

    def arguments(self, listed: Syntax, name: str) -> tuple[list[Ref], list[tuple[str, Ref]]]:
        if listed.type == "generator_expression":
            return [self.value(listed)], []
        arguments: list[Ref] = []
        keywords = []
        for child in listed.named_children:
            kind = child.type
            if kind == "keyword_argument":
                pair = child.children
                keyword = self.name(pair[0])
                is_type = keyword == "bound" and name == "TypeVar"
                keywords.append((keyword, (self.annotation if is_type else self.value)(pair[-1])))
            elif kind == "dictionary_splat":
                keywords.append(("", self.inner(child)))
            elif name == "cast" and not arguments and not child.is_extra:
                arguments.append(self.annotation(child))
            elif name == "namedtuple" and kind == "string":
                arguments.append(self.add(nodes.Text(literals.split_string(self.text(child))[1])))
            elif not child.is_extra:
                arguments.append(self.item(child))
        return arguments, keywords

    def _implicit_super_arguments(self) -> list[Ref]:
        opened = self.current
        while opened.receiver == ABSENT and opened.parent:
            opened = opened.parent
        if opened.receiver == ABSENT or not opened.parent:
            return []
        return [self.add(nodes.Definition(opened.parent.key)), opened.receiver]

    def note_addition(self, target: Ref, key: Ref, item: Ref) -> None:
        if isinstance(self.nodes[target], nodes.Collection):
            self.additions.setdefault(target, []).append((key, item))

    def subscript_parts(self, syntax: Syntax) -> tuple[Ref, Ref]:
        first, *rest = parts(syntax)
        target = self.operand(first)
        node = self.nodes[target]
        name = (
            node.name if isinstance(node, nodes.Attribute | nodes.Variable | nodes.Import) else ""
        )
        if syntax.type == "generic_type":
            rest = parts(rest[0])
        before = self.in_annotation
        self.in_annotation = name != "Literal" and (before or bool(_GENERIC_NAMES.fullmatch(name)))
        indices = [self.item(child) for child in rest]
        self.in_annotation = before
        if len(indices) != 1:
            return target, self.add(nodes.Display("tuple", tuple(indices)))
        return target, indices[0]

    def subscript(self, syntax: Syntax) -> Ref:
        target, index = self.subscript_parts(syntax)
        self.implicit("operator", target, "__getitem__", syntax, index)
        return self.add(nodes.Subscript(target, index))

    def member_type(self, syntax: Syntax) -> Ref:
        first, last = parts(syntax)
        return self.add(nodes.Attribute(self.value(first), self.text(last)))

    def integer(self, syntax: Syntax) -> Ref:
        text = self.text(syntax)
        is_small = text.isdigit() and len(text) < 5
        return self.add(nodes.Text(int(text))) if is_small else self.constant("int")

    def string(self, syntax: Syntax) -> Ref:
        prefix, content = literals.split_string(self.text(syntax))
        if "f" in prefix or "t" in prefix:
            for child in syntax.named_children:
                if child.type == "interpolation":
                    self.interpolation(child)
            return self.add(literals.template(content, "{", "}"))
        if "b" in prefix:
            return self.constant("bytes")
        if self.in_annotation:
            return self._quoted_type(content, syntax)
        if literals.KEY.fullmatch(content):
            return self.add(nodes.Text(content))
        return self.constant("str")

    def interpolation(self, syntax: Syntax) -> Ref:
        first, *rest = parts(syntax)
        is_repr = any(self.text(child) == "!r" for child in rest)
        self.implicit("operator", self.value(first), "__repr__" if is_repr else "__str__", first)
        for child in rest:
            if child.type == "format_specifier":
                self.other(child)
        return OPAQUE

    def concatenated_string(self, syntax: Syntax) -> Ref:
        before, self.in_annotation = self.in_annotation, False
        pieces = [self.value(child) for child in parts(syntax)]
        self.in_annotation = before
        return pieces[0] if pieces[0] == self.constant("bytes") else self.constant("str")

    def _quoted_type(self, content: str, syntax: Syntax) -> Ref:
        if len(content) > 1000 or "(" in content or "lambda" in content:
            return OPAQUE
        source, tree = parse(f"({content})")
        if tree.root_node.has_error or not tree.root_node.named_child_count:
            return OPAQUE
        sites = self.current.sites
        count = len(sites)
        outer, self.source = self.source, source
        ref = self.inner(tree.root_node.named_children[0])
        self.source = outer
        (row, col), (end_row, end_col) = syntax.start_point, syntax.end_point
        for at in range(count, len(sites), WIDTH):
            sites[at + 1 : at + WIDTH] = row + 1, col, end_row + 1, end_col
        return ref


ExpressionReader.handlers.update(
    attribute=ExpressionReader.attribute,
    call=ExpressionReader.call,
    concatenated_string=ExpressionReader.concatenated_string,
    format_expression=ExpressionReader.interpolation,
    generic_type=ExpressionReader.subscript,
    integer=ExpressionReader.integer,
    member_type=ExpressionReader.member_type,
    parenthesized_expression=ExpressionReader.inner,
    string=ExpressionReader.string,
    subscript=ExpressionReader.subscript,
    type=ExpressionReader.inner,
)
