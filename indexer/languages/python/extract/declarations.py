"""Turn an installed module's bytes into Declarations, as a type checker reads them."""

import re
from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.repair import parse_valid
from indexer.languages.python.extract.source import UnreadableSource, read_source
from indexer.languages.python.facts.declarations import (
    Class,
    Declarations,
    Function,
    Import,
    Member,
    Parameter,
    Signature,
    Variable,
)

_Members = dict[str, Member]

_MAX_TYPE = 2000  # Characters.
_TYPE_SHAPES = {"identifier", "attribute", "subscript", "binary_operator"}
_BRANCHING = {"if_statement", "try_statement", "with_statement"}
_MANAGERS = {
    "contextmanager": "contextlib._GeneratorContextManager",
    "asynccontextmanager": "contextlib._AsyncGeneratorContextManager",
}
_PROPERTY = re.compile(r"(?i).*(property|attribute)(_ro)?|reify")
_DOTTED = re.compile(r"[\w.]+")
_WORD = re.compile(r"""[."']([A-Za-z_]\w*)""")
_PREFIX = re.compile(r"""["'](\w*[A-Za-z]\w*_)(?:["']|%[s(]|\{)""")
_SUFFIX = re.compile(r"""(?:%s|\}|\+ ?["'])(_\w*[A-Za-z]\w*)["']""")
_COMPUTED = re.compile(
    rb"""\b(?:getattr\(\s*(?:self|cls)\s*,\s*[^\s"'](?!["'])|(?:dir|getmembers)\((?:self|cls)\b)"""
)


def declarations(data: bytes) -> Declarations | None:
    """None for a broken module: a part of it would pass for all that it has."""
    try:
        text, _ = read_source(data)
        source, tree = parse_valid(text)
        if tree.root_node.has_error:
            return None
        reader = _Reader(source)
        found = reader.found
        reader.block(tree.root_node, found.members)
    except (UnreadableSource, RecursionError):
        return None
    if reader.has_classes:
        found.words = frozenset(_WORD.findall(text))
        found.prefixes = tuple(sorted(set(_PREFIX.findall(text))))
        found.suffixes = tuple(sorted(set(_SUFFIX.findall(text))))
    return found


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self.found = Declarations()
        self.has_classes = False

    def block(self, block: Syntax, members: _Members) -> None:
        for statement in block.named_children:
            kind = statement.type
            if kind == "expression_statement":
                self._expression(statement.children[0], members)
            elif kind.endswith("_definition"):
                self._definition(statement, members)
            elif kind in ("import_statement", "import_from_statement"):
                self._import(statement, members)
            elif kind == "type_alias_statement":
                name, _, listed = self._field(statement, "left").partition("[")
                alias = self._field(statement, "right")
                members[name.strip()] = Variable("", alias, "", _names_in(listed))
            elif kind in _BRANCHING:
                self._branches(statement, members)

    def _text(self, syntax: Syntax | None) -> str:
        if syntax is None or syntax.end_byte - syntax.start_byte > _MAX_TYPE:
            return ""
        return self._source[syntax.start_byte : syntax.end_byte].decode()

    def _field(self, syntax: Syntax, name: str) -> str:
        return self._text(syntax.child_by_field_name(name))

    def _branches(self, statement: Syntax, members: _Members) -> None:
        """The first branch is taken. The others only add the names that it lacks."""
        blocks = [
            block
            for child in statement.named_children
            for block in (child.named_children if child.type.endswith("_clause") else (child,))
            if block.type == "block"
        ]
        condition = self._field(statement, "condition")
        is_hidden = condition.startswith("not ") and condition.endswith("TYPE_CHECKING")
        for position, block in enumerate(blocks):
            if position == is_hidden:
                self.block(block, members)
        for position, block in enumerate(blocks):
            if position != is_hidden:
                others: _Members = {}
                self.block(block, others)
                members |= {name: one for name, one in others.items() if name not in members}

    def _import(self, statement: Syntax, members: _Members) -> None:
        names = [child for child in statement.named_children if not child.is_extra]
        is_from = statement.type == "import_from_statement"
        written = "".join(self._text(names.pop(0)).split()) if is_from else ""
        module = written.lstrip(".")
        level = len(written) - len(module)
        for child in names:
            alias = self._field(child, "alias")
            name = self._field(child, "name") if alias else self._text(child)
            if child.type == "wildcard_import":
                self.found.stars.append(Import(module, level))
            elif is_from:
                members[alias or name] = Import(module, level, name)
            else:
                name = name if alias else name.partition(".")[0]
                members[alias or name] = Import(name)

    def _expression(self, syntax: Syntax, members: _Members) -> None:
        if self._source.startswith(b"__all__", syntax.start_byte):
            self.found.exported = self._listed(syntax)
        elif syntax.type == "assignment":
            target, value = syntax.children[0], syntax.child_by_field_name("right")
            if value and value.type == "assignment":
                self._expression(value, members)
            if target.type != "identifier":
                for one in target.named_children if "pattern" in target.type else ():
                    members.setdefault(self._text(one), Variable())
                return
            name, variable = self._text(target), self._variable(syntax, value)
            earlier = members.get(name)
            # `f = wrap(f)`, and a new value for a declared variable, leave the type as it is.
            is_declared = earlier and (type(earlier) is not Variable or earlier.annotation)
            if variable.annotation or not is_declared:
                members[name] = variable

    def _listed(self, syntax: Syntax) -> frozenset[str] | None:
        value = syntax.child_by_field_name("right") if syntax.type == "assignment" else None
        if value is None or value.type not in ("list", "tuple"):
            return None
        items = [item for item in value.named_children if not item.is_extra]
        if any(item.type != "string" for item in items):
            return None
        return frozenset(self._text(item).strip("\"'") for item in items)

    def _variable(self, assignment: Syntax, value: Syntax | None) -> Variable:
        annotation = self._field(assignment, "type")
        if annotation.endswith("TypeAlias"):
            return Variable(alias=self._text(value))
        if value is None or (annotation and not annotation.endswith("Final")):
            return Variable(annotation)
        if value.type == "call" and _DOTTED.fullmatch(callee := self._field(value, "function")):
            return Variable(callee=callee)
        return Variable(alias=self._text(value) if value.type in _TYPE_SHAPES else "")

    def _definition(self, outer: Syntax, members: _Members) -> None:
        syntax = outer.child_by_field_name("definition") or outer
        name, body = self._field(syntax, "name"), syntax.child_by_field_name("body")
        if body is None:
            return
        variables = _names_in(self._field(syntax, "type_parameters")[1:])
        if syntax.type == "class_definition":
            members[name] = self._class(syntax, body, variables)
            return
        decorators = [
            self._text(child).partition("(")[0].rpartition(".")[2].strip("@ \n")
            for child in (outer.named_children if outer != syntax else ())
            if child.type == "decorator"
        ]
        parameters = tuple(self._parameters(syntax))
        manager = next((_MANAGERS[one] for one in decorators if one in _MANAGERS), "")
        is_async = syntax.children[0].type == "async" and not manager
        signature = Signature(parameters, self._field(syntax, "return_type"), variables, is_async)
        earlier = members.get(name)
        if type(earlier) is Function and earlier.is_overloaded:
            earlier.signatures += (signature,) if "overload" in decorators else ()
        elif not (earlier and {"setter", "deleter"}.intersection(decorators)):
            kind = _kind(decorators)
            members[name] = Function((signature,), kind, "overload" in decorators, manager)
        if name == "__init__" and members is not self.found.members:
            self._fields(body, {one.name: one for one in parameters}, members)

    def _class(self, syntax: Syntax, body: Syntax, variables: tuple[str, ...]) -> Class:
        self.has_classes = True
        listed = syntax.child_by_field_name("superclasses")
        bases = tuple(
            self._text(child)
            for child in (listed.named_children if listed else ())
            if child.type != "keyword_argument" and not child.is_extra
        )
        computes = _COMPUTED.search(self._source, body.start_byte, body.end_byte) is not None
        found = Class(bases, {}, variables, computes)
        self.block(body, found.members)
        return found

    def _fields(self, body: Syntax, parameters: dict[str, Parameter], members: _Members) -> None:
        """What `__init__` assigns to `self`, with its annotation or that of its parameter."""
        for statement in body.named_children:
            if not self._source.startswith(b"self.", statement.start_byte):
                continue
            syntax = statement.children[0]
            if syntax.type == "assignment" and (name := self._field(syntax, "left")[5:]):
                given = parameters.get(self._field(syntax, "right"))
                passed = given.annotation if given and "*" not in given.kind else ""
                if name.isidentifier():
                    members.setdefault(name, Variable(self._field(syntax, "type") or passed))

    def _parameters(self, function: Syntax) -> Iterator[Parameter]:
        kind: Literal["positional", "keyword"] = "positional"
        listed = function.child_by_field_name("parameters")
        for child in listed.named_children if listed else ():
            shape = child.type
            if shape == "keyword_separator":
                kind = "keyword"
            elif shape != "positional_separator" and not child.is_extra:
                is_compound = shape.endswith("_parameter")
                name = self._text(child.children[0] if is_compound else child)
                annotation = self._field(child, "type") if is_compound else ""
                parameter = Parameter(name.lstrip("* "), kind, annotation, "default" in shape)
                if name.startswith("*"):
                    parameter.kind, kind = "**" if name.startswith("**") else "*", "keyword"
                yield parameter


def _kind(decorators: list[str]) -> Literal["function", "classmethod", "staticmethod", "property"]:
    if any(map(_PROPERTY.fullmatch, decorators)):
        return "property"
    if "classmethod" in decorators:
        return "classmethod"
    return "staticmethod" if "staticmethod" in decorators else "function"


def _names_in(listed: str) -> tuple[str, ...]:
    """The type parameters in `T: Base, *Ts]`."""
    flat, count = listed.removesuffix("]"), 1
    while count:
        flat, count = re.subn(r"\[[^][]*\]|\([^()]*\)", "", flat)
    return tuple(name.replace("**", "") for name in re.findall(r"(?:^|,)\s*(\**\w+)", flat))
