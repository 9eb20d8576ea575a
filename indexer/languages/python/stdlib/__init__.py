"""What the standard library defines and returns, from a table generated out of typeshed.

Invariant: answers come from the table alone, so they are the same on every platform and Python.
`indexer.languages.python.stdlib.types` explains how types are written.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from indexer.languages.python.stdlib.table import CACHE_SIZE, decode, record
from indexer.languages.python.stdlib.types import UNKNOWN, Type, substitute

__all__ = [
    "Entry",
    "Type",
    "ancestors",
    "dispatches_to",
    "is_abstract",
    "is_common_attribute",
    "is_module",
    "lookup",
    "member",
    "owners",
    "public_name",
]

# Typeshed describes these beside the standard library, which they are not part of.
_NOT_STANDARD = ("__main__", "_typeshed", "typing_extensions")
# Classes that build a method's name at run time, by the prefixes that they use.
_DISPATCHERS = {
    "Cmd": ("do_", "help_", "complete_"),
    "BaseHandler": ("http_", "https_", "ftp_", "file_", "default_", "unknown_"),
    "Enum": ("_missing_", "_generate_next_value_"),
    "Flag": ("_missing_", "_generate_next_value_"),
    "NodeTransformer": ("visit_",),
    "NodeVisitor": ("visit_",),
    "Repr": ("repr_",),
    "RequestHandler": ("do_",),
    "TestCase": ("test", "runTest"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Literal["module", "class", "function", "variable"]
    name: str  # Canonical. For a member, the defining class and the name.
    type: Type = UNKNOWN  # Of a variable, attribute or property.
    arity: int = 0  # How many type parameters a class has.
    results: tuple[Type, ...] = (UNKNOWN,)

    def result(self, positional_count: int) -> Type:
        """What calling this function or class with so many positional arguments gives."""
        return self.results[min(positional_count, len(self.results) - 1)]


@lru_cache(CACHE_SIZE)
def lookup(dotted: str) -> Entry | None:
    """The entry for `os.path.join`, `builtins.sorted`, `pathlib.Path.cwd` and the like."""
    owner_name, _, name = dotted.rpartition(".")
    # An attribute hides a submodule of its name, as with `unittest.main`.
    items = record("m", owner_name)
    if items is not None and name in items:
        return _entry(dotted, items[name])
    if record("m", dotted) is not None:
        return Entry("module", dotted)
    owner = lookup(owner_name) if owner_name else None
    if owner is None or owner.kind == "function":
        return None
    if owner.kind == "module":
        return lookup(f"{owner.name}.{name}") if owner.name != owner_name else None
    if owner.kind == "class":
        return member(owner.name, name)
    found = member(owner.type[0], name)
    return found and _specialised(found, {"Self": owner.type} | _parameters(owner.type))


@lru_cache(CACHE_SIZE)
def member(class_name: str, name: str) -> Entry | None:
    """A canonical class's member, own or inherited. `$N` is a parameter of `class_name`."""
    for ancestor in _ancestry(class_name):
        item = record("c", ancestor[0])["members"].get(name)
        if item is not None:
            return _specialised(_entry(f"{ancestor[0]}.{name}", item), _parameters(ancestor))
    return None


@lru_cache(CACHE_SIZE)
def ancestors(class_name: str) -> tuple[str, ...]:
    """The method resolution order, from the class to `builtins.object`. Empty for no class."""
    return tuple(name for name, _ in _ancestry(class_name))


def dispatches_to(class_name: str, name: str) -> bool:
    """Whether a class looks for a subclass's method of this name, which it does not have itself."""
    entry = lookup(class_name)
    lineage = class_name, *(ancestors(entry.name) if entry else ())
    return any(
        name.startswith(prefixes) and any(one.endswith(end) for one in lineage)
        for end, prefixes in _DISPATCHERS.items()
    )


def is_abstract(class_name: str) -> bool:
    """Whether the class is a Protocol or has abstract members, so that others implement it."""
    found = record("c", class_name)
    return found is not None and bool(found["abstract"])


@lru_cache(CACHE_SIZE)
def public_name(canonical: str) -> str:
    """The name that users write: `unittest.TestCase.run` for `unittest.case.TestCase.run`."""
    if (public := record("p", canonical)) is not None:
        return str(public)
    owner, _, name = canonical.rpartition(".")
    return f"{public_name(owner)}.{name}" if record("c", owner) is not None else canonical


def is_module(top_level_name: str) -> bool:
    return top_level_name not in _NOT_STANDARD and record("m", top_level_name) is not None


def is_common_attribute(name: str) -> bool:
    """Whether an everyday type such as str, dict, Path or Logger has this public member."""
    return bool(owners(name))


@lru_cache(CACHE_SIZE)
def owners(name: str) -> frozenset[str]:
    """The everyday classes that have this public member."""
    return frozenset(record("o", name) or ())


@lru_cache(CACHE_SIZE)
def _ancestry(class_name: str) -> tuple[Type, ...]:
    found = record("c", class_name)
    return () if found is None else ((class_name, ()), *map(decode, found["ancestors"]))


def _entry(name: str, item: list[Any]) -> Entry:
    letter, *details = item
    if letter == "v":
        return Entry("variable", name, type=decode(details[0]))
    if letter == "f":
        return Entry("function", name, results=tuple(map(decode, details)))
    if letter == "m":
        return Entry("module", details[0])
    if letter == "=":
        return _entry(".".join(details), record("m", details[0])[details[1]])
    found = record("c", details[0])
    results = tuple(map(decode, found["results"]))
    return Entry("class", details[0], arity=found["arity"], results=results)


def _parameters(instance: Type) -> dict[str, Type]:
    return {f"${position}": argument for position, argument in enumerate(instance[1])}


def _specialised(entry: Entry, values: dict[str, Type]) -> Entry:
    if not values:
        return entry
    results = tuple(substitute(result, values) for result in entry.results)
    return replace(entry, type=substitute(entry.type, values), results=results)
