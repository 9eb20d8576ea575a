"""Validating a Django form or a serializer runs its hooks, and so does saving a serializer."""

from __future__ import annotations

from ...infer import attributes
from ...model.values import Instance, Super, Template, Value, union
from .. import objects
from ..calls import Call
from ..interface import Framework

_FORM = "clean_", ("clean", "full_clean")
_SERIALIZER = "validate_", ("validate", "run_validation", "to_internal_value")
# By the base's package and the method: the prefix of the fields' hooks, and the other hooks.
_RUNS = {
    ("django.", "is_valid"): _FORM,
    ("django.", "full_clean"): ("clean_", ("clean",)),
    ("rest_framework.", "is_valid"): _SERIALIZER,
    ("rest_framework.", "save"): ("", ("create", "update")),
}


class Validation(Framework):
    packages = ("django", "rest_framework")
    dispatching = frozenset(name for _, name in _RUNS)

    def indirect(self, call: Call) -> Value:
        found = []
        for (package, name), (prefix, hooks) in _RUNS.items():
            # An override leads to them by its own call of `super()`.
            if name == call.name and call.is_of(package):
                given = (a.receiver if type(a) is Super else a for a in call.receiver)
                own = tuple(atom for atom in given if type(atom) is Instance)
                found.append(objects.methods(call.world, own, *hooks))
                if prefix:
                    named = attributes.named_by(call.world, own, (Template(prefix, ""),))
                    found.append(tuple(objects.definitions(named)))
        return union(found)


FRAMEWORK = Validation()
