"""Turn one parsed piece into entries."""

import re
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from indexer.languages.cpp.extract.code import Code, File
from indexer.languages.cpp.extract.declarators import (
    CLASS_SPECIFIERS,
    Declared,
    base_type,
    declared,
    last_name,
    name_of,
    template_of,
    type_of,
)
from indexer.languages.cpp.extract.functions import BODIES, function_spec, read_function
from indexer.languages.cpp.extract.grammar import Syntax, spelling
from indexer.languages.cpp.extract.loose import add_missed_calls
from indexer.languages.cpp.extract.statements import add_local, misread_arguments, read_variable
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.entries import Entry, Spec, Template
from indexer.languages.cpp.facts.nodes import Node
from indexer.languages.cpp.facts.written import UNREAD, Written, named

_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "type_definition")
_STORAGE = ("storage_class_specifier", "type_qualifier")
_ENUMERATOR = re.compile(rb"[{,]\s*([A-Za-z_]\w*)")
_PARENTHESISED = re.compile(rb"\([^()]*\)")
# In `T x(a)` outside a function, such an argument is more likely a value than a type.
_VALUE_LIKE = re.compile(rb"\(\s*(?:\w+::)*(?:k[A-Z]\w*|g_\w+|FLAGS_\w+)\s*[,)]")


class Scopes(File, Protocol):
    code: bytes

    def entries(self, start: int, end: int, class_name: str | None = None) -> list[Entry]: ...

    def lines(self, start: int, end: int) -> tuple[int, int]: ...


class Place(Struct, frozen=True, gc=False):
    start: int
    end: int
    base: int
    class_name: str | None
    is_exact: bool = True  # It was parsed as it is written, with no error.


class Declarations:
    def __init__(self, file: Scopes, place: Place, entries: list[Entry]) -> None:
        self.code_start = place.end  # Where the body or the value of what it declares starts.
        self._file, self._place, self._entries = file, place, entries
        self._lines = file.lines(place.start, place.end)
        self._template: Template = None
        self._is_friend = False
        self._starts: set[int] = set()

    def has_read(self, node: Node) -> bool:
        return getattr(node, "start", None) in self._starts

    def read(self, syntax: Syntax) -> None:
        kind, children = syntax.type, syntax.named_children
        if kind in _DECLARATIONS:
            self._declaration(syntax)
        elif kind in CLASS_SPECIFIERS or kind == "enum_specifier":
            self.defined_type(syntax, "")
        elif kind == "alias_declaration":
            self._add(specs.Alias(spelling(children[0]), type_of(children[-1]), self._template))
        elif kind == "namespace_alias_definition":
            self._add(specs.Alias(spelling(children[0]), Written(name_of(children[-1]))))
        elif kind == "using_declaration" and children:
            self._add(specs.Using(name_of(children[-1]), syntax.children[1].type == "namespace"))
        elif kind in (
            "template_declaration",
            "friend_declaration",
            "linkage_specification",
            "ERROR",
        ):
            self._is_friend = self._is_friend or kind == "friend_declaration"
            if (own := template_of(syntax.child_by_field_name("parameters"))) is not None:
                self._template = (*(self._template or ()), *own)
            for child in children:
                self.read(child)

    def defined_type(self, specifier: Syntax, fallback_name: str) -> Written:
        """Add the class or enum that a specifier defines, and return its type."""
        name, body = specifier.child_by_field_name("name"), specifier.child_by_field_name("body")
        base = self._place.base
        unnamed = fallback_name or f"<unnamed {self._file.text.line(base + specifier.start_byte)}>"
        *qualifier, last = name_of(name) if name else named(unnamed).name
        written = Written((*qualifier, last))
        if body is None:
            if specifier.type != "enum_specifier" and not (
                self._is_friend or last.arguments or qualifier
            ):
                self._add(specs.Class(last.name, template=self._template, is_defined=False))
            return written
        start, end = base + body.start_byte, base + body.end_byte
        if specifier.type == "enum_specifier":
            is_scoped = specifier.children[1].type in ("class", "struct")
            self._enum(specs.Enum(last.name, is_scoped), bool(name or fallback_name), start, end)
            return written
        members = self._file.entries(start + 1, end - 1, last.name)
        if not (name or fallback_name):
            self._entries += members  # An anonymous union's fields are those of its holder.
            return UNREAD
        clause = next((c for c in specifier.children if c.type == "base_class_clause"), None)
        listed = clause.named_children if clause else []
        bases = tuple(Written(name_of(one)) for one in listed if one.type != "access_specifier")
        spec = specs.Class(last.name, bases, self._template, last.arguments, tuple(qualifier))
        entry = self._add(spec, start)
        fields = [one.spec for one in members if type(one.spec) is specs.Variable]
        if names := tuple(field.name for field in fields if not field.is_static):
            members.append(Entry(specs.Fields(names), entry.line, entry.line))
        entry.entries = members
        return written

    def _enum(self, spec: specs.Enum, is_named: bool, start: int, end: int) -> None:
        text = self._file.code[start:end]
        written = named(spec.name if is_named else "int")
        enumerators = [
            Entry(specs.Variable(name.decode(), written, is_static=True), *self._lines)
            for name in _ENUMERATOR.findall(_PARENTHESISED.sub(b"", text))
        ]
        if is_named:
            self._add(spec).entries = enumerators if spec.is_scoped else []
        self._entries += [] if spec.is_scoped else enumerators
        code = Code(self._file, 0)
        add_missed_calls(code, text, start)
        if code.nodes:
            self._add(specs.Stray()).code = code.encoded()

    def _declaration(self, syntax: Syntax) -> None:
        specifier = syntax.child_by_field_name("type")
        declarators = syntax.children_by_field_name("declarator")
        is_typedef = syntax.type == "type_definition"
        defined = None
        if specifier and specifier.child_by_field_name("body"):
            first = declared(declarators[0], UNREAD).name if declarators else None
            name = first and (spelling(first) if is_typedef else f"<{spelling(first)}>")
            defined = self.defined_type(specifier, name or "")
        elif specifier and (is_typedef or not declarators) and specifier.type in CLASS_SPECIFIERS:
            self.defined_type(specifier, "")
        base = base_type(syntax, defined)
        for declarator in declarators:
            found = declared(declarator, base, is_entity=not is_typedef)
            if found.name is None:
                continue
            if is_typedef:
                if found.type != named(name := spelling(found.name)):  # As in `typedef struct a a`.
                    self._add(specs.Alias(name, found.type))
            elif found.function and not self._is_object(syntax, found.function):
                self._function(syntax, found)
            elif specifier:
                self._variable(syntax, specifier, declarator, found)

    def _is_object(self, syntax: Syntax, function: Syntax) -> bool:
        if syntax.type != "declaration" or self._place.class_name is not None or self._file.is_c:
            return False
        return bool(_VALUE_LIKE.search(function.text or b""))

    def _function(self, syntax: Syntax, found: Declared) -> None:
        assert found.name and found.function
        place = self._place
        bodies = [one for one in syntax.named_children if one.type in BODIES]
        head_end = place.base + bodies[0].start_byte if bodies else place.end
        head = self._file.code[place.start : head_end]
        class_name = "" if self._is_friend else place.class_name or ""
        spec = function_spec(syntax, found, class_name, self._template, head)
        if self._is_friend:
            if spec.qualifier or spec.pattern is not None:
                return
            spec = replace(spec, traits=(*spec.traits, "friend"))
        entry = self._add(spec, head_end)
        self._starts.add(place.base + last_name(found.name).start_byte)
        code = Code(self._file, place.base)
        read_function(code, syntax, found.function, spec)
        self._finish(entry, code, place.base + bodies[-1].start_byte if bodies else place.end)

    def _variable(
        self, syntax: Syntax, specifier: Syntax, declarator: Syntax, found: Declared
    ) -> None:
        assert found.name
        *qualifier, last = name_of(found.name)
        storage = {one.text for one in syntax.children if one.type in _STORAGE}
        is_static, is_mutable = b"static" in storage, b"mutable" in storage
        entry = self._add(
            specs.Variable(last.name, found.type, is_static, tuple(qualifier), is_mutable)
        )
        value = declarator.child_by_field_name("value")
        if syntax.type == "field_declaration":
            value = declarator.next_named_sibling
            value = value if value in syntax.children_by_field_name("default_value") else None
        is_made = self._place.class_name is None and b"extern" not in storage
        code = Code(self._file, self._place.base)
        if found.function:
            arguments = misread_arguments(code, found.function) or []
            add_local(code, specifier, found.type, "parentheses", arguments, declarator)
        elif value or (is_made and not (self._file.is_c or found.type.pointers)):
            read_variable(code, specifier, found.type, value, value or declarator)
        if code.nodes:
            start = self._place.base + (value or declarator).start_byte
            is_last = (
                value is not None and syntax.children_by_field_name("declarator")[-1] == declarator
            )
            self._finish(entry, code, start if is_last else self._place.end)

    def _finish(self, entry: Entry, code: Code, start: int) -> None:
        if not self._place.is_exact:
            add_missed_calls(code, self._file.text.code[start : self._place.end], start)
            self._starts.update(getattr(node, "start", 0) for node in code.nodes)
            self.code_start = min(self.code_start, start)
        entry.code, entry.entries = code.encoded(), code.entries

    def _add(self, spec: Spec, head_end: int = 0) -> Entry:
        """With `head_end`, it may become a chunk, and so gets its signature and its comment."""
        entry = Entry(spec, *self._lines)
        if head_end:
            text = self._file.text
            entry.signature = text.phrase(self._place.start, head_end).removesuffix(";")
            entry.comment = text.comment_above(self._place.start)
        self._entries.append(entry)
        return entry
