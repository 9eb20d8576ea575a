"""Scored guesses by name, only for a receiver that is still unknown.

The classes that define the name fall into families, each under the class that first defines it.
Families are ranked by the other attributes used on the receiver, then by import distance.
"""

from __future__ import annotations

from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct

from indexer.graph.rows import Candidate
from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.paths import parent

from ..model.ids import Id, id_of, path_of, symbol_of
from ..model.limits import MAX_DEFINERS, MAX_POSSIBLE, MAX_USES
from ..model.values import Class, Function, Instance, Module, Property, Value
from ..model.world import World
from . import decorators, frames, hierarchy, imports, members, returns, subclasses
from .targets import Target

Grounds = Literal[
    "sole", "attributes", "distance", "tied", "partial", "everyday", "outranked", "handed_back"
]

# How often a guess on these grounds named a target that ran: `scripts/accuracy.py` measures it.
SCORES: dict[Grounds, float] = {
    "sole": 0.98,  # One family fits the call and all that is used.
    "attributes": 0.94,  # Several fit the call, and one of them has all that is used.
    "tied": 0.7,  # Several have all that is used, and are equally near.
    "distance": 0.3,  # Several have all that is used, and one is nearest.
    "partial": 0.2,  # No family has all that is used.
    "everyday": 0.15,  # A str, dict, Path or the like has all that is used.
    "outranked": 0.09,
    "handed_back": 0.04,  # The receiver is unread code's, or is known in part.
}
_PROBABLE = 0.9
_FAR = 3


class Shape(Struct, frozen=True, gc=False):
    """A call's arguments, as far as they are written out."""

    positional: int
    keywords: tuple[str, ...]
    has_stars: bool


class Guess(NamedTuple):
    candidates: tuple[Candidate, ...] = ()
    probable: tuple[Target, ...] = ()


_NO_GUESS = Guess()


def for_call(frame: frames.Frame, call: nodes.Call, *, only_probable: bool = False) -> Guess:
    written = frame.nodes[call.callee]
    if type(written) is not nodes.Attribute or _is_super(frame.nodes, written.target):
        return _NO_GUESS
    if only_probable and _is_everyday(written.name, _others(frame, written)):
        return _NO_GUESS
    if not is_defined(frame, written.name):
        return _NO_GUESS
    has_stars = frame.arguments(call).has_stars()
    keywords = tuple([keyword for keyword, _ in call.keywords if keyword])
    shape = Shape(0 if has_stars else len(call.arguments), keywords, has_stars)
    return guess(frame, written, shape)


def is_defined(frame: frames.Frame, name: str) -> bool:
    """Whether any class of the file's project has an attribute of this name."""
    return _is_defined(frame.world, frame.world.projects.of(frame.path), name)


def possible(guess: Guess, besides: tuple[Candidate, ...] = ()) -> tuple[Candidate, ...]:
    """A guess for a receiver that is, more often than not, what it is already known to be."""
    named = {one.callee for one in besides}
    return tuple(
        Candidate(one.callee, "possible", "heuristic_match", "name", SCORES["handed_back"])
        for one in guess.candidates
        if one.callee not in named
    )[:MAX_POSSIBLE]


def _is_super(table: nodes.NodeTable, ref: Ref) -> bool:
    node = table[ref]
    return type(node) is nodes.Call and table[node.callee] == nodes.Variable(MODULE, "super")


def guess(frame: frames.Frame, node: nodes.Attribute, use: Shape | str) -> Guess:
    """What may run for a call, a "reference", or a property's "getter", "setter" or "deleter"."""
    world, path = frame.world, frame.path
    project = world.projects.of(path)
    if not _is_defined(world, project, node.name) or not _fitting(world, project, node.name, use):
        return _NO_GUESS
    return _ranked(world, path, node.name, use, _others(frame, node))


def _others(frame: frames.Frame, node: nodes.Attribute) -> tuple[str, ...]:
    """The other attributes that are used on a receiver."""
    used = _uses(frame.world, frame.path).get(node.target, ())
    return tuple(sorted([name for name in used if name != node.name])[:MAX_USES])


def _is_everyday(name: str, others: tuple[str, ...]) -> bool:
    return bool(frozenset.intersection(*map(stdlib.owners, (name, *others))))


@remembered
def _uses(world: World, path: str) -> dict[Ref, list[str]]:
    """The attributes that a file uses on each expression. Only that file asks."""
    found: dict[Ref, list[str]] = {}
    for node in world.facts(path).nodes:
        if type(node) is nodes.Attribute and node.target > 0 and not node.name.startswith("__"):
            found.setdefault(node.target, []).append(node.name)
    return found


@remembered
def _definitions(
    world: World, project: str, name: str
) -> list[tuple[Id, Function | Class | Property]]:
    owners = hierarchy.definers(world, project, name)
    if len(owners) > MAX_DEFINERS or hierarchy.is_special(name):
        return []
    found = []
    for owner in owners:
        written = world.bound_node(owner, name)
        table = world.nodes(path_of(owner))
        options = (
            [table[r] for r in written.options] if type(written) is nodes.Choice else [written]
        )
        for node in (one for one in options if type(one) is nodes.Definition):
            atom = decorators.defined(world, id_of(path_of(owner), node.scope))[0]
            bound = members.bind(world, atom, Instance(owner, True))
            assert isinstance(bound, (Function, Class, Property))
            found.append((owner, bound))
    return found


@remembered
def _fitting(
    world: World, project: str, name: str, use: Shape | str
) -> dict[Id, list[tuple[Id, Function]]]:
    """By family, the classes whose definition of a name can be used so, each with that function."""
    families: dict[Id, list[tuple[Id, Function]]] = {}
    definitions = _definitions(world, project, name)
    owners = {owner for owner, _ in definitions}
    for owner, atom in definitions:
        functions: Value
        if use == "reference":
            functions = (atom,) if type(atom) is Function else ()
        elif isinstance(use, str):
            functions = getattr(atom, use) if type(atom) is Property else ()
        else:
            functions = (atom,) if type(atom) is Function and _accepts(world, atom, use) else ()
        for function in (one for one in functions if type(one) is Function):
            mro = hierarchy.inside(hierarchy.mro_of(world, owner))
            root = next(one for one in reversed(mro) if one in owners)
            families.setdefault(root, []).append((owner, function))
    return families


def _accepts(world: World, function: Function, shape: Shape) -> bool:
    scope = world.header(function.id)
    if scope.decorators and not scope.traits:
        return True  # A decorator may add or take arguments.
    listed = returns.unbound_parameters(scope, function)
    kinds = [parameter.kind for parameter in listed]
    if shape.positional > kinds.count("positional") and "*" not in kinds:
        return False
    rest = listed[min(shape.positional, kinds.count("positional")) :]
    named = {one.name: one.default for one in rest if one.kind in ("positional", "keyword")}
    if "**" not in kinds and not named.keys() >= set(shape.keywords):
        return False
    return shape.has_stars or all(d != ABSENT or n in shape.keywords for n, d in named.items())


def _lacks(world: World, owner: Id, names: list[str]) -> int:
    return [_may_have(world, owner, name) for name in names].count(False) if names else 0


@remembered
def _may_have(world: World, owner: Id, name: str) -> bool:
    if hierarchy.has_attribute(world, owner, name) or subclasses.redefiners(world, owner, name):
        return True
    return hierarchy.has_attribute(world, owner, "__getattr__")


@remembered
def _is_defined(world: World, project: str, name: str) -> bool:
    return bool(hierarchy.definers(world, project, name))


@remembered
def _ranked(world: World, path: str, name: str, use: Shape | str, others: tuple[str, ...]) -> Guess:
    project = world.projects.of(path)
    families = _fitting(world, project, name, use)
    # A name that no class defines may be set from outside, so it speaks against none of them.
    telling = [o for o in others if _is_defined(world, project, o) or stdlib.is_common_attribute(o)]
    lacks = {root: _lacks(world, root, telling) for root in families}
    distances = {root: _distance(world, path, root, families[root]) for root in families}
    ranked = sorted(families, key=lambda root: (lacks[root], distances[root], root))
    visible = [root for root in ranked if distances[root] <= _FAR]
    whole = [root for root in visible if lacks[root] == lacks[visible[0]]]
    best = [root for root in whole if distances[root] == distances[whole[0]]]
    grounds: Grounds
    if _is_everyday(name, others):
        grounds = "everyday"
    elif not best or lacks[best[0]] * 4 > len(telling):
        grounds = "partial"
    elif best[1:]:
        grounds = "tied"
    else:
        grounds = "distance" if whole[1:] else "attributes" if visible[1:] else "sole"
    found: dict[Id, Candidate] = {}
    probable = []
    for root in ranked:
        for owner, function in families[root]:
            is_fit = root in best and _is_visible(world, path, path_of(owner))
            is_fit = is_fit and _lacks(world, owner, telling) <= lacks[root]
            score = SCORES[grounds if is_fit else "outranked"]
            if "abstract" in world.header(function.id).traits and families[root][1:]:
                continue
            confidence: Literal["probable", "possible"] = "possible"
            if score >= _PROBABLE:
                confidence = "probable"
                probable.append(Target(function.id, function))
            callee = symbol_of(function.id)
            found[function.id] = Candidate(callee, confidence, "heuristic_match", "name", score)
    ordered = sorted(found.values(), key=attrgetter("score"), reverse=True)
    return Guess(tuple(ordered[: len(probable) + MAX_POSSIBLE]), tuple(probable))


def _is_visible(world: World, path: str, home: str) -> bool:
    """A class that a test defines is known only to the tests beside it, and to its importers."""
    if home == path or not world.is_test(home):
        return True
    return world.is_test(path) and (
        parent(home) == parent(path) or home in _imported_files(world, path)
    )


def _distance(world: World, path: str, root: Id, family: list[tuple[Id, Function]]) -> int:
    homes = {path_of(owner) for owner, _ in family}
    homes = {home for home in homes if _is_visible(world, path, home)}
    if not homes:
        return _FAR + 1
    if path_of(root) == path:
        return 0
    if not homes.isdisjoint(_imported_files(world, path)):
        return 1
    return 2 if parent(path) in map(parent, homes) else _FAR


@remembered
def _imported_files(world: World, path: str) -> set[str]:
    """The files that define what a file imports, and its classes' bases. Only that file asks."""
    found = set()
    for node in world.facts(path).nodes:
        for atom in imports.imported(world, path, node) if type(node) is nodes.Import else ():
            if type(atom) is Module:
                found.add(atom.source)
            elif type(atom) is Function:
                found.add(path_of(atom.id))
            elif type(atom) is Class or type(atom) is Instance:
                found.update(map(path_of, hierarchy.inside(hierarchy.mro_of(world, atom.id))))
    return found
