"""A framework for the tests: `bell.ring(x)` runs what `bell.listen(f)` was given."""

from indexer.incremental.channels import FolderChannel
from indexer.languages.python.resolve.frameworks.interface import Framework
from indexer.languages.python.resolve.frameworks.objects import made
from indexer.languages.python.resolve.model.values import Atom, Outside, union

LISTENERS = FolderChannel[Atom]("bells listeners", is_growing=True)  # At the root, by bell.


class Bells(Framework):
    packages = ("bells",)
    followed = frozenset({"listen", "ring"})
    dispatching = frozenset({"ring"})
    consulted = 0  # For the tests to count.

    def result(self, world, callee, arguments):
        return made("bells.Bell", arguments) if callee == Outside("bells.Bell") else ()

    def follow(self, call):
        self.consulted += 1
        for bell in call.outside("bells.Bell().listen"):
            yield from map(LISTENERS.at("", bell.identity).put, call.handed())

    def passes(self, call):
        yield self.callees(call), call.arguments

    def callees(self, call):
        self.consulted += 1
        bells = call.outside("bells.Bell().ring")
        return union(LISTENERS.at("", bell.identity).read(call.world) for bell in bells)


FRAMEWORK = Bells()
