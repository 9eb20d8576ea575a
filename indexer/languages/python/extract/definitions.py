"""Read classes, functions and lambdas."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.languages.python.extract import literals, rebinding
from indexer.languages.python.extract.expressions import read_annotation, read_callee, read_item
from indexer.languages.python.extract.grammar import (
    ARGUMENT_LIST,
    ASYNC,
    BLOCK,
    CALL,
    CLASS_DEFINITION,
    COLON,
    DECORATED_DEFINITION,
    IDENTIFIER,
    LAMBDA_PARAMETERS,
    PARAMETERS,
    TYPE,
    TYPE_PARAMETER,
)
from indexer.languages.python.extract.scopes import OpenScope
from indexer.languages.python.extract.syntax import parts, span_of
from indexer.languages.python.extract.type_comments import commented_signature, commented_type
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Parameter
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.vocabulary import Trait

Children = dict[int, Syntax]  # A definition's children by kind: no two that matter share one.

_MAX_SIGNATURE = 500
_MAX_DECORATOR = 200
_TRAITS: tuple[tuple[re.Pattern[str], Trait], ...] = (
    (re.compile(r"abstract(class|static)?method|abstractproperty"), "abstract"),
    (re.compile(r"(abstract)?classmethod"), "classmethod"),
    (re.compile(r"(abstract)?staticmethod"), "staticmethod"),
    (re.compile(r"overload"), "overload"),
    (re.compile(r"(|cached_|abstract)property|setter|getter|deleter"), "property"),
)
_GENERATES_INIT = re.compile(r"(\w+\.)*(dataclass|define|frozen|mutable|attrs)|attr\.s")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_COMMENT = re.compile(r"\s#\s.*")
_PLACEHOLDER = re.compile(rb"raise NotImplementedError\b|\.\.\.$")


def definition(walk: Walk, outer: Syntax) -> None:
    syntax, decorators = outer, []
    if outer.kind_id == DECORATED_DEFINITION:
        *above, syntax = parts(outer)
        decorators = [parts(child)[0] for child in above if child.type == "decorator"]
    children = _children_by_kind(syntax)
    if IDENTIFIER not in children or BLOCK not in children:
        return
    named, statements = children[IDENTIFIER], parts(children[BLOCK])
    name = walk.source.name(named)
    applied, written = [], []
    for decorator in decorators:
        applied.append(read_callee(walk, decorator))
        written.append(_decorator_name(walk, decorator))
    is_class = syntax.kind_id == CLASS_DEFINITION
    in_class = walk.scopes.current.scope.kind == "class"
    kind: Literal["class", "method", "function"]
    kind = "class" if is_class else "method" if in_class else "function"
    opened, chunk = walk.scopes.open(walk.source.text(named), kind, outer)
    if decorators:
        opened.scope.decorators = tuple(callee.ref for callee in applied)
        chunk.decorators = "\n".join(written) or None
    chunk.docstring = literals.docstring(walk.source, statements)
    chunk.signature = _signature(walk, syntax, children)
    overlay = walk.scopes.current.overlay
    listed = children.get(TYPE_PARAMETER)
    walk.scopes.current.overlay = overlay | (
        _type_parameters(walk, listed, opened) if listed else {}
    )
    line, column = named.start_point
    opened.scope.place = line, column
    if is_class:
        _class(walk, children, opened, written)
    else:
        _function(walk, children, opened, written, name)
        opened.scope.is_placeholder = _is_placeholder(walk, children[BLOCK], statements)
    walk.scopes.current.overlay = overlay
    ref = walk.table.add(nodes.Definition(opened.key))
    for at, callee in enumerate(applied):
        call = walk.table.add(nodes.Call(callee.ref, (ref,)))
        word = callee.name or written[at].rpartition(".")[2]
        walk.sites.add(
            "decorate", call, word, callee.start + decorators[at].end_point, callee.spelling
        )
    if is_class and (opened.scope.bases or opened.scope.metaclass != ABSENT):
        walk.sites.add("subclass", ref, name, span_of(named))
    if not _joins_earlier_definition(walk, name, opened, written):
        walk.names.assign_definition(name, opened)


def _decorator_name(walk: Walk, syntax: Syntax) -> str:
    while syntax.kind_id == CALL:
        syntax = syntax.child(0)
    return " ".join(walk.source.text(syntax).split())[:_MAX_DECORATOR]


def _signature(walk: Walk, syntax: Syntax, children: Children) -> str:
    header = walk.source.data[syntax.start_byte : children.get(COLON, syntax).start_byte].decode()
    if "\n" in header:
        header = " ".join(_COMMENT.sub("", header).split())
        header = header.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return header[:_MAX_SIGNATURE]


def _type_parameters(walk: Walk, listed: Syntax, opened: OpenScope) -> dict[str, Ref]:
    found = read_type_parameters(walk, listed)
    opened.scope.type_parameters = tuple(found)
    opened.overlay |= found
    return found


def read_type_parameters(walk: Walk, listed: Syntax) -> dict[str, Ref]:
    found, defaults = {}, []
    is_default = False
    for child in listed.children:
        if not child.is_named:  # A default is respelled as one more parameter.
            is_default = walk.source.text(child) == "="
        elif not child.is_extra and is_default:
            defaults.append(child)
        elif not child.is_extra:
            inner = parts(child)[0] if parts(child) else child
            is_bound = inner.type == "constrained_type"
            name = walk.source.text(parts(inner)[0] if is_bound else inner).lstrip("* ")
            bound = read_annotation(walk, parts(inner)[-1]) if is_bound else ABSENT
            found[name] = walk.table.add(nodes.TypeParameter(name, bound))
    overlay, walk.scopes.current.overlay = (
        walk.scopes.current.overlay,
        walk.scopes.current.overlay | found,
    )
    for default in defaults:
        read_annotation(walk, default)
    walk.scopes.current.overlay = overlay
    return found


def _joins_earlier_definition(walk: Walk, name: str, opened: OpenScope, written: list[str]) -> bool:
    """Link overloads and a property's accessors. An accessor leaves the name to its getter."""
    if name not in walk.scopes.current.bindings:
        return False
    earlier = walk.table.nodes[max(walk.scopes.current.bindings[name], OPAQUE)]
    if not isinstance(earlier, nodes.Definition):
        return False
    scope = walk.scopes.by_key[earlier.scope].scope
    if "overload" in scope.traits:
        opened.scope.overloads = (*scope.overloads, earlier.scope)
        if "overload" in opened.scope.traits:
            scope.overloads = ()  # Only the last of a run is ever asked.
    for accessor in ("setter", "deleter"):
        if f"{name}.{accessor}" in written:
            scope.accessors[accessor] = opened.key
            return True
    return False


def _class(walk: Walk, children: Children, opened: OpenScope, written: list[str]) -> None:
    scope = opened.scope
    listed = children.get(ARGUMENT_LIST)
    bases = []
    for child in parts(listed) if listed else ():
        if child.type == "keyword_argument":
            ref = walk.value(child.child_by_field_name("value"))
            if walk.source.text(child.children[0]) == "metaclass":
                scope.metaclass = ref
        else:
            bases.append(
                read_annotation(walk, child)
                if child.type == "subscript"
                else read_item(walk, child)
            )
            if walk.source.text(child).endswith("NamedTuple"):
                scope.traits += ("generated_init",)
    scope.bases = tuple(bases)
    if any(map(_GENERATES_INIT.fullmatch, written)):
        scope.traits += ("generated_init",)
    if opened.functions:
        bound = rebinding.bound_in(children[BLOCK], walk.source.data)
        opened.class_locals = set(map(walk.source.name, bound))
    outer, walk.scopes.current = walk.scopes.current, opened
    walk.block(children[BLOCK])
    walk.scopes.current = outer


def _function(
    walk: Walk, children: Children, opened: OpenScope, written: list[str], name: str
) -> None:
    scope = opened.scope
    for decorator in written:
        scope.traits += _traits_of(decorator)
    if ASYNC in children:
        scope.traits += ("async",)
    if scope.kind == "method" and "staticmethod" not in scope.traits:
        is_class = "classmethod" in scope.traits or name in _IMPLICIT_CLASS_METHODS
        opened.receiver = walk.table.add(nodes.Receiver(walk.scopes.current.key, is_class))
    _parameters(walk, children.get(PARAMETERS), opened)
    if TYPE in children:
        scope.annotation = read_annotation(walk, children[TYPE])
    elif walk.type_comments and COLON in children:
        types, scope.annotation = commented_signature(walk, children[COLON])
        # The comment may leave out `self`, so it is matched from the end.
        untyped = max(len(scope.parameters) - len(types), 0)
        scope.parameters = scope.parameters[:untyped] + tuple(
            Parameter(one.name, one.kind, annotation, one.default)
            for one, annotation in zip(scope.parameters[untyped:], types, strict=False)
        )
    walk.scopes.deferred.append((opened, children[BLOCK]))


def _is_placeholder(walk: Walk, body: Syntax, statements: list[Syntax]) -> bool:
    if not statements or body.named_child_count > 3:
        return False
    if not _PLACEHOLDER.match(walk.source.data, statements[-1].start_byte, statements[-1].end_byte):
        return False
    return all(walk.source.data[earlier.end_byte - 1] in b"\"'" for earlier in statements[:-1])


def lambda_(walk: Walk, syntax: Syntax) -> Ref:
    opened, chunk = walk.scopes.open("<lambda>", "lambda", syntax)
    children = _children_by_kind(syntax)
    chunk.signature = _signature(walk, syntax, children)
    _parameters(walk, children.get(LAMBDA_PARAMETERS), opened)
    walk.scopes.deferred.append((opened, syntax.children[-1]))
    ref = walk.table.add(nodes.Definition(opened.key))
    walk.sites.add("name", ref, "<lambda>", span_of(syntax))
    return ref


def _parameters(walk: Walk, listed: Syntax | None, opened: OpenScope) -> None:
    if listed is None:
        return
    parameters: list[Parameter] = []
    for parameter in _read_parameters(walk, listed):
        name = parameter.name
        if not parameters and parameter.kind == "positional" and opened.receiver != ABSENT:
            ref = opened.receiver
        else:
            ref = walk.table.add(nodes.Argument(opened.key, name))
        opened.overlay.pop(name, None)
        opened.bindings[name] = ref
        opened.assigned[name] = [ref]
        parameters.append(parameter)
    opened.scope.parameters = tuple(parameters)


def _read_parameters(walk: Walk, listed: Syntax) -> Iterator[Parameter]:
    kind: Literal["positional", "keyword"] = "positional"
    for child in parts(listed):
        shape = child.type
        if shape.endswith("_separator"):
            kind = "keyword" if shape == "keyword_separator" else kind
            continue
        is_compound = shape.endswith("_parameter")
        written = walk.source.name(child.child(0) if is_compound else child)
        parameter = Parameter(written.lstrip("* "), kind)
        if written.startswith("*"):
            parameter.kind, kind = "**" if written.startswith("**") else "*", "keyword"
        if is_compound:
            parameter.annotation = read_annotation(walk, child.child_by_field_name("type"))
            if default := child.child_by_field_name("value"):
                parameter.default = walk.value(default)
        if parameter.annotation == ABSENT:
            parameter.annotation = commented_type(walk, child)
        yield parameter


def _children_by_kind(syntax: Syntax) -> Children:
    return {child.kind_id: child for child in syntax.children}


@lru_cache(1 << 10)
def _traits_of(decorator: str) -> tuple[Trait, ...]:
    word = decorator.rpartition(".")[2]
    return tuple(trait for pattern, trait in _TRAITS if pattern.fullmatch(word))
