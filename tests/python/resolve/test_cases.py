"""Index each small program in tests/cases, and compare the answers with the marks in it.

A case is a folder, or a section of a `.txt` suite. In a suite, `=== title` starts a case, whose
first file is `main.py`, and `--- path` starts another file. Each case of a suite also gets the
files of `_common`, and those that stand before the suite's first case.

    cart.total()  # calls total -> carts.py:Cart.total, GiftCart.total | confidence=probable

A mark names a site that ends on its line, by the callee's last identifier (`*` if it has none).
An implicit site has its syntax in place of `calls`, and `*` then stands for any name. The targets
are the complete set of certain and probable candidates, or `nothing`. A target's path may be left
out if it is the mark's own file or `zoo.py`. After `|` come columns, each with the complete set of
its values among those candidates, joined by `+`. `possible=` lists the remaining candidates.

A mark holds what Python runs. Under a `# Limit:` comment it pins a known shortfall instead, so that
a change gets noticed.
"""

import ast
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "cases"
MARK = re.compile(
    r"# (calls|decorator|property|operator|with|iteration|raise|delete|reference)"
    r" (\S+) -> ([^|#]+)(?:\| ([^#]+))?"
)
ROWS = """
    SELECT f.path, s.*, r.*, via.qualified_name AS via,
        home.path || ':' || callee.qualified_name AS target
    FROM call_sites s JOIN files f ON f.id = s.file_id
    LEFT JOIN resolutions r ON r.site_id = s.id
    LEFT JOIN chunks callee ON callee.id = r.callee_id
    LEFT JOIN files home ON home.id = callee.file_id
    LEFT JOIN chunks via ON via.id = r.via_id
"""
SITE_COLUMNS = ("kind", "outside_name", "unresolved")


def read_folder(folder):
    files = (path for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in files
        if path.is_file()
    }


def split(text, rule):
    """What stands before the first rule, and the text under each rule by its title."""
    first, *rest = re.split(rf"^{rule} (.+)\n", text, flags=re.MULTILINE)
    return first, dict(zip(rest[::2], rest[1::2], strict=True))


def cases():
    for folder in sorted(CASES.iterdir()):
        if folder.is_dir() and folder.name[0] not in "._":
            yield pytest.param(read_folder(folder), id=folder.name)
    for suite in sorted(CASES.glob("*.txt")):
        opening, sections = split(suite.read_text(encoding="utf-8"), "===")
        common = read_folder(CASES / "_common") | split(opening, "---")[1]
        for title, section in sections.items():
            main, others = split(section, "---")
            name = f"{suite.stem}-{title.replace(' ', '-')}"
            yield pytest.param({**common, "main.py": main, **others}, id=name)


def end_of_call(tree, line, name):
    (call,) = (
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and node.end_lineno == line
        and name == (getattr(node.func, "attr", None) or getattr(node.func, "id", "*"))
    )
    return call.end_col_offset


def parse(text):
    """Type parameters are blanked, so that Python 3.11 finds the calls of a newer program."""
    text = re.sub(r"(?m)^type (\w+)", r"type_\1", text)
    pattern = r"(?m)^( *(?:class|def) \w+)\[.*?\](?=[(:])"
    return ast.parse(re.sub(pattern, lambda match: match[1].ljust(len(match[0])), text))


def shorten(target, path):
    return target.removeprefix(f"{path}:").removeprefix("zoo.py:")


def column_values(column, rows, path):
    if column == "possible":
        return {shorten(r["target"], path) for r in rows if r["confidence"] == "possible"} or {"-"}
    if column not in SITE_COLUMNS:
        rows = [row for row in rows if row["confidence"] in ("certain", "probable")]
    return {row[column] or "-" for row in rows}


def compare(path, text, rows):
    """For each mark of a file: its line, what it expects, and what the index says."""
    tree = parse(text)
    for number, line in enumerate(text.splitlines(), 1):
        for syntax, name, targets, columns in MARK.findall(line):
            here = [row for row in rows if (row["path"], row["end_line"]) == (path, number)]
            if syntax == "calls":
                end = end_of_call(tree, number, name)
                here = [row for row in here if (row["syntax"], row["end_col"]) == ("call", end)]
                assert here, f"{path}:{number}: the call has no site"
            else:
                here = [
                    row for row in here if row["syntax"] == syntax and name in ("*", row["name"])
                ]
            named = column_values("target", here, path)
            wanted = set(targets.strip().split(", ")) - {"nothing"}
            expected = {"targets": {shorten(target, path) for target in wanted}}
            actual = {"targets": {shorten(target, path) for target in named}}
            for column, values in re.findall(r"(\w+)=(.+?)(?= \w+=|$)", columns.strip()):
                expected[column] = set(values.split("+"))
                actual[column] = column_values(column, here, path)
            yield f"{path}:{number}: {line.strip()}", expected, actual


@pytest.mark.parametrize("files", list(cases()))
def test_case(workspace, files):
    for path, text in files.items():
        workspace.write(path, text)
    workspace.engine.rebuild()
    with closing(sqlite3.connect(workspace.database)) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute(ROWS).fetchall()

    marked = {path: text for path, text in files.items() if MARK.search(text)}
    marks = [mark for path, text in marked.items() for mark in compare(path, text, rows)]
    wrong = [
        f"{place}\n    but {column} = {sorted(actual[column])}"
        for place, expected, actual in marks
        for column in expected
        if actual[column] != expected[column]
    ]
    assert marks
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)
