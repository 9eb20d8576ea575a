"""A framework for the tests: `bell.ring(x)` runs what `bell.listen(f)` was given."""

from indexer.incremental.channels import FolderChannel
from indexer.languages.python.facts import nodes
from indexer.languages.python.resolve.frameworks.interface import Framework
from indexer.languages.python.resolve.model.values import Atom, Outside

LISTENERS = FolderChannel[Atom]("bells listeners", is_growing=True)


class Bells(Framework):
    packages = ("bells",)

    def __init__(self):
        self.consulted = 0

    def follow(self, frame, call):
        self.consulted += 1
        if frame.value(call.callee) == (Outside("bells.Bell().listen"),):
            yield from map(LISTENERS.at("").put, frame.arguments(call).at(0))

    def callees(self, frame, call):
        self.consulted += 1
        callee = frame.nodes[call.callee]
        is_rung = type(callee) is nodes.Attribute and callee.name == "ring"
        return LISTENERS.at("").read(frame.world) if is_rung else ()


FRAMEWORK = Bells()
