"""What constructing a class runs, and which bases only describe a class."""

from indexer.languages.conventions import Chunk, ClassHierarchy
from indexer.languages.python.facts.known import CALLED_AS_CLASS

CONSTRUCTORS = (*CALLED_AS_CLASS, "__post_init__")

_PROTOCOLS = {"typing.Protocol", "typing_extensions.Protocol"}
BARE_BASES = {
    "abc.ABC",
    "builtins.object",
    "typing.Generic",
    "typing_extensions.Generic",
    *_PROTOCOLS,
}


def construction(hierarchy: ClassHierarchy, cls: Chunk, callee: Chunk) -> list[Chunk]:
    members = hierarchy.members(cls)
    new, init, post_init = (
        [chunk for chunk in members.get(name, ()) if "overload" not in chunk.traits]
        for name in CONSTRUCTORS
    )
    lineage = hierarchy.lineage(cls)
    for ancestor in lineage:
        if any(chunk.parent_id == ancestor.id for chunk in init):
            break
        if "generated_init" in ancestor.traits:
            # The fields that make up a generated `__init__` are inherited too.
            init = [chunk for chunk in lineage if "generated_init" in chunk.traits]
            break
    return new + init + post_init if new or init else [callee, *post_init]


def is_protocol(hierarchy: ClassHierarchy, cls: Chunk) -> bool:
    return not _PROTOCOLS.isdisjoint(hierarchy.outside_bases(cls, direct=True))
