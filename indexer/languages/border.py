"""What native code offers to another language, and under which names.

A *scope* is whatever holds such names: an extension module, a class, a table of functions, or the
parameter through which a helper is handed one of these. Its id is text that only its writer makes.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from indexer.graph.rows import SymbolId
from indexer.incremental.channels import FolderChannel
from indexer.incremental.memo import Memo

Role = Literal["function", "getter", "setter", "module", "class", "object"]


class Bound(Struct, frozen=True, array_like=True, gc=False):
    """What a name stands for."""

    role: Role
    scope: str = ""  # Its own or, for a function or getter, that of the class of its result.
    function: SymbolId | None = None


# Round 0, so that imports and bases can be resolved with them.
HAS_EXTENSIONS = FolderChannel[bool]("has extensions")
EXTENSIONS = FolderChannel[str]("extensions")  # By the last name that imports it: its scope.

# Any later round. They are read when sites are resolved.
BOUND = FolderChannel[Bound]("bound")  # By scope and name.
PARTS = FolderChannel[str]("scope parts")  # By scope: those whose names are its own too.
BASES = FolderChannel[str]("scope bases")  # By scope: where the names that it lacks are found.


def name_in(scope: str, name: str) -> str:
    """What `BOUND` has a name under."""
    return f"{scope}|{name}"


def has_extensions(memo: Memo) -> bool:
    return bool(HAS_EXTENSIONS.at("").read(memo))


def extensions(memo: Memo, name: str) -> tuple[str, ...]:
    return EXTENSIONS.at("", name).read(memo)


def bound_in(memo: Memo, scope: str, name: str) -> list[Bound]:
    """What a scope has under a name or, if nothing, what its nearest bases have."""
    level, seen = [scope], {scope}
    while level:
        for one in level:
            parts = [part for part in PARTS.at("", one).read(memo) if part not in seen]
            seen.update(parts)
            level += parts
        found = [bound for one in level for bound in BOUND.at("", name_in(one, name)).read(memo)]
        if found:
            return found
        bases = dict.fromkeys(base for one in level for base in BASES.at("", one).read(memo))
        level = [base for base in bases if base not in seen]
        seen.update(level)
    return []
