"""Rewrite what the grammar cannot parse: mostly macros, which may stand anywhere.

Invariant: a mend keeps every offset. The calls in what it takes out are found by `loose`.
"""

import re
from collections.abc import Callable, Iterator

from indexer.languages.cpp.extract.text import (
    MACRO_WORD,
    Span,
    after_angles,
    after_parentheses,
    argument_spans,
    blanked,
)

_BUILT_IN_ATTRIBUTES = rb"__attribute__|__declspec|alignas|_Alignas|__extension__|__asm__|__asm"
_MACRO = re.compile(rb"\b(?:%s|(?:%s)\b)" % (MACRO_WORD, _BUILT_IN_ATTRIBUTES))
_IS_ATTRIBUTE = re.compile(_BUILT_IN_ATTRIBUTES).fullmatch
_TOKEN = re.compile(
    rb"operator\b\s*(?:\(\s*\))?[^(]*|\[\[.*?\]\]|~\s*\w+|\w+|::|->|\S",
    re.DOTALL,
)
_SPECIFIERS = frozenset(
    b"static inline extern virtual explicit friend constexpr consteval constinit typedef mutable"
    b" thread_local register template using __inline __inline__ __forceinline".split()
)
_QUALIFIERS = frozenset(b"const volatile restrict __restrict typename final override".split())
_CLASS_KEYS = frozenset(b"class struct union enum".split())
_BUILT_IN_TYPES = frozenset(
    b"void bool char short int long float double signed unsigned auto".split()
)
_NEXT = re.compile(
    rb"(?:\s|(?:const|volatile)\b)*+(~|\[\[|::|\w+)?(\s*(?:const\b\s*)?(?:::|.))?", re.S
)

_BEFORE_A_STATEMENT = rb"(?=[ \t]*\n\s*(?:[A-Za-z_~}]|\Z))"
_PARENTHESISED = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_BEFORE_A_TYPE = (
    rb"(?:const|static|extern|inline|typedef|struct|union|enum|class|volatile|register|virtual"
    rb"|return|case|else|do|new|sizeof)\b"
)
_KEYWORD = rb"(?:%s|(?:signed|unsigned|long|short|constexpr|mutable)\b)" % _BEFORE_A_TYPE
_TAKEN_OUT = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rb"[;{}]\s*((?:(?:Py_)?%s%s\s*)+)" % (MACRO_WORD, _BEFORE_A_STATEMENT),
        rb"\b(%s)\s+(?=(?:static|constexpr|inline|auto)\b)" % MACRO_WORD,
        rb"[;{}]\s*(%s)\s*(?=\{)" % MACRO_WORD,
        rb"[;{}]\s*(\w+_\w+)\s+(?=(?:bool|int|char|auto|const|size_t)\b)",
        rb"[;{}]\s*(?!%s)(\w+)\s+(?=(?:unsigned|char|int)\b)" % _KEYWORD,
        # A qualifier inside a type: `char FAR *`, `(WINAPI *f)(`, `z_const`.
        rb"\b(?!%s)\w+\s+(?:const\s+)?(%s)\s*(?=\*)" % (_BEFORE_A_TYPE, MACRO_WORD),
        rb"\*\s*(%s)\s*(?=\*)" % MACRO_WORD,
        rb"\(\s*(%s)\s*(?=\*\s*\w*\s*\)\s*\()" % MACRO_WORD,
        rb"\b(\w+_const)\s+(?=\w)",
        rb"\}\s*(%s)\s+(?=\w+\s*;\Z)" % MACRO_WORD,
        rb"(=\s*delete)\s*;",
        rb"\b(Py(?:Var)?Object_HEAD_INIT\s*%s)(?!\s*,)" % _PARENTHESISED,
        rb'""\s*((?:\w+\s*)+)(?=""|[,)])',  # "%" PRId64
        rb'\b(%s)\s*(?="")' % MACRO_WORD,
        rb"\bnew\s+[\w:<> ]+?(\*+)\s*[\[(]",
        rb"\bnew\s+(const)\b",
        rb"\bdelete\s*(\[\s*\])",
        rb"\w\s*(=\s*\{\s*\})(?=\s*[,)])",
        rb"\b(typename|template)\b(?!\s*<)(?=\s*[\w:]+\s*(?:<|::))",
        rb"\b((?:__)?asm(?:__)?\s*\w*\s*%s)" % _PARENTHESISED,
        rb"\b(__attribute__\s*%s|__extension__)" % _PARENTHESISED,
    )
]
# A macro as a statement, which brings its own semicolon or is the head of a loop.
_UNENDED = re.compile(
    rb"(?<=[;{}\n])\s*+(?!(?:if|for|while|switch|catch|return|else)\b)\w++[ \t]*%s"
    rb"(?=[ \t]*\n\s*(?!else\b)[A-Za-z_~}{]| \{)[ \t]*?(\s)" % _PARENTHESISED
)
# A macro that makes a type or a field's name out of a word: `LIST_OF(item) *all`.
_WRAPPED = re.compile(
    rb"(?:(?<=\.)|(?:^|[;{}(,]|\bconst|\bstatic)\s*)(%s\()\w+(\))(?=\s*(?:=[^=]|[*&]+\s*[\w)]|\w))"
    % MACRO_WORD
)
# The grammar expects a fold expression after `(a = b,`.
_ASSIGNMENT_BEFORE_COMMA = re.compile(rb"([?:(]\s*\(\s*\w+\s*)=(?!=)(?=[^;{]{0,200},)")
_TABLE_INSIDE = re.compile(rb"\s*\{\s*\{[^;]*\}\s*\)\Z")
_REFERENCE_IN_PARENTHESES = re.compile(
    rb"[;{}]\s*(?!return\b)(?:const\s+)?[\w:<>]+\s*&\s*\w+\s*(%s)\s*(?=;)" % _PARENTHESISED
)
_OWN_MEMBER = re.compile(rb"\s*(?:\w+::)*(\w+)(?:<[^()]*>)?::~?\1\s*\(")  # It has no type.
_KEYWORD_LITERAL = re.compile(rb'"" *_\w+(?=\s*=[^=])')  # `"name"_a = 1`
_POINTER_TO_MEMBER = re.compile(rb"->\*|(?<=[\w)\]])\.\*")
_MEMBER_POINTER_TYPE = re.compile(rb"((?:\w+(?:<[^<>()]*>)?::)+)\s*\*")
_OPERATOR_CALL = re.compile(rb"\boperator\s*(?:\(\s*\)|\[\s*\]|[^\w\s(]+|[\w\s*&:]+?)\s*(?=\()")
_TAKES_TYPES = re.compile(rb"\b(?:%s|va_arg|offsetof|\w+_(?:of|entry))\s*\(" % MACRO_WORD)
_IS_NO_EXPRESSION = re.compile(
    rb"\s*(?:unsigned|signed|const|struct|union|enum|class|typename|long|short|int|char|bool|float"
    rb"|double|void|auto|return|goto|break|continue)\b(?!\s*\()|\s*[\w:<>]+[\s*&]*[*&>]\s*\Z"
    rb"|\s*[^\w\s\"']+\s*\Z|\s*(?!new\b)[\w:<>]+(?:\s+\w+)+\s*\Z|[^{]*;|\s*\Z"
)
OPERATOR_STAND_IN = b"operator_"  # Padded with `_`. The grammar cannot read `a.operator=(b)`.


def tidied(text: bytes, head: int, class_name: bytes) -> bytes:
    """Take the attribute macros out of a declaration's first `head` bytes."""
    if not _MACRO.search(text, 0, head):
        return text
    return blanked(text, _attributes(text, 0, head, class_name, _MACRO.fullmatch))


def mended(text: bytes, head: int, class_name: bytes) -> Iterator[bytes]:
    """Ever bolder versions of a piece that has errors. Its body, if any, starts at `head`."""
    text = blanked(text, (m.span(1) for pattern in _TAKEN_OUT for m in pattern.finditer(text)))
    text = _KEYWORD_LITERAL.sub(lambda m: b"_".ljust(len(m[0])), text)
    text = _POINTER_TO_MEMBER.sub(lambda m: b",".ljust(len(m[0])), text)
    text = blanked(text, (m.span(1) for m in _MEMBER_POINTER_TYPE.finditer(text)))
    text = blanked(text, (m.span(n) for m in _WRAPPED.finditer(text) for n in (1, 2)))
    body = _OPERATOR_CALL.sub(lambda m: OPERATOR_STAND_IN.ljust(len(m[0]), b"_"), text[head:])
    body = _ASSIGNMENT_BEFORE_COMMA.sub(rb"\1,", body)
    body = _with_plain_references(body)
    body = _UNENDED.sub(lambda m: m[0][:-1] + b";", body)
    yield (text := _without_type_arguments(text[:head] + body))
    for is_macro in (_MACRO.fullmatch, bool):
        text = blanked(text, list(_attributes(text, 0, head, class_name, is_macro, deep=True)))
        yield text
    yield _simplified(text[:head]) + text[head:]


def _attributes(
    text: bytes,
    at: int,
    end: int,
    class_name: bytes,
    is_macro: Callable[[bytes], object],
    *,
    deep: bool = False,
) -> Iterator[Span]:
    """The words that stand where a declaration has no room for one. `deep` looks at parameters.

    A declaration has a type, then a name, then perhaps parameters. `seen` counts these.
    """
    seen, previous, is_class = 0, b"", False
    while token := _TOKEN.search(text, at, end):
        word, at = token[0], token.end()
        if word in (b"=", b":", b"{", b"->") or word == b"requires":
            return
        if word == b"<":
            at = after_angles(text, token.start(), end) or end
        elif word == b"(":
            at = after_parentheses(text, token.start(), end) or end
            for start, stop in argument_spans(text, token.start(), at) if deep else ():
                yield from _attributes(text, start, stop, b"", is_macro)
            seen = 1 if previous == b"decltype" else 3
        elif word == b"[":
            at = text.find(b"]", at, end) + 1 or end
        elif word == b"," or word in _BUILT_IN_TYPES:
            seen = 1
        elif word in _CLASS_KEYS:
            is_class = text[end : end + 1] == b"{" and not seen
        elif not word[-1:].isalnum() and word[-1:] != b"_":
            seen = 2 if word.startswith(b"operator") else seen
        elif word in _SPECIFIERS or word in _QUALIFIERS or word in (b"noexcept", b"throw", b"try"):
            pass
        elif previous == b"::" or word == b"decltype":
            seen = seen or 1
        else:
            opens = text[at:end].lstrip()[:1] == b"("
            after = (after_parentheses(text, at, end) if opens else 0) or at
            role = is_macro(word) and _role(text, word, after, end, seen, opens, class_name)
            if role == "type":  # As in `API(int) f()`.
                yield from ((token.start(), text.index(b"(", at) + 1), (after - 1, after))
                seen, at = 1, after
            elif role == "attribute" or (role == "before a name" and is_class):
                yield token.start(), after
                at = after
                continue
            else:
                seen = max(seen, min(seen + 1, 2))
        previous = word


def _role(
    text: bytes,
    word: bytes,
    after: int,
    end: int,
    seen: int,
    has_arguments: bool,
    class_name: bytes,
) -> str:
    following = _NEXT.match(text, after, end)
    assert following
    name, mark = following[1] or b"", (following[2] or b"").lstrip()
    if _IS_ATTRIBUTE(word) or seen == 3:
        return "attribute"
    if seen == 2:
        return "attribute" if not name or _MACRO.fullmatch(name) else ""
    if not name or name in (b"::", b"final", b"override", b"noexcept"):
        return ""
    if seen == 1:
        is_annotated_name = _MACRO.fullmatch(name) and (has_arguments or not _MACRO.fullmatch(word))
        return "" if is_annotated_name else "attribute"
    if name == b"operator":
        return "attribute" if mark[-1:].isalpha() or mark[-1:] == b"_" else ""
    if _OWN_MEMBER.match(text, after, end):
        return "attribute"
    starts_type = (
        name in _SPECIFIERS or name in _BUILT_IN_TYPES or name in (b"~", b"[[", class_name)
    )
    if starts_type or mark[-1:].isalpha() or mark[-1:] in (b"*", b"&", b"_"):
        return "attribute"
    if mark[-1:] in (b"<", b":") and re.match(
        rb"[^(]*[\w>*&][\s*&]+~?\w", text[following.start(1) : end]
    ):
        return "attribute"
    return "type" if has_arguments else "before a name"


def _with_plain_references(body: bytes) -> bytes:
    """Write `T& x(a.b);`, which the grammar cannot read, as `T& x = a.b;`."""
    out = bytearray(body)
    for found in _REFERENCE_IN_PARENTHESES.finditer(body):
        out[found.start(1)], out[found.end(1) - 1] = b"= "
    return bytes(out)


def _without_type_arguments(text: bytes) -> bytes:
    """Put a 0 for each argument of a macro that is a type, an operator or a statement."""
    out = bytearray(text)
    for use in _TAKES_TYPES.finditer(text):
        end = after_parentheses(text, use.end() - 1, min(len(text), use.end() + 4000))
        if not end or out[use.start()] == 32:
            continue
        if _TABLE_INSIDE.match(text, use.end(), end):  # The table stands in for the macro.
            out[use.start() : use.end()], out[end - 1] = b" " * len(use[0]), 32
            continue
        for start, stop in argument_spans(text, use.end() - 1, end):
            if stop > start and _IS_NO_EXPRESSION.match(text, start, stop):
                out[start:stop] = b"0".ljust(stop - start)
    return bytes(out)


def _simplified(head: bytes) -> bytes:
    """Keep only the outline of a head: no expressions, and no templates inside templates."""
    out = bytearray(head)
    for use in re.finditer(rb"\b(?:decltype|noexcept|explicit|sizeof|%s)\s*\(" % MACRO_WORD, head):
        if (end := after_parentheses(head, use.end() - 1, len(head))) and out[use.start()] != 32:
            is_kept = use[0].startswith((b"noexcept", b"explicit"))
            out[use.start() : end] = (use[0][:-1] if is_kept else b"_").ljust(end - use.start())
    head, at = bytes(out), 0
    while opener := re.compile(rb"(?<!operator)(?<!<)<").search(head, at):
        at = after_angles(head, opener.start(), len(head)) or opener.end()
        inner = opener.end()
        while (inner := head.find(b"<", inner, at)) > 0:
            end = after_angles(head, inner, at) or inner + 1
            out[inner:end] = b" " * (end - inner)
            inner = end
    return bytes(out)
