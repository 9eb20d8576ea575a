"""One file's declarations in their scopes, with what its macros make, and its chunks."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from indexer.graph.rows import ChunkRow, SymbolId
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.entries import Entry, Facts, Macro
from indexer.languages.cpp.facts.written import Name, joined, spelled
from indexer.vocabulary import ChunkKind, Trait

from ..model.channels import ALWAYS, Declaration, Declared, own_name, qualified_name
from .macros import headers_of

MODULE = "<module>"

_BRACES = re.compile(r"(inline\s+)?namespace\s+([\w:]*)[^;{}]*\{|[{}]")
_TRAITS: dict[specs.Trait, Trait] = {
    "constructor": "constructor",
    "destructor": "destructor",
    "pure": "abstract",
    "virtual": "virtual",
}


class Preprocessor(NamedTuple):
    expansion: Callable[[str, int], str | None]
    likelihood: Callable[[tuple[str, ...]], int]


class Scope(NamedTuple):
    name: str
    chunk: int  # The position of the chunk that holds what is declared here.
    namespace: str  # The innermost one.
    class_name: str | None = None
    is_internal: bool = False
    use: Entry | None = None  # The macro's use whose expansion this is.


@dataclass
class Item:
    """An entry that declares something or has code."""

    entry: Entry
    scope: Scope
    declaration: Declaration | None
    chunk: int  # Its own, or else its scope's.
    lambdas: list[int] = field(default_factory=list)  # Their chunks.
    inner_scope: str = ""  # That of the classes which its code defines.
    head: Entry | None = None  # For the block after a macro: the function that the macro starts.


class Unit:
    def __init__(self, path: str, facts: Facts, preprocessor: Preprocessor | None) -> None:
        """With no preprocessor, macros stay as they are written."""
        self.path, self.facts = path, facts
        self.items: list[Item] = []
        self.prototypes: list[Item] = []  # Each becomes a chunk if nothing defines it.
        self.macros: list[tuple[Macro, int]] = []  # Those with code, each with its chunk.
        self.unexpanded: list[int] = []  # The lines of the uses that passed the limit.
        self.namespaces: list[tuple[int, int, str]] = []  # Each one's lines and name.
        line_count = max(1, len(facts.line_starts) // 4 - 1)
        self.chunks = [ChunkRow(MODULE, MODULE, "module", 1, line_count)]
        self._preprocessor = preprocessor
        self._ordinals: Counter[str] = Counter()
        self._lines, self._likelihoods = _likelihoods(facts, preprocessor)
        for macro, header in headers_of(path, facts):
            if header.ordinal >= 0:
                self._add_macro(macro)
        self._walk(facts.entries, Scope("", 0, ""))
        self.chunks[0].end_line = max(chunk.end_line for chunk in self.chunks)
        for item in self.prototypes:
            assert item.declaration
            label = joined(item.declaration.scope, own_name(item.declaration.spec))
            item.declaration = replace(item.declaration, ordinal=self._next_ordinal(label))

    def symbol(self, chunk: int) -> SymbolId:
        row = self.chunks[chunk]
        return SymbolId(self.path, row.qualified_name, row.ordinal)

    @cached_property
    def first_lines(self) -> dict[Declaration, int]:
        """Where each free function is declared."""
        return {
            item.declaration: (item.scope.use or item.entry).line
            for item in reversed(self.items)
            if item.declaration and item.scope.class_name is None
            if isinstance(item.entry.spec, specs.Function)
        }

    def likelihood(self, line: int) -> int:
        return self._likelihoods[bisect_right(self._lines, line) - 1]

    def move(self, item: Item, function: Declaration) -> None:
        """Name a definition by the scope that a lookup has found for it."""
        old, new = self.chunks[item.chunk].qualified_name, qualified_name(function)
        for row in (self.chunks[chunk] for chunk in (item.chunk, *item.lambdas)):
            row.qualified_name = new + row.qualified_name.removeprefix(old)
            row.ordinal = self._next_ordinal(row.qualified_name)
        item.declaration = replace(function, ordinal=self.chunks[item.chunk].ordinal, label="")

    def prototype_chunk(self, item: Item) -> ChunkRow:
        assert item.declaration and isinstance(item.declaration.spec, specs.Function)
        row = self._function_row(
            item.entry, item.declaration.spec, item.scope, item.declaration.scope
        )
        row.ordinal, row.traits = (
            item.declaration.ordinal,
            f"declaration {row.traits or ''}".strip(),
        )
        return row

    def _walk(self, entries: list[Entry], scope: Scope) -> None:
        opened: list[Scope] = []  # The scopes around the braces that macros have left open.
        for entry in entries:
            spec = entry.spec
            if isinstance(spec, specs.MacroUse):
                scope = self._macro_use(entry, spec, scope, opened)
            elif isinstance(spec, specs.Function):
                self._function(entry, spec, scope)
            elif isinstance(spec, specs.Namespace):
                inner = self._namespace(entry, spec, scope)
                if spec.name and not spec.is_inline:
                    name = inner.name.rpartition("::")[2]
                    row = self._row(entry, scope, inner.name, name, "namespace")
                    inner = inner._replace(chunk=self._add_chunk(row))
                self.namespaces.append((entry.line, entry.end_line, inner.name))
                self._walk(entry.entries, inner)
            elif isinstance(spec, specs.Class) and spec.is_defined:
                self._class(entry, spec, scope)
            elif isinstance(spec, specs.Enum):
                self._add_item(entry, scope, self._declaration(entry, scope), scope.chunk)
                self._walk(entry.entries, scope._replace(name=joined(scope.name, spec.name)))
            elif not isinstance(spec, specs.Lambda):
                is_declared = not isinstance(spec, specs.Stray)
                declaration = self._declaration(entry, scope) if is_declared else None
                self._add_code(self._add_item(entry, scope, declaration, scope.chunk), scope.name)

    def _namespace(self, entry: Entry, spec: specs.Namespace, scope: Scope) -> Scope:
        """An inline or anonymous one adds no name: its members are found in the one around it."""
        name = spec.name
        if name.isupper() and self._preprocessor:
            words = re.findall(r"\w+", self._preprocessor.expansion(name, entry.line) or "")
            name = words[0] if words else name
        if not name:
            return scope._replace(is_internal=True)
        declaration = Declared("", scope.name, specs.Namespace(name, spec.is_inline))
        self._add_item(entry, scope, declaration, scope.chunk)
        inner = scope.name if spec.is_inline else joined(scope.name, name)
        return scope._replace(name=inner, namespace=inner)

    def _class(self, entry: Entry, spec: specs.Class, scope: Scope) -> None:
        outer = _qualified(scope.name, spec.qualifier, spec.template)
        name = joined(outer, own_name(spec))
        row = self._row(entry, scope, name, spec.name, "class", "template" if spec.template else "")
        chunk = self._add_chunk(row)
        declaration = replace(self._declaration(entry, scope), scope=outer, ordinal=row.ordinal)
        self._add_item(entry, scope, declaration, chunk)
        self._walk(entry.entries, scope._replace(name=name, chunk=chunk, class_name=spec.name))

    def _function(self, entry: Entry, spec: specs.Function, scope: Scope) -> Item:
        declaration = self._declaration(entry, scope)
        if "friend" in spec.traits:
            declaration = replace(declaration, scope=scope.namespace, context=scope.name)
        elif spec.qualifier:
            outer = _qualified(scope.name, spec.qualifier, spec.template)
            declaration = replace(declaration, scope=outer)
        item = self._add_item(entry, scope, declaration, scope.chunk)
        if "defined" in spec.traits or "pure" in spec.traits:
            row = self._function_row(entry, spec, scope, declaration.scope)
            item.chunk = self._add_chunk(row)
            item.declaration = replace(declaration, ordinal=row.ordinal)
        elif "deleted" not in spec.traits and not spec.qualifier:
            self.prototypes.append(item)
        self._add_code(item, joined(declaration.scope, spec.name))
        return item

    def _function_row(
        self, entry: Entry, spec: specs.Function, scope: Scope, outer: str
    ) -> ChunkRow:
        is_member = scope.class_name is not None and "friend" not in spec.traits
        is_static = "static" in spec.traits
        traits = [_TRAITS[one] for one in spec.traits if one in _TRAITS]
        traits += ["staticmethod"] if is_static and is_member else []
        traits += ["internal"] if scope.is_internal or (is_static and not is_member) else []
        traits += ["template"] if spec.template is not None else []
        kind: ChunkKind = "method" if is_member or spec.qualifier else "function"
        return self._row(entry, scope, joined(outer, spec.name), spec.name, kind, *traits)

    def _add_code(self, item: Item, name: str) -> None:
        """Add the lambdas and classes that its code defines. `name` is the scope of those."""
        if not item.entry.entries:
            return
        for entry in item.entry.entries:
            if isinstance(entry.spec, specs.Lambda):
                parent = item.lambdas[entry.spec.outer] if entry.spec.outer >= 0 else item.chunk
                outer = self.chunks[parent].qualified_name if parent else ""
                scope = item.scope._replace(chunk=parent)
                row = self._row(entry, scope, joined(outer, "<lambda>"), "<lambda>", "lambda")
                item.lambdas.append(self._add_chunk(row))
        item.inner_scope = name
        inner = Scope(name, item.chunk, item.scope.namespace, None, True, item.scope.use)
        self._walk(item.entry.entries, inner)

    def _macro_use(
        self, entry: Entry, use: specs.MacroUse, scope: Scope, opened: list[Scope]
    ) -> Scope:
        """Return the scope that follows it."""
        text = None
        if self._preprocessor and not (use.test_name or scope.use):
            text = self._preprocessor.expansion(use.text, entry.line)
            self.unexpanded += [entry.line] if text is None else []
        text = "" if text is None or text == use.text else text
        if text.count("{") != text.count("}") and not use.has_body:
            return self._follow_braces(entry, text, scope, opened)
        made = (
            _entries_of(text + (" {}" if use.has_body else ";"), scope, self.facts) if text else []
        )
        inner = scope._replace(use=entry)
        if use.has_body:
            last = made[-1].spec if made else None
            head = made.pop() if isinstance(last, specs.Function) else None
            self._walk(made, inner)
            self._block(entry, use, head, scope)
        else:
            self._walk(made, inner)
        return scope

    def _follow_braces(self, entry: Entry, text: str, scope: Scope, opened: list[Scope]) -> Scope:
        for brace in _BRACES.finditer(text):
            if brace[0] == "}":
                scope = opened.pop() if opened else scope
                continue
            opened.append(scope)
            for name in brace[2].split("::") if brace[2] is not None else ():
                scope = self._namespace(entry, specs.Namespace(name, bool(brace[1])), scope)
        return scope

    def _block(self, entry: Entry, use: specs.MacroUse, head: Entry | None, scope: Scope) -> None:
        """`MACRO(...) { ... }` is the function that the macro starts, if that is known."""
        if head and isinstance(head.spec, specs.Function):
            self._function(replace(entry, spec=head.spec), head.spec, scope).head = head
            return
        name = use.test_name or entry.signature.replace("::", ".")
        traits = ["test"] if use.test_name else []
        row = self._row(entry, scope, joined(scope.name, name), name, "function", *traits)
        row.decorators = use.name
        self._add_code(self._add_item(entry, scope, None, self._add_chunk(row)), row.qualified_name)

    def _add_macro(self, macro: Macro) -> None:
        listed = "" if macro.parameters is None else f"({', '.join(macro.parameters)})"
        row = ChunkRow(macro.name, macro.name, "macro", macro.line, macro.end_line, 0)
        row.signature, row.docstring = f"#define {macro.name}{listed}", macro.comment or None
        chunk = self._add_chunk(row)
        self.macros += [(macro, chunk)] if macro.code else []

    def _declaration(self, entry: Entry, scope: Scope) -> Declaration:
        spec = entry.spec
        is_static = "static" in getattr(spec, "traits", ()) or getattr(spec, "is_static", False)
        is_internal = scope.is_internal or (is_static and scope.class_name is None)
        line = (scope.use or entry).line
        return Declared(self.path, scope.name, spec, self.likelihood(line), is_internal)

    def _add_item(
        self, entry: Entry, scope: Scope, declaration: Declaration | None, chunk: int
    ) -> Item:
        self.items.append(Item(entry, scope, declaration, chunk))
        return self.items[-1]

    def _row(
        self, entry: Entry, scope: Scope, label: str, name: str, kind: ChunkKind, *traits: str
    ) -> ChunkRow:
        place = scope.use or entry
        words = " ".join(sorted(filter(None, (*traits, "expanded" if scope.use else ""))))
        about = entry.signature or None, entry.comment or None, None, words or None
        return ChunkRow(label, name, kind, place.line, place.end_line, scope.chunk, *about)

    def _add_chunk(self, row: ChunkRow) -> int:
        row.ordinal = self._next_ordinal(row.qualified_name)
        self.chunks.append(row)
        return len(self.chunks) - 1

    def _next_ordinal(self, qualified_name: str) -> int:
        self._ordinals[qualified_name] += 1
        return self._ordinals[qualified_name] - 1


def _entries_of(expansion: str, scope: Scope, facts: Facts) -> list[Entry]:
    # Most edits expand nothing, and a file that is only resolved again needs no parser.
    from indexer.languages.cpp.extract import expanded_entries

    return expanded_entries(expansion, scope.class_name, facts.is_c)


def _qualified(scope: str, qualifier: Name, template: specs.Template) -> str:
    """The scope that `a::B::` means inside `scope`, as far as its text tells."""
    own = {one.name for one in template or ()}
    parts = [
        part.name if all(one.name[0].name in own for one in part.arguments or ()) else spelled(part)
        for part in qualifier
    ]
    outer = scope.split("::") if scope else []
    if parts and (not parts[0] or parts[0] in outer[:-1] or (len(parts) > 1 and parts[0] in outer)):
        outer = outer[: outer.index(parts[0])] if parts[0] else []
    return "::".join(filter(None, (*outer, *parts)))


def _likelihoods(facts: Facts, preprocessor: Preprocessor | None) -> tuple[list[int], list[int]]:
    """The lines at which the likelihood changes, and what it is from each on."""
    lines, values = [0], [ALWAYS]
    around: list[tuple[int, int]] = []  # Each open branch's last line, and the value after it.
    for branch in (*facts.branches, None) if preprocessor else ():
        while around and (branch is None or around[-1][0] <= branch.line):
            line, value = around.pop()
            lines.append(line)
            values.append(value)
        if branch and preprocessor:
            around.append((branch.end_line, values[-1]))
            lines.append(branch.line)
            values.append(preprocessor.likelihood(branch.conditions))
    return lines, values
