"""What several frameworks ask of values: whose object this is, and which strings it holds."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, NodeTable, Ref

from ..infer import attributes, hierarchy, modules
from ..model.arguments import Arguments
from ..model.ids import Id, is_workspace
from ..model.values import Class, Function, Instance, Module, Outside, Text, Value, known
from ..model.world import World


def made(class_name: str, arguments: Arguments) -> Value:
    """A new object of an outside class, told from others by where it is stored."""
    path = arguments.frame.path if arguments.frame else ""
    return (Outside(f"{class_name}()", identity=f"{path}:{arguments.origin}"),)


def strings(value: Value) -> list[str]:
    return [atom.value for atom in value if type(atom) is Text and isinstance(atom.value, str)]


def string(value: Value, default: str = "") -> str:
    """The one string that a value is."""
    found = strings(value)
    return found[0] if len(found) == 1 else default


def definitions(value: Value) -> list[Function | Class]:
    return [atom for atom in value if type(atom) is Function or type(atom) is Class]


def instances(value: Value) -> Value:
    """An object of each class."""
    return tuple([Instance(atom.id, atom.is_open) for atom in value if type(atom) is Class])


def methods(world: World, receiver: Value, *names: str) -> Value:
    """The workspace's definitions of some attributes."""
    found = (atom for name in names for atom in attributes.lookup(world, receiver, name))
    return tuple(dict.fromkeys(atom for atom in found if type(atom) is Function))


@remembered
def outside_bases(world: World, class_id: Id) -> tuple[str, ...]:
    return tuple([one for one in hierarchy.mro_of(world, class_id) if not is_workspace(one)])


def inherits(world: World, class_id: Id, prefixes: str | tuple[str, ...]) -> bool:
    """Whether the dotted name of an outside ancestor starts so."""
    return any(base.startswith(prefixes) for base in outside_bases(world, class_id))


def items(table: NodeTable, ref: Ref) -> Iterator[Ref]:
    """The expressions in a list as it is written, however long, with what is added to it."""
    pending, seen = [ref], {ABSENT}
    while pending:
        if (ref := pending.pop()) in seen:
            continue
        seen.add(ref)
        match table[ref]:
            case nodes.Collection(_, value, added):
                pending += reversed([value, *(item for _, item in added)])
            case nodes.Display(_, inner) | nodes.Choice(inner):
                pending += reversed(inner)
            case nodes.Binary("__add__" | "__iadd__", first, second) | nodes.Loop(first, second):
                pending += second, first
            case nodes.Derived("star", value) | nodes.Declared(_, value) | nodes.Stored(_, value):
                pending.append(value)
            case _:
                yield ref


def written_strings(table: NodeTable, ref: Ref) -> list[str]:
    found = (table[one] for one in items(table, ref))
    return [str(node.value) for node in found if type(node) is nodes.Text]


@remembered
def named(world: World, path: str, dotted: str) -> Value:
    """What `package.module.name` or `package.module:name` stands for in the workspace."""
    module, colon, rest = dotted.partition(":")
    words = module.split(".") + (rest.split(".") if colon else [])
    if not all(word.isidentifier() for word in words):
        return ()
    value: Value = tuple(a for a in modules.find(world, path, words[0], 0) if type(a) is Module)
    for word in words[1:]:
        # An import finds a submodule even where its package binds the name to something else.
        below = [modules.submodule(world, a, word) for a in value if type(a) is Module]
        is_module = any(below) and (word != words[-1] or colon)
        value = tuple(filter(None, below)) if is_module else attributes.lookup(world, value, word)
        value = tuple(atom for atom in known(value) if type(atom) is not Outside or atom.identity)
    return value


def module_scope(module: Module) -> Id:
    return Id(f"{module.source}:{MODULE}")
