"""What several frameworks ask of values: whose object this is, and which strings it holds."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, NodeTable, Ref
from indexer.languages.python.forms import stem_of
from indexer.paths import folders_above

from ..infer import attributes, calls, containers, hierarchy, modules, subclasses
from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, id_of, key_of, path_of
from ..model.values import (
    BY_INFERENCE,
    Class,
    Function,
    Instance,
    Module,
    Outside,
    Text,
    Value,
    known,
    union,
)
from ..model.world import World

GIVING = "giving"

DJANGO_REQUEST: Value = (Outside("django.http.HttpRequest()", is_handed_back=True),)


def made(class_name: str, arguments: Arguments) -> Value:
    """A new object of an outside class, told from others by where it is stored."""
    return (Outside(f"{class_name}()", identity=identity(arguments)),)


def identity(arguments: Arguments) -> str:
    """That of the object which a call makes."""
    return f"{arguments.frame.path if arguments.frame else ''}:{arguments.origin}"


def strings(value: Value) -> list[str]:
    return [atom.value for atom in value if type(atom) is Text and isinstance(atom.value, str)]


def string(value: Value, default: str = "") -> str:
    """The one string that a value is."""
    found = strings(value)
    return found[0] if len(found) == 1 else default


def is_true(arguments: Arguments, position: int, name: str) -> bool:
    """Whether an argument is written as `True`."""
    ref = max(arguments.written(position, name), OPAQUE)
    return bool(arguments.frame and arguments.frame.nodes[ref] == nodes.Constant("True"))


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
    return hierarchy.outside(hierarchy.mro_of(world, class_id))


@remembered
def host_bases(world: World, class_id: Id, is_open: bool) -> tuple[str, ...]:
    """The third parties' classes that an object may inherit from, through a mixin's hosts too."""
    mros = [hierarchy.mro_of(world, class_id)]
    if is_open and not hierarchy.opaque_base(mros[0]):
        mros += subclasses.joined_mros(world, class_id)
    found = (one for mro in mros for one in hierarchy.outside(mro))
    return tuple(one for one in dict.fromkeys(found) if not stdlib.ancestors(one))


def likely(value: Value) -> Value:
    """With a mark: a framework's code is not read, so it may give something else as well."""
    return value and union((value, BY_INFERENCE))


def giving(method: str, value: Value) -> Value:
    """An outside method, by its dotted name, that gives this value whatever it is passed."""
    return (Outside(method, identity=GIVING, arguments=(value,)),) if known(value) else ()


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


def followed_items(frame: Frame, ref: Ref) -> Iterator[tuple[Frame, Ref]]:
    """The same, also in the lists that it names, each with a frame of the file that has it."""
    pending, seen = [(frame, ref)], set()
    for frame, ref in pending:
        for item in items(frame.nodes, ref):
            if (frame.path, item) in seen:
                continue
            seen.add((frame.path, item))
            if not (homes := variables_behind(frame, item)):
                yield frame, item
            for module, name in homes:
                bound = frame.world.binding(id_of(module, MODULE), name).member
                pending.append((Frame(frame.world, module), bound))


def variables_behind(frame: Frame, ref: Ref) -> list[tuple[str, str]]:
    """The file and name of each module's variable that an expression is, or imports."""
    world, node = frame.world, frame.nodes[ref]
    if type(node) is nodes.Variable and node.scope == MODULE:
        return [(frame.path, node.name)]
    if type(node) is nodes.Import and node.name:
        owners = modules.find(world, frame.path, node.module, node.level)
    elif type(node) is nodes.Attribute:
        owners = frame.value(node.target)
    else:
        return []
    sources = (atom.source for atom in owners if type(atom) is Module)
    return [(one, node.name) for one in sources if world.bound_node(id_of(one, MODULE), node.name)]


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


def dotted_name(world: World, definition: Id) -> str:
    """A definition's name after those of its module and of the packages around that."""
    path = path_of(definition)
    words = [stem_of(path).rpartition("/")[2], key_of(definition).partition("#")[0]]
    for folder in folders_above(path):
        if not folder or world.location(f"{folder}/__init__") is None:
            break
        words.insert(0, folder.rpartition("/")[2])
    return ".".join(word for word in words if word != "__init__")


def provided(world: World, function: Function) -> Value:
    """What a fixture or a dependency hands out: its result, or what it yields."""
    traits = world.header(function.id).traits
    value = calls.result(world, (function,), Arguments())
    if "generator" in traits:
        return containers.elements(world, value, is_async="async" in traits)
    return containers.derived(world, "await", value) if "async" in traits else value
