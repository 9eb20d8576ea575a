"""Divide a module's lines among its definitions, and digest the source of each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import prod

from tree_sitter import Node as Syntax
from tree_sitter import Query, QueryCursor

from indexer.languages.conventions import Chunk
from indexer.languages.outline import Outline, Part, Sharing, digest
from indexer.languages.python.extract.grammar import LANGUAGE
from indexer.languages.python.extract.memos import find_memos
from indexer.languages.python.extract.repair import parse_valid
from indexer.languages.python.extract.syntax import SourceText, parts

_CAPTURES = """
    [(function_definition) (class_definition)] @definition
    (comment) @comment
    (string) @string
    (lambda) @lambda
    (call) @call
"""
_SHARED_SETUP = re.compile(r"(?i)(set_?up|tear_?down)_?(class|module|testdata)$")
_WIDE_SCOPE = re.compile(r"""\bscope\s*=\s*(?!\s|["']function["'])""")
_CACHING = re.compile(r"(?im)^\s*@[\w.]*(cache|memo|lazy|once|reify|singleton)")
_IMPORTS = ("import_statement", "import_from_statement")


def outline(text: str, chunks: list[Chunk]) -> Outline | None:
    """None if the text has a syntax error, or is not that of the chunks."""
    data, tree = parse_valid(f"\n{text}")  # So that lines count from 1.
    return None if tree.root_node.has_error else _Module(data, tree.root_node).outline(chunks)


@cache
def _query() -> Query:
    return Query(LANGUAGE, _CAPTURES)


def _rows(syntax: Syntax) -> range:
    return range(syntax.start_point[0], syntax.end_point[0] + 1)


def _mask(rows: range) -> int:
    return (1 << rows.stop) - (1 << rows.start) if rows else 0


def _is_docstring(statement: Syntax) -> bool:
    kinds = [part.type for part in parts(statement)]
    return statement.type == "expression_statement" and kinds == ["string"]


class _Module:
    def __init__(self, data: bytes, root: Syntax) -> None:
        self._source, self._root = SourceText(data), root
        self._found = defaultdict(list, QueryCursor(_query()).captures(root))
        lines = data.split(b"\n")
        for comment in self._found["comment"]:
            row, column = comment.start_point
            lines[row] = lines[row][:column]
        quoted = {row for string in self._found["string"] for row in _rows(string)[:-1]}
        self._lines = {
            row: line if row in quoted else line.rstrip()
            for row, line in enumerate(lines)
            if line.strip() or row in quoted
        }

    def outline(self, chunks: list[Chunk]) -> Outline | None:
        by_line = {one.start_line: one for one in chunks if one.kind not in ("module", "lambda")}
        module = next(one for one in chunks if one.kind == "module")
        # Whose source each line is, and whose run it shows. A class's body runs with its scope.
        authors, runners = dict.fromkeys(self._lines, module), dict.fromkeys(self._lines, module)
        found: dict[int, Part] = {}
        top_level, memos = [], find_memos(self._source, self._root)
        for syntax in sorted(self._found["definition"], key=lambda one: one.start_byte):
            outer = syntax.parent
            whole = outer if outer and outer.type == "decorated_definition" else syntax
            chunk, body = by_line.pop(whole.start_point[0], None), syntax.children[-1]
            if chunk is None:
                continue
            colon = next(one for one in syntax.children if one.type == ":").end_point[0]
            statements = parts(syntax.child_by_field_name("body") or body)
            docstring = statements.pop(0) if statements and _is_docstring(statements[0]) else None
            header = range(chunk.start_line, (docstring.end_point[0] if docstring else colon) + 1)
            rest = range(header.stop, chunk.end_line + 1)
            is_exact = bool(statements) and statements[0].start_point[0] in rest
            is_global = runners[chunk.start_line] is module
            authors.update(dict.fromkeys(rest, chunk))
            # A function runs the headers inside it, so they stay part of its own source.
            for row in header if is_global else ():
                authors.pop(row, None)
            if whole.parent == self._root and is_exact:
                top_level.append(_mask(header))
            # A `yield` changes what a call gives, even to a caller that never runs the body.
            part = Part(self._digest(header) + "*" * ("generator" in chunk.traits), "")
            if chunk.kind != "class":
                runners.update(dict.fromkeys(rest, chunk))
                if is_global and not is_exact:
                    runners.update(dict.fromkeys(range(colon, header.stop), chunk))
                decorators = self._source.data[whole.start_byte : syntax.start_byte].decode()
                memo = memos.get(syntax.start_byte)
                part = part._replace(
                    is_exact=is_exact,
                    sharing=_declared_sharing(chunk.name, decorators) or (memo and memo.sharing),
                    fills=memo.fills if memo else 0,
                    cases=self._cases(whole),
                )
            found[chunk.id] = part
        if by_line:
            return None
        found[module.id] = Part("", "")
        bindings = self._bindings(authors)
        for row in (row for one in self._found["lambda"] for row in _rows(one)):
            if runners.get(row) is module:  # A test that calls it does not import the module.
                del runners[row]
        return Outline(
            self._completed(found, authors, runners),
            bindings,
            sum(1 << row for row in self._lines) | 0b11,  # An empty file runs line 0 or 1.
            tuple(top_level),
        )

    def _completed(
        self, found: dict[int, Part], authors: dict[int, Chunk], runners: dict[int, Chunk]
    ) -> dict[int, Part]:
        sources: dict[int, list[bytes]] = defaultdict(list)
        lines: dict[int, int] = defaultdict(int)
        for row, line in self._lines.items():
            if row in authors:
                sources[authors[row].id].append(line)
            if row in runners:
                lines[runners[row].id] |= 1 << row
        return {
            one: part._replace(body=digest(b"\n".join(sources[one])), lines=lines[one])
            for one, part in found.items()
        }

    def _digest(self, rows: range) -> str:
        return digest(b"\n".join(self._lines[row] for row in rows if row in self._lines))

    def _bindings(self, authors: dict[int, Chunk]) -> dict[str, str]:
        """Take out of the module's own source the statements that only bind names."""
        bound: dict[str, str] = defaultdict(str)
        calls = {call.start_point[0] for call in self._found["call"]}
        statements = parts(self._root)
        for statement in statements:
            rows = _rows(statement)
            names = dict(self._bound_by(statement)) if calls.isdisjoint(rows) else {}
            is_alone = not any(b";" in self._lines.get(row, b"") for row in (rows[0], rows[-1]))
            if (names and is_alone) or (statement == statements[0] and _is_docstring(statement)):
                for row in rows:
                    authors.pop(row, None)
                for name, origin in names.items():
                    bound[name] += origin
        return {name: digest(origin.encode()) for name, origin in bound.items()}

    def _bound_by(self, statement: Syntax) -> Iterator[tuple[str, str]]:
        text = self._source.text
        if statement.type in _IMPORTS:
            package = statement.child_by_field_name("module_name")
            for name in statement.children_by_field_name("name"):
                origin = f"{text(package) if package else ''} {text(name)}"
                yield text(name.child_by_field_name("alias") or name), origin
        elif statement.type == "expression_statement":
            first = parts(statement)[0]
            target, value = map(first.child_by_field_name, ("left", "right"))
            is_chained = value is not None and value.type == "assignment"
            if first.type == "assignment" and target and target.type == "identifier":
                yield from [] if is_chained else [(text(target), self._digest(_rows(statement)))]

    def _cases(self, whole: Syntax) -> int:
        """The product of the lengths of the lists that `parametrize` is given."""
        lengths = []
        for decorator in (one for one in whole.children if one.type == "decorator"):
            call = parts(decorator)[0]
            if call.type == "call" and self._source.text(call.children[0]).endswith("parametrize"):
                values = parts(call.children[1])[1:2]
                is_listed = bool(values) and values[0].type in ("list", "tuple")
                items = parts(values[0]) if is_listed else []
                lengths.append(0 if any(one.type == "list_splat" for one in items) else len(items))
        return prod(lengths) if lengths else 0


def _declared_sharing(name: str, decorators: str) -> Sharing | None:
    if _SHARED_SETUP.match(name) or ("fixture" in decorators and _WIDE_SCOPE.search(decorators)):
        return "setup"
    return "cache" if _CACHING.search(decorators) else None
