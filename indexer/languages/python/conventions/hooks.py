"""Tell what Python, an outside base class or a decorator calls, which leaves no call site."""

import re
from functools import cache, lru_cache

from indexer.languages.conventions import Chunk, ClassHierarchy, IndexView
from indexer.languages.python.facts.known import CALLED_AS_CLASS

_INERT_BASES = ("typing_extensions.",)
# Decorators that change how a definition is called, and hand it to nobody.
_INERT_DECORATORS = re.compile(
    r"(.*\.)?(abstract\w+|(async)?contextmanager|(lru_)?cache|\w*property|(class|static)method"
    r"|dataclass|deprecated|final|no_type_check|overload|runtime_checkable|total_ordering|unique"
    r"|wraps|[sg]etter|deleter|singledispatch(method)?)"
)


def unseen_caller(index: IndexView, chunk: Chunk, *, by_getattr: bool = True) -> str | None:
    """Why a definition may run with no call in the workspace, as words to follow its name."""
    hierarchy, parent = index.hierarchy, index.parent(chunk)
    if parent is not None and chunk.kind != "class":
        # Constructing a class is a call site, so only a library can hide one of these.
        constructs = parent.kind == "class" and chunk.name in CALLED_AS_CLASS
        if is_special(chunk) and not constructs and parent.kind in ("class", "module"):
            return "is a special method, which Python calls"
        if constructs and (decorators := active_decorators(parent)):
            return f"belongs to a class that is handed to @{decorators[0]}, which may call it"
        family = hierarchy.family(parent) if parent.kind == "class" else []
        is_method = family and not constructs
        if is_method and (base := outside_base_that_calls(hierarchy, parent, chunk.name)):
            return f"is a hook of {base}"
        is_mangled = chunk.name.startswith("__") and not constructs
        may_be_hook = family and not is_mangled and chunk.kind != "lambda"
        if may_be_hook and (hook := index.conventions(chunk).hook(chunk, parent)):
            return f"{'is' if hook.grounds == 'overrides' else 'may be'} a hook of {hook.base}"
        is_fetched = by_getattr and is_method
        relatives = hierarchy.lineage(parent) + family if is_fetched else []
        if relatives and (dispatcher := index.calls_result_of(relatives, "builtins.getattr")):
            return f"may be fetched by a computed name in {dispatcher.qualified_name}"
    for decorator in active_decorators(chunk):
        if decorator.rpartition(".")[2] != "override":  # What it overrides was checked above.
            return f"is handed to @{decorator}, which may call it"
    return None


def active_decorators(chunk: Chunk) -> list[str]:
    """The decorators that may keep a definition, to call it later."""
    return [name for name in chunk.decorators if not _INERT_DECORATORS.fullmatch(name)]


def is_special(chunk: Chunk) -> bool:
    return chunk.name.startswith("__") and chunk.name.endswith("__")


def outside_base_that_calls(hierarchy: ClassHierarchy, cls: Chunk, name: str) -> str | None:
    """The standard-library ancestor that has, or looks for, a method of this name."""
    # A mixin's method overrides whatever its subclasses also inherit.
    for base in hierarchy.outside_bases_of_family(cls):
        if _is_standard(base) and _calls(base, name):
            return base
    return None


def opaque_base(hierarchy: ClassHierarchy, cls: Chunk) -> str | None:
    """An ancestor whose methods are not known, so that any method could override one."""
    for base in hierarchy.outside_bases(cls):
        if not _is_standard(base) and not base.startswith(_INERT_BASES):
            return base or "an unknown base"
    return None


@lru_cache(1 << 14)
def _calls(base: str, name: str) -> bool:
    from indexer.languages.python import stdlib

    return stdlib.lookup(f"{base}.{name}") is not None or stdlib.dispatches_to(base, name)


@cache
def _is_standard(dotted_name: str) -> bool:
    from indexer.languages.python import stdlib

    return stdlib.is_module(dotted_name.partition(".")[0])
