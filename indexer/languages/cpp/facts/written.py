"""Names and types as source writes them."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct


class Compact(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False, cache_hash=True):
    """A value that is stored, hashed and compared by its fields."""


class Part(Compact, frozen=True):
    """What stands between two `::`. A name that starts with `::` has an empty first part."""

    name: str
    arguments: tuple[Written, ...] | None = None  # Those in angle brackets.


Name = tuple[Part, ...]
Reference = Literal["", "&", "&&"]


class Written(Compact, frozen=True):
    """A type, or a template's argument."""

    name: Name
    pointers: int = 0  # An array counts as one.
    is_const: bool = False  # Of what the pointers lead to.
    reference: Reference = ""


# Parts that no identifier can be mistaken for.
FUNCTION = "()"  # Its arguments are a function's result, then its parameters.
TYPE_OF = "decltype"  # Its argument names a variable.
AUTO = "auto"
UNREAD = Written((Part("?"),))


def named(name: str, arguments: tuple[Written, ...] | None = None) -> Written:
    return Written((Part(name, arguments),))


def spelled(part: Part) -> str:
    """Its arguments lose their qualifiers, so that `::` only ever separates scopes."""
    if part.arguments is None:
        return part.name
    return f"{part.name}<{', '.join(map(spelled_type, part.arguments))}>"


def spelled_type(written: Written) -> str:
    last = written.name[-1]
    if last.name == FUNCTION and last.arguments:
        result, *parameters = map(spelled_type, last.arguments)
        return f"{result}({', '.join(parameters)})"
    const = "const " if written.is_const else ""
    return f"{const}{spelled(last)}{'*' * written.pointers}{written.reference}"


def joined(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope and name else scope or name
