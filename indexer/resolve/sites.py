"""Resolve the sites of one scope."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from indexer.facts import nodes
from indexer.facts.model import Scope, Site
from indexer.facts.nodes import ABSENT, Ref
from indexer.resolve import (
    attributes,
    calls,
    frames,
    frameworks,
    grading,
    guesses,
    hierarchy,
    members,
    targets,
)
from indexer.resolve.arguments import Arguments
from indexer.resolve.candidates import Outcome
from indexer.resolve.flow import Flow
from indexer.resolve.values import (
    Atom,
    Class,
    Function,
    Instance,
    Mark,
    Property,
    Unknown,
    Value,
    known,
    marks,
    union,
)
from indexer.resolve.world import World
from indexer.vocabulary import CallKind, Cause, Syntax

# What Python tries when a special method is lacking.
_FALLBACKS = {
    "__bool__": "__len__",
    "__ne__": "__eq__",
    "__contains__": "__iter__",
    "__iter__": "__getitem__",
    "__str__": "__repr__",
}
_THEN = {"__iter__": "__next__", "__aiter__": "__anext__"}
_ITERATES = "iter list tuple set frozenset sorted sum min max any all enumerate zip dict"
_SPECIAL_FUNCTIONS = {
    **{f"builtins.{name}": "__iter__" for name in _ITERATES.split()},
    **{
        f"builtins.{name}": f"__{name}__"
        for name in "len str repr next hash bool int float abs bytes reversed format dir".split()
    },
    "builtins.print": "__str__",
    "copy.copy": "__copy__",
    "copy.deepcopy": "__deepcopy__",
    "os.fspath": "__fspath__",
}


class ScopeResult(NamedTuple):
    outcomes: list[tuple[Site, Outcome]]
    contributions: dict[tuple[str, Atom], None]


def resolve_scope(world: World, path: str, key: str) -> ScopeResult:
    resolver = _ScopeResolver(frames.Frame(world, path))
    done: dict[tuple[str, Ref, str, Ref, str], tuple[Outcome, ...]] = {}
    outcomes = []
    for site in world.sources.facts(path).scopes[key].sites:
        alike = site.action, site.ref, site.name, site.other, site.form
        found = done.get(alike)
        if found is None:
            found = done[alike] = tuple(_HANDLERS[site.action](resolver, site))
        for outcome in found:
            outcomes.append((site, outcome))
    outcomes += frameworks.sites(world, path, key)
    return ScopeResult(outcomes, resolver.flow.found)


def unresolved(scope: Scope) -> list[tuple[Site, Outcome]]:
    """The written calls of a scope that could not be resolved at all."""
    return [
        (site, Outcome(site.name, "call", "unknown", (), None, "unknown_callee"))
        for site in scope.sites
        if site.action == "call"
    ]


class _ScopeResolver:
    def __init__(self, frame: frames.Frame) -> None:
        self.frame = frame
        self.world = frame.world
        self.flow = Flow(frame)

    def call(self, site: Site) -> Iterator[Outcome]:
        frame, world = self.frame, self.world
        call = frame.nodes[site.ref]
        assert isinstance(call, nodes.Call)
        callee = frame.value(call.callee)
        if site.action == "raise":
            callee = tuple(atom for atom in callee if isinstance(atom, Class | Mark))
        reach = targets.reach(world, callee)
        outcome = grading.of_call(frame, site, call.callee, reach)
        arguments = frame.arguments(call)
        self.flow.call(reach.targets, arguments)
        if reach.outside or not reach.targets:
            self.flow.outside_call(callee, call)
        written = frame.nodes[call.callee]
        if isinstance(written, nodes.Attribute) and site.action != "raise":
            yield from self._accessors(site, written, "getter")
            if outcome.unresolved and not reach.targets and (reach.mark or not reach.is_missing or reach.is_unknown):
                outcome = self._guessed_call(written, call, outcome)
        if site.action == "call" or outcome.candidates:
            yield outcome
        for name in reach.outside:
            if name in _SPECIAL_FUNCTIONS and call.arguments:
                method = _SPECIAL_FUNCTIONS[name]
                syntax: Syntax = "iteration" if method == "__iter__" else "operator"
                yield from self._special(call.arguments[0], method, syntax, Arguments())
        made = [Instance(target.id) for target in reach.targets if target.function is None]
        hooks = [
            members.special(world, instance, name)
            for instance in made
            for name in ("__post_init__", "__attrs_post_init__")
        ]
        yield from self._implicit("__post_init__", "operator", call.callee, union(hooks))

    def _guessed_call(self, written: nodes.Attribute, call: nodes.Call, outcome: Outcome) -> Outcome:
        arguments = self.frame.arguments(call)
        has_stars = arguments.has_stars()
        keywords = tuple(keyword for keyword, _ in call.keywords if keyword)
        shape = guesses.Shape(len(call.arguments) * (not has_stars), keywords, has_stars)
        found, probable = guesses.guess(self.frame, written, shape)
        if not found:
            return outcome
        self.flow.call(probable, arguments)
        cause = None if probable else outcome.unresolved
        return Outcome(outcome.name, outcome.syntax, "member_method", found, None, cause)

    def _guessed_accessor(self, node: nodes.Attribute, which: str) -> Iterator[Outcome]:
        found, probable = guesses.guess(self.frame, node, which)
        if found:
            cause: Cause | None = None if probable else "unknown_receiver"
            yield Outcome(node.name, "property", "member_method", found, None, cause)

    def _implicit(
        self,
        name: str,
        syntax: Syntax,
        ref: Ref,
        callee: Value,
        arguments: Arguments | None = None,
        kind: CallKind = "member_method",
    ) -> Iterator[Outcome]:
        reach = targets.reach(self.world, callee) if callee else None
        if reach and reach.targets:
            if arguments:
                self.flow.call(reach.targets, arguments)
            yield grading.of_implicit(self.frame, name, syntax, kind, ref, reach)

    def name(self, site: Site) -> Iterator[Outcome]:
        return self._reference(site, self.frame.value(site.ref))

    def _reference(self, site: Site, value: Value) -> Iterator[Outcome]:
        named = tuple([atom for atom in value if isinstance(atom, Function | Class)])
        # Where a function only passes through, the reference is the one that put it there.
        if named and not any(m.source != "inference" for m in value if isinstance(m, Mark)):
            yield grading.of_reference(self.frame, site, named, len(value) == 1)

    def read(self, site: Site) -> Iterator[Outcome]:
        node = self.frame.nodes[site.ref]
        assert isinstance(node, nodes.Attribute)
        found = attributes.lookup(self.world, self.frame.value(node.target), node.name)
        yield from self._accessors(site, node, "getter")
        yield from self._reference(site, found)
        if not known(found) and any(isinstance(atom, Unknown) for atom in found or (Unknown(),)):
            yield from self._guessed_accessor(node, "getter")

    def _accessors(self, site: Site, node: nodes.Attribute, which: str) -> Iterator[Outcome]:
        """The code that runs when an attribute is read, assigned or deleted."""
        world = self.world
        found = attributes.lookup(world, self.frame.value(node.target), node.name)
        bound = [atom for atom in found if isinstance(atom, Property) and atom.arguments]
        if not bound:
            return
        hook = {"getter": "__get__", "setter": "__set__", "deleter": "__delete__"}[which]
        given = [] if site.other == ABSENT else [self.frame.value(site.other)]
        run: list[Value] = [marks(found)]
        for one in bound:
            functions: Value = getattr(one, which)
            leading = one.arguments[1:] if which == "getter" else one.arguments[1:2]
            reached = targets.reach(world, functions).targets
            self.flow.call(reached, Arguments([*leading, *given]))
            run.append(functions)
            run += [members.special(world, d, hook) for d in one.descriptor if isinstance(d, Instance)]
        yield from self._implicit(node.name, "property", site.ref, union(run))

    def write(self, site: Site) -> Iterator[Outcome]:
        frame = self.frame
        node = frame.nodes[site.ref]
        assert isinstance(node, nodes.Attribute)
        receiver = frame.value(node.target)
        is_write = site.action == "write"
        if is_write and not isinstance(frame.nodes[node.target], nodes.Receiver):
            self.flow.write(receiver, node.name, frame.value(site.other))
        which, hook = ("setter", "__setattr__") if is_write else ("deleter", "__delattr__")
        yield from self._accessors(site, node, which)
        yield from self._special(node.target, hook, "operator", Arguments())
        if not known(receiver):
            yield from self._guessed_accessor(node, which)

    def operator(self, site: Site) -> Iterator[Outcome]:
        frame = self.frame
        given = frame.nodes[site.other] if site.other != ABSENT else None
        refs = given.items if isinstance(given, nodes.Display) else ()
        if site.name == "__setitem__" and not isinstance(frame.nodes[site.ref], nodes.Collection):
            self.flow.store(frame.value(site.ref), frame.value(refs[0]), frame.value(refs[1]))
        assert site.action in ("operator", "with", "iteration", "delete")
        return self._special(site.ref, site.name, site.action, Arguments(refs, (), frame))

    def _special(self, ref: Ref, name: str, syntax: Syntax, given: Arguments) -> Iterator[Outcome]:
        world = self.world
        value = self.frame.value(ref)
        objects = [atom for atom in value if isinstance(atom, Instance | Class)]
        if not objects:
            return
        found = union([self._special_methods(atom, name) for atom in objects])
        if not found:
            return
        doubt = tuple(atom for atom in value if isinstance(atom, Mark | Unknown))
        kind: CallKind = "destructor" if syntax == "delete" else "member_method"
        yield from self._implicit(name, syntax, ref, found + doubt, given, kind)
        if name in _THEN:
            iterators = calls.result(world, found, Arguments())
            steps = [members.special(world, a, _THEN[name]) for a in iterators if isinstance(a, Instance)]
            yield from self._implicit(_THEN[name], syntax, ref, union([*steps, doubt]))

    def _special_methods(self, atom: Instance | Class, name: str) -> Value:
        world = self.world
        found = members.special(world, atom, name)
        if isinstance(atom, Class):
            if name == "__getitem__" and not found:
                return members.special(world, Instance(atom.id), "__class_getitem__")
            return found
        in_place = name.startswith("__i") and name not in ("__iter__", "__int__", "__invert__")
        fallback = f"__{name[3:]}" if in_place else _FALLBACKS.get(name)
        if fallback and not hierarchy.first_owner(world, hierarchy.mro(world, atom.id), name):
            return found + members.special(world, atom, fallback)
        return found

    def subclass(self, site: Site) -> Iterator[Outcome]:
        """A class statement runs its metaclass, and its bases' `__init_subclass__`."""
        world = self.world
        for made in self.frame.value(site.ref):
            assert isinstance(made, Class)
            order = hierarchy.mro(world, made.id)
            owner = hierarchy.first_owner(world, order[1:], "__init_subclass__")
            if owner:
                hook = members.member(world, owner, "__init_subclass__", made)
                yield from self._implicit("__init_subclass__", "operator", site.ref, hook)
            if meta := hierarchy.metaclass(world, made.id):
                for name in ("__prepare__", "__new__", "__init__"):
                    hook = members.special(world, Instance(meta), name)
                    yield from self._implicit(name, "operator", site.ref, hook)


_HANDLERS = {
    "call": _ScopeResolver.call,
    "decorate": _ScopeResolver.call,
    "raise": _ScopeResolver.call,
    "name": _ScopeResolver.name,
    "read": _ScopeResolver.read,
    "write": _ScopeResolver.write,
    "erase": _ScopeResolver.write,
    "operator": _ScopeResolver.operator,
    "with": _ScopeResolver.operator,
    "iteration": _ScopeResolver.operator,
    "delete": _ScopeResolver.operator,
    "subclass": _ScopeResolver.subclass,
}
