"""Look ahead for assignments that reach a use although they stand after it, or in another scope."""

import re
from collections.abc import Iterator

from tree_sitter import Node as Syntax

MODULE_BODY = -1
_VOLATILITY = re.compile(rb"(?:global|nonlocal)\b|:=")
_OWN_NAMESPACE = (b"globals()", b"modules[__name__]")
_KEY_OR_TARGET = re.compile(rb"""["'](\w+)["']|(\w+)=(?!=)|\.(\w+) =(?!=)""")
_NAMESPACE_KEY = re.compile(rb"""(?:locals|vars)\s*\(\s*\)\s*\[\s*["'](\w+)["']""")
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
_SCOPES = ("function_definition", "lambda")
_COMPREHENSIONS = ("_comprehension", "generator_expression")
_TARGET_LISTS = frozenset((
    "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list",
    "as_pattern_target", "parenthesized_expression", "type", "list_splat_pattern", "list_splat",
))  # fmt: skip


def volatile_names(root: Syntax, source: bytes) -> Iterator[tuple[int, Syntax]]:
    """The variables that can change between two statements of a scope, by where its body starts.

    Those are the `global` and `nonlocal` ones, and those that a comprehension assigns.
    """
    has_any = b"global" in source or b"nonlocal" in source or b":=" in source
    for match in _VOLATILITY.finditer(source) if has_any else ():
        token = root.descendant_for_byte_range(*match.span())
        if token is None or (holder := token.parent) is None:
            continue
        if holder.type == "named_expression":
            around = list(_ancestors(holder, until=_SCOPES))
            if any(one.type.endswith(_COMPREHENSIONS) for one in around):
                yield next(_bodies(holder), MODULE_BODY), holder.children[0]
        elif holder.type in ("global_statement", "nonlocal_statement"):
            bodies = list(_bodies(holder))
            if holder.type == "global_statement":
                bodies = [*bodies[:1], MODULE_BODY]
            yield from ((body, name) for body in bodies for name in holder.named_children)


def patchable_names(source: bytes) -> set[str]:
    """The names that a module may assign through its own namespace, if it gets hold of that."""
    found = _KEY_OR_TARGET.findall(source) if any(w in source for w in _OWN_NAMESPACE) else ()
    return {b"".join(groups).decode() for groups in found}


def _ancestors(syntax: Syntax, until: tuple[str, ...] = ()) -> Iterator[Syntax]:
    while (parent := syntax.parent) and parent.type not in until:
        yield parent
        syntax = parent


def _bodies(syntax: Syntax) -> Iterator[int]:
    return (one.children[-1].start_byte for one in _ancestors(syntax) if one.type in _SCOPES)


def bound_in(code: Syntax, source: bytes) -> Iterator[Syntax]:
    """The identifiers that a block binds, or a loop's body and condition."""
    body = code if code.type == "block" else code.child_by_field_name("body")
    pending = [body] if body else []
    while pending:
        syntax = pending.pop()
        kind = syntax.type
        if kind == "identifier":
            yield syntax
        elif kind == "block" or kind in _TARGET_LISTS:
            pending += syntax.named_children
        elif kind == "expression_statement":
            pending += (one for one in syntax.named_children if one.type.endswith("assignment"))
        else:
            pending += _binding_parts(syntax, kind)
    if source.find(b":=", code.start_byte, code.end_byte) >= 0:
        yield from (one.children[0] for one in _within(code) if one.type == "named_expression")


def is_deleted(target: Syntax) -> bool:
    return any(one.type == "delete_statement" for one in _ancestors(target, until=("block",)))


def namespace_keys(loop: Syntax, source: bytes) -> list[str]:
    """The names that a loop may bind through `locals()["m"]` or `vars()["m"]`."""
    return [key.decode() for key in _NAMESPACE_KEY.findall(source, loop.start_byte, loop.end_byte)]


def star_imports(loop: Syntax, source: bytes) -> list[Syntax]:
    """The star imports in a loop, which may bind any name for its next turn."""
    inside = _within(loop) if _STAR_IMPORT.search(source, loop.start_byte, loop.end_byte) else ()
    return [one.parent for one in inside if one.type == "wildcard_import" and one.parent]


def _binding_parts(syntax: Syntax, kind: str) -> list[Syntax]:
    """The targets of a statement or clause, and its parts that may hold more."""
    children = syntax.named_children
    if kind.endswith("assignment"):
        return [children[0], *(one for one in children[-1:] if one.type == "assignment")]
    if kind in ("function_definition", "class_definition", "dotted_name"):
        return children[:1]
    if kind in ("decorated_definition", "aliased_import", "as_pattern"):
        return children[-1:]
    if kind in ("import_statement", "import_from_statement"):
        return syntax.children_by_field_name("name")
    if kind in ("delete_statement", "with_clause"):
        return children
    if kind == "with_item":
        return [one for one in children if one.type == "as_pattern"]
    if kind == "case_pattern":
        return [one for one in _within(syntax) if _is_capture(one)]
    if not kind.endswith(("_statement", "_clause")):
        return []
    inner = ("block", "_clause", "as_pattern", "case_pattern")
    return syntax.children_by_field_name("left") + [c for c in children if c.type.endswith(inner)]


def _is_capture(syntax: Syntax) -> bool:
    holder = syntax.parent.type if syntax.parent else ""
    if syntax.type == "dotted_name":
        return syntax.child_count == 1 and holder != "class_pattern"
    return syntax.type == "identifier" and holder in ("as_pattern", "splat_pattern")


def _within(syntax: Syntax) -> Iterator[Syntax]:
    """All syntax below a node that belongs to the same scope."""
    pending = [syntax]
    while pending:
        yield (syntax := pending.pop())
        if syntax.type not in (*_SCOPES, "class_definition"):
            pending += syntax.named_children
