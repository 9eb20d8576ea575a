"""Resolve the sites of a template.

Invariant: none is `certain`, since any code may render a template with any context.
"""

from __future__ import annotations

from msgspec.structs import replace

from indexer.graph.rows import Candidate, Outcome
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Operation
from indexer.vocabulary import Syntax

from ..frameworks.templates import engines, names, rendering
from ..infer import frames, guesses, hierarchy, targets
from ..model.outcomes import indirect
from ..model.values import MISSING, Instance, known
from .operations import Outcomes, SiteResolver

_PROBABLE_SCORE = 0.95
_ENGINES_OWN = nodes.Constant("object")  # Such as `forloop`.


class TemplateSites(SiteResolver):
    def __init__(self, frame: frames.Frame) -> None:
        super().__init__(frame)
        self._is_rendered = engines.is_any_used(self.world)
        self._is_django = engines.is_django(self.world, frame.path)

    def outcomes(self, operation: Operation) -> Outcomes:
        if not self._is_rendered:
            return ()
        self.frame.nesting = 0
        node = self.frame.nodes[operation.ref]
        if operation.action == "read":
            assert type(node) is nodes.Attribute
            found = self._dotted(operation, node)
        elif operation.action == "call":
            assert type(node) is nodes.Call
            found = self._call(operation, node)
        else:
            found = super().outcomes(operation)
        # Most of what a template names is data, or the engine's own. That gets no row.
        kept = (one for one in found if one.candidates or one.unresolved == "missing_attribute")
        return tuple(map(_doubted, kept))

    def _call(self, operation: Operation, call: nodes.Call) -> Outcomes:
        callee = self.frame.nodes[call.callee]
        if type(callee) is not nodes.Provided or callee.kind not in rendering.NAMING_TAGS:
            return self._written_call(operation, call)
        if callee.kind == "macro":
            return ()  # Its import has the site.
        included = names.as_callees(rendering.included_by(self.frame, call))
        reach = targets.reach(self.world, included)
        return (indirect(operation.name, [(one.id, one.via) for one in reach.targets]),)

    def _dotted(self, operation: Operation, node: nodes.Attribute) -> Outcomes:
        if self.frame.nodes[node.target] == _ENGINES_OWN:
            return ()
        found = self.attribute(operation)
        call = self.frame.nodes[operation.other]
        assert type(call) is nodes.Call
        if self._is_django:
            called = self._written_call(
                Operation("call", operation.other, node.name, "attribute"), call
            )
            found = (
                *(one for one in found if one.syntax == "property"),
                *(one for one in called if one.syntax == "call"),
            )
        value = self.frame.value(operation.ref)
        if MISSING[0] in value and not known(value):
            return self._missing(node, call)
        return tuple([self._against_data(one) for one in found if one.candidates])

    def _missing(self, node: nodes.Attribute, call: nodes.Call) -> Outcomes:
        """The receiver lacks the name. Either that is a fault, or other code gives another one."""
        guessed: dict[Syntax, guesses.Guess] = {
            "property": guesses.guess(self.frame, node, "getter")
        }
        if self._is_django:
            guessed["call"] = guesses.for_call(self.frame, call)
        found = [
            Outcome(node.name, syntax, "member_method", possible, None, "unknown_receiver")
            for syntax, guess in guessed.items()
            if (possible := guesses.possible(guess))
        ]
        if found or Instance not in map(type, self.frame.value(node.target)):
            return tuple(found)  # On a dict, the name is a key.
        return (Outcome(node.name, list(guessed)[-1], "unknown", unresolved="missing_attribute"),)

    def _against_data(self, outcome: Outcome) -> Outcome:
        """Without brackets a name may as well be another class's field, so a guess is weaker."""
        sure = [one for one in outcome.candidates if one.confidence != "possible"]
        if not sure or sure[0].reason != "heuristic_match":
            return outcome
        project = self.world.projects.of(self.frame.path)
        if len(hierarchy.definers(self.world, project, outcome.name)) <= len(sure):
            return outcome
        found = guesses.possible(guesses.Guess(outcome.candidates))
        return replace(outcome, candidates=found, unresolved="unknown_receiver")


def _doubted(outcome: Outcome) -> Outcome:
    def doubted(one: Candidate) -> Candidate:
        is_certain = one.confidence == "certain"
        return replace(one, confidence="probable", score=_PROBABLE_SCORE) if is_certain else one

    return replace(outcome, candidates=tuple(map(doubted, outcome.candidates)))
