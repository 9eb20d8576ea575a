"""Read a module with its classes, functions and lambdas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from tree_sitter import Node as Syntax
from tree_sitter import Tree

from indexer.graph.rows import ChunkRow
from indexer.languages.python.extract import literals, rebinding
from indexer.languages.python.extract.builder import OpenScope, parts, span_of
from indexer.languages.python.extract.dispatch import HANDLERS
from indexer.languages.python.extract.grammar import (
    ARGUMENT_LIST,
    ASYNC,
    BLOCK,
    CALL,
    CLASS_DEFINITION,
    COLON,
    DECORATED_DEFINITION,
    IDENTIFIER,
    LAMBDA_PARAMETERS,
    PARAMETERS,
    TYPE,
    TYPE_PARAMETER,
    by_kind,
)
from indexer.languages.python.extract.statements import STATEMENTS, StatementReader
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, Facts, Parameter
from indexer.languages.python.facts.nodes import ABSENT, Ref
from indexer.vocabulary import Trait

Pieces = dict[int, Syntax]  # A definition's children by kind: no two that matter share one.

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
_BARE_PARAMETERS = re.compile(rb"\(\w+(?:, \w+)*\)")
_COMMENT = re.compile(r"\s#\s.*")
_PLACEHOLDER = re.compile(rb"raise NotImplementedError\b|\.\.\.$")


class ModuleReader(StatementReader):
    def read(self, tree: Tree) -> Facts:
        root = tree.root_node_with_offset(0, (1, 0))  # So that lines count from 1.
        assert root
        self.limit_nesting(root)
        lines = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        docstring = literals.docstring(self, parts(root))
        self.chunks.append(ChunkRow(MODULE, MODULE, "module", 1, lines, docstring=docstring))
        self.loops = []
        self.find_type_comments(root)
        shared = {rebinding.MODULE_BODY: rebinding.patchable_names(self.source)}
        for start, name in rebinding.shared_names(root, self.source):
            shared.setdefault(start, set()).add(self.name(name))
        self.module.shared = shared[rebinding.MODULE_BODY]
        self.block(root)
        while self.deferred:
            self.current, body = self.deferred.popleft()
            self.current.shared = shared.get(body.start_byte, ())
            if self.current.scope.kind == "lambda":
                self.current.returns.append(self.value(body))
            else:
                self.block(body)
            if self.current.yields:
                self.current.scope.traits += ("generator",)
        for opened in self.scopes.values():
            if traits := opened.scope.traits:
                self.chunks[opened.chunk].traits = " ".join(sorted(set(traits)))
        return self.finish()

    def definition(self, outer: Syntax) -> None:
        syntax, decorators = outer, []
        if outer.kind_id == DECORATED_DEFINITION:
            *above, syntax = parts(outer)
            decorators = [parts(child)[0] for child in above if child.type == "decorator"]
        pieces = _pieces(syntax)
        if IDENTIFIER not in pieces or BLOCK not in pieces:
            return
        named, statements = pieces[IDENTIFIER], parts(pieces[BLOCK])
        name = self.name(named)
        applied, written = [], []
        for decorator in decorators:
            applied.append(self.callee(decorator))
            written.append(self._decorator_name(decorator))
        is_class = syntax.kind_id == CLASS_DEFINITION
        in_class = self.current.scope.kind == "class"
        kind: Literal["class", "method", "function"]
        kind = "class" if is_class else "method" if in_class else "function"
        opened, chunk = self.open_scope(self.text(named), kind, outer)
        if decorators:
            opened.scope.decorators = tuple(ref for ref, *_ in applied)
            chunk.decorators = "\n".join(written) or None
        chunk.docstring = literals.docstring(self, statements)
        chunk.signature = self._signature(syntax, pieces)
        captured = self.current.captured
        listed = pieces.get(TYPE_PARAMETER)
        self.current.captured = captured | (self._type_parameters(listed, opened) if listed else {})
        if is_class:
            self._class(pieces, opened, written)
        else:
            line, column = named.start_point
            opened.scope.place = line, column
            self._function(pieces, opened, written, name)
            opened.scope.is_placeholder = self._is_placeholder(pieces[BLOCK], statements)
        self.current.captured = captured
        ref = self.add(nodes.Definition(opened.key))
        for at, (callee, word, start, form) in enumerate(applied):
            call = self.add(nodes.Call(callee, (ref,)))
            word = word or written[at].rpartition(".")[2]
            self.site("decorate", call, word, start + decorators[at].end_point, form)
        if is_class and (opened.scope.bases or opened.scope.metaclass != ABSENT):
            self.site("subclass", ref, name, span_of(named))
        if not self._joins_earlier_definition(name, opened, written):
            self.assign_definition(name, opened)

    def _decorator_name(self, syntax: Syntax) -> str:
        while syntax.kind_id == CALL:
            syntax = syntax.child(0)
        return " ".join(self.text(syntax).split())[:200]

    def _signature(self, syntax: Syntax, pieces: Pieces) -> str:
        header = self.source[syntax.start_byte : pieces.get(COLON, syntax).start_byte].decode()
        if "\n" in header:
            header = " ".join(_COMMENT.sub("", header).split())
            header = header.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        return header[:_MAX_SIGNATURE]

    def _type_parameters(self, listed: Syntax, opened: OpenScope) -> dict[str, Ref]:
        found = self._read_type_parameters(listed)
        opened.scope.type_parameters = tuple(found)
        opened.captured |= found
        return found

    def _read_type_parameters(self, listed: Syntax) -> dict[str, Ref]:
        found, defaults = {}, []
        is_default = False
        for child in listed.children:
            if not child.is_named:  # A default is respelled as one more parameter.
                is_default = self.text(child) == "="
            elif not child.is_extra and is_default:
                defaults.append(child)
            elif not child.is_extra:
                inner = parts(child)[0] if parts(child) else child
                is_bound = inner.type == "constrained_type"
                name = self.text(parts(inner)[0] if is_bound else inner).lstrip("* ")
                bound = self.annotation(parts(inner)[-1]) if is_bound else ABSENT
                found[name] = self.add(nodes.TypeParameter(name, bound))
        captured, self.current.captured = self.current.captured, self.current.captured | found
        for default in defaults:
            self.annotation(default)
        self.current.captured = captured
        return found

    def type_alias_statement(self, syntax: Syntax) -> None:
        named = parts(parts(syntax)[0])[0]
        if named.type == "generic_type":
            self._read_type_parameters(parts(named)[-1])  # Its bounds and defaults are uses.
        super().type_alias_statement(syntax)

    def _joins_earlier_definition(self, name: str, opened: OpenScope, written: list[str]) -> bool:
        """Link overloads and a property's accessors. An accessor leaves the name to its getter."""
        if name not in self.current.bindings:
            return False
        earlier = self.nodes[max(self.current.bindings[name], 0)]
        if not isinstance(earlier, nodes.Definition):
            return False
        scope = self.facts.scopes[earlier.scope]
        if "overload" in scope.traits:
            opened.scope.overloads = (*scope.overloads, earlier.scope)
            if "overload" in opened.scope.traits:
                scope.overloads = ()  # Only the last of a run is ever asked.
        for accessor in ("setter", "deleter"):
            if f"{name}.{accessor}" in written:
                scope.accessors[accessor] = opened.key
                return True
        return False

    def _class(self, pieces: Pieces, opened: OpenScope, written: list[str]) -> None:
        scope = opened.scope
        listed = pieces.get(ARGUMENT_LIST)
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
        self.block(pieces[BLOCK])
        self.current, self.loops = outer, loops

    def _function(self, pieces: Pieces, opened: OpenScope, written: list[str], name: str) -> None:
        scope = opened.scope
        for decorator in written:
            scope.traits += _traits_of(decorator)
        if ASYNC in pieces:
            scope.traits += ("async",)
        if scope.kind == "method" and "staticmethod" not in scope.traits:
            is_class = "classmethod" in scope.traits or name in _IMPLICIT_CLASS_METHODS
            opened.receiver = self.add(nodes.Receiver(self.current.key, is_class))
        self._parameters(pieces.get(PARAMETERS), opened)
        if TYPE in pieces:
            scope.annotation = self.annotation(pieces[TYPE])
        elif self.type_comments and COLON in pieces:
            types, scope.annotation = self.commented_signature(pieces[COLON])
            # The comment may leave out `self`, so it is matched from the end.
            untyped = max(len(scope.parameters) - len(types), 0)
            scope.parameters = scope.parameters[:untyped] + tuple(
                Parameter(one.name, one.kind, annotation, one.default)
                for one, annotation in zip(scope.parameters[untyped:], types, strict=False)
            )
        self.deferred.append((opened, pieces[BLOCK]))

    def _is_placeholder(self, body: Syntax, statements: list[Syntax]) -> bool:
        if not statements or body.named_child_count > 3:
            return False
        if not _PLACEHOLDER.match(self.source, statements[-1].start_byte, statements[-1].end_byte):
            return False
        return all(self.source[earlier.end_byte - 1] in b"\"'" for earlier in statements[:-1])

    def lambda_(self, syntax: Syntax) -> Ref:
        opened, chunk = self.open_scope("<lambda>", "lambda", syntax)
        pieces = _pieces(syntax)
        chunk.signature = self._signature(syntax, pieces)
        self._parameters(pieces.get(LAMBDA_PARAMETERS), opened)
        self.deferred.append((opened, syntax.children[-1]))
        ref = self.add(nodes.Definition(opened.key))
        self.site("name", ref, "<lambda>", span_of(syntax))
        return ref

    def _parameters(self, listed: Syntax | None, opened: OpenScope) -> None:
        if listed is None:
            return
        bare = _bare_parameters(self.source[listed.start_byte : listed.end_byte])
        parameters: list[Parameter] = []
        for parameter in bare or self._read_parameters(listed):
            name = parameter.name
            if not parameters and parameter.kind == "positional" and opened.receiver != ABSENT:
                ref = opened.receiver
            else:
                ref = self.add(nodes.Argument(opened.key, name))
            opened.captured.pop(name, None)
            opened.bindings[name] = ref
            opened.assigned[name] = [ref]
            parameters.append(parameter)
        opened.scope.parameters = bare or tuple(parameters)

    def _read_parameters(self, listed: Syntax) -> Iterator[Parameter]:
        kind: Literal["positional", "keyword"] = "positional"
        for child in parts(listed):
            shape = child.type
            if shape.endswith("_separator"):
                kind = "keyword" if shape == "keyword_separator" else kind
                continue
            is_compound = shape.endswith("_parameter")
            written = self.name(child.child(0) if is_compound else child)
            parameter = Parameter(written.lstrip("* "), kind)
            if written.startswith("*"):
                parameter.kind, kind = "**" if written.startswith("**") else "*", "keyword"
            if is_compound:
                parameter.annotation = self.annotation(child.child_by_field_name("type"))
                if default := child.child_by_field_name("value"):
                    parameter.default = self.value(default)
            if parameter.annotation == ABSENT:
                parameter.annotation = self.commented_type(child)
            yield parameter


def _pieces(syntax: Syntax) -> Pieces:
    return {child.kind_id: child for child in syntax.children}


@lru_cache(1 << 12)
def _bare_parameters(written: bytes) -> tuple[Parameter, ...]:
    """Those of a list that holds only names, such as `(self)`. Functions share them."""
    names = written[1:-1].decode().split(", ") if _BARE_PARAMETERS.fullmatch(written) else ()
    return tuple(Parameter(name, "positional") for name in names)


@lru_cache(1 << 10)
def _traits_of(decorator: str) -> tuple[Trait, ...]:
    word = decorator.rpartition(".")[2]
    return tuple(trait for pattern, trait in _TRAITS if pattern.fullmatch(word))


HANDLERS |= by_kind({"lambda": ModuleReader.lambda_})
STATEMENTS |= by_kind(
    {
        "class_definition": ModuleReader.definition,
        "decorated_definition": ModuleReader.definition,
        "function_definition": ModuleReader.definition,
        "type_alias_statement": ModuleReader.type_alias_statement,
    }
)
