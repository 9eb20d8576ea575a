"""Give each target its confidence, reason and evidence, and each site its kind."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from indexer.graph.rows import Candidate, Outcome, SymbolId
from indexer.incremental.memo import remembered
from indexer.languages.python import stdlib
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Operation, Spelling
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.vocabulary import CallKind, Cause, Confidence, Evidence, Position, ReasonName, Syntax

from ..infer import frames, parameters, typings
from ..infer.containers import CONSTANT_KEY
from ..infer.targets import Reach, Target, are_defined
from ..model.ids import NO_ID, Id, id_of, name_of, path_of, symbol_of
from ..model.values import Class, Function, Module, Outside, Value
from ..model.world import World

SYNTAX: dict[str, Syntax] = {"call": "call", "decorate": "decorator", "raise": "raise"}
_EVIDENCE: dict[type, Evidence] = {
    nodes.Receiver: "self",
    nodes.Import: "import",
    nodes.Uncovered: "import",
    nodes.Definition: "scope",
    nodes.Declared: "annotation",
    nodes.Narrowed: "annotation",
}
_WRITTEN = frozenset((nodes.Variable, nodes.Import, nodes.Definition, nodes.Uncovered))
_UNBOUND = frozenset(("staticmethod", "classmethod"))
_NOT_PASSED = ("inference", "framework")
_PROBABLE_SCORE = 0.95
_MOCK_SCORE = 0.3


def of_call(frame: frames.Frame, operation: Operation, callee: Ref, reach: Reach) -> Outcome:
    node = frame.nodes[callee]
    is_attribute = type(node) is nodes.Attribute and operation.spelling != "name"
    cause: Cause | None = None
    found: tuple[Candidate, ...] = ()
    if reach.targets:
        evidence = _evidence(frame, callee, operation.spelling)
        is_pointer = not is_attribute and name_of(reach.targets[0].id) != operation.name
        found = _candidates(
            frame.world, reach, evidence, frame.world.is_test(frame.path), is_pointer
        )
    outside = reach.outside[0] if reach.outside else None
    if not outside and (not found or found[0].confidence == "possible"):
        if reach.is_missing and not reach.is_unknown:
            on_module = type(node) is nodes.Attribute and _is_namespace(frame, node.target)
            cause = "missing_attribute" if is_attribute and not on_module else "missing_name"
        else:
            cause = "unknown_receiver" if is_attribute else "unknown_callee"
    kind = "macro" if operation.action == "decorate" else _kind(frame, operation, node, reach)
    return Outcome(operation.name, SYNTAX[operation.action], kind, found, outside, cause)


def of_implicit(
    frame: frames.Frame, name: str, syntax: Syntax, kind: CallKind, ref: Ref, reach: Reach
) -> Outcome:
    node = frame.nodes[ref]
    receiver = node.target if type(node) is nodes.Attribute and node.name == name else ref
    evidence = _evidence_of_value(frame, receiver, is_named=True)
    found = _candidates(frame.world, reach, evidence, frame.world.is_test(frame.path), False)
    return Outcome(name, syntax, kind, found)


def with_framework(
    operation: Operation, outcomes: tuple[Outcome, ...], reach: Reach
) -> tuple[Outcome, ...]:
    """A call's outcomes, with what a framework runs there in place of any guesses."""
    if not reach.targets:
        return outcomes
    syntax = SYNTAX[operation.action]
    others = tuple(one for one in outcomes if one.syntax != syntax)
    blank = Outcome(operation.name, syntax, "macro" if syntax == "decorator" else "unknown")
    own = next((one for one in outcomes if one.syntax == syntax), blank)
    found = {one.callee: one for one in own.candidates if one.reason != "heuristic_match"}
    score = round(_PROBABLE_SCORE / reach.ways, 3)
    for target in reach.targets:
        callee, via = symbol_of(target.id), _via(target.via)
        found.setdefault(callee, Candidate(callee, "probable", "framework", "import", score, via))
    ranked = sorted(found.values(), key=lambda one: one.confidence == "possible")
    return (*others, replace(own, candidates=tuple(ranked), unresolved=None))


def of_reference(frame: frames.Frame, operation: Operation, named: Value, is_sole: bool) -> Outcome:
    evidence = _evidence(frame, operation.ref, operation.spelling)
    return _reference(frame.world, operation.name, named, is_sole, evidence, operation.position)


@remembered
def _reference(
    world: World,
    name: str,
    named: Value,
    is_sole: bool,
    evidence: Evidence,
    position: Position | None,
) -> Outcome:
    vias = {
        a.id: getattr(a, "via", NO_ID) for a in named if type(a) is Function or type(a) is Class
    }
    vias = {target: via for target, via in vias.items() if are_defined(world, target, via)}
    confidence: Confidence = "certain" if is_sole else "probable"
    score = 1.0 if is_sole else round(_PROBABLE_SCORE / max(len(vias), 1), 3)
    found = tuple(
        Candidate(
            symbol_of(target),
            confidence,
            "function_reference",
            evidence,
            score,
            _via(via),
            None,
            position,
        )
        for target, via in vias.items()
    )
    return Outcome(name, "reference", "function_pointer", found)


def _via(definition: Id | None) -> SymbolId | None:
    return symbol_of(definition) if definition else None


def _candidates(world: World, reach: Reach, *how: Any) -> tuple[Candidate, ...]:
    """Sites share these, so that many calls of a method with many overrides hold one copy."""
    return reach.graded.get(how) or reach.graded.setdefault(how, _graded(world, reach, *how))


def _graded(
    world: World, reach: Reach, evidence: Evidence, from_test: bool, is_pointer: bool
) -> tuple[Candidate, ...]:
    mark = reach.mark
    is_closed = mark is None or mark.access == CONSTANT_KEY
    is_certain = reach.ways == 1 and is_closed and not (reach.is_unknown or reach.is_missing)
    if mark and mark.source == "fixture":
        evidence = "fixture"
    confidence: Confidence = "certain" if is_certain else "probable"
    score = 1.0 if is_certain else round(_PROBABLE_SCORE / max(reach.ways, 1), 3)
    is_passed_in = mark is not None and mark.source not in _NOT_PASSED and mark.access != "getattr"
    seen, likely, fakes = set(), [], []
    for target in reach.targets:
        key = (target.id, target.via) if target.kind == "constructor" else (target.id, "")
        if key in seen:
            continue
        seen.add(key)
        reason = _reason(target, reach, is_pointer)
        callee, via = symbol_of(target.id), _via(target.via)
        found = Candidate(callee, confidence, reason, evidence, score, via)
        if mark and reason == "collection_member":
            found = replace(found, collection=mark.collection, access=mark.access)
        # A fake that a test passes in says nothing of what production code calls.
        if not from_test and (is_passed_in or target.fits_protocol) and _is_fake(world, target):
            fakes.append(replace(found, confidence="possible", score=min(score, _MOCK_SCORE)))
        else:
            likely.append(found)
    return (*likely, *fakes)


def _is_fake(world: World, target: Target) -> bool:
    if target.fits_protocol:
        return world.is_test(path_of(target.id))
    homes = path_of(target.id), path_of(target.via or target.id)
    return not target.is_alternative and all(map(world.is_test, homes))


def _reason(target: Target, reach: Reach, is_pointer: bool) -> ReasonName:
    source = reach.mark and reach.mark.source
    if source == "framework":
        return "framework"
    if target.is_alternative:
        return "interface_implementation"
    if source == "collection":
        return "collection_member"
    if source == "argument":
        return "argument_flow"
    return "function_reference" if is_pointer and target.kind is None else "direct"


def _evidence(frame: frames.Frame, ref: Ref, spelling: Spelling) -> Evidence:
    node = frame.nodes[ref]
    if type(node) is nodes.Attribute and spelling != "name":
        return _evidence_of_value(frame, node.target, is_named=spelling == "name.name")
    return _evidence_of_value(frame, ref, is_named=spelling == "name")


def _evidence_of_value(frame: frames.Frame, ref: Ref, *, is_named: bool) -> Evidence:
    world, node = frame.world, frame.nodes[ref]
    if type(node) is nodes.Variable:
        bound = world.binding(id_of(frame.path, node.scope), node.name).member
        if bound == ABSENT:
            return "import"
        node, is_named = frame.nodes[bound], True
    if type(node) is nodes.Stored:
        node = frame.nodes[node.value]
    if type(node) in _EVIDENCE:
        return _EVIDENCE[type(node)]
    if type(node) is nodes.Argument:
        declared = parameters.declared_type(world, id_of(frame.path, node.scope), node.name)
        return "annotation" if declared and not typings.has_hole(world, declared) else "argument"
    if type(node) is nodes.Call:
        if getattr(frame.nodes[node.callee], "name", "") == "super":
            return "super"
        is_built = Class in map(type, frame.value(node.callee))
        return "assignment" if is_named and is_built else "return"
    if type(node) is nodes.Attribute and not is_named:
        return "import" if _is_namespace(frame, node.target) else "attribute"
    return "assignment"


def _is_namespace(frame: frames.Frame, ref: Ref) -> bool:
    value = frame.value(ref)
    for atom in value:
        if type(atom) is not Module and not (type(atom) is Outside and _may_be_module(atom.name)):
            return False
    return bool(value)


def _may_be_module(name: str) -> bool:
    entry = stdlib.lookup(name)
    return (
        entry.kind == "module" if entry else name.rpartition(".")[2].islower() and "(" not in name
    )


@remembered
def _is_generic(world: World, function: Id) -> bool:
    names = (one.name for one in world.header(function).parameters)
    types = (parameters.declared_type(world, function, name) for name in names)
    return any(typings.has_variables(declared) for declared in types if declared)


def _kind(frame: frames.Frame, operation: Operation, node: nodes.Node, reach: Reach) -> CallKind:
    if not reach.targets and not reach.outside:
        return "function_pointer" if type(node) is nodes.Argument else "unknown"
    first = reach.targets[0] if reach.targets else None
    if type(node) is nodes.Subscript and operation.spelling == "subscript":
        is_generic = all(
            type(atom) is Class or type(atom) is Outside for atom in frame.value(node.target)
        )
        return "template_function" if is_generic else "function_pointer"
    if first and first.kind:
        return first.kind
    if first is None:
        entry = stdlib.lookup(reach.outside[0])
        if entry and entry.kind == "class":
            return "constructor"
    else:
        scope = frame.world.header(first.id)
        is_function = scope.kind != "method"
        if is_function and type(node) not in _WRITTEN and name_of(first.id) != operation.name:
            return "function_pointer"
        if operation.name == "__del__":
            return "destructor"
        if scope.type_parameters or (
            scope.kind == "function" and _is_generic(frame.world, first.id)
        ):
            return "template_function"
        if operation.spelling != "name" and not _UNBOUND.isdisjoint(scope.traits):
            return "static_method"
    if type(node) is nodes.Attribute and operation.spelling != "name":
        return "namespaced_function" if _is_namespace(frame, node.target) else "member_method"
    if type(node) is nodes.Definition and name_of(node.scope) != operation.name:
        return "function_pointer"
    if type(node) is nodes.Variable:
        if node.name != operation.name:  # A local variable holds it.
            return "function_pointer"
        bound = frame.world.binding(id_of(frame.path, node.scope), node.name).member
        node = node if bound == ABSENT else frame.nodes[bound]
    return "simple_function" if type(node) in _WRITTEN else "function_pointer"
