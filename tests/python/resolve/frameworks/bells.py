"""A framework for the tests: `bell.ring(x)` runs what `bell.listen(f)` was given."""

from indexer.incremental.channels import FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.resolve.frameworks.interface import Framework
from indexer.languages.python.resolve.model.values import Atom, Outside, Text, union

LISTENERS = FolderChannel[Atom]("bells listeners", is_growing=True)  # At the root, by bell.


class Bells(Framework):
    packages = ("bells",)
    consulted = 0  # For the tests to count.

    def result(self, world, callee, arguments):
        names = arguments.at(0, exact=True) if callee == Outside("bells.Bell") else ()
        return tuple(Outside("bells.Bell()", identity=n.value) for n in names if type(n) is Text)

    def follow(self, frame, call):
        self.consulted += 1
        for key in _listeners(frame, call, "listen"):
            yield from map(key.put, frame.arguments(call).at(0))

    def callees(self, frame, call):
        self.consulted += 1
        return union(key.read(frame.world) for key in _listeners(frame, call, "ring"))


def _listeners(frame, call, method):
    callee = frame.nodes[call.callee]
    if type(callee) is not nodes.Attribute or callee.name != method:
        return []
    bells = (atom for atom in frame.value(callee.target) if type(atom) is Outside)
    return [LISTENERS.at("", bell.identity) for bell in bells if bell.name == "bells.Bell()"]


FRAMEWORK = Bells()
