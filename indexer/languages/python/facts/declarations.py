"""What an installed module declares: its Facts without any function's body.

A type is kept as it was written, and parsed only if the resolver comes to need it. Few ever are.
"""

from __future__ import annotations

from typing import Literal, final

from msgspec import Struct


class _Record(Struct, array_like=True, gc=False, tag_field="tag"):
    pass


class Parameter(Struct, array_like=True, gc=False):
    name: str
    kind: Literal["positional", "keyword", "*", "**"]
    annotation: str = ""
    has_default: bool = False


class Signature(Struct, array_like=True, gc=False):
    parameters: tuple[Parameter, ...]
    returns: str
    type_parameters: tuple[str, ...] = ()  # A variadic one keeps its `*`.
    is_async: bool = False


@final
class Function(_Record, tag=0):
    signatures: tuple[Signature, ...]  # Its overloads, or else its only one.
    kind: Literal["function", "classmethod", "staticmethod", "property"] = "function"
    is_overloaded: bool = False
    manager: str = ""  # The class of context manager that a decorator makes of its generator.


@final
class Class(_Record, tag=1):
    bases: tuple[str, ...]
    members: dict[str, Member]
    type_parameters: tuple[str, ...] = ()
    computes_names: bool = False  # It fetches its own attributes by names that are not written.


@final
class Variable(_Record, tag=2):
    """A variable, an alias of a type, or a field that `__init__` assigns."""

    annotation: str = ""
    alias: str = ""  # Its value, if that may be a type.
    callee: str = ""  # The dotted name whose call is its value.
    type_parameters: tuple[str, ...] = ()


@final
class Import(_Record, tag=3):
    module: str
    level: int = 0
    name: str = ""  # Empty for the module itself.


Member = Function | Class | Variable | Import


class Declarations(Struct, gc=False):
    members: dict[str, Member] = {}
    stars: list[Import] = []
    exported: frozenset[str] | None = None  # `__all__`, if all of it is written out.
    # What its code may call a method by. Only a module with classes has these.
    words: frozenset[str] = frozenset()  # Attributes and strings.
    prefixes: tuple[str, ...] = ()  # Of the names that it builds, as with `"clean_%s"`.
    suffixes: tuple[str, ...] = ()
