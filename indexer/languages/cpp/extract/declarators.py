"""Read names, types and declarators from the syntax tree."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from indexer.languages.cpp.extract.grammar import Syntax, spelling
from indexer.languages.cpp.facts.entries import Template, TemplateParameter
from indexer.languages.cpp.facts.written import (
    AUTO,
    FUNCTION,
    TYPE_OF,
    UNREAD,
    Name,
    Part,
    Written,
    named,
    spelled_type,
)

CLASS_SPECIFIERS = frozenset({"class_specifier", "struct_specifier", "union_specifier"})
_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_NAMES = frozenset({
    "identifier", "field_identifier", "type_identifier", "qualified_identifier", "operator_name",
    "primitive_type", "destructor_name", "template_function", "template_method",
    "structured_binding_declarator",
})  # fmt: skip
_POINTERS = frozenset({
    "pointer_declarator", "abstract_pointer_declarator", "pointer_type_declarator",
    "array_declarator", "abstract_array_declarator",
})  # fmt: skip
_CONSTRAINT = re.compile(rb"enable_if|EnableIf|\brequires\b|void_t")
_MAX_CACHED = 1 << 16

_Read = TypeVar("_Read")


def _cached_by_text(read: Callable[[Syntax], _Read]) -> Callable[[Syntax], _Read]:
    """Most types and parameters recur, and looking their text up is quicker than walking them."""
    cache: dict[bytes | None, _Read] = {}

    def cached(node: Syntax) -> _Read:
        text = node.text
        if (known := cache.get(text)) is None:
            if len(cache) > _MAX_CACHED:
                cache.clear()
            known = cache[text] = read(node)
        return known

    return cached


class Declared(NamedTuple):
    name: Syntax | None
    type: Written  # A function's result, if `function` is given.
    function: Syntax | None  # The declarator that has its parameters.


class Parameter(NamedTuple):
    name: str
    type: Written


def name_of(node: Syntax) -> Name:
    kind = node.type
    if kind == "qualified_identifier":
        scope, last = node.child_by_field_name("scope"), node.children[-1]
        return (*(name_of(scope) if scope else (Part(""),)), *name_of(last))
    if kind in _TEMPLATES:
        listed = node.named_children
        arguments = tuple([_argument(one) for one in listed[-1].named_children])
        return (Part(name_of(listed[0])[-1].name, arguments),)
    if kind in ("dependent_name", "dependent_type", "nested_namespace_specifier"):
        return tuple([part for one in node.named_children for part in name_of(one)]) or UNREAD.name
    if kind == "operator_cast":
        return (Part(f"operator {spelled_type(converted_type(node).type)}"),)
    if kind == "decltype":
        return specifier_type(node).name
    text = spelling(node)
    return (Part(compact(text) if kind in ("operator_name", "destructor_name") else text),)


def compact(name: str) -> str:
    """An operator's or a destructor's name, with no space that it can do without."""
    return re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", " ".join(name.split()))


def last_name(node: Syntax) -> Syntax:
    """The token that a name or a type is known by."""
    while True:
        kind = node.type
        if kind in ("qualified_identifier", "dependent_name", "dependent_type"):
            node = node.children[-1]
        elif kind in _TEMPLATES:
            node = node.children[0]
        elif (kind in CLASS_SPECIFIERS or kind == "type_descriptor") and (
            inner := node.child_by_field_name("name") or node.child_by_field_name("type")
        ):
            node = inner
        else:
            return node


def _argument(node: Syntax) -> Written:
    kind = node.type
    if kind == "type_descriptor":
        return type_of(node)
    if kind in ("number_literal", "true", "false", "identifier", "qualified_identifier"):
        return Written(name_of(node))
    return UNREAD


def type_of(node: Syntax) -> Written:
    """Of a `type_descriptor`, or of anything else with a type and one declarator."""
    return declared(node.child_by_field_name("declarator"), base_type(node), is_entity=False).type


def base_type(node: Syntax, specified: Written | None = None) -> Written:
    """The type that all the declarators of a declaration start from."""
    if specified is None:
        specifier = node.child_by_field_name("type")
        specified = specifier_type(specifier) if specifier else UNREAD
    for child in node.children:
        if child.type == "type_qualifier" and child.text in (b"const", b"constexpr"):
            return replace(specified, is_const=True)
    return specified


@_cached_by_text
def specifier_type(node: Syntax) -> Written:
    kind = node.type
    if kind == "sized_type_specifier":
        words = [word for word in spelling(node).split() if word not in ("int", "const")]
        words = words if "char" in words else [word for word in words if word != "signed"]
        return named(" ".join(sorted(words, key=lambda word: "signed" not in word)) or "int")
    if kind in CLASS_SPECIFIERS or kind == "enum_specifier":
        name = node.child_by_field_name("name")
        return Written(name_of(name)) if name else UNREAD
    if kind == "placeholder_type_specifier":
        return replace(named(AUTO), reference="&&" if b"decltype" in (node.text or b"") else "")
    if kind == "decltype":
        inner = node.named_children
        is_name = inner and inner[0].type in ("identifier", "qualified_identifier")
        return named(TYPE_OF, (Written(name_of(inner[0])),)) if is_name else UNREAD
    return UNREAD if kind == "macro_type_specifier" else Written(name_of(node))


def declared(node: Syntax | None, written: Written, *, is_entity: bool = True) -> Declared:
    """Apply a declarator to a type. With `is_entity`, a function is told from a function type."""
    function = None
    while node is not None and (kind := node.type) not in _NAMES:
        if kind == "operator_cast":
            return converted_type(node)._replace(name=node)
        is_pointer, is_reference = kind in _POINTERS, kind.endswith("reference_declarator")
        is_function = kind.endswith("function_declarator")
        if function and (is_pointer or is_reference or is_function):
            written, function = _function_type(written, function), None
        inner = node.child_by_field_name("declarator")
        if is_pointer:
            written = Written(written.name, written.pointers + 1, written.is_const)
        elif is_function:
            function = node
        elif inner is None:
            if is_reference:
                is_rvalue = node.children[0].type == "&&"
                written = replace(written, reference="&&" if is_rvalue else "&")
            listed = [one for one in node.named_children if one.type != "ms_call_modifier"]
            inner = listed[0] if listed else None
        node = inner
    if node is not None and node.type == "qualified_identifier":
        last = last_name(node)
        if last.type == "operator_cast":
            return converted_type(last)._replace(name=node)
        if last.type == "pointer_type_declarator":  # A pointer to a member.
            return declared(last, _function_type(written, function) if function else written)
    if function and not is_entity:
        return Declared(node, _function_type(written, function), None)
    return Declared(node, written, function)


def converted_type(operator: Syntax) -> Declared:
    return declared(operator.child_by_field_name("declarator"), base_type(operator))


def _function_type(result: Written, function: Syntax) -> Written:
    return named(FUNCTION, (result, *(parameter(one).type for one in parameter_nodes(function))))


def parameter_nodes(function: Syntax) -> list[Syntax]:
    listed = function.child_by_field_name("parameters")
    if listed is None:
        return []
    nodes = [
        one for one in listed.named_children if one.type not in ("variadic_parameter", "ERROR")
    ]
    return [] if len(nodes) == 1 and nodes[0].text == b"void" else nodes


@_cached_by_text
def parameter(node: Syntax) -> Parameter:
    name, written, _ = declared(
        node.child_by_field_name("declarator"), base_type(node), is_entity=False
    )
    return Parameter(spelling(name) if name else "", written)


def template_of(listed: Syntax | None) -> Template:
    return tuple(map(_template_parameter, listed.named_children)) if listed else None


def _template_parameter(node: Syntax) -> TemplateParameter:
    kind = node.type
    if kind == "template_template_parameter_declaration":
        return _template_parameter(node.named_children[-1])
    is_pack = kind.startswith("variadic")
    if "type_parameter" not in kind:
        value = node.child_by_field_name("default_value")
        return TemplateParameter(parameter(node).name, value and _argument(value), is_pack)
    default = node.child_by_field_name("default_type")
    names = [one for one in node.named_children if one != default]
    return TemplateParameter(
        spelling(names[0]) if names else "", default and specifier_type(default), is_pack
    )


def is_constrained(head: bytes, template: Template) -> bool:
    """A template parameter with a default and no name can only be there to fail."""
    has_test = any(one.default and not one.name for one in template or ())
    return template is not None and (has_test or bool(_CONSTRAINT.search(head)))
