"""Resolve all the code of one file: give each piece its scope, and run it."""

from __future__ import annotations

from typing import cast

from msgspec.structs import replace

from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import decode_nodes, plain_name
from indexer.languages.faults import Faults

from . import bindings
from .bodies import calls, flows, operators, values  # noqa: F401  Each registers its rules.
from .bodies.body import Body, File
from .model.channels import Function, symbol_of
from .model.types import Entity, Type, pointer_to
from .names.functions import signature
from .names.lookup import Lookup
from .preprocessor.units import Item


def resolve(file: File, faults: Faults) -> None:
    scopes = _Scopes(file)
    for item in file.unit.items:
        if item.entry.code:
            faults.guarded(file.unit.chunks[item.chunk].qualified_name, scopes.run_item, item)
    for macro, chunk in file.unit.macros:
        faults.guarded(macro.name, scopes.run_macro, macro, chunk)


class _Scopes:
    def __init__(self, file: File) -> None:
        self._file = file
        self._lookups: dict[tuple[str, specs.Template], Lookup] = {}

    def run_macro(self, macro: specs.Macro, chunk: int) -> None:
        """Its names are most likely meant in the namespace that its definition stands in."""
        namespaces = self._file.unit.namespaces
        around = [name for first, last, name in namespaces if first <= macro.line <= last]
        body = self._body(around[-1] if around else "", None, macro.code, chunk)
        body.macro = macro.name
        body.run()
        flows.conclude(body)
        body.close()

    def run_item(self, item: Item) -> None:
        spec, scope = item.entry.spec, item.scope.name
        function = None
        if isinstance(spec, specs.Function):
            function = cast(Function, item.declaration)
            scope = function.scope if function.context is None else function.context
        elif isinstance(spec, specs.Variable) and spec.qualifier:
            holder = self._lookup(scope, None).named_type(spec.qualifier)
            scope = holder.name if holder.sort in ("class", "namespace") else scope
        elif isinstance(spec, specs.MacroUse):
            scope = self._fixture(spec, scope) or scope
        body = self._body(scope, getattr(spec, "template", None), item.entry.code, item.chunk, item)
        body.lambdas, body.use = item.lambdas, item.scope.use
        if owner := body.lookup.owner:
            is_const = function is not None and "const" in function.spec.traits
            body.this = pointer_to(replace(owner, is_const=is_const))
        if function:
            self._enter_function(body, function, item)
        elif isinstance(spec, specs.Variable) and item.declaration:
            # What its initializer stores, it stores in the variable.
            last = max(at for at, node in enumerate(body.nodes) if type(node) is nodes.Local)
            found = body.lookup.find(plain_name(spec.name)).entities if spec.qualifier else ()
            is_member = item.scope.class_name is not None
            body.variables[last] = (
                found[0] if found else Entity(item.declaration, owner if is_member else None)
            )
        body.run()
        flows.conclude(body)
        bindings.contribute(body, item)
        body.close()

    def _enter_function(self, body: Body, function: Function, item: Item) -> None:
        traits = function.spec.traits
        body.makes_or_ends_this = "constructor" in traits or "destructor" in traits
        if "defined" in traits:
            body.function = symbol_of(function)
            result = signature(body.world, function).result
            body.returns_function = flows.can_hold_function(result) or result.is_open
        for node in decode_nodes(item.head.code) if item.head and item.head.code else ():
            if type(node) is nodes.Local and node.initialization == "parameter":
                body.parameters[node.name] = replace(body.lookup.type_of(node.type), category="&")

    def _fixture(self, use: specs.MacroUse, scope: str) -> str | None:
        """A test's block is a method of the class that its first argument names, if one does."""
        first = use.text.partition("(")[2].partition(",")[0].strip(" )")
        if not (use.test_name and first.isidentifier()):
            return None
        found = self._lookup(scope, None).named_type(plain_name(first))
        return found.name if found.sort == "class" and not found.is_guess else None

    def _body(
        self,
        scope: str,
        template: specs.Template,
        code: bytes,
        chunk: int,
        item: Item | None = None,
    ) -> Body:
        file, listed = self._file, decode_nodes(code)
        has_classes = item and any(type(one.spec) is not specs.Lambda for one in item.entry.entries)
        instance = self._specialised(item) if item else None
        if has_classes or instance or nodes.LocalAlias in map(type, listed):
            lookup = Lookup(file.world, file.unit.path, scope, template)
            if instance:
                lookup.specialise(instance)
            if item and has_classes:
                lookup.enter(item.inner_scope)
        else:
            lookup = self._lookup(scope, template)
        return Body(file, lookup, listed, chunk)

    def _specialised(self, item: Item) -> Type | None:
        """The class in `template <> void Box<int>::put() {}`."""
        spec = item.entry.spec
        if not (isinstance(spec, specs.Function) and spec.template == () and spec.qualifier):
            return None
        found = self._lookup(item.scope.name, None).named_type(spec.qualifier)
        return found if found.sort == "class" else None

    def _lookup(self, scope: str, template: specs.Template) -> Lookup:
        if (scope, template) not in self._lookups:
            self._lookups[scope, template] = Lookup(
                self._file.world, self._file.unit.path, scope, template
            )
        return self._lookups[scope, template]
