"""Read a module with its classes, functions and lambdas."""

from __future__ import annotations

import re
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.extract import literals
from indexer.extract.builder import OpenScope, parts
from indexer.extract.statements import StatementReader
from indexer.facts import nodes
from indexer.facts.model import MODULE, Chunk, Facts, Parameter
from indexer.facts.nodes import ABSENT, Ref
from indexer.vocabulary import Trait

_MAX_SIGNATURE = 500
_TRAITS: tuple[tuple[re.Pattern[str], Trait], ...] = (
    (re.compile(r"abstract(class|static)?method|abstractproperty"), "abstract"),
    (re.compile(r"(abstract)?classmethod"), "classmethod"),
    (re.compile(r"(abstract)?staticmethod"), "staticmethod"),
    (re.compile(r"overload"), "overload"),
    (re.compile(r"(|cached_|abstract)property|setter|getter|deleter"), "property"),
)
_GENERATES_INIT = re.compile(r"(\w+\.)*(dataclass|define|frozen|mutable|attrs)|attr\.s")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_PLACEHOLDER = re.compile(rb"raise NotImplementedError\b|\.\.\.$")


class ModuleReader(StatementReader):
    def read(self, root: Syntax) -> Facts:
        lines = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        chunk = Chunk(MODULE, "", "module", 1, lines, docstring=literals.docstring(self, root))
        self.facts.outline.append(chunk)
        self.loops = []
        self.block(root)
        while self.deferred:
            self.current, body = self.deferred.popleft()
            if self.current.scope.kind == "lambda":
                self.current.returns.append(self.value(body))
            else:
                self.block(body)
            if self.current.yields:
                self.current.scope.traits += ("generator",)
        for chunk in self.facts.outline:
            chunk.traits = " ".join(sorted(set(self.facts.scopes[chunk.key].traits))) or None
        return self.finish()

    def definition(self, outer: Syntax) -> None:
        *decorators, syntax = parts(outer) if outer.type == "decorated_definition" else [outer]
        decorators = [parts(child)[0] for child in decorators if child.type == "decorator"]
        named, body = syntax.child_by_field_name("name"), syntax.child_by_field_name("body")
        if named is None or body is None:
            return
        name = self.text(named)
        applied = [self.callee(decorator) for decorator in decorators]
        written = [self._decorator_name(decorator) for decorator in decorators]
        is_class = syntax.type == "class_definition"
        in_class = self.current.scope.kind == "class"
        kind: Literal["class", "method", "function"]
        kind = "class" if is_class else "method" if in_class else "function"
        opened, chunk = self.open_scope(name, kind, outer)
        opened.scope.decorators = tuple(ref for ref, *_ in applied)
        chunk.decorators = "\n".join(written) or None
        chunk.docstring = literals.docstring(self, body)
        chunk.signature = self._signature(syntax)
        captured = self.current.captured
        self.current.captured = captured | self._type_parameters(syntax, opened)
        if is_class:
            self._class(syntax, body, opened, written)
        else:
            row, col = named.start_point
            opened.scope.place = row + 1, col
            self._function(syntax, body, opened, written, name)
        self.current.captured = captured
        ref = self.add(nodes.Definition(opened.key))
        for decorator, last, (callee, word, start, form) in zip(
            decorators, written, applied, strict=True
        ):
            call = self.add(nodes.Call(callee, (ref,)))
            self.site("decorate", call, word or last.rpartition(".")[2], start, decorator, form)
        if is_class and (opened.scope.bases or opened.scope.metaclass != ABSENT):
            self.site("subclass", ref, name, named, named)
        if not self._joins_earlier_definition(name, opened, written):
            self.assign_name(name, ref)

    def _decorator_name(self, syntax: Syntax) -> str:
        while syntax.type == "call":
            syntax = syntax.children[0]
        return " ".join(self.text(syntax).split())[:200]

    def _signature(self, syntax: Syntax) -> str:
        colon = next((child for child in syntax.children if child.type == ":"), syntax)
        header = self.source[syntax.start_byte : colon.start_byte].decode(errors="replace")
        if "\n" in header:
            header = " ".join(re.sub(r"\s#\s.*", "", header).split())
            header = header.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        return header[:_MAX_SIGNATURE]

    def _type_parameters(self, syntax: Syntax, opened: OpenScope) -> dict[str, Ref]:
        listed = syntax.child_by_field_name("type_parameters")
        found = {}
        for parameter in parts(listed) if listed else ():
            inner = parts(parameter)[0] if parts(parameter) else parameter
            is_bound = inner.type == "constrained_type"
            name = self.text(parts(inner)[0] if is_bound else inner).lstrip("*")
            bound = self.annotation(parts(inner)[-1]) if is_bound else ABSENT
            found[name] = self.add(nodes.TypeParameter(name, bound))
        opened.scope.type_parameters = tuple(found)
        opened.captured |= found
        return found

    def _joins_earlier_definition(self, name: str, opened: OpenScope, written: list[str]) -> bool:
        """Link overloads and a property's accessors. An accessor leaves the name to its getter."""
        earlier = self.nodes[max(self.current.bindings.get(name, ABSENT), 0)]
        if not isinstance(earlier, nodes.Definition):
            return False
        scope = self.facts.scopes[earlier.scope]
        if "overload" in scope.traits:
            opened.scope.overloads = (*scope.overloads, earlier.scope)
        for accessor in ("setter", "deleter"):
            if f"{name}.{accessor}" in written:
                scope.accessors[accessor] = opened.key
                return True
        return False

    def _class(self, syntax: Syntax, body: Syntax, opened: OpenScope, written: list[str]) -> None:
        scope = opened.scope
        listed = syntax.child_by_field_name("superclasses")
        bases = []
        for child in parts(listed) if listed else ():
            if child.type == "keyword_argument":
                ref = self.field(child, "value")
                if self.text(child.children[0]) == "metaclass":
                    scope.metaclass = ref
            else:
                bases.append(
                    self.annotation(child) if child.type == "subscript" else self.item(child)
                )
                if self.text(child).endswith("NamedTuple"):
                    scope.traits += ("generated_init",)
        scope.bases = tuple(bases)
        if any(map(_GENERATES_INIT.fullmatch, written)):
            scope.traits += ("generated_init",)
        outer, loops = self.current, self.loops
        self.current, self.loops = opened, []
        self.block(body)
        self.current, self.loops = outer, loops

    def _function(
        self, syntax: Syntax, body: Syntax, opened: OpenScope, written: list[str], name: str
    ) -> None:
        scope = opened.scope
        for word in (dotted.rpartition(".")[2] for dotted in written):
            scope.traits += tuple(trait for pattern, trait in _TRAITS if pattern.fullmatch(word))
        if syntax.children[0].type == "async":
            scope.traits += ("async",)
        if scope.kind == "method" and "staticmethod" not in scope.traits:
            is_class = "classmethod" in scope.traits or name in _IMPLICIT_CLASS_METHODS
            opened.receiver = self.add(nodes.Receiver(self.current.key, is_class))
        self._parameters(syntax.child_by_field_name("parameters"), opened)
        scope.annotation = self.annotation(syntax.child_by_field_name("return_type"))
        if 0 < body.named_child_count <= 3:
            *before, last = parts(body) or [body]
            text = self.source[last.start_byte : last.end_byte]
            only_docstring = all(self.source[child.end_byte - 1] in b"\"'" for child in before)
            scope.is_placeholder = only_docstring and bool(_PLACEHOLDER.match(text))
        self.deferred.append((opened, body))

    def lambda_(self, syntax: Syntax) -> Ref:
        opened, chunk = self.open_scope("<lambda>", "lambda", syntax)
        chunk.signature = self._signature(syntax)
        self._parameters(syntax.child_by_field_name("parameters"), opened)
        self.deferred.append((opened, syntax.children[-1]))
        ref = self.add(nodes.Definition(opened.key))
        self.site("name", ref, "<lambda>", syntax, syntax)
        return ref

    def _parameters(self, listed: Syntax | None, opened: OpenScope) -> None:
        parameters: list[Parameter] = []
        kind: Literal["positional", "keyword"] = "positional"
        for child in parts(listed) if listed else ():
            if child.type.endswith("_separator"):
                kind = "keyword" if child.type == "keyword_separator" else kind
                continue
            is_compound = child.type.endswith("_parameter")
            written = self.text(child.children[0] if is_compound else child)
            parameter = Parameter(written.lstrip("* "), kind)
            if written.startswith("*"):
                parameter.kind, kind = "**" if written.startswith("**") else "*", "keyword"
            if is_compound:
                parameter.annotation = self.annotation(child.child_by_field_name("type"))
                if default := child.child_by_field_name("value"):
                    parameter.default = self.value(default)
            if not parameters and parameter.kind == "positional" and opened.receiver != ABSENT:
                ref = opened.receiver
            else:
                ref = self.add(nodes.Argument(opened.key, parameter.name))
            opened.captured.pop(parameter.name, None)
            opened.bindings[parameter.name] = ref
            opened.assigned[parameter.name] = [ref]
            parameters.append(parameter)
        opened.scope.parameters = tuple(parameters)


ModuleReader.handlers["lambda"] = ModuleReader.lambda_
ModuleReader.statements.update(
    class_definition=ModuleReader.definition,
    decorated_definition=ModuleReader.definition,
    function_definition=ModuleReader.definition,
)
