"""What one file defines and does."""

from typing import Literal

from msgspec import Struct

from indexer.graph.sites import Sites
from indexer.languages.python.facts.nodes import ABSENT, Import, Node, Ref
from indexer.vocabulary import Access, ChunkKind, ImportTime, Position, Trait

MODULE = "<module>"

Action = Literal[
    "call",  # `ref` is the Call.
    "decorate",  # `ref` is the Call that applies the decorator.
    "name",  # `ref` is a name used as a value.
    "read",  # `ref` is an Attribute used as a value.
    "write",  # `ref` is an Attribute, and `other` is assigned to it.
    "erase",  # `ref` is an Attribute under `del`.
    "operator",  # The site's name is a special method of `ref`, and `other` its arguments' tuple.
    "with",
    "iteration",
    "raise",
    "delete",
    "subclass",  # `ref` is the Definition of a class.
    "string",  # `ref` is a Text that may name a template or a definition.
]

# How a callee is written: `f`, `x.f`, `<expression>.f`, `<expression>[...]`, or otherwise.
Spelling = Literal["name", "name.name", "attribute", "subscript", "other"]


class Operation(Struct, frozen=True, array_like=True, gc=False):
    """What a site does. Sites that do the same share one, which is resolved once."""

    action: Action
    ref: Ref
    name: str
    spelling: Spelling = "other"
    other: Ref = ABSENT
    position: Position | None = None


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """A bare name that may be a module's or class's variable. Those that do the same share one."""

    access: Access
    scope: str  # The key of the module or class that has the name.
    name: str
    imported: Ref = ABSENT  # Instead, the Import that bound the name.
    is_early: bool = False  # The module has yet to bind the name, so a star import's comes first.


class Parameter(Struct, array_like=True, gc=False):
    name: str
    kind: Literal["positional", "keyword", "*", "**"]
    annotation: Ref = ABSENT
    default: Ref = ABSENT


class Header(Struct, omit_defaults=True, gc=False):
    """What a module, class, function or lambda is, apart from its body."""

    kind: ChunkKind
    parent: str = ""
    traits: tuple[Trait, ...] = ()
    decorators: tuple[Ref, ...] = ()
    type_parameters: tuple[str, ...] = ()

    parameters: tuple[Parameter, ...] = ()
    annotation: Ref = ABSENT
    overloads: tuple[str, ...] = ()
    accessors: dict[str, str] = {}  # A property's "setter" and "deleter".
    is_placeholder: bool = False  # The body only raises NotImplementedError, or is `...`.

    bases: tuple[Ref, ...] = ()
    metaclass: Ref = ABSENT
    fields: tuple[str, ...] = ()  # The annotated names of a class body, in order.


class Scope(Header, omit_defaults=True, gc=False):
    """A header with its body."""

    place: tuple[int, int] = (0, 0)  # Of a function's or class's name.
    sites: Sites = b""
    returns: Ref = ABSENT
    yields: Ref = ABSENT
    # A module's or class's members, or the variables of a function that its inner scopes use.
    names: dict[str, Ref] = {}
    # What a class's methods assign to `self.x` and `cls.x`. For a module, an Uncovered node under
    # each name that may stay unbound, or that a star import may bind again.
    attributes: dict[str, Ref] = {}
    variables: tuple[str, ...] = ()  # Those of its names and attributes that are assigned.
    mentions: Sites = b""  # Each with the index of a Mention in place of an operation's.


def scope_key(qualified_name: str, ordinal: int) -> str:
    """What a scope is called within its file. No Python name holds `#` or `:`."""
    return f"{qualified_name}#{ordinal}" if ordinal else qualified_name


class ImportStatement(Struct, array_like=True, gc=False):
    """One name of an import statement, with its whole module as written."""

    scope: str
    line: int
    runs: ImportTime
    imported: Import


class Facts(Struct, gc=False):
    nodes: list[Node] = []
    operations: list[Operation] = []
    scopes: dict[str, Scope] = {}
    imports: list[ImportStatement] = []
    star_imports: list[Ref] = []
    has_conditional_star: bool = False  # So a later star import need not hide an earlier one.
    exported: list[str] | None = None  # `__all__`, as far as it is written out.
    exports_more: bool = False  # `__all__` also holds names that are computed.
    mentions: list[Mention] = []
