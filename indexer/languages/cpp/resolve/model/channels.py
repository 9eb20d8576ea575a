"""What files tell each other, and the round in which they do."""

from __future__ import annotations

from typing import Generic, TypeVar

from indexer.graph.rows import SymbolId
from indexer.incremental.channels import Channel, FolderChannel
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.entries import Spec
from indexer.languages.cpp.facts.written import Compact, Name, Part, joined, spelled

# How likely a build for Linux is to compile a line. Each is the negation of its mirror image.
NEVER, UNLIKELY, LIKELY, ALWAYS = range(4)

S = TypeVar("S", covariant=True)


class Declared(Compact, Generic[S], frozen=True):
    """A Spec in its scope."""

    path: str  # Empty for a namespace, which belongs to no file.
    scope: str  # The qualified name of what it is a member of.
    spec: S
    likelihood: int = ALWAYS
    is_internal: bool = False  # Only its own file, and those that include that, can name it.
    ordinal: int = 0  # As `SymbolId` has it.
    context: str | None = None  # Where its types are looked up, if not in `scope`.
    label: str = ""  # Its chunk's qualified name, if that does not follow from the rest.


Declaration = Declared[Spec]
Function = Declared[specs.Function]
Class = Declared[specs.Class]


def own_name(spec: Spec) -> str:
    if isinstance(spec, specs.Class):
        return spelled(Part(spec.name, spec.pattern))
    return getattr(spec, "name", "")


def qualified_name(declaration: Declaration) -> str:
    return joined(declaration.scope, own_name(declaration.spec))


def symbol_of(declaration: Declaration) -> SymbolId:
    name = declaration.label or qualified_name(declaration)
    return SymbolId(declaration.path, name, declaration.ordinal)


def member_name(spec: Spec) -> str:
    """What it is looked up under in its scope."""
    if isinstance(spec, specs.Function):
        if "constructor" in spec.traits:
            return specs.CONSTRUCTORS
        if "destructor" in spec.traits:
            return specs.DESTRUCTOR
        return specs.CONVERSIONS if "conversion" in spec.traits else spec.name
    if isinstance(spec, specs.Using):
        *qualifier, last = spec.target
        return specs.CONSTRUCTORS if qualifier and qualifier[-1].name == last.name else last.name
    return specs.FIELDS if isinstance(spec, specs.Fields) else getattr(spec, "name", "")


class MacroHeader(Compact, frozen=True):
    """A macro without its body, so that an edit to the body leaves its callers alone."""

    path: str
    number: int  # Among those of its name in its file.
    is_function: bool
    conditions: tuple[str, ...] = ()
    ordinal: int = -1  # Its chunk's, if it has one.
    alias: str = ""  # Its body, if that is one name.
    is_removed: bool = False  # Its own file has an `#undef` for it.


class MacroBody(Compact, frozen=True):
    number: int
    parameters: tuple[str, ...] | None
    text: str


class Directive(Compact, frozen=True):
    """A `using namespace`."""

    path: str
    target: Name


class Source(Compact, frozen=True):
    """What is stored in a slot: a function, or all that another slot holds."""

    function: SymbolId | None
    slot: str = ""
    arity: int = -1  # How many arguments the function takes, if that is fixed.
    collection: str = ""  # The table that it is an entry of.


# Directives.
INCLUDED = Channel[str]("cpp included")  # By file.
MACROS = FolderChannel[MacroHeader]("cpp macros")  # By name.
MACRO_BODIES = Channel[MacroBody]("cpp macro bodies")  # By file and name.

# Declarations.
DECLARED = FolderChannel[Declaration]("cpp declared")  # By scope and `member_name`.
DECLARERS = FolderChannel[str]("cpp declarers")  # By a function's or class's name: the scopes.
DIRECTIVES = FolderChannel[Directive]("cpp directives")  # By scope, from headers.
OWN_DIRECTIVES = Channel[Directive]("cpp own directives")  # By file and scope, from the others.
UNUSED_INCLUDES = Channel[str]("cpp unused includes")  # By file: those for another platform.

# Members.
DEFINED = FolderChannel[Function]("cpp defined")  # As `DECLARED`: those defined as `A::f`.
DERIVED = Channel[Class]("cpp derived")  # By a class's file and qualified name.
# By name: the virtual methods of a class whose base is a template's parameter, and so any class.
MIXED_IN = FolderChannel[Function]("cpp mixed in")

# Bodies. A slot is a variable, a field, a parameter or a result that can hold a function.
STORED = FolderChannel[Source]("cpp stored")
