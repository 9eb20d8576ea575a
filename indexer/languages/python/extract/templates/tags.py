"""Read a template's tags: what each binds, includes and calls."""

from collections.abc import Callable
from itertools import islice

from indexer.languages.python.extract.templates.expressions import ExpressionReader, Keywords
from indexer.languages.python.extract.templates.tokens import Tag, Token
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

# Each `include` repeats the one and each tag the other, so without limits the cost is quadratic.
_MAX_LOCALS_INCLUDED = 24
_MAX_LIBRARIES = 24
_MAX_OPEN_BLOCKS = 100


class TagReader(ExpressionReader):
    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._blocks: list[tuple[str, int]] = []  # Those that bind names, and where in the trail.
        self._trail: list[tuple[str, Ref]] = []  # What each binding replaced.

    def read(self, tag: Tag) -> None:
        self.begin(tag.tokens)
        if not tag.is_statement:
            first = self.peek()
            self.site("operator", self.expression(), "__str__", first)
        elif (name := self.take()).text.startswith("end"):
            self._close(name.text.removeprefix("end").lstrip("_"))
        elif name.kind == "name":
            _TAGS.get(name.text, TagReader._custom)(self, name)
        while self.has_more():
            self.expression()

    # Names

    def _open(self, name: Token) -> None:
        if len(self._blocks) < _MAX_OPEN_BLOCKS:
            self._blocks.append((name.text, len(self._trail)))

    def _close(self, name: str) -> None:
        while name in dict(self._blocks):
            closed, mark = self._blocks.pop()
            while len(self._trail) > mark:
                variable, before = self._trail.pop()
                self.locals[variable] = before
                if before == ABSENT:
                    del self.locals[variable]
            if closed == name:
                break

    def _bind(self, name: str, ref: Ref) -> None:
        self._trail.append((name, self.locals.get(name, ABSENT)))
        self.locals[name] = ref

    def _assign(self, name: str, ref: Ref) -> None:
        """It may stand in a branch, so the name may keep what it had."""
        self._bind(name, self.table.choice([ref, self.locals.get(name, ABSENT)]))

    def _targets(self) -> list[str]:
        names = []
        while self.peek().text != "in" and (
            self.peek().kind == "name" or self.peek().text in "(,)"
        ):
            token = self.take()
            if token.kind == "end":
                break
            if token.kind == "name":
                names.append(token.text)
        return names

    def _unpacked(self, names: list[str], ref: Ref) -> Keywords:
        if len(names) == 1:
            return [(names[0], ref)]
        return [(name, self.table.add(nodes.Unpacked(ref, at))) for at, name in enumerate(names)]

    def _rest(self) -> tuple[list[Ref], Keywords, Keywords]:
        """The arguments, those with keywords, and each name after `as` with what precedes it."""
        items: list[Ref] = []
        keywords: Keywords = []
        named: Keywords = []
        while self.has_more():
            if self.skip("as"):
                named.append((self.take().text, items[-1] if items else OPAQUE))
            elif not self.skip(",", "and"):
                self.argument(items, keywords)
        return items, keywords, named

    # Tags

    def _for(self, name: Token) -> None:
        targets = self._targets()
        self.skip("in")
        first = self.peek()
        source = self.expression(until="if")
        self.site("iteration", source, "__iter__", first)
        self._open(name)
        for target, ref in self._unpacked(targets, self.element(source)):
            self._bind(target, ref)
        self.skip("if")

    def _with(self, name: Token) -> None:
        _, keywords, named = self._rest()
        self._open(name)
        for target, ref in (*keywords, *named):
            self._bind(target, ref)

    def _set(self, _name: Token) -> None:
        targets = self._targets()
        if self.skip("."):  # An attribute of a namespace.
            self._rest()
            return
        value = self.expression() if self.skip("=") else self.filtered(self.table.constant("str"))
        for target, ref in self._unpacked(targets, value):
            self._assign(target, ref)

    def _macro(self, name: Token) -> None:
        macro = self.take().text
        self.macros[macro] = self.table.constant("None"), macro
        self._open(name)
        self.skip("(")
        position = 0
        while self.peek().kind == "name":
            parameter = self.take().text
            if self.skip("="):
                self.expression()
            keys = f"{macro} {position}", f"{macro} {parameter}"
            self._bind(parameter, self.table.add(nodes.Provided("variable", keys)))
            self.skip(",")
            position += 1

    def _call(self, name: Token) -> None:
        self._open(name)
        if self.skip("("):
            while self.has_more() and not self.skip(")"):
                self._bind(self.take().text, OPAQUE)

    def _template(self, name: Token, *, sees_locals: bool = False) -> Ref:
        """Read a template's name. A second argument says that it does not see the context."""
        sites, first = len(self.sites), self.peek()
        template = self.expression()
        if first.kind == "string" and self.peek(-1) is first:
            del self.sites[sites:]  # The tag's own site stands for the string's.
        given: Keywords = []
        is_isolated = False
        while sees_locals and self.has_more():
            if self.skip("only", "without"):
                is_isolated = True
            elif not self.skip("with"):
                self.argument([], given)
        if sees_locals and not is_isolated:
            latest = islice(reversed(self.locals.items()), _MAX_LOCALS_INCLUDED)
            given = list((dict(latest) | dict(given)).items())
        callee = self.table.add(nodes.Provided("extends" if name.text == "extends" else "include"))
        self.call(callee, name, [template, OPAQUE] if is_isolated else [template], given)
        return template

    def _include(self, name: Token) -> None:
        self._template(name, sees_locals=True)

    def _extends(self, name: Token) -> None:
        self._template(name)

    def _import(self, name: Token) -> None:
        template = self._template(name)
        if self.skip("as"):
            self.imports[self.take().text] = template

    def _from(self, name: Token) -> None:
        template = self._template(name)
        self.skip("import")
        while self.peek().kind == "name":
            macro = self.take().text
            self.macros[self.take().text if self.skip("as") else macro] = template, macro
            if not self.skip(","):
                break

    def _load(self, _name: Token) -> None:
        words: list[str] = []
        while self.has_more():
            words = [] if self.skip("from") else [*words[-_MAX_LIBRARIES:], self.take().text]
        self.libraries = tuple(sorted({*self.libraries, *words})[:_MAX_LIBRARIES])

    def _filter(self, _name: Token) -> None:
        if self.peek().kind == "name":
            self.filtered(self.filter(self.table.constant("str")))

    def _regroup(self, _name: Token) -> None:
        value = self.element(self.expression())
        while self.skip("by", ".") and self.peek().kind == "name":
            word = self.take()
            value = self.dotted(value, word.text, word)
        for target, _ in self._rest()[2]:
            self._assign(target, OPAQUE)

    def _plain(self, _name: Token) -> None:
        """One of the engines' own tags, whose arguments are only evaluated."""

    def _custom(self, name: Token) -> None:
        items, keywords, named = self._rest()
        result = self.call(self.provided("tag", name.text), name, items, keywords)
        for target, _ in named:
            self._assign(target, result)


_TAGS: dict[str, Callable[[TagReader, Token], None]] = {
    "for": TagReader._for,
    **dict.fromkeys(("with", "blocktrans", "blocktranslate"), TagReader._with),
    "set": TagReader._set,
    "macro": TagReader._macro,
    "call": TagReader._call,
    "include": TagReader._include,
    "extends": TagReader._extends,
    "import": TagReader._import,
    "from": TagReader._from,
    "load": TagReader._load,
    "filter": TagReader._filter,
    "regroup": TagReader._regroup,
    **dict.fromkeys(("if", "elif", "else", "empty", "block", "do", "print"), TagReader._plain),
}
