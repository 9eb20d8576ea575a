"""What the attributes of a mapped class hold: `Mapped[...]`, relationships and their backrefs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.incremental.memo import inferred
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE

from ...infer import calls, hierarchy, imports, typings
from ...infer.frames import Frame
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, is_workspace, name_of, path_of
from ...model.rounds import DEFINITIONS_ROUND
from ...model.values import (
    DICT,
    LIST,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Instance,
    Outside,
    Value,
    container,
    known,
    union,
)
from ...model.world import World
from .. import objects
from ..interface import Framework
from . import results

_RELATIONSHIPS = ("relationship", "relation", "dynamic_loader")
_COLUMNS = ("Column", "mapped_column")


class _Backref(NamedTuple):
    model: Id
    relationship: str


# Both are at the root.
_MODELS = FolderChannel[Class]("sqlalchemy models")  # By class name.
_BACKREFS = FolderChannel[_Backref]("sqlalchemy backrefs")  # By the name that each adds.


class Relationships(Framework):
    packages = results.PACKAGES

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, scope in facts.scopes.items():
            model = id_of(path, key)
            if scope.kind != "class" or not _is_mapped(world, model, scope.names):
                continue
            yield _MODELS.at("", name_of(model)).put(Class(model))
            for name in scope.names:
                call = _call(world, model, name, _RELATIONSHIPS)
                if call and (added := objects.string(_backref(call).given(0, "name"))):
                    yield _BACKREFS.at("", added).put(_Backref(model, name))

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        if type(receiver) is not Instance:
            return ()
        owner = hierarchy.first_owner(world, hierarchy.mro_of(world, receiver.id), name) or ""
        if not is_workspace(owner):
            return ()
        node = world.bound_node(owner, name)
        is_mapped = type(node) is nodes.Declared or _call(world, owner, name, _RELATIONSHIPS)
        return objects.likely(_held(world, owner, name)) if is_mapped else ()

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        if type(receiver) is Class or world.round <= DEFINITIONS_ROUND:
            return ()
        mro = hierarchy.mro_of(world, receiver.id)
        return union(_added(world, one, mro) for one in _BACKREFS.at("", name).read(world))


FRAMEWORK = Relationships()


def _is_mapped(world: World, model: Id, names: Iterable[str]) -> bool:
    has_columns = any(_call(world, model, name) for name in names)
    return has_columns or objects.inherits(world, model, results.PACKAGES)


def _call(
    world: World, model: Id, name: str, callees: tuple[str, ...] = _RELATIONSHIPS + _COLUMNS
) -> Arguments | None:
    """The arguments of the call that a class binds to a name, if the callee is one of these."""
    table, node = world.nodes(path_of(model)), world.bound_node(model, name)
    if type(node) is nodes.Definition:  # A mixin's `declared_attr` makes one for each model.
        method = id_of(path_of(model), node.scope)
        decorators = (table[ref] for ref in world.header(method).decorators)
        if any(getattr(one, "name", "") == "declared_attr" for one in decorators):
            node = table[max(world.body(method).returns, OPAQUE)]
    node = table[max(node.value, OPAQUE)] if type(node) is nodes.Declared else node
    if type(node) is not nodes.Call or getattr(table[node.callee], "name", "") not in callees:
        return None
    return Frame(world, path_of(model)).arguments(node)


def _backref(call: Arguments) -> Arguments:
    """The arguments of `backref=backref("name", ...)`. A plain string stands for the first."""
    assert isinstance(call.frame, Frame)
    ref = call.written(-1, "backref")
    node = call.frame.nodes[max(ref, OPAQUE)]
    return (
        call.frame.arguments(node) if type(node) is nodes.Call else Arguments([ref], (), call.frame)
    )


@inferred(on_exhaustion=UNKNOWN)
def _held(world: World, model: Id, name: str) -> Value:
    node = world.bound_node(model, name)
    if type(node) is nodes.Declared:
        for atom in typings.declared(Frame(world, path_of(model)), node.annotation):
            if type(atom) is Outside and atom.name.endswith("Mapped()") and atom.arguments:
                is_query = atom.name.endswith(("DynamicMapped()", "WriteOnlyMapped()"))
                return _many(atom.arguments[0], is_query) if is_query else atom.arguments[0]
    call = _call(world, model, name, _RELATIONSHIPS)
    if not call or not (targets := _targets(world, model, call)):
        return ()
    is_one = _points_to(world, model, targets, call)
    return _shaped(call, targets, is_one=is_one)


def _added(world: World, backref: _Backref, mro: tuple[str, ...]) -> Value:
    call = _call(world, backref.model, backref.relationship, _RELATIONSHIPS)
    targets = _targets(world, backref.model, call) if call else ()
    if not call or not any(getattr(one, "id", "") in mro for one in targets):
        return ()
    is_many = call.named("secondary") or _points_to(world, backref.model, targets, call)
    found = _shaped(_backref(call), (Instance(backref.model, True),), is_one=not is_many)
    return objects.likely(found)


def _targets(world: World, model: Id, call: Arguments) -> Value:
    given = call.given(0, "argument")
    found = [
        given,
        calls.result(world, tuple(a for a in given if type(a) is not Class), Arguments()),
    ]
    for text in objects.strings(given):
        name = text.rpartition(".")[2]
        nearby = tuple(objects.definitions(imports.global_value(world, path_of(model), name)))
        is_known = world.round > DEFINITIONS_ROUND
        found.append(nearby or (_MODELS.at("", name).read(world) if is_known else ()))
    return tuple(Instance(atom.id, True) for atom in union(found) if type(atom) is Class)


def _shaped(call: Arguments, targets: Value, *, is_one: bool) -> Value:
    if call.written(-1, "uselist") != ABSENT:
        is_one = not objects.is_true(call, -1, "uselist")
    is_query = objects.string(call.named("lazy")) in ("dynamic", "write_only")
    if any(_is_keyed(atom) for atom in call.named("collection_class")):
        return (container(DICT, (UNKNOWN, targets)),)
    return targets if is_one and not is_query else _many(targets, is_query)


def _is_keyed(collection: Atom) -> bool:
    names = ("keyed_dict()", "mapped_collection()")
    return type(collection) is Outside and collection.name.endswith(names)


def _many(targets: Value, is_query: bool) -> Value:
    if is_query:
        return (Outside(results.QUERY, arguments=(targets,)),)
    return (container(LIST, (targets,)),)


def _points_to(world: World, model: Id, targets: Value, call: Arguments) -> bool:
    """Whether a class holds the foreign key, and so has one of the others and not many."""
    if call.named("secondary"):
        return False
    if any(getattr(one, "id", "") == model for one in targets):
        return bool(call.named("remote_side"))
    table = world.nodes(path_of(model))
    for key in (table[ref] for ref in objects.items(table, call.written(-1, "foreign_keys"))):
        if type(key) is nodes.Call:  # One of its own columns.
            return True
        if type(key) is nodes.Text and "." in str(key.value):
            return str(key.value).startswith(f"{name_of(model)}.")
    tables = {
        name for one in known(targets) for name in _table_names(world, getattr(one, "id", model))
    }
    owners = hierarchy.inside(hierarchy.mro_of(world, model))
    columns = (_call(world, o, n, _COLUMNS) for o in owners for n in world.bound_names(o, "", ""))
    return any(not tables.isdisjoint(_referred(column)) for column in columns if column)


def _table_names(world: World, model: Id) -> Iterator[str]:
    """The names that a foreign key may give its table, with what is not a letter left out."""
    for owner in hierarchy.inside(hierarchy.mro_of(world, model)):
        written = world.bound_node(owner, "__tablename__")
        yield _letters(str(written.value) if type(written) is nodes.Text else name_of(owner))
        yield _letters(name_of(owner))


def _referred(column: Arguments) -> Iterator[str]:
    assert isinstance(column.frame, Frame)
    table = column.frame.nodes
    for node in (table[ref] for ref in column.positional if isinstance(ref, int)):
        if type(node) is nodes.Call and node.arguments:
            key = table[node.arguments[0]]
            if type(key) is nodes.Text:
                yield from map(_letters, str(key.value).split(".")[-2:-1])
            elif type(key) is nodes.Attribute:  # `ForeignKey(Harbour.id)`
                classes = objects.definitions(column.frame.value(key.target))
                yield from (_letters(name_of(one.id)) for one in classes)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
