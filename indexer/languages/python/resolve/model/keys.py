"""The keys under which reads are recorded, and which of them an edit changes.

A key starts with a path, so that it belongs to one project. What it stands for holds no position.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec.structs import astuple

from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Scope
from indexer.languages.python.facts.nodes import ABSENT, Ref

_AFFIX = 4


def header(definition: str) -> str:
    return f"{definition}|header"


def body(definition: str) -> str:
    return f"{definition}|body"


def name(definition: str, bound: str) -> str:
    return f"{definition}|name|{bound}"


def names(definition: str, prefix: str = "", suffix: str = "") -> str:
    """The names that a scope binds, or only those with a certain start or end."""
    return f"{definition}|names|{prefix[:_AFFIX] or '*' + suffix[-_AFFIX:]}"


def exports(path: str) -> str:
    return f"{path}|exports"


def location(stem: str) -> str:
    return f"{stem}|location"


def providers(top_level_name: str) -> str:
    return f"|providers|{top_level_name}"


def changed_keys(path: str, old: Facts, new: Facts) -> set[str]:
    """The keys whose meaning differs between two versions of a file."""
    before = {key: (plain, refs) for key, plain, refs in _meanings(path, old)}
    changed = set()
    comparison = _Comparison(old.nodes, new.nodes)
    for key, plain, refs in _meanings(path, new):
        earlier = before.pop(key, None)
        if earlier is None or earlier[0] != plain or not comparison.are_alike(earlier[1], refs):
            changed.add(key)
    for key in old.scopes.keys() | new.scopes.keys():
        was, now = (one.scopes[key].names if key in one.scopes else {} for one in (old, new))
        for bound in was.keys() ^ now.keys():
            for length in range(_AFFIX + 1):
                changed.add(names(f"{path}:{key}", bound[:length]))
                changed.add(names(f"{path}:{key}", "", bound[len(bound) - length :]))
    return changed | before.keys()


def _meanings(path: str, facts: Facts) -> Iterator[tuple[str, Any, list[Ref]]]:
    """Each key with what it stands for: plain data, and expressions."""
    if MODULE in facts.scopes:
        plain = facts.exported, facts.exports_more, facts.has_conditional_star
        yield exports(path), plain, facts.star_imports
    for key, scope in facts.scopes.items():
        definition = f"{path}:{key}"
        yield header(definition), *_header(scope)
        yield body(definition), None, [scope.returns, scope.yields]
        bound = list(scope.names | scope.attributes)
        for one in bound:
            refs = [scope.names.get(one, ABSENT), scope.attributes.get(one, ABSENT)]
            yield name(definition, one), None, refs


def _header(scope: Scope) -> tuple[Any, list[Ref]]:
    plain = (
        (scope.kind, scope.parent, scope.traits, scope.overloads, scope.accessors),
        scope.is_placeholder,
        (scope.type_parameters, scope.fields, len(scope.decorators), len(scope.bases)),
        [(parameter.name, parameter.kind) for parameter in scope.parameters],
    )
    refs = [*scope.decorators, *scope.bases, scope.metaclass, scope.annotation]
    for parameter in scope.parameters:
        refs += (parameter.annotation, parameter.default)
    return plain, refs


class _Comparison:
    def __init__(self, old: list[nodes.Node], new: list[nodes.Node]) -> None:
        self._old, self._new = old, new

    def are_alike(self, old: list[Ref], new: list[Ref]) -> bool:
        """Whether two sets of expressions have one shape, in what they share too."""
        if len(old) != len(new):
            return False
        forward, backward = {ABSENT: ABSENT}, {ABSENT: ABSENT}
        pending = list(zip(old, new, strict=True))
        while pending:
            left, right = pending.pop()
            if left in forward or right in backward:
                if forward.get(left) != right:
                    return False
                continue
            forward[left], backward[right] = right, left
            first, first_refs = _split(self._old[left])
            second, second_refs = _split(self._new[right])
            if first != second or len(first_refs) != len(second_refs):
                return False
            pending += zip(first_refs, second_refs, strict=True)
        return True


def _split(node: nodes.Node) -> tuple[Any, tuple[Ref, ...]]:
    """A node's own data, and the nodes that it refers to."""
    match node:
        case nodes.Text():
            return node, ()
        case nodes.Call(callee, arguments, keywords):
            return ("call", [k for k, _ in keywords]), (
                callee,
                *arguments,
                *(r for _, r in keywords),
            )
        case nodes.Choice(options):
            return "choice", options
        case nodes.Display(kind, items, keys):
            return ("display", kind), items + keys
        case nodes.Collection(origin, value, added):
            return ("collection", origin), (value, *(ref for pair in added for ref in pair))
        case nodes.Unpacked(source, index):
            return ("unpacked", index), (source,)
        case nodes.Import():
            return node, ()
    fields = astuple(node)
    plain = [field for field in fields if type(field) is not int]
    return (type(node), plain), tuple(field for field in fields if type(field) is int)
