"""PyTorch: calling a module runs its `forward`, and its containers hold what they are given."""

from __future__ import annotations

from ..infer import containers
from ..model.arguments import Arguments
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
    Value,
    container,
    union,
)
from ..model.world import World
from . import objects
from .interface import Framework

# The other packages' models are PyTorch's modules too.
_PACKAGES = ("torch", "lightning", "pytorch_lightning", "transformers", "timm", "diffusers")
_SEQUENTIAL = "torch.nn.Sequential()"
_GIVE_SELF = frozenset((
    "apply", "bfloat16", "cpu", "cuda", "double", "eval", "float", "from_pretrained", "half",
    "load_from_checkpoint", "requires_grad_", "share_memory", "to", "to_empty", "train", "type",
))  # fmt: skip
_WRAPPERS = ("DataParallel", "DistributedDataParallel", "compile", "script", "trace")


class Torch(Framework):
    packages = _PACKAGES

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        if name != "__call__" and name not in _GIVE_SELF:
            return ()
        bases = [b for b in objects.outside_bases(world, receiver.id) if b.startswith(_PACKAGES)]
        if not bases:
            return ()
        if name == ("apply" if type(receiver) is Class else "__call__"):  # Of autograd's Function.
            forward = objects.methods(world, (receiver,), "forward")
            return forward and forward + BY_FRAMEWORK
        own = (Instance(receiver.id, receiver.is_open),)
        return objects.giving(f"{bases[0]}.{name}", own) if name != "__call__" else ()

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        if receiver.name != _SEQUENTIAL or not receiver.arguments:
            return ()
        if name == "__call__":
            forward = objects.methods(world, receiver.arguments[0], "forward")
            return forward and forward + BY_FRAMEWORK
        return objects.giving(f"{_SEQUENTIAL}.{name}", (receiver,)) if name in _GIVE_SELF else ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith("torch."):
            return ()
        name, first = callee.name.rpartition(".")[2], arguments.at(0)
        if name == "ModuleList":
            return (container(LIST, (containers.elements(world, first),)),)
        if name == "ModuleDict":
            return (container(DICT, (STR, containers.mapping_values(world, first))),)
        if name == "Sequential":
            given = union(map(arguments.value, arguments.positional))
            layers = _layers(given + containers.mapping_values(world, _containers(given)))
            return (Outside(_SEQUENTIAL, arguments=(layers,)),) if layers else ()
        is_wrapper = name in _WRAPPERS and _layers(first)
        return objects.likely(_layers(first)) if is_wrapper else ()

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        is_sequential = type(receiver) is Outside and receiver.name == _SEQUENTIAL
        layers = union(receiver.arguments) if is_sequential else ()
        return objects.likely(layers)


FRAMEWORK = Torch()


def _containers(value: Value) -> Value:
    return tuple(atom for atom in value if type(atom) is Builtin)


def _layers(value: Value) -> Value:
    """The workspace's modules, also those within a `Sequential`."""
    inner = (a.arguments for a in value if type(a) is Outside and a.name == _SEQUENTIAL)
    own = tuple(atom for atom in value if type(atom) is Instance)
    return union([own, *map(union, inner)])
