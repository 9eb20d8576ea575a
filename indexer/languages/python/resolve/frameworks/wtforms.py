"""WTForms: validating a form runs its `validate_<field>` methods."""

from __future__ import annotations

from ..infer import attributes
from ..model.values import Function, Instance, Super, Template, Value, known, union
from . import objects
from .calls import Call
from .interface import Framework

_PACKAGES = ("wtforms", "flask_wtf")


class WTForms(Framework):
    packages = _PACKAGES
    dispatching = frozenset(("validate", "validate_on_submit"))

    def indirect(self, call: Call) -> Value:
        world = call.world
        if all(type(atom) is Function for atom in known(call.callee)):
            return ()  # An override leads to them by its own `super().validate()`.
        receivers = (atom.receiver if type(atom) is Super else atom for atom in call.receiver)
        forms = tuple(
            a for a in receivers if type(a) is Instance and objects.inherits(world, a.id, _PACKAGES)
        )
        found = attributes.named_by(world, forms, (Template("validate_", ""),))
        own = objects.methods(world, forms, "validate") if call.name != "validate" else ()
        return union((tuple(objects.definitions(found)), own))


FRAMEWORK = WTForms()
