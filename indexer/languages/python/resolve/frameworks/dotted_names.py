"""A dotted string names a definition, in settings and wherever else a framework is to import it."""

from __future__ import annotations

from indexer.graph.rows import Outcome
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import Ref

from ..infer import targets
from ..model.arguments import Arguments
from ..model.ids import NO_ID, name_of
from ..model.outcomes import reference
from ..model.values import BY_INFERENCE, UNKNOWN, Atom, Mark, Outside, Text, Value, union
from ..model.world import World
from . import objects
from .interface import Framework

_IMPORTERS = ("import_string", "symbol_by_name", "resolve_name", "import_from_string")


class DottedNames(Framework):
    packages = ("django", "flask", "werkzeug", "celery", "kombu", "pkgutil", "uvicorn")

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.endswith(_IMPORTERS):
            return ()
        path = arguments.frame.path if arguments.frame else ""
        given = [atom for atom in arguments.at(0, exact=True) if type(atom) is not Mark]
        found = [objects.named(world, path, str(a.value)) if type(a) is Text else () for a in given]
        if not any(found):
            return ()
        return union([*found, BY_INFERENCE if all(found) else UNKNOWN])


FRAMEWORK = DottedNames()


def references(world: World, path: str, ref: Ref, dotted: str) -> tuple[Outcome, ...]:
    named = objects.definitions(objects.named(world, path, dotted))
    if not named or ref in _patched(world, path):
        return ()
    defined = (one.id for one in named if targets.are_defined(world, one.id, NO_ID))
    return tuple(reference(name_of(one), one, "probable", "import", 0.95) for one in defined)


@remembered
def _patched(world: World, path: str) -> set[Ref]:
    """The strings that `patch` is given. What they name is replaced, and so does not run."""
    table = world.facts(path).nodes
    calls = (node for node in table if type(node) is nodes.Call and node.arguments)
    names = ("patch", "setattr")
    return {one.arguments[0] for one in calls if getattr(table[one.callee], "name", "") in names}
