"""All that files contribute, by the round that fills it. A framework declares its own channels."""

from __future__ import annotations

from typing import Literal, final

from msgspec import Struct

from indexer.incremental.channels import Channel, FolderChannel
from indexer.vocabulary import TriggerKind

from .ids import Id, Mro
from .values import Atom, Class, Instance, ItemKey, Module


class _Item(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    pass


class Child(_Item, frozen=True):
    base_count: int
    id: Id


class Definer(_Item, frozen=True):
    """A class that binds a name, or assigns it to `self`."""

    mro_hash: int  # So that the key also changes when the class's ancestors do.
    id: Id


class Extent(_Item, frozen=True):
    """How far a class's descendants spread. It changes far less often than they do."""

    limit: int  # The first of our limits that they fit in. Zero for none, -1 for too many.
    projects: tuple[str, ...]  # Theirs, and those of the classes that they mix in.
    is_listed: bool = True  # Else they run too deep for DESCENDANTS and JOINED_MROS.


class Patch(_Item, frozen=True):
    """An assignment to an attribute, from outside the class or module. No receiver means any."""

    receiver: Class | Instance | Module | None
    atom: Atom


class RegistryKey(_Item, frozen=True):
    """A parameter that selects an entry of a dictionary."""

    parameter: str
    registry: Id


class Label(_Item, frozen=True):
    """The key that a function or class was registered under. None if it is not known."""

    key: str | None
    definition: Id


class Trigger(_Item, frozen=True):
    definition: Id
    kind: TriggerKind
    name: str


class Borrower(_Item, frozen=True):
    method: str  # Its key in the file that defines it.
    receiver: Instance


# These two share a channel with atoms, so their tags differ from those in `values`.
@final
class Keyed(_Item, frozen=True, tag_field="tag", tag=16):
    """An atom under a key of a container, if that is known."""

    key: ItemKey | None
    atom: Atom


@final
class HandedOn(_Item, frozen=True, tag_field="tag", tag=17):
    """Whatever a caller's own parameter holds."""

    function: Id
    name: str


Passed = Atom | Keyed | HandedOn
Note = Literal["patched", "overridden"]  # The second, by a class whose bases are not all known.

# IMPORTS_ROUND
FRAMEWORKS = FolderChannel[str]("frameworks")  # At the root: the names of those in use.
SCRIPTS = FolderChannel[str]("scripts")  # At a package: the scripts that import a sibling.

# DEFINITIONS_ROUND
BASES = Channel[tuple[str, ...]]("bases")  # At a class.
CHILDREN = Channel[Child]("children")  # At a class.
METACLASS_INSTANCES = Channel[Class]("metaclass instances")  # At a metaclass.
DEFINERS = FolderChannel[Definer]("definers")  # At a project, by name.
SPECIAL_DEFINERS = Channel[Definer]("special definers")  # At a class without bases, by name.
NOTES = FolderChannel[Note]("notes")  # At the root, by an attribute's name.

# DESCENDANTS_ROUND
DESCENDANTS = Channel[tuple[Id, ...]]("descendants")  # At a class.
JOINED_MROS = Channel[tuple[Mro, ...]]("joined")  # At a class: its descendants' with several bases.
ALL_JOINED_MROS = FolderChannel[Mro]("all joined")  # At the root: of every class with several.
EXTENT = Channel[Extent]("extent")  # At a class.
WRAPPERS = Channel[Atom]("wrappers")  # At a definition: what decorators make of it.
UNSEEN_SUBCLASSES = Channel[bool]("unseen")  # At a class: one may override anything.
REGISTRY_KEYS = Channel[RegistryKey]("registry keys")  # At a function.
RECLASSED = FolderChannel[Patch]("reclassed")  # At a project: the classes that objects take on.

# The flow rounds
ARGUMENTS = Channel[Passed]("arguments", is_growing=True)  # At a function, by parameter.
CONTENTS = Channel[Keyed]("contents", is_growing=True)  # At the place where a container is stored.
WRITES = FolderChannel[Keyed]("writes", is_growing=True)  # At a project, by name. Keyed by class.
STATE = FolderChannel[Keyed]("state", is_growing=True)  # At the root, by name. Keyed by package.
LABELS = Channel[Label]("labels", is_growing=True)  # At a registry.
PATCHES = FolderChannel[Patch]("patches", is_growing=True)  # At a project, by name.
REBINDINGS = Channel[Atom]("rebindings", is_growing=True)  # At a module's scope, by name.
REGISTERED = Channel[Atom]("registered", is_growing=True)  # At a `singledispatch` function.
BORROWERS = Channel[Borrower]("borrowers", is_growing=True)  # At the file that defines a method.

# Any round
TRIGGERS = Channel[Trigger]("triggers")  # At the file that declares them.

# The third-party packages that files import, and the installed classes that they extend.
PACKAGES = FolderChannel[str]("packages")
EXTENDED = FolderChannel[bool]("extended")
