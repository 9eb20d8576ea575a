"""Methods that run with a `self` of another class, as after `total = Cart.total`."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import Ref

from ..infer import frames, hierarchy, typings
from ..model import channels
from ..model.channels import Borrower, Patch
from ..model.ids import Id, id_of, key_of, path_of
from ..model.values import Function, Instance, Partial, Property, Value
from ..model.world import World

_DATA = (nodes.Definition, nodes.Constant, nodes.Text, nodes.Display, nodes.Collection)
_WRAPPERS = ("property", "cached_property", "partialmethod", "classmethod")


def contribute(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    """What a file's class bodies borrow."""
    frame = frames.Frame(world, path)
    for key, scope in facts.scopes.items():
        for ref in scope.names.values() if scope.kind == "class" else ():
            node = facts.nodes[ref]
            if type(node) is nodes.Call:
                # Evaluating every call in a class body would be dear.
                may_borrow = getattr(facts.nodes[node.callee], "name", "") in _WRAPPERS
            else:
                may_borrow = type(node) not in _DATA
            if may_borrow:
                yield from _borrowed(world, id_of(path, key), frame.value(ref))


def _borrowed(world: World, borrower: Id, value: Value) -> Iterator[Contribution]:
    key = channels.RECLASSED.at(world.projects.of(borrower))
    for method, lender in _foreign_methods(world, borrower, value):
        yield _loan(method, borrower)
        # What the method assigns to `self` lands on the borrower.
        yield key.put(Patch(Instance(borrower, True), Instance(lender)))


def lent_to(world: World, borrower: Id, value: Value) -> list[Contribution]:
    return [_loan(method, borrower) for method, _ in _foreign_methods(world, borrower, value)]


def _loan(method: Id, borrower: Id) -> Contribution:
    return channels.BORROWERS.at(path_of(method)).put(
        Borrower(key_of(method), Instance(borrower, True))
    )


def _foreign_methods(world: World, borrower: Id, value: Value) -> Iterator[tuple[Id, Id]]:
    """The unbound methods in a value that a class does not inherit, each with its own class."""
    for atom in value:
        if type(atom) is Property and not atom.arguments:
            yield from _foreign_methods(world, borrower, atom.getter + atom.setter + atom.deleter)
        elif type(atom) is Partial and atom.is_method:
            yield from _foreign_methods(world, borrower, atom.callee)
        elif type(atom) is Function and not atom.receiver:
            header, home = world.header(atom.id), path_of(atom.id)
            lender = id_of(home, header.parent)
            is_mock = world.is_test(path_of(borrower)) and not world.is_test(home)
            is_method = header.kind == "method" and "staticmethod" not in header.traits
            if is_method and not is_mock and lender not in hierarchy.mro_of(world, borrower):
                yield atom.id, lender


def borrowers(world: World, path: str) -> dict[str, Value]:
    """By the key of each borrowed method of a file, what else its `self` may be."""
    found: dict[str, Value] = {}
    for one in channels.BORROWERS.at(path).read(world):
        found[one.method] = (*found.get(one.method, ()), one.receiver)
    return found


def receivers(facts: Facts) -> dict[nodes.Receiver, Ref]:
    return {node: ref for ref, node in enumerate(facts.nodes) if type(node) is nodes.Receiver}


def widen(frame: frames.Frame, refs: dict[nodes.Receiver, Ref], owner: str, others: Value) -> None:
    """Let a class's `self` and `cls` be those of its borrowers too."""
    for is_class, value in (False, others), (True, typings.classes_of(others)):
        if ref := refs.get(nodes.Receiver(owner, is_class)):
            frame.widen(ref, value)
