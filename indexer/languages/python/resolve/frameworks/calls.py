"""A call as a framework sees it, whether it is written as a call or as a decorator."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Contribution
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.facts.nodes import NodeTable
from indexer.vocabulary import TriggerKind

from ..infer import guesses, targets
from ..infer.frames import Frame
from ..model import channels
from ..model.arguments import Arguments
from ..model.ids import Id, name_of
from ..model.outcomes import indirect
from ..model.values import Outside, Value
from ..model.world import World

# Among what a request runs, it says that the URL is not known.
ANY_ROUTE = Outside("<any route>")
ANY_REDIRECT = Outside("<any redirect>")  # Likewise, that it follows redirects.


def watched_name(table: NodeTable, operation: Operation) -> str:
    """The last name of a call's callee. That of `x.route("/")(view)` is `route`."""
    if operation.name:
        return operation.name
    call = table[operation.ref]
    callee = table[call.callee] if type(call) is nodes.Call else None
    return getattr(table[callee.callee], "name", "") if type(callee) is nodes.Call else ""


class Call:
    """In `@app.route("/")`, `receiver` is `app`, the argument is `"/"`, and it has a `subject`."""

    __slots__ = ("_callee", "_node", "_subject", "arguments", "frame", "name", "path", "world")

    def __init__(self, frame: Frame, node: nodes.Call, name: str) -> None:
        self.frame, self.world, self.path, self.name = frame, frame.world, frame.path, name
        self._subject = nodes.ABSENT
        inner = frame.nodes[node.callee]
        if type(inner) is nodes.Call and len(node.arguments) == 1:
            self._subject, node = node.arguments[0], inner
        self._node, self._callee = node, node.callee
        self.arguments: Arguments = frame.arguments(node)

    @property
    def callee(self) -> Value:
        return self.frame.value(self._callee)

    @property
    def receiver_ref(self) -> nodes.Ref:
        callee = self.frame.nodes[self._callee]
        return callee.target if type(callee) is nodes.Attribute else nodes.ABSENT

    @property
    def receiver(self) -> Value:
        """The `x` of `x.name(...)`."""
        return self.frame.value(self.receiver_ref)

    @property
    def subject(self) -> Value:
        """What a decorator that takes options is applied to."""
        return self.frame.value(self._subject)

    def handed(self, position: int = 0, keyword: str = "") -> Value:
        """What is registered, by `@x.name(options)`, by `@x.name`, or by `x.name(function)`."""
        return self.subject or self.arguments.given(position, keyword or "<none>")

    def outside(self, *packages: str) -> Iterator[Outside]:
        """What the callee may be, as far as its dotted name starts with one of these."""
        for atom in self.callee:
            if type(atom) is Outside and atom.name.startswith(packages):
                yield atom

    def is_of(self, *packages: str) -> bool:
        return any(self.outside(*packages))

    def guessed(self) -> tuple[targets.Target, ...]:
        """What it probably runs, if its receiver is not known."""
        if not targets.reach(self.world, self.callee).is_open:
            return ()
        return guesses.for_call(self.frame, self._node, only_probable=True).probable

    def trigger(self, definition: Id, kind: TriggerKind, name: str) -> Contribution:
        return trigger(self.path, definition, kind, name)


def trigger(path: str, definition: Id, kind: TriggerKind, name: str) -> Contribution:
    """A row of `triggers`. `path` is the file that contributes it."""
    return channels.TRIGGERS.at(path).put(channels.Trigger(definition, kind, name))


def indirect_sites(world: World, callee: Value) -> Iterator[Outcome]:
    """For `Framework.outcomes`: a site for each definition that the framework calls."""
    for target in targets.reach(world, callee).targets if callee else ():
        yield indirect(name_of(target.via or target.id), [(target.id, target.via)])
