"""Resolve the sites of one file, once the flow rounds are over."""

from __future__ import annotations

import re
from collections.abc import Callable

from msgspec.structs import replace

from indexer.graph.rows import Outcome
from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Operation
from indexer.languages.python.facts.nodes import Ref
from indexer.vocabulary import CallKind, Cause, Syntax

from .. import frameworks
from ..frameworks import dotted_names
from ..frameworks.calls import ANY_REDIRECT, ANY_ROUTE, Call, watched_name
from ..frameworks.templates import names
from ..infer import (
    accessors,
    attributes,
    calls,
    frames,
    guesses,
    hierarchy,
    members,
    overriding,
    patches,
    targets,
)
from ..model.arguments import Arguments
from ..model.ids import id_of, name_of
from ..model.outcomes import indirect, reference
from ..model.values import (
    BY_INFERENCE,
    Atom,
    Class,
    Function,
    Instance,
    Mark,
    Unknown,
    Value,
    known,
    union,
)
from ..model.world import World
from . import grading

# What Python tries when a special method is lacking.
_FALLBACKS = {
    "__bool__": "__len__",
    "__ne__": "__eq__",
    "__contains__": "__iter__",
    "__iter__": "__getitem__",
    "__str__": "__repr__",
}
_REFLECTED = re.compile(r"__r(?!shift|epr)\w+")
_OBJECTS = frozenset((Instance, Class))
_THEN = {"__iter__": "__next__", "__aiter__": "__anext__"}
_ITERATES = "iter list tuple set frozenset sorted sum min max any all enumerate zip dict"
_CONVERTS = "len str repr next hash bool int float abs bytes reversed format dir"
_SPECIAL_FUNCTIONS = {
    **{f"builtins.{name}": "__iter__" for name in _ITERATES.split()},
    **{f"builtins.{name}": f"__{name}__" for name in _CONVERTS.split()},
    "builtins.print": "__str__",
    "copy.copy": "__copy__",
    "copy.deepcopy": "__deepcopy__",
    "os.fspath": "__fspath__",
}

Outcomes = tuple[Outcome, ...]


def unresolved(operation: Operation) -> Outcomes:
    """For an operation that could not be resolved at all."""
    if operation.action != "call":
        return ()
    return (Outcome(operation.name, "call", "unknown", unresolved="unknown_callee"),)


class SiteResolver:
    def __init__(self, frame: frames.Frame) -> None:
        self.frame = frame
        self.world = frame.world
        self._watchers = frameworks.used(frame.world).watchers_in(frame.world, frame.path)
        # Calls that differ only in their arguments share this, which saves 1% of a rebuild.
        self._callees: dict[tuple[str, Ref, str, str], tuple[Outcomes, targets.Reach]] = {}

    def outcomes(self, operation: Operation) -> Outcomes:
        self.frame.nesting = 0
        return _HANDLERS[operation.action](self, operation)

    def call(self, operation: Operation) -> Outcomes:
        call = self.frame.nodes[operation.ref]
        assert type(call) is nodes.Call
        found = self._written_call(operation, call)
        name = watched_name(self.frame.nodes, operation)
        if name in self._watchers and operation.action != "raise":
            found = self._through_frameworks(operation, Call(self.frame, call, name), found)
        return found

    def _through_frameworks(self, operation: Operation, call: Call, found: Outcomes) -> Outcomes:
        watchers = self._watchers[call.name]
        if run := union([one.callees(call) for one in watchers]):
            found = grading.with_framework(operation, found, targets.reach(self.world, run))
        run = union([one.indirect(call) for one in watchers])
        reached = [(one.id, one.via) for one in targets.reach(self.world, run).targets]
        cause: Cause | None = "unknown_route" if ANY_ROUTE in run else None
        cause = cause or ("unknown_redirect" if ANY_REDIRECT in run else None)
        if reached or cause:
            found += (indirect(operation.name, reached, cause),)
        return found

    def _written_call(self, operation: Operation, call: nodes.Call) -> Outcomes:
        alike = operation.action, call.callee, operation.name, operation.spelling
        if alike not in self._callees:
            self._callees[alike] = self._callee(operation, call.callee)
        found, reach = self._callees[alike]
        if reach.outside and call.arguments and reach.outside[0] in _SPECIAL_FUNCTIONS:
            method = _SPECIAL_FUNCTIONS[reach.outside[0]]
            syntax: Syntax = "iteration" if method == "__iter__" else "operator"
            return found + self._special(call.arguments[0], method, syntax)
        if operation.action == "decorate" and reach.targets and self._is_innermost(call):
            return found + self._kept_in_object(operation, call.arguments[0])
        if reach.is_open and operation.action != "raise":
            guessed, probable = guesses.for_call(self.frame, call)
            if guessed:
                kept = [one for one in found if one.syntax == "property"]
                cause: Cause | None = None if probable else "unknown_receiver"
                syntax = grading.SYNTAX[operation.action]
                kind: CallKind = "macro" if syntax == "decorator" else "member_method"
                return (*kept, Outcome(operation.name, syntax, kind, guessed, None, cause))
        elif operation.action == "call" and self._may_be_any_object(call.callee):
            return tuple([self._with_guesses(one, call) for one in found])
        return found

    def _may_be_any_object(self, ref: Ref) -> bool:
        """Whether an attribute's receiver is known only in part, or only as unread code's."""
        node = self.frame.nodes[ref]
        if type(node) is not nodes.Attribute or not guesses.is_defined(self.frame, node.name):
            return False
        target = self.frame.nodes[node.target]
        if type(target) is nodes.Variable:
            scope = id_of(self.frame.path, target.scope)
            target = self.world.bound_node(scope, target.name) or target
        is_module = type(target) is nodes.Import and not target.name
        receiver = () if is_module else self.frame.value(node.target)
        return any(overriding.may_have_any(self.world, atom, node.name) for atom in receiver)

    def _with_guesses(self, outcome: Outcome, call: nodes.Call) -> Outcome:
        if outcome.syntax != "call":
            return outcome
        cause, candidates = outcome.unresolved, outcome.candidates
        guessed = guesses.possible(guesses.for_call(self.frame, call), besides=candidates)
        if guessed and all(one.confidence == "possible" for one in candidates):
            cause = "unknown_receiver"
        return replace(outcome, candidates=candidates + guessed, unresolved=cause)

    def _is_innermost(self, call: nodes.Call) -> bool:
        node = self.frame.nodes[call.arguments[0]]
        assert type(node) is nodes.Definition
        return self.world.header(id_of(self.frame.path, node.scope)).decorators[-1] == call.callee

    def _kept_in_object(self, operation: Operation, ref: Ref) -> Outcomes:
        """A function that its decorator turns into an object, such as a command, lives on in it."""
        defined = self.frame.value(ref)[0]
        if type(defined) is not Function or Instance not in map(type, defined.wrapper):
            return ()
        return (reference(name_of(defined.id), defined.id, "certain", "scope", 1.0),)

    def _callee(self, operation: Operation, ref: Ref) -> tuple[Outcomes, targets.Reach]:
        """All of a call that does not depend on its arguments."""
        frame, world = self.frame, self.world
        callee = frame.value(ref)
        if operation.spelling == "name" and type(frame.nodes[ref]) is not nodes.Variable:
            # A module that this one imports may patch it while its top level is still running.
            callee = union((callee, patches.on_module(world, frame.path, operation.name)))
        if operation.action == "raise":
            callee = tuple(atom for atom in callee if type(atom) is Class or type(atom) is Mark)
        reach = targets.reach(world, callee)
        outcome = grading.of_call(frame, operation, ref, reach)
        written = frame.nodes[ref]
        found: Outcomes = ()
        if type(written) is nodes.Attribute and operation.spelling != "name":
            receiver = frame.value(written.target)
            if attributes.has_property(world, receiver, written.name):
                run = accessors.accessed(world, receiver, written.name, "getter")
                found = self._implicit(written.name, "property", ref, run.functions)
        if operation.action == "call" or outcome.candidates:
            found += (outcome,)
        if reach.hooks:
            found += self._implicit("__post_init__", "operator", ref, reach.hooks)
        return found, reach

    def _implicit(
        self, name: str, syntax: Syntax, ref: Ref, callee: Value, kind: CallKind = "member_method"
    ) -> Outcomes:
        if not callee or not (reach := targets.reach(self.world, callee)).targets:
            return ()
        return (grading.of_implicit(self.frame, name, syntax, kind, ref, reach),)

    def name(self, operation: Operation) -> Outcomes:
        return self._reference(operation, self.frame.value(operation.ref))

    def string(self, operation: Operation) -> Outcomes:
        world, path, text = self.world, self.frame.path, operation.name
        found = names.references(world, path, text)
        return found or dotted_names.references(world, path, operation.ref, text)

    def _reference(self, operation: Operation, value: Value) -> Outcomes:
        named: list[Atom] = []
        for atom in value:
            if type(atom) is Function or type(atom) is Class:
                named.append(atom)
            elif type(atom) is Mark and atom.source != "inference":
                return ()  # It only passes through. The reference is the one that put it there.
        if not named:
            return ()
        outcome = grading.of_reference(self.frame, operation, tuple(named), len(value) == 1)
        return (outcome,) if outcome.candidates else ()

    def attribute(self, operation: Operation) -> Outcomes:
        """An attribute that is read, assigned or deleted."""
        frame = self.frame
        node = frame.nodes[operation.ref]
        assert type(node) is nodes.Attribute
        which, hook = _ACCESSORS[operation.action]
        run = accessors.accessed(self.world, frame.value(node.target), node.name, which)
        syntax: Syntax = "delete" if operation.action == "erase" else "property"
        found = self._implicit(node.name, syntax, operation.ref, run.functions)
        if hook:
            found += self._special(node.target, hook, syntax)
        elif run.named:
            found += self._reference(operation, run.named)
        if run.is_unknown:
            guessed, probable = guesses.guess(frame, node, which)
            if guessed:
                cause: Cause | None = None if probable else "unknown_receiver"
                found += (Outcome(node.name, syntax, "member_method", guessed, None, cause),)
        elif not found and self._may_be_any_object(operation.ref):
            guessed = guesses.possible(guesses.guess(frame, node, which))
            if guessed:
                cause = "unknown_receiver"
                found += (Outcome(node.name, syntax, "member_method", guessed, None, cause),)
        if operation.action == "read" and not run.named:
            found += self._guessed_reference(operation.ref, node)
        return found

    def _guessed_reference(self, ref: Ref, node: nodes.Attribute) -> Outcomes:
        """What is handed on may be a callback: a method of an object that is not known."""
        if ref not in _handed_on(self.world, self.frame.path) or not self._may_be_any_object(ref):
            return ()
        if not (guessed := guesses.possible(guesses.guess(self.frame, node, "reference"))):
            return ()
        return (
            Outcome(node.name, "reference", "function_pointer", guessed, None, "unknown_receiver"),
        )

    def operator(self, operation: Operation) -> Outcomes:
        assert operation.action in ("operator", "with", "iteration", "delete")
        found = self._special(operation.ref, operation.name, operation.action)
        return () if found and self._is_preempted(operation) else found

    def _is_preempted(self, operation: Operation) -> bool:
        """Whether a reflected method is never tried, since the left operand has its own."""
        given = self.frame.nodes[max(operation.other, 0)]
        if not _REFLECTED.fullmatch(operation.name) or type(given) is not nodes.Display:
            return False
        left, name = self.frame.value(given.items[0]), f"__{operation.name[3:]}"
        return all(type(a) is Instance and members.special(self.world, a, name) for a in left)

    def _special(self, ref: Ref, name: str, syntax: Syntax) -> Outcomes:
        world = self.world
        value = self.frame.value(ref)
        if _OBJECTS.isdisjoint(map(type, value)):
            return ()
        objects = tuple([atom for atom in value if type(atom) is Instance or type(atom) is Class])
        if not (found := _special_methods(world, objects, name)):
            return ()
        doubt: Value = tuple(atom for atom in value if type(atom) is Mark or type(atom) is Unknown)
        if any(type(atom) not in _OBJECTS for atom in known(value)):
            doubt += BY_INFERENCE
        kind: CallKind = "destructor" if name == "__del__" else "member_method"
        outcomes = self._implicit(name, syntax, ref, found + doubt, kind)
        if name in _THEN:
            steps = _steps(world, found, _THEN[name])
            outcomes += self._implicit(_THEN[name], syntax, ref, steps and union([steps, doubt]))
        return outcomes

    def subclass(self, operation: Operation) -> Outcomes:
        """A class statement runs its metaclass, and its bases' `__init_subclass__`."""
        found: Outcomes = ()
        for made in self.frame.value(operation.ref):
            for name, hook in targets.class_hooks(self.world, made) if type(made) is Class else ():
                found += self._implicit(name, "operator", operation.ref, hook)
        return found


@remembered
def _handed_on(world: World, path: str) -> set[Ref]:
    """A file's nodes that are passed, stored or returned."""
    facts = world.facts(path)
    found = {scope.returns for scope in facts.scopes.values()}
    found.update(operation.other for operation in facts.operations)
    for node in facts.nodes:
        if type(node) is nodes.Call:
            found.update(node.arguments, dict(node.keywords).values())
        elif type(node) is nodes.Display and node.type != "tuple":  # Operands stand in tuples.
            found.update(node.items)
    return found


@remembered
def _special_methods(world: World, objects: tuple[Instance | Class, ...], name: str) -> Value:
    """What Python runs for a special method, with what it tries where that is lacking."""
    fallback = _FALLBACKS.get(name) or calls.without_in_place(name)
    found, is_lacking = [], False
    for atom in objects:
        found.append(members.special(world, atom, name))
        if type(atom) is Class:
            if name == "__getitem__" and not found[-1]:
                found.append(members.special(world, Instance(atom.id), "__class_getitem__"))
        elif fallback != name and not hierarchy.first_owner(
            world, hierarchy.mro_of(world, atom.id), name
        ):
            found.append(members.special(world, atom, fallback))
        is_lacking = is_lacking or not found[-1]
    methods = union(found)
    return union((methods, BY_INFERENCE)) if methods and is_lacking else methods


@remembered
def _steps(world: World, iter_methods: Value, name: str) -> Value:
    """The methods that advance the iterators which these give."""
    iterators = [a for a in calls.result(world, iter_methods, Arguments()) if type(a) is Instance]
    return union([members.special(world, atom, name) for atom in iterators])


_ACCESSORS: dict[str, tuple[accessors.Accessor, str]] = {
    "read": ("getter", ""),
    "write": ("setter", "__setattr__"),
    "erase": ("deleter", "__delattr__"),
}
_HANDLERS: dict[str, Callable[[SiteResolver, Operation], Outcomes]] = {
    **dict.fromkeys(("call", "decorate", "raise"), SiteResolver.call),
    **dict.fromkeys(_ACCESSORS, SiteResolver.attribute),
    **dict.fromkeys(("operator", "with", "iteration", "delete"), SiteResolver.operator),
    "name": SiteResolver.name,
    "string": SiteResolver.string,
    "subclass": SiteResolver.subclass,
}
