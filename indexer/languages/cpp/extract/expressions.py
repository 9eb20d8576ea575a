"""Turn expressions into nodes."""

import re

from indexer.languages.cpp.extract.code import Code, handles
from indexer.languages.cpp.extract.declarators import (
    compact,
    last_name,
    name_of,
    specifier_type,
    type_of,
)
from indexer.languages.cpp.extract.grammar import Syntax, spelling
from indexer.languages.cpp.extract.mends import OPERATOR_STAND_IN
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import BOOL, INT, THIS, UNKNOWN, Ref, plain_name
from indexer.languages.cpp.facts.written import FUNCTION, Name, Part, Written

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_NAMES = frozenset({"identifier", "qualified_identifier", "template_function", "operator_name"})
_LOGICAL = frozenset({"&&", "||", "and", "or", "!", "not"})
_CONSTANTS = {
    "true": BOOL,
    "false": BOOL,
    "null": nodes.NULL,
    "this": THIS,
    "raw_string_literal": nodes.STRING,
}
_NAME_IN_QUOTES = re.compile(rb'"([A-Za-z_][\w.]{0,80})"')
# The grammar takes the declaration `void (*p)()` for a cast and a call.
_POINTER_DECLARED = re.compile(rb"(?:void|int|bool|char|long|float|double)\s*\(\s*\*\s*(\w+)\s*\)")
_ANY_FUNCTION = Written((Part(FUNCTION),), pointers=1)
_STAND_IN = OPERATOR_STAND_IN.decode()


@handles(*_CONSTANTS)
def _constant(code: Code, syntax: Syntax) -> Ref:
    return _CONSTANTS[syntax.type]


@handles("number_literal")
def _number(code: Code, syntax: Syntax) -> Ref:
    text = (syntax.text or b"").lower()
    if text.isdigit() and len(text) < 10:
        return nodes.ZERO if text == b"0" else INT
    if b"." in text or (b"e" in text and b"x" not in text):
        return {b"f": nodes.FLOAT, b"l": UNKNOWN}.get(text[-1:], nodes.DOUBLE)
    if b"ll" in text or (len(text) > 9 and b"l" not in text):
        return UNKNOWN  # Its type depends on its size.
    if b"u" in text:
        return nodes.SIZE if b"l" in text else nodes.UNSIGNED
    return nodes.LONG if b"l" in text else INT


@handles("char_literal")
def _character(code: Code, syntax: Syntax) -> Ref:
    return nodes.CHAR if (syntax.text or b"").startswith(b"'") else UNKNOWN


@handles("string_literal")
def _string(code: Code, syntax: Syntax) -> Ref:
    name = _NAME_IN_QUOTES.match(code.file.text.source, code.base + syntax.start_byte)
    return code.add(nodes.Text(name[1].decode())) if name else nodes.STRING


@handles("concatenated_string")
def _strings(code: Code, syntax: Syntax) -> Ref:
    return nodes.STRING


@handles("sizeof_expression", "alignof_expression", "offsetof_expression")
def _size(code: Code, syntax: Syntax) -> Ref:
    code.read(syntax.child_by_field_name("value"))
    return nodes.SIZE


@handles("identifier")
def _identifier(code: Code, syntax: Syntax) -> Ref:
    name = spelling(syntax)
    if (local := code.locals.get(name)) is not None:
        return local
    base = code.base
    return code.add(nodes.Named((Part(name),), base + syntax.start_byte, base + syntax.end_byte))


@handles("qualified_identifier", "template_function")
def _qualified(code: Code, syntax: Syntax) -> Ref:
    start = code.base + last_name(syntax).start_byte
    return code.add(nodes.Named(name_of(syntax), start, code.base + syntax.end_byte))


@handles("parenthesized_expression", "comma_expression", "parameter_pack_expansion")
def _last(code: Code, syntax: Syntax) -> Ref:
    refs = code.read_all(syntax)
    return refs[-1] if refs else UNKNOWN


@handles("field_expression")
def _field(code: Code, syntax: Syntax) -> Ref:
    parts = syntax.children
    if parts[1].type == ".*":
        code.read(parts[0])
        return _identifier(code, parts[-1])
    name = spelling(last_name(parts[-1]))
    return code.add(nodes.Member(code.read(parts[0]), parts[1].type == "->", name))


@handles("call_expression")
def _call(code: Code, syntax: Syntax) -> Ref:
    parts = syntax.children
    callee, listed, base = parts[0], parts[-1], code.base
    end, kind, is_bare = base + syntax.end_byte, callee.type, True
    inner = callee.named_children if kind == "parenthesized_expression" else []
    if len(inner) == 1 and (inner[0].type in _NAMES or _is_field(inner[0])):
        callee, kind, is_bare = inner[0], inner[0].type, False
    if kind == "field_expression":
        fields = callee.children
        receiver, is_arrow = code.read(fields[0]), fields[1].type == "->"
        name, start = _callee_name(code, fields[-1])
        arguments = _arguments(code, listed)
        return code.add(nodes.MethodCall(receiver, is_arrow, name, arguments, start, end))
    if kind in _NAMES:
        name, start = _callee_name(code, callee)
        first, arguments = name[0], _arguments(code, listed)
        if first.name in _CASTS and first.arguments and arguments:
            return code.add(nodes.Cast(first.arguments[0], arguments[0]))
        if len(name) == 1 and (local := code.locals.get(first.name)) is not None:
            return code.add(nodes.ValueCall(local, first.name, arguments, start, end))
        return code.add(nodes.Call(name, arguments, start, end, is_bare))
    if kind == "primitive_type":
        refs = code.read_all(listed)
        return code.add(nodes.Cast(specifier_type(callee), refs[0] if refs else UNKNOWN))
    if kind == "call_expression" and (pointer := _POINTER_DECLARED.fullmatch(callee.text or b"")):
        code.bind(pointer[1].decode(), code.add(nodes.Local("", _ANY_FUNCTION, "none")))
        return code.locals[pointer[1].decode()]
    value = code.read(callee)
    return code.add(
        nodes.ValueCall(value, "", _arguments(code, listed), base + listed.start_byte, end)
    )


def _is_field(syntax: Syntax) -> bool:
    return syntax.type == "field_expression" and syntax.children[1].type != ".*"


def _callee_name(code: Code, syntax: Syntax) -> tuple[Name, int]:
    if syntax.type in ("identifier", "field_identifier"):
        name, last = plain_name(spelling(syntax)), syntax
    else:
        name, last = name_of(syntax), last_name(syntax)
    start = code.base + last.start_byte
    if name[-1].name.startswith(_STAND_IN):
        written = code.file.text.phrase(start, code.base + last.end_byte)
        name = (*name[:-1], Part(compact(written)))
    return name, start


def _arguments(code: Code, listed: Syntax) -> nodes.Arguments:
    children = listed.named_children
    refs = [code.read(child) for child in children]
    is_open = listed.has_error or (children and children[-1].type == "parameter_pack_expansion")
    return None if is_open else refs


@handles("binary_expression", "assignment_expression")
def _binary(code: Code, syntax: Syntax) -> Ref:
    parts = syntax.children
    if len(parts) != 3:
        code.read_all(syntax)
        return UNKNOWN
    symbol = parts[1].type
    left, right = code.read(parts[0]), code.read(parts[2])
    if symbol in _LOGICAL:
        return BOOL
    if (code.file.is_c and symbol != "=") or (left < THIS and right < THIS):
        is_wider = nodes.DOUBLE <= right < left < THIS  # Numbers are listed from narrow to wide.
        result = right if is_wider else left
        return (
            BOOL if symbol in nodes.COMPARISONS else INT if result in (nodes.CHAR, BOOL) else result
        )
    return _operator(code, symbol, [left, right], parts[1], syntax)


@handles("unary_expression", "pointer_expression", "update_expression")
def _unary(code: Code, syntax: Syntax) -> Ref:
    first, last = syntax.children[0], syntax.children[-1]
    token, operand = (last, first) if first.is_named else (first, last)
    symbol, ref = token.type, code.read(operand)
    if symbol in _LOGICAL and (code.file.is_c or operand.type != "identifier"):
        return BOOL
    if ref < THIS or (code.file.is_c and symbol not in "*&"):
        return INT if ref in (nodes.CHAR, BOOL) else ref
    return _operator(code, symbol, [ref, INT] if first.is_named else [ref], token, syntax)


@handles("subscript_expression")
def _subscript(code: Code, syntax: Syntax) -> Ref:
    parts = syntax.children
    whole = code.read(parts[0])
    indices = code.read_all(parts[1]) if parts[1].is_named else [code.read(parts[2])]
    return _operator(code, "[]", [whole, *indices], parts[1], syntax)


def _operator(code: Code, symbol: str, operands: list[Ref], token: Syntax, whole: Syntax) -> Ref:
    base = code.base
    return code.add(
        nodes.Operator(symbol, operands, base + token.start_byte, base + whole.end_byte)
    )


@handles("conditional_expression")
def _conditional(code: Code, syntax: Syntax) -> Ref:
    refs = code.read_all(syntax)
    return code.add(nodes.Either(refs[-2], refs[-1])) if len(refs) > 1 else UNKNOWN


@handles("cast_expression")
def _cast(code: Code, syntax: Syntax) -> Ref:
    descriptor, value = syntax.named_children[0], syntax.named_children[-1]
    written = type_of(descriptor)
    if value.type == "parenthesized_expression" and written == Written(written.name):
        # The grammar cannot tell `(T)(x)` from `(f)(x)`.
        start, end = code.base + last_name(descriptor).start_byte, code.base + syntax.end_byte
        arguments = [code.read(value)]
        if (local := code.locals.get(written.name[0].name)) is not None:
            return code.add(nodes.ValueCall(local, written.name[0].name, arguments, start, end))
        return code.add(nodes.Cast(written, arguments[0]))
    return code.add(nodes.Cast(written, code.read(value)))


@handles("initializer_list")
def _braces(code: Code, syntax: Syntax) -> Ref:
    items, fields = [], []
    for child in syntax.named_children:
        field = ""
        if child.type == "initializer_pair":
            parts = child.named_children
            child = parts[-1]
            field = spelling(parts[0]).lstrip(". ") if parts[0].type.startswith("field") else ""
        items.append(code.read(child))
        fields.append(field)
    return code.add(nodes.Braces(items, fields if any(fields) else []))


@handles("compound_literal_expression", "new_expression")
def _construction(code: Code, syntax: Syntax) -> Ref:
    specifier = syntax.child_by_field_name("type")
    if specifier is None:
        return UNKNOWN
    is_new = syntax.type == "new_expression"
    listed = syntax.child_by_field_name("arguments" if is_new else "value")
    code.read(syntax.child_by_field_name("placement"))
    code.read(syntax.child_by_field_name("declarator"))
    is_cast = specifier.type == "type_descriptor"
    written = type_of(specifier) if is_cast else specifier_type(specifier)
    is_braced = listed is not None and listed.type == "initializer_list"
    arguments = [code.read(listed)] if is_braced else code.read_all(listed)
    start, end = code.base + last_name(specifier).start_byte, code.base + syntax.end_byte
    return code.add(nodes.Construct(written, arguments, is_braced, is_new, start, end))


@handles("delete_expression")
def _delete(code: Code, syntax: Syntax) -> Ref:
    operand = _last(code, syntax)
    code.add(nodes.Delete(operand, code.base + syntax.start_byte, code.base + syntax.end_byte))
    return UNKNOWN
