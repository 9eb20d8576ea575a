"""Types, once their names have been looked up."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from indexer.languages.cpp.facts import nodes

from .channels import Class, Declaration

Sort = Literal[
    "arithmetic",  # Also `void`.
    "enum",
    "class",  # Of the workspace.
    "outside",  # Its name is empty if all that is known is that it is not the workspace's.
    "namespace",  # No type, but it stands before `::` as one does.
    "function",  # Its arguments are the result, then the parameters.
    "parameter",  # Of a template.
    "member",  # `T::name`, where `outer` depends on a parameter.
    "null",
    "braces",  # Its arguments are the types of the items.
    "unknown",
]
# A declared type is a value or a reference. An expression's may be a variable's own object,
# which is an lvalue that cannot be of a subclass.
Category = Literal["", "&", "&&", "object"]

_MAX_SIZE = 80  # A recursive template would double a type at every step.


class Type(Struct, frozen=True, gc=False, cache_hash=True):
    sort: Sort
    name: str = ""
    pointers: int = 0
    is_const: bool = False
    category: Category = ""
    declaration: Class | None = None
    arguments: tuple[Type, ...] = ()
    outer: Type | None = None  # The template's instance that it is nested in.
    is_dependent: bool = False
    is_guess: bool = False  # It rests on a choice that source did not decide.
    is_literal: bool = False
    size: int = 1

    @property
    def is_open(self) -> bool:
        """Whether it could be any type at all."""
        return self.sort in ("unknown", "parameter", "member")

    @property
    def may_be_derived(self) -> bool:
        """Whether its object could be of a subclass."""
        return self.category in ("&", "&&")

    @property
    def is_lvalue(self) -> bool:
        return self.category in ("&", "object")


class Entity(Struct, frozen=True, gc=False, cache_hash=True):
    """A declaration that a lookup found."""

    declaration: Declaration
    owner: Type | None = None  # The class that it is a member of, with its template's arguments.


def arithmetic(name: str) -> Type:
    return Type("arithmetic", name)


UNKNOWN = Type("unknown")
OUTSIDE = Type("outside")
VOID, BOOL, CHAR, INT = map(arithmetic, ("void", "bool", "char", "int"))
LONG, SIZE = arithmetic("long"), arithmetic("unsigned long")
ZERO = replace(INT, is_literal=True)  # It is also a null pointer.
C_STRING = Type("arithmetic", "char", 1, is_const=True)
STRING_LITERAL = replace(C_STRING, is_literal=True)  # An array, unless it is passed by value.

CONSTANTS = {
    nodes.UNKNOWN: UNKNOWN,
    nodes.NULL: Type("null"),
    nodes.ZERO: ZERO,
    nodes.INT: INT,
    nodes.UNSIGNED: arithmetic("unsigned"),
    nodes.LONG: LONG,
    nodes.SIZE: SIZE,
    nodes.FLOAT: arithmetic("float"),
    nodes.DOUBLE: arithmetic("double"),
    nodes.CHAR: CHAR,
    nodes.BOOL: BOOL,
    nodes.STRING: STRING_LITERAL,
}

# From the lowest rank to the highest, each with its other names on 64-bit Linux.
_ARITHMETIC = {
    "void": "",
    "bool": "_Bool",
    "char": "",
    "signed char": "int8_t",
    "unsigned char": "uint8_t u_char",
    "short": "int16_t",
    "unsigned short": "uint16_t u_short",
    "char8_t": "",
    "char16_t": "",
    "char32_t": "",
    "wchar_t": "",
    "int": "int32_t pid_t",
    "unsigned": "uint32_t u_int socklen_t mode_t",
    "long": "int64_t ssize_t ptrdiff_t intptr_t intmax_t off_t time_t Py_ssize_t streamsize",
    "unsigned long": "uint64_t size_t uintptr_t uintmax_t u_long",
    "long long": "",
    "unsigned long long": "",
    "float": "",
    "double": "",
    "long double": "",
}
RANKS = {name: rank for rank, name in enumerate(_ARITHMETIC)}
BUILT_IN = {
    alias: arithmetic(name) for name, more in _ARITHMETIC.items() for alias in (name, *more.split())
} | {"nullptr_t": Type("null")}


def applied(template: Type, arguments: tuple[Type, ...], outer: Type | None = None) -> Type:
    parts = (*arguments, outer) if outer else arguments
    size = 1 + sum([part.size for part in parts])
    if size > _MAX_SIZE:
        return UNKNOWN
    is_dependent = template.sort == "parameter" or any(part.is_dependent for part in parts)
    return replace(template, arguments=arguments, outer=outer, is_dependent=is_dependent, size=size)


def qualified(base: Type, pointers: int, is_const: bool, category: Category) -> Type:
    """What `const T*&` is, for the `T` in `base`."""
    if not (pointers or is_const or category):
        return base
    is_const = base.is_const or (is_const and not base.pointers and not base.category)
    category = "&" if base.category == "&" else category
    return replace(base, pointers=base.pointers + pointers, is_const=is_const, category=category)


def plain(type_: Type) -> Type:
    """The type as a value, as `auto` takes it."""
    if type_.category or (type_.is_const and not type_.pointers) or type_.is_literal:
        is_const = type_.is_const and bool(type_.pointers)
        return replace(type_, category="", is_const=is_const, is_literal=False)
    return type_


def core(type_: Type) -> Type:
    """Without its pointers and qualifiers."""
    if type_.pointers or type_.is_const or type_.category or type_.is_guess:
        return replace(type_, pointers=0, is_const=False, category="", is_guess=False)
    return type_


def pointee(pointer: Type) -> Type:
    return replace(pointer, pointers=pointer.pointers - 1, category="&")


def pointer_to(type_: Type) -> Type:
    return replace(type_, pointers=type_.pointers + 1, category="", is_literal=False)


def guessed(type_: Type, is_guess: bool = True) -> Type:
    return replace(type_, is_guess=True) if is_guess and not type_.is_guess else type_


def involves_workspace(type_: Type) -> bool:
    """Whether outside code that is given one could hand back an object of the workspace's."""
    if type_.sort in ("arithmetic", "enum", "null"):
        return False
    return type_.sort not in ("outside", "braces") or any(map(involves_workspace, type_.arguments))
