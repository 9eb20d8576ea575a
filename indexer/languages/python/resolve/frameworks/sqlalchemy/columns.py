"""SQLAlchemy: the columns that keywords name, as in `filter_by(name="a")`."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.languages.python.facts import nodes
from indexer.vocabulary import Access

from ...infer import outside
from ...model.values import UNKNOWN, Instance, Outside, Value, known, union
from .. import objects
from ..calls import Call
from ..interface import Framework, NamedVariable
from ..keywords import keys, keywords
from .results import PACKAGES

_ACCESS: dict[str, Access] = {"filter_by": "read", "values": "write", "update": "write"}
_MAX_CHAIN = 12


class Columns(Framework):
    packages = PACKAGES
    naming = frozenset(_ACCESS)

    def variables_named(self, call: Call) -> Iterator[NamedVariable]:
        names = keywords(call) + keys(call.frame.nodes, call.arguments.written(0, "values"))
        models = _models(call) if names else ()
        yield from (NamedVariable(models, name, _ACCESS[call.name]) for name in names if models)


FRAMEWORK = Columns()


def _models(call: Call) -> Value:
    if call.name == "filter_by" and (joined := _joined(call)):
        return joined
    holders = [
        atom
        for atom in call.receiver
        if (type(atom) is Outside and atom.name.startswith(PACKAGES))
        or (type(atom) is Instance and objects.inherits(call.world, atom.id, PACKAGES))
    ]
    held = union(union(atom.arguments[:1]) for atom in holders)
    if models := tuple(atom for atom in known(held) if type(atom) is Instance):
        return models
    # Dicts have the other two methods, so those say nothing of an unknown receiver.
    is_query = call.name == "filter_by" and (holders or any(map(outside.is_unknown, call.receiver)))
    return UNKNOWN if is_query else ()


def _joined(call: Call) -> Value:
    """After a join, `filter_by` is about what was joined last."""
    table, ref = call.frame.nodes, call.receiver_ref
    for _ in range(_MAX_CHAIN):
        node = table[max(ref, nodes.OPAQUE)]
        callee = table[node.callee] if type(node) is nodes.Call else None
        if type(node) is not nodes.Call or type(callee) is not nodes.Attribute:
            break
        if callee.name in ("join", "outerjoin") and node.arguments:
            return objects.instances(call.frame.value(node.arguments[0])) or UNKNOWN
        ref = callee.target
    return ()
