"""What Django runs when an object is saved or deleted: the model's own method, and signals."""

from __future__ import annotations

from ...infer import attributes
from ...model.values import Atom, Builtin, Class, Function, Instance, Super, Value, known, union
from ...model.world import World
from .. import objects, signals
from ..calls import Call
from ..interface import Framework
from . import querysets

_SAVING = ("save", "create", "get_or_create", "update_or_create")
_SIGNALS = {
    **dict.fromkeys(_SAVING, ("pre_save", "post_save")),
    "delete": ("pre_delete", "post_delete"),
    **dict.fromkeys(("add", "remove", "clear", "set"), ("m2m_changed",)),
}


class Saving(Framework):
    packages = ("django",)
    dispatching = frozenset(_SIGNALS).union(f"a{name}" for name in _SIGNALS)

    def indirect(self, call: Call) -> Value:
        name = call.name if call.name in _SIGNALS else call.name[1:]
        # An override leads to these by its own `super().save()`.
        if all(type(atom) is Function for atom in known(call.callee)):
            return ()
        return union(_run(call.world, atom, name) for atom in call.receiver)


FRAMEWORK = Saving()


def _run(world: World, receiver: Atom, name: str) -> Value:
    receiver = receiver.receiver if type(receiver) is Super else receiver
    if type(receiver) is not Instance and type(receiver) is not Builtin:
        return ()
    role = querysets.role_of(world, receiver)
    if role == "model":
        return _sent(world, name, (receiver,)) if name in ("save", "delete") else ()
    if role:
        models = querysets.model_of(world, (receiver,))
    elif name == "save" and type(receiver) is Instance:  # A form or a serializer.
        own = attributes.lookup(world, (receiver,), "instance")
        models = own if objects.inherits(world, receiver.id, ("django.", "rest_framework.")) else ()
    else:
        return ()
    if name not in _SAVING:  # A relation's signal is sent by a model that is never written out.
        return _sent(world, name, models if name == "delete" else ())
    saved = tuple(atom for atom in models if type(atom) is Instance)
    made = tuple(Class(atom.id) for atom in saved if role)
    return saved and made + objects.methods(world, saved, "save") + _sent(world, name, saved)


def _sent(world: World, name: str, senders: Value) -> Value:
    return union(signals.receivers(world, signal, senders) for signal in _SIGNALS[name])
