"""What one file may know of another, under which key, and which keys an edit changes.

Invariant: `World` hands out these views and no more, and an edit is judged by comparing the same
views. So whatever can be read is compared. A view holds no position.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Generic, TypeVar

from msgspec import Struct

from indexer.incremental.shapes import Comparison
from indexer.languages.python.facts.model import Facts, Header, Scope
from indexer.languages.python.facts.nodes import ABSENT, Ref

from .ids import Id, id_of

S = TypeVar("S")
V = TypeVar("V", bound=Struct, covariant=True)

_AFFIX = 4  # How much of a name's start or end has a key of its own.


class View(Generic[S, V]):
    def __init__(self, name: str, of: Callable[[S], V]) -> None:
        self._name, self._of = name, of

    def read(self, place: str, source: S) -> tuple[str, V]:
        """The key, and all that it stands for."""
        return f"{place}|{self._name}", self._of(source)


class Body(Struct, frozen=True, gc=False):
    returns: Ref
    yields: Ref


class Binding(Struct, frozen=True, gc=False):
    """A name's entries in `Scope.names`, `Scope.attributes` and `Scope.variables`."""

    member: Ref
    assigned: Ref
    is_variable: bool = False


class Exports(Struct, frozen=True, gc=False):
    stars: list[Ref]
    listed: frozenset[str] | None  # `__all__`.
    has_more: bool  # `__all__` also holds names that are computed.
    has_conditional_star: bool

    @property
    def is_closed(self) -> bool:
        """Whether a star import of the module takes only the listed names."""
        return self.listed is not None and not self.has_more


def _exports(facts: Facts) -> Exports:
    listed = None if facts.exported is None else frozenset(facts.exported)
    return Exports(facts.star_imports, listed, facts.exports_more, facts.has_conditional_star)


_header_fields = attrgetter(*Header.__struct_fields__)

HEADER = View[Scope, Header]("header", lambda scope: Header(*_header_fields(scope)))
BODY = View[Scope, Body]("body", lambda scope: Body(scope.returns, scope.yields))
EXPORTS = View[Facts, Exports]("exports", _exports)
UNBOUND = Binding(ABSENT, ABSENT)


def bindings(scope: Scope) -> dict[str, Binding]:
    names, attributes, variables = scope.names, scope.attributes, set(scope.variables)
    return {
        name: Binding(names.get(name, ABSENT), attributes.get(name, ABSENT), name in variables)
        for name in names | attributes
    }


def binding_key(scope: Id, name: str) -> str:
    return f"{scope}|name|{name}"


def names_key(scope: Id, prefix: str = "", suffix: str = "") -> str:
    """Stands for which names a scope binds, of those with a certain start or end."""
    return f"{scope}|names|{prefix[:_AFFIX] or '*' + suffix[-_AFFIX:]}"


def file_key(path: str) -> str:
    return f"{path}|file"


def changed_keys(path: str, old: Facts, new: Facts) -> set[str]:
    before, after = dict(_views(path, old)), dict(_views(path, new))
    comparison = Comparison(old.nodes, new.nodes)
    changed = {file_key(path), *(before.keys() ^ after.keys())}
    for key in before.keys() & after.keys():
        if not comparison.are_alike(before[key], after[key]):
            changed.add(key)
    for key in old.scopes.keys() | new.scopes.keys():
        was, now = (one.scopes[key].names if key in one.scopes else {} for one in (old, new))
        for name in was.keys() ^ now.keys():
            for length in range(_AFFIX + 1):
                changed.add(names_key(id_of(path, key), prefix=name[:length]))
                changed.add(names_key(id_of(path, key), suffix=name[len(name) - length :]))
    return changed


def _views(path: str, facts: Facts) -> Iterator[tuple[str, Struct]]:
    yield EXPORTS.read(path, facts)
    for key, scope in facts.scopes.items():
        definition = id_of(path, key)
        yield HEADER.read(definition, scope)
        yield BODY.read(definition, scope)
        for name, binding in bindings(scope).items():
            yield binding_key(definition, name), binding
