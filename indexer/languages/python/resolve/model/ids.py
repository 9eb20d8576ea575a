"""A definition's id: its file's path and its scope's key, in one string for speed.

A path may hold any character. A key holds no colon, so the last one divides them.
"""

from __future__ import annotations

from sys import intern
from typing import NewType, TypeGuard

from indexer.graph.rows import SymbolId
from indexer.incremental.memo import pure

Id = NewType("Id", str)
NO_ID = Id("")

# Classes in the order that Python searches them: workspace ids, and dotted outside names.
Mro = tuple[str, ...]


@pure
def id_of(path: str, key: str) -> Id:
    return Id(f"{path}:{key}")


@pure
def path_of(definition: Id) -> str:
    return intern(definition.rpartition(":")[0])


@pure
def key_of(definition: Id) -> str:
    return definition.rpartition(":")[2]


@pure
def name_of(definition: str) -> str:
    """The last name of an id or of a scope's key."""
    return definition.rpartition(":")[2].partition("#")[0].rpartition(".")[2]


def is_workspace(name: str) -> TypeGuard[Id]:
    """Tell an id from an outside name."""
    return ":" in name


@pure
def symbol_of(definition: Id) -> SymbolId:
    qualified_name, _, ordinal = key_of(definition).partition("#")
    return SymbolId(path_of(definition), qualified_name, int(ordinal or 0))
