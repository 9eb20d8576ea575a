"""Carry the variables that a template is given.

A *holder* has variables of its own, and sees those of the holders that feed it. It is a template's
path, the id of a function that builds a context, or `EVERYWHERE`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref

from ...infer import containers, frames, widening
from ...model import channels
from ...model.ids import Id, id_of, name_of, path_of
from ...model.values import Atom, Builtin, Function, Text, Value, known, union
from ...model.world import World
from . import names

EVERYWHERE = ""  # What context processors and an environment's globals give.

_VARIABLES = FolderChannel[channels.Keyed]("template variables", is_growing=True)  # By name.
_FEEDERS = FolderChannel[str]("template feeders", is_growing=True)  # By the holder that is fed.


class Context(NamedTuple):
    variables: list[tuple[str, Value]]
    builders: list[Id]  # The functions whose results it includes.


def value(world: World, template: str, name: str) -> Value:
    by_holder = _by_holder(world, name)
    if not by_holder:
        return ()
    seen = _feeding(world, template)
    return widening.limit(world, union([v for holder, v in by_holder.items() if holder in seen]))


@remembered
def _by_holder(world: World, name: str) -> dict[object, Value]:
    found: dict[object, list[Atom]] = {}
    for entry in _VARIABLES.at("", name).read(world):
        found.setdefault(entry.key, []).append(entry.atom)
    return {holder: tuple(atoms) for holder, atoms in found.items()}


@remembered
def _feeding(world: World, template: str) -> frozenset[str]:
    """A loop, so that a chain of templates costs no round."""
    seen = {template, EVERYWHERE}
    pending = sorted(seen)
    while pending:
        for feeder in _FEEDERS.at("", pending.pop()).read(world):
            if feeder not in seen:
                seen.add(feeder)
                pending.append(feeder)
    return frozenset(seen)


def feed(holder: str, feeder: str) -> Contribution:
    return _FEEDERS.at("", holder).put(feeder)


def give(world: World, holders: Iterable[str], context: Context) -> Iterator[Contribution]:
    variables = [(name, _telling(world, given)) for name, given in context.variables]
    for holder in holders:
        for builder in context.builders:
            yield feed(holder, builder)
        for name, atoms in variables:
            for atom in atoms:
                yield _VARIABLES.at("", name).put(channels.Keyed(holder, atom))


def _telling(world: World, given: Value) -> Value:
    """What can lead to the workspace's code. Other values leave the variable unknown."""
    general = widening.limit(world, known(widening.generalise(given)))
    leading = [a for a in general if widening.reaches_workspace((a,)) or _is_filled_later(a)]
    return (*leading, *filter(names.is_name, given))


def _is_filled_later(atom: Atom) -> bool:
    return type(atom) is Builtin and bool(atom.origin)


def is_builder(function: str) -> bool:
    """Such functions mostly fill what an outside base returned, where inference sees no dict."""
    return "context" in name_of(function)


def of_builders(world: World, path: str, facts: Facts) -> Iterator[Contribution]:
    for key, scope in facts.scopes.items():
        if scope.returns != ABSENT and is_builder(key):
            built = written(frames.Frame(world, path), [scope.returns])
            yield from give(world, [id_of(path, key)], built)


def returned_by(world: World, functions: Value) -> Context:
    found = Context([], [])
    for function in functions:
        if type(function) is Function and is_builder(function.id):
            found.builders.append(function.id)
        elif type(function) is Function:
            frame = frames.Frame(world, path_of(function.id))
            built = written(frame, [world.body(function.id).returns], is_own_file=False)
            found.variables.extend(built.variables)
            found.builders.extend(built.builders)
    return found


def written(
    frame: frames.Frame,
    dicts: Iterable[Ref],
    keywords: Iterable[tuple[str, Ref]] = (),
    *,
    is_own_file: bool = True,
) -> Context:
    """The entries of some dicts, as far as they are written out or inferred."""
    table, found = frame.nodes, Context([], [])
    changes = _changes(frame.world, frame.path) if is_own_file else {}
    pending: list[tuple[str, Ref]] = [*(("", ref) for ref in dicts), *keywords]
    seen = {ABSENT}

    def entries(pairs: Iterable[tuple[Ref, Ref]]) -> Iterator[tuple[str, Ref]]:
        for key, item in pairs:
            if key == ABSENT:
                yield "", item
            else:
                yield from ((str(a.value), item) for a in frame.value(key) if type(a) is Text)

    while pending:
        name, ref = pending.pop()
        if name:
            found.variables.append((name, frame.value(ref)))
        if name or ref in seen:
            continue
        seen.add(ref)
        for change in changes.get(ref, ()):
            if type(change) is nodes.Call:
                pending += (*(("", one) for one in change.arguments), *change.keywords)
            elif type(change) is tuple:
                pending += entries([change])
        match node := table[ref]:
            case nodes.Display("dict", items, keys):
                pending += entries(zip(keys, items, strict=True))
            case nodes.Collection(_, inner, added):
                pending += ("", inner), *entries(pair for pair in added if pair[0] != ABSENT)
                found.variables.extend(_inferred(frame.world, frame.value(ref)))
            case nodes.Choice(options):
                pending += (("", one) for one in options)
            case nodes.Binary(_, first, second) | nodes.Loop(first, second):
                pending += ("", first), ("", second)
            case nodes.Declared(_, inner) | nodes.Stored(_, inner):
                pending.append(("", inner))
            case nodes.Call() if _passes_on(table, node):
                # `dict(base, a=1)`, `Context({...})` and `get_context_data(a=1)`.
                pending += (*(("", one) for one in node.arguments), *node.keywords)
                callees = (a for a in frame.value(node.callee) if type(a) is Function)
                found.builders.extend(one.id for one in callees if is_builder(one.id))
            case _:
                found.variables.extend(_inferred(frame.world, frame.value(ref)))
    return found


def _passes_on(table: nodes.NodeTable, call: nodes.Call) -> bool:
    name = getattr(table[call.callee], "name", "")
    return name == "dict" or "context" in name.lower()


def _inferred(world: World, value: Value) -> Iterator[tuple[str, Value]]:
    for atom in value:
        if type(atom) is Builtin:
            for key in (*atom.keys, *containers.contributed_keys(world, atom)):
                if isinstance(key, str) and key.isidentifier():
                    yield key, containers.entry(world, atom, (Text(key),))


def of_value(world: World, value: Value) -> Context:
    return Context(list(_inferred(world, value)), [])


@remembered
def _changes(world: World, path: str) -> dict[Ref, list[nodes.Call | tuple[Ref, Ref]]]:
    """By expression, its `update` calls and the entries assigned to it. Only that file asks."""
    facts = world.facts(path)
    found: dict[Ref, list[nodes.Call | tuple[Ref, Ref]]] = {}
    for operation in facts.operations:
        node = facts.nodes[operation.ref]
        if operation.name == "__setitem__" and operation.action == "operator":
            if type(given := facts.nodes[operation.other]) is nodes.Display:
                found.setdefault(operation.ref, []).append((given.items[0], given.items[1]))
        elif operation.name in ("update", "setdefault") and type(node) is nodes.Call:
            if type(callee := facts.nodes[node.callee]) is not nodes.Attribute:
                continue
            if operation.name == "update":
                found.setdefault(callee.target, []).append(node)
            elif len(node.arguments) == 2:
                found.setdefault(callee.target, []).append((node.arguments[0], node.arguments[1]))
    return found


def changed_targets(world: World, path: str) -> Iterable[Ref]:
    """The expressions of a file to which it adds entries."""
    return _changes(world, path)
