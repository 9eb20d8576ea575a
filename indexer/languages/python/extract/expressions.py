"""Read expressions into nodes, noting each site on the way."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from sys import intern
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.graph.sites import WIDTH
from indexer.languages.python.extract import literals
from indexer.languages.python.extract.builder import Point, Span, parts, span_of
from indexer.languages.python.extract.dispatch import HANDLERS, Dispatcher
from indexer.languages.python.extract.grammar import (
    ATTRIBUTE,
    DICTIONARY_SPLAT,
    GENERATOR_EXPRESSION,
    IDENTIFIER,
    KEYWORD_ARGUMENT,
    LIST_SPLAT,
    STRING,
    by_kind,
)
from indexer.languages.python.extract.repair import parse
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Form
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

# Busy paths test nodes with `type`, since their metaclass makes a failing `isinstance` slow.
_NAMED_VALUES = {nodes.Variable, nodes.Import, nodes.Definition}
_MAYBE_NAMED = {*_NAMED_VALUES, nodes.Choice}
# No workspace method can be found on these.
_PLAIN_VALUES = {nodes.Opaque, nodes.Constant, nodes.Text, nodes.Template, nodes.Display}

_CONSTANTS = by_kind(
    {"none": "None", "true": "bool", "false": "bool", "float": "float", "ellipsis": "..."}
)
_GENERIC_NAMES = re.compile(
    r"Optional|Union|Callable|ClassVar|Final|Annotated|Generic|Sequence|Mapping|Itera(ble|tor)"
    r"|[Tt]ype|[Ll]ist|[Dd]ict|[Ss]et|[Tt]uple"
)
_ADDERS = {"append": 1, "add": 1, "appendleft": 1, "insert": 2}
_DOTTED_NAME = re.compile(rb"(?!None\.|True\.|False\.)[A-Za-z_]\w*(?:\.\w+)+")
_MAX_DOTTED_NAME = 100
_TAKE_NAMES = {"cast", "namedtuple"}  # Their strings name a type or fields.
_STAR = ord("*")
NEVER_STARRED = set(by_kind(dict.fromkeys(("identifier", "string", "integer", "list", "tuple"))))


class ExpressionReader(Dispatcher):
    """Names, attributes, calls, subscripts and strings."""

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._literals: dict[bytes, Ref] = {}  # Numbers and plain strings, as they are written.

    def identifier(self, syntax: Syntax) -> Ref:
        name = self.name(syntax)
        ref = self.look_up(name)
        if type(self.nodes[ref]) in _MAYBE_NAMED:
            self._mention(ref, name, syntax.start_point + syntax.end_point)
        return ref

    def _mention(self, ref: Ref, name: str, span: Span) -> None:
        node = self.nodes[ref]
        # A Choice can be one `def` in each branch.
        if type(node) is not nodes.Choice or type(self.nodes[node.options[-1]]) in _NAMED_VALUES:
            self.site("name", ref, name, span, "name")

    def field(self, syntax: Syntax, name: str) -> Ref:
        return self.value(syntax.child_by_field_name(name))

    def simple_constant(self, syntax: Syntax) -> Ref:
        return self.constant(_CONSTANTS[syntax.kind_id])

    def slice(self, syntax: Syntax) -> Ref:
        self.other(syntax)
        return self.constant("slice")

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
        if syntax and syntax.kind_id == LIST_SPLAT:
            return self.inner(syntax)
        return self.value(syntax)

    def item(self, syntax: Syntax) -> Ref:
        """An element of a display or an argument, which may be starred."""
        kind = syntax.kind_id
        if kind in NEVER_STARRED or self.source[syntax.start_byte] != _STAR:
            return self.handlers[kind](self, syntax)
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
        if type(self.nodes[ref]) not in _PLAIN_VALUES and not self.in_annotation:
            other = self.add(nodes.Display("tuple", arguments)) if arguments else ABSENT
            self.site(action, ref, method, span_of(syntax), "other", other)

    def plain_attribute(self, syntax: Syntax) -> tuple[Ref, str, Point, Form]:
        """`a.b` without a site of its own: the node, `b` and where it starts, and the form."""
        start, end = syntax.start_byte, syntax.end_byte
        # Most attributes are dotted names, whose text is quicker to read than their syntax.
        is_short = end - start < _MAX_DOTTED_NAME and not self.is_deep
        dotted = _split_dotted(self.source[start:end]) if is_short else None
        if dotted is None:
            return self._attribute_of_expression(syntax)
        first, between, last = dotted
        line, column = syntax.start_point
        ref = self.look_up(first)
        if type(self.nodes[ref]) in _MAYBE_NAMED:
            self._mention(ref, first, (line, column, line, column + len(first)))
        form: Form = "name.name"
        for name, written in between:
            ref = self.add(nodes.Attribute(ref, name))
            stop = column + len(written)
            self.site("read", ref, name, (line, stop - len(name), line, stop), form)
            if ref in self.tracked:
                ref = self._refined(ref, written)
            form = "attribute"
        point = line, column + end - start - len(last)
        return self.add(nodes.Attribute(ref, last)), last, point, form

    def _attribute_of_expression(self, syntax: Syntax) -> tuple[Ref, str, Point, Form]:
        children = syntax.children
        target, last = children[0], children[-1]
        point = last.start_point
        if self.source[last.start_byte - 1] != 46 and point[0] != target.end_point[0]:
            self.saw_dangling_line = True  # The grammar joins `self.` to the next line.
        name = intern(self.name(last))
        form: Form = "name.name" if target.kind_id == IDENTIFIER else "attribute"
        return self.add(nodes.Attribute(self.operand(target), name)), name, point, form

    def attribute(self, syntax: Syntax) -> Ref:
        ref, name, start, form = self.plain_attribute(syntax)
        self.site("read", ref, name, start + syntax.end_point, form)
        return self._refined(ref, self.text(syntax)) if ref in self.tracked else ref

    def _refined(self, ref: Ref, written: str) -> Ref:
        """What a tracked attribute holds at this point."""
        bound = self.current.bindings.get(self.attribute_key(ref, written), ABSENT)
        return ref if bound == ABSENT else bound

    def callee(self, syntax: Syntax) -> tuple[Ref, str, Point, Form]:
        """What is called, its last identifier, where that starts, and how it is written."""
        kind = syntax.kind_id
        if kind == ATTRIBUTE:
            found = self.plain_attribute(syntax)
            if found[0] in self.tracked:
                return self._refined(found[0], self.text(syntax)), *found[1:]
            return found
        if kind == IDENTIFIER:
            name = self.name(syntax)
            return self.look_up(name), intern(name), syntax.start_point, "name"
        if syntax.type in ("list_splat", "parenthesized_expression") and len(parts(syntax)) == 1:
            self.descend()
            found = self.callee(parts(syntax)[0])
            self.nesting -= 1
            return found
        form: Form = "subscript" if syntax.type == "subscript" else "other"
        return self.value(syntax), "", syntax.start_point, form

    def call(self, syntax: Syntax) -> Ref:
        function = syntax.child(0)
        callee, name, start, form = self.callee(function)
        arguments, keywords = self.arguments(syntax.child(syntax.child_count - 1), name)
        if name == "super" and not arguments:
            arguments = self._implicit_super_arguments()
        elif name in _ADDERS and _ADDERS[name] == len(arguments):
            method = self.nodes[callee]
            if isinstance(method, nodes.Attribute):
                self.note_addition(method.target, ABSENT, arguments[-1])
        ref = self.add(nodes.Call(callee, arguments, keywords))
        self.site("call", ref, name, start + syntax.end_point, form)
        if name == "format" and (template := literals.formatted(self, function)):
            return self.add(template)
        return ref

    def arguments(
        self, listed: Syntax, name: str
    ) -> tuple[tuple[Ref, ...], tuple[tuple[str, Ref], ...]]:
        count = listed.named_child_count
        if not count:
            return (), ()
        # `named_children` makes an object of each bracket and comma too.
        children: Sequence[Syntax]
        if listed.kind_id == GENERATOR_EXPRESSION:
            children = (listed,)
        elif count == 1:
            children = (listed.named_child(0),)
        elif count == 2:
            children = listed.named_child(0), listed.named_child(1)
        else:
            children = listed.named_children
        before, self.in_annotation = self.in_annotation, False
        arguments: list[Ref] = []
        keywords = []
        for child in children:
            kind = child.kind_id
            if kind == KEYWORD_ARGUMENT:
                key, given = child.child(0), child.child(child.child_count - 1)
                keyword = intern(self.name(key))
                if keyword == "bound" and name == "TypeVar":
                    keywords.append((keyword, self.annotation(given)))
                else:
                    keywords.append((keyword, self.handlers[given.kind_id](self, given)))
            elif kind in NEVER_STARRED and name not in _TAKE_NAMES:
                arguments.append(self.handlers[kind](self, child))
            elif kind == DICTIONARY_SPLAT:
                keywords.append(("", self.inner(child)))
            elif name == "cast" and not arguments and not child.is_extra and child is not listed:
                arguments.append(self.annotation(child))
            elif name == "namedtuple" and kind == STRING:
                arguments.append(self.add(nodes.Text(literals.split_string(self.text(child))[1])))
            elif not child.is_extra:
                arguments.append(self.item(child))
        self.in_annotation = before
        return tuple(arguments), tuple(keywords)

    def _implicit_super_arguments(self) -> tuple[Ref, ...]:
        opened = self.current
        while opened.receiver == ABSENT and opened.parent:
            opened = opened.parent
        if opened.receiver == ABSENT or not opened.parent:
            return ()
        return self.add(nodes.Definition(opened.parent.key)), opened.receiver

    def note_addition(self, target: Ref, key: Ref, item: Ref) -> None:
        if type(self.nodes[target]) is nodes.Collection:
            self.additions.setdefault(target, []).append((key, item))

    def subscript_parts(self, syntax: Syntax) -> tuple[Ref, Ref]:
        first, *rest = parts(syntax)
        target = self.operand(first)
        name = self.last_name(target)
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
        return self.add(nodes.Attribute(self.value(first), self.name(last)))

    def integer(self, syntax: Syntax) -> Ref:
        written = self.source[syntax.start_byte : syntax.end_byte]
        ref = self._literals.get(written)
        if ref is None:
            if not written[:1].isdigit():
                return self.identifier(syntax)  # A respelled name.
            is_small = written.isdigit() and len(written) < 5
            ref = self.add(nodes.Text(int(written))) if is_small else self.constant("int")
            self._literals[written] = ref
        return ref

    def string(self, syntax: Syntax) -> Ref:
        written = self.source[syntax.start_byte : syntax.end_byte]
        ref = self._literals.get(written)
        if ref is not None and not self.in_annotation:
            return ref
        prefix, content = literals.split_string(written.decode())
        if "f" in prefix or "t" in prefix:
            for child in syntax.named_children:
                if child.type == "interpolation":
                    self.interpolation(child)
            return self.add(literals.template(content, "{", "}"))
        if "b" in prefix:
            return self.constant("bytes")
        if self.in_annotation:
            return self.quoted_type(content, syntax)
        ref = self.add(nodes.Text(content)) if literals.is_key(content) else self.constant("str")
        self._literals[written] = ref
        return ref

    def interpolation(self, syntax: Syntax) -> Ref:
        first, *rest = parts(syntax)
        if first.type == "named_expression":  # The grammar sees a walrus in `{x:=10}`.
            first = first.children[0]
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

    def quoted_type(self, content: str, syntax: Syntax) -> Ref:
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
        for at in range(count, len(sites), WIDTH):
            sites[at + 1 : at + WIDTH] = span_of(syntax)
        return ref


@lru_cache(1 << 15)
def _split_dotted(written: bytes) -> tuple[str, tuple[tuple[str, str], ...], str] | None:
    """The first name, those between with the text up to each, and the last."""
    if not _DOTTED_NAME.fullmatch(written):
        return None
    names = written.decode().split(".")  # Those that stay in the Facts are shared.
    between = []
    for at in range(1, len(names) - 1):
        between.append((intern(names[at]), ".".join(names[: at + 1])))
    return intern(names[0]), tuple(between), intern(names[-1])


HANDLERS |= dict.fromkeys(_CONSTANTS, ExpressionReader.simple_constant)
HANDLERS |= by_kind(
    {
        "attribute": ExpressionReader.attribute,
        "call": ExpressionReader.call,
        "concatenated_string": ExpressionReader.concatenated_string,
        "format_expression": ExpressionReader.interpolation,
        "generic_type": ExpressionReader.subscript,
        "identifier": ExpressionReader.identifier,
        "integer": ExpressionReader.integer,
        "member_type": ExpressionReader.member_type,
        "parenthesized_expression": ExpressionReader.inner,
        "slice": ExpressionReader.slice,
        "string": ExpressionReader.string,
        "subscript": ExpressionReader.subscript,
        "type": ExpressionReader.inner,
    }
)
