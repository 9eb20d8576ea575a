"""Read the expressions of either engine into nodes and sites. What fits neither is passed over."""

import re
from bisect import bisect_right
from typing import Literal

from indexer.languages.python.extract.node_table import OpenNodeTable
from indexer.languages.python.extract.templates.tokens import Token
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Action, Operation, Spelling
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref
from indexer.languages.python.forms import TEMPLATE_SUFFIXES

Keywords = list[tuple[str, Ref]]

_MAX_NESTING = 30
_MAX_TEXT = 100
_MAX_INDEX_DIGITS = 4
_END = Token("end", "", 0, 0)

_CONSTANTS = {
    **dict.fromkeys(("None", "none"), "None"),
    **dict.fromkeys(("True", "False", "true", "false"), "bool"),
    **dict.fromkeys(("forloop", "loop", "cookiecutter"), "object"),  # Never the workspace's.
}
_OPERATORS = frozenset(("+", "-", "*", "/", "//", "%", "**", "~", "==", "!=", "<", ">", "<=", ">="))
_KEYWORDS = frozenset(("and", "or", "not", "in", "is", "if", "else"))
_CLOSERS = frozenset(")]}")
# The engines' own filters, by what becomes of their input.
_PICKING = frozenset(("first", "last", "random", "min", "max"))
_KEEPING = frozenset((
    "d", "default", "default_if_none", "dictsort", "dictsortreversed", "list", "reject",
    "rejectattr", "reverse", "select", "selectattr", "slice", "sort", "unique",
))  # fmt: skip
# Those whose first argument names an attribute of each element, as `attribute=` does for any.
_BY_ATTRIBUTE = frozenset(("dictsort", "dictsortreversed", "groupby", "rejectattr", "selectattr"))


class ExpressionReader:
    def __init__(self, text: bytes) -> None:
        self.table = OpenNodeTable()
        self.operations: dict[Operation, int] = {}
        self.sites: list[int] = []
        self.locals: dict[str, Ref] = {}
        self.macros: dict[str, tuple[Ref, str]] = {}  # By local name: its template, and own name.
        self.imports: dict[str, Ref] = {}  # The templates whose macros are named `alias.macro`.
        self.libraries: tuple[str, ...] = ()
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", text))]
        self._tokens: list[Token] = []
        self._at = self._nesting = 0

    # Tokens

    def begin(self, tokens: list[Token]) -> None:
        self._tokens, self._at = tokens, 0

    def peek(self, ahead: int = 0) -> Token:
        at = self._at + ahead
        return self._tokens[at] if at < len(self._tokens) else _END

    def take(self) -> Token:
        token = self.peek()
        self._at += token is not _END
        return token

    def skip(self, *texts: str) -> bool:
        is_there = self.peek().text in texts
        self._at += is_there
        return is_there

    def has_more(self) -> bool:
        return self._at < len(self._tokens)

    def _is_joined(self, text: str) -> bool:
        """Whether a sign follows with no space. Django parts a tag's arguments by spaces."""
        return self.peek().text == text and self.peek().start == self._tokens[self._at - 1].end

    # Nodes and sites

    def site(
        self,
        action: Action,
        ref: Ref,
        name: str,
        first: Token,
        spelling: Spelling = "other",
        other: Ref = ABSENT,
    ) -> None:
        """Add a site from a token up to the last one that was taken."""
        operation = Operation(action, ref, name, spelling, other)
        self.sites.append(self.operations.setdefault(operation, len(self.operations)))
        for offset in first.start, self._tokens[self._at - 1].end:
            line = bisect_right(self._line_starts, offset)
            self.sites += line, offset - self._line_starts[line - 1]

    def call(
        self,
        callee: Ref,
        name: Token,
        arguments: list[Ref],
        keywords: Keywords,
        spelling: Spelling = "name",
    ) -> Ref:
        ref = self.table.add(nodes.Call(callee, tuple(arguments), tuple(keywords)))
        self.site("call", ref, name.text, name, spelling)
        return ref

    def provided(self, kind: Literal["filter", "test", "tag"], name: str) -> Ref:
        return self.table.add(nodes.Provided(kind, (name,), self.libraries))

    def element(self, ref: Ref) -> Ref:
        return self.table.add(nodes.Derived("element", ref))

    def dotted(self, target: Ref, name: str, token: Token) -> Ref:
        """The read's `other` is the call that Django makes of it."""
        attribute = self.table.add(nodes.Attribute(target, name))
        called = self.table.add(nodes.Call(attribute, ()))
        self.site("read", attribute, name, token, "attribute", called)
        return self.table.add(nodes.Dotted(attribute))

    # Expressions

    def expression(self, until: str = "") -> Ref:
        """It takes at least one token, if one is left."""
        if self._nesting >= _MAX_NESTING:
            self.take()
            return OPAQUE
        self._nesting += 1
        options, is_condition = [self._operand()], False
        while (word := self.peek().text) in _OPERATORS or (word in _KEYWORDS and word != until):
            self.take()
            if word == "is":
                self._test(options[-1])
                continue
            if word == "not":
                self.skip("in")
            operand = self._operand()
            is_condition = word == "if" or (is_condition and word != "else")
            if not is_condition:
                options.append(operand if word in ("and", "or", "else", "+") else OPAQUE)
        self._nesting -= 1
        return self.table.choice(options)

    def _test(self, value: Ref) -> None:
        self.skip("not")
        if self.peek().kind == "name":
            name = self.take()
            arguments, keywords = self.arguments() if self._is_joined("(") else ([], [])
            self.call(self.provided("test", name.text), name, [value, *arguments], keywords)

    def _operand(self) -> Ref:
        while self.skip("not", "-", "+", "*", "**"):
            pass
        return self.filtered(self._chain())

    def _chain(self) -> Ref:
        token = self.take()
        ref = self._atom(token)
        while token.kind != "end":
            if self.peek().text == "." and self.peek(1).kind in ("name", "number"):
                self.take()
                ref = self._member(ref, self.take())
            elif self._is_joined("["):
                self.take()
                index, _ = self._listed()
                key = index[0] if len(index) == 1 else self.table.constant("slice")
                ref = self.table.add(nodes.Subscript(ref, key))
            elif self._is_joined("("):
                self.arguments()
                ref = OPAQUE
            else:
                break
        return ref

    def _member(self, target: Ref, name: Token) -> Ref:
        if name.kind == "number":
            return self.table.add(nodes.Unpacked(target, int(name.text[:_MAX_INDEX_DIGITS])))
        if not self._is_joined("("):
            return self.dotted(target, name.text, name)
        callee = self.table.add(nodes.Attribute(target, name.text))
        return self.call(callee, name, *self.arguments(), "attribute")

    def _atom(self, token: Token) -> Ref:
        table = self.table
        if token.kind == "name":
            return self._name(token)
        if token.kind == "number":
            is_small = len(token.text) <= _MAX_INDEX_DIGITS
            return table.add(nodes.Text(int(token.text))) if is_small else table.constant("int")
        if token.kind == "string":
            if len(content := token.text[1:-1]) > _MAX_TEXT or " " in content:
                return table.constant("str")
            ref = table.add(nodes.Text(content))
            if content.endswith(TEMPLATE_SUFFIXES):
                self.site("string", ref, content, token)
            return ref
        if token.text not in ("(", "[", "{"):
            return OPAQUE
        items, _ = self._listed()
        if token.text == "{":
            count = len(items) // 2 * 2
            return table.add(nodes.Display("dict", tuple(items[1:count:2]), tuple(items[:count:2])))
        if token.text == "(" and len(items) == 1:
            return items[0]
        return table.add(nodes.Display("list" if token.text == "[" else "tuple", tuple(items)))

    def _name(self, token: Token) -> Ref:
        name = token.text
        if name in self.imports and self.peek().text == "." and self.peek(2).text == "(":
            self.take()
            macro = self.take()
            return self._macro_call(self.imports[name], macro.text, macro)
        if name in self.macros and self.peek().text == "(":
            return self._macro_call(*self.macros[name], token)
        if name in self.locals:
            ref = self.locals[name]
        elif name in _CONSTANTS:
            ref = self.table.constant(_CONSTANTS[name])
        else:
            ref = self.table.add(nodes.Provided("variable", (name,)))
        return self.call(ref, token, *self.arguments()) if self._is_joined("(") else ref

    def _macro_call(self, template: Ref, macro: str, token: Token) -> Ref:
        """Its arguments join the context of its template, under names that no variable has."""
        arguments, keywords = self.arguments()
        given = [(f"{macro} {key}", ref) for key, ref in (*enumerate(arguments), *keywords)]
        self.call(self.table.add(nodes.Provided("macro")), token, [template], given)
        return self.table.constant("str")

    def filtered(self, value: Ref) -> Ref:
        while self.peek().text == "|" and self.peek(1).kind == "name":
            self.take()
            value = self.filter(value)
        return value

    def filter(self, value: Ref) -> Ref:
        name = self.take()
        arguments: list[Ref] = []
        keywords: Keywords = []
        if self._is_joined("("):
            arguments, keywords = self.arguments()
        elif self._is_joined(":") and self.peek(1).start == self.peek().end:
            self.take()
            arguments = [self._chain()]
        result = self.call(self.provided("filter", name.text), name, [value, *arguments], keywords)
        first = arguments[0] if arguments else OPAQUE
        key = dict(keywords).get("attribute", first if name.text in _BY_ATTRIBUTE else OPAQUE)
        if type(path := self.table.nodes[key]) is nodes.Text:
            reached = self.element(value)
            for word in filter(str.isidentifier, str(path.value).split(".")):
                reached = self.dotted(reached, word, name)
            if name.text == "map":
                return self.table.add(nodes.Display("list", (reached,)))
        elif name.text == "map" and type(path := self.table.nodes[first]) is nodes.Text:
            callee = self.provided("filter", str(path.value))
            self.call(callee, name._replace(text=str(path.value)), [self.element(value)], [])
        if name.text in _PICKING:
            return self.element(value)
        return value if name.text in _KEEPING else result

    def arguments(self) -> tuple[list[Ref], Keywords]:
        self.take()
        return self._listed()

    def _listed(self) -> tuple[list[Ref], Keywords]:
        """What stands between a bracket that was taken and the next one that closes."""
        items: list[Ref] = []
        keywords: Keywords = []
        while self.has_more() and not self.skip(*_CLOSERS):
            if not self.skip(",", ":"):
                self.argument(items, keywords)
        return items, keywords

    def argument(self, items: list[Ref], keywords: Keywords) -> None:
        if self.peek().kind == "name" and self.peek(1).text == "=":
            name, _ = self.take(), self.take()
            keywords.append((name.text, self.expression()))
        else:
            items.append(self.expression())
