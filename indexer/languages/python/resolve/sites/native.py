"""Lead sites across the border, to the native functions that an extension module binds.

Inference knows an extension as an outside name, such as `_core.Model().fit`, or by its stub.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from indexer.graph.rows import Candidate, Outcome, SymbolId
from indexer.incremental.memo import remembered
from indexer.languages import border
from indexer.languages.border import Bound, Role
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.known import CALLED_AS_CLASS
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.facts.nodes import Ref
from indexer.vocabulary import CallKind, Syntax

from ..infer import attributes, hierarchy
from ..model.ids import id_of, is_workspace, symbol_of
from ..model.values import Atom, Class, Instance, Outside
from ..model.world import World
from . import grading
from .operations import Outcomes, SiteResolver

_PROBABLE_SCORE = 0.95
_ACCESSORS: dict[str, Role] = {"read": "getter", "write": "setter"}


class NativeSites(SiteResolver):
    """It stands in for its base only in a workspace that has an extension."""

    def outcomes(self, operation: Operation) -> Outcomes:
        action, name = operation.action, operation.name
        found = tuple([self._behind_stubs(one, action) for one in super().outcomes(operation)])
        if action in ("call", "decorate"):
            call = self.frame.nodes[operation.ref]
            assert type(call) is nodes.Call
            return self._with_callees(found, grading.SYNTAX[action], call.callee)
        if action == "name" or action in _ACCESSORS:
            bound = self._bound(operation.ref)
            if action in _ACCESSORS:
                found += _site(name, "property", "member_method", _of(bound, _ACCESSORS[action]))
            if action != "write":
                found += _site(name, "reference", "function_pointer", _of(bound, "function"))
        return found

    def _with_callees(self, found: Outcomes, syntax: Syntax, callee: Ref) -> Outcomes:
        bound = self._bound(callee)
        if not (run := _of(_called(self.world, bound), "function")):
            return found
        kind: CallKind | None = "constructor" if bound[0].role == "class" else None
        return tuple([_leading(one, run, kind) if one.syntax == syntax else one for one in found])

    def _special(self, ref: Ref, name: str, syntax: Syntax) -> Outcomes:
        if found := super()._special(ref, name, syntax):
            return found
        bound = [one for atom in self.frame.value(ref) for one in self._member(atom, name)]
        return _site(name, syntax, "member_method", _of(bound, "function"))

    def _bound(self, ref: Ref) -> list[Bound]:
        """An attribute is looked up on its receiver, as the name of a long chain is cut short."""
        node = self.frame.nodes[ref]
        if type(node) is nodes.Attribute:
            receiver = self.frame.value(node.target)
            return [one for atom in receiver for one in self._member(atom, node.name)]
        return [one for atom in self.frame.value(ref) for one in _outside(self.world, atom)]

    def _member(self, receiver: Atom, name: str) -> list[Bound]:
        world = self.world
        if type(receiver) is Outside:
            return _members(world, _outside(world, receiver), name)
        held = attributes.lookup(world, (receiver,), name)
        found = [one for atom in held for one in _outside(world, atom)]
        if not found and isinstance(receiver, Instance | Class):
            mro = hierarchy.mro_of(world, receiver.id)
            if not hierarchy.first_owner(world, mro, name):  # A stub may leave a name out.
                return _members(world, _native_classes(world, mro), name)
        return found

    def _behind_stubs(self, outcome: Outcome, action: str) -> Outcome:
        """Add what a stub's definitions declare, and the constructors that a class inherits."""
        world, run = self.world, []
        for one in outcome.candidates:
            if one.confidence == "possible":
                continue
            if outcome.kind == "constructor" and one.via:
                mro = hierarchy.mro_of(world, id_of(one.via.path, one.via.qualified_name))
                for name in CALLED_AS_CLASS:
                    owner = hierarchy.first_owner(world, mro, name)
                    if not (owner and is_workspace(owner)) or _is_stub(symbol_of(owner)):
                        run += _of(_members(world, _native_classes(world, mro), name), "function")
            elif _is_stub(one.callee):
                role = _ACCESSORS.get(action, "getter") if outcome.syntax == "property" else None
                run += _of(_declared(world, one.callee), role or "function")
        return _leading(outcome, run) if run else outcome


def _of(bound: Iterable[Bound], role: Role) -> list[SymbolId]:
    return [one.function for one in bound if one.function and one.role == role]


def _site(name: str, syntax: Syntax, kind: CallKind, run: list[SymbolId]) -> Outcomes:
    return (_leading(Outcome(name, syntax, kind), run),) if run else ()


def _leading(outcome: Outcome, run: list[SymbolId], kind: CallKind | None = None) -> Outcome:
    """With these functions in place of any guesses."""
    found = {one.callee: one for one in outcome.candidates if one.reason != "heuristic_match"}
    score = round(_PROBABLE_SCORE / len(set(run)), 3)
    for callee in run:
        found.setdefault(callee, Candidate(callee, "probable", "framework", "import", score))
    ranked = tuple(sorted(found.values(), key=lambda one: one.confidence == "possible"))
    return replace(outcome, candidates=ranked, kind=kind or outcome.kind, unresolved=None)


def _is_stub(definition: SymbolId) -> bool:
    return definition.path.endswith(".pyi")


def _declared(world: World, definition: SymbolId) -> Sequence[Bound]:
    """What a definition in a stub stands for."""
    module = definition.path.removesuffix(".pyi").removesuffix("/__init__").replace("-stubs", "")
    return _named(world, f"{module.replace('/', '.')}.{definition.qualified_name}", True)


def _native_classes(world: World, mro: Iterable[str]) -> Sequence[Bound]:
    """The first native class among these."""
    for one in mro:
        if not is_workspace(one):
            found = _outside(world, Outside(one))
        else:
            found = _declared(world, symbol_of(one)) if _is_stub(symbol_of(one)) else ()
        if found:
            return found
    return ()


def _outside(world: World, atom: Atom) -> Sequence[Bound]:
    if type(atom) is not Outside:
        return ()
    package = atom.name.partition(".")[0]
    if stdlib.is_module(package) and not border.extensions(world, package):
        return ()
    found = _named(world, atom.name, False)
    # What comes out of an object is another, unless a `with` gave it.
    return found if not atom.is_handed_back or _members(world, found, "__enter__") else ()


@remembered
def _named(world: World, dotted: str, is_own: bool) -> tuple[Bound, ...]:
    """Unless the packages on the way are the workspace's own, only a private one holds extensions.

    Otherwise an extension named `linalg` would be taken for `numpy.linalg`.
    """
    if dotted.endswith("()"):
        callee = _named(world, dotted[:-2], is_own)
        makers = [one for one in callee if one.role == "class"] or _called(world, callee)
        return tuple(dict.fromkeys(Bound("object", one.scope) for one in makers if one.scope))
    owner, _, name = dotted.rpartition(".")
    if owner and (found := _members(world, _named(world, owner, is_own), name)):
        return tuple(found)
    could_be_module = "(" not in owner and (is_own or not owner or name.startswith("_"))
    scopes = border.extensions(world, name) if could_be_module else ()
    return tuple(Bound("module", scope) for scope in scopes)


def _members(world: World, owners: Iterable[Bound], name: str) -> list[Bound]:
    scopes = dict.fromkeys(one.scope for one in owners if one.role not in ("function", "setter"))
    return [found for one in scopes if one for found in _bound_in(world, one, name)]


@remembered
def _bound_in(world: World, scope: str, name: str) -> list[Bound]:
    return border.bound_in(world, scope, name)


def _called(world: World, callee: Iterable[Bound]) -> Iterator[Bound]:
    """The functions that calling these runs."""
    for one in callee:
        if one.role == "function":
            yield one
        elif one.role != "module":
            for name in CALLED_AS_CLASS if one.role == "class" else ("__call__",):
                yield from _members(world, [one], name)
