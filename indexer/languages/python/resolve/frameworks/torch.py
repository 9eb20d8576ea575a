"""PyTorch: calling a module runs its `forward`, and its containers hold what they are given."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python import stdlib

from ..infer import containers, hierarchy
from ..model.arguments import Arguments
from ..model.rounds import FIRST_FLOW_ROUND
from ..model.values import (
    BY_FRAMEWORK,
    DICT,
    LIST,
    STR,
    Atom,
    Builtin,
    Class,
    Instance,
    Outside,
    Super,
    Value,
    container,
    union,
)
from ..model.world import World
from . import objects
from .calls import Call
from .interface import Framework

# The other packages' models are PyTorch's modules too.
_PACKAGES = ("torch", "lightning", "pytorch_lightning", "transformers", "timm", "diffusers")
_SEQUENTIAL = "torch.nn.Sequential()"
_GIVE_SELF = frozenset((
    "apply", "bfloat16", "cpu", "cuda", "double", "eval", "float", "from_pretrained", "half",
    "load_from_checkpoint", "requires_grad_", "share_memory", "to", "to_empty", "train", "type",
))  # fmt: skip
_WRAPPERS = frozenset((
    "DataParallel", "DistributedDataParallel", "FullyShardedDataParallel", "compile",
    "convert_sync_batchnorm", "fully_shard", "parallelize_module", "script", "spectral_norm",
    "symbolic_trace", "trace", "weight_norm",
))  # fmt: skip
_UNWRAPPING = ("module", "_orig_mod")  # A wrapper is taken for the module that it wraps.
_NAMING = ("add_module", "register_module")

# At the root, by a class's id or a `Sequential`'s identity: a name, if it has one, and a layer.
_ADDED = FolderChannel[tuple[str, Instance]]("torch layers", is_growing=True)


class Torch(Framework):
    packages = _PACKAGES
    vague_types = ("torch.nn.Module()", "torch.nn.ModuleList()", _SEQUENTIAL)
    followed = frozenset((*_NAMING, "append", "extend", "insert", "__init__"))

    def follow(self, call: Call) -> Iterator[Contribution]:
        for atom in call.receiver:
            atom = atom.receiver if type(atom) is Super else atom
            if type(atom) is Outside and atom.name == _SEQUENTIAL:
                owner = atom.identity
            elif type(atom) is Instance and (call.name in _NAMING or _is_stack(call.world, atom)):
                owner = atom.id
            else:
                continue
            name = objects.string(call.arguments.at(0)) if call.name in _NAMING else ""
            for layer in _given(call.world, call.arguments) if owner else ():
                if type(layer) is Instance:
                    yield _ADDED.at("", owner).put((name, layer))

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        """A `ModuleList` and a `ModuleDict` are taken for a list and a dict that can do more."""
        if type(receiver) is not Builtin or not receiver.holds_code:
            return ()
        if receiver.name not in (LIST, DICT) or stdlib.member(receiver.name, name):
            return ()
        if name in receiver.keys:
            return objects.likely(receiver.items[receiver.keys.index(name)])
        return objects.giving(f"torch.nn.Module.{name}", (receiver,)) if name in _GIVE_SELF else ()

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        bases = [b for b in objects.outside_bases(world, receiver.id) if b.startswith(_PACKAGES)]
        if not bases:
            return ()
        if name == ("apply" if type(receiver) is Class else "__call__"):  # Of autograd's Function.
            own = objects.methods(world, (receiver,), "forward")
            return own + BY_FRAMEWORK if own else _forward(world, _layers(world, (receiver,)))
        same = (Instance(receiver.id, receiver.is_open),)
        if name in _GIVE_SELF:
            return objects.giving(f"{bases[0]}.{name}", same)
        owners = hierarchy.inside(hierarchy.mro_of(world, receiver.id))
        added = tuple(one for owner in owners for key, one in _added(world, owner) if key == name)
        return objects.likely(added or (same if name in _UNWRAPPING else ()))

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        if receiver.name != _SEQUENTIAL or not receiver.arguments:
            return ()
        if name == "__call__":
            return _forward(world, _layers(world, (receiver,)))
        return objects.giving(f"{_SEQUENTIAL}.{name}", (receiver,)) if name in _GIVE_SELF else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith("torch."):
            return ()
        name = callee.name.rpartition(".")[2]
        if name == "ModuleList":
            given = arguments.given(0, "modules")
            return (container(LIST, (containers.elements(world, given),)),)
        if name == "ModuleDict":
            given = arguments.given(0, "modules")
            tables = tuple(atom for atom in given if type(atom) is Builtin and atom.name == DICT)
            return tables or (container(DICT, (STR, containers.mapping_values(world, given))),)
        if name == "Sequential":
            identity = objects.identity(arguments) if arguments.origin else ""
            return (Outside(_SEQUENTIAL, identity=identity, arguments=(_given(world, arguments),)),)
        wrapped = arguments.given(0, "module") if name in _WRAPPERS else ()
        return objects.likely(tuple(atom for atom in wrapped if type(atom) is Instance))

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        if type(receiver) is Instance:
            return objects.likely(_held(world, receiver))
        is_sequential = type(receiver) is Outside and receiver.name == _SEQUENTIAL
        return objects.likely(_held(world, receiver)) if is_sequential else ()


FRAMEWORK = Torch()


def _is_stack(world: World, module: Instance) -> bool:
    bases = objects.outside_bases(world, module.id)
    return any(b.startswith("torch.") and b.endswith(("Sequential", "ModuleList")) for b in bases)


def _added(world: World, owner: str) -> tuple[tuple[str, Instance], ...]:
    return _ADDED.at("", owner).read(world) if owner and world.round >= FIRST_FLOW_ROUND else ()


def _held(world: World, atom: Atom) -> Value:
    """The modules directly within a `Sequential`, or within an object of a subclass."""
    if type(atom) is Outside and atom.name == _SEQUENTIAL:
        return union([*atom.arguments, tuple(one for _, one in _added(world, atom.identity))])
    if type(atom) is not Instance or not _is_stack(world, atom):
        return ()
    owners = hierarchy.inside(hierarchy.mro_of(world, atom.id))
    return union(tuple(one for _, one in _added(world, owner)) for owner in owners)


def _layers(world: World, value: Value) -> Value:
    """The workspace's modules, with each `Sequential` that has no `forward` of its own opened."""
    found, pending = [], list(value)
    for atom in pending:
        held = _held(world, atom)
        if type(atom) is Instance and (not held or objects.methods(world, (atom,), "forward")):
            found.append(atom)
        else:
            pending += [one for one in held if one not in pending]
    return tuple(found)


def _given(world: World, arguments: Arguments) -> Value:
    """The layers among some arguments, also in a list or in a dict of them."""
    given = union(map(arguments.value, arguments.positional))
    inner = tuple(atom for atom in given if type(atom) is Builtin and atom.holds_code)
    given += containers.mapping_values(world, inner) + containers.elements(world, inner)
    return _layers(world, given)


def _forward(world: World, layers: Value) -> Value:
    found = objects.methods(world, layers, "forward")
    return found and found + BY_FRAMEWORK
