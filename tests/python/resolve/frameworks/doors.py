"""A framework for the tests: `@doors.route(url)` makes a route, and `doors.knock(url)` asks one."""

from indexer.incremental.channels import FolderChannel
from indexer.languages.python.resolve.frameworks.calls import ANY_ROUTE
from indexer.languages.python.resolve.frameworks.interface import Framework
from indexer.languages.python.resolve.frameworks.objects import definitions, string
from indexer.languages.python.resolve.model.values import Atom

VIEWS = FolderChannel[Atom]("doors views")  # At the root, by URL.


class Doors(Framework):
    packages = ("doors",)
    registering = frozenset({"route"})
    dispatching = frozenset({"knock"})

    def register(self, call):
        url = string(call.arguments.at(0))
        for view in definitions(call.handed(1)):
            yield call.trigger(view.id, "route", f"GET {url}")
            yield VIEWS.at("", url).put(view)

    def indirect(self, call):
        url = string(call.arguments.at(0))
        return VIEWS.at("", url).read(call.world) if url else (ANY_ROUTE,)


FRAMEWORK = Doors()
