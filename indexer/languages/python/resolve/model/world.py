"""The workspace as a resolver sees it: the only way to read another file's Facts.

Invariant: a read records its key, whether or not it finds anything, and gives only what that key
covers. The attributes have no key, since every file is resolved again when one of them changes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Concatenate, NamedTuple, ParamSpec, cast
from zlib import crc32

from indexer.incremental.keys import ANYTHING, dependency_key
from indexer.incremental.memo import Memo, recorded
from indexer.incremental.reads import Reads
from indexer.languages.interface import Dependency, Inputs
from indexer.languages.python.facts.model import Facts, Header, Scope
from indexer.languages.python.facts.nodes import ABSENT, Dotted, Node, NodeTable, Provided

from . import views
from .arguments import Arguments
from .ids import Id, key_of, path_of
from .layout import Location, PythonLayout, location_key, providers_key
from .limits import MAX_DEPTH
from .values import Atom, Builtin, Class, Instance, Outside, Value
from .views import UNBOUND, Binding, Body, Exports

P = ParamSpec("P")

_NO_SCOPE = Scope("module")
_NO_HEADER = Header("module")


class InferenceHooks:
    """What inference asks each framework. An empty value leaves the question to inference."""

    # Where its own source lies, if `result` speaks for some of the functions there.
    folders: tuple[str, ...] = ()
    # Objects of its classes that, as annotations, say as little as `Callable` does.
    vague_types: tuple[str, ...] = ()

    def argument(self, world: World, function: Id, name: str) -> Value:
        """What the framework passes to a parameter."""
        return ()

    def attribute(self, world: World, receiver: Instance | Class | Builtin, name: str) -> Value:
        """An attribute that the framework makes or replaces."""
        return ()

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        """The same, of one of its own modules, classes or objects."""
        return ()

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        """An attribute that no workspace class has, and so may come from one of its classes."""
        return ()

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        """What an outside function or method gives, or a function in `folders`."""
        return ()

    def contents(self, world: World, receiver: Instance | Builtin | Outside) -> Value:
        """What iterating over or indexing an object gives."""
        return ()

    def in_template(self, frame: Any, node: Provided | Dotted) -> Value:
        """The value of a node that only templates have. `frame` is inference's `Frame`."""
        return ()


class Hooks:
    """The hooks of the frameworks in use. Most have few, and each is asked very often."""

    def __init__(self, frameworks: Sequence[InferenceHooks] = ()) -> None:
        self.folders = tuple(folder for one in frameworks for folder in one.folders)
        self.vague_types = frozenset(name for one in frameworks for name in one.vague_types)
        self.argument = _first(frameworks, InferenceHooks.argument)
        self.attribute = _first(frameworks, InferenceHooks.attribute)
        self.outside_attribute = _first(frameworks, InferenceHooks.outside_attribute)
        self.inherited = _first(frameworks, InferenceHooks.inherited)
        self.result = _first(frameworks, InferenceHooks.result)
        self.contents = _first(frameworks, InferenceHooks.contents)
        self.in_template = _first(frameworks, InferenceHooks.in_template)


def _first(
    frameworks: Sequence[InferenceHooks], default: Callable[Concatenate[InferenceHooks, P], Value]
) -> Callable[P, Value]:
    name = default.__name__
    hooks = [getattr(one, name) for one in frameworks if getattr(type(one), name) is not default]

    def first(*arguments: Any) -> Value:
        for hook in hooks:
            if found := hook(*arguments):
                return cast(Value, found)
        return ()

    return cast(Callable[P, Value], hooks[0] if len(hooks) == 1 else first)


class _Namespace(NamedTuple):
    bindings: dict[str, Binding]
    project_bits: int
    prefix_hash: int  # Of what the keys of its names have in common.


class World(Memo):
    def __init__(
        self,
        layout: PythonLayout,
        inputs: Inputs[Facts],
        written_bases: Callable[[World, Id], tuple[str, ...]],
    ) -> None:
        super().__init__(Reads(layout.projects.of), inputs.contributed, MAX_DEPTH)
        self.frameworks = Hooks()
        # Only one round evaluates bases. Handing this in keeps `hierarchy` out of the import cycle.
        self.written_bases = written_bases
        self.take_in(layout, inputs)

    def take_in(self, layout: PythonLayout, inputs: Inputs[Facts]) -> None:
        self.contributed = inputs.contributed
        self.projects = layout.projects
        self.roots = layout.roots
        self.declared_roots = layout.declared_roots
        self.root_name = layout.root_name
        self.entry_points = layout.entry_points
        self.is_test = cache(layout.is_test)
        self.is_named_as_test = layout.is_named_as_test
        self.nodes: Callable[[str], NodeTable] = cache(lambda path: self._facts(path).nodes)
        self._layout = layout
        self._dependency = inputs.dependency
        self._facts = cache(lambda path: inputs.facts(path) or Facts())
        self._namespaces: dict[Id, _Namespace] = {}

    def _scope(self, definition: Id) -> Scope:
        return self._facts(path_of(definition)).scopes.get(key_of(definition), _NO_SCOPE)

    @recorded
    def facts(self, path: str) -> tuple[str, Facts]:
        """All of a file. Any edit of it changes this key, so only that file asks."""
        return views.file_key(path), self._facts(path)

    @recorded
    def header(self, definition: Id) -> tuple[str, Header]:
        scope = self._scope(definition)
        key, header = views.HEADER.read(definition, scope)
        return key, _NO_HEADER if scope is _NO_SCOPE else header

    def exists(self, definition: Id) -> bool:
        return self.header(definition) is not _NO_HEADER

    @recorded
    def body(self, function: Id) -> tuple[str, Body]:
        return views.BODY.read(function, self._scope(function))

    @recorded
    def exports(self, path: str) -> tuple[str, Exports]:
        return views.EXPORTS.read(path, self._facts(path))

    def binding(self, scope: Id, name: str) -> Binding:
        # This is `record(binding_key(scope, name))`. Hashing the key's start only once for each
        # scope saves 1% of a rebuild, since these are the most frequent reads.
        bindings, project_bits, prefix_hash = self._namespaces.get(scope) or self._opened(scope)
        self.read.append(project_bits | crc32(name.encode(), prefix_hash))
        return bindings.get(name, UNBOUND)

    def _opened(self, scope: Id) -> _Namespace:
        prefix, bindings = views.binding_key(scope, ""), views.bindings(self._scope(scope))
        opened = _Namespace(bindings, self.reads.base_of(prefix), crc32(prefix.encode()))
        self._namespaces[scope] = opened
        return opened

    def bound_node(self, scope: Id, name: str) -> Node | None:
        """The expression that a scope binds to a name."""
        ref = self.binding(scope, name).member
        return None if ref == ABSENT else self.nodes(path_of(scope))[ref]

    @recorded
    def bound_names(self, scope: Id, prefix: str, suffix: str) -> tuple[str, list[str]]:
        names = self._scope(scope).names
        found = [name for name in names if name.startswith(prefix) and name.endswith(suffix)]
        return views.names_key(scope, prefix, suffix), sorted(found)

    @recorded
    def location(self, stem: str) -> tuple[str, Location | None]:
        return location_key(stem), self._layout.locations.get(stem)

    @recorded
    def providers(self, name: str) -> tuple[str, list[str]]:
        return providers_key(name), self._layout.providers.get(name, [])

    @recorded
    def dependency(self, module: str) -> tuple[str, Dependency | None]:
        """An installed module, whose Facts are Declarations. It is read when first asked for."""
        return dependency_key(module), self._dependency(module)

    def read_anything(self) -> None:
        """Have the file that is being resolved go through the rounds again after every edit."""
        self.record(ANYTHING)
