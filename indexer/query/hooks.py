"""Tell the methods that Python or an outside base class calls, which leaves no call site."""

from indexer import stdlib
from indexer.query.hierarchy import Hierarchy
from indexer.query.snapshot import Chunk

# Standard-library classes that build a method's name at run time, by the prefixes that they use.
_DISPATCHERS = {
    "Cmd": ("do_", "help_", "complete_"),
    "BaseHandler": ("http_", "https_", "ftp_", "file_", "default_", "unknown_"),
    "Enum": ("_missing_", "_generate_next_value_"),
    "Flag": ("_missing_", "_generate_next_value_"),
    "NodeTransformer": ("visit_",),
    "NodeVisitor": ("visit_",),
    "Repr": ("repr_",),
    "RequestHandler": ("do_",),
}
_INERT_BASES = ("typing_extensions.",)


def is_special(chunk: Chunk) -> bool:
    return chunk.name.startswith("__") and chunk.name.endswith("__")


def outside_base_that_calls(hierarchy: Hierarchy, cls: Chunk, name: str) -> str | None:
    """The standard-library ancestor that has, or looks for, a method of this name."""
    for base in hierarchy.outside_bases(cls):
        if _is_standard(base) and (
            stdlib.lookup(f"{base}.{name}") is not None
            or any(
                base.endswith(end) and name.startswith(_DISPATCHERS[end]) for end in _DISPATCHERS
            )
        ):
            return base
    return None


def opaque_base(hierarchy: Hierarchy, cls: Chunk) -> str | None:
    """An ancestor whose methods are not known, so that any method could override one."""
    for base in hierarchy.outside_bases(cls):
        if not _is_standard(base) and not base.startswith(_INERT_BASES):
            return base or "an unknown base"
    return None


def _is_standard(dotted_name: str) -> bool:
    return stdlib.is_module(dotted_name.partition(".")[0])
