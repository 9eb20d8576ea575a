"""What a framework may tell the resolver and the queries."""

from __future__ import annotations

from collections.abc import Iterable, Set
from typing import NamedTuple

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Contribution
from indexer.languages.conventions import Chunk, IndexView, Role, Test
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.vocabulary import Access

from ..infer.frames import Frame
from ..model.arguments import Arguments
from ..model.ids import Id, id_of
from ..model.values import Outside, Value
from ..model.world import InferenceHooks, World
from .calls import Call

_MAX_STEPS = 12


class NamedVariable(NamedTuple):
    """A use of `owner.name` that is written as a keyword or a string."""

    owner: Value
    name: str
    access: Access


class Framework(InferenceHooks):
    """A subclass overrides the hooks that it needs. `InferenceHooks` has those for values."""

    packages: tuple[str, ...] = ()  # The top-level names that its users import.
    finds_modules = False  # It imports modules by convention, as Django does an app's.
    # The last names of the callees whose calls it is shown:
    followed: Set[str] = frozenset()  # by `follow` and `passes`,
    registering: Set[str] = frozenset()  # by `register`,
    naming: Set[str] = frozenset()  # by `variables_named`,
    dispatching: Set[str] = frozenset()  # and by `callees` and `indirect`.

    def is_used_by(self, path: str, imported: Set[str]) -> bool:
        """One such file makes it count in all, since its objects are handed around."""
        return not imported.isdisjoint(self.packages)

    def is_used_in(self, world: World) -> bool:
        """Whether something other than an import makes it count."""
        return False

    def contribute(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        """What a file declares. It may be read from the round after that of definitions."""
        return ()

    def follow(self, call: Call) -> Iterable[Contribution]:
        """What a call tells inference, in a growing channel. It is asked in each flow round."""
        return ()

    def supply(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        """What a file tells inference other than by one call, in those same rounds."""
        return ()

    def passes(self, call: Call) -> Iterable[tuple[Value, Arguments]]:
        """The functions that a call leads to, each with what the framework passes to it."""
        return ()

    def register(self, call: Call) -> Iterable[Contribution]:
        """What a call registers. It is asked once, when the flow rounds are over."""
        return ()

    def declare(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        """What a file registers other than by a call, in that same round."""
        return ()

    def publish(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        """What follows for a file from all that was registered."""
        return ()

    def dispatching_in(self, world: World, path: str) -> Set[str]:
        """More names for `dispatching`, in one file. It is asked once all is registered."""
        return frozenset()

    def callees(self, call: Call) -> Value:
        """What a call stands for, as `task.delay(x)` stands for `task(x)`.

        They become `probable` candidates of the call itself, with the reason `framework`.
        """
        return ()

    def indirect(self, call: Call) -> Value:
        """What the framework goes on to run, as a request runs a view and its middleware.

        They become such candidates of a second site, whose syntax is `indirect`.
        """
        return ()

    def variables_named(self, call: Call) -> Iterable[NamedVariable]:
        """The fields or settings that a call's arguments name, as in `filter(watts__gt=1)`."""
        return ()

    def variables_listed(
        self, frame: Frame, facts: Facts
    ) -> Iterable[tuple[str, str, NamedVariable]]:
        """Those that a variable lists, as `Meta.fields` does, after its scope's key and name."""
        return ()

    def variable_homes(self, world: World, receiver: Outside, name: str) -> Iterable[Id]:
        """The modules or classes whose variable an attribute of one of its objects stands for."""
        return ()

    def calls_method(self, base: str, name: str) -> bool | None:
        """Whether an outside class calls a subclass's method. None for another's class."""
        return None

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterable[tuple[str, Outcome]]:
        """What the framework runs on behalf of a function, by its key. The site is its name."""
        return ()

    # Queries call the rest. These see the index's rows, and no Facts.

    def role(self, index: IndexView, chunk: Chunk) -> Role | None:
        """Why a function, method or class that nothing calls is an entry point."""
        return None

    def is_fixture(self, chunk: Chunk) -> bool:
        """Whether it runs the function for the tests that ask for it."""
        return False

    def is_test_hook(self, chunk: Chunk) -> bool:
        """Whether it calls a function of this name around tests. `unittest`'s are known."""
        return False

    def tests(self, index: IndexView) -> Iterable[Test]:
        """The tests that it collects. Those of pytest and unittest are known."""
        return ()

    def name_in_test_id(self, path: str, test_id: str) -> str | None:
        """The qualified name in one of its ids for the tests of a file."""
        return None


def imported_name(world: World, path: str, ref: Ref) -> str:
    """The dotted name behind `a.b`, `a.b(...)` or an alias of one, by its file's imports alone."""
    table = world.nodes(path)
    words: list[str] = []
    for _ in range(_MAX_STEPS):
        node = table[ref] if ref != ABSENT else None
        if type(node) is nodes.Import:
            return ".".join(filter(None, (node.module, node.name, *reversed(words))))
        if type(node) is nodes.Call and not words:
            ref = node.callee
        elif type(node) is nodes.Attribute:
            words.append(node.name)
            ref = node.target
        elif type(node) is nodes.Variable and node.scope == MODULE:
            ref = world.binding(id_of(path, MODULE), node.name).member
        else:
            break
    return ""
