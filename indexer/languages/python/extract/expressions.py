"""Read names, attributes, calls, subscripts and strings, noting each site on the way."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from tree_sitter import Node as Syntax

from indexer.languages.python.extract import formatting, literals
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
from indexer.languages.python.extract.syntax import Point, SourceText, parts, span_of
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Spelling
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.languages.python.forms import TEMPLATE_SUFFIXES
from indexer.vocabulary import Position

# Nodes are mostly tested with `type`, since their metaclass makes a failing `isinstance` slow.
_NAMED_VALUES = {nodes.Variable, nodes.Import, nodes.Definition}
# No workspace method can be found on these.
_PLAIN_VALUES = {
    nodes.Opaque,
    nodes.Constant,
    nodes.Text,
    nodes.Template,
    nodes.Formatted,
    nodes.Display,
}

CONSTANTS = by_kind(
    {"none": "None", "true": "True", "false": "False", "float": "float", "ellipsis": "..."}
)
_GENERIC_NAMES = re.compile(
    r"Optional|Union|Callable|ClassVar|Final|Annotated|Generic|Sequence|Mapping|Itera(ble|tor)"
    r"|[Tt]ype|[Ll]ist|[Dd]ict|[Ss]et|[Tt]uple"
)
_DOTTED_NAME = re.compile(r"[a-z_]\w*(\.[A-Za-z_]\w*)+(:[\w.]+)?")
_ADDERS = {"append": 1, "add": 1, "appendleft": 1, "insert": 2}  # With their number of arguments.
_MAX_QUOTED_TYPE = 1000
_MAX_KEY_DIGITS = 4  # A longer number selects no entry.
_TAKE_NAMES = {"cast", "namedtuple"}  # Their strings name a type or fields.
_DOT, _STAR = ord("."), ord("*")
# Not looking for a star before these saves 1% of extraction.
NEVER_STARRED = set(by_kind(dict.fromkeys(("identifier", "string", "integer", "list", "tuple"))))


class Named(Struct):
    """An expression that ends in a name, with what a site on that name needs."""

    ref: Ref
    name: str  # Empty for a callee that has none.
    start: Point  # Of the name.
    spelling: Spelling


def identifier(walk: Walk, syntax: Syntax, position: Position | None = None) -> Ref:
    name = walk.source.name(syntax)
    ref = walk.names.look_up(name)
    walk.variables.use("read", name, syntax)
    node = walk.table.nodes[ref]
    if type(node) is nodes.Choice:  # It can be one `def` in each branch.
        node = walk.table.nodes[node.options[-1]]
    if type(node) in _NAMED_VALUES:
        position = "annotation" if walk.names.in_annotation else position
        walk.sites.add("name", ref, name, span_of(syntax), "name", ABSENT, position)
    return ref


def simple_constant(walk: Walk, syntax: Syntax) -> Ref:
    return walk.table.constant(CONSTANTS[syntax.kind_id])


def slice_(walk: Walk, syntax: Syntax) -> Ref:
    opaque(walk, syntax)
    return walk.table.constant("slice")


def read_annotation(walk: Walk, syntax: Syntax | None) -> Ref:
    """Read an expression in which a string stands for a type."""
    if syntax is None:
        return ABSENT
    before, walk.names.in_annotation = walk.names.in_annotation, True
    ref = walk.value(syntax)
    walk.names.in_annotation = before
    return ref


def first_part(walk: Walk, syntax: Syntax) -> Ref:
    children = parts(syntax)
    return walk.value(children[0]) if children else OPAQUE


def read_operand(walk: Walk, syntax: Syntax | None) -> Ref:
    # In `[*a.b()]` the grammar binds the star to `a`; `read_item` finds it there.
    if syntax and syntax.kind_id == LIST_SPLAT:
        return first_part(walk, syntax)
    return walk.value(syntax)


def read_item(walk: Walk, syntax: Syntax) -> Ref:
    """An element of a display or an argument, which may be starred."""
    kind = syntax.kind_id
    if kind in NEVER_STARRED or walk.source.data[syntax.start_byte] != _STAR:
        return walk.handlers[kind](walk, syntax)
    ref = read_operand(walk, syntax)
    implicit_site(walk, "iteration", ref, "__iter__", syntax)
    return walk.table.add(nodes.Derived("star", ref))


def implicit_site(
    walk: Walk,
    action: Literal["operator", "iteration", "with", "delete"],
    ref: Ref,
    method: str,
    syntax: Syntax,
    *arguments: Ref,
) -> None:
    """Note that some syntax calls a special method of `ref`."""
    if type(walk.table.nodes[ref]) not in _PLAIN_VALUES and not walk.names.in_annotation:
        other = walk.table.add(nodes.Display("tuple", arguments)) if arguments else ABSENT
        walk.sites.add(action, ref, method, span_of(syntax), "other", other)


def plain_attribute(walk: Walk, syntax: Syntax) -> Named:
    """Read `a.b`, and leave the site on `b` to the caller."""
    target, last = syntax.child(0), syntax.child(syntax.child_count - 1)
    point = last.start_point
    if walk.source.data[last.start_byte - 1] != _DOT and point[0] != target.end_point[0]:
        walk.saw_dangling_line = True  # The grammar joins `self.` to the next line.
    name = walk.source.name(last)
    # `f.__wrapped__` and `Cart.__new__` lead back to the definition itself.
    position: Position | None = None if name[:2] == "__" else "receiver"
    kind = target.kind_id
    if kind == IDENTIFIER:
        ref = walk.table.add(nodes.Attribute(identifier(walk, target, position), name))
        return Named(ref, name, point, "name.name")
    # A longer chain goes through the handlers, which count its depth.
    if kind == ATTRIBUTE and target.child(0).kind_id == IDENTIFIER:
        ref = read_attribute(walk, target, position)
    else:
        ref = read_operand(walk, target)
    return Named(walk.table.add(nodes.Attribute(ref, name)), name, point, "attribute")


def read_attribute(walk: Walk, syntax: Syntax, position: Position | None = None) -> Ref:
    read = plain_attribute(walk, syntax)
    ref = read.ref
    position = "annotation" if walk.names.in_annotation else position
    span = read.start + syntax.end_point
    walk.sites.add("read", ref, read.name, span, read.spelling, ABSENT, position)
    return walk.names.refined(ref, walk.source.text(syntax)) if ref in walk.names.tracked else ref


def read_callee(walk: Walk, syntax: Syntax) -> Named:
    """Read what is called, and leave the site of the call to the caller."""
    kind = syntax.kind_id
    if kind == ATTRIBUTE:
        found = plain_attribute(walk, syntax)
        if found.ref in walk.names.tracked:
            found.ref = walk.names.refined(found.ref, walk.source.text(syntax))
        return found
    if kind == IDENTIFIER:
        name = walk.source.name(syntax)
        walk.variables.use("call", name, syntax)
        return Named(walk.names.look_up(name), name, syntax.start_point, "name")
    if syntax.type in ("list_splat", "parenthesized_expression") and len(parts(syntax)) == 1:
        walk.descend()
        found = read_callee(walk, parts(syntax)[0])
        walk.nesting -= 1
        return found
    spelling: Spelling = "subscript" if syntax.type == "subscript" else "other"
    return Named(walk.value(syntax), "", syntax.start_point, spelling)


def read_call(walk: Walk, syntax: Syntax, stored_as: str = "") -> Ref:
    function = syntax.child(0)
    callee = read_callee(walk, function)
    name = callee.name
    arguments, keywords = _arguments(walk, syntax.child(syntax.child_count - 1), name)
    if name == "super" and not arguments:
        arguments = _implicit_super_arguments(walk)
    elif name in _ADDERS and _ADDERS[name] == len(arguments):
        method = walk.table.nodes[callee.ref]
        if isinstance(method, nodes.Attribute):
            walk.table.note_addition(method.target, ABSENT, arguments[-1])
    origin = stored_as and _origin(walk, name, stored_as)
    ref = walk.table.add(nodes.Call(callee.ref, arguments, keywords, origin))
    walk.sites.add("call", ref, name, callee.start + syntax.end_point, callee.spelling)
    if name == "format" and (template := literals.formatted(walk.source, function)):
        text = literals.split_string(walk.source.text(function.children[0]))[1]
        in_order = arguments if text.count("{}") == len(arguments) else ()
        url = formatting.filled(walk.table, text, formatting.BRACES, in_order)
        return url or walk.table.add(template)
    return ref


def _origin(walk: Walk, callee: str, stored_as: str) -> str:
    """In a function only a class's call gets one, so that the other calls can share their nodes."""
    opened = walk.scopes.current
    if opened is walk.scopes.module:
        return stored_as
    return f"{opened.key}.{stored_as}" if opened.is_class or callee[:1].isupper() else ""


def _arguments(
    walk: Walk, listed: Syntax, name: str
) -> tuple[tuple[Ref, ...], tuple[tuple[str, Ref], ...]]:
    count = listed.named_child_count
    if not count:
        return (), ()
    # `named_children` makes an object of each bracket and comma too. Avoiding that saves 0.6%.
    children: Sequence[Syntax]
    if listed.kind_id == GENERATOR_EXPRESSION:
        children = (listed,)
    elif count == 1:
        children = (listed.named_child(0),)
    elif count == 2:
        children = listed.named_child(0), listed.named_child(1)
    else:
        children = listed.named_children
    before, walk.names.in_annotation = walk.names.in_annotation, False
    arguments: list[Ref] = []
    keywords = []
    for child in children:
        kind = child.kind_id
        if kind == KEYWORD_ARGUMENT:
            key, given = child.child(0), child.child(child.child_count - 1)
            keyword = walk.source.name(key)
            if keyword == "bound" and name == "TypeVar":
                keywords.append((keyword, read_annotation(walk, given)))
            else:
                keywords.append((keyword, walk.handlers[given.kind_id](walk, given)))
        elif kind in NEVER_STARRED and name not in _TAKE_NAMES:
            arguments.append(walk.handlers[kind](walk, child))
        elif kind == DICTIONARY_SPLAT:
            keywords.append(("", first_part(walk, child)))
        elif name == "cast" and not arguments and not child.is_extra and child is not listed:
            arguments.append(read_annotation(walk, child))
        elif name == "namedtuple" and kind == STRING:
            arguments.append(
                walk.table.add(nodes.Text(literals.split_string(walk.source.text(child))[1]))
            )
        elif not child.is_extra:
            arguments.append(read_item(walk, child))
    walk.names.in_annotation = before
    return tuple(arguments), tuple(keywords)


def _implicit_super_arguments(walk: Walk) -> tuple[Ref, ...]:
    opened = walk.scopes.current
    while opened.receiver == ABSENT and opened.parent:
        opened = opened.parent
    if opened.receiver == ABSENT or not opened.parent:
        return ()
    return walk.table.add(nodes.Definition(opened.parent.key)), opened.receiver


def subscript_parts(walk: Walk, syntax: Syntax) -> tuple[Ref, Ref]:
    first, *rest = parts(syntax)
    target = read_operand(walk, first)
    name = walk.table.last_name(target)
    if syntax.type == "generic_type":
        rest = parts(rest[0])
    before = walk.names.in_annotation
    walk.names.in_annotation = name != "Literal" and (
        before or bool(_GENERIC_NAMES.fullmatch(name))
    )
    indices = [read_item(walk, child) for child in rest]
    walk.names.in_annotation = before
    if len(indices) != 1:
        return target, walk.table.add(nodes.Display("tuple", tuple(indices)))
    return target, indices[0]


def subscript(walk: Walk, syntax: Syntax) -> Ref:
    target, index = subscript_parts(walk, syntax)
    implicit_site(walk, "operator", target, "__getitem__", syntax, index)
    return walk.table.add(nodes.Subscript(target, index))


def member_type(walk: Walk, syntax: Syntax) -> Ref:
    first, last = parts(syntax)
    return walk.table.add(nodes.Attribute(walk.value(first), walk.source.name(last)))


def integer(walk: Walk, syntax: Syntax) -> Ref:
    written = walk.source.data[syntax.start_byte : syntax.end_byte]
    ref = walk.literals.get(written)
    if ref is None:
        if not written[:1].isdigit():
            return identifier(walk, syntax)  # A respelled name.
        is_small = written.isdigit() and len(written) <= _MAX_KEY_DIGITS
        ref = walk.table.add(nodes.Text(int(written))) if is_small else walk.table.constant("int")
        walk.literals[written] = ref
    return ref


def string(walk: Walk, syntax: Syntax) -> Ref:
    written = walk.source.data[syntax.start_byte : syntax.end_byte]
    ref = walk.literals.get(written)
    if ref is not None and not walk.names.in_annotation:
        return ref
    prefix, content = literals.split_string(written.decode())
    if "f" in prefix or "t" in prefix:
        fields = [
            interpolation(walk, c) for c in syntax.named_children if c.type == "interpolation"
        ]
        url = formatting.filled(walk.table, content, formatting.BRACES, fields)
        return url or walk.table.add(literals.template(content, "{", "}"))
    if "b" in prefix:
        return walk.table.constant("bytes")
    if walk.names.in_annotation:
        return quoted_type(walk, content, syntax)
    ref = (
        walk.table.add(nodes.Text(content))
        if literals.is_key(content)
        else walk.table.constant("str")
    )
    if "." in content and literals.is_key(content) and _may_name_something(content):
        walk.sites.add("string", ref, content, span_of(syntax))
    else:
        walk.literals[written] = ref
    return ref


def _may_name_something(content: str) -> bool:
    return content.endswith(TEMPLATE_SUFFIXES) or bool(_DOTTED_NAME.fullmatch(content))


def interpolation(walk: Walk, syntax: Syntax) -> Ref:
    first, *rest = parts(syntax)
    if first.type == "named_expression":  # The grammar sees a walrus in `{x:=10}`.
        first = first.children[0]
    is_repr = any(walk.source.text(child) == "!r" for child in rest)
    ref = walk.value(first)
    implicit_site(walk, "operator", ref, "__repr__" if is_repr else "__str__", first)
    for child in rest:
        if child.type == "format_specifier":
            opaque(walk, child)
    return OPAQUE if rest else ref


def concatenated_string(walk: Walk, syntax: Syntax) -> Ref:
    before, walk.names.in_annotation = walk.names.in_annotation, False
    pieces = [walk.value(child) for child in parts(syntax)]
    walk.names.in_annotation = before
    return pieces[0] if pieces[0] == walk.table.constant("bytes") else walk.table.constant("str")


def quoted_type(walk: Walk, content: str, syntax: Syntax) -> Ref:
    if len(content) > _MAX_QUOTED_TYPE or "(" in content or "lambda" in content:
        return OPAQUE
    source, tree = parse(f"({content})")
    if tree.root_node.has_error or not tree.root_node.named_child_count:
        return OPAQUE
    first_site, first_mention = walk.sites.count(), len(walk.scopes.current.mentions)
    outer, walk.source = walk.source, SourceText(source)
    ref = first_part(walk, tree.root_node.named_children[0])
    walk.source = outer
    walk.sites.move(first_site, span_of(syntax))
    walk.variables.move(first_mention, syntax)
    return ref


def opaque(walk: Walk, syntax: Syntax) -> Ref:
    """Read an expression for its sites only."""
    for child in parts(syntax):
        walk.value(child)
    return OPAQUE
