"""The fields that a call names: by a constructor's arguments, by `replace`, or by a string."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.vocabulary import Access

from ..frameworks import objects
from ..frameworks.calls import Call
from ..frameworks.interface import NamedVariable
from ..frameworks.keywords import keywords
from ..infer import hierarchy
from ..model.ids import Id, is_workspace, path_of
from ..model.values import BY_INFERENCE, Class, Instance, Value
from ..model.world import World

# Each takes an object and the name of its attribute. pytest's `monkeypatch` has the same methods.
_BY_STRING: dict[str, Access] = {
    "getattr": "read",
    "hasattr": "read",
    "setattr": "write",
    "__setattr__": "write",
    "delattr": "delete",
    "object": "write",  # mock.patch.object
    "patch": "write",
}
_COPIERS = ("dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve")
_NO_FIELDS = ("ClassVar", "KW_ONLY")

NAMING = frozenset((*_BY_STRING, "replace", "evolve", "_replace"))


def named(call: Call) -> Iterator[NamedVariable]:
    """For a call whose name is in NAMING."""
    if call.name in _BY_STRING:
        yield from _by_string(call, _BY_STRING[call.name])
    elif call.arguments.keywords and (call.name == "_replace" or call.is_of(*_COPIERS)):
        owner = call.receiver if call.name == "_replace" else call.arguments.at(0)
        yield from (NamedVariable(owner, key, "write") for key in keywords(call))


def _by_string(call: Call, access: Access) -> Iterator[NamedVariable]:
    given = call.arguments
    if (
        call.name == "object"
        and getattr(call.frame.nodes[max(call.receiver_ref, 0)], "name", "") != "patch"
    ):
        return
    if dotted := objects.string(given.at(0)):
        path, _, name = dotted.rpartition(".")
        if path and (owner := objects.named(call.world, call.path, path)):
            yield NamedVariable(owner, name, access)
    elif call.name != "patch":
        names = objects.strings(given.at(1))
        doubt = BY_INFERENCE if len(given.at(1)) > 1 else ()
        yield from (NamedVariable(given.at(0) + doubt, name, access) for name in names)


def constructed(call: Call, callee: Value) -> Iterator[NamedVariable]:
    """The fields that a constructor sets, if it is generated or is an outside class's."""
    doubt = BY_INFERENCE if len(callee) > 1 else ()
    for cls in callee:
        if type(cls) is not Class or (takes := _constructor(call.world, cls.id)) is None:
            continue
        by_position, parameters = takes
        owner = (Instance(cls.id), *doubt)
        for keyword in keywords(call):
            if keyword not in parameters:
                yield NamedVariable(owner, keyword, "write")
        if not call.arguments.has_stars():
            # Options such as `kw_only` and `init=False` can shift the positions.
            for name in by_position[: len(call.arguments.positional)]:
                yield NamedVariable(owner + BY_INFERENCE, name, "write")


@remembered
def _constructor(world: World, class_id: Id) -> tuple[list[str], list[str]] | None:
    """The fields in the order of its arguments, and the parameters that are a written one's own."""
    mro = hierarchy.mro_of(world, class_id)
    generated = [
        one for one in hierarchy.inside(mro) if "generated_init" in world.header(one).traits
    ]
    if not (generated or hierarchy.opaque_base(mro) or "typing.TypedDict" in mro):
        return None
    written = hierarchy.first_owner(world, mro, "__init__")
    if (
        written
        and is_workspace(written)
        and written in mro[: mro.index(generated[0]) + 1 if generated else None]
    ):
        node = world.bound_node(written, "__init__")
        if type(node) is not nodes.Definition:
            return None
        parameters = world.header(Id(f"{path_of(written)}:{node.scope}")).parameters
        passes_on = any(one.kind == "**" for one in parameters)
        return ([], [one.name for one in parameters]) if passes_on else None
    fields = (
        name
        for owner in reversed(generated)
        for name in world.header(owner).fields
        if _is_argument(world, owner, name)
    )
    return list(dict.fromkeys(fields)), []


def _is_argument(world: World, owner: Id, name: str) -> bool:
    table, node = world.nodes(path_of(owner)), world.bound_node(owner, name)
    if type(node) is not nodes.Declared:
        return True
    annotation = table[node.annotation]
    if type(annotation) is nodes.Subscript:
        annotation = table[annotation.target]
    return getattr(annotation, "name", "") not in _NO_FIELDS
