"""Parse text, working around the grammar's faults and the user's half-typed lines.

Every change keeps the line and column of all the code that remains.
"""

import ast
import re
import tokenize
import warnings

from tree_sitter import Node, Parser, Tree

from indexer.languages.python.extract.grammar import LANGUAGE
from indexer.languages.python.extract.respell import respelled, with_continuations

# Each repair parses the file again, twice, so their number shrinks as the file grows.
_MAX_REPAIRS = 40
_MAX_REPAIRED_CHARACTERS = 3_000_000

_COMMENTS = re.compile(r"#.*(?:\n[ \t\n]*#.*)*")  # Far quicker to find than a long run.
_COMMENT_RUN = re.compile(r"(?:\n[ \t]*#[^\n]*(?:\n[ \t]*(?=\n))*){100,}")
_LONG_TEMPLATE = re.compile(r"""(?i)\b(?:[ft]r?|r[ft])(?:\"\"\"|''')""")
_TYPE_STATEMENT = re.compile(r"^([ \t]*)type(?=[ \t]+\w+[ \t]*[\[=])", re.M)
_DEFINITION = re.compile(r"\s*(?:async\s+def|def|class)\s+\w+")
_CLAUSE = re.compile(r"\s*(elif|else|except|finally|case|try)\b")
_CLAUSE_HEADERS = {"elif": "elif 1:", "except": "except E:", "case": "case 1:"}
_HEADER = re.compile(
    r"\s*(async|def|class|if|elif|else|for|while|with|try|except|finally|match|case)\b"
)
_CONFLICT_MARKER = re.compile(r"[<>|]{7}(?: .*)?$|={7}$")
_BEFORE_OPENING = re.compile(r"(?:[:=(,\[{+%]|\breturn)\s*[rbftu]{0,2}\Z", re.I)
_AFTER_CLOSING = re.compile(r"[ \t]*(?:[\n),.%\]}#+]|\Z)")


def parse(text: str) -> tuple[bytes, Tree]:
    if text.count("#") >= 100 and any(run.count("\n") >= 99 for run in _COMMENTS.findall(text)):
        keep = ('"""', "'''", "{") if _LONG_TEMPLATE.search(text) else ('"""', "'''")
        text = _COMMENT_RUN.sub(lambda run: _without_comments(run[0], keep), text)
    source = text.encode()
    return source, Parser(LANGUAGE).parse(source)


def parse_valid(text: str) -> tuple[bytes, Tree]:
    """Parse text, working around the grammar's faults. An error in the tree is the text's own."""
    source, tree = parse(text)
    if not tree.root_node.has_error:
        return source, tree
    text = with_continuations(source.decode())
    stand_in = respelled(text).encode()
    return text.encode(), tree if stand_in == source else Parser(LANGUAGE).parse(stand_in)


def repair(text: str) -> tuple[bytes, Tree, list[int]]:
    """Parse text without its broken statements, and give their lines."""
    lines = text.split("\n")
    lost = _drop_broken_statements(lines)
    source, tree = parse_valid("\n".join(lines))
    if tree.root_node.has_error:
        lost.append(_first_error(tree.root_node))
    return source, tree, lost


def repair_cell(lines: list[str]) -> list[int]:
    """Cut out what could spoil the cells that follow, and give the lines of the errors."""
    if not _has_error("\n".join(lines)):
        return []
    lost = _drop_broken_statements(lines)
    root = parse_valid("\n".join(lines) + "\n")[1].root_node
    if root.has_error:
        lost.append(_first_error(root))
        lines[:] = [""] * len(lines)
    return lost


def damage_report(lost: list[int]) -> str | None:
    numbers = sorted(set(lost))
    listed = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    return f"syntax error on line {listed}; the rest is indexed" if lost else None


def _has_error(text: str) -> bool:
    return parse_valid(text + "\n")[1].root_node.has_error


def _without_comments(run: str, keep: tuple[str, ...]) -> str:
    # The grammar takes quadratic time on a run of comments. The run may be inside a string.
    return "\n".join(line if any(k in line for k in keep) else "" for line in run.split("\n"))


def _drop_broken_statements(lines: list[str]) -> list[int]:
    """Replace each statement that CPython's parser blames, and return the blamed lines."""
    checked = _TYPE_STATEMENT.sub(r"\1_.", respelled("\n".join(lines))).split("\n")
    lost: list[int] = []
    for _ in range(min(_MAX_REPAIRS, 1 + _MAX_REPAIRED_CHARACTERS // (1 + sum(map(len, lines))))):
        error = _syntax_error(checked)
        if error is None or not error.lineno:
            break
        row = min(error.lineno, len(lines)) - 1
        if _CONFLICT_MARKER.match(checked[row]):
            for at in (at for at, line in enumerate(checked) if _CONFLICT_MARKER.match(line)):
                checked[at] = lines[at] = ""
                lost.append(at + 1)
            continue
        stray = _stray_quotes(checked, error)
        row = row if stray is None else stray
        first, last = _statement_rows(checked, row) if stray is None else (row, row)
        # A statement that only the grammar accepts is newer syntax than this Python's.
        is_newer = stray is None and type(error) is SyntaxError and _is_whole(lines, first, last)
        header = re.match(r"expected an indented block after .* on line (\d+)", error.msg)
        if is_newer:
            _replace(checked, first, last, is_misplaced=False)
            continue
        if _can_go_alone(checked, row, last):
            checked[row] = lines[row] = ""
        elif header and _give_body(checked, int(header[1]) - 1):
            row = int(header[1]) - 1
            _give_body(lines, row)
        else:
            if header and stray is None:
                row = int(header[1]) - 1
                first, last = _statement_rows(checked, row)
            for version in checked, lines:
                _replace(version, first, last, is_misplaced="indent" in error.msg)
        lost.append(row + 1)
    return lost


def _can_go_alone(lines: list[str], row: int, last: int) -> bool:
    """Whether blanking one line mends a statement. Its indentation may be as unfinished as it."""
    if _HEADER.match(lines[row]) and _opens_block(lines, row, last):
        return False
    error = _syntax_error([*lines[:row], "", *lines[row + 1 :]])
    following = next((at for at in range(last + 1, len(lines)) if _is_code(lines[at])), last)
    return error is None or (error.lineno or 0) > following + 1


def _opens_block(lines: list[str], first: int, last: int) -> bool:
    """Whether a body follows, and not merely the rest of the block that the line was typed in."""
    following = next(filter(_is_code, lines[last + 1 :]), "")
    step = len(_indentation(following)) - len(_indentation(lines[first]))
    return last > first or 0 < step <= 4


def _syntax_error(lines: list[str]) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        pass  # Too deep for CPython's parser, which then has no line to blame.
    return None


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())].rpartition("\f")[2]


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _give_body(lines: list[str], row: int) -> bool:
    header = lines[row].partition("#")[0].rstrip()
    if header.endswith(":"):
        lines[row] = header + " pass"
    return header.endswith(":")


def _stray_quotes(lines: list[str], error: SyntaxError) -> int | None:
    """The row of unpaired triple quotes. They pair up with later ones, which get the blame."""
    text = "\n".join(lines)
    for quotes in ('"""', "'''"):
        if text.count(quotes) % 2:
            row = text.count("\n", 0, _odd_one_out(text, quotes))
            is_unclosed = "triple-quoted" in error.msg
            if is_unclosed or not _syntax_error([*lines[:row], "", *lines[row + 1 :]]):
                return row
    return None


def _odd_one_out(text: str, quotes: str) -> int:
    """Leave out the quotes without which the others look most like pairs, around the least text."""
    starts = [match.start() for match in re.finditer(quotes, text)]
    # For each, how badly it opens and how badly it closes. The lengths of strings add up too.
    costs = []
    for at in starts:
        before = text[max(0, at - 100) : at]
        may_open = at == 0 or _BEFORE_OPENING.search(before)
        may_close = _AFTER_CLOSING.match(text, at + 3) and not before.rstrip(" \t").endswith(":\n")
        costs.append((len(text) * (not may_open) - at, len(text) * (not may_close) + at))
    total = sum(cost[number % 2] for number, cost in enumerate(costs[1:]))
    totals = [total]
    for number in range(len(starts) - 1):
        total += costs[number][number % 2] - costs[number + 1][number % 2]
        totals.append(total)
    return starts[totals.index(min(totals))]


def _statement_rows(lines: list[str], row: int) -> tuple[int, int]:
    """The rows of the statement around a row. If its brackets never close, judge by indentation."""
    first, depth = 0, 0
    try:
        for token in tokenize.generate_tokens((line + "\n" for line in lines).__next__):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
            elif token.type == tokenize.NEWLINE or (token.type == tokenize.NL and not depth):
                if token.start[0] > row:
                    if depth == 0 and not _swallows_code(lines, first, token.start[0] - 1):
                        return min(first, row), token.start[0] - 1
                    break
                first = token.start[0]
    except (SyntaxError, tokenize.TokenError):
        pass
    last = row
    if not _HEADER.match(lines[row]) and not lines[row].rstrip().endswith(":"):
        margin = len(_indentation(lines[row]))
        while last + 1 < len(lines):
            if len(_indentation(lines[last + 1])) <= margin:
                break
            last += 1
    return row, last


def _swallows_code(lines: list[str], first: int, last: int) -> bool:
    return last > first and lines[first].count('"""') % 2 == 1


def _has_body(lines: list[str], first: int, last: int) -> bool:
    following = next(filter(_is_code, lines[last + 1 :]), "")
    return len(_indentation(following)) > len(_indentation(lines[first]))


def _is_whole(lines: list[str], first: int, last: int) -> bool:
    statement = "\n".join(lines[first : last + 1]).lstrip()
    if statement.startswith("except"):
        statement = "try: pass\n" + statement
    elif statement.startswith("elif"):
        statement = statement[2:]
    body = "\n pass" if _has_body(lines, first, last) else ""
    return not _has_error(statement + body)


def _replace(lines: list[str], first: int, last: int, *, is_misplaced: bool) -> None:
    line = lines[first]
    has_body = _has_body(lines, first, last)
    if is_misplaced and not has_body:
        replacement = ""
    elif has_body and (definition := _DEFINITION.match(line)):
        is_method = re.search(r"\(\s*(self|cls)\b", "".join(lines[first : last + 1]))
        replacement = f"{definition[0]}({is_method[1] if is_method else ''}):"
    elif has_body and (clause := _CLAUSE.match(line)):
        replacement = _indentation(line) + _CLAUSE_HEADERS.get(clause[1], clause[1] + ":")
    else:
        replacement = _indentation(line) + ("if 1:" if has_body else "pass")
    if replacement == line:  # It was blamed before, so a simpler form must do.
        replacement = _indentation(line) + "if 1:" if has_body and "if 1:" not in line else ""
    lines[first : last + 1] = [replacement] + [""] * (last - first)


def _first_error(node: Node) -> int:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node.start_point[0] + 1
