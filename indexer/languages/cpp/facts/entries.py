"""A file's declarations and directives.

Invariant: a Spec holds no position and no code, so moving or rewriting a body leaves it equal.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from indexer.languages.cpp.facts.written import Compact, Name, Written

# What a class's special members are looked up under. No identifier is spelled like one.
CONSTRUCTORS, DESTRUCTOR, CONVERSIONS, FIELDS = "<constructor>", "~", "<conversion>", "<fields>"

Trait = Literal[
    "const",
    "constrained",  # By `enable_if` or `requires`, so it may drop out of its overload set.
    "constructor",
    "conversion",
    "defaulted",
    "defined",
    "deleted",
    "destructor",
    "explicit",
    "friend",
    "pure",
    "rvalue",
    "static",
    "variadic",
    "virtual",
]


class TemplateParameter(Compact, frozen=True):
    name: str
    default: Written | None = None
    is_pack: bool = False


Template = tuple[TemplateParameter, ...] | None  # It is empty for `template <>`.


class _Spec(Compact, frozen=True, tag_field="tag"):
    pass


class Function(_Spec, frozen=True, tag=0):
    name: str
    result: Written | None
    parameters: tuple[Written, ...] = ()  # Without a pack.
    required: int = 0
    traits: tuple[Trait, ...] = ()
    qualifier: Name = ()
    template: Template = None
    pattern: tuple[Written, ...] | None = None  # The arguments that it is specialised for.


class Class(_Spec, frozen=True, tag=1):
    name: str
    bases: tuple[Written, ...] = ()
    template: Template = None
    pattern: tuple[Written, ...] | None = None
    qualifier: Name = ()
    is_defined: bool = True


class Variable(_Spec, frozen=True, tag=2):
    """Also a field or an enumerator."""

    name: str
    type: Written
    is_static: bool = False
    qualifier: Name = ()
    is_mutable: bool = False


class Alias(_Spec, frozen=True, tag=3):
    """Another name for a type or a namespace."""

    name: str
    type: Written
    template: Template = None


class Enum(_Spec, frozen=True, tag=4):
    name: str
    is_scoped: bool = False


class Namespace(_Spec, frozen=True, tag=5):
    name: str  # Empty if it is anonymous.
    is_inline: bool = False


class Using(_Spec, frozen=True, tag=6):
    target: Name
    is_directive: bool = False  # `using namespace`.


class Fields(_Spec, frozen=True, tag=7):
    """A class's fields, in the order in which braces fill them."""

    names: tuple[str, ...]


class MacroUse(_Spec, frozen=True, tag=8):
    """A macro where a declaration could stand."""

    name: str
    text: str  # With its arguments.
    has_body: bool = False  # Braces follow, as in `TEST(A, B) { ... }`.
    test_name: str = ""


class Lambda(_Spec, frozen=True, tag=9):
    outer: int  # Which earlier lambda of the same code holds it, or -1.


class Stray(_Spec, frozen=True, tag=10):
    """Code that belongs to no definition, such as a macro's arguments."""


Spec = (
    Function
    | Class
    | Variable
    | Alias
    | Enum
    | Namespace
    | Using
    | Fields
    | MacroUse
    | Lambda
    | Stray
)


class Entry(Struct, array_like=True, omit_defaults=True, gc=False):
    """A declaration in its place."""

    spec: Spec
    line: int
    end_line: int
    code: bytes = b""  # Its encoded nodes.
    signature: str = ""
    comment: str = ""
    entries: list[Entry] = []  # Its members, or the classes and lambdas in its code.


class Include(Compact, frozen=True):
    name: str
    is_angled: bool
    line: int


class Macro(Struct, array_like=True, omit_defaults=True, gc=False):
    name: str
    parameters: tuple[str, ...] | None  # A variadic one ends in `...`.
    body: str
    line: int
    end_line: int
    code: bytes = b""
    comment: str = ""
    removed_at: int = 0  # The line of its `#undef`.


class Branch(Compact, frozen=True):
    """The lines between two of `#if`, `#elif`, `#else` and `#endif`. An outer one comes first."""

    line: int
    end_line: int
    conditions: tuple[str, ...]  # All that must hold, with those of the branches around it.


class Facts(Struct, gc=False):
    is_c: bool = False  # So it has no overloads, operators or constructors.
    line_starts: bytes = b""  # Nodes give their places as offsets. These turn them into lines.
    includes: list[Include] = []
    macros: list[Macro] = []
    branches: list[Branch] = []
    entries: list[Entry] = []
    removals: list[tuple[str, int]] = []  # The name and line of each `#undef` that always holds.
